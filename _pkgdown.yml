template:
  bootstrap: 5

reference:
  - title: Overview
    contents: [rocrange-package, rocrange-input, rocrange-design, rocrange-format, rocrange-risks, read_study]
  - title: Restricted ROC analysis
    contents:
      - matches("rroc_")
      - step_restrict
  - title: Classical ROC analysis
    contents:
      - matches("(^|[.])roc_")
  - title: Test-result-dependent sampling
    contents:
      - matches("tds_")
  - title: Flow cytometry
    contents:
      - read_fcs
      - matches("cyto_")

articles:
  - title: Manual
    navbar: ~
    contents: [rocrange, panel, designs, restriction, classical, large, tds, cytometry, performance, papers]

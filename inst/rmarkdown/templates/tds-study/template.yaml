name: Test-result-dependent study
description: The ROC analysis of a test-result-dependent sample, and a comparison of designs.
create_dir: false

name: Biomarker screen
description: A restricted and classical ROC screen of a table of markers, with validation.
create_dir: false

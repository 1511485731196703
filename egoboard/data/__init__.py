"""Training data, as `datasets.load_dataset` opens it. See docs/diagnosis.md."""

"""Made-up patients, for the cross-test, `diff` and the training sheets."""

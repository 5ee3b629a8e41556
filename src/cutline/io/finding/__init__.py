"""Which columns are the label and the score."""

"""Files and frames in; checked rows out."""

"""One column, however it was given, as NumPy numbers or as categories."""

"""One threshold, window by window."""

"""From a sample to claims about its population."""

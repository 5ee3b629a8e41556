"""Code to paste."""

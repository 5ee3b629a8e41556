"""Two or more models, or operating points, side by side."""

"""The schema, and columns as checked NumPy arrays."""

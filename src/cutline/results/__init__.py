"""Operating points, comparisons and checks."""

"""What units and weights do to the doubt in a figure."""

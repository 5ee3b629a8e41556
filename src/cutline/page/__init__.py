"""What the page draws, as plain data, and the report."""

"""A summary in plain words. Names from the data arrive as they are, so each view escapes these as it would any text."""

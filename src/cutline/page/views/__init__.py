"""The answer to each question that the page asks."""

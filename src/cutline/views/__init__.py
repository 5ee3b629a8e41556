"""Plain data for a page, a terminal or JSON."""

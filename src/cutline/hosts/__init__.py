"""Where the page runs."""

"""The search for a threshold, and what can be proved of it."""

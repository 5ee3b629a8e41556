"""Data that is too big for memory."""

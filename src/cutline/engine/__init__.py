"""Sorted scores, exact counts and metrics, in blocks of the score range."""

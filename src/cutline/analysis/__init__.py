"""Choices, intervals, groups, comparisons and decisions, built on the engine."""

"""What a threshold is chosen for, the rule that results, and its record. Nothing here holds data."""

"""How a band, and a threshold for each group or label, are told."""

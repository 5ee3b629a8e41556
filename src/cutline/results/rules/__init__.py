"""Rules with more than one cut: a review band, and a threshold for each group or label."""

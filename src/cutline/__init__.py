"""Choose a binary classifier's decision threshold, and see whether it will hold."""

"""Which files the data stands for, and their bytes."""

"""The public classes. They sit above all that they call."""

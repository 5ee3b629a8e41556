"""When each row happened: a column as readings of a clock, and the windows that those fall in."""

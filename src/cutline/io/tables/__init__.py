"""Frames, the cells and records inside them, and several tables as one."""

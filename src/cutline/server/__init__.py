"""The live page, served on loopback to the user who started it."""

from cutline.server.running import serve

__all__ = ["serve"]

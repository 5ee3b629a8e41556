"""One file that a reviewer can read, try and sign, with no server and no network."""

from cutline.report.rendering import render, render_shown

__all__ = ["render", "render_shown"]

"""Sections on a terminal, as Markdown and in a notebook; and figures. Names from the data always stay text."""

"""Text on a terminal. Names from the data are never read as markup or as control codes."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

    from cutline.present.tables import Grid

WIDEST_PROSE = 100
WIDEST_NAME = 32
KIND_STYLES = {"Warning": "bold yellow", "Saved": "dim", "Read": "dim"}
COLOURS = {"TP": "green", "TN": "green", "FP": "red", "FN": "red"}


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def as_flags(message: str) -> str:
    """Respell the keywords that a message names in backticks."""
    return re.sub(r"(?<!\S)`([a-z_]+)`", lambda m: "FILE" if m[1] == "data" else f"--{m[1].replace('_', '-')}", message)


def remark(kind: str, message: str) -> None:
    """One line on stderr, unwrapped so that it can be searched for and copied."""
    text = printable(as_flags(message))
    if not sys.stderr.isatty():
        print(f"{kind}: {text}", file=sys.stderr)
        return
    from rich.console import Console
    from rich.text import Text

    label = (f"{kind}: ", KIND_STYLES.get(kind, "bold red"))
    Console(stderr=True).print(Text.assemble(label, text), soft_wrap=True)


class Screen:
    """Results, on stdout."""

    def __init__(self) -> None:
        from rich.console import Console

        self._console: Console = Console(markup=False, emoji=False, highlight=False)
        if not self._console.is_terminal:
            self._console.width = 200  # a log has no edge at which to fold a table

    def say(self, text: str | None, style: str = "") -> None:
        from rich.text import Text

        if text is not None:
            lines = Text(printable(text), style).wrap(self._console, min(self._console.width, WIDEST_PROSE))
            for line in lines:
                line.rstrip()
            self._write(lines)

    def heading(self, text: str, style: str = "bold") -> None:
        self.say("")
        self.say(text, style)

    def grid(self, grid: Grid) -> None:
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
        for index, head in enumerate(grid.head):
            table.add_column(Text(printable(head)), justify="right" if index else "left", overflow="fold")
        table.columns[0].max_width = WIDEST_NAME
        for name, *cells in grid.rows:
            table.add_row(Text(printable(name)), *(Text(printable(cell), COLOURS.get(cell[-2:], "")) for cell in cells))
        self._write(table)
        self.say(grid.note and f"  {grid.note}", "dim")

    def _write(self, renderable: object) -> None:
        # Rich would end the process with status 1 on a closed pipe.
        with self._console.capture() as captured:
            self._console.print(renderable)
        sys.stdout.write(captured.get())

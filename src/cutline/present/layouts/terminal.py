"""Results on stdout, and remarks on stderr."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from cutline.present.blocks import Facts, Grid, Section, Statuses, Text
from cutline.present.spelling import as_flags
from cutline.wording import printable

WIDEST_PROSE = 100
WIDEST_NAME = 32
INDENT = "  "  # of a note under a table
KIND_STYLES = {"Warning": "bold yellow", "Saved": "dim", "Read": "dim"}
COLOURS = {"TP": "green", "TN": "green", "FP": "red", "FN": "red"}
STYLES = {"proved": "green", "holds": "green", "not met": "red", "broken": "red", "decision": "cyan"}


def remark(kind: str, message: str) -> None:
    """One line, unwrapped so that it can be searched for and copied."""
    text = printable(as_flags(message))
    if not sys.stderr.isatty():
        print(f"{kind}: {text}", file=sys.stderr)
        return
    from rich.console import Console
    from rich.text import Text as Styled

    label = (f"{kind}: ", KIND_STYLES.get(kind, "bold red"))
    Console(stderr=True).print(Styled.assemble(label, text), soft_wrap=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        remark("Warning", warning)


def show(sections: Iterable[Section]) -> None:
    from rich.console import Console
    from rich.text import Text as Styled

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200  # a log has no edge at which to fold a table
    # Rich would end the process with status 1 on a closed pipe.
    with console.capture() as captured:
        for index, section in enumerate(each for each in sections if each.title or each.blocks):
            for part in [("", "")] * bool(index) + list(_parts(section)):
                if isinstance(part, Grid):
                    for number, piece in enumerate(_in_pieces(part, console.width)):
                        console.print(*[""] * bool(number), _table(piece))
                    continue
                indent = INDENT * part[0].startswith(INDENT)
                width = min(console.width, WIDEST_PROSE) - len(indent)
                for line in Styled(printable(part[0].removeprefix(indent)), part[1]).wrap(console, width):
                    line.rstrip()
                    console.print(Styled(indent) + line)
    sys.stdout.write(captured.get())


def _parts(section: Section) -> Iterator[Grid | tuple[str, str]]:
    """Tables, and paragraphs with their styles."""
    if section.title:
        yield section.title, f"bold {STYLES.get(section.name, '')}"
    for block in section.blocks:
        if isinstance(block, Statuses):
            yield from ((item.text, STYLES.get(item.status, "yellow")) for item in block.items)
        elif isinstance(block, Facts):
            yield Grid((), [(fact.label, fact.text) for fact in block.items])
        elif isinstance(block, Grid):
            yield block
            yield from [(INDENT + (block.note or ""), "dim")] * bool(block.note)
        elif isinstance(block, Text) and block.tone != "plain":
            yield INDENT + (block.text if block.tone == "quiet" else as_flags(block.text)), "dim"
        else:
            yield block.text, ""


def _in_pieces(grid: Grid, width: int) -> list[Grid]:
    """A table that is too wide goes on below, under its first column again, so that no number is folded."""
    from rich.cells import cell_len

    if not grid.head or not grid.rows:
        return [grid]
    columns = zip(grid.head, zip(*grid.rows, strict=True), strict=True)
    widths = [2 + max(map(cell_len, (*head.split(), *cells))) for head, cells in columns]
    pieces, names = [[0]], min(widths[0], 2 + WIDEST_NAME)
    for at in range(1, len(widths)):
        if len(pieces[-1]) > 1 and names + sum(widths[pieces[-1][1] : at + 1]) > width:
            pieces.append([0])
        pieces[-1].append(at)
    return [Grid([grid.head[at] for at in own], [[row[at] for at in own] for row in grid.rows]) for own in pieces]


def _table(grid: Grid) -> Any:
    from rich.table import Table
    from rich.text import Text as Styled

    table = Table(box=None, show_header=bool(grid.head), header_style="dim", padding=(0, 0, 0, 2))
    for index, head in enumerate(grid.head or ("", "")):
        table.add_column(Styled(printable(head)), justify="right" if index else "left", overflow="fold")
    table.columns[0].max_width = WIDEST_NAME if grid.head else None
    for name, *cells in grid.rows:
        table.add_row(Styled(printable(name)), *(Styled(printable(cell), COLOURS.get(cell[-2:], "")) for cell in cells))
    return table

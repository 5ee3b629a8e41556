"""Where the table is in a grid of text: under any title and comments, with or without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cutline.data.labels import MISSING_WORDS
from cutline.errors import InputError, Notice
from cutline.io.table import column_names
from cutline.wording import quote

ROWS_STUDIED = 100
NUMERAL = re.compile(r"\s*[-+−]?([$€£¥]?\s*[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?\s*[%$€£¥]?|inf|infinity)\s*", re.I | re.A)
INTEGER = re.compile(r"\s*[-+]?\d+\s*", re.ASCII)
SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
TOTAL = re.compile(r"\s*((grand |sub)?totals?|sum|mean|average):?\s*", re.IGNORECASE)

Row = Sequence[str]


class Layout(NamedTuple):
    columns: list[str]
    first_row: int  # where the data starts among the rows studied
    has_header: bool
    warnings: tuple[Notice, ...] = ()


def is_numeral(cell: str) -> bool:
    return NUMERAL.fullmatch(cell.replace("\xa0", " ").replace("\u202f", " ")) is not None


def is_marker(cell: str, markers: Sequence[str]) -> bool:
    text = cell.strip()
    return text.casefold() in MISSING_WORDS or text in markers


def is_filler(row: Row) -> bool:
    """A blank line, a line of bare separators, or a comment. An id such as #12 has numbers beside it."""
    if row and row[0].startswith("#"):
        return not is_marker(row[0], ()) and not any(map(is_numeral, row[1:]))
    return not any(map(str.strip, row))


def is_row(row: Row, width: int) -> bool:
    """Among the data, a full line that starts like #DIV/0! or #hashtag is a row, even with no number in it."""
    is_tagged = len(row) == width and re.match(r"#[^\s#]", row[0]) is not None and any(map(str.strip, row[1:]))
    return is_tagged or not is_filler(row)


def find_layout(rows: Sequence[Row], markers: Sequence[str], *, row_names: bool = False) -> Layout | None:
    """None if there is nothing but filler. With `row_names`, a header may be one short, as R writes it."""
    body = [row for row in rows[:ROWS_STUDIED] if not is_filler(row)]
    if not body:
        return None
    width = Counter(len(row) for row in reversed(body)).most_common(1)[0][0]
    full = [row for row in body if len(row) == width]
    columns = list(zip(*full[len(full) // 2 :], strict=True))
    numeric = [index for index, cells in enumerate(columns) if _mostly_numerals(cells, markers)]
    decimal = {index for index in numeric if not all(map(INTEGER.fullmatch, columns[index]))}
    recurring = {
        (index, cell)
        for index, cells in enumerate(zip(*full, strict=True))
        for cell, uses in (Counter(cells).items() if index not in numeric else ())
        if uses > 2 and cell.strip()
    }
    classes = {index for index, _ in recurring}

    def is_heading(row: Row) -> bool:
        if any(cell in recurring for cell in enumerate(row)):
            return False
        cells = {index: row[index].strip() for index in numeric if index < len(row)}
        numerals = {index: cell for index, cell in cells.items() if is_numeral(cell)}
        words = sum(not (is_marker(c, markers) or SHEET_ERROR.fullmatch(c)) for c in cells.values()) - len(numerals)
        # pandas numbers the columns that have no name.
        if numerals and list(numerals.values()) == [str(n) for n in range(len(numerals))]:
            return bool(decimal & numerals.keys()) and (len(numerals) > 1 or words > 0)
        return words > min(len(numerals), 1)

    def is_data(row: Row) -> bool:
        has_numeral = any(is_numeral(row[index]) for index in numeric if index < len(row))
        return has_numeral and not is_filler(row) and not is_heading(row)

    def is_typical(row: Row) -> bool:
        usual = (
            is_numeral(cell) if i in numeric else (i, cell) in recurring or i not in classes
            for i, cell in enumerate(row)
        )
        return len(row) == width and all(usual)

    def is_all_names(row: Row) -> bool:
        named = all(row[index].strip() for index in numeric if 0 < index < len(row))
        return len(row) == width and named and is_heading(row) and not any(map(is_numeral, row))

    if not numeric:
        start = next(number for number, row in enumerate(rows) if len(row) == width and not is_filler(row))
        return Layout(column_names(cell.strip() for cell in rows[start]), start + 1, True)
    # A title may hold a number, such as "Threshold,0.5". It is no data if names follow it before any typical row does.
    untypical = rows[: next((number for number, row in enumerate(rows[:ROWS_STUDIED]) if is_typical(row)), 0)]
    titles = next((number for number, row in enumerate(untypical) if is_all_names(row)), 0)
    start = next((number for number, row in enumerate(rows[titles:], titles) if is_data(row)), len(rows))
    headings = {number: _uncommented(row) for number, row in enumerate(rows[:start])}
    headings = {number: row for number, row in headings.items() if is_heading(row)}
    # A title fills one cell and a row of group names repeats itself, so the header has the most distinct names.
    variety = {number: len({cell.strip() for cell in row} - {""}) for number, row in headings.items()}
    fitting = [n for n, row in headings.items() if variety[n] > 1 or (len(row) == width and not is_filler(rows[n]))]
    header = max(fitting, key=lambda n: (len(headings[n]) == width, variety[n], n), default=None)
    if header is None:
        start = next((n for n, row in enumerate(rows[:start]) if len(row) == width and not is_filler(row)), start)
        return Layout([str(number) for number in range(1, width + 1)], start, False)
    names = [cell.strip() for cell in headings[header]]
    if len(names) == width - 1 and not any(map(str.strip, columns[-1])):
        names.append("")
    elif len(names) == width - 1 and row_names and len(set(columns[0])) == len(columns[0]):
        names.insert(0, "")
    elif len(names) == width + 1 and not names[-1]:
        names.pop()
    doubt = f"The first row, {quote(', '.join(names))}, was taken for the names that pandas gives unnamed columns."
    return Layout(
        column_names(names),
        header + 1,
        True,
        (Notice("numbered_header", doubt),) if all(map(is_numeral, names)) else (),
    )


def _mostly_numerals(cells: Sequence[str], markers: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_marker(cell, markers)]
    return bool(filled) and 2 * sum(map(is_numeral, filled)) >= len(filled)


def _uncommented(row: Row) -> Row:
    """NumPy writes its header as a comment."""
    if row and row[0].startswith("# "):
        return [row[0][2:], *row[1:]]
    return row


def refuse_total(last_row: Row, first_rows: Sequence[Row], place: str) -> None:
    """A row of totals can pass for data."""
    for index, cell in enumerate(last_row):
        if TOTAL.fullmatch(cell) and not any(row[index : index + 1] == [cell] for row in first_rows[:-1]):
            if not any(map(str.strip, last_row[:index])):
                raise InputError(
                    "row_of_totals", f"The last row of {place} starts with {quote(cell)}, so it is no case. Delete it."
                )
            return

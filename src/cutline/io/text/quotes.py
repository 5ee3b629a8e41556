"""Tell a cell that spans lines from rows that lie between two stray quotes, such as ditto marks."""

import re
from collections.abc import Sequence

from cutline.errors import InputError
from cutline.io.text.layout import ROWS_STUDIED, Row, is_marker, is_numeral

LINE_END = re.compile(r"[\r\n]+")
THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(,\d{3})+(?!\d)")
QUOTING = 'Put quotes round any cell that holds one, and write that one as "".'


class RowShape:
    """What the rows of a file look like: so many cells, with numbers in certain ones."""

    def __init__(self, first_rows: Sequence[Row], width: int, separator: str, markers: Sequence[str]) -> None:
        self.width, self.separator, self.markers = width, separator, markers
        columns = zip(*(row for row in first_rows[:ROWS_STUDIED] if len(row) == width), strict=True)
        self.numeric = [
            index
            for index, cells in enumerate(columns)
            if any(map(is_numeral, cells)) and all(self._is_number(cell) or LINE_END.search(cell) for cell in cells)
        ]

    def _is_number(self, cell: str) -> bool:
        return is_numeral(cell) or is_marker(cell, self.markers)

    def _fits(self, cells: Row, own: int) -> bool:
        """Whether these would be a row, whatever is in the column of the quote."""
        numbers = (cells[index] for index in self.numeric if index != own)
        return len(cells) == self.width and all(map(self._is_number, numbers))

    def refuse_hidden_rows(self, row: Row, first_line: int, last_line: int, name: str) -> None:
        if any(self._is_rows(row, own) for own, cell in enumerate(row) if "\n" in cell or "\r" in cell):
            raise InputError(
                "stray_quote",
                f"A quote at line {first_line} of {name} is not closed until line {last_line}, yet those lines look "
                f"like rows. {QUOTING}",
            )

    def _is_rows(self, row: Row, own: int) -> bool:
        lines = LINE_END.split(row[own])
        first, *middle, last = (line.split(self.separator) for line in lines)
        # A line of prose such as $1,000,000 can look like a row by chance.
        is_prose = not any(self.separator in THOUSANDS.sub("", line) for line in lines)
        whole = sum(self._fits(cells, own) and any(map(is_numeral, cells)) for cells in middle)
        if whole > 1 and 2 * whole > len(middle) and not is_prose:
            return True
        if len(first) != self.width - own or len(last) != own + 1:
            return False
        if not first[0].strip() and not last[-1].strip():  # each quote is a cell by itself
            return True
        has_numbers = any(map(is_numeral, [*first[1:], *last[:-1]]))
        return has_numbers and not is_prose and self._fits([*last, *row[own + 1 :]], own)

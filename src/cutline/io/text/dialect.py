"""How a delimited file is written, judged from its start."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cutline.errors import InputError
from cutline.io.table import SAMPLE_ROWS
from cutline.io.text.layout import ROWS_STUDIED, Layout, find_layout, is_row
from cutline.io.text.quotes import RowShape

SEPARATORS = ",;\t|"
LINES_SNIFFED = 40
QUOTED_WORDS = re.compile(r'"[^"]*"( "[^"]*")+\s*')  # the header of R's write.table
DECIMAL_MARK = re.compile(r"\s*-?0([,.])\d+\s*")


class Dialect(NamedTuple):
    separator: str
    layout: Layout
    preamble: bytes  # everything before the first line of data, in UTF-8
    first_line: int
    first_rows: list[list[str]]
    comma_locale: bool
    suits_polars: bool


def split_rows(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[tuple[int, int, list[str]]]:
    """Each row, with the number of lines before its start and before its end."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    before = 0
    for row in reader:
        yield before, reader.line_num, row
        before = reader.line_num


def find_dialect(head: bytes, is_whole: bool, name: str, markers: Sequence[str]) -> Dialect:
    text = head.decode("utf-8-sig", errors="replace")
    lines = list(islice(io.StringIO(text, newline=""), 2 * SAMPLE_ROWS))
    separator = _find_separator([line for line in lines[:ROWS_STUDIED] if line.strip()][:LINES_SNIFFED])
    numbered = list(split_rows(lines, separator, strict=False))
    if not is_whole or len(lines) == 2 * SAMPLE_ROWS:
        numbered.pop()
    # With spaces for separators, the # before NumPy's header would be a cell of its own.
    rows = [["# " + row[1], *row[2:]] if separator == " " and row[:-1][:1] == ["#"] else row for *_, row in numbered]
    row_names = separator != "," or all(line.startswith('"') for line in lines[:3])
    layout = find_layout(rows, markers, row_names=row_names)
    if layout is None:
        raise InputError("no_rows", f"{name} is empty. Give a file with a label and a score in each row.")
    width = len(layout.columns)
    start = next((n for n in range(layout.first_row, len(rows)) if is_row(rows[n], width)), None)
    skipped = len(lines) if start is None else numbered[start][0]
    first_rows = [row for row in rows[layout.first_row :] if is_row(row, width)][:SAMPLE_ROWS]
    for before, after, row in (each for each in numbered[: layout.first_row] if each[1] > each[0] + 1):
        RowShape(first_rows, width, separator, markers).refuse_hidden_rows(row, before + 1, after, name)
    preamble = (codecs.BOM_UTF8 if head.startswith(codecs.BOM_UTF8) else b"") + "".join(lines[:skipped]).encode()
    marks = {found[1] for row in first_rows[:20] for cell in row if (found := DECIMAL_MARK.fullmatch(cell))}
    comma_locale = separator != "," and ("," in marks or (separator == ";" and not marks))
    # Polars takes neither a quote after padding nor a lone carriage return.
    suits_polars = not re.search(r"\r[^\n]", text) and (separator == " " or f'{separator} "' not in text)
    return Dialect(separator, layout, preamble, skipped + 1, first_rows, comma_locale, suits_polars)


def _find_separator(lines: list[str]) -> str:
    text = "".join(line for line in lines if not line.startswith("# "))
    if lines and QUOTED_WORDS.fullmatch(lines[0]):
        return " "
    present = [separator for separator in SEPARATORS if separator in text]
    if len(present) < 2:
        return present[0] if present else " " if lines and " " in lines[-1].strip() else ","
    from clevercsv import Detector

    dialect = Detector().detect(text, delimiters=present)
    return (dialect and dialect.delimiter) or ","

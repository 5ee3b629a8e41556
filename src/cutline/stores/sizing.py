"""Roughly how much memory some files would take."""

from collections.abc import Sequence
from contextlib import suppress

from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.formats.columnar import Columnar
from cutline.io.formats.records import JsonLines
from cutline.io.table import Table
from cutline.io.tables.several import Several
from cutline.io.text.delimited import Delimited

BYTES_PER_ROW = 48  # the label and score as read, as one array each, and as sorted keys
BYTES_PER_EXTRA_CELL = 40


def files_of(table: Table) -> Sequence[Table]:
    return table.parts if isinstance(table, Several) else [table]


def rows_and_text(table: Table) -> tuple[float, float]:
    """Estimates of the rows in a table, and of the bytes of text that must be held to read them."""
    if isinstance(table, Columnar):
        return table.count_rows(), 0
    if isinstance(table, Delimited | JsonLines):
        head, size = table.file.head(), table.file.likely_size()
        return size * (max(head.count(b"\n"), head.count(b"\r")) + 1) / len(head), size
    if not isinstance(table, Several):
        return 0, 0  # a workbook or a JSON document is loaded as it is opened
    if table.together is not None:
        with suppress(InputError):
            return rows_and_text(table.together)
    rows, texts = zip(*map(rows_and_text, table.parts), strict=True)
    return sum(rows), max(texts)


def memory_needed(table: Table, request: Request) -> float:
    rows, text = rows_and_text(table)
    extras = len(request.rivals) + sum(role not in ("label", "score") for role, _ in request.columns())
    return rows * (BYTES_PER_ROW + extras * BYTES_PER_EXTRA_CELL) + text

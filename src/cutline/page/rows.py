"""The user's own rows: those in a cell of the matrix, and a first look at a file."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any, cast

from cutline.io.finding.previews import Preview
from cutline.page.protocol import Cases, FirstLook
from cutline.results.cases import cases
from cutline.results.point import Point

ROWS_SHOWN = 50
ROWS_DOWNLOADED = 100_000
LONGEST_CELL = 200
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?\Z))|[\t\r]")


def cases_view(point: Point, cell: str, nearest: bool, limit: int = ROWS_SHOWN) -> Cases:
    frame = cases(point.model, point.threshold, cell, nearest, limit)
    total = getattr(point.sample, cell.lower())
    return {"columns": frame.columns, "rows": _as_text(frame.rows()), "total": total}


def cases_csv(point: Point, cell: str, nearest: bool) -> str:
    """CSV for a spreadsheet: marked as UTF-8, and with an apostrophe before text that would be run as a formula."""
    frame = cases(point.model, point.threshold, cell, nearest, ROWS_DOWNLOADED)
    file = io.StringIO()
    for row in (frame.columns, *frame.rows()):
        csv.writer(file).writerow(f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in row)
    return "\ufeff" + file.getvalue()


def preview_view(found: Preview, upload: str) -> FirstLook:
    fields = ("columns", "sheets", "sheet", "label", "score", "values", "positives")
    view = {name: getattr(found, name) for name in fields} | {"rows": _as_text(found.rows[:5]), "upload": upload}
    return cast(FirstLook, view)


def _as_text(rows: Iterable[Iterable[Any]]) -> list[list[str]]:
    def text(value: Any) -> str:
        whole = "" if value is None else str(value)
        return whole if len(whole) <= LONGEST_CELL else whole[:LONGEST_CELL] + "…"

    return [list(map(text, row)) for row in rows]

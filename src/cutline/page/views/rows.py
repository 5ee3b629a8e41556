"""The user's own rows: those in a cell of the matrix, and a first look at a file."""

import json
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

from cutline.engine.metrics import CELLS
from cutline.inference.groups import cell_of_rows
from cutline.io.finding.previews import Preview
from cutline.io.others import Others
from cutline.page.protocol import Cases, FirstLook
from cutline.present.layouts.spreadsheet import as_csv
from cutline.present.spelling import as_controls, as_flags
from cutline.results.cases import listed
from cutline.results.model import Model
from cutline.results.point import Point
from cutline.stores.memory import MemoryStore

ROWS_SHOWN = 50
ROWS_DOWNLOADED = 100_000
BYTES_SHOWN = 1_000_000
LONGEST_CELL = 200


def cases_view(point: Point, cell: str, nearest: bool, limit: int = ROWS_SHOWN, room: int = BYTES_SHOWN) -> Cases:
    """The score and the label come first, and then as many columns as fit in `room` bytes."""
    model = point.model
    found = listed(model, point.threshold, cell, nearest, limit)
    names = sorted(found, key=lambda name: (name != model.origin.score, name != model.origin.label))
    columns = _as_text([name, *found[name]] for name in names)
    kept = max(1, sum(size <= room for size in accumulate(len(json.dumps(column)) for column in columns)))
    head, *rows = map(list, zip(*columns[:kept], strict=True))
    cells = cell_of_rows(model.store.in_memory("Listing rows").rows, model.axis, point.threshold)
    total = int((cells == CELLS.index(cell.lower())).sum())
    return {"columns": head, "rows": rows, "total": total, "more_columns": len(columns) - kept}


def cases_csv(point: Point, cell: str, nearest: bool) -> str:
    found = listed(point.model, point.threshold, cell, nearest, ROWS_DOWNLOADED)
    return as_csv([found, *zip(*found.values(), strict=True)])


def can_reopen(model: Model) -> bool:
    """Arrays have no other columns, and data that does not fit in memory is read once."""
    return not model.origin.arrays and isinstance(model.store, MemoryStore)


def data_of(model: Model) -> Any:
    """What to read again for other columns. A stream or a frame is still at hand as a table."""
    if model.origin.files:
        return list(model.origin.paths) or model.origin.source
    others = (model.whole or model).store.in_memory("Changing columns").rows.others
    return others.table if isinstance(others, Others) else None


def spelling_for(model: Model) -> Callable[[str], str]:
    """Options are named where they can be changed: on the page, on the command line, or in Python."""
    return as_controls if can_reopen(model) else as_flags if model.origin.source else str


def preview_view(found: Preview, file: str, model: Model | None = None) -> FirstLook:
    """The options are those that `model` was read with, or else the clear choices."""
    chosen: dict[str, Any] = {"sheet": found.sheet, "label": found.label, "score": found.score}
    if model:
        given = model.origin.schema.given()
        chosen |= given | {name: getattr(model.origin, name) for name in ("positive", "negative") if name in given}
    return {
        "file": file,
        "options": {k: v if isinstance(v, bool | tuple) else str(v) for k, v in chosen.items() if v is not None},  # type: ignore[misc]
        "columns": found.columns,
        "rows": _as_text(found.rows[:5]),
        "sheets": found.sheets,
        "values": found.values,
        "positives": found.positives,
    }


def _as_text(rows: Iterable[Iterable[Any]]) -> list[list[str]]:
    def text(value: Any) -> str:
        whole = "" if value is None else str(value)
        return whole if len(whole) <= LONGEST_CELL else whole[:LONGEST_CELL] + "…"

    return [list(map(text, row)) for row in rows]

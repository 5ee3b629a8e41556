"""CSV for a spreadsheet: marked as UTF-8, and with an apostrophe before text that would be run as a formula."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?\Z))|[\t\r]")


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows(
        (f"'{v}" if isinstance(v, str) and _FORMULA.match(v) else v for v in row) for row in rows
    )
    return "\ufeff" + file.getvalue()

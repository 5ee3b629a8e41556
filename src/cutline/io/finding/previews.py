"""A first look at a table, for someone who is about to choose its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cutline.data.columns.categories import as_categories
from cutline.data.labels import MISSING_WORDS, convention_of, distinct, spelling
from cutline.data.schema import Schema
from cutline.errors import InputError
from cutline.io.finding.columns import choose
from cutline.io.finding.profiles import MOST_LABELS, profiles_of
from cutline.io.opening import open_table

SHOWN_ROWS = 10


@dataclass(slots=True)
class Preview:
    columns: list[str]
    rows: list[list[str]]  # the first few, as text
    sheets: list[str]
    sheet: str | None  # the one that is shown
    label_candidates: list[str]  # likeliest first
    score_candidates: list[str]
    label: str | None  # the clear choice, if there is one
    score: str | None
    values: dict[str, list[str]]  # for each column with few values: all of them, from every row
    positives: dict[str, str]  # for each of those whose values need no `positive`: the positive class


def preview(data: Any, *, sheet: str | int | None = None, missing: Sequence[str] = ()) -> Preview:
    """Describe `data`. Of several sheets, the first with a table is shown until `sheet` names another."""
    markers = Schema(missing=missing).markers
    try:
        table = open_table(data, sheet, markers)
    except InputError as doubt:
        if doubt.code != "unclear_sheet":
            raise
        table = open_table(data, doubt.fields["sheets"][0], markers)
    profiles = profiles_of(table)
    label, score = choose(profiles, None, None, None).values()
    few = [name for name, profile in profiles.items() if profile.labels]
    values, positives = {}, {}
    for name, column in (table.load(dict.fromkeys(few, "by")) if few else {}).items():
        if name not in few or getattr(getattr(column, "dtype", None), "is_nested", bool)():
            continue
        found = distinct(set(map(spelling, as_categories(column, "label").values)) - {"", *markers})
        if len(found) <= MOST_LABELS:
            values[name] = list(found.values())
            convention = convention_of(found.keys() - MISSING_WORDS)
            if convention is not None and convention[0] in found:
                positives[name] = found[convention[0]]
    first = zip(*(profile.cells[:SHOWN_ROWS] for profile in profiles.values()), strict=False)
    return Preview(
        table.columns,
        [list(row) for row in first],
        list(table.sheets),
        table.sheet,
        label.candidates,
        score.candidates,
        label.column,
        score.column,
        values,
        positives,
    )

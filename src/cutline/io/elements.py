"""Columns of vectors, such as a probability for each class. probability[1] names the second element of each."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cutline.data.columns.categories import as_categories
from cutline.data.labels import MISSING_WORDS, identity, spelling
from cutline.data.schema import Request, Schema
from cutline.errors import BLANK, InputError
from cutline.io.table import Head, Table, as_text
from cutline.wording import listing, quote

ELEMENT = re.compile(r"(.+)\[(\d{1,9})\]", re.DOTALL)
VECTOR_START = re.compile(r"""\s*([A-Za-z]*\()?([\[{(]+\s*(np\.\w+\()?["']?[-+]?\.?\d|\{["']?(type|size|values))""")
ROUNDING = 0.011


def holder(table: Table, name: str) -> tuple[str, int | None]:
    """The column that holds this one, and the element's position if it is one."""
    found = None if name in table.columns else ELEMENT.fullmatch(name)
    return (name, None) if found is None else (found[1], int(found[2]))


def steps_to(table: Table, schema: Schema) -> dict[str, tuple[str | int, ...]]:
    """For each of the schema's columns that is inside another: that column, and then keys and positions."""
    steps: dict[str, tuple[str | int, ...]] = {}
    for name in (name for _, name in schema.columns() if isinstance(name, str)):
        column, at = holder(table, name)
        steps[name] = (*table.paths.get(column, (column,)), *([] if at is None else [at]))
    return {name: path for name, path in steps.items() if len(path) > 1}


def load_named(table: Table, roles: Mapping[str, str]) -> dict[str, Any]:
    """Like `table.load`, for elements too."""
    holders = {name: holder(table, name) for name in roles}
    loaded = table.load({column: roles[name] if at is None else "by" for name, (column, at) in holders.items()})
    if all(at is None for _, at in holders.values()):
        return loaded
    from cutline.io.tables.vectors import element_of

    return {
        name: loaded[column] if at is None else element_of(loaded[column], at, table.context(roles[name], column))
        for name, (column, at) in holders.items()
    }


def sample_with(table: Table, name: str | None) -> Head:
    """The table's sample and, if `name` is an element, its first cells too."""
    sample = table.sample()
    if name is None or (found := holder(table, name))[1] is None:
        return sample
    from cutline.io.tables.vectors import element_of

    return sample | {name: as_text(element_of(sample[found[0]], found[1], table.context("score", found[0])))}


def with_elements(table: Table, schema: Request) -> Request:
    """Each score that is a vector gives way to its element for the positive class."""
    names = [name for name in (schema.name_of("score"), *schema.rivals) if name in table.columns and name is not None]
    chosen = {}
    for name in names:
        cells = [cell for cell in table.first_cells(name) if cell.strip().casefold() not in MISSING_WORDS]
        if cells and VECTOR_START.match(cells[0]):
            chosen[name] = f"{name}[{_positive_position(table, schema, name)}]"
    if not chosen:
        return schema
    rivals, turn = ([chosen.get(name, name) for name in each] for each in (schema.rivals, schema.turn))
    return replace(schema, score=chosen.get(schema.name_of("score") or "", schema.score), rivals=rivals, turn=turn)


def _positive_position(table: Table, schema: Request, name: str) -> int:
    """It is clear if there is one element, or if the elements add up to 1 and the labels are their positions."""
    from cutline.io.tables.vectors import as_vectors

    vectors = as_vectors(table.first_cells(name), table.context("score", name))
    if vectors.size == 1:
        return 0
    sums = vectors.sums()
    labels = table.sample()[label] if (label := schema.name_of("label")) else schema.label
    found = set() if labels is None else {identity(spelling(v)) for v in as_categories(labels, "label").values}
    found -= MISSING_WORDS | set(schema.markers)
    positions = ["-1", "1"] if vectors.size == 2 and "-1" in found else list(map(str, range(vectors.size)))
    positive = "1" if schema.positive is None else identity(spelling(schema.positive))
    # Without `positive`, any other label further down is refused.
    is_numbered = found == set(positions) or (schema.positive is None and vectors.size == 2 and found < set(positions))
    if not np.all(abs(sums - 1) < ROUNDING * vectors.size):
        doubt = "do not add up to 1, so none of them may be a score by itself"
    elif not is_numbered or positive not in positions:
        doubt = "could be in any order of the classes"
    else:
        return positions.index(positive)
    candidates = [f"{name}[{at}]" for at in range(min(vectors.size, 100))]
    raise InputError(
        "unclear_columns",
        f"The column {quote(name)} holds vectors, whose elements {doubt}. Name the positive class's as `score`: "
        f"one of {listing(candidates, 5)}.",
        {"score": BLANK},
        candidates={"score": candidates},
    )

"""Number the groups of `by` in sorted order."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.data.categories import Categories, as_categories

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def as_groups(values: Any, *, from_file: bool) -> Categories:
    """Text files have no types, so a cell such as 3 names the same group as it would in Parquet. 03 stays text."""
    codes, found = as_categories(values, "by")
    if from_file:
        found = [int(v) if isinstance(v, str) and PLAIN_INTEGER.fullmatch(v.strip()) else v for v in found]
    return Categories(codes, found)


def group_name(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def sorted_names(values: Iterable[Any]) -> tuple[Any, ...]:
    """Numbers by size, then the rest by their text."""
    names = set(map(group_name, values))
    return tuple(sorted(names, key=lambda name: (0, name) if isinstance(name, Real) else (1, str(name))))


def number_groups(by: Categories, names: tuple[Any, ...]) -> NDArray[np.unsignedinteger[Any]]:
    position = {name: index for index, name in enumerate(names)}
    lookup = [position.get(group_name(value), 0) for value in by.values]
    return by.translate(np.array(lookup, np.min_scalar_type(max(len(names) - 1, 0))))

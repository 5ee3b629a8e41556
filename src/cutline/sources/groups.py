"""Number the groups of `by` in sorted order."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.sources.categories import Categories, as_categories


def group_name(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def sorted_names(values: Iterable[Any]) -> tuple[Any, ...]:
    """Numbers by size, then the rest by their text."""
    names = set(map(group_name, values))
    return tuple(sorted(names, key=lambda name: (0, name) if isinstance(name, Real) else (1, str(name))))


def present_values(by: Categories) -> list[Any]:
    """The values that are left after rows were dropped."""
    return [by.values[code] for code in as_categories(by.codes, "by").values]


def number_groups(by: Categories, names: tuple[Any, ...]) -> NDArray[np.unsignedinteger[Any]]:
    position = {name: index for index, name in enumerate(names)}
    lookup = [position.get(group_name(value), 0) for value in by.values]
    return by.translate(np.array(lookup, np.min_scalar_type(len(names) - 1)))

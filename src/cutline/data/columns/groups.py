"""Number the groups of `by` in sorted order."""

import re
import unicodedata
from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.categories import Categories, as_categories
from cutline.errors import Notice
from cutline.wording import counted, listing

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
WHOLE_NUMBER = re.compile(rf"({PLAIN_INTEGER.pattern})(\.0+)?")


def as_groups(values: Any, *, from_file: bool) -> Categories:
    """Text files have no types, so a cell such as 3 names the same group as it would in Parquet. 03 stays text."""
    codes, found = as_categories(values, "by")
    if from_file:
        found = [int(v) if isinstance(v, str) and PLAIN_INTEGER.fullmatch(v.strip()) else v for v in found]
    return Categories(codes, found)


def group_name(value: Any) -> Any:
    return unicodedata.normalize("NFC", value).strip() if isinstance(value, str) else value


def group_key(value: Any) -> int | str:
    """Names with one key are one group. As with labels, case, padding and Unicode form do not count, and 7.0 is 7."""
    if type(value) is int and abs(value) < 10**18:
        return value
    text = group_name(str(value))
    if whole := WHOLE_NUMBER.fullmatch(text):
        return int(whole[1])
    return text if (folded := text.casefold()) == text else folded


class Naming(NamedTuple):
    names: tuple[Any, ...]  # numbers by size, then the rest by their text
    spellings: dict[Any, list[Any]]  # of each group that the data writes in other ways
    warnings: tuple[Notice, ...] = ()


def name_groups(values: Iterable[Any]) -> Naming:
    """One name for each group, whatever order its spellings come in."""
    values = dict.fromkeys(values)
    if set(map(type, values)) == {int}:
        return Naming(tuple(sorted(values)), {})
    names: dict[int | str, Any] = {}
    spellings: dict[int | str, set[Any]] = {}
    for value in values:
        if (known := names.setdefault(key := group_key(value), value)) != value or group_name(value) != value:
            spellings.setdefault(key, {known}).add(value)
    joined = []
    for key, alike in spellings.items():
        tidied = set(map(group_name, alike))
        names[key] = max(tidied, key=lambda name: (isinstance(name, Real), str(name)))
        joined += [sorted(map(str, tidied))] * (len(tidied) > 1)
    numbers = sorted(name for name in names.values() if type(name) is not str and isinstance(name, Real))
    texts = sorted((name for name in names.values() if type(name) is str or not isinstance(name, Real)), key=str)
    naming = Naming((*numbers, *texts), {names[key]: sorted(alike, key=repr) for key, alike in spellings.items()})
    if not joined:
        return naming
    sentence = f"Names that differ only in how they are written were joined in {counted(len(joined), 'group')}"
    return naming._replace(warnings=(Notice("groups_joined", f"{sentence}, such as {listing(min(joined), 4)}."),))


def number_groups(by: Categories, names: tuple[Any, ...]) -> NDArray[np.unsignedinteger[Any]]:
    dtype = np.min_scalar_type(max(len(names) - 1, 0))
    if tuple(by.values) == names:
        return by.codes.astype(dtype)
    position = dict(zip(names, range(len(names)), strict=True))
    lookup = list(map(position.get, by.values))
    if None in lookup:  # another spelling
        position = {group_key(name): index for index, name in enumerate(names)}
        lookup = [position.get(group_key(v), 0) if at is None else at for v, at in zip(by.values, lookup, strict=True)]
    return by.translate(np.array(lookup, dtype))

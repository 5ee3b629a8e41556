"""Records inside records, whose leaves are columns with names such as result.score."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

Path = tuple[str, ...]

SPARK_VECTOR = {"type", "size", "indices", "values"}  # a record in form only


def leaves(record: Mapping[Any, Any], above: Path = ()) -> Iterator[Path]:
    for key, value in record.items():
        if isinstance(value, dict) and value and not is_vector(value):
            yield from leaves(value, (*above, key))
        else:
            yield (*above, key)


def is_vector(keys: Iterable[str]) -> bool:
    return {"type", "values"} <= set(keys) <= SPARK_VECTOR


def named(paths: Iterable[Path]) -> dict[str, Path]:
    """A key that holds a record in any row is no leaf. One with a dot in it keeps its name."""
    found = dict.fromkeys(paths)
    branches = {path[:depth] for path in found for depth in range(1, len(path))}
    names: dict[str, Path] = {}
    for path in (path for path in found if path not in branches):
        name = ".".join(map(str, path))
        names[name] = min(names.get(name, path), path, key=len)
    return names


def at_path(records: Iterable[Any], path: Path) -> list[Any]:
    """Each record's value there, or None."""
    for key in path:
        records = [record.get(key) if isinstance(record, dict) else None for record in records]
    return list(records)

"""Records inside records, whose leaves are columns with names such as result.score."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

Path = tuple[str, ...]

SPARK_VECTOR = {"type", "size", "indices", "values"}  # a record in form only


def _leaves(record: Mapping[Any, Any], above: Path) -> Iterator[tuple[Path, bool]]:
    for key, value in record.items():
        if isinstance(value, dict) and value and not is_vector(value):
            yield from _leaves(value, (*above, key))
        else:
            yield (*above, key), value is not None and not (isinstance(value, dict) and not value)


def is_vector(keys: Iterable[str]) -> bool:
    return {"type", "values"} <= set(keys) <= SPARK_VECTOR


def paths_in(records: Iterable[Mapping[Any, Any]]) -> dict[str, Path]:
    """By name. A key that holds only records or nothing is no leaf, and one with a dot in it keeps its name."""
    found = dict.fromkeys(leaf for record in records for leaf in _leaves(record, ()))
    branches = {path[:depth] for path, _ in found for depth in range(1, len(path))}
    names: dict[str, Path] = {}
    for path in (path for path, is_filled in found if is_filled or path not in branches):
        name = ".".join(map(str, path))
        names[name] = min(names.get(name, path), path, key=len)
    return names


def at_path(records: Iterable[Any], path: Path) -> list[Any]:
    """Each record's value there, or None."""
    for key in path:
        records = [record.get(key) if isinstance(record, dict) else None for record in records]
    return list(records)


def flattened(name: str, cells: Iterable[Any]) -> tuple[dict[str, list[Any]], dict[str, Path]]:
    """The leaves of a column of records, and their paths."""
    records = [{name: cell} for cell in cells]
    paths = paths_in(records)
    return {leaf: at_path(records, path) for leaf, path in paths.items()}, paths

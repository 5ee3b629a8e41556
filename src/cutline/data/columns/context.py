"""What it takes to read a column's text, and to say where it is wrong."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


def position_place(position: int) -> str:
    return f"position {position:,}"


class Context(NamedTuple):
    role: str
    name: str | None
    place: Callable[[int], str]
    markers: Sequence[str] = ()
    comma_locale: bool = False  # the file comes from where a comma is the decimal mark

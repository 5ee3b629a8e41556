"""What a result is told in. The terminal, Markdown, notebooks and the report each lay these out in their own way."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct


class Tagged(Struct, tag_field="kind", tag=str.lower):
    pass


class Text(Tagged):
    """Only a hint or a warning names options, which a view must spell."""

    text: str
    tone: Literal["plain", "quiet", "hint", "warning"] = "plain"


class Status(Struct):
    status: str
    text: str


class Statuses(Tagged):
    items: list[Status]


class Grid(Tagged):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str | None = None
    meanings: Sequence[str] = ()  # of each row, for a view that has room


class Fact(Struct):
    label: str
    text: str


class Facts(Tagged):
    items: list[Fact]


class Code(Tagged):
    text: str


class Section(Struct):
    name: str
    title: str | None
    blocks: list[Text | Statuses | Grid | Facts | Code]


def section(name: str, title: str | None, *parts: Text | Statuses | Grid | Facts | Code | str | None) -> Section:
    """Parts that are empty are left out."""
    kept = (part for part in parts if part and getattr(part, "text", True) and getattr(part, "items", True))
    return Section(name, title, [Text(part) if isinstance(part, str) else part for part in kept])


def facts(texts: dict[str, str | None]) -> list[Fact]:
    return [Fact(label, text) for label, text in texts.items() if text]


def picked(sections: Iterable[Section], names: str) -> list[Section]:
    """Those that a view shows, in its own order."""
    shown = [each for each in sections if each.title or each.blocks]
    return [each for name in names.split() for each in shown if each.name == name]

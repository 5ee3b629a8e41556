"""Users' own text and numbers, as they appear in a message."""

from collections.abc import Collection, Sequence
from itertools import islice

LONGEST_QUOTE = 40


def quote(value: object) -> str:
    """Quote a cell or a name. Backticks are spelled out, because in a message they mark an option."""
    if not isinstance(value, str):
        return str(value)[:LONGEST_QUOTE]
    return repr(value if len(value) <= LONGEST_QUOTE else value[:LONGEST_QUOTE] + "…").replace("`", r"\x60")


def listing(values: Collection[object], limit: int = 12) -> str:
    """Quote the first few values, and say how many more there are."""
    shown = ", ".join(quote(value) for value in islice(values, limit))
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"


def joined(items: Sequence[str]) -> str:
    return " and ".join([", ".join(items[:-1]), items[-1]] if len(items) > 2 else items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def subject(role: str, name: str | None) -> str:
    """How a sentence about a column starts."""
    return f"The {role} array" if name is None else f"The {role} column {quote(name)}"


def one_line(error: BaseException) -> str:
    """What a library said, without its advice to programmers."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:160].replace("`", "'").rstrip(".:")


def printable(text: str) -> str:
    """Text with no control code that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)

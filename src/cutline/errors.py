"""What cutline has to tell its user: errors, and warnings about likely mistakes.

Each is a code with fields, on which a program or another module can act, and a sentence, on which none may. A sentence
names an option by its keyword in backticks (`drop_missing`), and each interface spells that in its own way.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any, Self

BLANK = "..."  # in a suggestion, a value that the user must fill in


class Notice(str):
    """A warning or a note. It is its own sentence, so it prints and serialises as one."""

    code: str
    fields: dict[str, Any]

    def __new__(cls, code: str, sentence: str, /, **fields: Any) -> Self:
        notice = super().__new__(cls, sentence)
        notice.code, notice.fields = code, fields
        return notice

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.code, str(self)

    def led_by(self, lead: str) -> "Notice":
        """The same notice, about one of several files or models."""
        return Notice(self.code, f"{lead}: {self}", **self.fields)


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause and the remedy.

    `suggestion` holds options that the command prints to be pasted. Each is the only reading, or BLANK.
    """

    def __init__(self, code: str, message: str, suggestion: Mapping[str, object] | None = None, **fields: Any) -> None:
        super().__init__(code, message)
        self.code, self.message, self.fields = code, message, fields
        self.suggestion = dict(suggestion or {})

    def __str__(self) -> str:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.suggestion.items())
        lead = "Fill in" if BLANK in self.suggestion.values() else "For example"
        return f"{self.message} {lead}: {keywords}" if keywords else self.message


class Infeasible(Exception):
    """No threshold meets the constraints.

    `best` maps each constrained metric to the best value that can be reached or, with a guarantee, proved.
    `rows_needed` estimates how many more labelled rows a proof would take, if more would help.
    """

    code = "infeasible"

    def __init__(self, message: str, best: Mapping[str, float] | None = None, rows_needed: int | None = None) -> None:
        super().__init__(message)
        self.message, self.best, self.rows_needed = message, dict(best or {}), rows_needed


def spelled(sentence: str, spell: Callable[[str], str]) -> str:
    """A sentence with each option as an interface calls it."""
    return re.sub(r"(?<![^\s(])`([a-z_]+)`", lambda keyword: spell(keyword[1]), sentence)

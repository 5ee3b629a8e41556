"""The errors that cutline raises on purpose.

Messages name an option by its Python keyword in backticks (`drop_missing`); the command respells it as a flag.
"""

from collections.abc import Mapping


class InputError(ValueError):
    """The data or an option cannot be used. The message gives the cause and the remedy.

    `suggestion` holds options that would probably work, which the command prints as a line to paste.
    """

    def __init__(self, message: str, suggestion: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.suggestion = dict(suggestion or {})

    def __str__(self) -> str:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.suggestion.items())
        return f"{self.message} For example: {keywords}" if keywords else self.message


class Infeasible(Exception):
    """No threshold meets the constraints.

    `best` maps each constrained metric to the best value that can be reached or, with a guarantee, proved.
    `rows_needed` estimates how many more labelled rows a proof would take, if more would help.
    """

    def __init__(self, message: str, best: Mapping[str, float] | None = None, rows_needed: int | None = None) -> None:
        super().__init__(message)
        self.best = dict(best or {})
        self.rows_needed = rows_needed

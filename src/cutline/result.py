"""What all results share, and the checks that numeric options share."""

import dataclasses
import math
import sys
from collections.abc import Mapping
from html import escape
from numbers import Integral, Real
from typing import Any

from cutline.errors import InputError

LARGEST = sys.float_info.max


class Result:
    """A dataclass that gives itself as plain data, and as a table in a notebook."""

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)  # type: ignore[call-overload]

    def _repr_html_(self) -> str:
        return _html(self.to_dict())


def _html(value: Any) -> str:
    if isinstance(value, Mapping):
        rows = (f"<tr><th>{escape(str(key))}</th><td>{_html(item)}</td></tr>" for key, item in value.items())
        return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'
    if isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
        head = "".join(f"<th>{escape(key)}</th>" for key in value[0])
        rows = ("".join(f"<td>{_html(item)}</td>" for item in row.values()) for row in value)
        return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
    if isinstance(value, list | tuple):
        return "<br>".join(map(_html, value))
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.6g}"
    return "–" if value is None else escape(str(value))


def number(name: str, value: Any) -> int | float:
    """An option as a Python number. Whole numbers stay whole, as float64 would round those past 2^53."""
    if type(value) is float and value == value:
        return value
    plain = value.item() if getattr(value, "shape", None) == () else value
    is_real = isinstance(plain, Real) and not isinstance(plain, bool)
    if not is_real or plain != plain or LARGEST < abs(plain) < math.inf:
        raise InputError("bad_option", f"`{name}` must be a number, but {value!r:.60} arrived.")
    return int(plain) if isinstance(plain, Integral) else float(plain)


def share(name: str, value: Any, example: float) -> float:
    """An option that lies strictly between 0 and 1."""
    if not 1e-30 < (given := number(name, value)) < 1:
        raise InputError(
            "bad_option", f"`{name}` must lie between 0 and 1, as in {example} for {example * 100:g}%, but is {given}."
        )
    return given


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if not least <= (given := number(name, value)) <= most or given != int(given):
        raise InputError("bad_option", f"`{name}` must be a whole number from {least:,} to {most:,}, but is {given}.")
    return int(given)


def random_seed(value: Any) -> int:
    return whole_number("seed", value, 0, 2**64 - 1)

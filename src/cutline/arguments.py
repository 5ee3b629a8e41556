"""Numbers that a user gives: as Python values, or typed as text."""

import math
import re
import sys
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from cutline.errors import InputError
from cutline.wording import quote

LARGEST = sys.float_info.max
# Options that are often in the thousands. To them 50,000 is fifty thousand, and 50.000 could be that or fifty.
AMOUNTS = ("volume", "samples", "budget", "cost_fp", "cost_fn", "cost_tp")
_NUMBER = re.compile(r"([+-]?(?:(?:[0-9]{1,400}\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?|inf)) ?(%?)", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,\s_'’][0-9]{3})+(\.[0-9]+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


def read_number(text: str, what: str, is_amount: bool = False) -> int | float:
    """A number as people type it: 0.005, 0.5% or 50,000. Whole numbers stay whole, to be exact past 2^53."""
    plain = text.strip().replace("−", "-")
    if (mark := _EITHER_WAY.fullmatch(plain)) and mark[1] == ("." if is_amount else ","):
        readings = f"{plain.replace(mark[1], '')} or as {write_number(float(plain.replace(',', '.')), is_amount)}"
        message = f"{what} is {plain}, which could be in the thousands or have decimals. Write it as {readings}."
        raise InputError("unclear_number", message, text=text)
    if not (found := _NUMBER.fullmatch(re.sub(r"[^0-9.+-]", "", plain) if _GROUPED.fullmatch(plain) else plain)):
        remedy = "Write it with a decimal point" if "," in text else "Give one"
        message = f"{what} must be a number, but is {quote(text)}. {remedy}, as in 0.9, 90% or 1200."
        raise InputError("not_a_number", message, text=text)
    if not found[2] and re.fullmatch(r"[+-]?[0-9]{1,20}", found[1]):
        return int(found[1])
    return float(Decimal(found[1]).scaleb(-2) if found[2] else found[1])


def write_number(value: float, is_amount: bool = False) -> str:
    """Text that `read_number` reads back as the same number."""
    text = repr(value).removesuffix(".0")
    return text + "0" if is_amount and _EITHER_WAY.fullmatch(text) else text


def read_option(name: str, text: str | None) -> Any:
    """The number typed for an option, or None if there is none."""
    return read_number(text, f"`{name}`", name in AMOUNTS) if text else None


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

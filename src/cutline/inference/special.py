"""The special functions. SciPy is slow to import, and most results need none of them."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import Any


def _from_scipy(name: str, *arguments: Any) -> Any:
    import scipy.special

    return getattr(scipy.special, name)(*arguments)


_call: Callable[..., Any] = _from_scipy


def provide(call: Callable[..., Any]) -> None:
    """For a browser, which has no SciPy. `call` takes SciPy's name for a function, and then its arguments."""
    global _call
    _call = call


def betainc(a: Any, b: Any, x: Any) -> Any:
    return _call("betainc", a, b, x)


def betaincinv(a: Any, b: Any, chance: Any) -> Any:
    return _call("betaincinv", a, b, chance)


def beta_quantile(a: float, b: float, chance: float) -> float:
    """`betaincinv`. For large shapes, Paulson's (1942) formula is within 0.002 standard deviations, without SciPy."""
    if min(a, b) < 20 or not 0.02 < chance < 0.98:
        return float(betaincinv(a, b, chance))
    z, u, v = NormalDist().inv_cdf(chance), 1 / (9 * a), 1 / (9 * b)
    spread = math.sqrt(u * (1 - v) ** 2 + v * (1 - u) ** 2 - z * z * u * v)
    odds = a / b * (((1 - u) * (1 - v) + z * spread) / ((1 - v) ** 2 - z * z * v)) ** 3
    return odds / (1 + odds)


def stdtr(freedom: Any, t: Any) -> Any:
    """Student's t distribution."""
    return _call("stdtr", freedom, t)


def stdtrit(freedom: Any, chance: Any) -> Any:
    return _call("stdtrit", freedom, chance)

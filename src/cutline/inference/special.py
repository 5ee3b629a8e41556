"""The special functions. SciPy is slow to import, and most results need none of them."""

from collections.abc import Callable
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


def stdtr(freedom: Any, t: Any) -> Any:
    """Student's t distribution."""
    return _call("stdtr", freedom, t)


def stdtrit(freedom: Any, chance: Any) -> Any:
    return _call("stdtrit", freedom, chance)

"""The special functions. SciPy is slow to import, and most results need none of them."""

from typing import Any


def _special() -> Any:
    import scipy.special

    return scipy.special


def betainc(a: Any, b: Any, x: Any) -> Any:
    return _special().betainc(a, b, x)


def betaincinv(a: Any, b: Any, chance: Any) -> Any:
    return _special().betaincinv(a, b, chance)


def stdtr(freedom: Any, t: Any) -> Any:
    """Student's t distribution."""
    return _special().stdtr(freedom, t)


def stdtrit(freedom: Any, chance: Any) -> Any:
    return _special().stdtrit(freedom, chance)

"""What all results share."""

import dataclasses
import math
from collections.abc import Mapping
from html import escape
from typing import Any


class Result:
    """A dataclass that gives itself as plain data, and as a table in a notebook."""

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)  # type: ignore[call-overload]

    def __repr__(self) -> str:
        shown = ((each.name, getattr(self, each.name)) for each in dataclasses.fields(self) if each.repr)  # type: ignore[arg-type]
        return f"{type(self).__name__}({', '.join(f'{name}={_brief(v)}' for name, v in shown if v is not None)})"

    def _repr_html_(self) -> str:
        return _html(self.to_dict())


def _brief(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key!r}: {_brief(item)}' for key, item in value.items())}}}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_brief, value))})"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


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

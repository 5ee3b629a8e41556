"""Strict JSON, which has no NaN and no infinity."""

import json
import math
from collections.abc import Mapping
from typing import Any


def strict(value: Any) -> Any:
    """The same data with NaN as None, and the infinities as "inf" and "-inf"."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return value


def to_json(value: Any) -> str:
    """Indented strict JSON. A value that JSON has no type for, such as a date that names a group, becomes text."""
    return json.dumps(strict(value), indent=2, allow_nan=False, default=str)

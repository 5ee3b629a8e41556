"""A point as a decision, and what of a path a file that is handed on may hold."""

import glob
import json
import math
import os
import re
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import PurePath
from typing import Any

import msgspec

from cutline.data.rows import Origin
from cutline.errors import Notice
from cutline.plain import to_json
from cutline.policy.decision import Decision
from cutline.policy.record import FORMAT, VERSION, schema_fields
from cutline.results.point import Point
from cutline.version import __version__


def without_folders(path: str) -> str:
    """A folder's name is nobody else's business. A pattern keeps all from its first wildcard on."""
    if path.startswith("sqlite"):
        path = re.sub(r"(?<=:///).*[/\\]", "", path)
    if "://" in path:
        return path
    pattern = (
        [] if os.path.exists(path) else list(dropwhile(lambda part: not glob.has_magic(part), PurePath(path).parts))
    )
    return "/".join(pattern) or os.path.basename(os.path.abspath(path))


def shareable(notice: Notice, *origins: Origin) -> Notice:
    """A warning that names no folder above the data."""
    sentence = str(notice)
    for path in (path for origin in origins for path in origin.paths or [origin.source or ""] if origin.files):
        folder = path.removesuffix(os.sep).removesuffix(without_folders(path))
        sentence = sentence.replace(folder, "") if folder.strip("./") else sentence
    return Notice(notice.code, sentence)


def record(point: Point) -> Decision:
    return Decision(recorded(point))


def recorded(point: Point, names: Sequence[str] = ()) -> dict[str, Any]:
    """A decision file's content. With `names`, only those metrics have intervals."""
    model, origin = point.model, point.model.origin
    facts, figures = model.to_dict(intervals=not names), point.figures()
    intervals = {name: point.interval(name).to_dict() for name in names or figures if not math.isnan(figures[name])}
    content = {
        "format": FORMAT,
        "version": VERSION,
        "cutline_version": __version__,
        "rule": msgspec.to_builtins(point.policy),
        **schema_fields(origin.schema, origin.positive, None if origin.schema.negative is None else origin.negative),
        "population": {
            "prevalence": model.given.prevalence,
            "volume": model.given.volume,
            "base_rate": model.base_rate,
        },
        "choice": point.choice.to_dict(),
        "data": {
            "file": origin.source and without_folders(next(iter(origin.paths), origin.source)),
            "fingerprint": model.fingerprint,
            **{name: facts[name] for name in ("rows", "positives", "negatives", "left_out", "weighted")},
            "unlabelled": model.unlabelled,
            "units": origin.units and origin.units.count,
            "counted": model.store.counted,
            "arrays": origin.arrays,
            "groups": list(map(str, model.store.group_names)) if point.choice.every_group else None,
        },
        "counts": point.counts.to_dict(),
        "sample": point.sample.to_dict(),
        "metrics": model.areas._asdict() | figures,
        "intervals": facts["intervals"] | intervals,
        "warnings": [shareable(warning, origin) for warning in model.warnings + point.warnings],
    }
    return json.loads(to_json(content))

"""The static site's Python, which runs in a browser's worker with only NumPy and msgspec."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cutline.engine.axis import Array
from cutline.hosts.workspace import Workspace
from cutline.inference import special
from cutline.present.spelling import for_the_page

Compute = Callable[[str, Array], None]


def connect(compute: Compute) -> Callable[[str, str], str]:
    """A function from a view's name and its parameters to `{"answer": ...}` or `{"error": ...}`, both as JSON.

    `compute` stands in for SciPy. It takes a function's name and rows of arguments, and writes over each row's first.
    """
    special.provide(partial(_broadcast, compute))
    workspace = Workspace()

    def reply(view: str, parameters: str) -> str:
        try:
            return f'{{"answer":{workspace.answer(view, json.loads(parameters))}}}'
        except Exception as error:  # the page would otherwise show a traceback
            return json.dumps({"error": for_the_page(error)})

    return reply


def _broadcast(compute: Compute, name: str, *arguments: Any) -> Any:
    table = np.stack(np.broadcast_arrays(*arguments), axis=-1, dtype=np.float64)
    rows = np.ascontiguousarray(table.reshape(-1, len(arguments)))
    compute(name, rows)
    return rows[:, 0].reshape(table.shape[:-1])[()]

"""The page in a notebook, or from a script in the browser."""

from __future__ import annotations

import sys
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.errors import InputError


def explore(ev: Evaluation) -> Any:
    """In a notebook, a widget whose `threshold` can be read and set. Elsewhere, serve the page until Ctrl-C."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    marimo = sys.modules.get("marimo")
    if getattr(shell, "kernel", None) is None and not (marimo and marimo.running_in_notebook()):
        from cutline.hosts.server import serve

        return serve([ev])
    try:
        from cutline.hosts.notebook import Explorer
    except ModuleNotFoundError as error:
        raise InputError(
            "extra_needed", f"In a notebook the page needs {error.name}. Install cutline's notebook extra."
        ) from None
    return Explorer(ev)

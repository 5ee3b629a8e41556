"""The page in a notebook, or from a script in the browser."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from cutline.errors import InputError
from cutline.hosts.datasets import Opened
from cutline.page.query import Wanted
from cutline.results.point import Point


def explore(given: Opened, as_public: Callable[[Point], Any], wanted: Wanted | None = None) -> Any:
    """In a notebook, a widget whose `threshold` can be read and set. Elsewhere, serve the page until Ctrl-C."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    marimo = sys.modules.get("marimo")
    if getattr(shell, "kernel", None) is None and not (marimo and marimo.running_in_notebook()):
        from cutline.hosts.server import serve

        return serve(given, wanted)
    try:
        from cutline.hosts.notebook import Explorer
    except ModuleNotFoundError as error:
        raise InputError(
            "extra_needed", f"In a notebook the page needs {error.name}. Install cutline's notebook extra."
        ) from None
    return Explorer(given, as_public, wanted)

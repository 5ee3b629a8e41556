"""The page as an anywidget: the same questions and answers, over the kernel's own channel."""

from __future__ import annotations

from typing import Any

import anywidget
import traitlets

from cutline.api.evaluation import Evaluation
from cutline.hosts.workspace import Workspace, explain
from cutline.page.shell import bundle
from cutline.result import number
from cutline.results.point import OperatingPoint


class Explorer(anywidget.AnyWidget):
    """`threshold` follows the page, and setting it moves the page. `observe` calls back when it changes."""

    threshold = traitlets.Any()

    def __init__(self, ev: Evaluation) -> None:
        self._esm = bundle()
        self._workspace = Workspace([ev])
        super().__init__()
        self._follow(self._workspace.opening)
        self.on_msg(self._receive)

    @property
    def point(self) -> OperatingPoint:
        """The operating point on screen, with the goal that it was chosen for."""
        return self._point

    def __repr__(self) -> str:
        return f"Explorer(threshold={self.threshold})"

    @traitlets.validate("threshold")
    def _move(self, proposal: dict[str, Any]) -> float:
        threshold = number("threshold", proposal["value"])
        if threshold != self._point.threshold:
            self._follow_quietly(self._workspace.opening | {"threshold": repr(threshold), "search": False})
            self.send({"threshold": repr(threshold)})
        return threshold

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "settled" in message:
            return self._follow(message["settled"])
        try:
            reply = {"answer": self._workspace.answer(message["view"], message["parameters"])}
        except Exception as error:  # the page would otherwise wait for ever
            reply = {"error": explain(error)}
        return self.send({"id": message["id"], **reply})

    def _follow(self, query: dict[str, Any]) -> None:
        self._follow_quietly(query)
        self.threshold = self._point.threshold

    def _follow_quietly(self, query: dict[str, Any]) -> None:
        """A view that is displayed later, or after a reload, opens on the same query."""
        self._point = self._workspace.shown(query).point
        self._workspace.opening = query

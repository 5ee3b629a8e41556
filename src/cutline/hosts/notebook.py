"""The page as an anywidget: the same questions and answers, over the kernel's own channel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import anywidget
import msgspec
import traitlets
from msgspec.structs import replace

from cutline.arguments import number
from cutline.hosts.datasets import Opened
from cutline.hosts.workspace import Workspace
from cutline.page.protocol import Query
from cutline.page.query import Wanted, understood
from cutline.page.shell import bundle
from cutline.present.spelling import for_the_page
from cutline.results.point import Point
from cutline.results.rules.band import Band


class Explorer(anywidget.AnyWidget):
    """`threshold` follows the page, and setting it moves the page. `observe` calls back when it changes."""

    threshold = traitlets.Any()

    def __init__(self, given: Opened, as_public: Callable[[Point], Any], wanted: Wanted | None = None) -> None:
        self._esm = bundle()
        self._workspace, self._as_public = Workspace(given, wanted), as_public
        super().__init__()
        self._follow(self._workspace.opening)
        self.on_msg(self._receive)

    @property
    def point(self) -> Any:
        """The operating point on screen, with the goal that it was chosen for."""
        return self._as_public(self._point)

    def __repr__(self) -> str:
        return f"Explorer(threshold={self.threshold})"

    @traitlets.validate("threshold")
    def _move(self, proposal: dict[str, Any]) -> float:
        threshold = number("threshold", proposal["value"])
        if threshold != self._point.threshold:
            self._follow_quietly(replace(self._workspace.opening, threshold=repr(threshold), search=False))
            self._tell_views(None)
        return threshold

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "settled" in message:
            self._follow(understood(message["settled"], Query))
            return self._tell_views(message["display"])
        try:
            reply = {"answer": self._workspace.answer(message["view"], message["parameters"])}
        except Exception as error:  # the page would otherwise wait for ever
            reply = {"error": for_the_page(error)}
        return self.send({"id": message["id"], **reply})

    def _tell_views(self, but: str | None) -> None:
        """A widget may be displayed more than once, and each display shows the one query."""
        self.send({"follow": msgspec.to_builtins(self._workspace.opening), "but": but})

    def _follow(self, query: Query) -> None:
        self._follow_quietly(query)
        self.threshold = self._point.threshold

    def _follow_quietly(self, query: Query) -> None:
        """A view that is displayed later, or after a reload, opens on the same query."""
        shown = self._workspace.shown(query)
        clear = query.clear or (shown.rule.clear.threshold_text if isinstance(shown.rule, Band) else "")
        self._point, self._workspace.opening = shown.point, replace(query, clear=clear)

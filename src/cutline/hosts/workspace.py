"""Answers the page's questions. Each carries all of its tab's state, so tabs never disturb each other."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.errors import Infeasible, InputError
from cutline.hosts.datasets import GIVEN, Datasets
from cutline.hosts.uploads import Uploads
from cutline.io.finding.previews import preview
from cutline.page.panels import diagnostics_view, groups_view, models_view
from cutline.page.point import Shown, point_view, validation_view
from cutline.page.query import Simulation, Source, read_choices, read_source, source_of, understood, write_query
from cutline.page.report import render_shown
from cutline.page.rows import cases_csv, cases_view, preview_view
from cutline.page.scene import scene
from cutline.page.start import encode, start_view
from cutline.page.words import respell
from cutline.policy.choice import Choice

Asked = Mapping[str, Any]
RECENT_POINTS = 8


def explain(error: Exception) -> str:
    """What the page says when a question cannot be answered."""
    if isinstance(error, InputError | Infeasible):
        return respell(getattr(error, "message", str(error)))
    return f"cutline could not answer, which is a fault of its own ({type(error).__name__}: {error})."


class Workspace:
    def __init__(self, evaluations: Sequence[Evaluation] = (), choice: Choice | None = None) -> None:
        self.uploads = Uploads()
        self._datasets = Datasets(evaluations, self.uploads)
        self._recent = lru_cache(RECENT_POINTS)(self._choose)
        source = source_of(evaluations[0], GIVEN) if evaluations else Source(Simulation(), None)
        self.opening = write_query(source, choice or (Choice() if evaluations else Choice(0.5)))
        self._views: dict[str, Callable[[Asked], Any]] = {
            "start": lambda _: start_view(self.opening, self.uploads.limit),
            "view": self._view,
            "validation": self._validation,
            "groups": lambda asked: groups_view(self.shown(asked).point, self.shown(asked).text),
            "models": lambda asked: models_view(self.shown(asked).point, self.shown(asked).models, asked["match"]),
            "diagnostics": self._diagnostics,
            "cases": lambda asked: cases_view(self.shown(asked).point, asked["cell"], asked["nearest"]),
            "cases_file": lambda asked: cases_csv(self.shown(asked).point, asked["cell"], asked["nearest"]),
            "decision_file": lambda asked: self._decided(asked).point.decision().to_json(),
            "report_file": lambda asked: render_shown(self._decided(asked)),
            "preview": self._preview,
            "open": self._open,
            "discard": lambda asked: self.uploads.discard(asked["upload"]),
        }

    def answer(self, view: str, asked: Any) -> str:
        """One view, as JSON."""
        if view not in self._views:
            raise InputError("bad_request", f"The page has no view {view!r:.40}. Reload it.")
        try:
            return encode(self._views[view](asked))
        except InputError as error:
            raise InputError("upload", self.uploads.without_folders(error.message)) from None

    def shown(self, query: Asked) -> Shown:
        """The operating point that a query leads to. Panels ask about the same one, so recent ones are kept."""
        with understood():
            key = json.dumps({name: query[name] for name in ("source", "goal", "threshold", "search")})
        return self._recent(key)

    def close(self) -> None:
        self.uploads.close()

    def _decided(self, query: Asked) -> Shown:
        if (shown := self.shown(query)).infeasible:
            raise InputError(
                "no_decision",
                "No threshold meets this goal, so there is no decision to save. Loosen it, or drag the line.",
            )
        return shown

    def _choose(self, key: str) -> Shown:
        query = json.loads(key)
        source, (goal, by_hand) = read_source(query), read_choices(query)
        models = self._datasets.models(source)
        if query["search"]:
            return Shown.searching(models[source.model], goal, by_hand, models, source.simulation)
        return Shown(models[source.model].choose(by_hand), goal, models, source.simulation)

    def _view(self, asked: Asked) -> dict[str, Any]:
        shown = self.shown(asked)
        point = point_view(shown, shown.text)
        drawn = asked.get("scene") and scene(shown.point.evaluation, shown.models, shown.goal.cost, shown.simulation)
        return {"scene": drawn or None, "point": point}

    def _validation(self, asked: Asked) -> dict[str, Any] | None:
        point = self.shown(asked).point
        point.evaluation.sample.store.in_memory("Validation")  # rather than offer a button that must fail
        return validation_view(point, asked.get("insist") or point.is_quick_to_validate)

    def _diagnostics(self, asked: Asked) -> dict[str, Any]:
        source = read_source(asked)
        return diagnostics_view(self._datasets.models(source)[source.model])

    def _preview(self, asked: Asked) -> dict[str, Any]:
        found = preview(str(self.uploads.path(asked["upload"])), sheet=asked["options"].get("sheet") or None)
        return preview_view(found) | {"upload": asked["upload"]}

    def _open(self, asked: Asked) -> dict[str, Any]:
        self._datasets.open(asked["upload"], asked["options"])
        self._recent.cache_clear()
        return write_query(Source(None, asked["upload"]), Choice())

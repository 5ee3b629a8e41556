"""Answers the page's questions. Each carries all of its tab's state, so tabs never disturb each other."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from cutline.errors import InputError
from cutline.hosts.datasets import GIVEN, Datasets, file_of
from cutline.hosts.uploads import Uploads
from cutline.io.finding.previews import preview
from cutline.page.panels import diagnostics_view, groups_view, models_view
from cutline.page.point import Shown, point_view, validation_view
from cutline.page.protocol import FirstLook, Outlook, Query, Simulation, Source, View
from cutline.page.query import source_of, understood, write_query
from cutline.page.report import render
from cutline.page.rows import cases_csv, cases_view, preview_view
from cutline.page.scene import scene
from cutline.page.start import encode, start_view
from cutline.policy.choice import Choice
from cutline.results.model import Model
from cutline.results.recording import record

Asked = Mapping[str, Any]
RECENT_POINTS = 8


class Workspace:
    def __init__(self, model: Model | None = None, choice: Choice | None = None) -> None:
        self.uploads = Uploads()
        self._datasets = Datasets(model, self.uploads)
        self._recent = lru_cache(RECENT_POINTS)(self._choose)  # panels ask about the same point
        source = source_of(model, GIVEN) if model else Source(Simulation(), None)
        self.opening = write_query(source, choice or (Choice() if model else Choice(0.5)))
        self._views: dict[str, Callable[[Asked], Any]] = {
            "start": lambda _: start_view(self.opening, self.uploads.limit),
            "view": self._view,
            "validation": self._validation,
            "groups": lambda asked: groups_view(self.shown(asked).point, self.shown(asked).text),
            "models": lambda asked: models_view(self.shown(asked).point, asked["match"]),
            "diagnostics": lambda asked: diagnostics_view(self._datasets.model(understood(asked["source"], Source))),
            "cases": lambda asked: cases_view(self.shown(asked).point, asked["cell"], asked["nearest"]),
            "cases_file": lambda asked: cases_csv(self.shown(asked).point, asked["cell"], asked["nearest"]),
            "decision_file": lambda asked: record(self._decided(asked).point).to_json(),
            "report_file": lambda asked: render(self._decided(asked)),
            "preview": self._preview,
            "columns": self._columns,
            "open": self._open,
            "discard": lambda asked: self.uploads.discard(asked["file"]),
        }

    def answer(self, view: str, asked: Any) -> str:
        """One view, as JSON."""
        if view not in self._views:
            raise InputError("bad_request", f"The page has no view {view!r:.40}. Reload it.")
        try:
            return encode(self._views[view](asked))
        except InputError as error:
            error.message = self.uploads.without_folders(error.message)
            raise

    def shown(self, query: Asked | Query) -> Shown:
        """The operating point that a query leads to."""
        return self._recent(understood(query, Query))

    def close(self) -> None:
        self.uploads.close()

    def _decided(self, query: Asked) -> Shown:
        if (shown := self.shown(query)).infeasible:
            raise InputError("no_decision", f"There is no decision to save. {shown.infeasible}")
        return shown

    def _choose(self, query: Query) -> Shown:
        return Shown.of(self._datasets.model(query.source), query)

    def _view(self, asked: Asked) -> View:
        shown = self.shown(asked)
        drawn = scene(shown.point.model, shown.goal.cost, shown.simulation) if asked.get("scene") else None
        return {"scene": drawn, "point": point_view(shown, shown.text)}

    def _validation(self, asked: Asked) -> Outlook | None:
        point = self.shown(asked).point
        point.model.store.in_memory("Validation")  # rather than offer a button that must fail
        return validation_view(point, asked.get("insist") or point.is_quick_to_validate)

    def _preview(self, asked: Asked) -> FirstLook:
        found = preview(self._datasets.data(asked["file"]), sheet=asked["options"].get("sheet") or None)
        return preview_view(found, asked["file"])

    def _columns(self, asked: Asked) -> FirstLook:
        """The first look again, with the options of the data on screen."""
        source = understood(asked["source"], Source)
        model, file = self._datasets.model(source), file_of(source.dataset)
        schema = model.origin.schema
        return preview_view(preview(self._datasets.data(file), sheet=schema.sheet, missing=schema.missing), file, model)

    def _open(self, asked: Asked) -> Query:
        """With the `query` on screen, its goal is kept, and so is its threshold for as long as that means the same."""
        before = asked.get("query") and understood(asked["query"], Query)
        old = before and self._datasets.model(before.source)
        dataset = self._datasets.open(asked["file"], asked["options"])
        self._recent.cache_clear()
        if not (before and old):
            return write_query(Source(None, dataset), Choice())
        source = replace(before.source, dataset=dataset, model=0)
        new = self._datasets.model(source)
        goal = replace(before.goal, every_group=before.goal.every_group and bool(new.store.group_names))
        is_alike = (new.origin.score, new.axis.lower_is_positive) == (old.origin.score, old.axis.lower_is_positive)
        return replace(before, source=source, goal=goal, **{} if is_alike else {"threshold": "", "search": True})

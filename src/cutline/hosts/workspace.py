"""Answers the page's questions. Each carries all of its tab's state, so tabs never disturb each other."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

from msgspec.structs import replace

from cutline.errors import InputError
from cutline.hosts.datasets import GIVEN, Datasets, Opened, file_of
from cutline.hosts.uploads import Uploads
from cutline.inference.resampling.validation import SLOW
from cutline.io.finding.previews import preview
from cutline.page.protocol import Diagnostics, FirstLook, Goal, Outlook, Parts, Query, Simulation, Source, View
from cutline.page.query import Wanted, source_of, understood, write_query, write_wanted
from cutline.page.report import render
from cutline.page.rule_report import render_rule
from cutline.page.views.panels import diagnostics_view, groups_view, models_view
from cutline.page.views.point import Shown, validation_view
from cutline.page.views.rows import cases_csv, cases_view, preview_view
from cutline.page.views.rules import band_outlook, parts_view, rule_view, shown_band, shown_part
from cutline.page.views.scene import scene
from cutline.page.views.start import encode, start_view
from cutline.page.views.windows import windows_view
from cutline.policy.choice import Choice
from cutline.present.sentences.outlook import not_validated
from cutline.results.recording import record
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each
from cutline.results.rules.recording import record_rule

Asked = Mapping[str, Any]
RECENT_POINTS, RECENT_RULES = 8, 2


class Workspace:
    def __init__(self, given: Opened = None, wanted: Wanted | None = None) -> None:
        self.uploads = Uploads()
        self._datasets = Datasets(given, self.uploads)
        self._recent = lru_cache(RECENT_POINTS)(self._choose)  # panels ask about the same point
        self._each = lru_cache(RECENT_RULES)(self._datasets.each)  # opening another part does not choose again
        model = self._datasets.given
        source = source_of(model, GIVEN) if model else Source(Simulation(), None)
        self.opening = write_wanted(source, wanted or (Choice() if model else Choice(0.5)), model)
        self._views: dict[str, Callable[[Asked], Any]] = {
            "start": lambda _: start_view(self.opening, self.uploads.limit),
            "view": self._view,
            "validation": self._validation,
            "groups": lambda asked: groups_view(self.shown(asked).point, self.shown(asked).text),
            "models": lambda asked: models_view(self.shown(asked).point, asked["match"]),
            "diagnostics": self._diagnostics,
            "parts": self._parts,
            "windows": lambda asked: windows_view(self.shown(asked), asked["every"] or None),
            "cases": lambda asked: cases_view(self.shown(asked).point, asked["cell"], asked["nearest"]),
            "cases_file": lambda asked: cases_csv(self.shown(asked).point, asked["cell"], asked["nearest"]),
            "decision_file": self._decision_file,
            "report_file": self._report_file,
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
        if (shown := self.shown(query)).infeasible and not isinstance(shown.rule, Each):
            raise InputError("no_decision", f"There is no decision to save. {shown.infeasible}")
        return shown

    def _decision_file(self, asked: Asked) -> str:
        shown = self._decided(asked)
        return (record_rule(shown.rule) if shown.rule else record(shown.point)).to_json()

    def _report_file(self, asked: Asked) -> str:
        shown = self._decided(asked)
        return render_rule(shown.rule, None, shown.simulation) if shown.rule else render(shown)

    def _choose(self, query: Query) -> Shown:
        model = self._datasets.model(query.source)
        if query.goal.rule == "each":
            return shown_part(model, query, partial(self._each, query.source, query.goal))
        return shown_band(model, query) if query.goal.rule == "band" else Shown.of(model, query)

    def _view(self, asked: Asked) -> View:
        shown = self.shown(asked)
        drawn = scene(shown.point.model, shown.goal.cost, shown.simulation) if asked.get("scene") else None
        if drawn and self._datasets.labels and asked["source"]["dataset"] == GIVEN:
            drawn["data"]["can_reopen"] = False  # the form has room for one label
        return {"scene": drawn, "point": rule_view(shown)}

    def _parts(self, asked: Asked) -> Parts:
        return parts_view(self._each(understood(asked["source"], Source), understood(asked["goal"], Goal)))

    def _diagnostics(self, asked: Asked) -> Diagnostics:
        """It is asked of a source alone, unless one group or label is open."""
        if "goal" in asked:
            return diagnostics_view(self.shown(asked).point.model)
        return diagnostics_view(self._datasets.model(understood(asked["source"], Source)))

    def _validation(self, asked: Asked) -> Outlook | None:
        shown = self.shown(asked)
        if isinstance(shown.rule, Band):
            return band_outlook(shown.rule, asked.get("insist") or None)
        point = shown.point
        if (reason := point.obstacle_to_validation) not in (None, SLOW):  # rather than offer a button that must fail
            return {"expected": {}, "text": not_validated({"not_validated": reason}).strip()}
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
        self._each.cache_clear()
        if not (before and old):
            return write_query(Source(None, dataset), Choice())
        source = replace(before.source, dataset=dataset, model=0)
        new = self._datasets.model(source)
        goal = replace(before.goal, every_group=before.goal.every_group and bool(new.store.group_names))
        is_alike = (new.origin.score, new.axis.lower_is_positive) == (old.origin.score, old.axis.lower_is_positive)
        return replace(before, source=source, goal=goal, **{} if is_alike else {"threshold": "", "search": True})

"""The models that tabs look at: one given at the start, opened files, and simulations."""

import itertools
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import astuple, replace

from cutline.data.schema import SCHEMA_OPTIONS, Request
from cutline.errors import InputError
from cutline.hosts.uploads import KEPT, Uploads, gone
from cutline.page.protocol import Goal, Source
from cutline.page.query import EachChoice, Wanted, read_goal, read_population
from cutline.page.views.rows import can_reopen, data_of
from cutline.results.model import Model, open_model
from cutline.results.rules.band import Band
from cutline.results.rules.each import Each, for_each_group
from cutline.results.rules.labels import for_each_label
from cutline.results.simulation import simulate

Opened = Model | Mapping[Any, Model] | None  # one model with its rivals, or a model for each label

GIVEN = "given"
RECENT = 12  # sources kept ready; a simulation of a million rows takes 17 MB


class Datasets:
    """Each reading of a file is a data set of its own, keyed "file-1", so a change in one tab moves no other."""

    def __init__(self, given: Opened, uploads: Uploads) -> None:
        self.labels = given if isinstance(given, Mapping) else None
        self.given = next(iter(given.values())) if isinstance(given, Mapping) else given
        self._uploads = uploads
        self._opened: dict[str, Model] = {}
        self._readings = itertools.count(1)
        self._recent = lru_cache(RECENT)(self._build)

    def model(self, source: Source) -> Model:
        """The source's model, under its base rate and volume."""
        if source.model >= len(peers := self._recent(replace(source, model=0)).peers):
            raise InputError("bad_request", f"There is no model {source.model + 1}: this data has {len(peers)}.")
        return peers[source.model]

    def each(self, source: Source, goal: Goal) -> Each:
        """A threshold for each label, if that is what the data holds, or else for each group."""
        choice, fallback = read_goal(goal), goal.fallback or None
        if not (self.labels and source.dataset == GIVEN):
            return for_each_group(self.model(source), choice, fallback)
        population = read_population(source)
        return for_each_label({name: model.under(population) for name, model in self.labels.items()}, choice, fallback)

    def data(self, file: str) -> Any:
        """What `evaluate` takes as `data`, for an upload's key or for the data given at the start."""
        data = data_of(self.given) if file == GIVEN and self.given and can_reopen(self.given) else None
        return str(self._uploads.path(file)) if data is None else data

    def open(self, file: str, options: Mapping[str, Any]) -> str:
        """Evaluate a file with these options, and return the data set's key."""
        given = {name: value for name, value in options.items() if value != "" and name in SCHEMA_OPTIONS}
        model = open_model(Request(data=self.data(file), **given))
        for peer in model.peers if file != GIVEN else ():  # a command that reproduces a choice names the user's file
            peer.store.origin.source = peer.origin.source = self._uploads.name(file)
        held = [(key, old) for key, old in self._opened.items() if (of := file_of(key)) == GIVEN or of in self._uploads]
        key = f"{file}-{next(self._readings)}"
        self._opened = dict([*held, (key, model)][-KEPT:])
        self._recent.cache_clear()
        return key

    def _build(self, source: Source) -> Model:
        model = self.given if source.dataset == GIVEN else self._opened.get(source.dataset or "")
        if source.simulation:
            model = open_model(Request(*simulate(*astuple(source.simulation))))
        if model is None:
            raise gone()
        return model.under(read_population(source))


def given_for(rule: Band | Each) -> tuple[Opened, Wanted]:
    """What the page opens on, to show a rule that has been chosen."""
    if isinstance(rule, Band):
        return rule.model, rule.choice
    return rule.models if rule.key == "label" else rule.whole, EachChoice(rule.choice, rule.asked_fallback)


def file_of(dataset: str | None) -> str:
    return (dataset or "").partition("-")[0]

"""One model's scores on one set of labelled rows: what holds at any threshold."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from cutline.data.columns.groups import group_key
from cutline.data.schema import ROLES, Request
from cutline.engine.areas import Areas, Steps, areas, lone_auc
from cutline.engine.axis import Number
from cutline.engine.blocks import OBSERVATIONS
from cutline.engine.outline import outline_keys
from cutline.engine.sorting import FEW_ROWS
from cutline.errors import InputError, Notice
from cutline.inference.intervals.areas import area_name, auc_interval, average_precision_interval
from cutline.inference.intervals.rates import Interval, confidence
from cutline.inference.matrices import Sweep
from cutline.inference.sample import Sample
from cutline.policy.population import Population
from cutline.results import cautions
from cutline.results.fingerprint import fingerprint
from cutline.stores.memory import MemoryStore
from cutline.stores.opening import open_stores
from cutline.stores.store import Store
from cutline.wording import listing, quote


def open_model(request: Request) -> Model:
    """Read, check and sort the data. The result's `peers` hold any rivals."""
    population = Population.given(request.prevalence, request.volume)
    if request.label is False and not request.label_optional:
        raise InputError("option_needed", "Give the `label` of each row.")
    model = together([Model(store, population) for store in open_stores(request)])
    if isinstance(paths := request.data, list | tuple) and model.origin.files:
        for peer in model.peers:
            peer.origin.paths = tuple(map(os.fspath, paths))
    return model if request.group is None else model.of_group(request.group)


def together(models: Sequence[Model], chosen: int = 0) -> Model:
    """Make models of the same rows each other's peers."""
    for model in models if len(models) > 1 else ():
        model.peers = models
    return models[chosen]


class Model(Sample):
    whole: Model | None = None  # for a group, the model of all rows
    _peers: Sequence[Model] = ()
    _steps: Steps | None = None  # of a few rows, from `auc` for `areas`

    def __init__(self, store: Store, population: Population) -> None:
        super().__init__(store, population)
        self.origin = store.origin

    @property
    def peers(self) -> Sequence[Model]:
        """The models that were read together, this one among them."""
        return self._peers or [self]

    @peers.setter
    def peers(self, models: Sequence[Model]) -> None:
        self._peers = models

    @property
    def given(self) -> Population:
        """The prevalence and volume that were given, which are those of all rows even in a group."""
        return (self.whole or self).population

    def of_group(self, name: Any) -> Model:
        index = self._group_index(name)
        parts = [Model((part := peer.group(index)).store, part.population) for peer in self.peers]
        for peer, own in zip(self.peers, parts, strict=True):
            schema = replace(peer.origin.schema, group=self.store.group_names[index])
            own.whole, own.origin = peer, replace(peer.origin, schema=schema)
        return together(parts, self.peers.index(self))

    def under(self, population: Population) -> Model:
        """The same sorted rows, standing for another population."""
        if (population.prevalence, population.volume) == (self.given.prevalence, self.given.volume):
            return self
        if self.whole:
            return self.whole.under(population).of_group(self.origin.schema.group)
        return together([Model(peer.store, population) for peer in self.peers], self.peers.index(self))

    def _group_index(self, name: Any) -> int:
        if not (names := self.store.group_names):
            raise InputError("groups_needed", "`group` picks one of the groups. Name their column with `by`.")
        if (index := self._group_indexes.get(group_key(name))) is None:
            raise InputError("unknown_group", f"There is no group {quote(name)}. The groups are {listing(names)}.")
        return index

    @cached_property
    def _group_indexes(self) -> dict[Any, int]:
        return {group_key(name): index for index, name in enumerate(self.store.group_names)}

    @property
    def positives(self) -> int:
        return self.ranking.totals(OBSERVATIONS)[0]

    @property
    def negatives(self) -> int:
        return self.ranking.totals(OBSERVATIONS)[1]

    @property
    def rows(self) -> int:
        return self.positives + self.negatives

    @property
    def unlabelled(self) -> int:
        return sum(self.every_score.totals(OBSERVATIONS)) - self.rows

    @property
    def base_rate(self) -> float:
        if self.origin.blind:
            return math.nan
        return self.population.prevalence or self.class_masses[0] / sum(self.class_masses)

    @property
    def score_range(self) -> tuple[Number, Number]:
        ends = [self.axis.score(key) for key in (self.every_score.extents[0, 0], self.every_score.extents[1, -1])]
        return min(ends), max(ends)

    @cached_property
    def areas(self) -> Areas:
        if self.origin.blind:
            return Areas(math.nan, math.nan)
        return areas(self.ranking, self.population.negative_scale, self._steps)

    @property
    def auc(self) -> float:
        """A training loop asks for this alone, of so few rows that the rest of `areas` would double its time."""
        store = self.store
        if (
            type(store) is MemoryStore
            and store.size == 1
            and store.whole.rows <= FEW_ROWS
            and not store.whole[0].columns
        ):
            self._steps = self._steps or Steps(*store.whole)
            return lone_auc(*store.whole, self._steps)
        return self.areas.auc

    @cached_property
    def auc_variance(self) -> float:
        return self.design.auc_variance(self.ranking, self.areas.auc)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.store)

    @cached_property
    def warnings(self) -> list[Notice]:
        return cautions.about_data(self, self.origin, self.areas.auc)

    def interval(self, name: str, level: float = 0.95, method: str | None = None) -> Interval:
        if area_name(name) == "auc":
            return auc_interval(self, self.areas.auc, self.auc_variance, confidence(level), method)
        return average_precision_interval(self, self.areas.average_precision, confidence(level), method)

    def sweep(self, thresholds: Iterable[Number]) -> Sweep:
        return Sweep(self, list(thresholds))

    def outline(self, points: int = 2000) -> Sweep:
        """A sweep to draw from: at most `points` observed scores, most lenient first, then flagging nothing."""
        scores = self.axis.scores(outline_keys(self.ranking, max(points, 20))).tolist()
        return Sweep(self, [*scores, self.axis.flag_nothing])

    def to_dict(self, intervals: bool = True) -> dict[str, Any]:
        origin = self.origin
        return {
            **{name: getattr(self, name) for name in ("rows", "positives", "negatives")},
            **{name: getattr(origin, name) for name in ("positive", "negative", "source")},
            "columns": {role: origin.schema.name_of(role) for role in ROLES},
            "group": origin.schema.group,
            "is_rebuilt": origin.predicted_classes is not None,
            "weighted": self.design.weighted,
            "counted": self.store.counted,
            "units": origin.units and asdict(origin.units) | {"can_prove": not self.design.obstacle_to_proof},
            "unlabelled": self.unlabelled,
            "blind": origin.blind and origin.blind.reason,
            "left_out": {"missing": origin.dropped_missing, "other_labels": origin.dropped_other_labels},
            "score_type": self.axis.score_type.name,
            "lower_is_positive": self.axis.lower_is_positive,
            "base_rate": self.base_rate,
            "prevalence": self.given.prevalence,
            "volume": self.population.volume,
            **self.areas._asdict(),
            "intervals": {name: self.interval(name).to_dict() for name in Areas._fields if intervals},
            "warnings": list(self.warnings),
        }

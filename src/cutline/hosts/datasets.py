"""The models that tabs look at: one given at the start, opened files, and simulations."""

import itertools
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import astuple, replace

from cutline.data.schema import SCHEMA_OPTIONS, Request
from cutline.errors import InputError
from cutline.hosts.uploads import KEPT, Uploads, gone
from cutline.page.protocol import Source
from cutline.page.query import read_population
from cutline.page.rows import can_reopen, data_of
from cutline.results.model import Model, open_model
from cutline.results.simulation import simulate

GIVEN = "given"
RECENT = 12  # sources kept ready; a simulation of a million rows takes 17 MB


class Datasets:
    """Each reading of a file is a data set of its own, keyed "file-1", so a change in one tab moves no other."""

    def __init__(self, given: Model | None, uploads: Uploads) -> None:
        self._given, self._uploads = given, uploads
        self._opened: dict[str, Model] = {}
        self._readings = itertools.count(1)
        self._recent = lru_cache(RECENT)(self._build)

    def model(self, source: Source) -> Model:
        """The source's model, under its base rate and volume."""
        if source.model >= len(peers := self._recent(replace(source, model=0)).peers):
            raise InputError("bad_request", f"There is no model {source.model + 1}: this data has {len(peers)}.")
        return peers[source.model]

    def data(self, file: str) -> Any:
        """What `evaluate` takes as `data`, for an upload's key or for the data given at the start."""
        data = data_of(self._given) if file == GIVEN and self._given and can_reopen(self._given) else None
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
        model = self._given if source.dataset == GIVEN else self._opened.get(source.dataset or "")
        if source.simulation:
            model = open_model(Request(*simulate(*astuple(source.simulation))))
        if model is None:
            raise gone()
        return model.under(read_population(source))


def file_of(dataset: str | None) -> str:
    return (dataset or "").partition("-")[0]

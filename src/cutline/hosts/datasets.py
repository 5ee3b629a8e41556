"""The models that tabs look at: one given at the start, opened files, and simulations."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import astuple, replace

from cutline.data.schema import SCHEMA_OPTIONS, Request
from cutline.errors import InputError
from cutline.hosts.uploads import Uploads, gone
from cutline.page.protocol import Source
from cutline.page.query import read_population
from cutline.results.model import Model, open_model
from cutline.results.simulation import simulate

GIVEN = "given"
RECENT = 12  # sources kept ready; a simulation of a million rows takes 17 MB


class Datasets:
    def __init__(self, given: Model | None, uploads: Uploads) -> None:
        self._given, self._uploads = given, uploads
        self._opened: dict[str, Model] = {}
        self._recent = lru_cache(RECENT)(self._build)

    def model(self, source: Source) -> Model:
        """The source's model, under its base rate and volume."""
        if source.model >= len(peers := self._recent(replace(source, model=0)).peers):
            raise InputError("bad_request", f"There is no model {source.model + 1}: this data has {len(peers)}.")
        return peers[source.model]

    def open(self, upload: str, options: Mapping[str, Any]) -> None:
        """Evaluate an uploaded file, which then goes by the upload's key."""
        given = {name: value for name, value in options.items() if value != "" and name in SCHEMA_OPTIONS}
        model = open_model(Request(data=str(self._uploads.path(upload)), **given))
        for peer in model.peers:  # the commands that reproduce a choice must name the user's own file
            peer.store.origin.source = peer.origin.source = self._uploads.name(upload)
        self._opened = {key: held for key, held in self._opened.items() if key in self._uploads} | {upload: model}
        self._recent.cache_clear()

    def _build(self, source: Source) -> Model:
        model = self._given if source.dataset == GIVEN else self._opened.get(source.dataset or "")
        if source.simulation:
            model = open_model(Request(*simulate(*astuple(source.simulation))))
        if model is None:
            raise gone()
        return model.under(read_population(source))

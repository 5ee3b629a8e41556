"""The evaluations that tabs look at: those given at the start, opened files, and simulations."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from functools import lru_cache
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.api.opening import evaluate, evaluate_models
from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.hosts.uploads import GONE, Uploads
from cutline.inference.sample import Population, Sample
from cutline.page.query import Source
from cutline.results.simulation import simulate

GIVEN = "given"
RECENT = 12  # sources kept ready; a simulation of a million rows takes 17 MB


class Datasets:
    def __init__(self, given: Sequence[Evaluation], uploads: Uploads) -> None:
        self._given, self._uploads = list(given), uploads
        self._opened: dict[str, list[Evaluation]] = {}
        self._recent = lru_cache(RECENT)(self._build)

    def models(self, source: Source) -> list[Evaluation]:
        """Each model of a source, under the source's base rate and volume."""
        models = self._recent(replace(source, model=0))
        if source.model >= len(models):
            raise InputError("bad_request", f"There is no model {source.model + 1}: this data has {len(models)}.")
        return models

    def open(self, upload: str, options: Mapping[str, Any]) -> None:
        """Evaluate an uploaded file, which then goes by the upload's key."""
        path = self._uploads.path(upload)
        named = ("label", "positive", "negative", "weights", "counts", "by", "sheet")
        request = Request(
            data=str(path),
            **{name: str(options[name]) for name in named if options.get(name)},  # type: ignore[arg-type]
            missing=[str(options["missing"])] if options.get("missing") else (),
            one_vs_rest=bool(options.get("one_vs_rest")),
            drop_missing=bool(options.get("drop_missing")),
        )
        score, rival = options.get("score"), options.get("rival")
        request = replace(request, score=score, rivals=[rival] if rival and rival != score else [])
        models = evaluate_models(replace(request, lower_is_positive=bool(options.get("lower_is_positive"))))
        for ev in models:
            ev.origin.source = path.name  # the commands that reproduce a choice must name the user's own file
        self._opened = {key: held for key, held in self._opened.items() if key in self._uploads} | {upload: models}
        self._recent.cache_clear()

    def _build(self, source: Source) -> list[Evaluation]:
        if source.simulation:
            models = [evaluate(*simulate(*astuple(source.simulation)))]
        else:
            models = self._given if source.dataset == GIVEN else self._opened.get(source.dataset or "", [])
        if not models:
            raise InputError("upload_gone", GONE)
        return [_in_production(ev, source) for ev in models]


def _in_production(ev: Evaluation, source: Source) -> Evaluation:
    """The same sorted rows, standing for another population."""
    if (source.prevalence, source.volume) == (ev.prevalence, ev.volume):
        return ev
    population = Population.given(source.prevalence, source.volume)
    if source.prevalence is None and ev.prevalence is None:
        population.negative_scale = ev.sample.population.negative_scale  # a group keeps the whole's
    return Evaluation(Sample(ev.sample.store, population), ev.options)

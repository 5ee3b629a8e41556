"""Refuse a score that is the confidence in whichever class was predicted, however it was chosen.

Such a score is high for both classes, so it ranks nothing. The first rows say which columns could hold the predictions;
all the rows then decide, since a file may be sorted or its positives rare. Runs of rows are tallied apart and merged.
"""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.columns.categories import Categories, as_categories
from cutline.data.labels import MISSING_WORDS, identity, spelling
from cutline.data.predicted import MEANINGS, ROUNDING, meaning
from cutline.data.rows import Origin
from cutline.data.schema import Schema
from cutline.data.sifting import Sifted, keep
from cutline.errors import BLANK, InputError, Notice
from cutline.io.finding.profiles import (
    CONFIDENCE_WORDS,
    FEW_ROWS,
    FILLERS,
    PREDICTION_WORDS,
    PROBABILITY_WORDS,
    SCORE_WORDS,
    TRUTH_WORDS,
    Profile,
    profiles_of,
)
from cutline.io.table import SAMPLE_ROWS, Table
from cutline.wording import quote, subject

LEAST = 0.01  # no confidence is lower, with up to 100 classes
CLEARLY = 2.5  # standard errors
AGREEMENT = 0.5  # how much likelier a row is to be positive when that is predicted
FRACTION = re.compile(r"\d[.,]\d")
LABEL = "\0label"


class Suspects(NamedTuple):
    predictions: tuple[str, ...] = ()  # by their names or their classes
    others: tuple[str, ...] = ()  # of two classes
    classes: int = 2  # of the label


class Scatter(NamedTuple):
    """The scores of some rows, and how they go with the label."""

    low: float
    high: float
    rows: float
    positives: float
    total: float
    squares: float
    positive_total: float

    def merged(self, other: "Scatter") -> "Scatter":
        return Scatter(min(self.low, other.low), max(self.high, other.high), *np.add(self[2:], other[2:]))

    @property
    def rate(self) -> float:
        return self.positives / self.rows

    @property
    def trend(self) -> float:
        """By how many standard errors positives score above negatives."""
        variance = (self.squares - self.total**2 / self.rows) * self.rate * (1 - self.rate)
        return (self.positive_total - self.total * self.rate) / math.sqrt(variance) if variance > 1e-12 else 0.0


Scatters = dict[str, dict[str, Scatter]]  # by column, then by class


def find_suspects(table: Table, schema: Schema, scores: NDArray[Any] | None = None) -> Suspects | None:
    """None if the first rows clear the score. Any `scores` that are at hand may spare a look at the other columns."""
    if schema.predicted is not None or (name := schema.name_of("score")) is None:
        return None
    profiles = profiles_of(table, name) if scores is None else {}
    first = np.array([n for _, n in profiles[name].numbers()]) if scores is None else scores[:SAMPLE_ROWS]
    if not len(first) or (scale := _scale(name, first.max())) is None:
        return None
    is_called_so, low = _is_called_confidence(name), first.min() / scale
    if low < (0 if is_called_so else LEAST):
        return None
    free = [column for column in table.columns if column not in (name, schema.name_of("label"), *schema.rivals)]
    if schema.label is None or schema.label is False:  # `check` reads scores alone, though the labels may be there
        free = [column for column in free if Profile(column, [], ()).named(PREDICTION_WORDS)]
    if low < 1 / 3:  # as honest scores often are, so a wide table is not read for it
        return Suspects(tuple(column for column in free if _is_called_prediction(Profile(column, [], ()))))
    profiles = profiles or profiles_of(table)
    classes = profiles[label].labels if (label := schema.name_of("label")) else {}
    predictions, others = [], []
    for column in map(profiles.__getitem__, free):
        is_text = not column.is_numeric and not column.labels.keys() <= {"0", "1", "yes", "no"}
        if _is_called_prediction(column) or (is_text and column.labels.keys() <= classes.keys()):
            predictions.append(column.name)
        elif len(column.labels) == 2:
            others.append(column.name)
    return Suspects(tuple(predictions), tuple(others), max(len(classes), 2))


def _scale(name: str, high: float) -> int | None:
    return 1 if high <= 1 else 100 if high <= 100 and Profile(name, [], ()).named(PROBABILITY_WORDS) else None


def _is_called_confidence(name: str) -> bool:
    column = Profile(name, [], ())
    return column.named(CONFIDENCE_WORDS) and set(column.words) <= SCORE_WORDS | PREDICTION_WORDS | FILLERS


def _is_called_prediction(column: Profile) -> bool:
    """Tools call their predictions "label" too."""
    is_label = column.is_named_label or column.words[-1:] in (["label"], ["labels"], ["output"])
    return column.named(PREDICTION_WORDS) or (is_label and not column.named(TRUTH_WORDS))


def tally(table: Table, suspects: Suspects, sifted: Sifted, model: int = 0) -> Scatters:
    found = sifted.findings
    if sifted.with_unlabelled and found.kept + found.dropped_missing + found.dropped_other_labels < found.total:
        sifted = sifted.with_unlabelled()._replace(findings=found)  # the alerts alone would all have high scores
    names = (*suspects.predictions, *suspects.others)
    loaded = table.load(dict.fromkeys(names, "predicted")) if names else {}
    columns = {LABEL: Categories(sifted.is_positive, ["0", "1"])}
    for name in names:
        with suppress(InputError):  # lists and records hold no classes
            if _holds_classes(loaded[name]) and len(loaded[name]) == sifted.findings.total:
                codes, values = as_categories(loaded[name], "predicted")
                columns[name] = Categories(keep(codes, sifted.kept), values)
    scores, positive = sifted.scores[model], sifted.is_positive
    if not names:  # only each class's lowest score counts, so first rows that clear the score spare the rest
        head = positive[:SAMPLE_ROWS]
        first = _scatters({LABEL: Categories(head, ["0", "1"])}, scores[:SAMPLE_ROWS], head, table)
        if len(sides := first.get(LABEL, {})) == 2 and not _never_low(list(sides.values()), suspects.classes, 1):
            return first
    return _scatters(columns, scores, positive, table)


def _scatters(columns: dict[str, Categories], scores: NDArray[Any], positive: NDArray[Any], table: Table) -> Scatters:
    scores, parts = scores.astype(np.float64, copy=False), []
    for name, (codes, values) in columns.items():
        if len(values) > SAMPLE_ROWS:
            continue
        codes, low, high = codes.astype(np.intp), np.full(len(values), math.inf), np.full(len(values), -math.inf)
        np.minimum.at(low, codes, scores)
        np.maximum.at(high, codes, scores)
        sums = [
            np.bincount(codes, each, len(values)) for each in (None, positive, scores, scores**2, scores * positive)
        ]
        for value, scatter in zip(values, map(Scatter, low, high, *sums), strict=True):
            if scatter.rows and (key := identity(spelling(value))) not in MISSING_WORDS and key not in table.markers:
                parts.append({name: {key: scatter}})
    return merged(parts)


def _holds_classes(column: Any) -> bool:
    """A column called "prediction" may as well hold another score."""
    first = [spelling(value) for value in as_categories(column[:SAMPLE_ROWS], "predicted").values]
    return len(first) <= 2 / LEAST and not any(FRACTION.search(text) for text in first)


def merged(parts: Iterable[Scatters]) -> Scatters:
    whole: Scatters = {}
    for part in parts:
        for name, scatters in part.items():
            own = whole.setdefault(name, {})
            own |= {key: scatter.merged(own[key]) if key in own else scatter for key, scatter in scatters.items()}
    return whole


def judge(scatters: Scatters, suspects: Suspects, schema: Schema, origin: Origin, found: list[str]) -> None:
    """Refuse the score, warn about it, or let it be. `found` holds the roles that the user left to cutline."""
    name, whole = str(schema.score), reduce(Scatter.merged, scatters[LABEL].values())
    if (scale := _scale(name, whole.high)) is None or whole.low < 0:
        return
    score, is_called_so = subject("score", name), _is_called_confidence(name)
    has_prediction = False
    for column in filter(scatters.__contains__, (*suspects.predictions, *suspects.others)):
        classes, is_prediction = scatters[column], column in suspects.predictions
        top, *others = sorted(classes, key=lambda key: (meaning(key) != meaning(origin.positive), -classes[key].rate))
        if not others:
            is_negative = meaning(top) != meaning(origin.positive) and (top in MEANINGS or top == _key(origin.negative))
            is_confidence = is_prediction and is_negative and whole.low / scale >= 0.5 - ROUNDING
            has_prediction |= is_prediction and meaning(top) == meaning(origin.positive)
        else:
            above, below = classes[top], reduce(Scatter.merged, map(classes.__getitem__, others))
            is_high = _never_low(list(classes.values()), suspects.classes, scale)
            is_high |= is_called_so and below.total / below.rows >= scale / 2
            is_cut = below.high <= above.low or (above.high <= below.low and above.rows >= FEW_ROWS)
            is_cut &= whole.low < whole.high
            # An honest score goes the same way with the label whatever was predicted. A confidence turns round.
            is_clear = min(abs(above.trend), abs(below.trend)) > CLEARLY
            turns = above.trend * below.trend < 0
            acts_so = above.rate - below.rate > AGREEMENT / (2 if turns else 1)
            is_confidence = is_high and not is_cut and (turns if is_clear else is_prediction or acts_so)
            has_prediction |= is_prediction
        if is_confidence:
            raise InputError(
                "confidence_as_score",
                f"{score} is high whichever class {quote(column)} holds, as the confidence in a predicted class is. "
                "Such a score cannot be cut at a threshold. Name the column of predicted classes as `predicted` to "
                f"rebuild the probability of {quote(origin.positive)}{', after dividing by 100' * (scale > 1)}; "
                "or give `predicted` as none if the score is no such confidence.",
                {"predicted": BLANK},
                column=column,
            )
    sides = scatters[LABEL]
    if has_prediction or whole.rows < FEW_ROWS or len(sides) < 2 or sides["0"].high <= sides["1"].low:
        return
    if not _never_low(list(sides.values()), suspects.classes, scale):
        return
    doubt = (
        f"{score} is never under {whole.low:.3g}, so it may be the confidence in a predicted class, and "
        f"{'the label' if origin.label is None else quote(origin.label)} may be that class. If so, name the "
        "true classes as `label` and the predicted ones as `predicted`. If not, give `predicted` as none."
    )
    if found or is_called_so:
        raise InputError("confidence_as_score", doubt, {"label": BLANK, "predicted": BLANK})
    if Profile(name, [], ()).is_named_score:
        origin.warnings += (Notice("confidence_as_score", doubt, column=name),)


def _key(label: str | None) -> str | None:
    return None if label is None else identity(label)


def _never_low(scatters: list[Scatter], classes: int, scale: int) -> bool:
    """The likeliest of k classes has at least 1/k. Two that are cut at t have at least t and 1 - t."""
    lows = [scatter.low / scale for scatter in scatters]
    return (len(lows) == 2 and sum(lows) >= 1 - ROUNDING) or min(lows) >= (1 - ROUNDING) / max(classes, len(lows))

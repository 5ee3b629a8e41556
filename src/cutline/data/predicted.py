"""From the predicted class and the confidence in it, back to the probability of the positive class."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cutline.data.labels import CONVENTIONS, LabelRule, Standing, distinct, identity, standing_of
from cutline.data.rows import Origin
from cutline.errors import InputError
from cutline.wording import listing, quote, subject

ROUNDING = 0.011  # what two probabilities of two decimals may be out by, together
# A tool may answer Yes, or LABEL_1 as Hugging Face's unnamed classes do, where the labels say 1.
MEANINGS = {key: side for pair in (*CONVENTIONS, ("label_1", "label_0")) for key, side in zip(pair, "10", strict=True)}


class Predictions(NamedTuple):
    """What one run of rows showed of the `predicted` column."""

    classes: frozenset[str] = frozenset()
    lowest_positive: float = math.inf  # the least confidence in each class
    lowest_negative: float = math.inf

    def merged(self, other: "Predictions") -> "Predictions":
        return Predictions(self.classes | other.classes, *map(min, self[1:], other[1:]))


def meaning(label: str) -> str:
    return MEANINGS.get(key := identity(label), key)


def predicted_standing(value: str, rule: LabelRule) -> Standing:
    if meaning(value) == meaning(rule.positive or "1"):
        return Standing.POSITIVE
    return Standing.MISSING if standing_of(value, rule) is Standing.MISSING else Standing.NEGATIVE


def complement(values: NDArray[Any]) -> NDArray[Any]:
    """1 - values, in their own precision. A short decimal gives a short decimal: 0.56 gives 0.44, not 0.43999...

    The order is kept, and from 0.5 up no two values meet, since the decimal lies within half a step of the difference.
    """
    scale = 10.0 ** np.finfo(values.dtype).precision
    digits = np.rint(values.astype(np.float64) * scale)
    is_short = (digits / scale).astype(values.dtype) == values
    return np.where(is_short, ((scale - digits) / scale).astype(values.dtype), 1 - values)


def mirrored(threshold: float, score_type: np.dtype[Any]) -> float:
    """The highest confidence in the negative class that is still flagged. Pasted code then needs no arithmetic."""
    if not 0 < threshold <= 1:
        return math.inf if threshold <= 0 else -math.inf
    # Floats that are not negative have the order of their bits.
    bits = np.dtype(f"i{score_type.itemsize}")
    flagged, cleared = 0, int(np.ones(1, score_type).view(bits)[0]) + 1
    while cleared - flagged > 1:
        middle = (flagged + cleared) // 2
        is_flagged = complement(np.array([middle], bits).view(score_type))[0] >= threshold
        flagged, cleared = (middle, cleared) if is_flagged else (flagged, middle)
    return float(np.array([flagged], bits).view(score_type)[0])


def rebuilt(
    confidences: NDArray[Any], says_positive: NDArray[np.bool_], classes: Collection[str]
) -> tuple[NDArray[Any], Predictions]:
    """The probabilities, and what `name_predicted` needs to know of these rows."""
    values = confidences if confidences.dtype.kind == "f" else confidences.astype(np.float64)
    lowest = (float(values.min(where=rows, initial=math.inf)) for rows in (says_positive, ~says_positive))
    return np.where(says_positive, values, complement(values)), Predictions(frozenset(classes), *lowest)


def name_predicted(found: Predictions, labels: Collection[str], rule: LabelRule, origin: Origin) -> None:
    """Check that one minus a confidence is the other class's probability, and note how the classes are spelled."""
    classes = distinct(value for value in found.classes if predicted_standing(value, rule) is not Standing.MISSING)
    positives = [value for value in classes.values() if predicted_standing(value, rule) is Standing.POSITIVE]
    negatives = [value for value in classes.values() if value not in positives]
    holds = f"{subject('predicted', origin.schema.name_of('predicted'))} holds {listing(classes.values())}"
    rest = {meaning(label) for label in labels if standing_of(label, rule) is Standing.NEGATIVE}
    if len(classes) > 2 or (len(rest) > 1 and not rest.isdisjoint(map(meaning, negatives))):
        raise InputError(
            "too_many_labels",
            f"{holds}. With more than two classes, the confidence in one does not give the probability of another. "
            f"Give the probability of {quote(origin.positive)} as `score`, and leave `predicted` out.",
        )
    is_foreign = origin.negative is not None and any(meaning(value) != meaning(origin.negative) for value in negatives)
    if is_foreign or len(positives) > 1 or len(negatives) > 1:
        negative = "" if origin.negative is None else f" and the negative one {quote(origin.negative)}"
        raise InputError(
            "unknown_label",
            f"{holds}, but the positive class is {quote(origin.positive)}{negative}. Spell the predictions alike.",
        )
    if found.lowest_positive + found.lowest_negative < 1 - ROUNDING:
        raise InputError(
            "not_a_confidence",
            f"{subject('score', origin.score)} is as low as {found.lowest_positive:.3g} where {quote(positives[0])} is "
            f"predicted and {found.lowest_negative:.3g} where {quote(negatives[0])} is, so it is not the probability "
            "of whichever of two classes was predicted. If it is the positive class's, give `predicted` as none.",
        )
    origin.predicted_classes = next(iter(positives), None), next(iter(negatives), None)

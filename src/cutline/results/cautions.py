"""Warnings about likely mistakes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cutline.data.rows import Origin
from cutline.engine.axis import Number
from cutline.engine.blocks import OBSERVATIONS, Counts
from cutline.engine.outline import distinct_keys
from cutline.errors import Notice
from cutline.inference.choosing.verdicts import Verdict
from cutline.inference.intervals.amounts import ENOUGH_TO_PROVE, Tail
from cutline.inference.intervals.money import class_tails
from cutline.inference.sample import Sample
from cutline.policy.costs import Cost
from cutline.wording import counted, listing, quote

HANDFUL = 10
FEW, CARRYING = 5, 0.3  # so many rows carry a sum, if they are this share of it
SENTENCES = {
    "no_positives": "No row has the positive label {positive}, so recall and AUC are undefined.",
    "no_negatives": "Every row is positive, so specificity and AUC are undefined.",
    "worse_than_chance": "AUC is {auc:.3f}, which is worse than chance. Check that {positive} is the positive class; "
    "if the score points the other way, {remedy}.",
    "unlabelled_scores": "Only figures for the labelled scores are defined, because {reason}. For the others, label a "
    "random few of those rows.",
    "two_scores": "The scores take only two values, as hard predictions do. For a choice of thresholds, give the "
    "model's probabilities or margins.",
    "one_score": "Every row has the same score, so no threshold can tell the classes apart.",
    "outside_range": "The threshold {threshold:.6g} lies outside the scores' range, {low:.6g} to {high:.6g}, so it "
    "flags {flags}.",
    "few_rows": "This optimum rests on only {rows}, so expect it to move on new data.",
    "few_negatives": "The flagged rows hold {rows}, and each negative row stands for {scale:,.0f} in production. "
    "Precision and alerts are probably worse than shown, even as expected on new data: go by the intervals, or keep "
    "more negatives.",
    "few_amounts": "The {few} largest of the {rows:,} amounts for {outcome} make up {share:.0%} of their sum. So a few "
    "rows carry the money figures, which may be further off than even their intervals say.",
    "scant_amounts": "Only {rows} an amount for {outcome}, which cannot show rare, large ones. The intervals for money "
    "assume that there are none, and no limit that one could break is proved.",
    "endless_amounts": "The largest amounts for {outcome} thin out so slowly that one unseen row could outweigh all "
    "the rest. So {withheld}.",
    "trivial_optimum": "The best threshold for this aim flags {flags}.",
    "not_met": "{constraint} is not met{where} at this threshold.",
    "not_proved": "{constraint} is met in this sample but not proved{where}: new data may miss it.{remedy}",
    "other_base_rate": "The base rate is {here:.3g}% here, but {there:.3g}% where the threshold was chosen, so "
    "precision is not comparable. Give both the same `prevalence`.",
    "same_rows": "The test data has the very rows that the threshold was chosen on.",
}
ABOUT_CONSTRAINTS = ("not_met", "not_proved")


def caution(code: str, **fields: object) -> Notice:
    return Notice(code, SENTENCES[code].format(**fields), **fields)


def about_data(sample: Sample, origin: Origin, auc: float) -> list[Notice]:
    found, (positives, negatives) = list(origin.warnings), sample.ranking.totals(OBSERVATIONS)
    if not (positives and negatives):
        found.append(caution("no_negatives") if positives else caution("no_positives", positive=quote(origin.positive)))
    if (units := sample.design.units) and not units.doubt and (reason := sample.design.obstacle_to_proof):
        found.append(Notice("few_units", reason, units=units.count))
    if origin.blind:
        found.append(caution("unlabelled_scores", reason=origin.blind.reason))
    if auc < 0.5 - 1e-12:
        remedy = f"{'leave out' if sample.axis.lower_is_positive else 'give'} `lower_is_positive`"
        remedy = "give or leave out `turn` for it" if origin.schema.rivals else remedy
        found.append(caution("worse_than_chance", auc=auc, positive=quote(origin.positive), remedy=remedy))
    if (keys := distinct_keys(sample.ranking, 2)) is not None and positives + negatives > 1:
        found.append(caution("two_scores" if len(keys) == 2 else "one_score"))
    return found


def about_given(threshold: Number, rows: Counts, low: Number, high: Number) -> Iterator[Notice]:
    """For a threshold that was set by hand, on scores from `low` to `high`."""
    flagged, cleared = rows.tp + rows.fp, rows.fn + rows.tn
    if math.isfinite(threshold) and not (flagged and cleared) and threshold not in (low, high):
        flags = "everything" if flagged else "nothing"
        yield caution("outside_range", threshold=threshold, low=low, high=high, flags=flags)


def about_optimum(rows: Counts, negative_scale: float, is_guaranteed: bool) -> Iterator[Notice]:
    tp, fp, fn, tn = rows
    fewest, kind = min((tp + fp or HANDFUL, "flagged"), (tp + fn, "positive"), (fp + tn, "negative"))
    if not is_guaranteed and 0 < fewest < HANDFUL:
        yield caution("few_rows", rows=counted(fewest, f"{kind} row"))
    elif not is_guaranteed and negative_scale >= 2 and tp and fp < HANDFUL:
        yield caution(
            "few_negatives", rows=f"only {counted(fp, 'negative')}" if fp else "no negatives", scale=negative_scale
        )
    if not (tp + fp and fn + tn) and tp + fn:
        yield caution("trivial_optimum", flags="everything" if tp + fp else "nothing")


def about_amounts(sample: Sample, cost: Cost, is_limited: bool) -> Iterator[Notice]:
    outcomes = {"fn": "a missed positive", "fp": "a false alarm", "tp": "a correct flag"}
    for cell, measure in cost.measures.items():
        tails = class_tails(sample.priced(cost), measure, cell == "fp")
        sizes = Tail.joined(tails)
        share = float(sizes.largest[:FEW].sum() / (sizes.total or 1))
        if share >= CARRYING and share >= 2 * FEW / sizes.rows:
            yield caution("few_amounts", few=FEW, rows=sizes.rows, outcome=outcomes[cell], share=share)
        if 0 < sizes.rows < ENOUGH_TO_PROVE:
            rows = f"{counted(sizes.rows, 'row')} {'has' if sizes.rows == 1 else 'have'}"
            yield caution("scant_amounts", rows=rows, outcome=outcomes[cell])
        is_open = any(tail.is_endless(proving=False) for tail in tails)
        if is_open or (is_limited and any(tail.is_endless(proving=True) for tail in tails)):
            withheld = "intervals for money are open-ended, and " * is_open + "no limit that it could break is proved"
            yield caution("endless_amounts", outcome=outcomes[cell], withheld=withheld)


def about_constraint(verdict: Verdict, typed: str, can_be_guaranteed: bool) -> Iterator[Notice]:
    if verdict.status != "proved":
        where = "" if verdict.group is None else f" in the group {quote(verdict.group)}"
        remedy = " To search among thresholds that are proved, give `guarantee`." * can_be_guaranteed
        code = "not_met" if verdict.status == "not met" else "not_proved"
        yield caution(code, constraint=typed, where=where, remedy=remedy)


def merged(notices: Mapping[Any, Sequence[Notice]]) -> list[Notice]:
    """What all parts say alike is said once. Of the rest, the first of each kind stands for the others."""
    kinds: dict[tuple[str, Any], dict[Any, Notice]] = {}
    for name, own in notices.items():
        for notice in own:
            kinds.setdefault((notice.code, notice.fields.get("role")), {}).setdefault(name, notice)
    found = []
    for said in kinds.values():
        (name, first), *others = said.items()
        is_common = len(said) == len(notices) and len(set(map(str, said.values()))) == 1
        likewise = f" Likewise for {listing([name for name, _ in others], 5)}." * bool(others)
        found.append(
            first if is_common else Notice(first.code, f"For {quote(name)}: {first}{likewise}", **first.fields)
        )
    return found

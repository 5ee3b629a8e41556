"""The methods, as a paper would give them."""

import math

from cutline.present.sentences import sampling
from cutline.present.sentences.aims import aim, called, prices
from cutline.present.sentences.reading import left_out
from cutline.present.summary import Summary
from cutline.version import __version__
from cutline.wording import joined

_METHODS = {
    "wilson": "Wilson's score method",
    "dirichlet": "quantiles under a Dirichlet distribution on the four counts, each increased by one half",
    "jeffreys": "quantiles under a Jeffreys beta distribution for each class's flag rate",
    "weighted-dirichlet": "quantiles under a Dirichlet distribution fitted to the sums of weights and their squares",
}
AT_THE_THRESHOLD = ("recall", "specificity", "precision", "accuracy", "flag_rate", "f1")


def interval_methods(used: dict[str, str], summary: Summary, is_searched: bool) -> list[str]:
    """`used` has the code of each metric's method."""
    by_method: dict[str, list[str]] = {}
    for name, code in used.items():
        method = code.partition("+")[0]
        through = " (through TP / (TP + FP + FN))" * (name == "f1" and method == "wilson")
        by_method.setdefault(method, []).append(called(name, summary) + through)
    told = [f"For {joined(names)}, 95% confidence intervals use {_METHODS[m]}." for m, names in by_method.items()]
    widened = "To allow for the search, each was extended to include the interval of the counts corrected for optimism."
    return told + [widened] * is_searched


def methods(summary: Summary) -> str:
    """A paragraph fit for a paper."""
    choice, intervals, point = summary["choice"], summary["intervals"], summary["point"]
    flagged = f"a score at or {'below' if summary['lower_is_positive'] else 'above'} {point['threshold_text']}"
    if math.isinf(point["threshold"]):
        flagged = "every score" if point["flag_rate"] else "no score"
    parts = [
        f"We analysed {summary['rows']:,} observations ({summary['positives']:,} positive, {summary['negatives']:,} "
        f"negative) with cutline {__version__}, and classified {flagged} as positive.",
        left_out(summary),
        *sampling.methods(summary),
    ]
    if choice["objective"] is None:
        parts.append("The threshold was set without a search.")
    else:
        parts.append(
            f"The threshold was chosen from all observed scores to give {aim(summary)}; among equal optima, the one "
            "with the fewest false positives, and then the most true positives, was taken."
        )
    parts.append(choice["cost"] and f"We assumed that {prices(choice['cost'])}.")
    if choice["guarantee"]:
        tests = "one-sided bounds" if summary["weighted"] or summary["units"] else "exact one-sided binomial tests"
        in_turn = [called(v["metric"], summary) for v in summary["constraints"] if v["metric"] in ("precision", "npv")]
        sequences = f" (for {joined(in_turn)}, in fixed sequences from several starting thresholds)" * bool(in_turn)
        shared = ", with the error rate split equally among them" * (
            len(choice["constraints"]) > 1 or choice["every_group"]
        )
        parts.append(f"Constraints were tested with {tests}{sequences}{shared}.")
    used = {name: intervals[name]["method"] for name in AT_THE_THRESHOLD if not math.isnan(point[name])}
    parts += interval_methods(used, summary, bool(choice["objective"]))
    if choice["cost"]:
        parts.append("Intervals for money approximate the Bayesian bootstrap, with one large unseen amount added.")
    if (best := summary["best_interval"]) and not math.isnan(best["low"]):
        parts.append("The best attainable objective was bounded by searching every curve within a 95% envelope.")
    if not math.isnan(summary["auc"]):
        parts.append(
            "The area under the ROC curve counts ties as one half, with a beta interval on DeLong's variance. Average "
            "precision is the step-wise sum, with a logit interval on its delta-method variance. Both are widened for "
            "half an unseen case at each end of the ranking."
        )
    if validation := summary["validation"]:
        lead = (
            "The objective was corrected by the .632 rule, and each other figure"
            if validation["out_of_bag"]
            else "Each figure was corrected"
        )
        parts.append(
            f"The whole choice was repeated on {validation['resamples']:,} bootstrap resamples "
            f"{'of whole units' if summary['units'] else 'stratified by class'} (seed {validation['seed']})"
            f"{', after merging like rows with neighbouring scores' * validation['is_condensed']}. "
            f"{lead} by its mean optimism: its value on a resample, less its value on the whole sample at that "
            "resample's threshold."
        )
    if summary["test"]:
        parts.append(f"The threshold was then applied unchanged to {summary['test']['rows']:,} test observations.")
    return " ".join(part for part in parts if part)

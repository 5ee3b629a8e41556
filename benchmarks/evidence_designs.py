"""Seeded simulations of samples as people take them: in units, with weights that follow the score, partly labelled.

    python benchmarks/evidence_designs.py [designs] [luck] [labelling] [--repeats N] [--seed N] [--only TEXT]

It runs on cutline 0.1 too, and then shows what methods for independent, fully labelled rows give:

    git archive 8cb06ff src | tar -x -C /tmp && PYTHONPATH=/tmp/src python benchmarks/evidence_designs.py designs
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from populations import Population
from scipy.special import ndtr, ndtri
from timing import print_row, start_table

import cutline

METRICS = ("precision", "recall", "fpr", "npv", "f1", "flag_rate", "mcc")
AREAS = ("auc", "average_precision")
AIMS = {"precision >=": "recall", "recall >=": "specificity", "fpr <=": "recall", "npv >=": "specificity"}
KNOWS_DESIGNS = not hasattr(cutline.Evaluation, "sweep")


@dataclass(frozen=True)
class Mixture:
    """Normal scores round `usual`, and for a share of them round `other`."""

    usual: float
    other: float
    share: float

    def sf(self, scores):
        return (1 - self.share) * ndtr(self.usual - scores) + self.share * ndtr(self.other - scores)

    def isf(self, shares):
        scores = np.linspace(15, -8, 100_000)
        return np.interp(shares, self.sf(scores), scores)


@dataclass(frozen=True)
class Design:
    """A way to sample a population whose scores are normal in each class."""

    units: int
    size: Any = 1  # the rows of a unit, or a function that draws them
    alike: float = 0.0  # the correlation of scores within a unit
    labels_alike: float = 0.0  # and of the normal variable that decides the label
    base_rate: float = 0.2
    shift: float = 2.0
    odd: float = 0.0  # the share of units whose rows all score as those of the other class do
    chance: Any = None  # of a label, from (random, labels, scores)
    blanks: bool = False  # rows without a label stay in the file, and there are no weights
    prevalence: float | None = None
    recalls: tuple[float, ...] = (0.6, 0.85)  # where the thresholds lie

    @cached_property
    def population(self):
        return Population(Mixture(self.shift, 0, self.odd), Mixture(0, self.shift, self.odd))

    def truth(self, name, threshold):
        rate = self.prevalence or self.base_rate
        return self.population.area(name, rate) if name in AREAS else self.population.metric(name, threshold, rate)

    def frame(self, random):
        unit = np.repeat(np.arange(self.units), self.size(random, self.units) if callable(self.size) else self.size)

        def normal(alike):
            return alike**0.5 * random.normal(size=self.units)[unit] + (1 - alike) ** 0.5 * random.normal(
                size=len(unit)
            )

        labels = normal(self.labels_alike) < ndtri(self.base_rate)
        looks_positive = labels ^ (random.random(self.units) < self.odd)[unit] if self.odd else labels
        scores = np.where(looks_positive, normal(self.alike) + self.shift, normal(self.alike))
        frame = pl.DataFrame({"label": labels, "score": scores} | ({} if self.size == 1 else {"patient_id": unit}))
        if self.chance is None:
            return frame
        chance = self.chance(random, labels, scores)
        labelled = pl.Series(random.random(len(unit)) < chance)
        if self.blanks:
            return frame.with_columns(pl.when(labelled).then("label"))
        return frame.with_columns(weight=1 / chance).filter(labelled)

    def evaluate(self, frame):
        options = {"weights": "weight"} if "weight" in frame.columns else {}
        options |= {"partly_labelled" if KNOWS_DESIGNS else "drop_missing": True} if self.blanks else {}
        return cutline.evaluate("label", "score", data=frame, prevalence=self.prevalence, **options)


def lognormal(random, units):
    return np.ceil(random.lognormal(1.5, 1, units)).astype(int)


def pareto(random, units):
    return np.minimum(2 + 2 * random.pareto(1.3, units), 2000).astype(int)


def steps(edges, chances):
    return lambda random, labels, scores: np.array(chances)[np.searchsorted(edges, scores)]


RARE = partial(Design, 20_000, base_rate=0.01, shift=2.8, recalls=(0.4, 0.579, 0.66, 0.85))  # alerts start at 0.579
DESIGNS = {
    "300 units of 10 rows": Design(300, 10, 0.7, 0.5),
    "20 units of 10 rows": Design(20, 10, 0.7, 0.5, shift=1.2),
    "60 patients, two eyes": Design(60, 2, 0.8, 0.8, 0.35, shift=1.5),
    "100 cases, 10 repeats of cross-validation": Design(100, 10, 0.97, 1, 0.3, shift=1.5),
    "100 units, lognormal sizes": Design(100, lognormal, 0.5, 0.3),
    "300 units, Pareto sizes": Design(300, pareto, 0.5, 0.5),
    "300 units of 30, 2% positive in few": Design(300, 30, 0.5, 0.8, 0.02),
    "150 units of 10, 3% unlike the rest": Design(150, 10, base_rate=0.3, shift=5, odd=0.03, recalls=(0.6, 0.85, 0.96)),
    "40 units of 50 independent rows": Design(40, 50),
    "3,000 units of 4 rows, in bundles": Design(3000, 4, 0.7, 0.5),
    "100 units of 10, with prevalence": Design(100, 10, 0.7, 0.5, 0.3, prevalence=0.05),
    "300 units of 20, with weights": Design(300, 20, 0.7, 0.5, chance=steps([1.5], [0.1, 1])),
    "all alerts and 1% of the rest": RARE(chance=steps([2.6], [0.01, 1])),
    "all alerts, 10% and 0.5%": RARE(chance=steps([1.5, 2.6], [0.005, 0.1, 1])),
    "all positives and 2% of negatives": RARE(chance=lambda random, labels, scores: np.where(labels, 1, 0.02)),
    "weights within 20% of each other": Design(
        1000, chance=lambda random, y, s: 0.4 / random.uniform(0.8, 1.2, len(s))
    ),
    "lognormal weights": Design(3000, chance=lambda random, y, s: np.minimum(random.lognormal(-2.3, 1, len(s)), 1)),
    "blanks: all alerts and 1% of the rest": RARE(chance=steps([2.6], [0.01, 1]), blanks=True),
    "blanks: 80% of alerts and 5% of the rest": RARE(chance=steps([2.6], [0.05, 0.8]), blanks=True),
    "blanks: a smooth fall to 2%": RARE(chance=lambda random, y, s: 0.02 + 0.9 / (1 + np.exp(8 - 3 * s)), blanks=True),
}
LUCK = (
    "20 units of 10 rows",
    "100 cases, 10 repeats of cross-validation",
    "100 units, lognormal sizes",
    "weights within 20% of each other",
    "lognormal weights",
)


def coverage(design, repeats, seed=0):
    """For each metric and threshold: how often the interval held the truth, its mean width over the ideal, and that.

    The ideal is the width of the estimates' middle 95%.
    """
    random = np.random.default_rng([seed, 1])
    thresholds = design.population.positive.isf(design.recalls)
    found = {metric: [] for metric in METRICS + AREAS}
    for _ in range(repeats):
        ev = design.evaluate(design.frame(random))
        sweep = (ev._model if KNOWS_DESIGNS else ev).sweep(thresholds.tolist())
        for metric in METRICS:
            found[metric].append([sweep.metric(metric), *sweep.interval(metric)[:2]])
        for metric in AREAS:
            interval = ev.interval(metric)
            found[metric].append([[getattr(ev, metric)], [interval.low], [interval.high]])
    results = {}
    for metric, rows in found.items():
        estimates, low, high = np.moveaxis(np.array(rows), 1, 0)
        truth, ideal = design.truth(metric, thresholds), np.ptp(np.nanquantile(estimates, [0.025, 0.975], 0), axis=0)
        covered = ((low <= truth) & (truth <= high)).sum(axis=0) / np.isfinite(estimates).sum(axis=0)
        results[metric] = covered, np.nanmean(high - low, axis=0) / ideal, ideal
    return results


def proofs(name, repeats, seed=0, aims=tuple(AIMS)):
    """For each limit: how often it was falsely proved, after a search and at a given threshold, and proved at all.

    A cutline that cannot give a guarantee searches without one.
    """
    design, random = DESIGNS[name], np.random.default_rng([seed, 2])
    searched_limit, given = design.population.positive.isf([0.7, 0.579]).tolist()
    found = {aim: np.zeros(3) for aim in aims}
    for _ in range(repeats):
        ev = design.evaluate(design.frame(random))
        for aim in aims:
            metric, sign = aim.split()[0], 1 if aim.endswith(">=") else -1
            limit = design.truth(metric, searched_limit)
            if (threshold := proved_threshold(ev, AIMS[aim], f"{aim} {limit}")) is not None:
                found[aim] += sign * design.truth(metric, threshold) < sign * limit, 0, 1
            just_missed = f"{aim} {design.truth(metric, given) + sign * 1e-9}"
            found[aim][1] += ev.at(given, where=just_missed).constraints[0].status == "proved"
    return {aim: counts / repeats for aim, counts in found.items()}


def proved_threshold(ev, objective, where):
    """A threshold that a search calls proved, or None."""
    if KNOWS_DESIGNS:  # as `best`, without the time that an explanation of failure takes
        from cutline.inference.choosing.search import search
        from cutline.policy.choice import Choice

        return search(ev._model, Choice(None, objective, where, 0.95))
    for guarantee in (0.95, None):
        with suppress(cutline.InputError, cutline.Infeasible):
            point = ev.best(objective, where=where, guarantee=guarantee)
            return point.threshold if point.constraints[0].status == "proved" else None
    return None


def alarms(name, repeats, seed=0):
    """How often a check is broken with no drift, when precision and recall are each exactly at their limits."""
    design, random = DESIGNS[name], np.random.default_rng([seed, 3])
    threshold = float(design.population.positive.isf(0.579))
    where = [f"{metric} >= {design.truth(metric, threshold)}" for metric in ("precision", "recall")]
    decision = design.evaluate(design.frame(random)).at(threshold, where=where).decision()
    return np.mean([cutline.check(decision, design.frame(random)).status == "broken" for _ in range(repeats)])


def luck(name, repeats, seed=0):
    """How often a search proves a floor on precision or NPV, and a paired test tells two models apart, in error.

    The scores say nothing, so that every threshold just misses each floor. The two models are equally good.
    """
    design, random = replace(DESIGNS[name], base_rate=0.69), np.random.default_rng([seed, 5])
    found = np.zeros(4)
    for _ in range(repeats):
        frame = replace(design, shift=0).frame(random)
        ev = design.evaluate(frame)
        for at, (aim, where) in enumerate((("recall", "precision >= 0.6901"), ("specificity", "npv >= 0.3101"))):
            found[at] += proved_threshold(ev, aim, where) is not None
        units = frame["patient_id"].to_numpy() if design.size != 1 else np.arange(len(frame))
        errors = random.normal(size=(2, units.max() + 1))[:, units] + random.normal(size=(2, len(frame))) / 2
        pair = [design.evaluate(frame.with_columns(score=pl.col("score") + 2 * pl.col("label") + e)) for e in errors]
        found[2] += cutline.compare(*pair, paired=True).p_value < 0.05
        found[3] += cutline.compare(*(ev.at(1) for ev in pair)).p_value < 0.05
    return found / repeats


def labelling(rows, shift, repeats, seed=0):
    """With 1,000 labels at 1% positive, flagging 1%: the coverage of precision and recall, and their relative width."""
    design, random = Design(rows, base_rate=0.01, shift=shift), np.random.default_rng([seed, 4])
    frame = design.frame(random)
    labels, scores = frame["label"].to_numpy(), frame["score"].to_numpy()
    threshold = np.quantile(scores, 0.99)
    whole, found = cutline.evaluate(labels, scores).at(threshold), []
    for repeat in range(repeats):
        plan = cutline.rows_to_label(scores, budget=1000, seed=seed * repeats + repeat)
        chosen, at_random = plan["row"].to_numpy(), random.choice(rows, 1000, replace=False)
        planned = cutline.evaluate(labels[chosen], scores[chosen], weights=plan["weight"]).at(threshold)
        plain = cutline.evaluate(labels[at_random], scores[at_random]).at(threshold)
        for metric in ("precision", "recall"):
            own, other = planned.interval(metric), plain.interval(metric)
            found.append([whole.metric(metric) in own, own.high - own.low, other.high - other.low])
    covered, own, other = np.nanmean(np.reshape(found, (repeats, 2, 3)), axis=0).T
    return covered, own / other


def summary(name, repeats, seed):
    covered, widths, _ = map(np.concatenate, zip(*coverage(DESIGNS[name], repeats, seed).values(), strict=True))
    *false, proved = np.array(list(proofs(name, repeats, seed).values())).T
    rates = (f"{rate:.1%}" for rate in (np.max(false), proved.mean(), alarms(name, repeats, seed)))
    return f"{covered.min():.1%}", f"{np.median(widths):.2f}", f"{widths.max():.2f}", *rates


def report_designs(repeats, seed, only):
    names = [name for name in DESIGNS if only in name]
    start_table("Sample", "Lowest coverage", "Median width", "Greatest width", "False proofs", "Proofs", "False alarms")
    with ProcessPoolExecutor() as pool:
        for name, cells in zip(names, pool.map(partial(summary, repeats=repeats, seed=seed), names), strict=True):
            print_row(name, *cells)


def report_luck(repeats, seed, only):
    names = [name for name in LUCK if only in name]
    start_table("Sample", "Precision proved", "NPV proved", "AUCs differ", "Accuracies differ")
    with ProcessPoolExecutor() as pool:
        for name, rates in zip(names, pool.map(partial(luck, repeats=repeats, seed=seed), names), strict=True):
            print_row(name, *(f"{rate:.1%}" for rate in rates))


def report_labelling(repeats, seed, only):
    start_table("Rows, shift", "Precision: width", "coverage", "Recall: width", "coverage")
    for rows, shift in ((20_000, 1.5), (20_000, 3.5), (200_000, 2.5)):
        cells = zip(*labelling(rows, shift, repeats, seed), strict=True)
        print_row(f"{rows:,}, {shift}", *(text for held, width in cells for text in (f"{width:.2f}", f"{held:.1%}")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["designs", "luck", "labelling"])
    for flag, default in (("--repeats", 1000), ("--seed", 1), ("--only", "")):
        parser.add_argument(flag, type=type(default), default=default)
    options = vars(parser.parse_args())
    for part in options.pop("parts"):
        globals()[f"report_{part}"](**options)

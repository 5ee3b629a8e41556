"""Seeded simulations of intervals after a search, for AUC near 1 and for money; and the time that validation takes.

    python benchmarks/evidence_search.py [searches] [groups] [areas] [money] [checks] [speed]

Each figure stands beside that of the usual method, which the tests show to fail. They run fewer repeats.
"""

import math
import sys
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
from evidence import in_parallel
from populations import BASE_RATE, POPULATIONS, RARE, Population
from scipy import stats
from timing import duration, machine, print_row, race, start_table

import cutline
from cutline.engine.metrics import find_metric
from cutline.policy.constraints import parse_constraints

# Shapes other than those of evidence.py, on which the methods were worked out.
FRESH = {
    "logistic": Population(stats.logistic(3), stats.logistic()),
    "wide positives": Population(stats.norm(2.5, 2.5), stats.norm()),
    "gamma": Population(stats.gamma(5), stats.gamma(2)),
    "grades": Population(stats.logistic(4, 1.5), stats.logistic(), grades=True),
}
SHAPES = POPULATIONS | FRESH | {"very strong": Population(stats.norm(4.035), stats.norm())}
SHAPES["chance"] = Population(stats.norm(), stats.norm())
GOALS = [
    ("f1", None),
    ("sensitivity", "specificity >= 0.9"),
    ("specificity", "sensitivity >= 0.9"),
    ("recall", "precision >= 0.7"),
]
AMOUNTS = {
    "equal": None,
    "gamma 2": stats.gamma(2),
    "lognormal 1": stats.lognorm(1),
    "lognormal 1.5": stats.lognorm(1.5),
    "log-logistic 2.5": stats.fisk(2.5),
    "lognormal 2": stats.lognorm(2),
    "Pareto 1.5": stats.pareto(1.5),
    "Weibull 0.5": stats.weibull_min(0.5),
    "4% are 40 times the rest": stats.rv_histogram(([96, 0, 4], [0, 2, 20, 60]), density=False),
    # The method was not tuned on these.
    "uniform": stats.uniform(),
    "inverse gamma 2": stats.invgamma(2),
    "Burr 2, 0.9": stats.burr12(2, 0.9),
    "Pareto 1.1": stats.pareto(1.1),
}
MONEY = ("cost", "savings", "amount_caught")


class Score(NamedTuple):
    covered: float
    usual: float  # how often the usual interval covered
    width: float  # the mean of the closed ones, over that of the middle 95% of the estimate's errors
    closed: float  # the share of intervals with no infinite end
    covered_if_closed: float

    @classmethod
    def of(cls, rows):
        """From (truth, estimate, low, high, usual low, usual high) for each sample."""
        truth, estimate, low, high, *usual = np.array([row for row in rows if np.isfinite(row[:2]).all()]).T
        covered = np.array([(a - 1e-12 <= truth) & (truth <= b + 1e-12) for a, b in ((low, high), usual)])
        closed, ideal = np.isfinite(high - low), np.ptp(np.quantile(estimate - truth, [0.025, 0.975]))
        return cls(*covered.mean(axis=1), (high - low)[closed].mean() / ideal, closed.mean(), covered[0, closed].mean())


def ends(*intervals):
    return [end for interval in intervals for end in (interval.low, interval.high)]


def true_best(population, objective, where, base_rate):
    shares = np.concatenate((np.geomspace(1e-8, 0.01, 5000), np.linspace(0.01, 1 - 1e-8, 20_000)))
    thresholds = np.concatenate([side.isf(shares) for side in (population.positive, population.negative)])
    values = population.metric(find_metric(objective).name, thresholds, base_rate)
    for limit in parse_constraints(where):
        values[~limit.is_met(population.metric(limit.metric.name, thresholds, base_rate))] = np.nan
    return np.fmax.reduce(values)


def after_search(shape, design, positives, goal, repeats):
    """The intervals of the objective, precision and recall at the chosen threshold, and that of the best objective."""
    population, random, (objective, where) = SHAPES[shape], np.random.default_rng([7, positives]), goal
    name = find_metric(objective).name
    base_rate = RARE if design == "prevalence" else positives / 55_000 if design == "large" else BASE_RATE
    where = where.replace("0.7", "0.15") if where and design == "prevalence" else where
    best, found = true_best(population, objective, where, base_rate), {n: [] for n in (name, "precision", "recall")}
    bests = []
    for _ in range(repeats):
        if design == "large":
            labels = np.arange(55_000) < positives
            ev = cutline.evaluate(labels, random.normal(size=55_000) + labels * population.positive.mean())
        else:
            ev = population.sample(random, positives, design)[0]
        try:
            point = ev.best(objective, where=where)
        except cutline.Infeasible:
            continue
        fixed = ev.at(point.threshold)
        for metric, rows in found.items():
            truth = population.metric(metric, point.threshold, base_rate)
            rows.append([truth, point.metric(metric), *ends(point.interval(metric), fixed.interval(metric))])
        bests.append([best, point.metric(name), *ends(point._point.luck.best_interval, fixed.interval(name))])
    return {metric: Score.of(rows) for metric, rows in (found | {"best": bests}).items()}


def best_for_groups(shifts, positives, goal, repeats):
    """`best_interval` under `every_group`, when each group's Gaussian scores are moved by its shift."""
    population, random, (objective, where) = SHAPES["Gaussian, strong"], np.random.default_rng([12, positives]), goal
    name, (limit,), shifts = find_metric(objective).name, parse_constraints(where), np.array(shifts)
    cuts = np.linspace(-3, 7, 20_000) - shifts[:, None]
    values = find_metric(name).function(*np.mean(population.cells(cuts, BASE_RATE), axis=1))
    best, rows = values[limit.is_met(population.metric(limit.metric.name, cuts)).all(axis=0)].max(), []
    for _ in range(repeats):
        labels, scores = population.rows(random, positives * len(shifts))
        groups = np.arange(len(labels)) % len(shifts)
        with suppress(cutline.Infeasible):
            ev = cutline.evaluate(labels, scores + shifts[groups], by=groups)
            point = ev.best(objective, where=where, every_group=True)
            rows.append([best, point.metric(name), *ends(point._point.luck.best_interval, point.interval(name))])
    return Score.of(rows)


def area(odd, positives, negatives, repeats):
    """A share `odd` of the positives score as negatives do, and the rest far above them."""
    random, labels = np.random.default_rng([8, positives]), np.arange(positives + negatives) < positives
    truth, rows = odd / 2 + (1 - odd) * stats.norm.cdf(6 / math.sqrt(2)), []
    for _ in range(repeats):
        ev = cutline.evaluate(labels, random.normal(size=len(labels)) + 6 * labels * (random.random(len(labels)) > odd))
        rows.append([truth, ev.auc, *ends(ev.interval("auc"), ev.interval("auc", method="logit-delong"))])
    return Score.of(rows)


def money(amounts, design, positives, searched, repeats):
    """A review costs a fixed sum, and a miss its amount. The usual interval is the mean ± 1.96 standard errors."""
    population, random = POPULATIONS["Gaussian"], np.random.default_rng([9, positives])
    spread, prevalence = AMOUNTS[amounts], RARE if design == "prevalence" else None
    mean, base_rate = spread.mean() if spread else 1.0, prevalence or BASE_RATE
    review, found = mean * base_rate, {name: [] for name in MONEY}
    for _ in range(repeats):
        labels, scores = population.rows(random, positives)
        chance = np.where(scores > 1, 1, 0.4) if design == "weights" else np.ones(len(scores))
        kept = random.random(len(scores)) < chance
        labels, scores, chance = labels[kept], scores[kept], chance[kept]
        amount = spread.ppf(random.random(len(labels))) if spread else np.ones(len(labels))
        cost = cutline.Cost(fp=review, tp=review, fn=amount if spread else 1)
        ev = cutline.evaluate(
            labels, scores, prevalence=prevalence, weights=1 / chance if design == "weights" else None
        )
        point = ev.best(cost) if searched else ev.at(1, cost=cost)
        tp, fp, fn, _ = population.cells(point.threshold, base_rate)
        truths = (tp + fp) * review + fn * mean, tp * mean - (tp + fp) * review, tp / base_rate
        flagged, at_stake = scores >= point.threshold, amount * labels
        weights = np.where(labels, base_rate / labels.mean(), (1 - base_rate) / (1 - labels.mean()))
        weights = weights if prevalence else 1 / chance
        sums = np.where(flagged, review, at_stake), flagged * (at_stake - review), flagged * at_stake
        for name, truth, summed, whole in zip(MONEY, truths, sums, (1, 1, at_stake), strict=True):
            estimate = getattr(point, name)
            half = 1.96 * np.linalg.norm(weights * (summed - estimate * whole)) / np.sum(weights * whole)
            found[name].append([truth, estimate, *ends(point.interval(name)), estimate - half, estimate + half])
    return {name: Score.of(rows) for name, rows in found.items()}


def false_proofs(amounts, positives, repeats):
    """How often a limit on cost, savings and amount caught is proved at a given threshold, when it is just missed."""
    population, random, spread = POPULATIONS["Gaussian"], np.random.default_rng([10, positives]), AMOUNTS[amounts]
    mean, (tp, fp, fn, _) = spread.mean() if spread else 1.0, population.cells(1, BASE_RATE)
    where = [f"cost <= {fp + fn * mean:.6e}", f"savings >= {tp * mean - fp:.6e}", f"amount_caught >= {tp / BASE_RATE}"]
    proved = np.zeros(3)
    for _ in range(repeats):
        labels, scores = population.rows(random, positives)
        cost = cutline.Cost(fp=1, fn=spread.ppf(random.random(len(labels))) if spread else 1)
        verdicts = cutline.evaluate(labels, scores).at(1, where=where, cost=cost).constraints
        proved += [verdict.status == "proved" for verdict in verdicts]
    return proved.max() / repeats


def broken_objective(shape, objective, positives, is_old, repeats):
    """How often a check of 100,000 new rows breaks a decision: with no drift, and after positives' scores fall by 1.

    A file that `is_old` has the intervals of a fixed threshold, and none for money.
    """
    population, random, broken = SHAPES[shape], np.random.default_rng([11, positives]), np.zeros(2)
    for _ in range(repeats):
        ev = cutline.evaluate(*population.rows(random, positives))
        content = (point := ev.best(objective)).decision().to_dict()
        if is_old:
            content["intervals"] = ev.at(point.threshold).decision().to_dict()["intervals"]
        at = point.threshold if math.isfinite(point.threshold) else 99.0
        for drop in (0, 1):
            recall, fpr = population.flagged(at + drop)[0], population.flagged(at)[1]
            shares = np.array([recall, fpr, 1 - recall, 1 - fpr]) * ([BASE_RATE, 1 - BASE_RATE] * 2)
            rows = {"label": [1, 0, 1, 0], "score": [at, at, at - 1, at - 1]}
            result = cutline.check(cutline.Decision(content), **rows, counts=random.multinomial(100_000, shares))
            broken[drop] += result.status == "broken"
    return broken / repeats


def summary(scores):
    """The lowest coverage, that of the usual interval in brackets, and the median width."""
    covered, usual, width, *_ = np.array(scores).T
    return f"{covered.min():.1%} ({usual.min():.0%}), {np.median(width):.2f}"


def pooled(results, names):
    """Each figure's mean over some results."""
    return [np.mean([each[name] for each in results], axis=0) for name in names]


def report_searches(repeats=300):
    shapes, samples = list(FRESH), [("plain", 30), ("plain", 100), ("weights", 100), ("prevalence", 100)]
    jobs = [(shape, *sample, goal, repeats) for shape, sample, goal in product(shapes, samples, GOALS)]
    rare = "very strong", "large", 5000, ("recall", "fpr <= 0.0001"), repeats
    results = in_parallel(after_search, [*jobs, rare])
    for title, is_best in (("At the chosen threshold", False), ("The best that can be reached", True)):
        start_table(title, *(f"{design}, {positives}" for design, positives in samples))
        for goal in GOALS:
            cells = ([results[shape, *sample, goal, repeats] for shape in shapes] for sample in samples)
            scores = (pooled(cell, [name for name in cell[0] if (name == "best") == is_best]) for cell in cells)
            print_row(", ".join(filter(None, goal)), *map(summary, scores))
    print(
        f"\nThe lowest in any one population: {min(s.covered for each in results.values() for s in each.values()):.1%}"
    )
    print("Recall at an FPR of 0.0001, on 5,000 positives and 50,000 negatives:", summary([results[rare]["best"]]))


def report_groups(repeats=500):
    shifts = {"2 alike": (0, 0), "3 apart": (0, 0.5, 1), "8 alike": (0,) * 8}
    goals = [*GOALS[1:], ("f1", "recall >= 0.6")]
    results = in_parallel(best_for_groups, list(product(shifts.values(), (50, 500), goals, [repeats])))
    start_table("The best in every group", *shifts)
    for goal in goals:
        cells = ([results[each, size, goal, repeats] for size in (50, 500)] for each in shifts.values())
        print_row(", ".join(goal), *map(summary, cells))


def report_areas(repeats=2000):
    sizes, shares = (30, 100, 199, 250, 1000), (0.003, 0.01, 0.05)
    results = in_parallel(area, [(odd, size, 4 * size, repeats) for odd, size in product(shares, sizes)])
    start_table("Positives that look negative", *(f"{size} positives" for size in sizes))
    for odd in shares:
        print_row(f"{odd:.1%}", *(summary([results[odd, size, 4 * size, repeats]]) for size in sizes))


def report_money(repeats=1000):
    samples = [("plain", 30), ("plain", 300), ("weights", 300), ("prevalence", 300)]
    jobs = product(AMOUNTS, samples, (False, True))
    results = in_parallel(money, [(amounts, *sample, searched, repeats) for amounts, sample, searched in jobs])
    proofs = in_parallel(false_proofs, list(product(AMOUNTS, (100, 300), [repeats])))
    titles = (f"{design}, {positives}" for design, positives in samples)
    start_table("Amounts", *titles, "Least often closed (covered then)", "False proofs, 100 and 300")
    for amounts in AMOUNTS:
        cells = [
            [score for searched in (False, True) for score in results[amounts, *sample, searched, repeats].values()]
            for sample in samples
        ]
        closed = "{:.0%} ({:.1%})".format(*np.min(cells, axis=(0, 1))[3:])
        false = ", ".join(f"{proofs[amounts, size, repeats]:.1%}" for size in (100, 300))
        print_row(amounts, *map(summary, cells), closed, false)


def report_checks(repeats=200):
    aims = {
        "F1": ("Gaussian", "f1"),
        "precision": ("Gaussian", "precision"),
        "constant costs": ("Gaussian", cutline.Cost(fp=1, fn=5)),
        "Youden, on a score of chance": ("chance", "youden"),
    }
    kinds = {"30 positives": (30, False), "300 positives": (300, False), "30, version 1": (30, True)}
    results = in_parallel(
        broken_objective, [(*aim, *kind, repeats) for aim in aims.values() for kind in kinds.values()]
    )
    start_table("False alarms (caught)", *kinds)
    for title, aim in aims.items():
        print_row(title, *("{:.1%} ({:.0%})".format(*results[(*aim, *kind, repeats)]) for kind in kinds.values()))


def report_speed():
    goals = {
        "F1": {"objective": "f1"},
        "MCC": {"objective": "mcc"},
        "constant costs": {"objective": cutline.Cost(fp=1, fn=5)},
        "recall, precision >= 0.7": {"objective": "recall", "where": "precision >= 0.7"},
        "recall, precision >= 0.5 guaranteed": {"objective": "recall", "where": "precision >= 0.5", "guarantee": 0.95},
    }
    sizes = (1000, 10**6, 10**7)
    samples = [POPULATIONS["Gaussian"].rows(np.random.default_rng(0), rows * BASE_RATE) for rows in sizes]
    print(machine())
    start_table("200 resamples (evaluate and best)", *(f"{rows:,} rows" for rows in sizes))
    for title, goal in goals.items():
        print_row(title, *(timed(columns, goal) for columns in samples))


def timed(columns, goal):
    point, seeds = cutline.evaluate(*columns).best(**goal), iter(range(10**6))
    runners = {
        "validate": lambda: point.validate(seed=next(seeds)),
        "choose": lambda: cutline.evaluate(*columns).best(**goal),
    }
    return "{} ({})".format(*map(duration, race(runners)[0].values()))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("searches", "groups", "areas", "money", "checks", "speed"):
        globals()[f"report_{part}"]()

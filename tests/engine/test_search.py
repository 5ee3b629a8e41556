"""Every kind of search against brute force."""

import operator
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest
from reference import FORMULAS, LOWER_IS_BETTER, close, gaussian, random_case, winner

import cutline
from cutline.inference.choosing.search import qualifying_ranges
from cutline.policy.choice import Choice

OPERATORS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


def signed(name, matrix):
    value = FORMULAS[name](*matrix)
    return -value if value is not None and name in LOWER_IS_BETTER else value


def meets(constraint, matrix):
    name, sign, limit = constraint.split()
    value = FORMULAS[name](*matrix)
    if value is not None and close(float(value), Fraction(limit)):
        return "=" in sign
    return value is not None and OPERATORS[sign](value, Fraction(limit))


def chosen(ev, *arguments, **keywords):
    try:
        return ev.best(*arguments, **keywords).threshold
    except cutline.Infeasible:
        return None


def random_constraints(random):
    names = random.choice(list(FORMULAS), random.integers(1, 4))
    return [
        f"{name} {random.choice([*OPERATORS, '>='])} {random.choice([0, 0.1, 0.25, 0.5, 0.8, 1])}" for name in names
    ]


def test_the_best_of_every_metric(any_blocks):
    for seed in range(90):
        case = random_case(seed)
        ev, matrices = case.evaluate(), case.matrices()
        for name in FORMULAS:
            assert chosen(ev, name) == winner({t: signed(name, m) for t, m in matrices.items()}, matrices), (seed, name)


def test_constraints_and_the_ranges_that_qualify(any_blocks):
    feasible = 0
    for seed in range(90):
        case, random = random_case(seed), np.random.default_rng(seed)
        ev, matrices = case.evaluate(), case.matrices()
        for _ in range(4):
            name, where = random.choice(list(FORMULAS)), random_constraints(random)
            allowed = {t: m for t, m in matrices.items() if all(meets(c, m) for c in where)}
            assert chosen(ev, name, where=where) == winner({t: signed(name, m) for t, m in allowed.items()}, allowed), (
                seed,
                where,
            )
            spans = qualifying_ranges(ev._model, Choice(where=where))
            lower = ev.origin.schema.lower_is_positive
            inside = [t for t in matrices if any(a <= t < b if lower else a < t <= b for a, b in spans)]
            assert inside == list(allowed), (seed, where)
            feasible += bool(allowed)
    assert feasible > 100


def test_constraints_in_every_group(any_blocks):
    feasible = 0
    for seed in range(70):
        case, random = random_case(seed), np.random.default_rng(seed)
        groups, where = random.integers(0, 3, len(case.labels)), random_constraints(random)[:1]
        parts = [case.matrices(groups == group) for group in set(groups[case.masses() > 0])]
        allowed = {t: m for t, m in case.matrices().items() if all(meets(where[0], part[t]) for part in parts)}
        wanted = winner({t: signed("accuracy", m) for t, m in allowed.items()}, allowed)
        assert chosen(case.evaluate(by=groups), "accuracy", where=where, every_group=True) == wanted, (seed, where)
        feasible += bool(allowed)
    assert feasible > 20


@pytest.mark.parametrize("by_row", [False, True])
def test_costs(any_blocks, by_row):
    for seed in range(50):
        case, random = random_case(seed), np.random.default_rng(seed)
        prices = {
            c: random.integers(-2, 9, len(case.labels)) if by_row else int(random.integers(1, 6))
            for c in ("fp", "fn", "tp")
        }
        spent = {cell: case.matrices(times=np.asarray(price).astype(object)) for cell, price in prices.items()}
        total = sum(case.masses())
        costs = {
            t: Fraction(spent["tp"][t][0] + spent["fp"][t][1] + spent["fn"][t][2]) / total for t in case.thresholds()
        }
        point = case.evaluate().best(cutline.Cost(**prices))
        assert point.threshold == winner({t: -cost for t, cost in costs.items()}, case.matrices()), seed
        assert close(point.cost, costs[point.threshold]), seed
        assert close(point.savings, costs[case.thresholds()[0]] - costs[point.threshold]), seed
        inside = [t for t in costs if includes(point, point.near_best, t)]
        near = [costs[t] - costs[point.threshold] <= abs(costs[point.threshold]) / 100 + 1e-13 for t in costs]
        runs = [
            [t for t, _ in run]
            for is_near, run in groupby(zip(costs, near, strict=True), lambda pair: pair[1])
            if is_near
        ]
        assert inside == next(run for run in runs if point.threshold in run), seed


def includes(point, span, threshold):
    return (
        span.low <= threshold < span.high if point.to_dict()["operator"] == "<=" else span.low < threshold <= span.high
    )


def test_near_best_spans_no_gap():
    ev, cost = cutline.evaluate(*cutline.simulate()), cutline.Cost(fp=1, fn=5)
    point = ev.best(cost)
    points = map(ev.at, np.linspace(*point.near_best, 200)[1:])
    assert max(each.fp + 5 * each.fn for each in points) <= 1.01 * (point.fp + 5 * point.fn)


@pytest.mark.parametrize("goal", [{}, {"guarantee": 0.9}, {"every_group": True}])
def test_no_choice_is_beaten_for_free(any_blocks, goal):
    for seed in range(20):
        labels, scores = gaussian(60, 60, 2.5, seed)
        ev = cutline.evaluate(labels, scores, by=np.arange(120) % 2)
        point = ev.best("specificity", where="sensitivity >= 0.6", **goal)
        assert labels[scores < point.threshold][scores[scores < point.threshold].argmax()] == 0, seed


@pytest.mark.parametrize(
    "function",
    [
        lambda tp, fp, fn, tn: -abs(tp - tn) / (tp + fp + fn + tn),
        lambda tp, fp, fn, tn: min(tp, tn) / (tp + fp + fn + tn),  # takes no arrays
    ],
)
def test_a_function_of_the_counts(any_blocks, function):
    for seed in range(40):
        case = random_case(seed)
        case.options.pop("counts", None)
        wanted = winner({t: function(*map(Fraction, m)) for t, m in case.matrices().items()}, case.matrices())
        assert chosen(case.evaluate(), function) == wanted, seed


def test_a_functions_own_scale_decides_what_is_equal():
    ev = cutline.evaluate(*gaussian(50, 50))
    assert ev.best(lambda tp, fp, fn, tn: 1e-20 * (tp + tn)).threshold == ev.best("accuracy").threshold


@pytest.mark.parametrize("name", ["flag_rate", "fpr", "recall"])
def test_matching_comes_as_close_as_any_threshold(any_blocks, name):
    for seed in range(40):
        case = random_case(seed)
        old = cutline.evaluate(*gaussian(13, 17, seed=seed)).at(seed / 10 - 1)
        values = [FORMULAS[name](*matrix) for matrix in case.matrices().values()]
        if None not in values:
            gap = abs(case.evaluate().match(old, name).metric(name) - old.metric(name))
            assert gap == pytest.approx(min(abs(float(value) - old.metric(name)) for value in values), abs=1e-12), seed


def test_precision_is_not_monotone():
    ev = cutline.evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    assert qualifying_ranges(ev._model, Choice(where="precision >= 0.6")) == [(0.1, 0.35), (0.4, 0.8)]
    assert ev.best("specificity").threshold == 0.8

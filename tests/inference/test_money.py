"""Money's intervals, and limits on money and on counts."""

import math
import pickle

import numpy as np
import polars as pl
import pytest
from reference import gaussian, random_case
from scipy import stats

import cutline
from cutline.inference.intervals.amounts import Tail
from cutline.present.sentences.outlook import reachable
from cutline.present.summary import summarise

LABELS, SCORES = gaussian(150, 350)
AMOUNTS = np.random.default_rng(0).lognormal(3, 0.7, 500)
FRAME = pl.DataFrame({"label": LABELS, "score": SCORES, "amount": AMOUNTS})
COST = cutline.Cost(fp=5, tp=5, fn="amount")
EV = cutline.evaluate("label", "score", data=FRAME)
MONEY = ("cost", "savings", "amount_caught")


def ends(interval):
    return interval.low, interval.high


@pytest.mark.parametrize("threshold", [-5, 0, 1.5, 2.5])
def test_equal_amounts_give_clopper_and_pearsons_interval(threshold):
    point = EV.at(threshold, cost=cutline.Cost(fp=1, fn=1))
    for name, rate in (("amount_caught", "recall"), ("cost", "accuracy")):
        low, high = ends(point.interval(rate, method="clopper-pearson"))
        wanted = (low, high) if name == "amount_caught" else (1 - high, 1 - low)
        assert ends(point.interval(name)) == pytest.approx(wanted, abs=0.03 * (high - low))


@pytest.mark.parametrize("name", MONEY)
def test_an_interval_follows_the_currency_the_volume_and_repeats(name, any_blocks):
    counts = np.arange(500) % 3 + 1
    plain = cutline.evaluate(LABELS.repeat(counts), SCORES.repeat(counts))
    wanted = ends(plain.at(1, cost=cutline.Cost(fp=5, tp=5, fn=AMOUNTS.repeat(counts))).interval(name))
    daily = cutline.evaluate(LABELS, -SCORES, counts=counts, volume=7, lower_is_positive=True)
    got = ends(daily.at(-1, cost=cutline.Cost(fp=500, tp=500, fn=100 * AMOUNTS)).interval(name))
    assert got == pytest.approx(np.multiply(wanted, 1 if name == "amount_caught" else 700))


def test_a_gain_mirrors_a_cost():
    low, high = ends(EV.at(1, cost=cutline.Cost(fp=5, fn=AMOUNTS)).interval("cost"))
    assert ends(EV.at(1, cost=cutline.Cost(fp=-5, fn=-AMOUNTS)).interval("cost")) == pytest.approx((-high, -low))


def test_copies_of_a_row_tell_no_more_than_the_row():
    copied = cutline.evaluate("label", "score", data=pl.concat([FRAME] * 8), unit=np.tile(np.arange(500), 8))
    for name in MONEY:
        widths = [np.ptp(ends(ev.at(1, cost=COST).interval(name))) for ev in (EV, copied)]
        assert widths[1] == pytest.approx(widths[0], rel=0.15)


def test_a_few_large_amounts_are_named():
    assert not EV.best(COST).warnings
    (warning,) = EV.at(1, cost=cutline.Cost(fp=5, fn=np.where(np.arange(500) < 5, 29.0, 1))).warnings
    assert warning.startswith("The 5 largest of the 150 amounts for a missed positive make up 50% of their sum.")


def test_limits_on_counts_and_money_equal_brute_force(any_blocks):
    feasible = 0
    for seed in range(60):
        case, random = random_case(seed), np.random.default_rng(seed)
        ev, cost = case.evaluate(), cutline.Cost(fp=1, fn=random.integers(-1, 9, len(case.labels)))
        points = {threshold: ev.at(threshold, cost=cost) for threshold in case.thresholds()}
        name, sign = random.choice([*MONEY, "tp", "fp", "fn", "tn"]), random.choice([1, -1])
        limit = getattr(random.choice(list(points.values())), name)
        if math.isnan(limit) or (name == "amount_caught" and not 0 <= limit <= 1):
            continue
        allowed = {t: p for t, p in points.items() if sign * (getattr(p, name) - limit) >= -1e-12 * max(abs(limit), 1)}
        best = ev.best("accuracy", where=f"{name} {'>=' if sign > 0 else '<='} {limit:.16e}", cost=cost)
        assert best.accuracy == pytest.approx(max(p.accuracy for p in allowed.values()), abs=1e-11)
        assert best.threshold in allowed and best.constraints[0].status != "not met", seed
        feasible += 1
    assert feasible > 40


def test_a_limit_on_money_is_explained_validated_and_pickled():
    point = EV.best(COST, where="amount_caught >= 99%")
    assert point.amount_caught >= 0.99 > EV.best(COST).amount_caught
    assert 0 < point.validate(50).failure_rate < 1
    assert pickle.loads(pickle.dumps(point)).constraints == point.constraints
    with pytest.raises(cutline.Infeasible, match="The highest savings that can be reached is") as caught:
        EV.best("recall", where="savings >= 100", cost=COST)
    assert caught.value.best == {"savings": pytest.approx(EV.best("savings", cost=COST).savings)}


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: EV.best("recall", where="cost <= 1"), "cost_needed"),
        (lambda: EV.best("savings"), "cost_needed"),
        (lambda: EV.best().interval("savings"), "cost_needed"),
        (lambda: EV.best("amount_caught", cost=COST), "bad_option"),
        (lambda: EV.best(COST, where="savings >= 1", guarantee=0.95), "unprovable"),
        (lambda: EV.best(COST, where="savings >= 1", every_group=True), "conflicting_options"),
        (lambda: EV.best(COST, cost=cutline.Cost(fp=1)), "conflicting_options"),
        (lambda: EV.best(where="fp <= 10%"), "bad_constraint"),
    ],
)
def test_refusals(call, code):
    with pytest.raises(cutline.InputError) as caught:
        call()
    assert caught.value.code == code


def test_a_count_has_the_interval_of_its_share_and_its_limit_grows_with_the_data():
    point = EV.at(2, where="fp <= 10")
    wanted = cutline.evaluate([1, 1], [1, 0], counts=[point.fp, 500 - point.fp]).at(1).interval("recall")
    assert ends(point.interval("fp")) == pytest.approx(np.multiply(ends(wanted), 500))
    more = pl.concat([FRAME] * 4)
    assert point.on(cutline.evaluate("label", "score", data=more)).constraints[0].constraint == "fp <= 40"
    assert cutline.check(point.decision(), data=more).constraints[0].constraint == "fp <= 40"


def test_a_check_holds_a_cost_decision_to_its_cost():
    decision = EV.best(COST).decision()
    dearer = FRAME.with_columns(amount=pl.col("amount") * 20)
    results = [cutline.check(decision, data=data) for data in (pl.concat([FRAME] * 2), dearer, FRAME.drop("amount"))]
    assert [(r.status, [v.metric for v in r.constraints]) for r in results] == [
        ("holds", ["cost"]),
        ("broken", ["cost"]),
        ("holds", ["precision", "recall"]),
    ]
    assert "not_priced" in [note.code for note in results[2].notes]
    assert cutline.check(decision, data=FRAME, volume=1000).status != "broken"
    limited = EV.best("recall", where="savings >= 2", cost=COST).decision()
    cheaper = FRAME.with_columns(amount=pl.col("amount") / 4)
    statuses = [cutline.check(limited, data=data).constraints[0].status for data in (cheaper, FRAME.drop("amount"))]
    assert statuses == ["broken", "unchecked"]


def test_only_its_own_class_tells_what_a_missed_row_may_cost():
    other = np.where(LABELS, AMOUNTS, 1000 * AMOUNTS)
    assert EV.at(0, cost=cutline.Cost(fp=5, fn=other)).interval("cost") == (
        EV.at(0, cost=cutline.Cost(fp=5, fn=AMOUNTS)).interval("cost")
    )


def quantiles(shape, rows):
    return np.random.default_rng(1).permutation(shape.isf((np.arange(rows) + 0.5) / rows))


def test_the_unseen_amount_of_a_lognormal_tail_is_its_quantile():
    tail = Tail.of(quantiles(stats.lognorm(0.9), 200), np.ones(200))
    assert tail.unseen(tail, 200, proving=False) == pytest.approx(stats.lognorm(0.9).isf(1 / 600))
    assert tail.unseen(tail, 10, proving=False) == pytest.approx(stats.lognorm(0.9).isf(1 / 30))


def test_many_tiny_amounts_do_not_pass_for_a_heavy_tail():
    tail = Tail.of(quantiles(stats.weibull_min(0.5), 300), np.ones(300))
    assert 1 < tail.unseen(tail, 300, proving=False) / stats.weibull_min(0.5).isf(1 / 900) < 1.8


def with_amounts(amounts):
    labels, scores = gaussian(len(amounts), len(amounts))
    data = pl.DataFrame({"label": labels, "score": scores, "amount": np.tile(amounts, 2)})
    return cutline.evaluate("label", "score", data=data).at(1, cost=COST, where="cost <= 1e9"), data


def test_amounts_that_may_have_no_mean_leave_one_end_open():
    point, data = with_amounts(100 * quantiles(stats.pareto(1), 400))
    assert 0 < point.interval("cost").low < point.cost and point.interval("cost").high == math.inf
    assert ends(point.interval("amount_caught")) == (0, 1) and point.constraints[0].status == "not proved"
    assert "intervals for money are open" in str(point)
    assert cutline.check(point.decision(), data=data).status == "inconclusive"


def test_an_open_end_is_not_blamed_on_the_constraints():
    data = with_amounts(100 * quantiles(stats.pareto(1), 400))[1]
    point = cutline.evaluate("label", "score", data=data).best(COST, where="flag_rate <= 0.6")
    assert " is at least " in reachable(summarise(point._point, validate=False))


def test_a_hint_of_such_amounts_stops_only_a_proof():
    point, _ = with_amounts(quantiles(stats.pareto(1.2), 30))
    assert point.interval("cost").high < math.inf and point.constraints[0].status == "not proved"
    assert any("So no limit that it could break is proved" in warning for warning in point.warnings)


@pytest.mark.parametrize("amounts", [quantiles(stats.lognorm(2), 400), np.repeat([10.0, 1e4], [390, 10])])
def test_wide_amounts_and_a_few_giants_are_bounded(amounts):
    assert with_amounts(amounts)[0].interval("cost").high < math.inf


def test_the_lowest_reachable_cost_allows_for_the_spread_of_the_amounts():
    point = EV.best(cutline.Cost(fp=1, fn=AMOUNTS**2 / 100), where="flag_rate <= 0.2")
    best, own = point.validate(2).best_interval, point.interval("cost")
    assert best.low < own.low and own.high < best.high < 2 * own.high


@pytest.mark.parametrize(("positives", "status"), [(99, "not proved"), (100, "proved")])
def test_few_amounts_prove_no_limit_and_say_what_their_intervals_assume(positives, status):
    labels, scores = gaussian(positives, 500)
    amounts = np.random.default_rng(0).gamma(2, 20, len(labels))
    amounts[np.flatnonzero(labels)[0]] *= -1  # a refund is no reason to doubt the rest
    cost, where = cutline.Cost(fp=1, fn=amounts), ["cost <= 1000", "savings >= -1000"]
    point = cutline.evaluate(labels, scores).at(1, cost=cost, where=where)
    assert [verdict.status for verdict in point.constraints] == [status] * 2
    assert ("scant_amounts" in [warning.code for warning in point.warnings]) == (status != "proved")
    assert np.isfinite(point.interval("cost").high)


def test_a_large_amount_that_was_caught_could_have_been_missed():
    labels, scores = gaussian(100, 500)
    amounts = np.random.default_rng(0).uniform(1, 2, len(labels))
    amounts[np.argsort(np.where(labels, scores, -9))[-3:]] = 60
    point = cutline.evaluate(labels, scores).at(1, cost=cutline.Cost(fp=0, fn=amounts))
    assert point.interval("cost").high > point.cost + 2 * 60 / len(labels)

import math

import numpy as np
import pytest
from reference import gaussian, random_case
from scipy import stats

import cutline
from cutline.engine.metrics import METRICS


def from_counts(*counts, **options):
    return cutline.evaluate([1, 0, 1, 0], [1, 1, 0, 0], counts=list(counts), **options).at(1)


@pytest.mark.parametrize("counts", [(220, 29, 26, 225), (1, 0, 9, 5), (0, 3, 4, 50)])
@pytest.mark.parametrize(("method", "theirs"), [(None, "wilson"), ("clopper-pearson", "exact")])
def test_proportions_equal_scipys(counts, method, theirs):
    interval = from_counts(*counts).interval("ppv", 0.9, method)
    wanted = stats.binomtest(counts[0], counts[0] + counts[1]).proportion_ci(0.9, theirs)
    assert (interval.low, interval.high, interval.level) == pytest.approx((*wanted, 0.9), abs=1e-10)


@pytest.mark.parametrize("counts", [(220, 29, 26, 225), (8, 3, 2, 87), (10, 0, 0, 10)])
@pytest.mark.parametrize("name", ["mcc", "kappa", "youden"])
def test_other_metrics_match_random_dirichlet_draws(counts, name):
    draws = np.random.default_rng(0).dirichlet(np.add(counts, 0.5), 200_000)
    low, high = np.quantile(METRICS[name].function(*draws.T), [0.025, 0.975])
    interval = from_counts(*counts).interval(name)
    assert interval.method == "dirichlet"
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=0.03 * (high - low))


def test_prevalence_adds_no_information():
    plain, shifted = from_counts(90, 5, 10, 95), from_counts(90, 5, 10, 95, prevalence=0.01)
    assert shifted.interval("fpr").low == pytest.approx(plain.interval("fpr").low)
    random = np.random.default_rng(0)
    caught, alarms = 0.01 * random.beta(90.5, 10.5, 200_000), 0.99 * random.beta(5.5, 95.5, 200_000)
    interval = shifted.interval("precision")
    assert (interval.low, interval.high) == pytest.approx(
        np.quantile(caught / (caught + alarms), [0.025, 0.975]), rel=0.02
    )


def test_the_scale_of_the_weights_does_not_matter():
    labels, scores = gaussian(30, 50)
    weights = np.random.default_rng(0).lognormal(size=80)
    small, large = (cutline.evaluate(labels, scores, weights=weights * scale) for scale in (1e-6, 1e6))
    for name in ("auc", "average_precision"):
        assert small.interval(name).low == pytest.approx(large.interval(name).low)
    assert small.at(1).interval("precision").low == pytest.approx(large.at(1).interval("precision").low)


def test_equal_weights_give_nearly_the_unweighted_interval():
    labels, scores = gaussian(12, 30)
    plain, weighted = (cutline.evaluate(labels, scores, weights=w).at(1) for w in (None, np.full(42, 7.0)))
    assert 0 < plain.interval("mcc").low - weighted.interval("mcc").low < 0.03


def test_every_interval_is_defined_with_its_estimate_in_range_and_narrower_at_a_lower_level():
    is_narrower = []
    for seed in range(80):
        ev = random_case(seed, 12 if seed % 2 else 60).evaluate(volume=1000)
        point = ev.best("accuracy")
        for owner, name in [*((point, name) for name in METRICS), (ev, "auc"), (ev, "average_precision")]:
            wide, narrow = (owner.interval(name, level) for level in (0.99, 0.8))
            assert math.isnan(wide.low) == math.isnan(wide.high) == math.isnan(getattr(owner, name)), (seed, name)
            if not math.isnan(wide.low):
                least, most = (METRICS[name].low, METRICS[name].high) if name in METRICS else (0, 1)
                assert least <= wide.low <= narrow.low < narrow.high <= wide.high <= most + 1e-12, (seed, name)
                is_narrower.append(wide.low < narrow.low or narrow.high < wide.high)
    assert np.mean(is_narrower) > 0.99  # on a row or two, an interval may span all that is possible at any level


def placements(labels, scores):
    wins = np.sign(scores[labels == 1][:, None] - scores[labels == 0]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def test_delong_equals_the_pairwise_definition(any_blocks):
    labels, first = gaussian(25, 40)
    first, second = first.round(1), (first + gaussian(25, 40, 0, seed=1)[1]).round(1)
    one, other = cutline.evaluate(labels, first), cutline.evaluate(labels, -second, lower_is_positive=True)
    error = math.sqrt(sum(side.var(ddof=1) / len(side) for side in placements(labels, first)))
    assert one.interval("auc", method="delong").low == pytest.approx(one.auc - stats.norm.ppf(0.975) * error, abs=1e-13)

    gaps = [a - b for a, b in zip(placements(labels, first), placements(labels, second), strict=True)]
    z = (one.auc - other.auc) / math.sqrt(sum(gap.var(ddof=1) / len(gap) for gap in gaps))
    assert cutline.compare(one, other, paired=True).p_value == pytest.approx(2 * stats.norm.sf(abs(z)), abs=1e-12)
    unpaired = cutline.compare(one, other)
    welch = stats.ttest_ind_from_stats(
        *(x for ev in (one, other) for x in (ev.auc, math.sqrt(65 * ev._model.auc_variance), 65)), equal_var=False
    )
    assert (unpaired.paired, unpaired.p_value) == (False, pytest.approx(welch.pvalue))


@pytest.mark.parametrize("name", ["auc", "average_precision"])
@pytest.mark.parametrize(
    "options", [{}, {"prevalence": 0.05}, {"counts": np.arange(200) % 3 + 1}, {"weights": np.arange(200) % 3 + 1.0}]
)
def test_the_bootstrap_matches_resampling_the_rows(name, options):
    labels, scores = gaussian(80, 120)
    scores, random = scores.round(1), np.random.default_rng(5)
    rows = np.arange(200).repeat(options.get("counts", 1))
    values = []
    for _ in range(600):
        drawn = np.concatenate([random.choice(rows[labels[rows] == c], (labels[rows] == c).sum()) for c in (0, 1)])
        weights = options["weights"][drawn] if "weights" in options else None
        again = cutline.evaluate(labels[drawn], scores[drawn], weights=weights, prevalence=options.get("prevalence"))
        values.append(getattr(again, name))
    low, high = np.quantile(values, [0.025, 0.975])
    interval = cutline.evaluate(labels, scores, **options).bootstrap(name, 2000)
    assert (interval.low, interval.high) == pytest.approx((low, high), abs=0.1 * (high - low))


def test_the_bootstrap_of_many_rows_agrees_with_delong_whatever_the_threads(monkeypatch):
    ev = cutline.evaluate(*gaussian(25_000, 30_000))
    interval, delong = ev.bootstrap(resamples=400), ev.interval(method="delong")
    assert (interval.low, interval.high) == pytest.approx(
        (delong.low, delong.high), abs=0.12 * (delong.high - delong.low)
    )
    few = ev.bootstrap(resamples=60)
    for module in ("cutline.threads", "cutline.inference.resampling.draws"):
        monkeypatch.setattr(f"{module}.CORES", 1)
    assert ev.bootstrap(resamples=60) == few != ev.bootstrap(resamples=60, seed=1)


def test_perfect_data_gives_no_certainty():
    ev = cutline.evaluate([0, 0, 1, 1], [1, 2, 3, 4])
    assert ev.interval("auc").low < 0.6 and ev.bootstrap("auc").low < 0.6
    same = cutline.compare(ev, ev, paired=True)
    assert same.p_value == 1 and same.interval.low < 0 < same.interval.high


@pytest.mark.parametrize(
    "call",
    [
        lambda ev: ev.interval("recall"),
        lambda ev: ev.interval(level=95),
        lambda ev: ev.at(0).interval("mcc", method="wilson"),
        lambda ev: ev.bootstrap(resamples=10**9),
    ],
)
def test_bad_requests_are_refused(call):
    with pytest.raises(cutline.InputError):
        call(cutline.evaluate(*gaussian(5, 5)))


def test_the_interval_of_auc_has_no_cliff_and_allows_for_an_unseen_positive():
    """With the classes apart, half a row of n is a Jeffreys bound on the share of positives that rank last."""
    for size in (199, 200, 201, 1000):
        interval = cutline.evaluate([1, 0], [1, 0], counts=[size, 5000]).interval("auc")
        assert (1 - interval.low, interval.high) == (pytest.approx(2.512 / size, rel=0.02), 1)


@pytest.mark.parametrize(("name", "prevalence"), [("precision", 0.02), ("lr_positive", None)])
def test_a_limit_that_is_just_missed_is_not_proved_by_a_lack_of_false_positives(name, prevalence):
    """At this false positive rate, 8% of samples have none."""
    truth = METRICS[name].function(0.02 * 0.9, 0.98 * 2.5 / 300, 0.02 * 0.1, 0.98 * (1 - 2.5 / 300))
    ev = cutline.evaluate([1, 1, 0], [1, 0, 0], counts=[540, 60, 300], prevalence=prevalence)
    statuses = [ev.at(1, where=f"{name} >= {limit:.4e}").constraints[0].status for limit in (truth, 0.75 * truth)]
    assert statuses == ["not proved", "proved"]

"""The review band, against a search of every pair of thresholds."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from reference import FORMULAS, close, gaussian, random_case
from scipy.stats import binomtest

import cutline

TERMS = {"flag": "precision >= 0.95", "clear": "npv >= 0.98"}


def meets(name, limit, matrix):
    return (value := FORMULAS[name](*matrix)) is not None and value >= Fraction(limit) - Fraction(1, 10**12)


@pytest.mark.parametrize("seed", range(200))
def test_no_other_pair_reviews_fewer(seed, any_blocks):
    case, random = random_case(seed), np.random.default_rng(seed)
    names = random.choice(["precision", "specificity"]), random.choice(["npv", "recall"])
    limits = random.choice([0.5, 0.75, 0.9, 1.0], 2).tolist()
    matrices = case.matrices()
    flags, clears = ([m for m in matrices.values() if meets(*side, m)] for side in zip(names, limits, strict=True))
    widths = [(sum(c[:2]) - sum(f[:2])) / sum(f) for f in flags for c in clears if sum(c[:2]) >= sum(f[:2])]
    terms = {side: f"{name} >= {limit}" for side, name, limit in zip(TERMS, names, limits, strict=True)}
    if not widths:
        with pytest.raises(cutline.Infeasible):
            case.evaluate().band(**terms)
        return
    band = case.evaluate().band(**terms)
    flag, clear = matrices[band.flag_point.threshold], matrices[band.clear_point.threshold]
    assert flag in flags and clear in clears
    assert close(band.review_rate, min(widths))
    table = [band.table[route][kind] for route in ("flag", "review", "clear") for kind in ("positives", "negatives")]
    wanted = [*flag[:2], clear[0] - flag[0], clear[1] - flag[1], *clear[2:]]
    assert table == pytest.approx(list(map(float, wanted)), abs=1e-11 * float(sum(flag)))


def test_cuts_that_would_cross_are_one_threshold():
    band = cutline.evaluate(*gaussian(500, 500, 4)).band(flag="precision >= 0.8", clear="npv >= 0.8")
    assert band.flag_point.threshold == band.clear_point.threshold and band.review_rate == 0
    assert band.flag_point.precision >= 0.8 and band.clear_point.npv >= 0.8
    assert "No case needs review" in band._repr_html_()


def test_a_guarantee_is_split_between_the_sides():
    ev = cutline.evaluate(*gaussian(3000, 6000, 2))
    band = ev.band(**TERMS, guarantee=0.9)
    assert band.flag_point.threshold == ev.best("recall", where=TERMS["flag"], guarantee=0.95).threshold
    assert band.clear_point.threshold == ev.best("flag_rate", where=TERMS["clear"], guarantee=0.95).threshold
    assert band.review_rate > ev.band(**TERMS).review_rate
    assert [v.status for p in (band.flag_point, band.clear_point) for v in p.constraints] == ["proved"] * 2
    with pytest.raises(cutline.Infeasible, match=r"To clear.*together"):
        ev.band(flag=TERMS["flag"], clear="npv >= 0.9999", guarantee=0.9)


def test_every_share_of_given_cuts_has_wilsons_interval():
    labels, scores = gaussian(300, 700)
    band = cutline.evaluate(labels, scores, volume=5000).band(flag=1.5, clear=0.25)
    routes = np.where(scores >= 1.5, "flag", np.where(scores >= 0.25, "review", "clear"))
    assert band.reviews_per_day == pytest.approx(5000 * np.mean(routes == "review"))
    for route in ("flag", "review", "clear"):
        here = routes == route
        trials = {"of_cases": here, "of_positives": here[labels == 1], "of_negatives": here[labels == 0]}
        for name, hits in (trials | {"positive": labels[here]}).items():
            ends = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
            assert list(band.to_dict()["shares"][name][route].values()) == pytest.approx([hits.mean(), *ends])


def test_repeating_a_units_rows_does_not_narrow_the_share_reviewed():
    labels, scores = gaussian(300, 700)

    def width(times, **options):
        ev = cutline.evaluate(labels.repeat(times), scores.repeat(times), **options)
        share = ev.band(flag=1.5, clear=0.25).to_dict()["shares"]["of_cases"]["review"]
        return share["high"] - share["low"]

    assert width(9, unit=np.arange(1000).repeat(9)) == pytest.approx(width(1), rel=0.1)
    assert width(9) < width(1) / 2


@pytest.mark.parametrize("lower", [False, True])
def test_a_saved_band_routes_as_it_counted(tmp_path, lower):
    labels, scores = gaussian(1000, 2000, -2 if lower else 2)
    band = cutline.evaluate(labels, scores, lower_is_positive=lower).band(**TERMS)
    pickle.loads(pickle.dumps(band)).save(tmp_path / "band.json")
    decision = cutline.load(tmp_path / "band.json")
    routes = decision.route(scores)
    for route, cells in band.table.items():
        assert cells == {"positives": sum(labels[routes == route]), "negatives": sum(1 - labels[routes == route])}
    assert (decision.flag(scores) == (routes == "flag")).all()
    assert decision.route(band.clear_point.threshold) == "review"
    with pytest.raises(cutline.InputError, match="missing"):
        decision.route([0.0, math.nan])


def test_one_cut_sends_none_to_review():
    decision = cutline.evaluate([0, 1], [0.2, 0.7]).at(0.5).decision()
    assert decision.route([0.4, 0.5]).tolist() == ["clear", "flag"]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda c: c["rule"].update(flag=c["rule"]["clear"], clear=c["rule"]["flag"]), "cross"),
        (lambda c: c["parts"].pop("clear"), "'clear' is missing"),
        (lambda c: c.update(parts=[]), "damaged"),
        (lambda c: c.pop("parts"), "damaged"),
        (lambda c: c["parts"]["flag"].update(counts=7), "counts"),
    ],
)
def test_a_damaged_band_is_refused(tmp_path, damage, said):
    content = cutline.evaluate(*gaussian(500, 500)).band(flag=1.5, clear=0).decision().to_dict()
    damage(content)
    (tmp_path / "band.json").write_text(json.dumps(content))
    with pytest.raises(cutline.InputError, match=said):
        cutline.load(tmp_path / "band.json")


def test_a_check_judges_each_side_at_its_own_cut():
    band = cutline.evaluate(*gaussian(3000, 6000, 2)).band(**TERMS, guarantee=0.95)
    labels, scores = gaussian(30_000, 60_000, 2, seed=1)
    assert cutline.check(band, label=labels, score=scores).status == "holds"
    scores[:2000] = -5  # positives that are now cleared
    result = cutline.check(band, label=labels, score=scores)
    assert (result.status, result.parts["flag"].status, result.parts["clear"].status) == ("broken", "holds", "broken")
    assert cutline.check(band, score=scores + 1).status == "broken"


@pytest.mark.parametrize(
    ("terms", "said"),
    [
        ({"flag": 0.0, "clear": 1.0}, "Swap them"),
        ({"flag": [1.0, 2.0], "clear": 0.0}, "one threshold"),
        ({"flag": None, "clear": 0.0}, "needs `?flag"),
        ({"flag": 2.0, "clear": "npv >= 0.9", "guarantee": 0.95}, "not numbers"),
    ],
)
def test_terms_that_make_no_band(terms, said):
    with pytest.raises(cutline.InputError, match=said):
        cutline.evaluate(*gaussian(100, 100)).band(**terms)


def test_what_is_true_of_both_sides_is_said_once():
    band = cutline.evaluate(*gaussian(6, 6, 9)).band(flag="precision >= 0.5", clear="npv >= 0.5")
    assert [warning.code for warning in band.warnings].count("few_rows") == 1

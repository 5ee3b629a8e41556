"""Resamples drawn by halving ranges, against the engine's search on the same resamples drawn in full."""

import numpy as np
import pytest
from reference import FORMULAS, gaussian, random_case

import cutline
from cutline.inference.choosing.search import search
from cutline.inference.resampling.splitting import HIGH, LOW, Resamples
from cutline.inference.resampling.trials import by_ranges
from cutline.policy.choice import Choice


def in_full(resamples):
    """Draw the rest of each resample, and give it as (labels, scores, counts)."""
    resamples.refine(lambda ranges: np.ones(len(ranges.resample), bool))
    for index in range(resamples.size):
        ranges = resamples.ranges.take((resamples.ranges.resample == index).nonzero()[0])
        ranges = ranges.take(np.greater(*ranges.flagged).nonzero()[0])
        counts = ranges.drawn[:, LOW] - ranges.drawn[:, HIGH]
        yield np.repeat([1, 0], counts.shape[1]), resamples.thresholds(ranges) * 2, counts.ravel()


def agree(ev, choice, size=5, seed=0):
    """How many resamples had a threshold."""
    model = ev._model
    resamples = Resamples(model.ranking, size, np.random.default_rng(seed), ev.best("accuracy").threshold)
    trials, wanted, cells = by_ranges(resamples, model, choice), [], []
    options = {"lower_is_positive": model.axis.lower_is_positive, "prevalence": model.population.prevalence}
    for labels, scores, counts in in_full(resamples):
        again = cutline.evaluate(labels, np.array(scores, model.axis.score_type), counts=counts, **options)
        if (found := search(again._model, choice)) is not None:
            wanted.append(found)
            cells.append(list(again.at(found).sample))
    assert (trials.thresholds, trials.cells[0].T.tolist()) == (wanted, cells), (seed, choice)
    return len(wanted)


def test_each_resample_gets_the_threshold_that_the_engine_would_choose(any_blocks):
    feasible = 0
    for seed in range(200):
        case, random = random_case(seed), np.random.default_rng(seed)
        case.options.pop("weights", None)
        objective = random.choice([*FORMULAS, cutline.Cost(fp=1, fn=3, tp=seed % 5 - 1)])
        where = [
            f"{name} {random.choice(['>=', '>', '<=', '<'])} {random.choice([0, 0.1, 0.25, 0.5, 0.8, 1])}"
            for name in random.choice(list(FORMULAS), seed % 3)
        ]
        feasible += agree(case.evaluate(), Choice(None, objective, where), seed=seed)
    assert feasible > 300


@pytest.mark.parametrize("prevalence", [None, 0.3])
@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize(
    ("objective", "where"),
    [
        ("recall", "precision >= 0.7"),
        ("recall", "precision >= 0.85"),
        ("precision", "precision >= 0.75 and recall >= 0.2"),
        ("specificity", "npv >= 0.85"),
        ("f1", "fpr <= 0.1"),
        ("recall", "flag_rate <= 0.3"),
    ],
)
def test_guarantees_are_proved_anew_in_each_resample(objective, where, decimals, prevalence):
    labels, scores = gaussian(400, 400, shift=2)
    ev = cutline.evaluate(labels, scores.round(decimals), prevalence=prevalence)
    assert agree(ev, Choice(None, objective, where, 0.95), size=8)

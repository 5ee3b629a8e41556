"""A column of costs needs values only on the rows that it prices."""

import numpy as np
import polars as pl
import pytest

import cutline

LABELS, SCORES = cutline.simulate()
AMOUNTS = np.random.default_rng(0).lognormal(2, 1, 500)
FRAME = pl.DataFrame(
    {"label": LABELS, "score": np.where(np.arange(500) == 0, np.nan, SCORES), "team": np.arange(500) % 2}
).with_columns(
    card=np.arange(500) // 2,
    whole=AMOUNTS,
    loss=pl.Series(np.where(LABELS, AMOUNTS, np.nan), nan_to_null=True),
    upset=pl.Series(np.where(LABELS, np.nan, AMOUNTS), nan_to_null=True),
)


@pytest.mark.parametrize("options", [{}, {"by": "team", "group": 1}, {"unit": "card"}])
def test_the_other_class_may_be_blank(options, tmp_path):
    FRAME.write_csv(path := tmp_path / "cases.csv")
    ev = cutline.evaluate("label", "score", data=path, drop_missing=True, **options)
    sparse, full = ev.best(cutline.Cost(fp="upset", fn="loss")), ev.best(cutline.Cost(fp="whole", fn="whole"))
    assert (sparse.threshold, sparse.cost) == (full.threshold, pytest.approx(full.cost))
    assert sparse.interval("cost").high == pytest.approx(full.interval("cost").high)


@pytest.mark.parametrize("cost", [{"fp": "loss", "fn": 1}, {"fp": 1, "fn": "upset"}, {"fp": "loss", "fn": "loss"}])
def test_a_blank_that_would_be_priced_is_refused_and_counted(cost):
    ev = cutline.evaluate("label", "score", data=FRAME, drop_missing=True)
    ev.best(cutline.Cost(fp="upset", fn="loss"))
    with pytest.raises(cutline.InputError, match=f"{ev.positives if cost['fn'] == 'upset' else ev.negatives} "):
        ev.best(cutline.Cost(**cost))

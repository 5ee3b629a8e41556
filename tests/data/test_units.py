import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutline
from cutline.data import units
from cutline.data.units import Census, as_ids

LABELS, SCORES = [0, 1] * 30, np.linspace(0, 1, 60)


def frame(**columns):
    return pl.DataFrame({"label": LABELS, "score": SCORES, **columns})


def test_a_name_has_one_hash_in_every_kind_of_column():
    numbers = [17, -3, 17, 2**40]
    kinds = [numbers, np.array(numbers, float), pl.Series(numbers), pd.Series(numbers), [f" {n}" for n in numbers]]
    for column in [*kinds, pl.Series(numbers).cast(pl.String)]:
        assert as_ids(column, ()).hashes.tolist() == as_ids(np.array(numbers), ()).hashes.tolist()
    names = [
        "a",
        "b",
        "ä",
        "a",
        "017",
        "17",
        "exactly8",
        "exactly8+",
        "a long name, the first",
        "a long name, the other",
    ]
    hashes = as_ids(names, ()).hashes.tolist()
    assert len(set(hashes)) == len(set(names))
    for column in (np.array(names), pl.Series(names), pl.Series(names, dtype=pl.Categorical), pd.Series(names)):
        assert as_ids(column, ()).hashes.tolist() == hashes


def test_units_are_counted_across_pieces_and_estimated_when_many(monkeypatch):
    monkeypatch.setattr(units, "COUNTED", 5000)
    pieces = [Census.of(as_ids(np.arange(start, start + 3000), ()), None) for start in (0, 1000)]
    assert (pieces[0].repeats, pieces[0].joined(pieces[1]).units) == (1, 4000)
    assert pieces[0].joined(pieces[1]).repeats == pytest.approx((2000 + 2000 * 4) / 6000)
    assert Census.of(as_ids(np.arange(200_000) // 2, ()), None).units == pytest.approx(100_000, rel=0.05)


def test_bundles_keep_a_unit_whole_and_ignore_patterns_in_the_ids():
    ids = as_ids(np.arange(60_000) // 2 * 1000, ())
    codes = Census.of(ids, None).codes(ids.hashes)
    sizes = np.bincount(codes[::2])
    assert (codes[::2] == codes[1::2]).all() and len(sizes) == 1000 and 0.8 < sizes.var() / sizes.mean() < 1.2


@pytest.mark.parametrize(
    "name", ["patient_id", "CustomerID", "user id", "row_id", "subject_no", "user.id", "id", ".row"]
)
def test_a_column_of_ids_that_repeat_is_taken_and_recorded(name):
    ev = cutline.evaluate("label", "score", data=frame(**{name: np.arange(60) // 2}))
    assert (ev.origin.units.count, ev.origin.schema.unit, ev.warnings) == (30, name, [])
    assert ev.at(0.5).decision().to_dict()["columns"]["unit"] == name


def test_other_columns_are_left_alone():
    data = frame(row_id=np.arange(60), model_id=[1] * 60, patient_age=np.arange(60) // 2, customer=[True, False] * 30)
    data = data.with_columns(account_ids=pl.Series([[1, 2]] * 60))
    assert cutline.evaluate("label", "score", data=data).origin.units is None
    assert cutline.evaluate("label", "score", data=frame(user_id=[1, 2] * 30), unit=False).origin.units is None


@pytest.mark.parametrize(
    "columns",
    [
        {"user_id": np.arange(60) // 2, "row_id": np.arange(60) % 30},
        {"user_id": [None, None, *np.arange(58) // 2]},
    ],
)
def test_unclear_units_prove_nothing_until_one_is_named(columns):
    ev = cutline.evaluate("label", "score", data=frame(**columns))
    assert [warning.code for warning in ev.warnings] == ["unclear_unit"] and ev.origin.schema.unit is None
    point = ev.at(0.1, where="recall >= 0.5")
    assert point.constraints[0].status == "not proved"
    assert cutline.check(point, frame(**columns)).status == "inconclusive"
    with pytest.raises(cutline.InputError, match="`unit`"):
        ev.best("specificity", where="recall >= 0.5", guarantee=0.95)
    named = cutline.evaluate("label", "score", data=frame(**columns), unit="user_id", drop_missing=True)
    assert named.at(0.1, where="recall >= 0.5").constraints[0].status == "proved"


def test_ids_that_one_file_lacks_are_not_passed_over(tmp_path):
    frame(user_id=np.arange(60) // 2).write_csv(tmp_path / "a.csv")
    frame().write_csv(tmp_path / "b.csv")
    with pytest.raises(cutline.InputError, match="give `unit` as none"):
        cutline.evaluate("label", "score", data=tmp_path / "*.csv")


def test_a_named_unit_may_not_be_blank():
    with pytest.raises(cutline.InputError, match="unit array has 1 missing value"):
        cutline.evaluate(LABELS, SCORES, unit=["NA", *"ab" * 29, "c"])

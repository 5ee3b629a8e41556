import gzip
import os
import pickle
from contextlib import nullcontext
from functools import partial

import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import cutline
from cutline.inference.resampling import trials
from cutline.present.sentences import outlook
from cutline.present.summary import summarise
from cutline.stores.dask.store import DaskStore

SCORE = pl.col("score")
TIED = pl.when(pl.col("amount") < 3.6).then(0.25).otherwise(SCORE).alias("score")  # nine rows in ten


def assert_same(got, expected):
    """Counts are identical, and floats agree to 1e-12."""
    if isinstance(expected, dict):
        assert got.keys() == expected.keys()
        got, expected = list(got.values()), list(expected.values())
    if isinstance(expected, list | tuple):
        for pair in zip(got, expected, strict=True):
            assert_same(*pair)
    else:
        assert got == (pytest.approx(expected, 1e-12, 1e-12, True) if isinstance(expected, float) else expected)


def figures(ev):
    return [ev.rows, ev.positives, ev.auc, ev.average_precision, ev.interval("auc").low, ev.best("f1").to_dict()]


def both(data, scale, **options):
    large = cutline.evaluate("label", "score", data=data, **options, **scale)
    assert isinstance(large._model.store, DaskStore)
    return large, cutline.evaluate("label", "score", data=data.compute() if hasattr(data, "dask") else data, **options)


SHAPES = {
    "ties": lambda frame: frame.with_columns(TIED),
    "one score": lambda frame: frame.with_columns(score=0.5),
    "sorted by class and score": lambda frame: frame.sort("label", "score"),
    "integers": lambda frame: frame.with_columns((SCORE * 255).cast(pl.UInt8)).sort("score", descending=True),
    "float32, one class": lambda frame: frame.with_columns(SCORE.cast(pl.Float32), label=0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_skewed_data(tmp_path, frame, scale, shape):
    SHAPES[shape](frame).write_parquet(path := tmp_path / "a.parquet")
    assert_same(*map(figures, both(path, scale, lower_is_positive=shape == "integers")))


@pytest.mark.parametrize("options", [{}, {"weights": "w", "counts": "n", "prevalence": 0.01}])
def test_every_feature(tmp_path, frame, scale, options):
    frame.with_columns(TIED).write_parquet(path := tmp_path / "a.parquet")

    def everything(ev):
        guarantee = None if options else 0.95
        return [
            ev.to_dict(),
            ev.fingerprint,
            ev.partial_auc(),
            ev.calibration().to_dict(),
            ev.best("recall", where="precision >= 0.02", guarantee=guarantee).to_dict(),
            ev.best(cutline.Cost(fp=0.1, fn="amount")).to_dict(),
            ev.best(lambda tp, fp, fn, tn: tp - fp).threshold,
            ev.at(0.25).by_group().to_dict(),
            ev.groups["south"].auc,
        ]

    large, small = both(path, scale, by="zone", **options)
    assert_same(everything(large), everything(small))
    assert_frame_equal(large.table(), small.table(), rel_tol=1e-9)


def test_ties_are_summed_before_they_are_moved(tmp_path, frame):
    frame.with_columns(TIED).write_parquet(path := tmp_path / "a.parquet")
    ranking = both(path, {"memory_limit": "2GB"})[0]._model.ranking
    assert sum(ranking.map(lambda block: block.rows)) < frame.height / 5


TEXTS = {
    "csv": lambda frame: frame.write_csv().encode(),
    "title, semicolons": lambda frame: b"Scores\n\n" + frame.write_csv(separator=";", decimal_comma=True).encode(),
    "cells over lines": lambda frame: frame.with_columns(zone=pl.lit('a\n1,"0"\nb')).write_csv().encode(),
    "whole numbers first": lambda frame: b"label,score\n" + b"0,0\n" * 20_000 + frame[:, :2].write_csv().encode()[12:],
    "gzip": lambda frame: gzip.compress(frame.write_csv().encode(), 1),
    "json lines": lambda frame: frame.write_ndjson().encode(),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_files_are_cut_between_rows(tmp_path, frame, form):
    (path := tmp_path / "a.txt").write_bytes(TEXTS[form](frame))
    assert_same(*map(figures, both(path, {"memory_limit": "2GB"}, lower_is_positive=True)))


def test_empty_and_uneven_files(tmp_path, frame, scale):
    for number, rows in enumerate([slice(0, 0), slice(0, 3), slice(3, 9), slice(9, 12_000), slice(12_000, None)]):
        frame[rows].write_parquet(tmp_path / f"{number}.parquet")
    assert_same(*map(figures, both(tmp_path, scale)))


@pytest.mark.parametrize("partitions", [1, 7])
def test_dask_frames(frame, scale, partitions):
    whole = dd.from_pandas(frame.drop("w", "n").sort("score").to_pandas(), npartitions=partitions)
    large, small = both(whole[whole.score > 0.4], scale, by="zone")
    assert_same(figures(large), figures(small))
    assert cutline.evaluate(data=whole[whole.score > 0.4], **scale).auc == large.auc


@pytest.mark.parametrize(("suffix", "place"), [("parquet", "row 7,001"), ("csv", "line 7002"), ("ndjson", "line 7001")])
def test_bad_rows_are_counted_over_all_pieces_and_name_their_file(tmp_path, frame, suffix, place):
    holes = frame.with_columns(pl.when(~pl.int_range(pl.len()).is_in([7000, 19_000])).then(SCORE))
    for name, table in (("a", frame), ("b", holes)):
        getattr(table, f"write_{suffix}")(tmp_path / f"{name}.{suffix}")
    with pytest.raises(cutline.InputError, match=rf"2 missing values, the first at {place} of .*b\.{suffix}"):
        cutline.evaluate("label", "score", data=tmp_path, memory_limit="2GB")
    assert both(tmp_path, {"memory_limit": "2GB"}, drop_missing=True)[0].origin.dropped_missing == 2


def test_labels_are_judged_over_all_pieces(tmp_path, frame, scale):
    frame.write_csv(tmp_path / "a.csv")
    frame.with_columns(pl.col("label") * 2 - 1).write_csv(tmp_path / "b.csv")
    with pytest.raises(cutline.InputError, match="'-1', '0', '1'"):
        cutline.evaluate("label", "score", data=tmp_path, **scale)
    (tmp_path / "b.csv").write_text("label,score\n1,0.5\n0,high\n")
    with pytest.raises(cutline.InputError, match=r"'high' at line 3 of .*b\.csv"):
        cutline.evaluate("label", "score", data=tmp_path, **scale)


def test_check_with_labels_that_have_partly_arrived(tmp_path, frame):
    point = cutline.evaluate("label", "score", data=frame).best("recall", where="precision >= 0.5")
    point.save(decision := tmp_path / "decision.json")
    frame.with_columns(label=pl.lit(None, int)).write_parquet(tmp_path / "a.parquet")
    check = partial(cutline.check, decision, data=str(tmp_path / "*.parquet"))
    assert check(memory_limit="2GB").to_dict()["status"] == check().status
    frame.write_parquet(tmp_path / "b.parquet")
    with pytest.raises(cutline.InputError, match="20,000 missing values"):
        check(memory_limit="2GB")
    assert check(memory_limit="2GB", drop_missing=True).status == check(drop_missing=True).status


def test_validation_and_intervals_after_a_search_are_those_in_memory(tmp_path, frame, scale):
    frame.write_parquet(path := tmp_path / "a.parquet")
    found = []
    for ev in both(path, scale):
        point, priced = ev.best("recall", where="precision >= 0.8"), ev.best(cutline.Cost(fp=1, fn="amount"))
        assert point._point.is_quick_to_validate
        found.append([point.validate().to_dict(), priced.interval("savings").to_dict()])
    assert_same(*found)


@pytest.mark.parametrize("few", [1000, 10_000])
def test_validation_of_weights_and_amounts_is_that_in_memory(tmp_path, frame, monkeypatch, few):
    monkeypatch.setattr(trials, "FEW_ROWS", few)
    frame[:7000].write_parquet(path := tmp_path / "a.parquet")
    points = [ev.best(cutline.Cost(fp=1, fn="amount")) for ev in both(path, {"memory_limit": "2GB"}, weights="w")]
    assert points[0]._point.is_quick_to_validate
    assert_same(*(point.validate(20).to_dict() for point in points))


def test_what_needs_memory_says_so(tmp_path, frame, monkeypatch):
    frame.write_parquet(path := tmp_path / "a.parquet")
    ev = both(path, {"memory_limit": "2GB"})[0]
    monkeypatch.setattr(trials, "FEW_ROWS", 0)
    by_amount = ev.best(cutline.Cost(fp=1, fn="amount"), where="recall >= 0.1", guarantee=0.9)
    assert "Validation was left out, as for this choice it needs" in outlook.expected(summarise(by_amount._point))
    for call in (ev.bootstrap, by_amount.validate, lambda: ev.at(0.5).cases("fp"), lambda: pickle.dumps(ev)):
        with pytest.raises(cutline.InputError, match="needs all rows in memory"):
            call()
    with pytest.raises(cutline.InputError, match="column's name"):
        ev.best(cutline.Cost(fp=1, fn=np.ones(frame.height)))


def test_a_worker_that_dies_midway_changes_nothing(tmp_path, frame, cluster):
    frame.write_parquet(path := tmp_path / "a.parquet")
    large, small = both(path, {"scheduler": cluster.scheduler_address})
    marker = tmp_path / "died"

    def count_or_die(block):
        if not marker.exists():
            marker.touch()
            os._exit(1)  # and its share of the sorted blocks goes with it
        return block.rows

    assert sum(large._model.ranking.map(count_or_die)) == frame.height
    assert_same(figures(large), figures(small))


def test_spellings_of_a_group_meet_across_pieces(tmp_path, frame, scale):
    frame = frame.head(1000)
    frame.write_parquet(tmp_path / "a.parquet")
    frame.with_columns(pl.col("zone").str.to_uppercase()).write_parquet(tmp_path / "b.parquet")
    large, small = both(tmp_path, scale, by="zone")
    assert (list(large.groups), large.origin.warnings) == (["north", "south"], small.origin.warnings)
    assert_same(large.at(0.5).by_group().to_dict(), small.at(0.5).by_group().to_dict())


def test_with_many_groups_only_a_few_tallies_wait_at_a_time(tmp_path, frame):
    frame.head(4000).with_columns(zone=pl.int_range(pl.len()) % 1100).write_parquet(path := tmp_path / "a.parquet")
    large, small = both(path, {"memory_limit": "1GB"}, by="zone")
    assert_same(large.at(0.5).by_group().to_dict(), small.at(0.5).by_group().to_dict())
    next(large._model.store.map_rows(lambda rows: (tmp_path / f"{rows.scores[0]}.seen").touch()))
    assert len(list(tmp_path.glob("*.seen"))) == 1


@pytest.mark.parametrize(
    ("lines", "words"), [("0,1,200,0.12\n1,0.9\n", "has 4 cells"), ('1,0.5,"\n' * 100, "look like rows")]
)
def test_misshapen_lines_are_refused_in_any_piece(tmp_path, lines, words):
    (path := tmp_path / "a.csv").write_text("label,score,note\n" + "1,0.5,x\n" * 12_000 + lines + "0,0.1,x\n" * 99)
    with pytest.raises(cutline.InputError, match=words):
        cutline.evaluate("label", "score", data=path, memory_limit="2GB")


def test_a_key_that_first_appears_late_in_one_of_several_files(tmp_path, frame):
    frame = frame.head(4000)
    frame.write_ndjson(tmp_path / "a.jsonl")
    (tmp_path / "b.jsonl").write_text(frame.drop("label").write_ndjson() + frame.write_ndjson())
    assert_same(*map(figures, both(tmp_path, {"memory_limit": "2GB"}, drop_missing=True)))


@pytest.mark.parametrize(("objective", "times"), [("f1", 1), (cutline.Cost(fp=0.1, fn="amount"), 2)])
def test_one_reading_serves_all_groups(tmp_path, frame, readings, objective, times):
    frame.head(5000).with_columns(TIED, zone=pl.int_range(pl.len()) % 8).write_parquet(path := tmp_path / "a.parquet")

    def choose(ev):
        point = ev.best(objective, where="recall >= 0.05", every_group=True)
        own = [[group.best(objective).to_dict(), group._model.fingerprint] for group in ev.groups.values()]
        return [point.to_dict(), [verdict.status for verdict in point.constraints], own]

    assert_same(*map(choose, both(path, {"memory_limit": "2GB"}, by="zone", weights="w")))
    assert len(readings) == times


@pytest.mark.parametrize(("audited", "options"), [(0.1, {"counts": "n"}), (0, {"lower_is_positive": True})])
def test_partly_labelled_rows_are_weighted_as_in_memory(tmp_path, frame, request, readings, audited, options):
    scale = {"memory_limit": "2GB"} if audited else {"scheduler": request.getfixturevalue("cluster").scheduler_address}
    has_label = (SCORE > 0.8) | (pl.col("w") < audited)
    sign = -1 if "lower_is_positive" in options else 1
    frame[:9000].sort("score").with_columns(pl.when(has_label).then("label"), SCORE * sign).write_parquet(
        path := tmp_path / "a"
    )

    def everything(ev):
        point = ev.at(0.85 * sign, where="precision >= 0.5")
        own = [group.at(0.5).to_dict() for group in ev.groups.values()]
        return [ev.to_dict(), point.to_dict(), point.interval("precision").low, own]

    large, small = both(path, scale, partly_labelled=True, by="zone" if audited else None, **options)
    assert_same(everything(large), everything(small))
    assert len(readings) == 1 and large.origin.blind == small.origin.blind and bool(small.origin.blind) != bool(audited)


def test_reviewed_rows_in_their_own_file_are_not_taken_for_a_fair_sample(tmp_path, frame):
    for is_fair, rows in ((True, frame), (False, frame.sort("score", descending=True))):
        rows[:5000].write_parquet(tmp_path / "a.parquet")
        rows[5000:].with_columns(label=pl.lit(None, int)).write_parquet(tmp_path / "b.parquet")
        with nullcontext() if is_fair else pytest.raises(cutline.InputError, match="partly_labelled"):
            cutline.evaluate("label", "score", data=tmp_path, drop_missing=True, memory_limit="2GB")


def test_a_check_on_reviewed_alerts_works_from_disk(tmp_path, frame, monkeypatch):
    point = cutline.evaluate("label", "score", data=frame).at(0.8, where="precision >= 0.75")
    frame.with_columns(pl.when(SCORE >= 0.8).then("label")).write_parquet(path := tmp_path / "a.parquet")
    result = cutline.check(point, path, drop_missing=True, memory_limit="2GB")
    assert (result.status, result.new["precision"]) == ("holds", pytest.approx(point.precision))
    monkeypatch.setattr("cutline.stores.dask.store.free_memory", lambda: 1000)
    with pytest.raises(cutline.InputError, match="labelled scores to fit in memory"):
        cutline.evaluate("label", "score", data=path, partly_labelled=True, memory_limit="2GB")

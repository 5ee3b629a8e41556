import dask.dataframe as dd
import numpy as np
import polars as pl
import pytest

import cutline


@pytest.fixture
def confident(frame):
    """Sorted, so that no piece shows both predicted classes but one."""
    p = pl.col("score").round(4)
    said = {"said": p >= 0.5, "top": pl.max_horizontal(p, (1 - p).round(4))}
    return frame.sort("score").select("label", p, **said).rename({"said": "pred"})


def test_a_confidence_is_refused_and_rebuilt_as_in_memory(confident, tmp_path):
    confident.write_csv(path := tmp_path / "a.csv")
    expected = cutline.evaluate("label", "score", data=confident)
    partitioned = dd.from_pandas(confident.to_pandas(), npartitions=4)
    for options in ({"data": path, "memory_limit": "2GB"}, {"data": partitioned}):
        with pytest.raises(cutline.InputError, match="'top' is high whichever class 'pred' holds"):
            cutline.evaluate("label", "top", **options)
        rebuilt = cutline.evaluate("label", "top", predicted="pred", **options)
        assert rebuilt.fingerprint == expected.fingerprint


def test_a_later_piece_can_clear_the_score(confident, tmp_path):
    other = np.random.default_rng(0).random(len(confident)) < 0.5
    confident.reverse().with_columns(pred=other).write_parquet(path := tmp_path / "a.parquet")
    assert cutline.evaluate("label", "score", data=path, memory_limit="2GB").origin.warnings == ()

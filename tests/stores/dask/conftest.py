import logging

import distributed
import numpy as np
import polars as pl
import pytest

from cutline.stores.dask import pieces, shuffle
from cutline.stores.dask.feed import Feed


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """A few thousand rows take the paths of many millions."""
    monkeypatch.setattr(pieces, "PIECE_ROWS", 5000)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 300_000)
    monkeypatch.setattr(shuffle, "RANGE_ROWS", 12 * shuffle.SAMPLE_STEP)


@pytest.fixture
def readings(monkeypatch):
    """It grows by one each time that the data is read."""
    made, read = [], Feed.map
    monkeypatch.setattr(Feed, "map", lambda *arguments: made.append(1) or read(*arguments))
    return made


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """A real scheduler on loopback, with two worker processes."""
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
        local_directory=tmp_path_factory.mktemp("workers"),
    ) as started:
        yield started


@pytest.fixture(params=["embedded", "scheduler"])
def scale(request):
    if request.param == "embedded":
        return {"memory_limit": "2GB"}
    return {"scheduler": request.getfixturevalue("cluster").scheduler_address}


@pytest.fixture(scope="package")
def frame():
    random, rows = np.random.default_rng(0), 20_000
    scores = random.random(rows)
    return pl.DataFrame(
        {
            "label": (random.random(rows) < scores**2).astype(int),
            "score": scores,
            "w": random.exponential(size=rows),
            "n": random.integers(0, 4, rows),
            "amount": random.lognormal(size=rows),
            "zone": random.choice(["north", "south"], rows),
        }
    )

import numpy as np
import polars as pl
import pytest

import cutline
from cutline.io.engines import cursors, frames
from cutline.stores.dask import spooling


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    for module in (cursors, frames):
        monkeypatch.setattr(module, "BATCH_ROWS", 700)
    monkeypatch.setattr(spooling, "PIECE_ROWS", 1000)


@pytest.fixture(scope="session")
def scored():
    """Scores with many ties, so that only the other columns tell rows apart."""
    random, rows = np.random.default_rng(0), 3000
    scores = random.random(rows).round(2)
    labels = (random.random(rows) < scores).astype(int)
    amounts, zones = random.integers(1, 500, rows), random.choice(["north", "south"], rows)
    return pl.DataFrame({"id": range(rows), "label": labels, "score": scores, "amount": amounts, "zone": zones})


@pytest.fixture
def assert_like_scored(scored):
    """The counts, the costs, the groups and the cases of an evaluation are those of the same rows in memory."""

    def figures(ev):
        cheapest = ev.best(cutline.Cost(fp=100, fn="amount"))
        groups = [(each["name"], each["tp"], each["fp"]) for each in ev.at(0.5).by_group().to_dict()["groups"]]
        return ev.rows, round(ev.auc, 12), cheapest.threshold, round(cheapest.cost, 9), groups

    def check(data, **options):
        ev = cutline.evaluate(data=data, by="zone", **options)
        assert figures(ev) == figures(cutline.evaluate(data=scored, by="zone"))
        assert type(ev._model.store).__name__ == ("DaskStore" if options.get("memory_limit") else "MemoryStore")
        if not options.get("memory_limit"):
            cases = ev.at(0.9).cases("fp", limit=1000)[scored.columns].cast(dict(scored.schema)).sort("id")
            assert cases.equals(scored.filter(pl.col("score") >= 0.9, label=0))
        return ev

    return check

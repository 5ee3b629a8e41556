import numpy as np
import polars as pl
import pytest


@pytest.fixture
def log():
    """Eight whole weeks from a Monday, in no order."""

    def make(rows=16_000, seed=0, days=56):
        random = np.random.default_rng(seed)
        label, minutes = random.random(rows) < 0.2, random.integers(0, days * 1440, rows)
        columns = {
            "label": label.astype(int),
            "score": random.normal(2.0 * label),
            "at": (np.datetime64("2025-03-03T00:00") + minutes).astype("datetime64[ms]"),
            "week": minutes // (7 * 1440),
            "w": random.uniform(0.5, 3, rows),
            "n": random.integers(1, 4, rows),
            "person": random.integers(0, 300, rows),
            "zone": random.choice(["north", "south"], rows),
            "luck": random.random(rows),
        }
        return pl.DataFrame(columns)

    return make

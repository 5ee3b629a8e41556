import itertools

import numpy as np
import pytest

from cutline.data.schema import Request
from cutline.io.reading import read


def grouped(names):
    return read(Request(np.arange(len(names)) % 2, np.arange(len(names)), by=names))


@pytest.mark.parametrize(
    ("alike", "name", "is_noted"),
    [
        (["north", "North", "north "], "north", True),
        (["Z\u00fcrich", "Zu\u0308rich"], "Z\u00fcrich", False),
        (["7", "7.0", 7], 7, True),
    ],
)
def test_spellings_of_a_name_are_one_group_in_any_order(alike, name, is_noted):
    for names in itertools.permutations(alike):
        rows = grouped([*names, "zz"])
        assert (rows.group_names, rows.groups.tolist()) == ((name, "zz"), [0] * len(names) + [1])
        assert [warning.code for warning in rows.origin.warnings] == ["groups_joined"] * is_noted


def test_codes_and_versions_stay_apart():
    assert len(grouped(["7", "007", "1.1", "1.10", "1e3", "1000"]).group_names) == 6


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64", "uint64"])
@pytest.mark.parametrize("spread", ["close", "close to the top", "anywhere"])
def test_whole_numbers_are_told_apart_over_their_whole_range(dtype, spread):
    random, limits = np.random.default_rng(0), np.iinfo(dtype)
    low, high = {"close": (limits.min, limits.min + 99), "close to the top": (limits.max - 99, limits.max)}.get(
        spread, (limits.min, limits.max)
    )
    names = random.choice(random.integers(low, high, 5000, dtype, endpoint=True), 150_000)
    rows = grouped(names)
    assert rows.group_names == tuple(np.unique(names).tolist())
    assert np.array_equal(np.array(rows.group_names, dtype)[rows.groups], names)

import numpy as np
import pytest

from cutline import threads
from cutline.engine.sorting import sort_order

RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(size=20_000)


@pytest.mark.parametrize(
    "keys",
    [
        NORMAL,
        NORMAL.astype(np.float32),
        NORMAL.round(),
        NORMAL * 1e-320,
        np.sign(NORMAL) + (NORMAL * 5000).round() * 2.0**-52,
        np.where(NORMAL > 0, NORMAL, -1.7976931348623157e308),
        RANDOM.integers(-1000, 1000, 20_000) + 2**62,
        RANDOM.integers(0, 2**64, 20_000, dtype=np.uint64),
    ],
)
def test_the_packed_sort_mends_keys_that_differ_only_in_their_last_bits(keys):
    order, ordered = sort_order(keys)
    assert np.array_equal(ordered, np.sort(keys))
    assert np.array_equal(keys[order], ordered)
    assert np.array_equal(np.sort(order), np.arange(len(keys)))


def test_threads_keep_order_nest_and_pass_errors_on():
    assert threads.run_all(lambda n: sum(threads.run_all(abs, range(n))), range(20)) == [
        sum(range(n)) for n in range(20)
    ]
    with pytest.raises(ZeroDivisionError):
        threads.run_all(lambda n: 1 / n, range(-5, 5))

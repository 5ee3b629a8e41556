"""The vectors here are also read by the page's tests, in `web/test/format.test.ts`."""

import json
from pathlib import Path

from cutline.present import numbers

VECTORS = json.loads(Path(__file__).with_name("numbers.json").read_text("utf-8"))


def test_counts_read_alike_as_integers_and_as_floats():
    for value, text in VECTORS["counts"]:
        assert numbers.count(value) == numbers.count(float(value)) == text


def test_figures():
    for name, cases in VECTORS["figures"].items():
        values, texts = zip(*cases, strict=True)
        assert tuple(numbers.figure(name, float("nan" if value is None else value)) for value in values) == texts


def test_an_intervals_ends_are_told_apart():
    for name, cases in VECTORS["spans"].items():
        for low, high, text in cases:
            assert numbers.span(name, {"low": float(low), "high": float(high)}) == text

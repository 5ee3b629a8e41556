import math

import pytest

import cutline
from cutline.arguments import read_number, write_number


@pytest.mark.parametrize(
    ("text", "is_amount", "number"),
    [
        ("0.5%", False, 0.005),
        (" 50,000 ", True, 50_000),
        ("1,234.5", False, 1234.5),
        ("1 234 567", False, 1_234_567),
        ("1.234", False, 1.234),
        ("0.125", True, 0.125),
        ("−1e-3", False, -0.001),
        (str(2**60 + 1), False, 2**60 + 1),
        ("inf", False, math.inf),
    ],
)
def test_numbers_are_read_as_people_type_them(text, is_amount, number):
    assert read_number(text, "It", is_amount) == number


@pytest.mark.parametrize(
    ("text", "is_amount", "code"),
    [
        *((text, False, "not_a_number") for text in ("", "0,5", "nan", "1.2.3", "half")),
        ("50.000", True, "unclear_number"),
        ("1,234", False, "unclear_number"),
    ],
)
def test_other_text_is_refused(text, is_amount, code):
    with pytest.raises(cutline.InputError) as caught:
        read_number(text, "It", is_amount)
    assert (caught.value.code, caught.value.fields) == (code, {"text": text})


@pytest.mark.parametrize("value", [1.125, 50.0, 1e-7, 123.456, -2.375, 2**60 + 1])
def test_what_is_written_is_read_back(value):
    assert read_number(write_number(value, True), "It", True) == value


def test_a_limit_on_alerts_is_an_amount():
    ev = cutline.evaluate(*cutline.simulate(), volume=10_000)
    assert ev.best("recall", where="alerts_per_day <= 2,000").alerts_per_day == 2000
    with pytest.raises(cutline.InputError, match="thousands"):
        ev.best("recall", where="alerts_per_day <= 2.000")

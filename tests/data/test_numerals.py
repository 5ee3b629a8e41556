import numpy as np
import polars as pl
import pytest

from cutline.data.columns.context import Context
from cutline.data.columns.numerals import parse_numerals
from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.reading import read


def parse(cells, **options):
    return parse_numerals(pl.Series(cells), Context("score", "s", "row {}".format, **options)).to_list()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([" 0.5 ", "1e-3", "+2", "−1"], [0.5, 0.001, 2, -1]),
        (["0,5", "1,234", "2", "1,5E-3"], [0.5, 1.234, 2, 0.0015]),
        (["85%", "7 %", "0.07%", "0"], [0.85, 0.07, 0.0007, 0]),
        (["12,5%", "NA"], [0.125, None]),
        (["$1,234.50", "-$2", "1,000"], [1234.5, -2, 1000]),
        (["1.234,50 €", "2"], [1234.5, 2]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1\u00a0234,5", "1 000"], [1234.5, 1000]),
        (["9007199254740993", "n/a", "", "NULL", "#N/A"], [2**53 + 1, None, None, None, None]),
        (["18446744073709551615", "1"], [2**64 - 1, 1]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_spellings(cells, expected):
    assert parse(cells) == expected


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["0.5", "0,5"], "mixes.*'0.5' at row 0 and '0,5' at row 1"),
        (["0.5", "1,234"], "mixes"),
        (["$100", "7", "€5"], "one currency"),
        (["85%", "85"], "mixes.*% sign"),
        (["1,234", "999"], "'1,234' at row 0, which could be in the thousands"),
        (["0.5", "<0.1", "1.2.3"], r"'<0.1' at row 1, which is not a number \(2 such"),
        (["0,5", "1,2,3"], "'1,2,3' at row 1"),
        (["1", "%"], "'%' at row 1"),
        (["1", "$"], "at row 1"),
    ],
)
def test_doubts_are_refused(cells, words):
    with pytest.raises(InputError, match=words):
        parse(cells)


def test_a_semicolon_file_settles_the_comma_and_unsettles_the_point():
    assert parse(["1,234", "999"], comma_locale=True) == [1.234, 999]
    assert parse(["1.234", "0.5"], comma_locale=True) == [1.234, 0.5]
    with pytest.raises(InputError, match="thousands"):
        parse(["1.234", "999"], comma_locale=True)


def test_own_marker():
    assert parse(["?", "0,5"], markers=["?"]) == [None, 0.5]


def test_decimal_commas_parse_exactly():
    doubles = np.random.default_rng(0).random(2000).tolist()
    assert parse([repr(double).replace(".", ",") for double in doubles]) == doubles


def test_decimal_points_elsewhere_in_a_semicolon_file_leave_a_lone_comma_in_doubt(tmp_path):
    (tmp_path / "a.csv").write_text("label;score;amount\n1;0.9;1,200\n0;0.1;35\n")
    with pytest.raises(InputError, match="could be in the thousands"):
        read(Request("label", "score", data=tmp_path / "a.csv", weights="amount"))

"""No line with too many or too few cells is read as a row, and no row is lost between stray quotes."""

import csv
import io
import random

import pytest

from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.reading import read
from cutline.io.text.regularity import count_regular_lines


def load(text):
    return read(Request("label", "score", data=text.encode()))


@pytest.mark.parametrize("note", ["ok", '"a, b"'])
@pytest.mark.parametrize("gap", [0, 3000])
@pytest.mark.parametrize("lines", [("0,1,200,0.12,{}", "1,5,0.9"), ("1,5,0.9", "0,1,200,0.12,{}")])
def test_a_long_and_a_short_line_do_not_cancel_out(note, gap, lines):
    row = f"1,7,0.5,{note}\n"
    text = "label,amount,score,note\n" + row * 2000 + lines[0].format(note) + "\n" + row * gap + lines[1].format(note)
    with pytest.raises(InputError, match=r"line 2002 of .* has [35] cells"):
        load(text + "\n" + row)


def test_quotes_in_the_middle_of_cells_do_not_hide_an_extra_one():
    with pytest.raises(InputError, match=r"line 2002 of .* has 5 cells"):
        load("label,score,size,n\n" + "1,0.5,a,1\n" * 2000 + '1,0,5",7",1\n')


def test_the_count_agrees_with_the_csv_module():
    rng, proved = random.Random(0), 0
    cells = ["a", "", "1"] * 4 + ['"a,b"', '"a""b,"', '"', '5"', "a,b", '"a\nb"', 'x"y,z"', '""']
    for _ in range(3000):
        rows = [",".join(rng.choices(cells, k=rng.choice([3] * 8 + [2, 4]))) for _ in range(3)]
        text = rng.choice(["\n", "\r\n"]).join([f"{'x' * rng.randrange(130)},,", *rows]) + rng.choice(["", "\n"])
        if (lines := count_regular_lines(text.encode(), 0, len(text), ",", 3)) is not None:
            assert [len(row) for row in csv.reader(io.StringIO(text, newline=""))] == [3] * lines, text
            proved += 1
    assert proved > 100


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("before", [0, 10, 2000])
@pytest.mark.parametrize(
    ("header", "stray"),
    [
        ("label,score,note", ['1,0.5,"'] * 100),
        ("label,score,note", ['1,250,"'] * 2),
        ("label,score,note", ['yes,NA,"'] * 2),
        ("note,label,score", ['",1,0.5'] * 2),
        ("label,note,score", ['1,",0.5', "0,x,0.2", '1,",0.5']),
        ("label,score,note", ['1,0.5,"big', '0,0.2,tv 27"']),
        ("label,score,note", ['1,0.5,"big', "0,NA,x", "", "0,0.1", '0,0.2,tv 27"']),
        ("label,score,note", ['1,0.5,"cut, off', "0,0.1,x", "0,0.1,x", '0,0.2,tv 27"']),
    ],
)
def test_rows_between_stray_quotes_are_not_lost(separator, before, header, stray):
    row = header.replace("label", "0").replace("score", "0.25").replace("note", "x")
    with pytest.raises(InputError, match=rf"A quote at line {before + 2} .* look like rows"):
        load("\n".join([header, *[row] * before, *stray, *[row] * 200, ""]).replace(",", separator))


@pytest.mark.parametrize(
    "note", ["\nhello\n", "Dear all,\nyes, no, maybe\nthanks", "a\nApril 3, 2024, paid", "a\n1,250,000"]
)
def test_prose_over_lines_is_one_cell(note):
    assert load("label,score,note\n" + "0,0.25,x\n" * 5 + f'1,0.5,"{note}"\n').scores.tolist() == [0.25] * 5 + [0.5]


def test_a_stray_quote_in_the_header_takes_no_rows_with_it():
    with pytest.raises(InputError, match=r"A quote at line 1 .* until line 3"):
        load('label,score,"note\n1,0.5,x\n0,0.2,27"\n' + "0,0.25,x\n" * 9)


@pytest.mark.parametrize("before", [0, 5])
def test_a_row_that_starts_with_a_hash_is_no_comment(before):
    with pytest.raises(InputError, match=f"'#DIV/0!' at line {before + 2}"):
        load("score,label\n" + "0.5,no\n" * before + "#DIV/0!,yes\n# a comment\n" + "0.5,no\n" * 5)

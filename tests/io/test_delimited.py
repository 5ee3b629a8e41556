import bz2
import gzip
import io
import lzma

import numpy as np
import pytest

from cutline.data.schema import Request
from cutline.errors import InputError
from cutline.io.reading import read

LABELS = [1, 0, 1, 0, 0, 1]
SCORES = [0.85, 0.1, 0.625, 0.4, 0.07, 0.5]


def table(header="label,score", row="{y},{s}", end="\n"):
    cells = enumerate(zip(LABELS, SCORES, strict=True))
    rows = [
        row.format(i=i, y=y, s=s, rest=1 - s, comma=str(s).replace(".", ","), word=["no", "yes"][y])
        for i, (y, s) in cells
    ]
    return end.join([header, *rows] if header else rows) + end


CLEAN = table()
ACCENTED = table("label,score,région", "{y},{s},Zürich – café")
FORMS = {
    "clean": CLEAN,
    "tabs": table("label\tscore", "{y}\t{s}"),
    "pipes": table("label|score", "{y}|{s}"),
    "semicolons": table("label;score", "{y};{s}"),
    "decimal commas": table("label;score", "{y};{comma}"),
    "decimal commas without header": table("", "{y};{comma}"),
    "quoted decimal commas": table(row='{y},"{comma}"'),
    "aligned spaces": table("label  score", "    {y}  {s}"),
    "numpy": table("# label score", "{y:.18e} {s:.18e}"),
    "numpy with commas": table("# label,score"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "byte-order mark without header": table("").encode("utf-8-sig"),
    "utf-16": ACCENTED.encode("utf-16"),
    "utf-16 without mark": CLEAN.encode("utf-16-le"),
    "windows-1252": ACCENTED.encode("cp1252"),
    "crlf": table(end="\r\n"),
    "cr": table(end="\r"),
    "cr cr lf": table(end="\r\r\n"),
    "no final newline": CLEAN.rstrip(),
    "title": "Scores for March\n\n" + CLEAN,
    "padded title": "Scores for March,\n,\n" + CLEAN,
    "title with a comma": "Scores, March\n" + table("label;score", "{y};{comma}"),
    "title with a number": "Threshold,0.5\n\n" + table("id,label,score", "{i},{y},{s}"),
    "padded titles with numbers": "Model version,3,\nRows:,6,\n" + table("id,label,score", "a{i},{y},{s}"),
    "title with a date": "Export;31.03.2024\n" + table("label;score", "{word};{comma}"),
    "row names with commas": table('"label" "score" "a, b"', '"{i}, x" {y} {comma} 1'),
    "title without header": "Scores for March\n" + table(""),
    "separator line": "sep=;\n" + table("label;score", "{y};{s}"),
    "comments": "# model: a, b\n" + CLEAN.replace("0.1\n", "0.1\n# half way\n") + "# end\n",
    "group names": "Truth,Model,Model\n" + table("label,score,id", "{y},{s},{i}"),
    "blank lines": "\n" + table(end="\n\n"),
    "trailing blank lines": CLEAN + "\n  \n,\n",
    "odd blank lines at the end": CLEAN + "\r\r\n ",
    "bare separators": CLEAN.replace("0.1\n", "0.1\n,\n"),
    "no header": table(""),
    "no header, words": table("", "{s},{word}"),
    "index": table(",label,score", "{i},{y},{s}"),
    "row names": table('"label" "score"', '"{i}" {y} {s}'),
    "numbered header": table("0,1", "{y}.0,{s}"),
    "probabilities by class": table("label,0,1", "{word},{rest},{s}"),
    "padding": table(" Label , SCORE ", " {word} , {s} "),
    "quotes after padding": table('"label", "score"', '"{word}", "{s}"'),
    "all quoted": table('"label","score"', '"{y}","{s}"'),
    "percent": table(row="{y},{s:.1%}"),
    "trailing separator": table(row="{y},{s},"),
    "trailing separator in header": table("label,score,"),
    "quoted text": table("note,label,score", '"a, ""b""; c",{y},{s}'),
    "text over lines": table("note,label,score", '"a\n\n1,1,0.5\nb",{y},{s}'),
    "prose like a row": table("label,score,note", '{y},{s},"WIN\n$1,000,000"'),
    "dates over lines": table("label,score,note", '{y},{s},"Bill\nApril 3, 2024, paid\nthanks"'),
    "stray quotes": table("label,score,size", '{y},{s},5" disk'),
    "hash ids": table("#,label,score", "#{i},{y},{s}"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(ACCENTED.encode("utf-16")),
}


def load(folder, content, *columns, **options):
    path = folder / "scores.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read(Request(*columns, data=path, **options))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_the_clean_file(tmp_path, form):
    rows = load(tmp_path, FORMS[form])
    assert (rows.is_positive.tolist(), rows.scores.tolist()) == (LABELS, SCORES)
    assert rows.others.numbers(rows.origin.score).tolist() == SCORES
    shown = rows.others.details(np.array([5, 0]))[rows.origin.score]
    assert read(Request([0, 1], shown)).scores.tolist() == [0.5, 0.85]


def test_names_ignore_case_and_padding_but_are_reported_as_written(tmp_path):
    assert load(tmp_path, FORMS["padding"], "label", "score").origin.score == "SCORE"
    assert load(tmp_path, FORMS["no header"], 1, "2").origin.label == "1"
    assert load(tmp_path, FORMS["windows-1252"], by="région").group_names == ("Zürich – café",)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        ("\n \n", "is empty"),
        ("label,score\n", "has no rows"),
        (np.random.default_rng(0).bytes(5000), "is binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is binary"),
        (FORMS["gzip"][:-12], "truncated or damaged compressed"),
        (CLEAN + "1", "line 8 of .* has 1 cell: '1'.*truncated"),
        (CLEAN + '1,"0.', "after line 7 .* never closed"),
        (CLEAN + "1,0,5\n", "line 8 of .* has 3 cells"),
        (table(row="{y},{comma}"), "has 2 columns, but line 2 .* has 3 cells"),
        (CLEAN + "Total,2.5\n", "starts with 'Total'"),
        (CLEAN + CLEAN, "'score' at line 8"),
        (CLEAN.replace("0.85", "high"), "column 'score' has 'high' at line 2 of"),
        (CLEAN.replace("0.4", '"0,4"'), "mixes two ways"),
        ("Title\n\n" + CLEAN.replace("0.1\n", "0.1\n\n1,NA\n"), "1 missing value, at line 7 of"),
        (FORMS["text over lines"].replace("0.625", "inf"), "1 infinite value, at line 10 of"),
        (table("label,score,id", "{y},{s},{i}") + ",,7\n", "1 missing value, at line 8"),
        (table("label,score,score", "{y},{s},{i}"), r"2 columns called 'score'.*'score \(column 3\)'"),
        ('text\tlabel\tscore\n"so\t1\t0.9\nmeh\t0\t0.2\n27"\t0\t0.4\nx\t1\t0.7\n', "line 2 .* not closed until line 4"),
        (table("text,label,score", '"a \\"b, c\\" d",{y},{s}'), "Spark"),
        (table("text,label,score", '"a \\", c",{y},{s}'), "Spark"),
        (table("label,2024"), "no column 'label'.*first row, which was taken for data"),
        (table("label,scores"), "no column 'score'.*Did you mean 'scores'"),
    ],
)
def test_faults_are_named(tmp_path, content, words):
    with pytest.raises(InputError, match=words) as caught:
        load(tmp_path, content, "label", "score")
    assert "\n" not in caught.value.message


def test_a_bad_first_row_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(InputError, match="'high' at line 1"):
        load(tmp_path, table("").replace("0.85", "high"))


def test_own_marker(tmp_path):
    rows = load(tmp_path, CLEAN + "?,0.3\n1,?\n", missing=["?"], drop_missing=True)
    assert (rows.scores.tolist(), rows.origin.dropped_missing) == (SCORES, 2)


LONG = "label,score,note\n" + "0,0,x\n" * 200_000


@pytest.mark.parametrize(
    ("tail", "scores"),
    [
        ("1,0.25,x\n1,0.5,x\n", [0.25, 0.5]),
        ("true,25%,x\n1.0,50%,x\n", [0.25, 0.5]),
        ('1,0.25,5" x\n1,0.5,6" x\n', [0.25, 0.5]),
        ("1,9007199254740993,caf\xe9\n1,2,x\n", [2**53 + 1, 2]),
    ],
)
def test_the_first_rows_decide_nothing(tmp_path, tail, scores):
    rows = load(tmp_path, (LONG + tail).encode("cp1252"))
    assert (len(rows.scores), rows.scores[rows.is_positive].tolist()) == (200_002, scores)


def test_a_late_ragged_line_is_seen_though_its_last_column_is_not_read(tmp_path):
    with pytest.raises(InputError, match=r"line 200002 of .* has 4 cells"):
        load(tmp_path, LONG + "1,0,25,x\n0,0,x\n", "label", "score")


def test_doubles_parse_exactly(tmp_path):
    doubles = np.random.default_rng(0).integers(0, 0x7FF << 52, 5000).view(np.float64).tolist()
    rows = load(tmp_path, "label,score\n" + "".join(f"1,{double!r}\n" for double in doubles), "label", "score")
    assert rows.scores.tolist() == doubles


def test_groups_are_typed_as_in_other_formats(tmp_path):
    rows = load(tmp_path, "y,s,g\n1,.5,10\n0,.4,9\n1,.3,09\n0,.2,NA\n", "y", "s", by="g")
    assert rows.group_names == (9, 10, "09", "NA")


def test_standard_input_keeps_its_other_columns(monkeypatch):
    content = table("label,score,amount", "{y},{s},{i}").encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    rows = read(Request(data="-"))
    assert (rows.origin.files, rows.others.numbers("amount").tolist()) == ((), [0, 1, 2, 3, 4, 5])


def test_a_file_that_changed_is_not_mixed_with_its_former_self(tmp_path):
    rows = load(tmp_path, CLEAN)
    assert rows.same_rows(read(Request(data=str(tmp_path / "*.txt"))))
    assert not rows.same_rows(load(tmp_path, CLEAN + "\n"))
    with pytest.raises(InputError, match="has changed"):
        rows.others.numbers("score")


@pytest.mark.parametrize(("last", "words"), [("unsure,0.5", "'unsure'"), ("NA,0.5", "missing value, at line 4002")])
def test_a_late_third_word_is_seen(tmp_path, last, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, "label,score\n" + "yes,0.9\nno,0.1\n" * 2000 + last, "label", "score")


@pytest.mark.parametrize(
    ("form", "cell", "marker"),
    [
        ("decimal commas", "-99,9", "-99,9"),
        ("decimal commas", "-999,00", "-999"),
        ("decimal commas", "9,999", "9,999"),
        ("semicolons", "1e+30", "1e+30"),
        ("semicolons", "1e30", "1E+30"),
        ("semicolons", "-inf", "-inf"),
    ],
)
def test_a_marker_that_is_a_number_is_never_a_score(tmp_path, form, cell, marker):
    content = f"{FORMS[form]}1;{cell}\n"
    assert load(tmp_path, content, missing=[marker], drop_missing=True).scores.tolist() == SCORES
    with pytest.raises(InputError, match="1 missing value, at line 8"):
        load(tmp_path, content, missing=[marker])


def test_a_row_of_totals_is_named_before_columns_are_looked_for(tmp_path):
    with pytest.raises(InputError, match="starts with 'Total'"):
        load(tmp_path, "id,label,score\n" + "a,1,0.9\nb,0,0.2\nc,0,0.4\n" * 20 + "Total,20,30.0\n")

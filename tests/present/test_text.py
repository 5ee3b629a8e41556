"""Words, Markdown, notebook HTML and figures."""

import math
from html.parser import HTMLParser

import matplotlib
import numpy as np
import polars as pl
import pytest
from markdown_it import MarkdownIt
from reference import random_case

import cutline
from cutline.present import numbers
from cutline.present.blocks import Grid, section
from cutline.present.layouts import terminal
from cutline.present.layouts.markdown import as_markdown
from cutline.present.sections.decision import about_decision
from cutline.present.sentences import chosen, reading
from cutline.present.summary import diagnose, summarise

matplotlib.use("agg")

MARKUP = "<img src=x> *a* | `b` [c](d) $\\e{$ &amp; @someone"


class Reader(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")


@pytest.fixture
def point():
    labels, scores = cutline.simulate()
    columns = {
        f"y{MARKUP}": np.where(labels, MARKUP, "no"),
        f"s{MARKUP}": scores,
        f"g{MARKUP}": [f"1{MARKUP}", "2"] * 250,
    }
    label, score, by = columns
    ev = cutline.evaluate(label, score, data=pl.DataFrame(columns), positive=MARKUP, by=by)
    return ev.best(cutline.Cost(fp=1, fn=3), where="recall >= 0.9")


def test_names_stay_text_in_markdown_and_notebooks(point, tmp_path):
    point.report(tmp_path / "r.md")
    markdown = MarkdownIt().enable("table").render((tmp_path / "r.md").read_text())
    for html in (markdown, point._repr_html_(), point.decision()._repr_html_() + point.by_group()._repr_html_()):
        page = Reader(html)
        assert not page.tags & {"img", "em", "a"}
        assert all(prefix + MARKUP in page.text for prefix in "ysg1")


def test_any_data_can_be_described():
    for seed in range(60):
        ev = random_case(seed, 8 if seed % 2 else 50).evaluate()
        point = ev.best("accuracy", where="flag_rate >= 0")
        words = as_markdown(about_decision(summarise(point._point, validate=seed < 10))).replace("&#8288;", "")
        assert " nan" not in words and (point.threshold_text in words or math.isinf(point.threshold)), seed
        assert diagnose(ev._model)["gains"][-1]["flag_rate"] == 1, seed


def test_a_decision_in_words():
    ev = cutline.evaluate([1, 0, 1, 0], [0.9, 0.8, 0.3, 0.1], counts=[90, 5, 10, 95], prevalence=0.01, volume=10_000)
    summary = summarise(ev.best("recall", where="alerts_per_day <= 590")._point, validate=False)
    words = {say.__name__: say(summary) for say in (chosen.rule, chosen.why, chosen.outcome, reading.base_rate)}
    assert words["rule"] == "Flag when score >= 0.9"
    assert words["why"].endswith("the highest recall with alerts per day at most 590.")
    assert words["outcome"].startswith("It catches 90.0% of the positives.")
    assert "about 90 of 10,000 cases a day" in words["outcome"] and "base rate of 1.0%" in words["base_rate"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.8835, "88.3%"), (1e-6, "0.00010%"), (0.99996, "99.9960%"), (0, "0.0%"), (1, "100.0%"), (math.nan, "–")],
)
def test_a_rare_event_never_reads_as_none(value, text):
    assert numbers.percent(value) == text


def test_markdown_holds_no_terminal_escape(tmp_path):
    frame = pl.DataFrame({"y": [1, 0, 1, 0], "s\x1b[2J": [4, 3, 2, 1], "g": ["\x1b[31ma", "\x9bb"] * 2})
    frame.write_parquet(tmp_path / "a.parquet")
    cutline.evaluate("y", "s\x1b[2J", data=tmp_path / "a.parquet", by="g").best().report(tmp_path / "r.md")
    text = (tmp_path / "r.md").read_text("utf-8")
    assert "31ma" in text and not {"\x1b", "\x9b"} & set(text)


def test_a_table_too_wide_for_the_terminal_goes_on_below(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "50")
    cells = [f"{n}2.5% (11.25–13.75)" for n in range(5)]
    terminal.show([section("windows", None, Grid(["From", *"ABCDE"], [["2026-03-02", *cells]]))])
    rows = [line.split(None, 1) for line in capsys.readouterr().out.splitlines() if "%" in line]
    assert rows == [["2026-03-02", cell] for cell in cells]

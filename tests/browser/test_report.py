import re

import polars as pl
import pytest
from browser import driving
from browser.driving import MARKUP, PHONE, assert_counts, count, matrix, payments, shown
from playwright.sync_api import expect
from reference import model_of, report_of

import cutline

DATA = payments()
FRAUD, SCORES = (DATA["outcome"] == "fraud").to_numpy(), DATA["score"].to_numpy()


@pytest.fixture(scope="module")
def point():
    data = DATA.rename({"score": MARKUP}).with_columns(DATA["outcome"].replace("fraud", MARKUP))
    ev = cutline.evaluate("outcome", MARKUP, data=data, positive=MARKUP, by="region")
    return ev.best("recall", where="precision >= 0.7")


@pytest.fixture(scope="module")
def address(point, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(report_of(point, test=cutline.Evaluation(point._point.model), include_rows=True), "utf-8")
    return path.as_uri()


def test_it_opens_offline_leads_with_the_decision_and_still_drags(visit, address, point):
    tab = visit(address, offline=True)
    expect(tab.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    expect(tab.get_by_role("heading", level=1)).to_contain_text(point.threshold_text)
    for words in (
        "Expected on new data",
        "On test",
        "south",
        "Approved by",
        point._point.model.fingerprint,
        "=payment-",
    ):
        expect(tab.locator("main")).to_contain_text(words)
    assert driving.violations(tab) == []

    driving.start_drag(tab, to=0.25)
    tab.mouse.up()
    assert shown(tab, "threshold") < 0.3
    assert_counts(tab, FRAUD, SCORES)
    expect(tab.locator("[data-chart=scores] .recorded-line")).to_be_attached()
    assert shown(tab, "Recall", "recorded") == pytest.approx(point.recall, abs=5.1e-4)
    driving.click(tab, "Back to the decision")
    assert matrix(tab) == count(FRAUD, point.threshold <= SCORES)


def test_it_prints_at_the_recorded_decision(visit, address, point):
    tab = visit(address)
    tab.get_by_label("Threshold").fill("0.9")
    assert tab.pdf(format="A4").startswith(b"%PDF")
    expect(tab.locator("[data-value=threshold]")).to_have_text(point.threshold_text)


def test_it_fits_a_phone(visit, address):
    assert not driving.overflows(visit(address, **PHONE))


def test_the_page_saves_a_report_of_its_threshold(simulator, visit, tmp_path):
    simulator.get_by_label("Threshold").fill("0.44")
    saved = tmp_path / "saved.html"
    saved.write_bytes(driving.download(simulator, "Save report").read_bytes())
    tab = visit(saved.as_uri())
    assert shown(tab, "threshold") == 0.44
    assert_counts(tab, *cutline.simulate())


def test_the_recorded_cost_fades_during_a_drag_and_a_losing_decision_curve_stays_upright(visit, tmp_path):
    ev = cutline.evaluate(FRAUD, SCORES, prevalence=0.001)
    assert ev.decision_curve()["net_benefit"].median() < 0
    ev.best(cutline.Cost(fp=1, fn=900)).report(path := tmp_path / "report.html")
    tab = visit(path.as_uri(), offline=True)
    chart = tab.locator("[data-chart=decision-curve]")
    zero, box = chart.get_by_text("flag none").bounding_box(), chart.bounding_box()
    assert box["y"] < zero["y"] < box["y"] + box["height"] / 2
    expect(tab.locator(".money .stale")).to_have_count(0)
    driving.start_drag(tab, to=0.2)
    expect(tab.locator(".money .stale")).to_contain_text("the cost is")


CUT_OFF = """() => [...document.querySelectorAll(".scroll, .rows :is(td, th), .matrix td, pre")]
  .filter((part) => part.scrollWidth > part.clientWidth + 1 || part.getBoundingClientRect().right > innerWidth)
  .map((part) => part.outerHTML.slice(0, 90))"""


@pytest.mark.parametrize("extra_columns", [5, 18])
def test_no_table_is_wider_than_paper_or_hides_figures_on_a_phone(visit, tmp_path, extra_columns):
    rival = "gradient_boosted_trees_retrained_" * 4
    data = DATA.rename({"old": rival}).with_columns(
        pl.col("region") + "_of_the_wholesale_and_retail_division" * 3,
        *(pl.col("score").alias(f"feature_number_{index}") for index in range(extra_columns)),
    )
    ev, other = (
        cutline.evaluate("outcome", name, data=data, positive="fraud", by="region") for name in ("score", rival)
    )
    point, path = ev.best("recall", where="precision >= 0.7"), tmp_path / "report.html"
    model_of(ev, other)
    path.write_text(report_of(point, test=ev, include_rows=True), "utf-8")
    tab = visit(path.as_uri(), viewport={"width": 688, "height": 1017})  # A4, less its margins
    tab.emulate_media(media="print")
    assert tab.locator(".rows").count() == 7
    assert tab.evaluate(CUT_OFF) == []
    tab.emulate_media(media="screen")
    tab.set_viewport_size(PHONE["viewport"])
    tab.locator(".included").evaluate("rows => rows.remove()")  # the user's own columns scroll
    assert tab.evaluate(CUT_OFF) == []


def test_the_words_fit_the_bars_the_signature_its_data_and_nothing_is_no_infinity(visit, tmp_path):
    DATA.write_csv(source := tmp_path / "march.csv")
    ev = cutline.evaluate("outcome", "score", data=source, positive="fraud", by="region", prevalence=0.01)
    ev.at(float("inf")).report(path := tmp_path / "report.html")
    tab = visit(path.as_uri())
    expect(tab.locator(".introduction")).to_contain_text("what share of each class")
    driving.click(tab, "Log counts")
    expect(tab.locator(".introduction")).to_contain_text("logarithmic")
    for words in ("Flag nothing", "march.csv", ev.fingerprint):
        expect(tab.locator(".together", has_text="Approved by")).to_contain_text(words)
    expect(tab.locator(".scores h2")).to_have_text("Flag nothing")
    tab.locator(".recipes").evaluate("code => code.remove()")
    assert not re.search(r"\binf\b", tab.locator("main").inner_text())

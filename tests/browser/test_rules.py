"""A review band, a threshold for each group or label, and windows of time, on the page and in the report."""

import signal
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from browser import driving
from browser.driving import MARKUP, PHONE, assert_routes, count, matrix, payments, shown
from playwright.sync_api import expect

import cutline
from cutline.policy.choice import Choice

DATA = payments().with_columns(day=pl.Series(date(2026, 3, 2) + timedelta(days=row % 56) for row in range(1500)))
FRAUD, SCORES = (DATA["outcome"] == "fraud").to_numpy(), DATA["score"].to_numpy()


def evaluated(data=DATA, **options):
    return cutline.evaluate("outcome", "score", data=data, positive="fraud", **options)


def drag_handle(tab, line, by):
    box = tab.locator(".handle.clearing" if line == "clear" else ".handle:not(.clearing)").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + by, y, steps=3)
    tab.mouse.up()
    driving.settle(tab)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_band_is_found_dragged_kept_in_the_address_and_saved(serve, visit, sign):
    ev = cutline.evaluate(FRAUD, sign * SCORES, lower_is_positive=sign < 0)
    tab = visit(serve(ev))
    driving.click(tab, "Choose by goal")
    tab.get_by_label("Rule", exact=True).select_option("band")
    driving.enter(tab, "Clearing rule 1 bound", "0.98")
    expect(tab.get_by_label("Clearing rule 1 metric")).not_to_contain_text("Savings")
    band = ev.band(flag="precision >= 0.95", clear="npv >= 0.98")
    found = float(band.flag_point.threshold_text), float(band.clear_point.threshold_text)
    assert (shown(tab, "threshold"), shown(tab, "clear")) == found
    assert_routes(tab, FRAUD, sign * SCORES, sign)
    expect(tab.locator("[data-validation]")).to_contain_text("On new data, expect")
    assert driving.violations(tab) == []

    drag_handle(tab, "clear", 60 * sign)
    assert shown(tab, "threshold") == found[0] and sign * shown(tab, "clear") > sign * found[1]
    expect(tab.locator("[data-status='not met']")).to_contain_text("to clear")
    tab.wait_for_url(lambda url: "search" not in url)
    tab.reload()
    driving.settle(tab)
    assert_routes(tab, FRAUD, sign * SCORES, sign)
    driving.open_panel(tab, "Use this threshold")
    routes = cutline.load(driving.download(tab, "Save decision file")).route(sign * SCORES)
    assert (np.asarray(routes) == "review").mean() == pytest.approx(shown(tab, "review_rate"), abs=5.1e-4)

    tab.evaluate("scrollTo(0, 0)")
    drag_handle(tab, "flag", -600 * sign)
    assert shown(tab, "threshold") == shown(tab, "clear") and shown(tab, "review_rate") == 0
    driving.click(tab, "Jump to best F1")
    assert sum(matrix(tab)) == len(DATA)


def test_the_lesson_on_a_band_drags_under_a_finger(serve, visit):
    tab = visit(serve() + "&lesson=grey-zone", **PHONE)
    flag, clear = shown(tab, "threshold"), shown(tab, "clear")
    driving.swipe(tab, driving.spot(tab, "scores", 0.45), driving.spot(tab, "scores", 0.35))
    driving.settle(tab)
    assert shown(tab, "threshold") == flag and shown(tab, "clear") < clear
    assert_routes(tab, *cutline.simulate(quality=0.5, samples=2000))
    tab.get_by_label("Quality").fill("1")
    expect(tab.locator("[data-watched=review_rate]")).to_have_text("0.0%")


def test_the_report_on_a_band_drags_and_prints_as_recorded(visit, tmp_path):
    band = evaluated(by="region", time="day").band(flag="precision >= 0.9", clear="npv >= 0.98")
    band.report(path := tmp_path / "band.html")
    tab = visit(path.as_uri(), offline=True)
    expect(tab.get_by_role("heading", level=1)).to_contain_text(f"clear when it is < {band.clear_point.threshold_text}")
    expect(tab.locator("[data-chart=time-npv] .plot")).to_be_attached()
    assert driving.violations(tab) == []
    tab.get_by_label("Clear", exact=True).fill("0.1")
    assert shown(tab, "clear") == 0.1
    assert_routes(tab, FRAUD, SCORES)
    assert tab.pdf(format="A4").startswith(b"%PDF")
    expect(tab.locator("[data-value=clear]")).to_have_text(band.clear_point.threshold_text)


def test_groups_are_listed_worst_first_and_each_opens(serve, visit, tmp_path):
    data = DATA.with_columns(region=pl.when(pl.int_range(1500) < 4).then(pl.lit("tiny")).otherwise("region"))
    ev = evaluated(data, by="region")
    tab, each = visit(serve(ev)), ev.best_each("f1")
    driving.click(tab, "Choose by goal")
    tab.get_by_label("Rule", exact=True).select_option("each")
    names = tab.get_by_role("group", name="Each group").get_by_role("button")
    expect(names).to_have_text(sorted(each, key=lambda name: each[name].f1))
    assert matrix(tab) == tuple(getattr(each["south"], cell) for cell in ("tp", "fp", "fn", "tn"))
    names.filter(has_text=MARKUP).click()
    driving.settle(tab)
    own = (data["region"] == MARKUP).to_numpy()
    assert matrix(tab) == count(FRAUD[own], SCORES[own] >= each[MARKUP].threshold)
    assert driving.violations(tab) == []

    tab.get_by_label("Threshold", exact=True).fill("0.9")
    expect(tab.locator("[data-part]")).to_contain_text("keep the chosen one")
    driving.assert_counts(tab, FRAUD[own], SCORES[own])
    driving.open_panel(tab, "Use this threshold")
    assert (
        cutline.load(driving.download(tab, "Save decision file")).to_dict()["rule"] == each.decision().to_dict()["rule"]
    )
    tab.get_by_label("Open the group").select_option("tiny")
    expect(tab.get_by_role("alert")).to_contain_text("too small")
    assert sum(matrix(tab)) == 4

    (saved := tmp_path / "each.html").write_bytes(driving.download(tab, "Save report").read_bytes())
    report = visit(saved.as_uri(), offline=True)
    for words in (*(point.threshold_text for point in each.values()), "too small", "worst group: south", "Approved by"):
        expect(report.locator("main")).to_contain_text(words)
    assert driving.violations(report) == []


def test_the_command_opens_several_labels(visit, tmp_path):
    frame = pl.DataFrame({"spam": FRAUD, "abuse": FRAUD[::-1], "p_spam": SCORES, "p_abuse": DATA["old"].reverse()})
    frame.write_csv(path := tmp_path / "labels.csv")
    pairs = ["--label", "spam", "--score", "p_spam", "--label", "abuse", "--score", "p_abuse"]
    command = [sys.executable, "-m", "cutline", "explore", path, *pairs, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            tab = visit(server.stdout.readline().strip())
            driving.assert_counts(tab, frame["abuse"], frame["p_abuse"])
            tab.get_by_label("Open the label").select_option("spam")
            driving.settle(tab)
            driving.assert_counts(tab, FRAUD, SCORES)
        finally:
            server.send_signal(signal.SIGINT)


def test_the_window_that_broke_is_named_and_drawn(serve, visit, tmp_path):
    data = DATA.with_columns(score=pl.col("score") * pl.when(pl.col("day") >= date(2026, 4, 20)).then(0.1).otherwise(1))
    ev = evaluated(data, time="day", every="week")
    tab = visit(serve(ev, choice=Choice(0.4, None, "recall >= 0.7")))
    driving.open_panel(tab, "Over time")
    ev.at(0.4, where="recall >= 0.7").report(path := tmp_path / "report.html")
    for view in (tab, visit(path.as_uri(), offline=True)):
        expect(view.locator("[data-status=broken]")).to_contain_text("2026-04-20")
        recall = view.locator("[data-chart=time-recall] .plot")
        expect(recall).to_contain_text("limit")
        heights = recall.locator("circle").evaluate_all("dots => dots.map((dot) => dot.cy.baseVal.value)")
        assert len(heights) == 8 and heights[-1] > max(heights[:-1]) + 50
    tab.get_by_label("Every", exact=True).select_option("month")
    expect(tab.locator("[data-chart=time-recall] circle")).to_have_count(2)
    assert driving.violations(tab) == []


def test_labels_on_alerts_alone_leave_only_the_rest_undefined(serve, visit, tmp_path):
    cut = np.sort(SCORES)[-200]
    ev = evaluated(
        DATA.with_columns(pl.when(pl.col("score") >= cut).then("outcome")), partly_labelled=True, volume=1500
    )
    ev.at(cut).report(tmp_path / "report.html")
    for tab in (visit(serve(ev)), visit((tmp_path / "report.html").as_uri())):
        assert shown(tab, "tp") == FRAUD[cut <= SCORES].sum()
        expect(tab.locator("[data-value=fn]")).to_have_text("–")
        expect(tab.get_by_text("their areas are undefined, as no score from")).to_be_visible()
        expect(tab.locator(".unlabelled").first).to_be_visible()

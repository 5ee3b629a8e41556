"""Lessons as links, and when their text stays."""

import pytest
from browser import driving
from browser.driving import LESSONS, PHONE, assert_counts, begin, brute_force, matrix, shown
from playwright.sync_api import expect

import cutline


def test_each_lesson_opens_on_its_sample_and_fits_a_small_projector(simulator):
    simulator.set_viewport_size({"width": 1280, "height": 720})
    simulator.add_style_tag(content='.cutline { font-family: "DejaVu Sans", Verdana !important }')  # the widest
    for lesson in LESSONS.values():
        begin(simulator, lesson["title"])
        expect(simulator.get_by_role("status")).to_contain_text(lesson["text"])
        assert_counts(simulator, *cutline.simulate(**lesson["query"]["source"]["simulation"]))
        for part in (".metrics", ".scores" if "review_rate" in lesson["watch"] else "[data-chart=roc]"):
            expect(simulator.locator(part)).to_be_in_viewport(ratio=0.999)
    begin(simulator, "Pure chance")
    driving.start_drag(simulator, to=0.55)
    line = simulator.locator(".scores .cut-line").bounding_box()
    assert line["x"] == pytest.approx(driving.spot(simulator, "scores", 0.55)[0], abs=6)
    assert driving.violations(simulator) == []


def test_a_lesson_and_its_scales_survive_reload_a_copy_and_back(simulator, visit):
    begin(simulator, "Accuracy lies")
    assert simulator.url.endswith("?token=secret&lesson=accuracy-lies")
    for button in ("Per class", "Logit"):
        driving.click(simulator, button)
    simulator.wait_for_url(lambda url: "axis=logit" in url)
    counts, copy = matrix(simulator), visit(simulator.url)
    begin(simulator, "Pure chance")
    for step in (simulator.go_back, simulator.reload):
        step()
        for tab in (simulator, copy):
            expect(tab.get_by_role("status")).to_contain_text("Accuracy lies")
            expect(tab.locator("[aria-pressed=true]")).to_have_text(["Per class", "Logit"])
            expect(tab.locator(".goal")).to_have_count(0)
            assert matrix(tab) == counts


def test_tuning_goes_on_after_a_click_and_the_text_goes_with_another_model(simulator):
    begin(simulator, "Tuning flatters")
    simulator.mouse.click(*driving.spot(simulator, "scores", 0.8))
    driving.click(simulator, "Regenerate")
    sample = cutline.simulate(quality=0.3, balance=0.2, samples=100, seed=1)
    assert matrix(simulator) == brute_force(*sample, lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn))
    expect(simulator.get_by_role("status")).to_contain_text("Tuning flatters")
    simulator.get_by_label("Quality").fill("0.9")
    expect(simulator.get_by_role("status")).to_have_count(0)

    simulator.route("**/api/view*", lambda route: route.fulfill(status=500, body="No answer."))
    begin(simulator, "Pure chance")
    expect(simulator.get_by_role("alert")).to_have_text("No answer.")
    expect(simulator.get_by_role("status")).to_have_count(0)


def test_the_dials_for_a_price_and_a_base_rate_move_what_the_text_says(simulator):
    begin(simulator, "Mistakes have prices")
    simulator.get_by_label("A miss costs").fill("1")
    driving.settle(simulator)
    sample = cutline.simulate(quality=0.4, samples=2000)
    assert matrix(simulator) == brute_force(*sample, lambda tp, fp, fn, tn: -fp - 10 * fn)
    expect(simulator.get_by_role("status")).to_contain_text("Mistakes have prices")

    begin(simulator, "A rarer world")
    recall = shown(simulator, "recall")
    simulator.get_by_label("Base rate").fill("-2")
    driving.settle(simulator)
    assert shown(simulator, "precision") < 0.1 and shown(simulator, "recall") == recall
    driving.click(simulator, "Jump to best F1")
    assert shown(simulator, "threshold") > 0.6
    expect(simulator.get_by_role("status")).to_contain_text("A rarer world")


def test_on_a_phone_every_lesson_shows_and_cause_stays_beside_effect(serve, visit):
    tab = visit(serve(), **PHONE)
    for link in tab.get_by_role("navigation").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=0.999)
    for lesson in LESSONS.values():
        begin(tab, lesson["title"])
        chart = "precision-recall" if "auc" in lesson["watch"] else "scores"
        watched = [f"[data-watched={name}]" for name in lesson["watch"]]
        for part in (".lesson", f"[data-chart={chart}]", *watched):
            expect(tab.locator(part)).to_be_in_viewport(ratio=0.999)
        expect(tab.locator(".dock").locator("input, button")).to_have_count(len(lesson["controls"]))
        expect(tab.locator(".dock")).to_be_in_viewport(ratio=0.999)
        assert shown(tab, lesson["watch"][-1], "watched") == shown(tab, lesson["watch"][-1])
        assert not driving.overflows(tab)
    assert driving.violations(tab) == []

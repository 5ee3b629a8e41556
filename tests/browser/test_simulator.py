import numpy as np
import pytest
from browser import driving
from browser.driving import assert_counts, brute_force, count, matrix, shown
from playwright.sync_api import expect
from sklearn.metrics import average_precision_score, matthews_corrcoef, roc_auc_score

import cutline

LABELS, SCORES = cutline.simulate()


def test_opens_on_the_default_sample(simulator):
    tp, fp, fn, tn = count(LABELS, SCORES >= 0.5)
    expected = {
        "threshold": 0.5,
        "accuracy": (tp + tn) / 500,
        "precision": tp / (tp + fp),
        "recall": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": matthews_corrcoef(LABELS, SCORES >= 0.5),
        "auc": roc_auc_score(LABELS, SCORES),
        "average_precision": average_precision_score(LABELS, SCORES),
    }
    driving.open_panel(simulator, "More metrics")
    assert matrix(simulator) == (tp, fp, fn, tn)
    assert {name: shown(simulator, name) for name in expected} == pytest.approx(expected, abs=5.1e-4)
    assert shown(simulator, "recall", "truth") == pytest.approx(0.885, abs=1e-3)  # the normal CDF at 1.2
    expect(simulator.locator(".metrics")).to_contain_text(f"{tp} + {fp}")


def test_numbers_and_dots_follow_a_drag_without_asking_python(simulator):
    simulator.route("**/api/*", lambda route: None)
    driving.start_drag(simulator, to=0.65)
    assert shown(simulator, "threshold") > 0.6
    assert_counts(simulator, LABELS, SCORES)
    dots = [simulator.locator(f"[data-dots={cell}]").get_attribute("d").count("M") for cell in ("tp", "fp", "fn", "tn")]
    assert tuple(dots) == matrix(simulator)


def test_slider_keyboard_and_typing_move_the_threshold(simulator):
    slider = simulator.get_by_label("Threshold")
    slider.fill("0.3")
    slider.press("ArrowRight")
    slider.press("Shift+ArrowRight")
    assert shown(simulator, "threshold") == 0.311
    assert_counts(simulator, LABELS, SCORES)
    driving.enter(simulator, "Type an exact value", "0.61234")
    assert matrix(simulator) == count(LABELS, SCORES >= 0.61234)


@pytest.mark.parametrize("chart", ["roc", "precision-recall", "trade-off"])
def test_clicking_a_curve_moves_the_threshold(simulator, chart):
    simulator.mouse.click(*driving.spot(simulator, chart, 0.4, 0.15))
    assert shown(simulator, "threshold") != 0.5
    assert_counts(simulator, LABELS, SCORES)


def test_bad_text_is_refused_and_the_numbers_stay_true(simulator):
    driving.enter(simulator, "Type an exact value", "high")
    expect(simulator.get_by_role("alert")).to_contain_text("'high'")
    expect(simulator.get_by_label("Type an exact value")).to_have_value("0.5")
    assert_counts(simulator, LABELS, SCORES)


def test_undefined_precision_is_a_dash_with_its_reason(simulator):
    simulator.get_by_label("Threshold").fill("1")
    expect(simulator.locator("[data-value=precision]")).to_have_text("–")
    expect(simulator.locator(".metrics")).to_contain_text("nothing is flagged")


def test_jump_finds_the_best_f1_and_validates_it_unasked(simulator):
    driving.click(simulator, "Jump to best F1")
    assert matrix(simulator) == brute_force(LABELS, SCORES, lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn))
    assert_counts(simulator, LABELS, SCORES)
    assert shown(simulator, "f1", "expected") < shown(simulator, "f1")
    simulator.get_by_label("Threshold").fill("0.7")
    expect(simulator.locator("[data-expected]")).to_have_count(0)


def test_settings_change_the_sample_and_live_in_the_address(simulator):
    for label, value in {"Quality": "0.35", "Balance": "0.2", "Samples": "4", "Threshold": "0.55"}.items():
        simulator.get_by_label(label).fill(value)
    driving.click(simulator, "Regenerate")
    expected = cutline.simulate(quality=0.35, balance=0.2, samples=10_000, seed=1)
    assert_counts(simulator, *expected)
    simulator.wait_for_url(lambda url: "seed=1" in url)
    simulator.reload()
    driving.settle(simulator)
    assert shown(simulator, "threshold") == 0.55
    assert_counts(simulator, *expected)


def test_a_damaged_address_opens_the_default_and_says_so(serve, visit):
    tab = visit(serve() + "&quality=7&samples=1e12")
    expect(tab.get_by_role("alert")).to_contain_text("could not be restored")
    assert_counts(tab, LABELS, SCORES)


def test_odd_settings_are_told_as_they_are(serve, visit):
    address = serve()
    tab = visit(address + "&quality=1&balance=0.001&samples=100&threshold=0.02")
    expect(tab.locator(".simulator")).to_contain_text("0.1% positive")
    expect(tab.locator("[data-truth=recall]")).to_have_text(">99.9999%")
    expect(tab.locator(".warning").first).to_contain_text("no positives")
    driving.click(tab, "Jump to best F1")
    expect(tab.get_by_role("alert")).to_contain_text("no positives to catch")
    assert shown(tab, "threshold") == 0.02
    expect(visit(address + "&quality=high").get_by_role("alert")).to_contain_text("must be a number, but is “high”")


def test_axes_and_bar_heights_redraw_and_still_count_exactly(simulator):
    pictures = set()
    for button in ("Counts", "Per class", "Log counts", "Log", "Logit"):
        simulator.get_by_role("button", name=button, exact=True).click()
        pictures.add(simulator.locator(".bars").first.get_attribute("d"))
    assert len(pictures) == 5
    driving.start_drag(simulator, to=0.6)
    assert_counts(simulator, LABELS, SCORES)


def test_charts_download_as_svg_and_png(simulator):
    picture = driving.download(simulator, "Download the scores chart as SVG").read_text("utf-8")
    assert "Actual positives" in picture
    assert "var(--" not in picture
    png = driving.download(simulator, "Download the roc chart as PNG").read_bytes()
    assert png.startswith(b"\x89PNG")
    assert np.frombuffer(png[16:24], ">u4").min() > 600


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_first_screen_fits_and_is_accessible(serve, visit, scheme):
    tab = visit(serve(), color_scheme=scheme)
    for part in (".scores", ".matrix", ".metrics", "[data-chart=roc]", "[data-chart=precision-recall]"):
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.999)
    driving.open_panel(tab, "Guide")
    tab.get_by_role("button", name="Jump to best F1").hover()
    assert driving.violations(tab) == []

"""Real data on the page: odd scores, dropped files and the rows behind a cell."""

import numpy as np
import polars as pl
from browser import driving
from browser.driving import MARKUP, assert_counts, count, matrix, payments, shown
from playwright.sync_api import expect

import cutline

RANDOM = np.random.default_rng(1)
LABELS = RANDOM.random(50_000) < 0.02
SIGNAL = RANDOM.normal(size=len(LABELS)) + 2 * LABELS


def test_piled_up_float32_scores_open_on_a_stretched_axis(serve, visit):
    scores = (1 / (1 + np.exp(9 - 2.5 * SIGNAL))).astype(np.float32)
    tab = visit(serve(cutline.evaluate(LABELS, scores)))
    for button in ("Logit", "Per class"):
        expect(tab.get_by_role("button", name=button)).to_have_attribute("aria-pressed", "true")
    driving.start_drag(tab, to=0.3)
    assert shown(tab, "threshold") < 0.01
    assert_counts(tab, LABELS, scores)


def test_lower_can_be_positive_and_scores_need_not_be_probabilities(serve, visit):
    scores = (700 - 40 * SIGNAL).astype(np.int16)
    tab = visit(serve(cutline.evaluate(LABELS, scores, lower_is_positive=True)))
    tab.get_by_label("Threshold").fill("640")
    assert matrix(tab) == count(LABELS, scores <= 640)
    expect(tab.locator(".scores h2")).to_contain_text("≤ 640")
    driving.open_panel(tab, "Is the score a probability?")
    expect(tab.locator("[data-chart=gain] .plot")).to_be_visible()
    expect(tab.locator("[data-chart=reliability]")).to_have_count(0)


def test_integers_past_two_to_the_53_stay_exact(serve, visit):
    tab = visit(serve(cutline.evaluate([0, 0, 1, 1], 2**60 + np.arange(4))))
    expect(tab.locator("[data-value=threshold]")).to_have_text(str(2**60 + 2))
    driving.enter(tab, "Type an exact value", str(2**60 + 1))
    assert matrix(tab) == (2, 1, 0, 1)


def test_one_class_and_one_score_still_give_a_matrix(serve, visit):
    tab = visit(serve(cutline.evaluate([1, 1, 1], [7.5, 7.5, 7.5])))
    assert matrix(tab) == (3, 0, 0, 0)
    expect(tab.locator("[data-value=auc]")).to_have_text("–")


def test_long_names_fit_and_halves_round_as_in_python(serve, visit):
    name = "long_name_" * 30
    data = pl.DataFrame({"y": [1] * 21 + [0] * 59, name: np.arange(80.0), f"by_{name}": ["a", "b"] * 40})
    tab = visit(serve(cutline.evaluate("y", name, data=data, by=f"by_{name}")))
    assert not driving.overflows(tab)
    expect(tab.locator("header")).to_contain_text(f"base rate {21 / 80:.1%}")


def drop(tab, name, text):
    files = tab.evaluate_handle(
        "([name, text]) => { const data = new DataTransfer(); data.items.add(new File([text], name)); return data; }",
        [name, text],
    )
    tab.locator(".scores").dispatch_event("drop", {"dataTransfer": files})


def test_a_dropped_file_is_previewed_explored_and_its_rows_exported(simulator):
    data = payments()
    drop(simulator, "march.csv", data.write_csv())
    expect(simulator.get_by_role("group", name="Preview")).to_contain_text("=payment-0")
    simulator.get_by_label("Label column").select_option("outcome")
    simulator.get_by_label("Score column").select_option("score")
    simulator.get_by_role("button", name="Explore").click()
    expect(simulator.get_by_role("dialog").get_by_role("alert")).to_contain_text("fraud")
    assert driving.violations(simulator) == []
    simulator.get_by_label("Positive class").select_option("fraud")
    simulator.get_by_role("button", name="Explore").click()
    expect(simulator.locator("header")).to_contain_text("march.csv")
    simulator.get_by_label("Threshold").fill("0.4")
    simulator.wait_for_url(lambda url: "threshold=0.4" in url and "search" not in url)
    simulator.reload()
    driving.settle(simulator)
    assert_counts(simulator, data["outcome"] == "fraud", data["score"])

    false_alarms = data.filter(pl.col("outcome") == "fine", pl.col("score") >= 0.4).sort("score")
    driving.click(simulator, "False positives")
    rows = simulator.get_by_role("group", name="Rows").locator("tbody tr")
    expect(rows.first).to_contain_text(false_alarms["id"][0])
    expect(rows.filter(has_text=MARKUP).first).to_be_attached()
    driving.click(simulator, "Most confident")
    expect(rows.first).to_contain_text(false_alarms["id"][-1])
    exported = pl.read_csv(driving.download(simulator, "Download CSV"))
    assert exported["id"].to_list() == [f"'{name}" for name in false_alarms["id"].reverse()]


def test_what_an_error_asks_for_can_be_given_and_back_leaves_the_file(simulator):
    drop(simulator, "three.csv", "y,s\nbad,0.9\nbad,0.4\ngood,0.5\ngood,n.a\nunsure,0.7\n")
    for label, value in {"Label column": "y", "Score column": "s", "Positive class": "bad"}.items():
        simulator.get_by_label(label).select_option(value)
    simulator.get_by_label("Negative class").select_option("good")
    simulator.get_by_label("Marker for missing").fill("n.a")
    simulator.get_by_label("Drop missing").check()
    simulator.get_by_role("button", name="Explore").click()
    expect(simulator.locator("[data-value=rows]")).to_have_text("3")
    simulator.wait_for_url(lambda url: "dataset=" in url)
    simulator.go_back()
    expect(simulator.get_by_label("Quality")).to_be_visible()


def test_bad_files_get_an_error_in_place(serve, visit):
    tab = visit(serve(upload_limit=2000))
    for content, message in ((b"", "empty"), (b"1,0.5\n" * 500, "takes up to 2 kB")):
        tab.locator("input[type=file]").set_input_files({"name": "bad.csv", "mimeType": "text/csv", "buffer": content})
        expect(tab.get_by_role("dialog").get_by_role("alert")).to_contain_text(message)
        driving.click(tab, "Close")
    assert_counts(tab, *cutline.simulate())


def drop_paths(tab, *paths):
    session, data = tab.context.new_cdp_session(tab), {"items": [], "files": list(map(str, paths))}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent", {"type": kind, "x": 90, "y": 400, "data": data | {"dragOperationsMask": 1}}
        )


def test_no_drop_is_passed_over_in_silence(simulator, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    for path in (first, second):
        path.write_text(f"label,{path.stem}_score\n1,0.9\n0,0.2\n")
    for paths, words in (([tmp_path], "this is a folder"), ([first, second], "2 were dropped")):
        drop_paths(simulator, *paths)
        expect(simulator.get_by_role("alert")).to_contain_text(words)
    for path in (first, second):
        drop_paths(simulator, path)
        expect(simulator.get_by_role("group", name="Preview")).to_contain_text(f"{path.stem}_score")


def test_one_cells_rows_never_stand_under_anothers_title(simulator):
    driving.click(simulator, "True positives")
    expect(simulator.get_by_role("group", name="Rows")).to_be_visible()
    driving.click(simulator, "Close")
    simulator.route("**/api/cases*", lambda route: None)
    driving.click(simulator, "False negatives")
    expect(simulator.get_by_role("dialog")).to_contain_text("Counting")
    expect(simulator.get_by_role("group", name="Rows")).to_have_count(0)

"""A goal or a reading of the data that is wrong can be put right on the page."""

import polars as pl
import pytest
from browser import driving
from browser.driving import assert_counts, brute_force, count, matrix, payments, shown
from playwright.sync_api import expect

import cutline
from cutline.policy.choice import Choice

DATA = payments().with_columns(safety=1 - pl.col("old"))
FRAUD, SCORES = (DATA["outcome"] == "fraud").to_numpy(), DATA["score"].to_numpy()


@pytest.mark.parametrize(
    ("choice", "words", "field", "remedy"),
    [
        (Choice(None, cutline.Cost(fp=5, fn="amout")), "amout", "Cost of a miss", "amount"),
        (Choice(None, "recall", "alerts_per_day <= 200"), "needs “Cases a day”", "Cases a day", "1500"),
    ],
)
def test_a_goal_that_cannot_be_used_opens_in_its_form(serve, visit, choice, words, field, remedy):
    tab = visit(serve(cutline.evaluate("outcome", "score", data=DATA, positive="fraud"), choice=choice))
    expect(tab.get_by_role("alert")).to_contain_text(words)
    assert matrix(tab) == brute_force(FRAUD, SCORES, lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn))
    before = matrix(tab)
    driving.enter(tab, field, remedy)
    expect(tab.get_by_role("alert")).to_have_count(0)
    assert matrix(tab) != before
    assert_counts(tab, FRAUD, SCORES)


def explore(tab):
    tab.get_by_role("button", name="Explore").click()
    expect(tab.get_by_role("dialog")).to_have_count(0)
    driving.settle(tab)


@pytest.mark.parametrize("is_file", [True, False])
def test_columns_class_and_direction_change_and_the_goal_stays(serve, visit, tmp_path, is_file):
    DATA.write_csv(path := tmp_path / "payments.csv")
    ev = cutline.evaluate("outcome", "score", data=path if is_file else DATA, positive="fraud", rivals=["safety"])
    address = serve(ev, choice=Choice(None, "precision", "recall >= 0.9"))
    tab, other = visit(address), visit(address)
    opening = matrix(tab)
    expect(tab.locator(".warning").first).to_contain_text("For 'safety': AUC is")
    driving.click(tab, "Change how it is read")
    tab.get_by_text("What these options mean").click()
    expect(tab.get_by_text("A row is still one observation")).to_be_visible()
    tab.get_by_role("group", name="Model safety").get_by_label("Points the other way").check()
    assert driving.violations(tab) == []
    explore(tab)
    expect(tab.get_by_text("worse than chance")).to_have_count(0)
    assert matrix(tab) == opening

    driving.click(tab, "Columns")
    expect(tab.get_by_role("group", name="Model safety").get_by_label("Points the other way")).to_be_checked()
    tab.get_by_label("Positive class").select_option("fine")
    tab.get_by_label("Score column").select_option("old")
    tab.get_by_label("Lower is positive").check()
    explore(tab)
    assert matrix(tab) == count(~FRAUD, DATA["old"].to_numpy() <= shown(tab, "threshold"))
    assert shown(tab, "recall") >= 0.9
    expect(tab.get_by_label("Constraint 1 bound")).to_have_value("0.9")

    driving.click(other, "Jump to best F1")
    assert_counts(other, FRAUD, SCORES)
    tab.go_back()
    expect(tab.locator("header")).to_contain_text("positive is “fraud”")


def test_with_arrays_a_warning_names_the_keyword(serve, visit):
    tab = visit(serve(cutline.evaluate(FRAUD, -SCORES)))
    expect(tab.locator(".warning").first).to_contain_text("`lower_is_positive`")
    expect(tab.get_by_role("button", name="Columns")).to_have_count(0)

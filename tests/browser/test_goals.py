import math
import re

import numpy as np
import pytest
from browser import driving
from browser.driving import MARKUP, assert_counts, brute_force, count, matrix, payments, shown
from playwright.sync_api import expect
from sklearn.metrics import brier_score_loss, roc_auc_score

import cutline

DATA = payments()
FRAUD, SCORES = (DATA["outcome"] == "fraud").to_numpy(), DATA["score"].to_numpy()


@pytest.fixture
def tab(serve, visit, tmp_path):
    path = tmp_path / "payments.csv"
    DATA.write_csv(path)
    models = [cutline.evaluate("outcome", name, data=path, positive="fraud", by="region") for name in ("score", "old")]
    tab = visit(serve(*models))
    driving.click(tab, "Choose by goal")
    return tab


def aim_for_recall(tab):
    driving.click(tab, "Add a constraint")
    tab.get_by_label("Aim for").select_option("recall")
    driving.enter(tab, "Constraint 1 bound", "0.7")


def test_a_constraint_moves_the_threshold_and_shades_what_qualifies(tab):
    aim_for_recall(tab)
    assert matrix(tab) == brute_force(FRAUD, SCORES, lambda tp, fp, fn, tn: tp * (tp / (tp + fp) >= 0.7))
    shade = tab.locator("[data-chart=scores] .qualifying").first
    expect(shade).to_be_visible()
    expect(tab.locator("[data-status='not proved']")).to_be_visible()
    expect(tab.locator("[data-validation]")).to_be_visible()

    tab.get_by_label("Threshold").fill("0.1")
    expect(tab.locator("[data-status='not met']")).to_be_visible()
    expect(shade).to_be_visible()
    driving.click(tab, "Jump to the goal")
    assert shown(tab, "precision") >= 0.7
    driving.click(tab, "Remove constraint 1")
    expect(tab.locator(".qualifying")).to_have_count(0)


@pytest.mark.parametrize("option", ["Guarantee with 95% confidence", "In every group"])
def test_stricter_constraints_raise_the_threshold(tab, option):
    aim_for_recall(tab)
    plain = shown(tab, "threshold")
    tab.get_by_label(option).check()
    driving.settle(tab)
    assert shown(tab, "threshold") > plain
    expect(tab.get_by_text("Shaded thresholds")).to_contain_text("are proved" if "Guarantee" in option else "meet")
    assert_counts(tab, FRAUD, SCORES)


def test_constraints_that_cannot_be_met_are_explained(tab):
    aim_for_recall(tab)
    driving.click(tab, "Add a constraint")
    driving.enter(tab, "Constraint 2 bound", "0.99")
    expect(tab.get_by_role("alert")).to_contain_text("No threshold")
    assert_counts(tab, FRAUD, SCORES)


def test_costs_can_be_numbers_or_columns(tab):
    tab.get_by_label("Aim for").select_option("cost")
    for label, value in {"Cost of a false alarm": "5", "Cost of a catch": "5", "Cost of a miss": "amount"}.items():
        driving.enter(tab, label, value)
    amounts = DATA["amount"].to_numpy()
    lowest = min(5 * (cut <= SCORES).sum() + amounts[FRAUD & (cut > SCORES)].sum() for cut in SCORES)
    assert shown(tab, "cost") == pytest.approx(lowest / len(DATA), abs=5.1e-3)
    expect(tab.locator("[data-chart=cost] .qualifying")).to_be_visible()
    driving.enter(tab, "Cost of a miss", "amuont")
    expect(tab.get_by_role("alert")).to_contain_text("amount")


def test_base_rate_and_capacity_give_what_production_will_see(tab):
    driving.enter(tab, "Base rate in production", "0.5%")
    driving.enter(tab, "Cases a day", "50 000")
    aim_for_recall(tab)
    tab.get_by_label("Constraint 1 metric").select_option("alerts_per_day")
    expect(tab.get_by_label("Constraint 1 direction")).to_have_value("<=")
    driving.enter(tab, "Constraint 1 bound", "1,200")
    expect(tab.get_by_role("alert")).to_have_count(0)
    driving.enter(tab, "Constraint 1 bound", "400")
    tp, fp, fn, tn = count(FRAUD, shown(tab, "threshold") <= SCORES)
    caught, false_alarms = 250 * tp / (tp + fn), 49_750 * fp / (fp + tn)
    assert 250 < caught + false_alarms <= 400
    assert math.isclose(float(tab.locator("[data-alerts]").inner_text()), caught + false_alarms, abs_tol=0.06)
    assert shown(tab, "precision") == pytest.approx(caught / (caught + false_alarms), abs=1e-3)


def test_the_python_call_and_the_decision_file_reproduce_the_choice(tab, tmp_path):
    aim_for_recall(tab)
    driving.open_panel(tab, "Use this threshold")
    namespace = {}
    exec(tab.locator("[data-recipe=Python]").inner_text(), namespace)
    point = next(value for value in namespace.values() if isinstance(value, cutline.OperatingPoint))
    assert (point.tp, point.fp, point.fn, point.tn) == matrix(tab)
    expect(tab.locator("[data-recipe=Command]")).to_contain_text("--best recall")
    assert cutline.load(driving.download(tab, "Save decision file")).threshold == point.threshold


def test_groups_come_worst_first_and_their_names_stay_text(tab):
    tab.get_by_label("Threshold").fill("0.5")
    driving.open_panel(tab, "Groups")
    expect(tab.get_by_text("at threshold 0.5,")).to_be_visible()
    rows = tab.get_by_role("group", name="Groups").locator("tbody tr")
    south = (DATA["region"] == "south").to_numpy()
    tp, fp, fn, tn = count(FRAUD[south], SCORES[south] >= 0.5)
    cells = rows.first.locator("td").all_inner_texts()
    assert [cells[0], *cells[-5:]] == ["south", *map(str, (south.sum(), tp, fn, fp, tn))]
    expect(rows.filter(has_text=MARKUP)).to_have_count(1)


def test_models_overlay_match_and_swap(tab):
    expect(tab.locator("[data-chart=roc]")).to_contain_text("old")
    driving.open_panel(tab, "Models")
    tab.get_by_label("Match on").select_option("recall")
    old = DATA["old"].to_numpy()
    matched = np.sort(old[FRAUD])[-int(shown(tab, "tp"))]
    tp, fp, _, _ = count(FRAUD, (old >= matched) & (shown(tab, "threshold") > SCORES))
    expect(tab.get_by_role("group", name="Models")).to_contain_text(f"Newly flagged: {tp} positive, {fp} negative")
    tab.get_by_role("combobox", name="Model").select_option(label="old")
    driving.settle(tab)
    assert shown(tab, "auc") == pytest.approx(roc_auc_score(FRAUD, old), abs=5.1e-4)
    assert_counts(tab, FRAUD, old)


def test_every_panel_opens_and_is_accessible(tab):
    aim_for_recall(tab)
    for title in ("More metrics", "Groups", "Models", "Is the score a probability?", "Use this threshold"):
        driving.open_panel(tab, title)
    expect(tab.locator(".facts div", has_text="Brier")).to_contain_text(f"{brier_score_loss(FRAUD, SCORES):.3f}"[:4])
    expect(tab.locator("[data-chart=decision-curve] .plot")).to_be_visible()
    expect(tab.locator(".waiting, .stale")).to_have_count(0)
    assert driving.violations(tab) == []


def test_counts_and_money_can_be_constraints(tab):
    aim_for_recall(tab)
    tab.get_by_label("Constraint 1 metric").select_option("fp")
    driving.enter(tab, "Constraint 1 bound", "10")
    assert matrix(tab) == brute_force(FRAUD, SCORES, lambda tp, fp, fn, tn: tp * (fp <= 10))
    expect(tab.locator("[data-validation]")).to_contain_text("reaches with false positives at most 10 is")
    tab.get_by_label("Constraint 1 metric").select_option("savings")
    driving.enter(tab, "Constraint 1 bound", "0")
    expect(tab.get_by_text("Savings at least 0 a case:")).to_be_visible()
    expect(tab.locator("[data-validation]")).to_contain_text("The 95% interval of the cost is")


def test_with_a_volume_every_count_is_a_days_or_says_that_it_is_rows(tab):
    expect(tab.locator("[data-scale]")).to_have_text("Counts are rows.")
    driving.enter(tab, "Base rate in production", "0.5%")
    expect(tab.locator("[data-scale]")).to_contain_text("rescaled to a base rate of 0.50%")
    driving.enter(tab, "Cases a day", "50,000")
    expect(tab.locator("[data-scale]")).to_have_text("Counts are for a day of 50,000 cases.")
    tab.get_by_label("Threshold").fill("0.5")
    driving.settle(tab)
    a_day = np.array([250 / FRAUD.sum(), 49_750 / (~FRAUD).sum()] * 2)
    rows = count(FRAUD, SCORES >= 0.5)
    assert matrix(tab) == pytest.approx(rows * a_day, abs=0.51)

    driving.open_panel(tab, "Models")
    models = tab.get_by_role("group", name="Models")
    expect(models).to_contain_text("for a day")
    newly = (DATA["old"].to_numpy() >= float(re.findall(r"At ([\d.]+):", models.inner_text())[1])) & (SCORES < 0.5)
    said = re.search(r"Newly flagged: (\S+) positive (\S+) negative", models.inner_text().replace(",", ""))
    assert list(map(float, said.groups())) == pytest.approx((count(FRAUD, newly) * a_day)[:2], abs=0.51)
    driving.click(tab, "False positives")
    expect(tab.get_by_role("dialog")).to_contain_text(
        f"of {rows[1]} rows. In the matrix they count as {shown(tab, 'fp'):,.0f}. Counts are for a day"
    )


def test_a_limit_on_a_count_starts_from_the_whole_datas_even_with_a_volume(tab):
    aim_for_recall(tab)
    false_positives = matrix(tab)[1]
    driving.enter(tab, "Cases a day", "5,000,000")
    tab.get_by_label("Constraint 1 metric").select_option("fp")
    assert float(tab.get_by_label("Constraint 1 bound").input_value()) == pytest.approx(false_positives, rel=0.05)

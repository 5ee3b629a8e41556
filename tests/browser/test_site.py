"""The static site. If Python fails there, the simulator's path may import more than NumPy and msgspec, start a thread,
or use an int64 array where wasm32 wants an intp."""

import base64
import csv
import gzip
import hashlib
import json
import re
import shutil

import numpy as np
import pytest
from browser.driving import (
    LESSONS,
    PHONE,
    assert_counts,
    begin,
    click,
    download,
    matrix,
    open_panel,
    overflows,
    settle,
    shown,
    start_drag,
    violations,
)
from browser.hosting import FOLDER, build, hosted, recorded_in
from playwright.sync_api import expect

import cutline
from cutline.errors import InputError
from cutline.hosts.workspace import Workspace
from cutline.present.spelling import for_the_page

pytestmark = pytest.mark.slow

KEEP_WORKER = """window.Worker = class extends Worker {
  constructor(...all) { super(...all); window.python = this; }
}"""
ASK = """([view, parameters]) => new Promise((resolve, reject) => {
  python.addEventListener("message", ({ data }) => data.id === 0 && resolve(data.json));
  python.addEventListener("error", ({ message }) => reject(message));
  python.postMessage({ id: 0, view, parameters });
})"""
ROWS = {"cell": "fp", "nearest": True}
EVERY_VIEW = "view validation diagnostics models cases cases_file decision_file report_file"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(tmp_path_factory.mktemp("site"))


@pytest.fixture
def host(site):
    with hosted(site) as host:
        yield host


def python_is(tab, stage):
    expect(tab.locator(".cutline")).not_to_have_attribute("data-python", re.compile("downloading|starting"))
    assert tab.locator(".cutline").get_attribute("data-python") == stage, tab.locator(".python").inner_text()


@pytest.fixture(scope="module")
def ask_site(chromium, site):
    """Put a question to the worker of the site as it is shipped."""
    with hosted(site) as host, chromium.new_page() as tab:
        tab.add_init_script(KEEP_WORKER)
        tab.goto(host.url)
        settle(tab)
        python_is(tab, "ready")
        yield lambda view, parameters: json.loads(tab.evaluate(ASK, [view, json.dumps(parameters)]))


def ask_package(view, parameters, workspace=Workspace()):  # noqa: B008
    try:
        return {"answer": json.loads(workspace.answer(view, parameters))}
    except InputError as error:
        return {"error": for_the_page(error)}


def assert_same(found, wanted, where):
    """Words, counts and thresholds are equal. Other figures may differ as two maths libraries do."""
    if isinstance(wanted, dict) and wanted.keys() == {"texts", "columns"}:
        assert found["texts"] == wanted["texts"] and found["columns"].keys() == wanted["columns"].keys(), where
        for name in wanted["columns"]:
            columns = (np.frombuffer(base64.b64decode(each["columns"][name])) for each in (found, wanted))
            np.testing.assert_allclose(*columns, rtol=1e-9, atol=1e-14, err_msg=f"{where}.{name}")
    elif isinstance(wanted, dict):
        assert found.keys() == wanted.keys(), f"{where}: {found.get('error')}"
        for key in wanted:
            assert_same(found[key], wanted[key], f"{where}.{key}")
    elif isinstance(wanted, list):
        assert len(found) == len(wanted), where
        for index, pair in enumerate(zip(found, wanted, strict=True) if found != wanted else ()):
            assert_same(*pair, f"{where}[{index}]")
    else:
        assert found == (pytest.approx(wanted, rel=1e-9, abs=1e-14) if isinstance(wanted, float) else wanted), where


def compare(ask_site, query, views):
    """Returns the views that both refused."""
    refused = []
    parameters = query | ROWS | {"scene": True, "insist": True, "match": "flag_rate"}
    for view in views.split():
        replies = [ask(view, parameters) for ask in (ask_site, ask_package)]
        refused += [view] * ("error" in replies[1])
        if opener := {"report_file": recorded_in, "decision_file": json.loads}.get(view):
            replies = [opener(reply["answer"]) if "answer" in reply else reply for reply in replies]
        assert_same(*replies, view)
    return refused


def query_for(objective="f1", where=(), guarantee=None, prevalence="", volume="", **simulation):
    query = ask_package("start", {})["answer"]["query"]
    query["source"] |= {"prevalence": prevalence, "volume": volume}
    query["source"]["simulation"] |= {"seed": 3, **simulation}
    limits = [dict(zip(("metric", "operator", "bound"), limit.split(), strict=True)) for limit in where]
    query["goal"] |= {"objective": objective, "where": limits, "guarantee": guarantee}
    return query | {"search": True}


def test_every_lesson_has_the_numbers_of_the_package(ask_site, host):
    questions = list(map(json.loads, host.manifest["counted"]))
    assert [view for view, _ in questions].count("view") == len(LESSONS) + 1
    for view, query in questions:
        assert compare(ask_site, query, view) == []


def test_every_goal_has_the_numbers_of_the_package(ask_site):
    goals = [metric["name"] for metric in ask_package("start", {})["answer"]["metrics"] if metric["can_be_goal"]]
    for goal in goals:
        query = query_for(goal, ["flag_rate >= 0.1", "flag_rate <= 0.9"], samples=60)
        assert compare(ask_site, query, "view") == []


@pytest.mark.parametrize(
    ("settings", "views"),
    [
        ({}, EVERY_VIEW),
        ({"objective": "cost", "prevalence": "1%", "volume": "5000"}, "validation report_file"),
        ({"objective": "recall", "where": ["precision >= 0.9"], "guarantee": 0.95}, "validation report_file"),
        ({"objective": "precision", "where": ["recall >= 0.9", "fpr <= 0.3"], "guarantee": 0.99}, "view"),
        ({"where": ["alerts_per_day <= 90"], "guarantee": 0.95, "prevalence": "0.02", "volume": "1000"}, "view"),
        ({"balance": 0.01, "samples": 5}, EVERY_VIEW),
        ({"samples": 45_000, "seed": 2**40}, "validation"),
        ({"samples": 1_000_000, "where": ["precision >= 0.9"], "guarantee": 0.95}, "view diagnostics cases"),
    ],
    ids=str,
)
def test_goals_guarantees_and_files_are_those_of_the_package(ask_site, settings, views):
    assert compare(ask_site, query_for(**settings), views) == []


def test_what_the_package_refuses_is_refused_in_the_same_words(ask_site):
    beyond_reach = query_for(where=["precision >= 0.999"], guarantee=0.95)
    assert compare(ask_site, beyond_reach, "view report_file") == ["report_file"]
    assert compare(ask_site, query_for(quality=2), "view") == ["view"]


def test_the_page_and_its_lessons_work_before_python_and_honour_a_control_after(host, visit):
    host.gate.clear()
    tab = visit(host.url, **PHONE)
    assert host.sent < 1_500_000 and not overflows(tab) and violations(tab) == []
    expect(tab.get_by_role("progressbar", name="Downloading Python")).to_be_in_viewport()
    start_drag(tab, 0.7)
    tab.mouse.up()
    assert shown(tab, "threshold") > 0.6
    assert_counts(tab, *cutline.simulate())

    expect(tab.locator(".python")).to_contain_text("Waiting for Python")
    expect(tab.locator(".card.numbers")).to_have_css("opacity", "1")
    for lesson in LESSONS.values():
        begin(tab, lesson["title"])
        expect(tab.locator(".notice.lesson")).to_contain_text(lesson["title"])
        assert_counts(tab, *cutline.simulate(**lesson["query"]["source"]["simulation"]))
    begin(tab, "Tuning flatters")
    expect(tab.locator("[data-expected=f1]")).to_be_attached()

    tab.get_by_role("button", name="Regenerate").click()
    tab.get_by_label("Quality").fill("0.9")
    expect(tab.locator(".card.numbers")).to_have_css("opacity", "0.35")
    host.gate.set()
    python_is(tab, "ready")
    settle(tab)
    assert_counts(tab, *cutline.simulate(0.9, 0.2, 100, seed=1))
    expect(tab.locator(".card.numbers")).to_have_css("opacity", "1")
    expect(tab.get_by_role("progressbar")).to_have_count(0)
    expect(tab.get_by_role("alert")).to_have_count(0)
    assert host.sent < 15_000_000 and all(path.startswith(FOLDER) for path in host.asked)


def test_rows_files_and_a_second_visit(host, visit, tmp_path):
    tab = visit(host.url + "?quality=0.4&seed=7&threshold=0.6")
    assert_counts(tab, *cutline.simulate(0.4, seed=7))
    click(tab, "Jump to best F1")
    best = cutline.evaluate(*cutline.simulate(0.4, seed=7)).best("f1")
    assert matrix(tab) == tuple(best.counts)
    open_panel(tab, "Is the score a probability?")
    expect(tab.locator(".panel .facts")).to_be_visible()

    report = shutil.copy(download(tab, "Save report"), tmp_path / "report.html")
    assert matrix(visit(report.as_uri())) == tuple(best.counts)
    tab.locator("button", has=tab.locator("[data-value=fn]")).click()
    expect(tab.get_by_role("dialog").locator("tbody tr")).to_have_count(min(50, best.counts.fn))
    rows = csv.DictReader(download(tab, "Download CSV").read_text("utf-8-sig").splitlines())
    assert [float(row["score"]) for row in rows] == best.cases("fn", limit=None)["score"].to_list()
    click(tab, "Close")

    click(tab, "Open a file")
    expect(tab.get_by_role("dialog")).to_contain_text(f"pip install {host.url}cutline-{cutline.__version__}-")

    python_is(tab, "ready")
    host.asked.clear()
    python_is(visit(host.url + "?quality=0.5"), "ready")
    assert [path for path in host.asked if "?" not in path] == []


def test_a_failed_load_says_so_and_a_reload_replaces_damaged_files(host, visit):
    host.spoil = lambda content: content[:-9] + bytes(9)
    tab = visit(host.url)
    python_is(tab, "failed")
    expect(tab.get_by_role("alert")).to_contain_text("Python failed to load")
    assert violations(tab) == []
    tab.get_by_label("Quality").fill("0.9")
    expect(tab.locator("main > .problem")).to_contain_text("nothing new can be counted")
    expect(tab.get_by_label("Quality")).to_have_value("0.6")

    host.spoil = None
    with tab.expect_navigation():
        tab.get_by_role("button", name="Reload").click()
    expect(tab.locator(".cutline")).to_have_attribute("data-python", re.compile("starting|ready"))


@pytest.mark.parametrize("start", [b"\0asm", b"var ", b"PK"], ids=["interpreter", "worker", "libraries"])
def test_python_that_arrives_but_cannot_start_says_so(host, visit, start):
    host.spoil = lambda content: gzip.compress(b"?") if gzip.decompress(content).startswith(start) else content
    tab = visit(host.url, ready=lambda tab: tab.wait_for_selector(".handle"))
    python_is(tab, "failed")
    expect(tab.get_by_role("alert")).to_contain_text("This browser could not run it")


def test_files_are_named_after_their_content_and_come_with_their_licences(site):
    assets = list((site / "assets").iterdir())
    assert assets and all(hashlib.sha256(path.read_bytes()).hexdigest()[:16] in path.name for path in assets)
    notices = (site / "LICENSES.txt").read_text("utf-8")
    wanted = (
        "Mozilla Public License",
        "PYTHON SOFTWARE FOUNDATION",
        "NumPy Developers",
        "msgspec",
        "Boost",
        "lit-html",
    )
    assert [name for name in wanted if name not in notices] == []

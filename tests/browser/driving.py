"""Read and work the page as a user would, and count what it should show without cutline."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import expect
from pytest import approx

MARKUP = "<img src=x onerror=\"throw 'ran'\"></script>'&amp;"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
WEB = Path(__file__).parents[2] / "web"
AXE = WEB / "node_modules/axe-core/axe.min.js"
LESSONS = {each["name"]: each for each in json.loads((WEB / "src/lessons/lessons.json").read_bytes())["lessons"]}


def settle(tab):
    expect(tab.locator(".cutline")).to_have_attribute("aria-busy", "false")
    expect(tab.locator("[data-chart=scores] .handle").first).to_be_attached()


def shown(tab, name, attribute="value"):
    text = tab.locator(f"[data-{attribute}={name}]").inner_text().replace(",", "").replace("−", "-")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def matrix(tab):
    return tuple(shown(tab, cell) for cell in ("tp", "fp", "fn", "tn"))


def count(labels, flagged):
    labels = np.asarray(labels, bool)
    return tuple(
        int(cell.sum()) for cell in (labels & flagged, ~labels & flagged, labels & ~flagged, ~labels & ~flagged)
    )


def assert_routes(tab, labels, scores, sign=1):
    flagged, kept = (sign * scores >= sign * shown(tab, line) for line in ("threshold", "clear"))
    for route, rows in {"flag": flagged, "review": kept & ~flagged, "clear": ~kept}.items():
        assert (shown(tab, f"{route}-positives"), shown(tab, f"{route}-negatives")) == count(labels, rows)[:2]
    assert shown(tab, "review_rate") == approx((kept & ~flagged).mean(), abs=5.1e-4)


def assert_counts(tab, labels, scores):
    if tab.locator(".routes").count():
        assert_routes(tab, labels, scores)
    else:
        assert matrix(tab) == count(labels, np.asarray(scores) >= shown(tab, "threshold"))


def brute_force(labels, scores, merit):
    """The counts with the highest `merit(tp, fp, fn, tn)`, flagging the fewest among equals."""
    matrices = [count(labels, scores >= cut) for cut in np.unique(scores)[::-1]]
    return max(matrices, key=lambda cells: merit(*cells))


def enter(tab, label, text):
    tab.get_by_label(label).fill(text)
    tab.get_by_label(label).press("Enter")
    settle(tab)


def click(tab, name):
    tab.get_by_role("button", name=name).click()
    settle(tab)


def begin(tab, lesson):
    tab.get_by_role("link", name=lesson).click()
    settle(tab)


def swipe(tab, start, end, steps=8):
    session = tab.context.new_cdp_session(tab)
    places = [[{"x": x, "y": y}] for x, y in np.linspace(start, end, steps + 1).tolist()]
    # The finger rests before it lifts, or the page would fly on.
    for kind, points in (("touchStart", places[0]), *(("touchMove", place) for place in places[1:]), ("touchEnd", [])):
        tab.wait_for_timeout(100 * (kind == "touchEnd"))
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def spot(tab, chart, across, down=0.5):
    layers = tab.locator(f"[data-chart={chart}] .layers")
    layers.scroll_into_view_if_needed()
    box = layers.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def start_drag(tab, to):
    tab.mouse.move(*spot(tab, "scores", 0.52))
    tab.mouse.down()
    tab.mouse.move(*spot(tab, "scores", to), steps=4)


def open_panel(tab, title):
    tab.locator("summary", has=tab.get_by_role("heading", name=title)).click()


def download(tab, button):
    with tab.expect_download() as started:
        tab.get_by_role("button", name=button).click()
    return Path(started.value.path())


def violations(tab):
    tab.evaluate(AXE.read_text("utf-8"))
    found = tab.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [(violation["id"], node["html"][:120]) for violation in found for node in violation["nodes"]]


def overflows(tab):
    return tab.evaluate("document.documentElement.scrollWidth") > tab.viewport_size["width"]


def payments(rows=1500):
    """Two models' scores for payments in three regions. The score works worst in the south."""
    random = np.random.default_rng(5)
    fraud = random.random(rows) < 0.25
    region = random.choice(["north", "south", MARKUP], rows)
    signal = (fraud - 0.7) * np.where(region == "south", 1.2, 3.0)
    return pl.DataFrame(
        {
            "id": [f"=payment-{row}" for row in range(rows)],
            "outcome": np.where(fraud, "fraud", "fine"),
            "score": 1 / (1 + np.exp(-signal - random.normal(size=rows))),
            "old": 1 / (1 + np.exp(-signal - 2 * random.normal(size=rows))),
            "amount": random.lognormal(3, 1, rows).round(2),
            "region": region,
        }
    )

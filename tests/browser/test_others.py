"""The site that `make site` wrote, and a report, in Firefox and in WebKit."""

import json

import pytest
from browser.driving import count
from browser.hosting import ROOT, hosted
from browser.others import Firefox, WebKit, until

import cutline

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[Firefox, WebKit])
def browser(request, tmp_path_factory):
    with request.param.started(tmp_path_factory.mktemp("home")) as browser:
        yield browser


def element(selector):
    return f"document.querySelector({json.dumps(selector)})"


def shown(browser, *names):
    until(lambda: browser.read(f"!!{element('.cutline[aria-busy=false] .handle')}"))
    texts = browser.read(f"[{', '.join(element(f'[data-value={name}]') + '.textContent' for name in names)}]")
    return tuple(float(text.replace(",", "")) for text in texts)


def assert_counts(browser, labels, scores):
    threshold, *matrix = shown(browser, "threshold", "tp", "fp", "fn", "tn")
    assert tuple(matrix) == count(labels, scores >= threshold)
    return threshold


def press(browser, selector, *shares):
    """Press the mouse at the first share of an element's width, and let go at the last."""
    browser.read(f"{element(selector)}.scrollIntoView({{ block: 'center' }})")
    box = browser.read(f"{element(selector)}.getBoundingClientRect().toJSON()")
    first, *rest = (
        {"type": "pointerMove", "x": round(box["x"] + share * box["width"]), "y": round(box["y"] + box["height"] / 2)}
        for share in shares
    )
    steps = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
    browser.act([{"type": "pointer", "id": "mouse", "actions": steps}])


def drags(browser, labels, scores):
    before = assert_counts(browser, labels, scores)
    press(browser, "[data-chart=scores] .layers", 0.52, 0.6, 0.7)
    until(lambda: shown(browser, "threshold") != (before,))
    assert 0.6 < assert_counts(browser, labels, scores) < 0.8


def test_the_site(browser):
    labels, scores = cutline.simulate()
    with hosted(ROOT / "site") as host:
        assert (ROOT / "site" / host.manifest["installer"]).exists()
        browser.open(host.url)
        until(lambda: browser.read(f"!!{element('[data-python=ready], [data-python=failed]')}"))
        assert browser.read(f"{element('.python')}.textContent") == ""
        drags(browser, labels, scores)
        press(browser, "input[aria-label=Quality]", 0.2)
        quality = until(lambda: float(browser.read(f"{element('input[aria-label=Quality]')}.value")) % 0.6)
        assert_counts(browser, *cutline.simulate(quality))

        where = [{"metric": "precision", "operator": ">=", "bound": "0.9"}]
        goal = json.dumps({"objective": "recall", "where": where, "guarantee": 0.95}, separators=",:")
        host.asked.clear()
        browser.open(f"{host.url}?seed=0&search=1&goal={goal}")
        proved = cutline.evaluate(labels, scores).best("recall", where="precision >= 0.9", guarantee=0.95)
        assert shown(browser, "tp", "fp", "fn", "tn") == tuple(proved.counts)
        assert isinstance(browser, WebKit) or not host.runtime & set(host.asked)  # a driven WebKit has no disk cache


def test_a_report(browser, tmp_path):
    labels, scores = cutline.simulate()
    point = cutline.evaluate(labels, scores).best("f1")
    point.report(tmp_path / "report.html")
    browser.open((tmp_path / "report.html").as_uri())
    assert shown(browser, "tp", "fp", "fn", "tn") == tuple(point.counts)
    drags(browser, labels, scores)

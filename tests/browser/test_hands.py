"""Real touch sequences, and keys at a human pace."""

import pytest
from browser import driving
from browser.driving import PHONE, assert_counts, shown, spot, swipe
from playwright.sync_api import expect

import cutline


@pytest.fixture
def phone(serve, visit):
    return visit(serve(), **PHONE)


def test_scrolling_from_a_chart_or_a_slider_moves_nothing(phone):
    for part in [*phone.locator(".layers").all(), *phone.get_by_role("slider").all()]:
        part.evaluate("part => part.scrollIntoView({block: 'center'})")
        box, before = part.bounding_box(), phone.evaluate("scrollY")
        x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2
        swipe(phone, (x, y), (x + 12, y - 90), steps=12)
        phone.wait_for_function("before => scrollY > before", arg=before)
    driving.settle(phone)
    assert shown(phone, "threshold") == 0.5
    assert_counts(phone, *cutline.simulate())


def test_a_finger_drags_and_taps(phone):
    swipe(phone, spot(phone, "scores", 0.55), spot(phone, "scores", 0.75, 0.7))
    expect(phone.locator("[data-value=threshold]")).to_contain_text("0.7")
    driving.settle(phone)
    assert_counts(phone, *cutline.simulate())
    swipe(phone, *[spot(phone, "scores", 0.4)] * 2, steps=1)
    expect(phone.locator("[data-value=threshold]")).to_contain_text("0.2")
    box = phone.get_by_label("Threshold").bounding_box()
    left, right = ((box["x"] + share * box["width"], box["y"] + 16) for share in (0.35, 0.83))
    for start, end, digits in ((left, right, "0.8"), (left, left, "0.3")):
        swipe(phone, start, end)
        expect(phone.locator("[data-value=threshold]")).to_contain_text(digits)
    assert not driving.overflows(phone)


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "finger"])
def test_the_handle_drags_from_the_far_right(serve, visit, device):
    tab = visit(serve() + "&threshold=0.98", **device)
    box = tab.locator(".handle").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if device:
        swipe(tab, (x, y), (x - 120, y))
    else:
        tab.mouse.move(x, y)
        tab.mouse.down()
        tab.mouse.move(x - 120, y)
    expect(tab.locator("[data-value=threshold]")).not_to_contain_text("0.9")


def test_paced_keys_raise_and_lower_samples(serve, visit):
    tab = visit(serve())
    dial = tab.get_by_label("Samples")
    for position, readings in {"2": ["110", "130", "110"], "4.3": ["22,000", "25,000", "22,000"]}.items():
        dial.fill(position)
        for key, reading in zip(("ArrowRight", "ArrowUp", "ArrowLeft"), readings, strict=True):
            driving.settle(tab)
            dial.press(key)
            expect(dial).to_have_attribute("aria-valuetext", reading)


@pytest.mark.parametrize("axis", ["log", "logit"])
def test_on_a_stretched_axis_the_thumb_stays_under_the_line(serve, visit, axis):
    tab = visit(f"{serve()}&threshold=0.2&axis={axis}")
    slider, seen = tab.get_by_label("Threshold"), [0.2]
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowRight"):
        slider.press(key)
        driving.settle(tab)
        seen.append(shown(tab, "threshold"))
        share = slider.evaluate("({value, min, max}) => (value - min) / (max - min)")
        box, line = slider.bounding_box(), tab.locator(".scores .cut-line").bounding_box()
        assert box["x"] + 10 + share * (box["width"] - 20) == pytest.approx(line["x"] + line["width"] / 2, abs=3)
    assert seen == sorted(set(seen))
    assert_counts(tab, *cutline.simulate())

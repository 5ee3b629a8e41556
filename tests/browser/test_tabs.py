"""Several tabs, reloads, slow answers and a server that goes away."""

import signal
import subprocess
import sys

from browser.driving import assert_counts, settle, shown, start_drag
from playwright.sync_api import expect

import cutline


def test_a_second_tab_or_a_reload_in_mid_drag_disturbs_nothing(serve, visit):
    url = serve()
    first = visit(url)
    start_drag(first, to=0.7)
    dragged_to = shown(first, "threshold")
    second = visit(f"{url}&quality=0.1&seed=4")
    assert_counts(second, *cutline.simulate(quality=0.1, seed=4))
    assert shown(first, "threshold") == dragged_to
    assert_counts(first, *cutline.simulate())
    first.reload()
    settle(first)
    assert_counts(first, *cutline.simulate())


def test_twenty_tabs_each_keep_their_own_sample(serve, visit):
    url = serve()
    tabs = [visit(f"{url}&seed={seed}", ready=lambda tab: None) for seed in range(20)]
    for seed, tab in enumerate(tabs):
        settle(tab)
        assert_counts(tab, *cutline.simulate(seed=seed))


def test_a_slow_answer_never_mixes_two_samples(simulator):
    held = []
    simulator.route("**/api/view*", lambda route: held.append(route))
    with simulator.expect_request("**/api/view*"):
        simulator.get_by_label("Quality").fill("0.2")
    simulator.get_by_label("Threshold").fill("0.45")
    assert_counts(simulator, *cutline.simulate())
    simulator.unroute_all(behavior="ignoreErrors")
    settle(simulator)
    assert len(held) == 1
    assert shown(simulator, "threshold") == 0.45
    assert_counts(simulator, *cutline.simulate(quality=0.2))


def test_the_page_says_when_the_server_has_gone(visit):
    with subprocess.Popen(
        [sys.executable, "-m", "cutline", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            tab = visit(server.stdout.readline().strip())
        finally:
            server.send_signal(signal.SIGINT)
    expect(tab.get_by_role("alert")).to_contain_text("cutline has stopped")
    tab.get_by_label("Quality").fill("0.1")
    expect(tab.get_by_label("Quality")).to_have_value("0.6")
    tab.get_by_label("Threshold").fill("0.6")
    settle(tab)
    assert shown(tab, "threshold") == 0.6
    assert_counts(tab, *cutline.simulate())

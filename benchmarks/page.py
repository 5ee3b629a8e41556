"""How soon the page answers a hand, measured in headless Chromium against the real command.

    python benchmarks/page.py [--rows 10000000]

A time runs from the input event until the new numbers are in the document and the browser has laid out and painted
the frame that shows them. Drags are timed from the start of a frame, which is when browsers deliver them.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

CUTLINE = [sys.executable, "-m", "cutline"]
MOVES = 60

TIME_MOVES = """async ([label, values, watched]) => {
  const slider = document.querySelector(`input[aria-label=${label}]`);
  const read = () => document.querySelector(`[data-value=${watched}]`).textContent;
  const frame = () => new Promise(requestAnimationFrame);
  const painted = () => new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = done;
    port2.postMessage(null);
  });
  const times = [];
  for (const value of values) {
    await frame();
    const [before, start] = [read(), performance.now()];
    slider.value = value;
    slider.dispatchEvent(new Event("input"));
    while (read() === before) await frame();
    await painted();
    times.push(performance.now() - start);
  }
  return times;
}"""


@contextmanager
def opened(browser: Browser, *arguments: str) -> Iterator[Page]:
    command = [*CUTLINE, *arguments, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
                tab.goto(server.stdout.readline())
                tab.wait_for_selector(".handle", timeout=120_000)
                yield tab
        finally:
            server.terminate()


def report(title: str, target: int, tab: Page, label: str, watched: str) -> None:
    values = [round(0.1 + 0.01 * move, 2) for move in range(MOVES)]
    times = tab.evaluate(TIME_MOVES, [label, values, watched])
    slowest = statistics.quantiles(times, n=20)[-1]
    print(
        f"{title:<34} median {statistics.median(times):5.1f} ms   95th percentile {slowest:5.1f} ms   target {target}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with opened(browser) as tab:
            report("Drag, 500 rows", 16, tab, "Threshold", "threshold")
            report("Quality move, 500 rows", 50, tab, "Quality", "auc")
        scores = str(Path(folder, "scores.parquet"))
        subprocess.run([*CUTLINE, "simulate", "-o", scores, "--samples", str(rows)], check=True, capture_output=True)
        for where, options in (("", []), (", on disk", ["--memory-limit", "2GB"])):
            with opened(browser, "explore", scores, *options) as tab:
                report(f"Drag, {rows:,} rows{where}", 16, tab, "Threshold", "threshold")


if __name__ == "__main__":
    main()

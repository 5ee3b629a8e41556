"""What a visitor to the static site downloads and waits for, in headless Chromium. Run `make site` first.

    python benchmarks/static_site.py

The host is on loopback, compresses nothing and sends no caching headers. Times are medians of five fresh profiles.
"""

import shutil
import statistics
import sys
from pathlib import Path

from page import report
from playwright.sync_api import Page, sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browser.hosting import ROOT, hosted

VISITS = 5
LINES = {"Loopback": None, "20 Mbit/s, 40 ms": {"downloadThroughput": 2.5e6, "uploadThroughput": 1e6, "latency": 40}}

# When the frame after each of the two moments begins.
STOPWATCH = """window.moments = {};
new MutationObserver(() => {
  for (const [name, selector] of [["drags", ".handle"], ["python", "[data-python=ready]"]])
    if (document.querySelector(selector)) requestAnimationFrame(() => moments[name] ??= performance.now() / 1000);
}).observe(document, { subtree: true, childList: true, attributeFilter: ["data-python"] });"""


def visit(tab: Page, url: str) -> dict[str, float]:
    tab.goto(url)
    while "python" not in (moments := tab.evaluate("moments")):
        tab.wait_for_timeout(200)
        assert not tab.locator("[data-python=failed]").count()
    return moments


def main() -> None:
    with sync_playwright() as playwright, hosted(ROOT / "site") as host:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        host.gate.clear()
        for key in ("", "?lesson=roc-hides-rarity"):
            with browser.new_page() as tab:
                host.sent = 0
                tab.goto(host.url + key)
                tab.wait_for_selector(".handle")
                print(f"Before the first drag {key:<26} {host.sent / 1e6:.2f} MB")
        host.gate.set()
        for title, line in LINES.items():
            times = []
            for index in range(VISITS):
                with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
                    tab.add_init_script(STOPWATCH)
                    if line:
                        session = tab.context.new_cdp_session(tab)
                        session.send("Network.enable")
                        session.send("Network.emulateNetworkConditions", {"offline": False, **line})
                    host.sent = 0
                    first, whole = visit(tab, host.url), host.sent
                    times.append((first["drags"], first["python"], visit(tab, host.url)["python"]))
                    again = host.sent - whole
                    if not line and index == VISITS - 1:
                        report("Quality move, 500 rows", 100, tab, "Quality", "auc")
            drags, python, second = map(statistics.median, zip(*times, strict=True))
            print(f"{title:<18} drags after {drags:.2f} s, Python after {python:.1f} s, or {second:.1f} s if cached")
        print(f"First visit {whole / 1e6:.1f} MB, second {again:,} bytes")
    print(f"The folder {sum(path.stat().st_size for path in (ROOT / 'site').rglob('*')) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

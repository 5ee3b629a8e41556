"""Two widgets in one notebook, in a real JupyterLab."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from browser.driving import assert_counts, click, enter, settle, shown
from playwright.sync_api import expect

import cutline

CELLS = [
    "import cutline\nfirst = cutline.evaluate(*cutline.simulate(seed=1)).explore()\nfirst",
    "second = cutline.evaluate(*cutline.simulate(seed=2)).explore()\nsecond.threshold = 0.3\nsecond",
    "print('read', first.threshold, second.threshold, first.point.tp)\nsecond.threshold = 0.7",
    "import ipywidgets\nipywidgets.HBox([first, second])",
]
OFFLINE = {
    "LabApp.news_url": "None",
    "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    "LabApp.extension_manager": "readonly",
    "LabApp.expose_app_in_browser": "True",
}


@pytest.fixture
def lab(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "two.ipynb")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += [f"--{name}={value}" for name, value in OFFLINE.items()]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            # The file that opens the browser is written after the one that gives the address.
            while not list(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.html")):
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.1)
            about = json.loads(next(tmp_path.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")).read_text())
            yield f"{about['url']}lab/tree/two.ipynb?token={about['token']}"
        finally:
            server.terminate()


def run(tab, cell):
    tab.evaluate(
        """async (cell) => {
          const panel = jupyterapp.shell.currentWidget;
          await panel.sessionContext.ready;
          panel.content.activeCellIndex = cell;
          await jupyterapp.commands.execute("notebook:run-cell");
        }""",
        cell,
    )


def test_two_widgets_keep_their_own_thresholds_and_python_can_read_and_set_them(lab, visit):
    idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    tab = visit(
        lab, ready=lambda tab: tab.wait_for_function(idle, timeout=90_000), viewport={"width": 1440, "height": 4200}
    )
    run(tab, 0)
    run(tab, 1)
    first, second = (tab.locator(".jp-CodeCell").nth(cell) for cell in (0, 1))
    settle(first)
    settle(second)
    assert shown(second, "threshold") == 0.3

    click(first, "Jump to best F1")
    first.get_by_label("Threshold").fill("0.6")
    first.get_by_label("Threshold").press("ArrowUp")
    settle(first)
    assert_counts(first, *cutline.simulate(seed=1))
    run(tab, 2)
    expect(tab.locator(".jp-OutputArea").nth(2)).to_contain_text(f"read 0.601 0.3 {shown(first, 'tp'):.0f}")
    expect(second.locator("[data-value=threshold]")).to_have_text("0.7")
    assert_counts(second, *cutline.simulate(seed=2))
    assert shown(first, "threshold") == 0.601

    enter(first, "Type an exact value", "0.45")
    assert shown(first, "threshold") == 0.45

    run(tab, 3)
    left, right = (tab.locator(".jp-CodeCell").nth(3).locator(".cutline").nth(index) for index in (0, 1))
    for view, threshold in ((left, "0.45"), (right, "0.7")):
        expect(view.locator("[data-value=threshold]")).to_have_text(threshold)
        assert view.bounding_box()["width"] > 400
    left.get_by_label("Threshold").fill("0.52")
    expect(first.locator("[data-value=threshold]")).to_have_text("0.52")
    assert_counts(first, *cutline.simulate(seed=1))

    tab.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(left).to_have_css("background-color", "rgb(18, 19, 24)")

    tab.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    left.get_by_role("button", name="Jump to best F1").click()
    expect(left.get_by_role("alert")).to_contain_text("Run the cell again")

"""The docs' examples run, in order, in an empty folder, and their links lead somewhere."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import matplotlib
import pytest

from cutline.cli import main

matplotlib.use("agg")

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
ENDS_BY_ITSELF = re.compile(r"^cutline (?:eval|report|check|table|compare|to-label|simulate) .*", re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in ENDS_BY_ITSELF.findall(code.replace("\\\n", "")) if language == "sh" else ():
            monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
            with pytest.raises(SystemExit) as ended:
                main()
            assert ended.value.code == 0, (line, capfd.readouterr().err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor


def test_the_metric_index_is_current():
    assert runpy.run_path(ROOT / "docs/make_metrics.py")["page"]() == (ROOT / "docs/metrics.md").read_text("utf-8")


def test_the_example_on_real_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(ROOT / "examples/breast_cancer.py")
    assert names["point"].recall > 0.9 and names["result"].status != "broken"
    assert (tmp_path / "report.html").exists()

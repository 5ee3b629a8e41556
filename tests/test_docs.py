"""The docs' examples print what the docs show, the generated pages are current, and links lead somewhere."""

import re
import runpy
from pathlib import Path

import pytest
from api_reference import public
from doc_examples import excerpt, refreshed
from refresh import PAGES, current

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_current(page):
    assert page.read_text("utf-8") == current(page), "Run make docs, and read what it changes."


def test_stale_output_is_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "```pycon\n>>> 1 + 1\n{}\n```\n```console\n$ cutline eval a.csv  # exits with 2\n{}\n```"
    assert re.fullmatch(re.escape(page).replace(r"\{\}", "{}").format(2, "Error: .*"), refreshed(page.format(3, "old")))
    with pytest.raises(RuntimeError, match="ended with 2"):
        refreshed("```sh\ncutline eval a.csv\n```")
    with pytest.raises(ZeroDivisionError):
        refreshed("```pycon\n>>> 1 / 0\n```")


def test_an_excerpt_keeps_its_gaps():
    assert excerpt("...\nrecall 71%\n...\n", "rows 500\nrecall 73%\nf1 0.8\n") == "...\nrecall 73%\n...\n"
    assert excerpt("recall 73%\n...\n", "rows 500\nrecall 73%\n") == "rows 500\n...\n"


def test_every_public_name_says_what_it_is():
    assert not [name for name, thing in public().items() if (thing.__doc__ or f"{name}(").startswith(f"{name}(")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], anchor


def test_the_example_on_real_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(ROOT / "examples/breast_cancer.py")
    assert names["point"].recall > 0.9 and names["result"].status != "broken"
    assert (tmp_path / "report.html").exists()

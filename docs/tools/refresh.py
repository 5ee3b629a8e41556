"""Write the generated pages, and the real output of each example. Given pages, it does only those."""

import contextlib
import sys
import tempfile
from pathlib import Path

import api_reference
import doc_examples
import matplotlib
import metric_index

DOCS = Path(__file__).resolve().parent.parent
GENERATED = {DOCS / "api.md": api_reference.page, DOCS / "metrics.md": metric_index.page}
PAGES = [DOCS.parent / "README.md", *sorted({*DOCS.glob("*.md"), *GENERATED})]


def current(page):
    """The page as it should be."""
    if page in GENERATED:
        return GENERATED[page]()
    matplotlib.use("agg")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return doc_examples.refreshed(page.read_text("utf-8"))


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        page.write_text(current(page), encoding="utf-8")

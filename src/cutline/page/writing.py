"""Write a report as HTML or as Markdown, by its name."""

from collections.abc import Sequence
from pathlib import Path

from cutline.api.evaluation import Evaluation
from cutline.errors import InputError
from cutline.output import PathLike, atomic_file
from cutline.page.report import render
from cutline.present.markdown import as_markdown
from cutline.present.recipes import command, python_call
from cutline.present.summary import rivals, summarise
from cutline.results.point import OperatingPoint


def is_markdown(path: PathLike) -> bool:
    suffix = Path(path).suffix.lower()
    if suffix not in (".html", ".htm", ".md", ""):
        raise InputError(
            "bad_option",
            f"A report is an .html or an .md file, not {suffix}. For a PDF, print the HTML from a browser.",
        )
    return suffix == ".md"


def write_report(
    point: OperatingPoint,
    path: PathLike,
    *,
    validate: bool | None = None,
    test: Evaluation | None = None,
    others: Sequence[Evaluation] = (),
    include_rows: bool = False,
) -> None:
    ev = point.evaluation
    markdown = is_markdown(path)
    with atomic_file(path, ev.origin.files + (test.origin.files if test else ())) as file:
        if markdown:
            scores = [model.origin.score for model in (ev, *others)]
            again = command(point, score=scores, test=test and test.origin.source) or python_call(point)
            summary = summarise(point, validate, test) | ({"models": rivals(point, others)} if others else {})
            text = as_markdown(summary, ev.fingerprint, again)
        else:
            text = render(point, validate=validate, test=test, others=others, include_rows=include_rows)
        file.write(text.encode(errors="replace"))

"""One file for a reviewer: Markdown, or the page's own code with every view that it will ask for worked out."""

from pathlib import Path
from typing import get_args

from cutline.errors import InputError
from cutline.output import PathLike, atomic_file
from cutline.page.protocol import Cell, SignOff
from cutline.page.query import source_of, write_query
from cutline.page.shell import document
from cutline.page.views.panels import diagnostics_view, groups_view, models_view
from cutline.page.views.point import Shown, point_view, validation_view
from cutline.page.views.rows import cases_view
from cutline.page.views.rules import respelled
from cutline.page.views.scene import scene
from cutline.page.views.start import encode, start_view
from cutline.page.views.windows import windows_view
from cutline.present.blocks import Code, Section, picked, section
from cutline.present.code import replay
from cutline.present.layouts.markdown import as_markdown
from cutline.present.rivals import better_rival
from cutline.present.sections.decision import about_decision
from cutline.present.sentences import chosen, reading
from cutline.present.spelling import as_flags
from cutline.present.summary import Summary, for_signing
from cutline.results.model import Model
from cutline.results.point import Point

REPORT_POINTS = 800  # observed scores to stop at, beside up to 1,500 round ones; this bounds the file's size
ROWS_PER_CELL = 10
BYTES_PER_CELL = 12_000
IN_HTML = "decision rival classes constraints warnings matrix metrics outlook assumptions provenance methods signed"
IN_MARKDOWN = "decision rival classes constraints warnings matrix metrics areas outlook assumptions"


def is_markdown(path: PathLike) -> bool:
    if (suffix := Path(path).suffix.lower()) not in (".html", ".htm", ".md", ""):
        message = f"A report is an .html or an .md file, not {suffix}. For a PDF, print the HTML from a browser."
        raise InputError("bad_option", message)
    return suffix == ".md"


def write_report(point: Point, path: PathLike, validate: bool | None, test: Model | None, include_rows: bool) -> None:
    as_text = is_markdown(path)
    with atomic_file(path, point.model.origin.files + (test.origin.files if test else ())) as file:
        text = (
            _markdown(point, validate, test)
            if as_text
            else render(Shown(point, point.choice), validate, test, include_rows)
        )
        file.write(text.encode(errors="replace"))


def _sections(point: Point, summary: Summary) -> list[Section]:
    signed = signed_data(summary["source"], summary["rows"], summary["fingerprint"])
    return [*about_decision(summary), section("rival", None, better_rival(point.model)), signed]


def signed_data(source: str | None, rows: int, fingerprint: str) -> Section:
    """The signatures may print on a page of their own, which must still say what they are for."""
    return section("signed", None, f"It rests on: {source or 'Your data'}, {rows:,} rows, fingerprint {fingerprint}.")


def _markdown(point: Point, validate: bool | None, test: Model | None) -> str:
    again = replay.command(point, "eval", True, test=test and replay.paths_of(test, True))
    sections = picked(
        _sections(point, for_signing(point, validate, test)),
        f"{IN_MARKDOWN} test groups time models provenance methods",
    )
    return as_markdown([*sections, section("replay", "Reproduce", Code(again or replay.python_call(point, True)))])


def render(shown: Shown, validate: bool | None = None, test: Model | None = None, include_rows: bool = False) -> str:
    """`test` holds rows that were kept out of the choice. Only with `include_rows` does the report hold any rows."""
    point, model = shown.point, shown.point.model
    summary = for_signing(point, validate, test) | ({"source": "Simulated scores"} if shown.simulation else {})
    sections = respelled(picked(_sections(point, summary), IN_HTML), as_flags)  # a report has no controls to name
    cells = get_args(Cell) if include_rows else ()
    cases = {cell: cases_view(point, cell, True, ROWS_PER_CELL, BYTES_PER_CELL) for cell in cells} or None
    options = {"test": test and replay.paths_of(test, True), "validate": bool(validate), "include_rows": include_rows}
    views = {
        "start": start_view(write_query(source_of(model, "report"), point.choice)),
        "view": {
            "scene": scene(model, point.choice.cost, shown.simulation, REPORT_POINTS),
            "point": point_view(shown, point.threshold_text, "report", output="report.html", **options),
        },
        "validation": validation_view(point, summary["validation"] is not None),
        "groups": groups_view(point, point.threshold_text) if summary["groups"] else None,
        "windows": windows_view(shown) if model.origin.period else None,
        "models": models_view(point, "flag_rate"),
        "diagnostics": diagnostics_view(model),
        "sign_off": SignOff(sections=sections, cases=cases),
    }
    lead = [say(summary) for say in (chosen.rule, reading.classes, chosen.why, chosen.outcome)]
    fallback = "\n".join([*lead, "", "Allow JavaScript to see the rest of this report."])
    return document(f"{lead[0]} · cutline", fallback, encode(views))

"""The HTML report: the page's own code, with every view that it will ask for worked out in advance."""

from collections.abc import Sequence
from typing import Any

from cutline.api.evaluation import Evaluation
from cutline.engine.metrics import CELLS
from cutline.page.panels import diagnostics_view, facts, groups_view, models_view
from cutline.page.point import Shown, point_view, validation_view
from cutline.page.query import source_of, write_query
from cutline.page.rows import cases_view
from cutline.page.scene import data_name, scene
from cutline.page.shell import document
from cutline.page.start import encode, start_view
from cutline.page.words import respell
from cutline.present import prose, tables
from cutline.present.summary import Summary, summarise
from cutline.results.point import OperatingPoint
from cutline.version import __version__

POINTS = 800  # observed scores to stop at, beside up to 1,500 round ones; this bounds the file's size
ROWS_PER_CELL = 10


def render(
    point: OperatingPoint,
    *,
    validate: bool | None = None,
    test: Evaluation | None = None,
    others: Sequence[Evaluation] = (),
    include_rows: bool = False,
) -> str:
    """The report on a decision, as one HTML document.

    `validate` repeats the choice on resamples: by default, if that is quick. `test` holds rows that were kept out of
    the choice, and `others` other models of the same rows. Only with `include_rows` does it hold any of the rows.
    """
    return render_shown(Shown(point, point.choice, [point.evaluation, *others]), validate, test, include_rows)


def render_shown(
    shown: Shown, validate: bool | None = None, test: Evaluation | None = None, include_rows: bool = False
) -> str:
    point, ev = shown.point, shown.point.evaluation
    summary = summarise(point, validate, test)
    words = prose.describe(summary)
    options: dict[str, Any] = {
        "test": test and test.origin.source,
        "validate": bool(validate),
        "include_rows": include_rows,
    }
    if len(shown.models) > 1 and len({model.lower_is_positive for model in shown.models}) == 1:
        options["score"] = [ev.origin.score, *(model.origin.score for model in shown.models if model is not ev)]
    views = {
        "start": start_view(write_query(source_of(ev, "report"), point.choice)),
        "view": {
            "scene": scene(ev, shown.models, point.choice.cost, shown.simulation, POINTS),
            "point": point_view(shown, point.threshold_text, "report", output="report.html", **options),
        },
        "validation": validation_view(point, summary["validation"] is not None),
        "groups": groups_view(point, point.threshold_text) if ev.groups else None,
        "models": models_view(point, shown.models, "flag_rate"),
        "diagnostics": diagnostics_view(ev),
        "sign_off": _sign_off(shown, summary, words, test, include_rows),
    }
    sentences = [words[key] for key in ("rule", "classes", "why", "outcome")]
    fallback = "\n".join([*sentences, "", "Allow JavaScript to see the rest of this report."])
    return document(f"{words['rule']} · cutline", fallback, encode(views))


def _sign_off(
    shown: Shown, summary: Summary, words: dict[str, Any], test: Evaluation | None, include_rows: bool
) -> dict[str, Any]:
    point, ev = shown.point, shown.point.evaluation
    columns = [f"{role}: {name}" for role, name in summary["columns"].items() if name]
    provenance = {
        "Source": data_name(ev, shown.simulation),
        "Rows": f"{ev.rows:,} ({ev.positives:,} positive, {ev.negatives:,} negative)",
        "Left out": (words["left_out"] or "None").removeprefix("Left out: "),
        "Columns": ", ".join(columns),
        "Score type": ev.score_type,
        "Fingerprint": ev.fingerprint,
        "Test data": f"{data_name(test, None)}, {test.rows:,} rows, fingerprint {test.fingerprint}" if test else None,
        "cutline": __version__,
    }
    return {
        "summary": [
            " ".join(filter(None, map(words.get, keys))) for keys in (("classes", "why"), ("outcome", "money"))
        ],
        "metrics": tables.metrics(summary)._asdict(),
        "matrix_note": tables.matrix(summary).note,
        "constraints": words["constraints"],
        "outlook": list(filter(None, map(words.get, ("expected", "stability", "test", "worst_group", "base_rate")))),
        "warnings": [respell(warning) for warning in words["warnings"]],
        "provenance": facts(provenance),
        "methods": words["methods"],
        "cases": {cell: cases_view(point, cell, True, ROWS_PER_CELL) for cell in CELLS} if include_rows else None,
    }

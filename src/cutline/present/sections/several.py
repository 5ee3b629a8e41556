"""Several models side by side, told as sections and as CSV."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cutline.errors import InputError
from cutline.output import PathLike, atomic_file
from cutline.present.blocks import Grid, Section, Text, section
from cutline.present.layouts.markdown import as_markdown
from cutline.present.layouts.spreadsheet import as_csv
from cutline.present.numbers import figure, p_value, plain, span
from cutline.present.sections.decision import about_data
from cutline.present.sentences.aims import aim
from cutline.present.summary import brief_choice
from cutline.results.comparing.several import ACCURACY_METRICS, Comparisons, accuracy_rows, file_name
from cutline.results.point import Point

HEADS = {"auc": "AUC", "sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
HEADS |= {"lr_positive": "LR+", "lr_negative": "LR−"}


def about_accuracy(points: Mapping[str, Point], level: float, upright: bool = False) -> list[Section]:
    """A row for each model, as in a paper, or if `upright` a column, which fits a terminal."""
    data: list[Section] = []
    for point in points.values():
        told = point.model.to_dict(intervals=False)
        told |= {"source": file_name(told["source"]), "columns": told["columns"] | {"score": None}}
        data += [each for each in [about_data(told)] if each not in data]
    lines = [["", "Threshold", *HEADS.values()]]
    for row in accuracy_rows(points, level):
        lines.append([row["score"], f"{row['operator']} {row['threshold']}", *(_cell(row, name) for name in HEADS)])
    head, *rows = zip(*lines, strict=True) if upright else lines
    return [*data, section("accuracy", None, Grid(head, rows, _note(points, level)))]


def _cell(row: dict[str, Any], name: str) -> str:
    value, ends = figure(name, row[name]), {end: row[f"{name}_{end}"] for end in ("low", "high")}
    return value if math.isnan(ends["low"]) else f"{value} ({span(name, ends)})"


def _note(points: Mapping[str, Point], level: float) -> str:
    by_aim: dict[str, list[str]] = {}
    for name, point in points.items():
        if point.choice.searched:
            by_aim.setdefault(aim(brief_choice(point.choice, point.model.population.volume)), []).append(f'"{name}"')
    intervals = [point.model.interval("auc", level) for point in points.values()]
    intervals += [point.interval(name, level) for point in points.values() for name in ACCURACY_METRICS]
    notes = [
        f"In brackets: {100 * level:g}% intervals ({', '.join(dict.fromkeys(each.method for each in intervals))})."
    ]
    for sought, names in by_aim.items():
        notes.append(
            f"{'Each threshold' if len(names) == len(points) else 'For ' + ', '.join(names) + ' it'} gives {sought}."
        )
    return " ".join(notes + ["Values at a threshold that was chosen on these same rows are optimistic."] * bool(by_aim))


def about_pairs(result: Comparisons) -> Section:
    rows = [
        [
            f"{pair.first} minus {pair.second}",
            plain(pair.auc_difference, 4),
            f"{plain(pair.interval.low, 4)} to {plain(pair.interval.high, 4)}",
            *map(p_value, (pair.p_value, pair.adjusted_p_value)),
        ]
        for pair in result.pairs
    ]
    note = Text("Holm's correction allows for all these tests. The intervals are each for one pair alone.", "quiet")
    head = ("", "AUC difference", "95% interval", "DeLong", "With Holm's correction")
    return section("pairs", None, Grid(head, rows), note)


def is_markdown_table(path: PathLike) -> bool:
    if (suffix := Path(path).suffix.lower()) not in (".csv", ".md"):
        raise InputError("bad_option", f"Cannot write this table as {Path(path).name}. End the name in .csv or .md.")
    return suffix == ".md"


def write_accuracy(points: Mapping[str, Point], level: float, path: PathLike, *more: Section) -> None:
    if is_markdown_table(path):
        text = as_markdown([*about_accuracy(points, level), *more])
    else:
        rows = accuracy_rows(points, level)
        text = as_csv([list(rows[0]), *([None if v != v else v for v in row.values()] for row in rows)])
    with atomic_file(path, [file for point in points.values() for file in point.model.origin.files]) as file:
        file.write(text.encode())

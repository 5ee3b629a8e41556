"""Results as a notebook shows them."""

from html import escape

from cutline.api.evaluation import Evaluation
from cutline.present import prose, tables
from cutline.present.numbers import percent
from cutline.present.summary import summarise
from cutline.results import cautions
from cutline.results.point import OperatingPoint


def evaluation_html(ev: Evaluation) -> str:
    heading = f'{ev.rows:,} rows, {ev.positives:,} of them positive ("{ev.origin.positive}")'
    lines = [f"The figures assume a base rate of {percent(ev.base_rate)}.", *cautions.footnotes(ev)]
    return _panel(heading, [tables.areas(ev.to_dict())], lines)


def point_html(point: OperatingPoint) -> str:
    summary = summarise(point, validate=False)
    grids = [tables.matrix(summary), tables.metrics(summary), *([tables.groups(summary)] if summary["groups"] else [])]
    lines = [prose.why(summary), prose.classes(summary), prose.base_rate(summary), prose.money(summary)]
    return _panel(prose.rule(summary), grids, [*filter(None, lines), *cautions.footnotes(point.evaluation, point)])


def _panel(heading: str, grids: list[tables.Grid], lines: list[str]) -> str:
    text = "<br>".join(escape(line.strip()) for line in lines)
    # The classes keep a notebook from reading dollar signs in the data's names as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(heading)}</b></p><p>{text}</p>'
        f'<div style="display:flex;flex-wrap:wrap;gap:0 2em;align-items:start">'
        f"{''.join(map(_table, grids))}</div></div>"
    )


def _table(grid: tables.Grid) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in grid.head)
    rows = "".join(
        f"<tr><th>{escape(name)}</th>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
        for name, *cells in grid.rows
    )
    note = f"<small>{escape(grid.note)}</small>" if grid.note else ""
    return f'<div><table style="margin:0"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>{note}</div>'

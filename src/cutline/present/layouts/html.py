"""Results as a notebook shows them."""

from collections.abc import Iterable
from html import escape

from cutline.present.blocks import Code, Facts, Grid, Section, Statuses, Text


def as_html(sections: Iterable[Section]) -> str:
    parts = []
    for section in sections:
        parts += [f"<p><b>{escape(section.title)}</b></p>"] if section.title else []
        parts += map(_block, section.blocks)
    # The classes keep a notebook from reading dollar signs in the data's names as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _block(block: Text | Statuses | Grid | Facts | Code) -> str:
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Statuses | Facts):
        return "".join(f"<div>{escape(item.text)}</div>" for item in block.items)
    return (
        f"<div>{'<b>Warning:</b> ' * (isinstance(block, Text) and block.tone == 'warning')}{escape(block.text)}</div>"
    )


def _table(grid: Grid) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in grid.head)
    rows = "".join(
        f"<tr><th>{escape(name)}</th>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
        for name, *cells in grid.rows
    )
    note = f"<small>{escape(grid.note)}</small>" if grid.note else ""
    return f'<div><table style="margin:0.5em 0"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>{note}</div>'

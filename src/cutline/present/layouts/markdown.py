"""Markdown, for a pull request."""

import re
from collections.abc import Iterable

from cutline.present.blocks import Code, Facts, Grid, Section, Statuses, Text
from cutline.present.spelling import as_flags
from cutline.wording import printable

# Markup, and what GitHub turns into mentions, links, emoji and mathematics.
_SPECIAL = re.compile(r"[\\`*_\[\]<|~&$#]|@(?=\w)|:(?=[\w/+-])|(?<=www)\.")


def as_markdown(sections: Iterable[Section]) -> str:
    paragraphs = []
    for index, section in enumerate(sections):
        paragraphs += [f"{'###' if index else '##'} {_text(section.title)}"] if section.title else []
        paragraphs += map(_block, section.blocks)
    return "\n\n".join(paragraphs) + "\n"


def _block(block: Text | Statuses | Grid | Facts | Code) -> str:
    if isinstance(block, Statuses):
        return "\n".join(f"- {_text(item.text)}" for item in block.items)
    if isinstance(block, Facts):
        return "\n".join(f"- **{fact.label}:** {_text(fact.text)}" for fact in block.items)
    if isinstance(block, Text):
        text = as_flags(block.text) if block.tone in ("hint", "warning") else block.text
        return "**Warning:** " * (block.tone == "warning") + _text(text)
    return _table(block) if isinstance(block, Grid) else _code("\n".join(map(printable, block.text.split("\n"))))


def _text(text: str) -> str:
    # A backslash does not stop a mention or a bare link, but a word joiner does.
    return _SPECIAL.sub(
        lambda m: m[0] + "&#8288;" if m[0] in "@:.#" else "\\" + m[0], printable(" ".join(text.split()))
    )


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _table(grid: Grid) -> str:
    lines = [" | ".join(map(_text, row)) for row in (grid.head, *grid.rows)]
    lines.insert(1, " | ".join([":--", *["--:"] * (len(grid.head) - 1)]))
    return "\n".join(f"| {line} |" for line in lines) + (f"\n\n{_text(grid.note)}" if grid.note else "")

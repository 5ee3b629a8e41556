"""A decision as Markdown, for a pull request."""

import re

from cutline.present import prose, tables
from cutline.present.summary import Summary

# Markup, and what GitHub turns into mentions, links, emoji and mathematics.
_SPECIAL = re.compile(r"[\\`*_\[\]<|~&$#]|@(?=\w)|:(?=[\w/+-])|(?<=www)\.")


def as_markdown(summary: Summary, fingerprint: str, command: str) -> str:
    words = prose.describe(summary)
    paragraphs = [
        f"## {_text(words['rule'])}",
        _text(" ".join(words[key] for key in ("classes", "why", "outcome", "money") if words[key])),
        "\n".join(f"- {_text(constraint['text'])}" for constraint in words["constraints"]),
        _table(tables.matrix(summary)),
        _table(tables.metrics(summary)),
        _text(" ".join(words[key] for key in ("base_rate", "expected", "stability", "test") if words[key])),
        summary["groups"] and f"{_text(words['worst_group'])}\n\n{_table(tables.groups(summary))}",
        "\n".join(f"- **Warning:** {_text(warning)}" for warning in words["warnings"]),
        _table(tables.areas(summary)),
        summary.get("models") and f"The same choice for each model:\n\n{_table(tables.models(summary))}",
        *(_text(f'"{m["score"]}": {m["infeasible"]}') for m in summary.get("models", ()) if m["infeasible"]),
        f"Data: {summary['rows']:,} rows, fingerprint `{fingerprint}`. {_text(words['left_out'] or 'None left out.')}",
        f"<details><summary>Methods</summary>\n\n{_text(words['methods'])}\n\n</details>",
        _code(command),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _text(text: str) -> str:
    # A backslash does not stop a mention or a bare link, but a word joiner does.
    return _SPECIAL.sub(lambda m: m[0] + "&#8288;" if m[0] in "@:.#" else "\\" + m[0], " ".join(text.split()))


def _code(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _table(grid: tables.Grid) -> str:
    lines = [" | ".join(map(_text, row)) for row in (grid.head, *grid.rows)]
    lines.insert(1, " | ".join([":--", *["--:"] * (len(grid.head) - 1)]))
    return "\n".join(f"| {line} |" for line in lines) + (f"\n\n{_text(grid.note)}" if grid.note else "")

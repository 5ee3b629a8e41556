"""metrics.md, from the table of metrics."""

import math

from cutline.engine.metrics import ALIASES, NAMED_METRICS

HEAD = """# Metrics

`make docs` writes this page from the table of metrics. Each name works in `best`, in
a constraint, in `p.metric` and in `p.interval`, as does any F-score such as `f2` or `f0.5`. The first name in each
row is also an attribute of an operating point, but `eer` is one of an evaluation.

| Name | Meaning | Formula | Range | Best | Undefined when |
| --- | --- | --- | --- | --- | --- |
"""


def page():
    rows = []
    for name, metric in NAMED_METRICS.items():
        names = ", ".join(f"`{text}`" for text in (name, *(alias for alias in ALIASES if ALIASES[alias] == name)))
        span = f"{metric.low:g} to {'∞' if math.isinf(metric.high) else f'{metric.high:g}'}"
        best = "highest" if metric.higher_is_better else "lowest"
        cells = names, f"**{metric.title}.** {metric.meaning}", metric.formula, span, best, metric.undefined
        rows.append(f"| {' | '.join(cells)} |\n")
    return HEAD + "".join(rows)

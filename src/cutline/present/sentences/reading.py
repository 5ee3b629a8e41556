"""How the data was read."""

from cutline.present.numbers import percent
from cutline.present.summary import Summary
from cutline.wording import joined


def columns(summary: Summary) -> str:
    """Which columns were used, and which class is positive."""
    used = ", ".join(f'{role} "{name}"' for role, name in summary["columns"].items() if name is not None)
    group = "" if summary["group"] is None else f' Only the group "{summary["group"]}".'
    return f'{used and f"Columns: {used}. "}Positive class: "{summary["positive"]}".{group}'


def classes(summary: Summary) -> str:
    label = summary["columns"]["label"] or "the label"
    return f'A case is positive when {label} is "{summary["positive"]}". A flagged case is treated as positive.'


def base_rate(summary: Summary) -> str | None:
    if summary["blind"]:
        return None
    rate = percent(summary["base_rate"])
    if summary["prevalence"] is None:
        source = (
            "estimated for all rows" if summary["unlabelled"] else f"in this {'weighted ' * summary['weighted']}data"
        )
        return f"The figures assume that {rate} of cases are positive, as {source}."
    own = percent(summary["positives"] / summary["rows"])
    rate += "" if summary["group"] is None else f" in this group, and {percent(summary['prevalence'])} in all"
    return f"The figures are for a base rate of {rate}. In the rows {own} are positive, so the negatives are rescaled."


def left_out(summary: Summary) -> str | None:
    return f"Left out: {rows}." if (rows := rows_left_out(summary)) else None


def rows_left_out(summary: Summary) -> str:
    reasons = {"missing": "a missing value", "other_labels": "another label"}
    parts = [f"{n:,} row{'s' * (n > 1)} with {reasons[key]}" for key, n in summary["left_out"].items() if n]
    return joined(parts)

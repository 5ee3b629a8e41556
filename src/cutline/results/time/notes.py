"""What a reader of the windows should know: the scale of the alerts, and what was done about missing labels."""

from collections.abc import Iterator

from cutline.errors import Notice
from cutline.inference.windows import SAMPLED, WindowMatrices
from cutline.results.point import Point
from cutline.wording import counted


def about(point: Point, matrices: WindowMatrices) -> Iterator[Notice]:
    yield _scale(matrices, point.model.population.volume)
    if late := int(matrices.is_late.sum()):
        first = matrices.calendar.names()[int(matrices.is_late.argmax())]
        sentence = (
            f"Labels are still missing in {counted(late, 'window')}, {'from ' * (late > 1)}{first}. Those that come "
            "first are seldom typical, so a metric that needs the rest is not shown."
        )
        own = " Flags there are counted as they are, with no prevalence." * matrices.population.rescales
        yield Notice("late_labels", sentence + own, windows=late)
    schema = point.model.origin.schema
    if (matrices.labels < matrices.rows)[:, ~matrices.is_late].any() and not schema.partly_labelled:
        sentence = "Where a few labels are missing, the intervals allow for whatever they turn out to be."
        if schema.drop_missing:
            sentence = "Where labels are missing no more often than usual, the labelled rows stand for the rest."
        yield Notice("missing_labels", sentence)


def _scale(matrices: WindowMatrices, volume: float | None) -> Notice:
    changes = ["weights"] * matrices.design.weighted + ["the prevalence"] * matrices.population.rescales
    lead = f"With {' and '.join(changes)}, the rows" if changes else "The rows"
    lead += f" come to {matrices.cases_a_day:,.{0 if matrices.cases_a_day > 10 else 1}f} cases a day"
    if matrices.scale != 1:
        sentence = (
            f"{lead}, so they are taken as an even sample of the volume of {volume:,.0f}, and alerts are estimated as "
            f"{matrices.scale:,.1f} times theirs."
        )
    elif volume is not None:
        more = "well over" if matrices.cases_a_day * SAMPLED > volume else "against"
        sentence = f"{lead}, {more} a volume of {volume:,.0f}, so each window's alerts are its own, not scaled to that."
    else:
        sentence = f"{lead}, and alerts are on that scale." if changes else "Alerts are the flagged rows."
    return Notice("alert_scale", sentence, scale=matrices.scale)

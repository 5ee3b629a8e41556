"""Several models in one table or one figure."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from cutline.api.evaluation import Evaluation
from cutline.api.point import OperatingPoint, model_of
from cutline.errors import InputError
from cutline.inference.intervals.rates import confidence
from cutline.output import PathLike
from cutline.policy.choice import Choice, Objective
from cutline.results.comparing.several import accuracy_rows, choose_each, names_of
from cutline.results.model import Model
from cutline.results.point import Point

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Entry: TypeAlias = Evaluation | OperatingPoint
Entries: TypeAlias = Evaluation | Iterable[Entry] | Mapping[Any, Entry]


class AccuracyTable:
    """Each model's AUC, threshold, sensitivity, specificity, predictive values and likelihood ratios."""

    def __init__(self, points: Mapping[str, Point], level: float) -> None:
        self._points, self._level = points, level
        self.points = {name: OperatingPoint(point) for name, point in points.items()}

    def __repr__(self) -> str:
        return self.to_markdown()

    def _repr_html_(self) -> str:
        from cutline.present.layouts.html import as_html
        from cutline.present.sections.several import about_accuracy

        return as_html(about_accuracy(self._points, self._level))

    def to_dict(self) -> dict[str, Any]:
        return {"level": self._level, "rows": accuracy_rows(self._points, self._level)}

    def to_frame(self) -> pl.DataFrame:
        """A row for each model, with all the digits. Each figure's interval is in `<name>_low` and `<name>_high`."""
        import polars as pl

        return pl.DataFrame(accuracy_rows(self._points, self._level))

    def to_markdown(self) -> str:
        from cutline.present.layouts.markdown import as_markdown
        from cutline.present.sections.several import about_accuracy

        return as_markdown(about_accuracy(self._points, self._level))

    def save(self, path: PathLike) -> None:
        """Write the table as CSV, or as Markdown if `path` ends in .md."""
        from cutline.present.sections.several import write_accuracy

        write_accuracy(self._points, self._level, path)

    def plot(self, chart: str = "roc", *, band: bool = False, ax: Axes | None = None) -> Figure:
        """`cutline.plot`, with each threshold marked."""
        return plot(self.points, chart, band=band, ax=ax)


def accuracy_table(
    models: Entries,
    objective: Objective = "youden",
    *,
    where: str | Sequence[str] | None = None,
    guarantee: float | None = None,
    level: float = 0.95,
) -> AccuracyTable:
    """The table of a diagnostic study, with a row for each model.

    Args:
        models: Evaluations or operating points, in a list or by name; or one evaluation with `rivals`.
        objective, where, guarantee: How each evaluation's threshold is chosen. An operating point keeps its own.

    >>> import cutline
    >>> data = {"ill": [0, 0, 1, 1], "crp": [1, 4, 3, 8], "age": [30, 40, 50, 60]}
    >>> table = accuracy_table(cutline.evaluate("ill", "crp", data=data, rivals=["age"]))
    >>> table.to_frame().select("score", "auc", "threshold", "sensitivity").rows()
    [('crp', 0.75, '8', 0.5), ('age', 1.0, '50', 1.0)]
    """
    entries, choice = _entries(models), Choice(None, objective, where, guarantee)
    chosen = choose_each({name: model for name, (model, point) in entries.items() if point is None}, choice)
    return AccuracyTable({name: point or chosen[name] for name, (_, point) in entries.items()}, confidence(level))


def plot(models: Entries, chart: str = "roc", *, band: bool = False, ax: Axes | None = None) -> Figure:
    """Several curves in one figure, each with its own colour and dashes.

    Args:
        models: As for `accuracy_table`, or `ev.groups`. An operating point is marked on its curve.
        chart: "roc", "pr" or "det".
        band: Shade each curve's 95% interval at each false positive rate.
    """
    from cutline.present.layouts.curves import Curve, plot_curves

    return plot_curves([Curve(name, *entry) for name, entry in _entries(models).items()], chart, ax, band)


def _entries(given: Entries) -> dict[str, tuple[Model, Point | None]]:
    if isinstance(given, Evaluation):
        given = map(Evaluation, given._model.peers)
    listed = list(given.values() if isinstance(given, Mapping) else given if isinstance(given, Iterable) else [given])
    if not listed:
        raise InputError("bad_option", "Give at least one evaluation or operating point.")
    entries = [
        (each._point.model, each._point) if isinstance(each, OperatingPoint) else (model_of(each, "This"), None)
        for each in listed
    ]
    names = map(str, given) if isinstance(given, Mapping) else names_of([model for model, _ in entries])
    return dict(zip(names, entries, strict=True))

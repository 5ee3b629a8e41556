"""The public faces of rules with more than one cut."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cutline.api.point import OperatingPoint, footnotes
from cutline.errors import Notice
from cutline.output import PathLike
from cutline.policy.choice import Choice, Objective
from cutline.policy.decision import Decision
from cutline.results.model import Model
from cutline.results.rules import band, each
from cutline.results.rules.labels import for_each_label
from cutline.results.rules.recording import first_model, record_rule
from cutline.wording import counted, listing

LISTED = 20


class _Rule:
    _rule: band.Band | each.Each

    def _repr_html_(self) -> str:
        from cutline.present.layouts.html import as_html
        from cutline.present.rules import told

        return as_html(told.about_rule(told.summarise_rule(self._rule, False, LISTED), f"warnings {told.IN_BRIEF}"))

    def to_dict(self, *, validate: bool | None = False) -> dict[str, Any]:
        """With `validate`, it also says what to expect on new data."""
        from cutline.present.rules.told import summarise_rule

        return summarise_rule(self._rule, validate)["band" if isinstance(self._rule, band.Band) else "each"]

    def decision(self) -> Decision:
        """The record that `save` writes."""
        return record_rule(self._rule)

    def save(self, path: PathLike) -> None:
        """Write the decision as JSON, for `cutline.load` and `cutline.check`."""
        self.decision().save(path, first_model(self._rule).origin.files)

    def report(self, path: PathLike, *, validate: bool | None = None) -> None:
        """Write one HTML file for a reviewer to sign, or a Markdown summary if `path` ends in .md."""
        from cutline.page.rule_report import write_rule_report

        write_rule_report(self._rule, path, validate)

    def explore(self) -> Any:
        """The live page on this rule: a widget in a notebook, and otherwise the browser."""
        from cutline.hosts.datasets import given_for
        from cutline.hosts.widget import explore

        given, wanted = given_for(self._rule)
        return explore(given, OperatingPoint, wanted)

    def recipes(self) -> dict[str, str]:
        """The rule, ready to paste as "python" and "sql"."""
        from cutline.present.code.rules import several_recipes

        return several_recipes(self._rule)


class Band(_Rule):
    """What `flag_point` flags is flagged, what `clear_point` does not is cleared, and the rest is reviewed."""

    _rule: band.Band

    def __init__(self, rule: band.Band) -> None:
        self._rule = rule
        self.flag_point, self.clear_point = OperatingPoint(rule.flag), OperatingPoint(rule.clear)

    def __repr__(self) -> str:
        flag, clear = self._rule.flag, self._rule.clear
        cuts = f"flag {flag.operator} {flag.threshold_text}, review {clear.operator} {clear.threshold_text}"
        return f"Band({cuts}: {self.review_rate:.1%} reviewed){footnotes(flag.model, self.warnings)}"

    @property
    def review_rate(self) -> float:
        """The share of all cases that go to review."""
        return self._rule.review_rate

    @property
    def reviews_per_day(self) -> float:
        """NaN without a `volume`."""
        return self._rule.reviews_per_day

    @property
    def table(self) -> dict[str, dict[str, float]]:
        """The "positives" and "negatives" of "flag", "review" and "clear"."""
        return self._rule.table()

    @property
    def warnings(self) -> list[Notice]:
        return self._rule.warnings


class Overall:
    """Several matrices together. Any metric or count is an attribute, such as `f1` or `tp`, of their sum."""

    def __init__(self, pool: each.Pool) -> None:
        self._pool, self.counts = pool, pool.counts

    def __getattr__(self, name: str) -> float:
        if name.startswith("_") or not hasattr(OperatingPoint, name):
            raise AttributeError(name)
        return getattr(self.counts, name) if name in self.counts._fields else self.metric(name)

    def __repr__(self) -> str:
        cells = ", ".join(f"{cell.upper()} {count:,.10g}" for cell, count in self.counts.to_dict().items())
        return f"Overall({cells}; {', '.join(f'{n} {self.metric(n):.4g}' for n in ('precision', 'recall', 'f1'))})"

    def metric(self, name: str) -> float:
        return self._pool.metric(name)

    def macro(self, name: str) -> float:
        """A metric's mean over the groups or labels in which it is defined."""
        return self._pool.macro(name)


class Each(_Rule, Mapping[Any, OperatingPoint]):
    """An operating point for each group or label that has a threshold of its own."""

    _rule: each.Each

    def __init__(self, rule: each.Each) -> None:
        self._rule = rule
        self.infeasible: dict[Any, str] = rule.infeasible  # the others, each with its reason

    def __getitem__(self, name: Any) -> OperatingPoint:
        return OperatingPoint(self._rule.point(name))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._rule.points)

    def __len__(self) -> int:
        return len(self._rule.points)

    def __repr__(self) -> str:
        none = f"; none for {listing(self.infeasible)}" if self.infeasible else ""
        return f"Each(thresholds for {counted(len(self), self._rule.key)}{none}: {self.overall!r})"

    @property
    def overall(self) -> Overall:
        """All that have a threshold, their own or the fallback, taken together."""
        return Overall(self._rule.overall)

    @property
    def shared(self) -> OperatingPoint | None:
        """The one threshold that the same choice gives for all rows, if there is one."""
        return OperatingPoint(self._rule.shared) if self._rule.shared else None

    def expected(self) -> dict[str, Overall | None]:
        """What "each" threshold, and the "shared" one, would give on new data."""
        return {name: Overall(pool) if pool else None for name, pool in self._rule.expected.items()}


class Labels:
    """Several labels of the same rows. `cutline.evaluate_labels` makes one."""

    def __init__(self, models: Mapping[Any, Model]) -> None:
        self._models = models

    def __repr__(self) -> str:
        return f"Labels({listing(self._models)})"

    def best_each(
        self,
        objective: Objective = "f1",
        *,
        where: str | Sequence[str] | None = None,
        guarantee: float | None = None,
        fallback: float | str | None = None,
    ) -> Each:
        """A threshold for each label, as `Evaluation.best_each` gives one for each group."""
        return Each(for_each_label(self._models, Choice(None, objective, where, guarantee), fallback))

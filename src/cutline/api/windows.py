"""The public face of one threshold over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cutline.results.time.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Windows(Timeline):
    """A `Window` for each stretch of time from the first row to the last, in order."""

    def __repr__(self) -> str:
        from cutline.present.windows import findings, footnotes

        told = self.to_dict()
        lines = [*(finding.text for finding in findings(told)), *footnotes(told)]
        lead = f"Windows({len(self):,}, every {self.every}, from {self[0].name} to {self[-1].name})"
        return "\n  ".join([lead, *lines])

    def _repr_html_(self) -> str:
        from cutline.present.layouts.html import as_html
        from cutline.present.windows import about_windows

        return as_html([about_windows(self.to_dict())])

    def plot(self, metric: str | None = None, *, ax: Axes | None = None) -> Figure:
        """A Matplotlib figure of each metric with its limits, or of one `metric`."""
        from cutline.present.layouts.timeline import plot_windows

        return plot_windows(self, metric, ax)

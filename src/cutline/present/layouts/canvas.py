"""What all Matplotlib figures share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cutline.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#777777"
PINK, SKY = "#CC79A7", "#56B4E9"
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}


def new_axes(side: int = 1, zoom: float = 1.0) -> list[Axes]:
    """A new figure of `side` by `side` charts."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise InputError(
            "extra_needed", "Figures need Matplotlib, which comes with cutline's extra 'plot'. Install that."
        ) from error
    size = (4.2 * side * zoom, 3.8 * side * zoom)
    sheet, grid = pyplot.subplots(side, side, figsize=size, layout="constrained", squeeze=False)
    if pyplot.get_backend().endswith("inline"):  # a notebook would show both the open figure and the returned one
        pyplot.close(sheet)
    return list(grid.flat)


def figure_of(ax: Axes) -> Figure:
    """The whole figure, even for axes in a subfigure."""
    return ax.figure.figure


def literal(text: Any) -> str:
    """Matplotlib reads dollar signs as mathematics, and hides a legend entry that starts with an underscore."""
    return "\u200b" * str(text).startswith("_") + str(text).replace("$", r"\$")


def finish(ax: Axes, x: str, y: str, legend: Any = "best", square: bool = False) -> None:
    ax.set(xlabel=x, ylabel=y)
    if square:
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, fontsize="small", loc=legend)

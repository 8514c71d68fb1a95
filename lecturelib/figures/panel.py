"""A panel: one pair of labelled axes, with its legend underneath."""

from typing import Any

import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.ticker import AutoLocator

from lecturelib.figures.colours import INK, SERIES

# In points. The canvas is roomy, because lines are cut at its edge, and is cropped when shown.
CANVAS = 720
# The least width shown: one at which matplotlib's 10-point text can be read on a phone.
LEFT, RIGHT = 200, 505


def axes(xlabel: str, ylabel: str, **settings: Any) -> Axes:
    """Make one panel, to draw on with ordinary matplotlib calls.

    `settings` go to `Axes.set`: for example `xlim`, `ylim`, `xscale`, `title` or `aspect`.
    Whatever is drawn with a `label` appears in a legend.

    >>> axes("sample size $n$", "risk", xscale="log", ylim=(0, 1)).get_xscale()
    'log'
    """
    # Without pyplot, no figure is shown or kept in memory automatically. A point is a
    # pixel at 72 dpi, as the SVG renderer expects.
    figure = matplotlib.figure.Figure(figsize=(CANVAS / 72,) * 2, dpi=72, frameon=False)
    ax = figure.add_subplot(facecolor="none", axisbelow=True)
    figure.subplots_adjust((LEFT + 45) / CANVAS, 0.5, (RIGHT - 9) / CANVAS, 0.74)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=INK, alpha=0.1, linewidth=0.6)
    ax.set_prop_cycle(color=SERIES)
    if "title" in settings:
        ax.set_title(settings.pop("title"), fontsize=10.5)
    # A scale resets the ticks, so it has to come before them.
    scales = {name: settings.pop(name) for name in ("xscale", "yscale") if name in settings}
    ax.set(xlabel=xlabel, ylabel=ylabel, **scales, **settings)
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(locator := axis.get_major_locator(), AutoLocator):
            locator.set_params(nbins=7, steps=[1, 2, 5, 10])
    return ax


def legend_entries(ax: Axes) -> dict[str, Any]:
    """The labelled artists of a panel, one for each distinct label."""
    handles, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))


def add_legend(ax: Axes) -> None:
    """Put a legend under the axes, where it hides no data, in as many columns as fit."""
    entries = legend_entries(ax)
    if not entries or ax.get_legend() is not None:
        return
    ax.apply_aspect()
    extent = ax.xaxis.get_tightbbox() or ax.bbox
    for columns in range(min(len(entries), 4), 0, -1):
        legend = ax.legend(
            entries.values(),
            entries.keys(),
            ncols=columns,
            loc="upper center",
            bbox_to_anchor=((LEFT + RIGHT) / 2 / CANVAS, extent.y0 / CANVAS),
            bbox_transform=ax.figure.transSubfigure,
            frameon=False,
            fontsize=9.5,
            borderaxespad=0.2,
            columnspacing=1.2,
            handlelength=1.7,
            handletextpad=0.5,
            labelspacing=0.3,
        )
        if legend.get_window_extent().width <= RIGHT - LEFT:
            break

"""The drawings behind the ``plot`` methods of the experiments' results.

The experiments import this module, so it imports none of their types.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lecturelib._support.checks import Array
from lecturelib.estimate import Estimate
from lecturelib.figures.colours import (
    APPROXIMATION,
    BAYES,
    BEST,
    ERM,
    ESTIMATION,
    INK,
    OPTIMISATION,
)
from lecturelib.figures.figure import Figure
from lecturelib.figures.panel import axes

_STYLES = {"optimisation": (OPTIMISATION, "--"), "excess": (INK, ":")}


class Term(Protocol):
    """A quantity with one value for each repeat, as a `Repeats` holds it."""

    @property
    def name(self) -> str: ...
    @property
    def values(self) -> Array: ...
    @property
    def existing(self) -> "Term": ...
    def quantile(self, q: Any, /) -> Any: ...
    def notes(self) -> list[str]: ...
    def __len__(self) -> int: ...


def distributions(terms: Sequence[Term], approximation: float | None = None) -> Figure:
    """The distribution function of each term. It stays readable under a heavy tail."""
    ax = axes("value", "share of repeats at or below", ylim=(0, 1.02))
    levels = np.linspace(0, 1, 401)
    for term in terms:
        if len(present := term.existing):
            colour, line = _STYLES.get(term.name, (ESTIMATION, "-"))
            values = np.quantile(present.values, levels, method="inverted_cdf")
            ax.step(values, levels, where="pre", color=colour, linestyle=line, label=term.name)
    if approximation is not None:
        ax.axvline(approximation, color=APPROXIMATION, linestyle="-.", label="approximation")
    everything = np.concatenate([term.values for term in terms])
    finite = everything[np.isfinite(everything)]
    sizes = np.abs(finite[finite != 0])
    if len(sizes) and sizes.max() > 100 * np.median(sizes):
        ax.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(np.median(sizes))))
        ax.set_xlim(left=min(0.0, 1.1 * finite.min()))
        ax.xaxis.get_major_locator().set_params(numticks=6)  # type: ignore[call-arg]
    names = ", ".join(term.name for term in terms)
    notes = " ".join(dict.fromkeys(note for term in terms for note in term.notes()))
    return Figure(
        ax,
        caption=f"The distribution over {len(terms[0])} repeats. {notes}",
        alt=f"Distribution functions, rising from 0 to 1, of: {names}.".replace("$", ""),
    )


def fan(curves: Any, notes: Sequence[str]) -> Figure:
    """The fits in a `Curves` around their mean, beside the pointwise terms."""
    order = np.argsort(curves.X[:, 0])
    x = curves.X[order, 0]
    low, high = np.quantile(np.vstack([curves.fits, curves.bayes]), [0.01, 0.99])
    low, high = min(low, curves.bayes.min()), max(high, curves.bayes.max())
    padding = 0.15 * (high - low) or 1.0
    fits = axes(
        "input $x$", "prediction", title="The fits", ylim=(low - padding, high + padding)
    )
    fits.plot(x, curves.fits[:, order].T, color=ERM, alpha=0.25, linewidth=0.7)
    fits.plot([], [], color=ERM, linewidth=0.7, label="fits")
    fits.plot(x, curves.bayes[order], color=BAYES, label="Bayes predictor")
    fits.plot(x, curves.mean[order], color=BEST, linestyle="--", label="mean of the fits")
    terms = axes("input $x$", "contribution to the risk", title="The terms")
    terms.plot(x, curves.squared_bias[order], color=BEST, linestyle="--", label="squared bias")
    terms.plot(x, curves.variance[order], color=ERM, label="variance")
    return Figure(
        fits,
        terms,
        caption=" ".join(
            ["Bias is the error of the mean fit, and variance the spread around it.", *notes]
        ),
        alt="Fitted curves around their mean, and the squared bias and variance at each input.",
    )


def three_terms(noise: Estimate, squared_bias: Estimate, variance: Estimate) -> Figure:
    """Bars for the noise, the squared bias and the variance."""
    ax = axes("term", "contribution to the risk")
    ax.bar(
        ["noise", "squared bias", "variance"],
        [noise, squared_bias, variance],
        yerr=[0, squared_bias.error, variance.error],
        color=[BAYES, BEST, ERM],
    )
    return Figure(
        ax,
        caption="The three terms of the expected risk, with their error bars.",
        alt="Three bars: the noise, the squared bias and the variance.",
    )


def comparison(results: Sequence[Any]) -> Figure:
    """The terms of one experiment, from learner to learner."""
    degrees = [getattr(getattr(result, "H", None), "degree", None) for result in results]
    if all(isinstance(degree, int) for degree in degrees):
        x, label = np.array(degrees), "degree $p$"
    else:
        x, label = np.arange(1, len(results) + 1), "position in the list"
    ax = axes(label, "contribution to the risk")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if hasattr(results[0], "squared_bias"):
        caption = _bias_and_variance(ax, x, results)
    elif hasattr(results[0], "approximation"):
        caption = _decomposition(ax, x, results)
    else:
        caption = _medians(ax, x, results)
    heights = np.concatenate([np.asarray(line.get_ydata(), float) for line in ax.lines])
    heights = heights[np.isfinite(heights)]
    if (heights > 0).any() and heights.max() > 30 * np.quantile(heights[heights > 0], 0.25):
        unit = 10 ** np.floor(np.log10(np.quantile(heights[heights > 0], 0.25)))
        ax.set_yscale("symlog", linthresh=unit)
        ax.set_ylim(bottom=min(0.0, 1.5 * heights.min()))
    notes = dict.fromkeys(note for result in results for note in result.notes())
    return Figure(
        ax,
        caption=" ".join([caption, *notes]),
        alt="One curve for each term of the risk, from learner to learner.",
    )


def _bias_and_variance(ax: Axes, x: Array, results: Sequence[Any]) -> str:
    ax.plot(x, [each.noise for each in results], ":", color=BAYES, label="noise")
    for name, colour, line in (("squared_bias", BEST, "--o"), ("variance", ERM, "-o")):
        terms = [getattr(each, name) for each in results]
        mean, error = np.transpose(
            [(term, term.error) if term.reliable else (np.nan,) * 2 for term in terms]
        )
        ax.plot(x, mean, line, color=colour, markersize=3, label=name.replace("_", " "))
        ax.fill_between(x, mean - error, mean + error, color=colour, alpha=0.2, lw=0)
    ax.plot(x, [each.risk.median() for each in results], "-.", color=INK, label="median risk")
    return "Means, in bands of their errors. Those that are unreliable are left out."


def _decomposition(ax: Axes, x: Array, results: Sequence[Any]) -> str:
    approximation = [each.approximation for each in results]
    ax.plot(x, approximation, "-.o", color=APPROXIMATION, markersize=3, label="approximation")
    for name in dict.fromkeys(term.name for each in results for term in each.terms):
        caption = _medians(ax, x, [getattr(each, name) for each in results], name)
    return caption


def _medians(ax: Axes, x: Array, terms: Sequence[Term], name: str = "excess risk") -> str:
    colour, line = _STYLES.get(name, (ESTIMATION, "-"))
    present = [term.existing for term in terms]
    low, median, high = np.transpose(
        [term.quantile([0.1, 0.5, 0.9]) if len(term) else [np.nan] * 3 for term in present]
    )
    ax.plot(x, median, line, color=colour, label=name)
    if name != "excess":
        ax.fill_between(x, low, high, color=colour, alpha=0.2, lw=0)
    return "Medians, in bands from the 10% to the 90% quantile."

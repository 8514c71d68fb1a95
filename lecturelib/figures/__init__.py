"""Figures and explorers that look the same in JupyterLab and on the site.

Make each panel with `axes`, draw on it with ordinary matplotlib calls, and end the cell
with a `Figure` or an `Explorer`.

>>> from lecturelib import figures as fg
>>> ax = fg.axes("residual", "loss")
>>> _ = ax.plot([-1, 0, 1], [1, 0, 1], color=fg.ERM, label="absolute")
>>> fg.Figure(ax, caption="The loss grows linearly.", alt="A V with its tip at zero.")
<Figure: A V with its tip at zero.>
"""

from lecturelib.figures.colours import (
    APPROXIMATION,
    BAYES,
    BEST,
    BOUND,
    DATA,
    ERM,
    ESTIMATION,
    INK,
    NEGATIVE,
    OPTIMISATION,
    PAPER,
    POSITIVE,
    SERIES,
    TEST,
    TRAIN,
)
from lecturelib.figures.drawing import band, classes, points, regions
from lecturelib.figures.explorer import Explorer
from lecturelib.figures.figure import Figure
from lecturelib.figures.panel import axes
from lecturelib.figures.slider import Samples, Slider

__all__ = [
    "APPROXIMATION",
    "BAYES",
    "BEST",
    "BOUND",
    "DATA",
    "ERM",
    "ESTIMATION",
    "INK",
    "NEGATIVE",
    "OPTIMISATION",
    "PAPER",
    "POSITIVE",
    "SERIES",
    "TEST",
    "TRAIN",
    "Explorer",
    "Figure",
    "Samples",
    "Slider",
    "axes",
    "band",
    "classes",
    "points",
    "regions",
]

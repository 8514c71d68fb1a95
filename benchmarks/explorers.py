"""A live explorer, from a slider's change to the new figure, against a full redraw."""

from collections.abc import Iterator

from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.timing import Row, ratio
from lecturelib.authoring.refresh import execute

# One two-panel figure, driven both ways in a real kernel, with its messages really sent.
_DUEL = """
import time
import ipywidgets, matplotlib.pyplot as plt, numpy as np
import lecturelib as ll
from lecturelib import figures as fg

X, y = ll.NoisyCurve(lambda x: np.sin(3 * x), 0.3).sample(40, rng=0)
grid = np.linspace(-1, 1, 200)
PANELS = [("x", "y", {"ylim": (-2, 2)}), ("x", "residual", {"ylim": (-1.5, 1.5)})]

def still(left, right):
    fg.points(left, X, y, label="sample")
    right.axhline(0)

def draw(left, right, degree):
    h = ll.erm(ll.Polynomials(degree), ll.SquareLoss(), X, y)
    left.plot(grid, h(grid), label="ERM")
    fg.points(right, X, y - h(X))

def redraw(degree):
    _, panels = plt.subplots(1, 2, figsize=(8.5, 3))
    for ax, (across, up, limits) in zip(panels, PANELS):
        ax.set(xlabel=across, ylabel=up, **limits)
    still(*panels)
    draw(*panels, degree)
    panels[0].legend(loc="upper left")
    plt.show()

def median_time(slider):
    times = []
    for index in [*range(1, 10), 0] * 3:
        start = time.perf_counter()
        slider.index = index
        times.append(time.perf_counter() - start)
    return np.median(times)

panels = [fg.axes(across, up, **limits) for across, up, limits in PANELS]
still(*panels)
ours = fg.Explorer(draw, *panels, degree=fg.Slider("p", range(10)), caption="-", alt="-")
theirs = ipywidgets.interactive(redraw, degree=ipywidgets.SelectionSlider(options=range(10)))
result = median_time(ours.widget().children[1]), median_time(theirs.children[0])
"""


def rows() -> Iterator[Row]:
    notebook = new_notebook(cells=[new_code_cell(_DUEL), new_code_cell("print(*result)")])
    execute(notebook)
    ours, theirs = map(float, notebook.cells[1].outputs[0].text.split())
    yield ratio("Live explorer, a polynomial fit", ours, "ipywidgets.interact", theirs, 10)

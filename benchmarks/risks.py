"""The true risk, beside SciPy's quadrature or a test set of the same accuracy."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import integrate, stats
from sklearn.tree import DecisionTreeClassifier

import lecturelib as ll
from benchmarks.timing import Row, race

race_quadrature = partial(race, atol=1e-7)


def quadrature_rows() -> Iterator[Row]:
    """The peers' integrands use plain floats, which is several times faster than NumPy."""
    score = ll.LinearFunction([1.3], 0.2)

    def huber(e: float, x: float) -> float:
        r = abs(math.sin(3 * x) + e - 1.3 * x - 0.2)
        return (r * r / 2 if r < 1 else r - 0.5) * math.exp(-e) / 2

    curve = ll.NoisyCurve(lambda x: np.sin(3 * x), stats.expon())
    yield race_quadrature(
        "`risk`, Huber loss, skewed noise",
        partial(ll.risk, score, ll.HuberLoss(1.0), curve),
        "`dblquad`",
        lambda: integrate.dblquad(huber, -1, 1, 0, np.inf)[0],
    )

    centres = [(-1.0, 0.0), (1.0, 0.0), (0.2, 1.5)]

    def wrong(v: float, u: float) -> float:
        joint = [math.exp(-((u - a) ** 2 + (v - b) ** 2) / 2) for a, b in centres]
        return (sum(joint) - max(joint)) / (6 * math.pi)

    yield race_quadrature(
        "`bayes_risk`, three classes in the plane",
        partial(ll.bayes_risk, ll.ZeroOneLoss(), ll.GaussianClasses(centres)),
        "`dblquad`",
        lambda: integrate.dblquad(wrong, -8, 8, -8, 9)[0],
    )


def tree_row() -> Row:
    P, loss = ll.GaussianClasses([[-0.5, -0.5], [0.5, 0.5]]), ll.ZeroOneLoss()
    h = DecisionTreeClassifier(random_state=0).fit(*P.sample(5000, rng=0)).predict
    value = ll.risk(h, loss, P)
    size = int(9 * value * (1 - value) / 1e-3**2)  # three standard errors make 0.001

    def test_error() -> float:
        X, y = P.sample(size, rng=1)
        return float(np.mean(h(X) != y))

    work = "`risk` of a tree to 0.001, d = 2, n = 5,000"
    return race(work, partial(ll.risk, h, loss, P), "a test set", test_error, atol=2e-3)


def rows() -> Iterator[Row]:
    yield from quadrature_rows()
    yield tree_row()

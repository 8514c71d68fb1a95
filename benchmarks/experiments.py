"""Experiments on lists of learners, against loops that make the same fits.

The loops measure each fit on a grid of test points, where ours integrates exactly.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import lecturelib as ll
from benchmarks.timing import Row, race

DEGREES, REPEATS, NOISE = range(1, 13), 200, 0.3
GRID, FINE_GRID = np.linspace(-1, 1, 401)[1::2], np.linspace(-1, 1, 4097)[1::2, None]
RIDGES, FOLDS = np.geomspace(1e-4, 1, 8), 5


def curve(x):
    return np.sin(np.pi * x)


SQUARE, WAVE = ll.SquareLoss(), ll.NoisyCurve(curve, NOISE)


def with_polyfit(n):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (REPEATS, n))
    drawn, terms = list(zip(x, rng.normal(curve(x), NOISE), strict=True)), []
    for degree in DEGREES:
        fits = np.array([np.polyval(np.polyfit(*sample, degree), GRID) for sample in drawn])
        terms.append((np.mean((fits.mean(0) - curve(GRID)) ** 2), fits.var(0).mean()))
    return terms


def with_stacks(n):
    rng, vander = np.random.default_rng(0), np.polynomial.legendre.legvander
    x = rng.uniform(-1, 1, (REPEATS, n))
    A, at, terms = vander(x, max(DEGREES)), vander(GRID, max(DEGREES)), []
    gram, moments = A.mT @ A, A.mT @ rng.normal(curve(x), NOISE)[:, :, None]
    for k in (degree + 1 for degree in DEGREES):
        fits = np.linalg.solve(gram[:, :k, :k], moments[:, :k])[:, :, 0] @ at[:, :k].T
        terms.append((np.mean((fits.mean(0) - curve(GRID)) ** 2), fits.var(0).mean()))
    return terms


def polynomial_rows(n=1000) -> Iterator[Row]:
    def ours():
        classes = [ll.Polynomials(degree) for degree in DEGREES]
        results = ll.bias_variance(classes, WAVE, n=n, repeats=REPEATS, rng=0)
        return [(each.squared_bias, each.variance) for each in results]

    work = f"`bias_variance`, degrees 1 to 12, {REPEATS} repeats, n = {n:,}"
    for name, peer, target in [
        ("a `numpy.polyfit` loop", with_polyfit, 5),
        ("stacked normal equations in NumPy", with_stacks, 1),
    ]:
        yield race(work, ours, name, partial(peer, n), target, rtol=0.2, atol=1e-4)


def excess(work, learners, peer, predict) -> Row:
    """``predict`` fits all the learners to a sample, and evaluates them on the fine grid."""
    setting, truth = {"n": 100, "repeats": 100, "rng": 0}, WAVE.signal(FINE_GRID)
    drawn = list(ll.samples(WAVE, **setting))
    return race(
        f"`excess_risk`, {work}, 100 samples of n = 100",
        lambda: np.mean(ll.excess_risk(learners, SQUARE, WAVE, **setting), axis=1),
        peer,
        lambda: np.mean([((predict(*each) - truth) ** 2).mean(axis=1) for each in drawn], 0),
        target=1,
        rtol=0.02,
    )


def list_rows() -> Iterator[Row]:
    ridges, ks = np.geomspace(1e-6, 1, 20), np.arange(1, 31)

    def by_solve(X, y):
        K, eye = np.exp(-8 * (X - X.T) ** 2), len(y) * np.eye(len(y))
        alphas = np.array([np.linalg.solve(K + r * eye, y) for r in ridges])
        return alphas @ np.exp(-8 * (X - FINE_GRID.T) ** 2)

    def by_argsort(X, y):
        return (y[np.abs(FINE_GRID - X.T).argsort(axis=1)[:, :30]].cumsum(axis=1) / ks).T

    learners = [ll.ERM(ll.RKHS(ll.GaussianKernel(0.25)), SQUARE, ridge) for ridge in ridges]
    yield excess("kernel ridge, 20 penalties", learners, "a `solve` loop", by_solve)
    learners = [ll.NearestNeighbours(k) for k in ks]
    yield excess("k = 1 to 30 neighbours", learners, "an `argsort` loop", by_argsort)


def double_descent() -> Row:
    coef, setting = 1 / np.arange(1, 121), {"n": 40, "repeats": 100, "rng": 0}
    P, learners = ll.NoisyLinear(coef, 0.2), [ll.LeastNorm(m) for m in range(1, 121)]
    drawn = list(ll.samples(P, **setting))

    def by_lstsq(X, y, m):
        error = np.linalg.lstsq(X[:, :m], y)[0] - coef[:m]
        return error @ error + coef[m:] @ coef[m:]

    return race(
        "Double descent, 1 to 120 features, 100 samples of n = 40",
        lambda: np.array(ll.excess_risk(learners, SQUARE, P, **setting)),
        "a `lstsq` loop",
        lambda: [[by_lstsq(X, y, m) for X, y in drawn] for m in range(1, 121)],
        target=10,
        rtol=1e-9,
    )


def by_normal_equations(X, y, fold):
    scores = np.zeros(len(RIDGES))
    for held in (fold == k for k in range(FOLDS)):
        A, b = X[~held], y[~held]
        centre = A.mean(axis=0)
        A -= centre
        systems = A.T @ A + len(b) * RIDGES[:, None, None] * np.eye(X.shape[1])
        w = np.linalg.solve(systems, A.T @ b)
        scores += np.mean((w @ (X[held] - centre).T + b.mean() - y[held]) ** 2, axis=1)
    return scores / FOLDS


def cross_validation(n=100_000) -> Row:
    (X, y), fold = ll.NoisyLinear(np.ones(20), 3.0).sample(n, rng=0), np.arange(n) % FOLDS
    return race(
        f"`cross_validate`, 8 penalties, n = {n:,}, d = 20",
        lambda: ll.cross_validate(ll.Linear(), SQUARE, X, y, folds=fold, ridge=RIDGES).scores,
        "the normal equations in NumPy",
        partial(by_normal_equations, X, y, fold),
        target=1,
        rtol=1e-6,
    )


def rows() -> Iterator[Row]:
    yield from polynomial_rows()
    yield from list_rows()
    yield double_descent()
    yield cross_validation()

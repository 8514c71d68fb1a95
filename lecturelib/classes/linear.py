"""Linear scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lecturelib._numerics.design import Design
from lecturelib._numerics.kernel_newton import wide_line
from lecturelib._numerics.normal_equations import ridge_lines
from lecturelib._numerics.stacks import COLUMNS, EPSILON, middle, times
from lecturelib._support.checks import Array
from lecturelib.classes.best_halfspace import best_halfspace
from lecturelib.classes.classifiers import two_class_law
from lecturelib.classes.fits import Fits
from lecturelib.classes.scores import ScoreClass
from lecturelib.laws import Law, RegressionLaw
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.predictors import LinearFunction, Predictor

LARGE = 4000  # entries of X, from which a sample is best fitted alone
WIDE = 64  # with more inputs than this, and than points, the dimension is reduced first


@dataclass(frozen=True, eq=False, repr=False)
class LinearFits(Fits[LinearFunction]):
    """B linear scores, with a ``(B, d)`` array ``coef`` and B values of ``intercept``."""

    intercept: Array

    @property
    def coef(self) -> Array:
        """The slopes."""
        return self.weights

    @property
    def dim(self) -> int:
        return int(self.weights.shape[1])

    def member(self, index: int) -> LinearFunction:
        return LinearFunction(self.coef[index], self.intercept[index])

    def evaluate(self, X: Array) -> Array:
        scores = self.coef @ X[0].T if len(X) == 1 else np.vecdot(X, self.coef[:, None])
        return np.asarray(scores + self.intercept[:, None])

    def affine(self) -> tuple[Array, Array]:
        return self.coef, self.intercept


@dataclass(frozen=True)
class Linear(ScoreClass[LinearFunction]):
    """The scores x ↦ coef·x + intercept, or x ↦ coef·x if ``intercept`` is False.

    `ScoreClass` says how ties are broken.

    >>> import lecturelib as ll
    >>> ll.erm(Linear(), ll.SquareLoss(), [0, 1, 2], [1, 3, 5])
    LinearFunction(coef=[2], intercept=1)
    """

    intercept: bool = True
    order = 1

    def __post_init__(self) -> None:
        if not isinstance(self.intercept, bool | np.bool_):
            raise TypeError(
                f"intercept must be True or False; got {self.intercept!r}. "
                "Linear takes its dimension from the data."
            )

    def size(self, dim: int) -> int:
        return dim + self.intercept

    def best_sign(self, loss: Loss, P: Law) -> Predictor:
        return best_halfspace(loss, two_class_law(P, None), self.intercept)

    def is_unstable(self, P: Law, n: int) -> bool:
        """With k weights on Gaussian inputs, the risk is like 1/χ² with n − k + 1 degrees."""
        if not (isinstance(P, RegressionLaw) and P.is_noisy and n > self.intercept):
            return False
        if P.inputs.gaussian:
            return abs(n - P.dim - self.intercept) <= 3
        return P.dim == 1 and n <= 6 + self.intercept  # as for a polynomial of degree 1

    def quick_fits(
        self, loss: ScalarLoss, X: Array, y: Array, ridges: Sequence[float]
    ) -> list[LinearFits] | None:
        (count, n, dim), dual = X.shape, loss.dual
        with np.errstate(all="ignore"):  # a sample that overflows is marked, like any hard one
            if loss.is_square and (n * dim >= LARGE or dim > max(n, WIDE)):
                lines = [
                    ridge_lines(A, b, ridges, self.intercept) for A, b in zip(X, y, strict=True)
                ]
            elif dual and not dual.curvature and count == 1 and n <= 6 * dim and all(ridges):
                offset, sign = loss.argument_line(y[0])
                low, high = np.sort([sign * dual.low, sign * dual.high], axis=0)
                kink = X[0], sign * (offset - dual.shift), low, high
                lines = [
                    np.array([wide_line(*kink, 2 * n * r, self.intercept) for r in ridges])
                ]
            else:
                return None
        return [LinearFits(each[:, :-1], each[:, -1]) for each in np.stack(lines, axis=1)]

    def design(self, X: Array) -> Design[LinearFits]:
        """Centre each input on a typical value and scale it to at most 1 in size."""
        centre = middle(X.mT) * self.intercept
        if X.shape[2] > max(X.shape[1], WIDE):
            return self._wide_design(X - centre[:, None], centre)
        features = self._features(X, centre)
        inputs = features[:, int(self.intercept) :]
        scale = np.maximum(inputs.max(axis=2), -inputs.min(axis=2))
        scale[scale == 0] = 1.0
        inputs /= scale[:, :, None]
        return self._design(features, centre, scale)

    def plain_design(self, X: Array) -> Design[LinearFits]:
        zero = np.zeros_like(X[:, 0])
        return self._design(self._features(X, zero), zero, zero + 1)

    def _wide_design(self, centred: Array, centre: Array) -> Design[LinearFits]:
        """Work in the span of the n points, where the coefficients of least norm lie."""
        span = np.linalg.svd(centred, full_matrices=False)[2]
        coordinates = centred @ span.mT
        design = self.design(coordinates)
        noise = 4 * EPSILON * times(np.abs(span), np.abs(centred).max(axis=1) + np.abs(centre))
        rounding = design.rounding + times(design.penalised[:, :, int(self.intercept) :], noise)

        def build(weights: Array) -> LinearFits:
            line = design.build(weights).affine()
            assert line is not None
            coef = times(span.mT, line[0])
            return LinearFits(coef, line[1] - np.vecdot(coef, centre))

        return replace(design, rounding=rounding, build=build)

    def _features(self, X: Array, centre: Array) -> Array:
        count, n, dim = X.shape
        first, features = int(self.intercept), np.empty((count, self.size(dim), n))
        features[:, :first] = 1.0
        for start in range(0, n, COLUMNS):
            part = slice(start, start + COLUMNS)
            np.subtract(X[:, part].mT, centre[:, :, None], out=features[:, first:, part])
        return features

    def _design(self, features: Array, centre: Array, scale: Array) -> Design[LinearFits]:
        first, (count, size, _) = int(self.intercept), features.shape
        units, rounding = np.zeros((2, count, size))
        units[:, first:], rounding[:, first:] = 1 / scale, 2 * EPSILON * np.abs(centre) / scale

        def build(weights: Array) -> LinearFits:
            coef = weights[:, first:] / scale
            return LinearFits(coef, weights[:, :first].sum(axis=1) - np.vecdot(coef, centre))

        return Design(features, units[:, None] * np.eye(size), rounding, build, self.intercept)

"""Least squares on the first m inputs, on both sides of the point where it interpolates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lecturelib._numerics.stacks import r_factor, times
from lecturelib._support.batches import Batch
from lecturelib._support.checks import Array, as_count, as_positive, require_numbers, set_fields
from lecturelib.classes.linear import Linear, LinearFits
from lecturelib.classes.scores import erm_many
from lecturelib.laws import Law
from lecturelib.learners.learner import Learner
from lecturelib.losses import Loss, SquareLoss
from lecturelib.predictors import LinearFunction


@dataclass(frozen=True)
class LeastNorm(Learner):
    """Least squares on the first m inputs, with no intercept: w = A⁺y for those columns A.

    With more inputs than points, it is the interpolating fit of least norm. A ``ridge`` adds
    the penalty ridge·‖w‖². A list of these learners shares its work.

    >>> LeastNorm(2)([[1, 1, 5]], [4])
    LinearFunction(coef=[2, 2, 0], intercept=0)
    """

    m: int
    ridge: float = 0.0
    stack_size = 256

    def __post_init__(self) -> None:
        ridge = as_positive(self.ridge, "ridge", zero=True)
        set_fields(self, m=as_count(self.m, "m"), ridge=ridge)

    def fit(self, X: Array, y: Array) -> LinearFunction:
        return self._fits(X[None], require_numbers(y)[None], np.full((1, self.m), np.nan))[0]

    @classmethod
    def fit_together(cls, learners: Sequence[Self], X: Array, y: Array) -> Sequence[Batch[Any]]:
        n, dim = X.shape[1:]
        tall = {each.m for each in learners if each.m <= min(n, dim) and not each.ridge}
        wide = sorted({(each.m, each.ridge) for each in learners if n < each.m <= dim})
        quick = dict(zip(wide, _wide(X, y, wide), strict=True))
        if tall:
            nested = _nested(X[:, :, : max(tall)], y)
            quick |= {(m, 0.0): nested[:, :m, m - 1] for m in tall}
        return [
            each._fits(X, y, quick.get((each.m, each.ridge), np.full((len(X), each.m), np.nan)))
            for each in learners
        ]

    def _fits(self, X: Array, y: Array, quick: Array) -> LinearFits:
        """Complete the quick solutions, which are NaN where they would not be accurate."""
        if self.m > X.shape[2]:
            raise ValueError(f"m = {self.m}, but X has only {X.shape[2]} columns. Lower m.")
        coef, hard = np.zeros((len(X), X.shape[2])), np.isnan(quick[:, 0])
        coef[:, : self.m] = quick
        if hard.any():
            fits = erm_many(
                Linear(False), SquareLoss(), X[hard, :, : self.m], y[hard], self.ridge
            )
            coef[hard, : self.m] = fits.weights
        return LinearFits(coef, np.zeros(len(X)))

    def has_heavy_tail(self, loss: Loss, P: Law, n: int | None) -> bool:
        near_peak = n is not None and abs(n - self.m) <= 3
        return (near_peak and loss.is_square and not self.ridge) or P.has_heavy_tail(loss)


def _nested(A: Array, y: Array) -> Array:
    """Column m − 1 holds the fit to the first m columns, since QR factors are nested."""
    size = A.shape[2]
    both = r_factor(np.concatenate([A, y[:, :, None]], axis=2))[:, :size]
    R, c = both[:, :, :size], both[:, :, size]
    lengths = np.linalg.norm(R, axis=1)
    lost = np.logical_or.accumulate(np.abs(R.diagonal(0, 1, 2)) <= 1e-7 * lengths, axis=1)
    inverse = np.linalg.inv(np.where(lost[:, None], np.eye(size), R))
    lost |= np.square(inverse * lengths[:, :, None]).sum(axis=1).cumsum(axis=1) > 1e14
    return np.where(lost[:, None], np.nan, (inverse * c[:, None]).cumsum(axis=2))


def _wide(X: Array, y: Array, wanted: Sequence[tuple[int, float]]) -> Iterator[Array]:
    """w = Aᵀα with (AAᵀ + n·ridge·I)α = y, as m rises and AAᵀ gains columns."""
    n, used, gram = X.shape[1], 0, np.zeros(1)
    for m, ridge in wanted:
        A, new = X[:, :, :m], X[:, :, used:m]
        gram, used = gram + new @ new.mT, m
        # A trace of extra ridge keeps a singular matrix from stopping the whole stack.
        shift = n * ridge + 1e-16 * gram.trace(axis1=1, axis2=2) + 1e-300
        system = gram + shift[:, None, None] * np.eye(n)
        w, residual, rows = np.zeros((len(X), m)), y.copy(), np.arange(len(X))
        # Forming AAᵀ loses digits near the peak. Solving again for the residual wins them back.
        for _ in range(3):
            alpha = np.linalg.solve(system[rows], residual[rows, :, None])[:, :, 0]
            part = A if len(rows) == len(A) else A[rows]
            step = times(part.mT, alpha)
            w[rows] += step
            residual[rows] -= times(part, step) + n * ridge * alpha
            rows = np.flatnonzero(np.abs(residual).max(axis=1) > 1e-13 * np.abs(y).max(axis=1))
        w[rows] = np.nan
        yield w

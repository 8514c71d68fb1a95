"""The mean and the variance of many fitted curves, accumulated in bounded memory."""

import numpy as np

from lecturelib._support.checks import Array

GROUPS = 100  # of repeats, each left out in turn to find standard errors


class Moments:
    """Running sums of the errors h(x) − h*(x) of fitted predictors, at m fixed points."""

    def __init__(self, weights: Array, repeats: int) -> None:
        self.weights, self.groups, self.seen = weights, min(GROUPS, repeats), 0
        self.origin, self.squares = np.zeros((2, len(weights)))
        #: For each group, the sums at the points, and the weighted total of the squares.
        self.sums, self.totals = np.zeros((self.groups, len(weights))), np.zeros(self.groups)

    def add(self, errors: Array) -> None:
        """Take in the errors ``(B, m)`` of the next B predictors."""
        if not self.seen:
            # Measured from one of the fits, a small variance is not lost beside a large bias.
            self.origin = errors[0].copy()
        done = 0
        while done < len(errors):
            group = self.seen % self.groups
            part = errors[done : done + self.groups - group] - self.origin
            self.sums[group : group + len(part)] += part
            self.squares += np.square(part, out=part).sum(axis=0)
            self.totals[group : group + len(part)] += part @ self.weights
            done, self.seen = done + len(part), self.seen + len(part)

    @property
    def mean(self) -> Array:
        """The mean at each point."""
        return np.asarray(self.origin + self.sums.sum(axis=0) / self.seen)

    def terms(self) -> Array:
        """Unbiased estimates of the squared bias and the variance, of shape ``(2, m)``."""
        sums = self.sums.sum(axis=0)
        return _unbiased(self.mean**2, self.squares - sums**2 / self.seen, self.seen)

    def standard_errors(self) -> Array:
        """The jackknife standard errors of ``terms() @ weights``."""
        groups, weights = self.groups, self.weights
        if groups < 3:
            return np.full(2, np.inf)
        count = self.seen - self.seen // groups - (np.arange(groups) < self.seen % groups)
        others = self.sums.sum(axis=0) - self.sums
        cross = others @ (weights * self.origin)
        square = np.square(others, out=others) @ weights / count
        # The origin's own square is the same for every group, so it is left out.
        scatter = self.totals.sum() - self.totals - square
        left_out = _unbiased((square + 2 * cross) / count, scatter, count)
        return np.asarray(np.sqrt((groups - 1) * left_out.var(axis=1)))


def _unbiased(squared_mean: Array, scatter: Array, count: Array | int) -> Array:
    """The two terms, from the square of the mean and the sum of squares about the mean."""
    variance = np.maximum(scatter, 0.0) / (count - 1)
    # The square of a mean of B draws exceeds the squared bias by variance/B, on average.
    return np.array([squared_mean - variance / count, variance])

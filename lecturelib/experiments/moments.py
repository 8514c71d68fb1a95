"""The mean and the variance of many fitted curves, accumulated in bounded memory."""

import numpy as np

from lecturelib._support.checks import Array

GROUPS = 100  # of repeats, each left out in turn to find standard errors


class Moments:
    """Running sums of the errors h(x) − h*(x) of fitted predictors, at m fixed points."""

    def __init__(self, points: int, repeats: int) -> None:
        self.groups, self.seen = min(GROUPS, repeats), 0
        self.sums, self.squares = np.zeros((2, self.groups, points))
        self.origin = np.zeros(points)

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
            self.squares[group : group + len(part)] += np.square(part, out=part)
            done, self.seen = done + len(part), self.seen + len(part)

    def _terms(self, sums: Array, squares: Array, count: Array | int) -> Array:
        mean = sums / count
        variance = np.maximum(squares - sums * mean, 0.0) / (count - 1)
        # The square of a mean of B draws exceeds the squared bias by variance/B, on average.
        return np.array([(mean + self.origin) ** 2 - variance / count, variance])

    @property
    def mean(self) -> Array:
        """The mean at each point."""
        return np.asarray(self.origin + self.sums.sum(axis=0) / self.seen)

    def terms(self) -> Array:
        """Unbiased estimates of the squared bias and the variance, of shape ``(2, m)``."""
        return self._terms(self.sums.sum(axis=0), self.squares.sum(axis=0), self.seen)

    def standard_errors(self, weights: Array) -> Array:
        """The jackknife standard errors of ``terms() @ weights``."""
        groups = self.groups
        if groups < 3:
            return np.full(2, np.inf)
        sizes = self.seen // groups + (np.arange(groups) < self.seen % groups)
        others = (part.sum(axis=0) - part for part in (self.sums, self.squares))
        left_out = self._terms(next(others), next(others), self.seen - sizes[:, None]) @ weights
        return np.asarray(np.sqrt((groups - 1) * left_out.var(axis=1)))

"""The mean log loss of predicted probabilities, some of which may have rounded to zero."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lecturelib._support.checks import Array
from lecturelib.estimate import Estimate
from lecturelib.losses.log import LogTable, is_distribution
from lecturelib.predictors.estimators import predictions
from lecturelib.predictors.rule import Rule


def mean_log_loss(h: Rule, mean: Callable[[Rule], Estimate]) -> Estimate:
    """``mean(h)``, which is infinite only if h truly gives an outcome the probability zero.

    Of a probability that was rounded to zero, only its smallness is known. So the mean is taken
    with a large and with a tiny value in its place, and is refused if the choice matters.
    """
    value = mean(_Logs(h) if type(h).logs is not Rule.logs else h)
    if value < np.inf:
        return value
    floored = _Logs(h, 0.5)
    low = mean(floored)
    if not floored.has_rounded():
        return value
    high = mean(_Logs(h, 1e-300))
    if np.isinf(high):
        return high
    if high - low > 1e-4 * low + low.error:
        raise ValueError(
            "Rounding has turned some predicted probabilities into exactly 0 or 1, so the log "
            "loss cannot be computed. Pass the scores, or log-odds, with LogisticLoss instead."
        )
    return Estimate(low, low.method, low.error + abs(high - low))


def has_rounded(h: Rule, X: Array) -> bool:
    """Whether the zeros among h's probabilities at X come from rounding."""
    floored = _Logs(h, 0.5)
    floored.predict(X)
    return floored.has_rounded()


class _Logs(Rule):
    """The logarithms of h's probabilities, with ``floor`` times the precision in place of 0."""

    output = None

    def __init__(self, h: Rule, floor: float = 0.0) -> None:
        self.h, self.floor, self.precision = h, floor, 2.0**-52
        #: For each class, an input where its probability is zero, and one where it is large.
        self.zero: dict[int, Array] = {}
        self.positive: dict[int, Array] = {}

    @property
    def dim(self) -> int | None:
        return self.h.dim

    @property
    def trusted(self) -> bool:
        return self.h.trusted

    def edges(self) -> Array:
        return self.h.edges()

    def borders(self, X: Array) -> Array:
        return self.h.borders(X)

    def _table(self, X: Array) -> Any:
        if (logs := self.h.logs(X)) is not None:
            return logs
        if is_distribution(p := predictions(self.h, X)):
            return p
        if p.dtype.kind == "f":
            self.precision = float(np.finfo(p.dtype).eps)
        with np.errstate(divide="ignore"):
            return np.log(p if p.ndim == 2 else np.column_stack([1 - p, p]), dtype=float)

    def predict(self, X: Array) -> Any:
        logs = self._table(X)
        if is_distribution(logs):
            return logs
        if not self.floor:
            return LogTable(logs)
        for k, column in enumerate(logs.T):
            if column.min() == -np.inf:
                self.zero.setdefault(k, X[column.argmin()].copy())
            if column.max() > -9:
                self.positive.setdefault(k, X[column.argmax()].copy())
        return LogTable(np.where(np.isinf(logs), np.log(self.floor * self.precision), logs))

    def has_rounded(self) -> bool:
        """Whether each zero ends a long fall. A true zero is reached by a slope or a jump."""
        return bool(self.zero) and all(k in self.positive and self._fades(k) for k in self.zero)

    def _fades(self, k: int) -> bool:
        start, end = self.positive[k], self.zero[k]
        for _ in range(6):
            line = np.linspace(start, end, 1024)
            logs = self._table(line)[:, k]
            if len(np.unique(logs[logs < np.log(1000 * self.precision)])) > 4:
                return True
            if np.count_nonzero(np.isfinite(logs) & (logs < -9)) > 256:
                break  # the approach has been seen closely, and is a slope
            first = max(1, int(np.isinf(logs).argmax()))
            start, end = line[max(0, first - 4)], line[first]
        return False

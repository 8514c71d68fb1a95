"""The mean of the k nearest outputs, and the vote of the k nearest labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from lecturelib._numerics.nearest import NeighbourSearch
from lecturelib._support.batches import Batch
from lecturelib._support.checks import Array, as_count, frozen, require_numbers, set_fields
from lecturelib._support.errors import TooLargeError
from lecturelib._support.sweeps import Sweep
from lecturelib.learners.learner import Learner
from lecturelib.predictors import Rule

MOST_VOTES = 5 * 10**7  # rows times classes


@dataclass(frozen=True)
class NearestNeighbours(Learner):
    """The learner whose prediction at x is the mean output of the k inputs nearest to x.

    The distance is the largest difference of a coordinate, which scikit-learn calls
    ``metric="chebyshev"``. Inputs that tie for the last places share those places equally,
    so the order of the rows does not matter.

    For the labels ±1 or 0, …, K − 1, ``classifier(h)`` is the vote of the neighbours, and a
    tied vote goes to the larger label. Experiments and selection take this vote whenever the
    loss compares labels.

    >>> NearestNeighbours(2)([0, 1, 5], [10, 20, 60])([0.2, 4.0]).tolist()
    [15.0, 40.0]
    >>> import lecturelib as ll
    >>> ll.classifier(NearestNeighbours(3)([0, 1, 2], [0, 2, 0]))([1]).tolist()
    [0]
    """

    k: int
    stack_size = 50

    def __post_init__(self) -> None:
        set_fields(self, k=as_count(self.k, "k"))

    def fit(self, X: Array, y: Array) -> Rule:
        return LocalMean(_Sample(X, y), self.k)

    @classmethod
    def fit_together(cls, learners: Sequence[Self], X: Array, y: Array) -> Sequence[Batch[Any]]:
        return _NeighbourSweep(
            [each.k for each in learners], list(map(_Sample, X, y))
        ).batches()


class _Sample:
    """A sample, arranged so that the neighbours of a point are quick to find."""

    def __init__(self, X: Array, y: Array) -> None:
        self.X, self.y = frozen(X), frozen(require_numbers(y))

    def means(self, ks: Sequence[int], X: Array) -> Array:
        """The ``(len(ks), m)`` means of the nearest outputs."""
        if self.sums is None:
            return self._search.means(ks, X)[:, :, 0]
        order, rounding = X[:, 0].argsort(), 1e-14 * np.abs(self._sorted[[0, -1]]).max()
        x, found, tied = X[order, 0], np.empty((len(ks), len(X))), np.zeros(len(X), dtype=bool)
        for row, k in zip(found, ks, strict=True):
            edges = self.edges(k)
            before, after = (
                x.searchsorted(edges - rounding),
                x.searchsorted(edges + rounding, "right"),
            )
            row[order] = self.levels(k).repeat(np.diff(np.concatenate([[0], before, [len(x)]])))
            for edge in np.flatnonzero(before < after).tolist():
                tied[order[before[edge] : after[edge]]] = True
        if tied.any():
            found[:, tied] = self._search.means(ks, X[tied])[:, :, 0]
        return found

    def levels(self, k: int) -> Array:
        """The means between the edges: on the line, the neighbours are a run of k points."""
        assert self.sums is not None
        return np.asarray((self.sums[k:] - self.sums[:-k]) / k + self.y[0])

    def edges(self, k: int) -> Array:
        """The points of the line where the k nearest inputs change."""
        return np.asarray(self._sorted[k:] / 2 + self._sorted[:-k] / 2)

    @cached_property
    def _sorted(self) -> Array:
        return np.sort(self.X[:, 0])

    @cached_property
    def sums(self) -> Array | None:
        """Running sums of the outputs from left to right, for distinct inputs on the line."""
        if self.X.shape[1] > 1 or not np.diff(self._sorted).all():
            return None
        sizes = np.abs(self.y)
        if sizes.max() > 1e8 * sizes.min(where=sizes > 0, initial=np.inf):
            return None  # one huge output would round away the small ones after it
        return np.append(0.0, (self.y - self.y[0])[self.X[:, 0].argsort()].cumsum())

    @cached_property
    def _search(self) -> NeighbourSearch:
        return NeighbourSearch(self.X, self.y[:, None])

    @cached_property
    def could_be_classes(self) -> bool:
        """Whether the outputs are among 0, 1, 2, …, so that their sign is no vote."""
        return bool(self.y.min() >= 0 and (self.y == self.y.round()).all())

    @cached_property
    def votes(self) -> tuple[Array, NeighbourSearch]:
        """The labels, from the largest down, and a search that gives the share of each."""
        labels = np.unique(self.y)[::-1]
        if len(labels) * len(self.y) > MOST_VOTES:
            raise TooLargeError(
                f"A vote among {len(labels):,} classes on {len(self.y):,} rows is too large. "
                "If y is a quantity, use a loss such as SquareLoss."
            )
        return labels.astype(int), NeighbourSearch(self.X, self.y[:, None] == labels)


@dataclass(frozen=True, eq=False, repr=False)
class LocalMean(Rule):
    """What `NearestNeighbours` returns."""

    sample: _Sample
    k: int

    def __post_init__(self) -> None:
        if self.k > len(self.sample.X):
            raise ValueError(
                f"k = {self.k} neighbours need at least {self.k} training rows, but there are "
                f"{len(self.sample.X)}. Lower k. Validation trains on only part of the sample."
            )

    def __repr__(self) -> str:
        return f"<mean of the {self.k} nearest of {len(self.sample.X)} outputs>"

    @property
    def dim(self) -> int:
        return int(self.sample.X.shape[1])

    def predict(self, X: Array) -> Array:
        return np.asarray(self.sample.means([self.k], X)[0])

    def edges(self) -> Array:
        return self.sample.edges(self.k) if self.dim == 1 else np.empty(0)

    @property
    def trusted(self) -> bool:
        return self.dim == 1

    @property
    def classify(self) -> Rule:
        """The vote among the classes 0, …, K − 1. For other outputs, a label is a sign."""
        if not self.sample.could_be_classes:
            raise AttributeError("The outputs are not the classes 0, ..., K - 1.")
        vote = Vote(self)
        set_fields(vote, columns=self.columns)
        return vote


@dataclass(frozen=True)
class Vote(Rule):
    """The most frequent label among the neighbours."""

    mean: LocalMean
    output = "labels"

    @property
    def dim(self) -> int:
        return self.mean.dim

    def predict(self, X: Array) -> Array:
        labels, search = self.mean.sample.votes
        return np.asarray(labels[search.means([self.mean.k], X)[0].argmax(axis=1)])

    def edges(self) -> Array:
        return self.mean.edges()

    @property
    def trusted(self) -> bool:
        return self.mean.trusted


class _NeighbourSweep(Sweep):
    """Several values of k, which share one search of each sample."""

    def __init__(self, ks: list[int], samples: list[_Sample]) -> None:
        super().__init__(len(ks), len(samples))
        self.ks, self.arranged = ks, samples
        self.steps = all(each.y.min() < 0 or (each.y == 1).all() for each in samples)
        self.member(int(np.argmax(ks)), 0)  # refuses a k that is too large

    def member(self, learner: int, sample: int) -> Rule:
        return LocalMean(self.arranged[sample], self.ks[learner])

    def values(self, sample: int, X: Array) -> Array:
        return self.arranged[sample].means(self.ks, X)

    def edges(self, sample: int) -> Array:
        data = self.arranged[sample]
        table = np.full((self.learners, len(data.X)), data.X.max())
        for row, k in zip(table, self.ks, strict=True):
            row[:-k] = data.edges(k)
        return table

    def at(self, sample: int, which: Array, X: Array) -> Array:
        # Each k has edges of its own, so the points that it is asked about are its own too.
        found, order, data = np.empty(len(X)), which.argsort(stable=True), self.arranged[sample]
        for rows in np.split(order, np.flatnonzero(np.diff(which[order])) + 1):
            k = self.ks[which[rows[0]]]
            if data.sums is None:
                found[rows] = data.means([k], X[rows])[0]
            else:  # single points carry no weight in an integral, so ties do not matter
                found[rows] = data.levels(k)[data.edges(k).searchsorted(X[rows, 0])]
        return found

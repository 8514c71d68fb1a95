"""Thresholds, intervals and rectangles: the classes that see only the order of coordinates."""

import itertools
import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from lecturelib._numerics import bit_tables, runs
from lecturelib._numerics.binomials import binomial_sum
from lecturelib._numerics.rounding import levels, pooled
from lecturelib._support.checks import Array, as_count, set_fields
from lecturelib._support.errors import require_at_most
from lecturelib.classes.classifiers import ClassifierClass, two_class_law
from lecturelib.classes.hypothesis import Search
from lecturelib.classes.suprema import BETWEEN, RIGHT, on_line
from lecturelib.classes.turning_points import stretches
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import Box, Constant, Interval, Rectangle, Threshold

MAX_STEPS = 41 * 10**8  # of one search for the best rectangle: 2,000 points in the plane
MAX_SEARCHED = 7  # points in the plane, whose every order is tried for the growth function
Shape = TypeVar("Shape", bound=Box, covariant=True)


class _Boxes(ClassifierClass[Shape]):
    """The ranks of the coordinates form a grid, and a member is a block of its cells."""

    regions = BETWEEN  # what its members are on the line

    @property
    def input_dim(self) -> int:
        return 1

    @abstractmethod
    def choose(self, grid: Array, cuts: list[Array]) -> Shape:
        """The member that covers the most weight, of cells with these boundaries."""

    def sums(self, grids: Array) -> Array:
        """The weight that `choose` covers, for each of a batch of grids."""
        return runs.block_sums(grids)

    def steps(self, X: Array) -> int:
        return _steps(self._cells(X)[1])

    def _cells(self, X: Array) -> tuple[Array, list[int], list[Array]]:
        ranks, cuts = zip(*map(levels, X.T), strict=True)
        shape = [len(axis) - 1 for axis in cuts]
        require_at_most(
            MAX_STEPS,
            _steps(shape),
            f"The best rectangle for {len(X):,} points would take {{}} steps",
            "Use fewer points, or round the coordinates so that more of them tie.",
        )
        cells = ranks[0] if len(shape) == 1 else np.ravel_multi_index(ranks, shape)
        return np.asarray(cells), shape, list(cuts)

    def heaviest(self, X: Array, weights: Array) -> Shape:
        cells, shape, cuts = self._cells(X)
        return self.choose(pooled(weights[None], cells, math.prod(shape)).reshape(shape), cuts)

    def largest_sums(self, X: Array, weights: Array) -> Array:
        cells, shape, _ = self._cells(X)
        size = math.prod(shape)
        parts = np.array_split(weights, min(len(weights), 1 + len(weights) * size // 2**18))
        grids = (pooled(part, cells, size).reshape(-1, *shape) for part in parts)
        return np.concatenate([self.sums(grid) for grid in grids])

    def table(self, X: Array) -> Array:
        ranks = [levels(column)[0] for column in X.T]
        counts = [math.comb(int(rank.max()) + 2, 2) + 1 for rank in ranks]
        bit_tables.require_listable(max(counts), len(X), math.prod(counts[:2]))
        words = bit_tables.pack(np.ones((1, len(X)), dtype=bool))
        for rank, count in zip(ranks, counts, strict=True):
            bit_tables.require_listable(0, len(X), len(words) * count)
            above = bit_tables.pack(rank >= np.arange(rank.max() + 2)[:, None])
            start, stop = np.triu_indices(len(above))
            words = bit_tables.distinct(words[:, None] & (above[start] & ~above[stop]))
        bit_tables.require_listable(len(words), len(X))
        return bit_tables.unpack(words, len(X))

    def best(self, loss: Loss, P: Law) -> Shape:
        cuts, gains = stretches(loss, two_class_law(P, 1))
        return self.choose(gains, [cuts])

    def suprema(self, loss: Loss, P: Law) -> tuple[Search, bool]:
        if self.input_dim > 1:
            return super().suprema(loss, P)
        return on_line(self.regions, loss, two_class_law(P, 1)), True


def _steps(shape: list[int]) -> int:
    return math.prod(m * m // 2 + 1 for m in shape[:-1]) * shape[-1]


def _corners(grid: Array, cuts: list[Array]) -> tuple[list[float], list[float]]:
    """The corners of the heaviest block, or of the empty box if nothing weighs more."""
    if grid.max() <= 0:
        return [np.inf] * grid.ndim, [-np.inf] * grid.ndim
    sides = [
        axis[list(ends)] for axis, ends in zip(cuts, runs.heaviest_block(grid), strict=True)
    ]
    return [float(side[0]) for side in sides], [float(side[1]) for side in sides]


@dataclass(frozen=True)
class Thresholds(_Boxes[Threshold]):
    """The classifiers on the line that predict +1 where x ≥ t, and the two constant ones.

    ERM sorts the sample, and puts t in the middle of the leftmost best gap.

    >>> import lecturelib as ll
    >>> ll.erm(Thresholds(), ll.ZeroOneLoss(), [1, 2, 3, 4], [-1, 1, -1, 1])
    Threshold(1.5)
    """

    regions = RIGHT

    def choose(self, grid: Array, cuts: list[Array]) -> Threshold:
        return Threshold(float(cuts[0][runs.suffix_sums(grid).argmax()]))

    def sums(self, grids: Array) -> Array:
        return np.asarray(runs.suffix_sums(grids).max(axis=-1))

    def table(self, X: Array) -> Array:
        ranks, cuts = levels(X[:, 0])
        bit_tables.require_listable(len(cuts), len(X))
        return np.asarray(ranks >= np.arange(len(cuts))[:, None])

    def shattered_points(self) -> Array:
        return np.zeros((1, 1))

    def growth(self, n: int) -> int:
        return n + 1


@dataclass(frozen=True)
class Intervals(_Boxes[Interval]):
    """The classifiers that predict +1 inside an interval, which may be empty or unbounded.

    Of the best intervals, ERM takes the one that ends first, and of those the shortest. Its
    ends lie in the middle of gaps, or at infinity beyond the last point.

    >>> import lecturelib as ll
    >>> ll.erm(Intervals(), ll.ZeroOneLoss(), [1, 2, 3, 4], [-1, 1, 1, -1])
    Interval(1.5, 3.5)
    """

    def choose(self, grid: Array, cuts: list[Array]) -> Interval:
        lower, upper = _corners(grid, cuts)
        return Interval(lower[0], upper[0])

    def shattered_points(self) -> Array:
        return np.array([[0.0], [1.0]])

    def growth(self, n: int) -> int:
        return n * (n + 1) // 2 + 1


@dataclass(frozen=True)
class Rectangles(_Boxes[Rectangle]):
    """The classifiers that predict +1 inside an axis-parallel box, by default in the plane.

    ERM takes about n³/2 steps in the plane, and is refused past 2,000 points. Of the best
    boxes it takes the first in order of coordinates, with sides in the middle of gaps.

    >>> import lecturelib as ll
    >>> ll.erm(Rectangles(), ll.ZeroOneLoss(), [[0, 0], [1, 1], [2, 2]], [-1, 1, -1])
    Rectangle(lower=(0.5, 0.5), upper=(1.5, 1.5))
    """

    dim: int = 2
    has_growth_formula = False

    def __post_init__(self) -> None:
        set_fields(self, dim=as_count(self.dim, "dim"))

    @property
    def input_dim(self) -> int:
        return self.dim

    def choose(self, grid: Array, cuts: list[Array]) -> Rectangle:
        return Rectangle(*_corners(grid, cuts))

    def shattered_points(self) -> Array:
        return np.vstack([np.eye(self.dim), 0.0 - np.eye(self.dim)])

    def growth(self, n: int) -> int:
        if self.dim == 1:
            return Intervals().growth(n)
        if n <= 2 * self.dim:
            return binomial_sum(n, n)  # all 2ⁿ
        if self.dim > 2 or n > MAX_SEARCHED:
            return super().growth(n)
        # Only the order along each axis matters, and breaking a tie loses no labelling.
        orders = itertools.permutations(range(n))
        layouts = (np.array([range(n), order], dtype=float).T for order in orders)
        return max(len(bit_tables.distinct(bit_tables.pack(self.table(X)))) for X in layouts)

    def best(self, loss: Loss, P: Law) -> Rectangle:
        if self.dim == 1:
            return super().best(loss, P)
        bayes = two_class_law(P, self.dim).bayes_predictor(loss)
        if isinstance(bayes, Box):
            return Rectangle(*bayes.corners)
        if isinstance(bayes, Constant):
            far = np.full(self.dim, bayes.value * np.inf)
            return Rectangle(-far, far)
        raise NotImplementedError(
            "The best rectangle is known when the Bayes classifier is one, as for "
            "NoisyLabels(Rectangle(...), flip). For other laws, use a FiniteClass of "
            "rectangles."
        )

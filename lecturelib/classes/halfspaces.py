"""The class of half-spaces."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lecturelib._numerics import arrangement, halfplane_erm
from lecturelib._numerics.rounding import distinct_points, frame, pooled, uncertainty
from lecturelib._numerics.vectors import Vectors
from lecturelib._support.checks import Array, as_count, set_fields
from lecturelib._support.errors import TooLargeError
from lecturelib.classes.best_halfspace import best_halfspace, from_box
from lecturelib.classes.boxes import Thresholds
from lecturelib.classes.classifiers import ClassifierClass, two_class_law
from lecturelib.classes.finite import FiniteClass
from lecturelib.classes.hypothesis import HypothesisClass, Search
from lecturelib.classes.linear import Linear
from lecturelib.classes.suprema import EITHER_SIDE, directions, on_line, projected
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import HalfSpace

WIDEST_SWEEP = 10**7  # span of whole numbers within which floats tell all angles apart


@dataclass(frozen=True)
class HalfSpaces(ClassifierClass[HalfSpace]):
    """The classifiers that predict +1 where w·x + c ≥ 0, in dimension ``dim``.

    Without an intercept c = 0 and w ≠ 0, so a point at the origin is always positive.

    With an intercept, exact ERM takes n² log n steps in the plane, for up to 20,000 points.
    Ties go to a constant, then to the line with the most room to turn, and the line runs
    midway between the nearest points on its two sides. In higher dimensions, or without an
    intercept, ERM lists all labellings, as for 100 points in dimension 3 or 20 in dimension
    7, and takes the first best one over the sorted points.

    >>> import lecturelib as ll
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1]
    >>> ll.empirical_risk(ll.erm(HalfSpaces(2), ll.ZeroOneLoss(), X, y), ll.ZeroOneLoss(), X, y)
    0.25
    """

    dim: int
    intercept: bool = True

    def __post_init__(self) -> None:
        set_fields(self, dim=as_count(self.dim, "dim"), intercept=bool(self.intercept))

    @property
    def input_dim(self) -> int:
        return self.dim

    def _vectors(self, X: Array) -> Vectors:
        return Vectors.of(X, intercept=self.intercept)

    def table(self, X: Array) -> Array:
        points, which = distinct_points(X)
        order = np.argsort(uncertainty(points).sum(axis=1), kind="stable")  # the surest first
        table = arrangement.splits(self._vectors(points[order]), zero=self.intercept)
        return np.asarray(table.take(np.argsort(order)[which], axis=1))

    def _can_sweep(self, X: Array) -> bool:
        if not (self.dim == 2 and self.intercept):
            return False
        exact = not uncertainty(X).any()
        return not (exact and np.ptp(X, axis=0).max() > WIDEST_SWEEP and len(X) <= 300)

    def heaviest(self, X: Array, weights: Array) -> HalfSpace:
        if self.dim == 1 and self.intercept:
            right, left = (from_box(Thresholds().heaviest(s * X, weights)) for s in (1, -1))
            options = right, HalfSpace(0.0 - left.coef, left.intercept)
            return max(options, key=lambda h: float(weights @ h(X)))
        points, which = distinct_points(X)
        weights = pooled(weights[None], which, len(points))[0]
        if self._can_sweep(points):
            inside, normal = halfplane_erm.heaviest_side(points, weights)
        else:
            try:
                table = self.table(points)
            except TooLargeError as error:
                reason = str(error).split(". ")[0]
                raise TooLargeError(
                    f"Exact ERM over {self!r} tries every labelling. {reason}. Use fewer "
                    "points, or minimise a surrogate: erm(Linear(), LogisticLoss(), X, y)."
                ) from None
            inside = table[np.einsum("ij,j->i", table, weights).argmax()]
            normal = arrangement.separator(self._vectors(points), inside)[-self.dim :]
        return self._placed(normal / frame(points, centred=self.intercept)[1], X, inside[which])

    def _placed(self, coef: Array, X: Array, inside: Array) -> HalfSpace:
        """The half-space with this normal that holds the given points and no others."""
        if self.intercept and inside.all() == inside.any():
            return HalfSpace(np.zeros(self.dim), 1.0 if inside.all() else -1.0)
        coef = coef / (np.hypot.reduce(np.abs(coef)) or 1.0)
        scores = X @ coef
        offset = scores[inside].min() / 2 + scores[~inside].max() / 2 if self.intercept else 0
        h = HalfSpace(coef, 0.0 - offset)
        if ((h(X) > 0) != inside).any():
            raise ValueError(
                "The best half-space passes so close to points on both sides that floating "
                "point cannot place it. Centre the coordinates, or round them."
            )
        return h

    def largest_sums(self, X: Array, weights: Array) -> Array:
        if self.dim == 1 and self.intercept:
            return np.maximum(*(Thresholds().largest_sums(s * X, weights) for s in (1, -1)))
        points, which = distinct_points(X)
        if self._can_sweep(points):
            return halfplane_erm.largest_sums(points, pooled(weights, which, len(points)))
        return super().largest_sums(X, weights)

    def steps(self, X: Array) -> int:
        return len(X) ** self.dim if self.intercept and self.dim <= 2 else super().steps(X)

    def shattered_points(self) -> Array:
        return np.eye(self.dim + self.intercept, self.dim, -int(self.intercept))

    def shattered_subset(self, X: Array) -> list[int]:
        order = np.argsort(uncertainty(X).sum(axis=1), kind="stable")
        return sorted(order[self._vectors(X[order]).eliminate()[0]].tolist())

    def growth(self, n: int) -> int:
        return arrangement.cover_count(n, self.dim + self.intercept)

    def best(self, loss: Loss, P: Law) -> HalfSpace:
        return best_halfspace(loss, two_class_law(P, self.dim), self.intercept)

    def under(self, fit_loss: Loss) -> HypothesisClass[Any]:
        # Half-spaces meet a loss for scores through the linear scores whose signs they are.
        return self if fit_loss.is_for_labels else Linear(self.intercept)

    def suprema(self, loss: Loss, P: Law) -> tuple[Search, bool]:
        law = two_class_law(P, self.dim)
        if self.intercept:
            search = (on_line if self.dim == 1 else projected)(EITHER_SIDE, loss, law)
        else:
            normals = directions(law)
            search, _ = FiniteClass(map(HalfSpace, [*normals, *-normals])).suprema(loss, P)
        return search, self.dim == 1

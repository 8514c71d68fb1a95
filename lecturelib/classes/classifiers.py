"""What a class of binary classifiers must know for its labellings to be counted."""

from abc import abstractmethod
from fractions import Fraction
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.rounding import LARGEST_EXACT
from lecturelib._support.batches import Member
from lecturelib._support.checks import Array, as_inputs, require_signs
from lecturelib.classes.hypothesis import HypothesisClass
from lecturelib.laws import ClassificationLaw, Law
from lecturelib.laws.classification import SIGNS
from lecturelib.losses import Loss


class ClassifierClass(HypothesisClass[Member]):
    """A class of classifiers with labels ±1. A new one defines ``table`` and ``heaviest``.

    Exact ERM, realising a labelling and Rademacher complexity are one problem: give each
    point a weight, and find the member whose positive points weigh the most.
    """

    #: Whether ``growth`` answers for every n.
    has_growth_formula: ClassVar[bool] = True

    @property
    def input_dim(self) -> int | None:
        """The input dimension, or None if any will do."""
        return None

    @abstractmethod
    def table(self, X: Array) -> Array:
        """Every labelling of X at least once, as rows that are True at the label +1."""

    @abstractmethod
    def heaviest(self, X: Array, weights: Array) -> Member:
        """The member whose positive points have the largest total weight."""

    def largest_sums(self, X: Array, weights: Array) -> Array:
        """The total weight that `heaviest` reaches, for each row of weights ``(B, n)``."""
        table = self.table(X)
        step = max(1, 2**22 // max(len(weights), len(X)))
        parts = (table[start : start + step] for start in range(0, len(table), step))
        return np.asarray(np.max([(weights @ part.T).max(axis=1) for part in parts], axis=0))

    def agreements(self, X: Array, signs: Array) -> Array:
        """The largest Σᵢ sᵢ h(xᵢ) over the class, for each row of signs ``(B, n)``."""
        return np.asarray(2 * self.largest_sums(X, signs) - signs.sum(axis=1))

    def steps(self, X: Array) -> int:
        """Roughly the work that `largest_sums` does for each row of weights."""
        return self.table(X).size // 10  # a matrix product is that much faster per entry

    def shattered_points(self) -> Array:
        """A largest set of points that the class shatters."""
        raise ValueError(
            f"{self!r} has no known VC dimension. Give points: vc_dimension(H, X)."
        )

    def shattered_subset(self, X: Array) -> list[int] | None:
        """The rows of a largest shattered subset of X, if they can be found without search."""
        return None

    def growth(self, n: int) -> int:
        """The largest number of labellings of n points."""
        raise ValueError(
            f"The growth function of {self!r} has no closed form. Count on given points with "
            "len(labellings(H, X)), or bound it with sauer_sum(V, n)."
        )

    def read(self, X: ArrayLike) -> Array:
        inputs = as_inputs(X, self.input_dim)
        if max(inputs.max(), -inputs.min()) > LARGEST_EXACT and np.asarray(X).dtype.kind != "f":
            raise ValueError(
                "X holds integers beyond 10^15, which floating point cannot keep exact. "
                "Subtract a common offset, or convert to float to accept rounding."
            )
        return inputs

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> Member:
        require_no_ridge(self, ridge)
        require_signs(y)
        return self.heaviest(X, np.take(_whole(*gains(loss)), y > 0))


def require_no_ridge(H: object, ridge: float) -> None:
    """Refuse a penalty on a class that has no coefficients."""
    if ridge:
        raise ValueError(f"{H!r} has no coefficients to penalise. Leave ridge at 0.")


def gains(loss: Loss) -> Array:
    """The loss saved by predicting +1 in place of −1, when the truth is −1 and +1."""
    if not loss.is_for_labels:
        raise ValueError(
            f"This class predicts labels, which {loss!r} does not take. Use ZeroOneLoss() or "
            "CostLoss(...), or a class of scores such as Linear()."
        )
    saved: Array = loss(SIGNS, -1) - loss(SIGNS, 1)
    return saved


def _whole(first: float, second: float) -> tuple[float, float]:
    """Rescale costs such as 0.1 and 0.3 to whole numbers, whose sums tie exactly."""
    if second <= 0:
        return first, second
    ratio = Fraction(first / second).limit_denominator(10**6)
    if abs(ratio - first / second) > 1e-15 * abs(ratio):
        return first, second
    return float(ratio.numerator), float(ratio.denominator)


def two_class_law(P: Law, dim: int | None) -> ClassificationLaw:
    """Check that a law has labels ±1 and inputs of the given dimension."""
    if not isinstance(P, ClassificationLaw) or len(P.labels) != 2:
        raise ValueError(
            "This class needs a law with the labels -1 and +1, such as NoisyLabels, "
            f"LabelCurve or two GaussianClasses; got {P!r}."
        )
    if dim not in (None, P.dim):
        raise ValueError(
            f"The class takes inputs of dimension {dim}, but the law's is {P.dim}."
        )
    return P

"""Many predictors from one class, held as arrays."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.quadrature import NODES
from lecturelib._support.batches import Batch, suited
from lecturelib._support.checks import Array, as_inputs, in_order, set_fields
from lecturelib._support.errors import NoMinimiserError
from lecturelib.laws import ClassificationLaw, KnownLaw, Law
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.predictors import Rule
from lecturelib.risks import risk

Score = TypeVar("Score", bound=Rule, covariant=True)
BLOCK = 256  # risks integrated together


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Batch[Score]):
    """B score functions: ``fits[b]`` is one of them, and ``fits(X)`` evaluates them all.

    Every array has one row per function. Where a sample has no empirical risk minimiser,
    ``exists`` is False and the weights, predictions and risks are NaN.
    """

    weights: Array
    #: The names of the inputs, if the functions were fitted to a data frame.
    columns: tuple[str, ...] | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def dim(self) -> int:
        """The input dimension."""

    @abstractmethod
    def member(self, index: int) -> Score:
        """One function, which must exist."""

    @abstractmethod
    def evaluate(self, X: Array) -> Array:
        """The ``(B, m)`` values at points ``(B, m, d)``, or at shared points ``(1, m, d)``."""

    def affine(self) -> tuple[Array, Array] | None:
        """The slopes ``(B, d)`` and intercepts ``(B,)``, if the functions are affine."""
        return None

    def crossings(self, level: float) -> Array:
        """``(B, m)`` points of the line, among them all where a function has this value."""
        return np.empty((len(self), 0))

    @property
    def exists(self) -> Array:
        """Whether each sample has a minimiser."""
        return ~np.isnan(self.weights[:, 0])

    def __getitem__(self, index: int) -> Score:
        if np.isnan(self.weights[index, 0]):
            raise NoMinimiserError(
                "This sample has no empirical risk minimiser: its classes are separable, "
                "perhaps with points on the boundary (to 12 digits), so the loss keeps falling "
                "as the coefficients grow. Set ridge above 0, stop early, or use HingeLoss."
            )
        h = self.member(index)
        set_fields(h, columns=self.columns)
        return h

    def __call__(self, X: ArrayLike) -> Array:
        """The ``(B, m)`` predictions of all the functions at the same m points."""
        return self.evaluate(as_inputs(in_order(X, self.columns), self.dim)[None])

    def take(self, rows: Array | slice) -> Self:
        """Some of the functions, chosen by a mask, by indices or by a slice."""
        return replace(
            self, **{name: getattr(self, name)[rows] for name in self.__match_args__}
        )

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Several batches as one."""
        names = cls.__match_args__  # the arrays
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def risks(self, loss: Loss, P: Law) -> Array:
        """The B true risks. Under a loss for labels, they are those of ``classifier(h)``."""
        values, present = np.full(len(self), np.nan), np.flatnonzero(self.exists)
        if not len(present):
            return values
        # The first goes the usual way, which refuses a loss or a law that does not suit.
        first = risk(suited(self[int(present[0])], loss), loss, P)
        for start in range(0, len(present), BLOCK):
            rows = present[start : start + BLOCK]
            together = self.take(rows).risks_together(loss, P)
            # A disagreement means that the law has features too narrow for shared nodes.
            if together is None or not (
                start or np.isclose(together[0], first, rtol=1e-8, atol=first.error)
            ):
                return super().risks(loss, P)
            values[rows] = together
        return values

    def risks_together(self, loss: Loss, P: Law, *, fine: bool = False) -> Array | None:
        """The risks by one closed form or one quadrature, if the law allows either.

        ``fine`` replaces the law's own mesh by an even one, which is quicker to make.
        """
        line = self.affine()
        if loss.is_for_labels and isinstance(P, ClassificationLaw) and line:
            mass = P.halfspace_mass(*line)
            return None if mass is None else P.risk_of_region(loss, mass)
        if not isinstance(loss, ScalarLoss) or not isinstance(P, KnownLaw):
            return None
        if line and (means := P.affine_risks(loss, *line)):
            return means[0]
        if P.inputs.rank > 2 or (known := P.edges() if fine else P.mesh()) is None:
            return None

        def conditional(which: Array, X: Array) -> Array:
            return P.conditional_risk(loss, X, self.at(which, X))

        inputs, edges = P.inputs, [np.tile(known, (len(self), 1))]
        if fine and not P.trusted and inputs.dim == 1 and not inputs.gaussian:
            mesh = inputs.shifts + inputs.factors[:, 0] * np.linspace(0, 1, 33)
            edges.append(np.tile(mesh.ravel(), (len(self), 1)))
        if isinstance(P, ClassificationLaw):  # the conditional risk bends where the loss does
            offset, sign = loss.argument_line(P.labels)
            levels = np.unique((np.array(loss.kinks)[:, None] - offset) / sign)
            edges += [self.crossings(level) for level in levels]
        return inputs.means(conditional, len(self), np.hstack(edges), P.borders)[0]

    def at(self, which: Array, X: Array) -> Array:
        """The value of function ``which[i]`` at ``X[i]``, for each row i."""
        # Quadrature asks for whole cells of one function, which need its weights only once.
        cell = len(NODES)
        if len(which) % cell or (which.reshape(-1, cell) != which[::cell, None]).any():
            cell = 1
        return self.take(which[::cell]).evaluate(X.reshape(-1, cell, self.dim)).ravel()

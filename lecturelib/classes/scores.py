"""What linear and polynomial classes share, and ERM on many samples at once."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.design import Design
from lecturelib._support.batches import Batch, by_kind
from lecturelib._support.checks import Array, as_floats, as_positive, as_sample, require_numbers
from lecturelib._support.errors import NoMinimiserError
from lecturelib.classes.best_score import Span, best_score, exact_rule, require_known
from lecturelib.classes.fits import Fits, Score
from lecturelib.classes.hypothesis import HypothesisClass
from lecturelib.classes.softmax import best_softmax, fit_softmax
from lecturelib.classes.solvers import minimise, require_solvable
from lecturelib.laws import Law
from lecturelib.losses import Loss, ScalarLoss

BLOCK = 2**18  # entries of the design matrices that are held at once


class ScoreClass(HypothesisClass[Score]):
    """The linear combinations of a few functions of x, which predict real scores.

    Ties do not depend on the order of the rows. Among scores that agree on the sample, the
    fit has the coefficients of least norm, leaving out the intercept, as in the limit of a
    vanishing ridge. Where a loss with straight pieces leaves a whole set of minimisers, as
    for the median of an even number of points, the fit lies well inside that set.
    """

    shortcuts: ClassVar = {"design": ("quick_fits",)}
    stack_size = 1024
    predicts_scores = True

    @property
    @abstractmethod
    def order(self) -> int:
        """The highest power of x in a member."""

    @abstractmethod
    def size(self, dim: int) -> int:
        """The number of coefficients, for inputs of this dimension."""

    @abstractmethod
    def design(self, X: Array) -> Design[Fits[Score]]:
        """A well-conditioned basis for each sample of inputs ``(B, n, d)``."""

    @abstractmethod
    def plain_design(self, X: Array) -> Design[Fits[Score]]:
        """The basis whose weights are the coefficients themselves, as descent needs."""

    def quick_fits(
        self, loss: ScalarLoss, X: Array, y: Array, ridges: Sequence[float]
    ) -> Sequence[Fits[Score]] | None:
        """The fits for each ridge by a quicker way than `design`, with NaN where it fails."""
        return None

    @property
    def family(self) -> object:
        """Classes of one family are nested: the basis of one begins that of the next."""
        return self

    @property
    def span(self) -> Self:
        return self

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> Score:
        """Minimise (1/n) Σᵢ ℓ(yᵢ, w·φ(xᵢ)) + ridge·‖w‖² over the coefficients w.

        For the square loss this solves (ΦᵀΦ/n + ridge·I) w = Φᵀy/n, where row i of Φ is
        φ(xᵢ). Any other convex loss starts there, and goes on by Newton's method or, if it
        has kinks, by an interior-point method. `LogLoss` gives a `Softmax` of K scores.
        """
        if loss.is_log:
            return cast(Score, fit_softmax(self.design(X[None]), y, ridge))
        (fits,) = _fit_nested([(self, ridge)], loss, X[None], y[None])
        if not fits.exists[0] and (y == y[0]).all():
            raise NoMinimiserError(
                f"The sample has one class only, so {loss!r} has no minimiser: it keeps "
                "falling as the score grows, and ridge does not restrain an intercept. "
                "Use a sample with both classes."
            )
        return fits[0]

    @classmethod
    def fit_together(
        cls, members: Sequence[tuple[Self, float]], loss: Loss, X: Array, y: Array
    ) -> Sequence[Batch[Score]]:
        """Classes of one family, with any ridges, share one factorisation of each sample."""
        if loss.is_log:
            return super().fit_together(members, loss, X, y)
        return by_kind(
            members, lambda each: each[0].family, lambda kin: _fit_nested(kin, loss, X, y)
        )

    def best(self, loss: Loss, P: Law) -> Score:
        law = require_known(P)
        span = Span(self.design, self.order, law)
        return (
            cast(Score, best_softmax(span, law)) if loss.is_log else best_score(span, loss, law)
        )

    def nodes(self, P: Law) -> tuple[Array, Array]:
        """A few points and weights with Σᵢ wᵢ h(xᵢ) g(xᵢ) = E h(X) g(X), for h and g in H.

        >>> import lecturelib as ll
        >>> X, w = ll.Polynomials(2).nodes(ll.NoisyCurve(np.sin, noise=0.1))
        >>> print(round(w @ X[:, 0] ** 4, 12))
        0.2
        """
        X, weights, _ = exact_rule(require_known(P).inputs, self.order)
        return X, weights


@overload
def erm_many(
    H: ScoreClass[Score], loss: Loss, X: ArrayLike, y: ArrayLike, ridge: float = 0.0
) -> Fits[Score]: ...
@overload
def erm_many(
    H: Sequence[ScoreClass[Score]], loss: Loss, X: ArrayLike, y: ArrayLike, ridge: float = 0.0
) -> list[Fits[Score]]: ...
def erm_many(H: Any, loss: Loss, X: ArrayLike, y: ArrayLike, ridge: float = 0.0) -> Any:
    """`erm` on B samples at once: X is ``(B, n, d)`` or ``(B, n)``, and y is ``(B, n)``.

    A sample without a minimiser raises no error, but is marked in the result's ``exists``.
    Given a list of classes it returns a list, and polynomials share one factorisation.

    >>> import lecturelib as ll
    >>> X, y = [[0, 1, 2], [0, 1, 2]], [[-1, 1, -1], [-1, 1, 1]]
    >>> erm_many(ll.Linear(), ll.LogisticLoss(), X, y).exists.tolist()
    [True, False]
    """
    classes = list(H) if isinstance(H, Sequence) else [H]
    inputs, outputs = as_batch(classes, loss, X, y)
    members = [(each, as_positive(ridge, "ridge", zero=True)) for each in classes]
    found = by_kind(
        members,
        lambda each: type(each[0]),
        lambda kin: kin[0][0].fit_together(kin, loss, inputs, outputs),
    )
    return found if isinstance(H, Sequence) else found[0]


def as_batch(
    classes: Sequence[object], loss: object, X: ArrayLike, y: ArrayLike
) -> tuple[Array, Array]:
    """Check the arguments of a fit to B samples, and return ``(B, n, d)`` and ``(B, n)``."""
    if not all(isinstance(each, ScoreClass) for each in classes) or not isinstance(loss, Loss):
        raise TypeError(
            "The first two arguments are Linear() or Polynomials(degree), and a loss, with "
            f"their brackets; got {', '.join(map(repr, classes))} and {loss!r}. For any other "
            "class, call erm on each sample."
        )
    inputs, outputs = as_floats(X, "X"), as_floats(y, "y")
    if outputs.ndim != 2 or inputs.ndim > 3 or inputs.shape[:2] != outputs.shape:
        raise ValueError(
            "For B samples of size n, X must have shape (B, n, d) or (B, n), and y (B, n); "
            f"got {inputs.shape} and {outputs.shape}."
        )
    return np.atleast_3d(inputs), outputs


def as_batch_of_one(H: object, loss: object, X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Check the arguments of a single fit, and return its sample as a batch."""
    inputs, outputs = as_sample(X, y)
    return as_batch([H], loss, inputs[None], require_numbers(outputs)[None])


def _fit_nested(
    members: Sequence[tuple[ScoreClass[Score], float]], loss: Loss, X: Array, y: Array
) -> list[Fits[Score]]:
    scalar, H = require_solvable(loss), members[0][0]
    if all(each == H for each, _ in members):
        quick = H.quick_fits(scalar, X, y, [ridge for _, ridge in members])
        if quick and all(fits.exists.all() for fits in quick):
            return list(quick)
    count, n, dim = X.shape
    if not (scalar.is_square or scalar.fades):
        # Which of many minimisers a solver finds depends on rounding, and so on row order.
        X, y = _in_order(X, y)
    wanted = [(H.size(dim), ridge) for H, ridge in members]
    largest = max((H for H, _ in members), key=lambda H: H.size(dim))
    step = max(1, BLOCK // (largest.size(dim) * max(n, largest.size(dim))))
    blocks = [
        list(minimise(largest.design(X[b : b + step]), scalar, y[b : b + step], wanted))
        for b in range(0, count, step)
    ]
    return [type(parts[0]).join(parts) for parts in zip(*blocks, strict=True)]


def _in_order(X: Array, y: Array) -> tuple[Array, Array]:
    """Sort each sample by its outputs, and equal outputs by a projection of their inputs."""
    count, n, dim = X.shape
    first = n * np.arange(count)[:, None]
    rows = first + np.einsum("bnd,d->bn", X, np.sqrt(2.0 + np.arange(dim))).argsort(axis=1)
    outputs = y.take(rows)
    tied = not np.diff(np.sort(outputs)).all()  # a stable sort is several times slower
    rows = rows.take(first + outputs.argsort(axis=1, stable=tied))
    return X.reshape(-1, dim).take(rows, axis=0), y.take(rows)

"""Hypothesis classes, and the two predictors that one picks from a class."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeAlias

from numpy.typing import ArrayLike

from lecturelib._support.batches import Batch, Member, one_by_one
from lecturelib._support.checks import Array, as_inputs, as_positive, as_sample, require_numbers
from lecturelib._support.shortcuts import HasShortcuts
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor, remember_columns

#: From a stack of B samples to sup(R − Rₙ) and sup(Rₙ − R) over a class, as ``(2, B)``.
Search: TypeAlias = Callable[[Array, Array], Array]


class HypothesisClass(HasShortcuts, ABC, Generic[Member]):
    """A set H of predictors. A new class defines ``fit`` and, if it can, ``best``."""

    shortcuts: ClassVar[dict[str, tuple[str, ...]]] = {
        "fit": ("fit_together", "stack_size", "is_unstable", "span")
    }
    #: The most samples that ``fit_together`` should get at once.
    stack_size: ClassVar[int] = 4
    #: Whether the members return real scores, which a loss for labels judges by their sign.
    predicts_scores: ClassVar[bool] = False

    @abstractmethod
    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> Member:
        """Minimise the penalised empirical risk, on arrays that `erm` has checked."""

    @classmethod
    def fit_together(
        cls, members: Sequence[tuple[Self, float]], loss: Loss, X: Array, y: Array
    ) -> Sequence[Batch[Member]]:
        """Fit each pair of a class and a ridge to samples X ``(B, n, d)`` and y ``(B, n)``.

        A class overrides this if it can fit a stack at once, or share work between the pairs.
        """
        return [one_by_one(partial(erm, H, loss, ridge=ridge), X, y) for H, ridge in members]

    def read(self, X: ArrayLike) -> Array:
        """Return the inputs as an ``(n, d)`` array, or say why the class cannot take them."""
        return as_inputs(X)

    def best(self, loss: Loss, P: Law) -> Member:
        """Minimise the true risk."""
        raise NotImplementedError(
            f"{self!r} does not define best(loss, P). The built-in classes, such as "
            "Polynomials, Linear, Thresholds and FiniteClass, do."
        )

    def best_sign(self, loss: Loss, P: Law) -> Predictor:
        """The classifier of least true risk among the signs of the members."""
        raise NotImplementedError(f"The best sign of {self!r} is not known.")

    def under(self, fit_loss: Loss) -> "HypothesisClass[Any]":
        """The class that is fitted in place of this one, when a surrogate loss is minimised."""
        return self

    @property
    def span(self) -> "HypothesisClass[Any] | None":
        """A `ScoreClass` that holds every fit. It makes square risks a short sum."""
        return None

    def is_unstable(self, P: Law, n: int) -> bool:
        """Whether least squares on n random inputs is known to have a heavy-tailed risk."""
        return False

    def suprema(self, loss: Loss, P: Law) -> tuple[Search, bool]:
        """How to find the uniform deviation on samples, and whether that is exact."""
        raise NotImplementedError(
            f"The uniform deviation of {self!r} is not computed. It is for FiniteClass, "
            "Thresholds(), Intervals() and HalfSpaces(dim)."
        )


def erm(
    H: HypothesisClass[Member], loss: Loss, X: ArrayLike, y: ArrayLike, ridge: float = 0.0
) -> Member:
    """The empirical risk minimiser ĥₙ: the member of H that minimises::

        (1/n) Σᵢ ℓ(yᵢ, h(xᵢ)) + ridge·‖coefficients‖²

    Parameters
    ----------
    H
        A hypothesis class, such as ``Polynomials(3)`` or ``Thresholds()``.
    loss
        The loss ℓ, such as ``SquareLoss()``.
    X, y
        The sample. ``X`` has shape ``(n, d)`` or ``(n,)``, and ``y`` has shape ``(n,)``.
    ridge
        The strength of the penalty, which spares the intercept.

    Returns
    -------
    predictor
        A function of X. Each class breaks ties by a rule that ignores the order of the rows.

    Raises
    ------
    NoMinimiserError
        If the objective has no minimum, as for the logistic loss on a separable sample.

    Examples
    --------
    >>> import lecturelib as ll
    >>> erm(ll.Linear(), ll.SquareLoss(), [0, 1, 2], [1, 3, 5])
    LinearFunction(coef=[2], intercept=1)
    """
    require_class(H, loss)
    inputs, outputs = as_sample(H.read(X), y)
    h = H.fit(loss, inputs, require_numbers(outputs), as_positive(ridge, "ridge", zero=True))
    return remember_columns(h, X)


def best_in_class(H: HypothesisClass[Member], loss: Loss, P: Law) -> Member:
    """The best predictor in a class, h_H: the member of H that minimises R(h) = E ℓ(Y, h(X)).

    Parameters
    ----------
    H, loss
        A hypothesis class and a loss, as for `erm`.
    P
        The law of (X, Y), such as ``NoisyCurve(np.sin, noise=0.3)``.

    Returns
    -------
    predictor
        A function of X. Its `risk` minus the `bayes_risk` is the approximation error.

    Raises
    ------
    NoMinimiserError
        If no member has the least risk, as for the logistic loss under a separable law.
    ConvergenceError, NotImplementedError
        If the optimum cannot be verified, or is not known for this class and law.

    Examples
    --------
    >>> import lecturelib as ll
    >>> P = ll.NoisyLabels(ll.Interval(0.4, 0.9), flip=0.1)
    >>> best_in_class(ll.Thresholds(), ll.ZeroOneLoss(), P)
    Threshold(0.4)
    """
    require_class(H, loss)
    return H.best(loss, P)


def require_class(H: object, loss: object) -> None:
    """Refuse anything but a hypothesis class and a loss."""
    if not isinstance(H, HypothesisClass) or not isinstance(loss, Loss):
        raise TypeError(
            "The first two arguments are a hypothesis class and a loss, such as "
            f"Polynomials(2) and SquareLoss(), with their brackets; got {H!r} and {loss!r}."
        )

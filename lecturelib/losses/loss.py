"""What every loss has in common, and what a new one must define."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics import one_variable, quadrature
from lecturelib._numerics.one_variable import Derivatives
from lecturelib._support.checks import Array, as_floats, drop_single_column
from lecturelib._support.errors import NoMinimiserError
from lecturelib._support.shortcuts import HasShortcuts
from lecturelib.estimate import Method
from lecturelib.losses.dual import Dual

#: What a predictor returns, and so what a loss may be given.
Output: TypeAlias = Literal["labels", "scores", "probabilities"]
#: Several means, their errors, and how they were obtained.
Means: TypeAlias = tuple[Array, Array, Method]


def aligned(y: ArrayLike, prediction: ArrayLike, *, infinite: bool = False) -> list[Array]:
    """Return outputs and predictions of one shape. Either may be a single number."""
    truth = drop_single_column(as_floats(y, "y"))
    guess = drop_single_column(as_floats(prediction, "The prediction", infinite=infinite))
    if truth.ndim and guess.ndim and truth.shape != guess.shape:
        raise ValueError(
            f"y has shape {truth.shape} but the prediction has shape {guess.shape}. "
            "Give one prediction per output, or a single number for all of them."
        )
    return (
        [truth, guess] if truth.shape == guess.shape else [*np.broadcast_arrays(truth, guess)]
    )


class Loss(HasShortcuts, ABC):
    """A loss ℓ(y, z): the price of predicting z when the truth is y.

    A new loss defines ``__call__``. Most need less: see `ResidualLoss` and `MarginLoss`.
    """

    #: The kinds of prediction that this loss makes sense of.
    accepts: ClassVar[tuple[Output, ...]] = ("labels", "scores", "probabilities")
    #: Whether this is (y − z)². It is false for a subclass that has another formula.
    is_square: ClassVar[bool] = False

    @property
    def is_for_labels(self) -> bool:
        """Whether it compares labels, so that it is bounded and judges a score by its sign."""
        return self.accepts == ("labels",)

    @property
    def is_log(self) -> bool:
        """Whether this is −log p(y). It is false for a subclass that has another formula."""
        return False

    #: Whether it grows exponentially with a score of the wrong sign.
    is_exponential: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, y: ArrayLike, prediction: Any) -> Array:
        """Return one loss per observation."""

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        """Minimise Σₖ pₖ ℓ(labelₖ, z) over z, for each row p of an ``(n, K)`` table."""
        raise NotImplementedError(
            f"{self!r} does not say what to predict from class probabilities. "
            "Define its best_prediction, or derive it from ResidualLoss or MarginLoss."
        )


class ScalarLoss(Loss):
    """A loss φ(t) that sees the truth and the prediction only through one number t.

    Everything else follows from ``phi``, by numerical methods. A loss may replace any of
    these by a closed form. A subclass that has another ``phi`` gets the numerical ones back.
    """

    shortcuts: ClassVar[dict[str, tuple[str, ...]]] = dict.fromkeys(
        ("phi", "argument"),
        (
            *("is_square", "is_exponential", "is_convex", "fades", "log_odds_share"),
            *("dual", "kinks"),
            *("derivatives", "pull", "smoothness", "gaussian_mean", "best_prediction"),
        ),
    )
    is_square: ClassVar[bool] = False
    #: Whether t is the residual y − z.
    is_residual: ClassVar[bool] = False
    #: The number c, if the best score for two classes is c·log η/(1 − η).
    log_odds_share: ClassVar[float | None] = None

    def __init_subclass__(cls, **options: object) -> None:
        super().__init_subclass__(**options)
        if "phi" not in vars(cls) and not getattr(cls.phi, "__isabstractmethod__", False):
            for name in {"__call__", "argument"} & set(vars(cls)):
                raise TypeError(
                    f"{cls.__name__} overrides {name}, but risks and fits are computed from "
                    "phi. Override phi instead, or derive the class from Loss."
                )

    @abstractmethod
    def phi(self, t: Array) -> Array:
        """The function φ, applied to each entry."""

    @abstractmethod
    def argument(self, y: Array, z: Array) -> Array:
        """The number t, which is affine in z."""

    def argument_line(self, y: Array) -> tuple[Array, Array]:
        """The arrays a and b for which t = a + b·z."""
        offset, probe = self.argument(y, np.zeros(1)), np.array([2.0**600])  # y cannot swamp it
        return offset, (self.argument(y, probe) - offset) / probe

    @property
    def is_convex(self) -> bool:
        """Whether φ is convex, judged at 3,400 points of sizes from 10⁻¹² to 10¹²."""
        return self.dual is not None or one_variable.lies_below_chords(self.phi)

    @property
    def fades(self) -> bool:
        """Whether φ keeps falling as t grows, towards a limit that it never reaches."""
        return self.dual is None and one_variable.fades(self.phi)

    def derivatives(self, t: Array) -> Derivatives:
        """φ(t), φ′(t) and φ″(t), by central differences unless the loss has a `dual`."""
        dual = self.dual
        return one_variable.differences(self.phi, t) if dual is None else dual.derivatives(t)

    def pull(self, s: Array) -> Array:
        """−φ′(−s). In this form, descent needs no more than one operation for most losses."""
        return -self.derivatives(-s)[1]

    def smoothness(self, spread: Array, longest: Array) -> Array | None:
        """A bound on the curvature of the mean loss in the weights, if one is known.

        ``spread`` is the largest eigenvalue of the mean of xxᵀ, and ``longest`` is max ‖x‖².
        """
        return spread / self.dual.curvature if self.dual and self.dual.curvature else None

    @property
    def dual(self) -> Dual | None:
        """The loss as lines and a parabola, if it has that form."""
        return None

    @property
    def kinks(self) -> tuple[float, ...]:
        """Where φ is not smooth. Listing these only saves quadrature the search."""
        if self.dual is not None:
            return self.dual.kinks
        with np.errstate(all="ignore"):  # a narrow valley could fit between the nodes
            return 0.0, one_variable.PROBES[np.nanargmin(self.phi(one_variable.PROBES))]

    def gaussian_mean(self, mean: Array, sd: Array) -> Means:
        """E φ(T) for Gaussian laws of T, given by two flat arrays of equal length."""
        spread = np.where(sd > 0, sd, 1.0)
        method: Method = "closed form"
        if self.dual is not None:
            values, errors = self.dual.gaussian_mean(mean, spread), np.zeros(len(mean))
        else:
            method = "quadrature"
            values, errors = quadrature.gaussian_mean(
                lambda which, z: self.phi(mean[which, None] + sd[which, None] * z),
                (np.array(self.kinks) - mean[:, None]) / spread[:, None],
            )
        return np.where(sd > 0, values, self.phi(mean)), errors, method

    def best_prediction(self, labels: Array, probabilities: Array) -> Array:
        """Search a grid about each label, and narrow down its lowest points.

        Unless φ is convex, neighbours on the grid are 4% apart in their distance from a label.
        """
        convex = self.is_convex
        sizes = one_variable.SIZES[300 : -300 : 20 if convex else 1]
        grid = np.unique(np.add.outer([0.0, *labels], [*-sizes, 0.0, *sizes]))

        def losses(z: Array) -> Array:
            with np.errstate(all="ignore"):  # a label that never occurs must cost nothing
                return np.fmin(self.phi(self.argument(labels[:, None, None], z)), 1e300)

        def best(p: Array) -> Array:
            values = p @ losses(grid[None])[:, 0]
            drop = values[:, [1, -2]] - values[:, [0, -1]]
            if (drop > 1e-3 * np.abs(values[:, [1, -2]]) + 1e-3).any():
                raise NoMinimiserError(f"{self!r} keeps falling as the prediction grows.")
            return one_variable.least(
                lambda z: np.einsum("nk,knj->nj", p, losses(z)),
                grid,
                values,
                1 if convex else 3,
            )

        rows, position = np.unique(probabilities, axis=0, return_inverse=True)
        blocks = np.array_split(rows, 1 + len(rows) * len(grid) // 2**20)
        return np.asarray(np.concatenate([best(block) for block in blocks])[position])


def require_scalar(loss: Loss) -> ScalarLoss:
    """Refuse a loss that is not a function of a real score."""
    if isinstance(loss, ScalarLoss):
        return loss
    remedies: dict[tuple[str, ...], str] = {
        ("labels",): "Fit LogisticLoss or HingeLoss and take classifier(h), or use a class "
        "of classifiers, such as Thresholds or HalfSpaces.",
        ("probabilities",): "To predict probabilities, use erm with LogLoss(). Descent needs "
        "LogisticLoss, which is the log loss of the probability 1/(1 + exp(-z)).",
    }
    raise ValueError(
        f"This class predicts real scores, and cannot minimise {loss!r}. "
        + remedies.get(loss.accepts, "Use a ResidualLoss or a MarginLoss.")
    )

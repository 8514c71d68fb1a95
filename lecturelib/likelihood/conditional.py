"""Models for the law of Y given X."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._numerics.rounding import ROUNDING
from lecturelib._support.checks import Array, as_sample, frozen, in_order
from lecturelib._support.errors import NoMinimiserError
from lecturelib.classes.hypothesis import HypothesisClass, best_in_class, erm
from lecturelib.classes.linear import Linear
from lecturelib.classes.scores import ScoreClass, erm_many
from lecturelib.laws import Law
from lecturelib.likelihood import maximisers
from lecturelib.likelihood.continuous import Gaussian, Laplace
from lecturelib.likelihood.model import as_observations
from lecturelib.losses import AbsoluteLoss, LogisticLoss, Loss, SquareLoss
from lecturelib.predictors import LinearFunction, Rule, remember_columns
from lecturelib.risks import empirical_risk, risk


@dataclass(frozen=True)
class ConditionalLaw(Rule):
    """A law of Y given X that depends on x through a ``score``. It suits `LogLoss`."""

    score: Any
    output = "probabilities"

    @property
    def dim(self) -> int | None:
        return self.score.dim  # type: ignore[no-any-return]

    @property
    def coef(self) -> Array:
        """The score's coefficients."""
        return self.score.coef  # type: ignore[no-any-return]

    @property
    def intercept(self) -> float:
        """The score at the origin."""
        return float(self.score(np.zeros((1, self.score.dim)))[0])

    @abstractmethod
    def log_density(self, X: ArrayLike, y: ArrayLike) -> Array:
        """log p(yᵢ given xᵢ), for each pair."""

    def log_likelihood(self, X: ArrayLike, y: ArrayLike) -> float:
        """The conditional log-likelihood Σᵢ log p(yᵢ given xᵢ)."""
        return float(self.log_density(X, y).sum())


class _Table(np.ndarray[Any, Any]):
    """Probabilities that also give `LogLoss` their logarithms, which cannot underflow.

    A slice of the table, or arithmetic on it, has no ``logpmf`` and is read as it stands.
    """

    logpmf: Callable[[Array], Array]

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))


@dataclass(frozen=True)
class LogisticLaw(ConditionalLaw):
    """P(Y = +1 given x) = 1/(1 + exp(−score(x))).

    It predicts an ``(n, 2)`` table, whose first column stays accurate where η rounds to 1.
    """

    @property
    def trusted(self) -> bool:
        return isinstance(self.score, LinearFunction)

    def predict(self, X: Array) -> Array:
        scores = self.score(X)
        table = frozen(scipy.special.expit(np.outer(scores, [-1, 1]))).view(_Table)
        table.logpmf = lambda y: -LogisticLoss()(_signs(y), scores)
        return table

    def eta(self, X: ArrayLike) -> Array:
        """P(Y = +1 given X = x)."""
        return np.array(self(X)[:, 1])

    def log_density(self, X: ArrayLike, y: ArrayLike) -> Array:
        inputs, labels = _scalar_sample(in_order(X, self.columns), y)
        return np.asarray(scipy.special.log_expit(_signs(labels) * self.score(inputs)))


@dataclass(frozen=True, repr=False)
class AdditiveLaw(ConditionalLaw):
    """Y = score(x) + ε, where ε has the centred law ``noise``. It predicts a frozen law."""

    noise: Gaussian | Laplace

    def __repr__(self) -> str:
        return f"{self.score!r} + {self.noise!r}"

    def predict(self, X: Array) -> Any:
        law = self.noise.law
        return law.dist(self.score(X), law.args[1])

    def log_density(self, X: ArrayLike, y: ArrayLike) -> Array:
        inputs, outputs = _scalar_sample(in_order(X, self.columns), y)
        return self.noise.log_density(outputs - self.score(inputs))


@dataclass(frozen=True)
class ConditionalModel(HypothesisClass[ConditionalLaw]):
    """Laws of Y given X, with a score from ``H``: `Linear` by default, or `Polynomials`.

    There are two separate routes to the same fit. ``model.mle(X, y)`` maximises the
    likelihood. ``erm(model, LogLoss(), X, y)`` minimises the matching loss of the score,
    with the solvers that `erm` always uses.
    """

    H: ScoreClass[Any] = field(default_factory=Linear)
    #: The loss of the score to which the log loss reduces.
    loss: ClassVar[Loss]

    def __post_init__(self) -> None:
        if not isinstance(self.H, ScoreClass):
            raise TypeError(f"H must be Linear() or Polynomials(degree); got {self.H!r}.")

    @abstractmethod
    def mle(self, X: ArrayLike, y: ArrayLike) -> ConditionalLaw:
        """The law of greatest likelihood, or an error that says why there is none."""

    def _require_log_loss(self, loss: Loss) -> None:
        if not loss.is_log:
            raise ValueError(
                f"{type(self).__name__} predicts laws, so it takes LogLoss(). "
                f"For {loss!r}, use {self.H!r} itself."
            )


@dataclass(frozen=True)
class LogisticModel(ConditionalModel):
    """Logistic regression. The labels are 0 and 1, or −1 and +1.

    >>> LogisticModel().mle([0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1])
    LogisticLaw(score=LinearFunction(coef=[1.386], intercept=-0.6931))
    """

    loss = LogisticLoss()

    def mle(self, X: ArrayLike, y: ArrayLike) -> LogisticLaw:
        inputs, labels = _scalar_sample(X, y)
        signs, basis = _signs(labels), maximisers.Basis(self.H, inputs)
        # Only the verdict on separation is shared with ERM. The estimate is not.
        if not erm_many(self.H, self.loss, inputs[None], signs[None]).exists[0]:
            raise NoMinimiserError(
                "The MLE does not exist: the sample has one class only, or its classes are "
                "separable, so the likelihood keeps rising as the coefficients grow. Use more "
                "data, or a penalty: erm(model, LogLoss(), X, y, ridge=0.01)."
            )
        score = basis.score(maximisers.bernoulli(basis.columns, (signs + 1) / 2))
        return remember_columns(LogisticLaw(score), X)

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> LogisticLaw:
        self._require_log_loss(loss)
        return LogisticLaw(erm(self.H, self.loss, X, _signs(y), ridge))

    def best(self, loss: Loss, P: Law) -> LogisticLaw:
        self._require_log_loss(loss)
        return LogisticLaw(best_in_class(self.H, self.loss, P))


@dataclass(frozen=True)
class _AdditiveModel(ConditionalModel):
    @abstractmethod
    def _noise(self, mean_loss: float) -> Gaussian | Laplace:
        """The likeliest law of the errors, given the score's mean loss."""

    @abstractmethod
    def _mle_weights(self, columns: Array, y: Array) -> Array:
        """The weights of greatest likelihood, which do not depend on the noise's scale."""

    def _with_noise(self, score: Any, X: Array, y: Array) -> AdditiveLaw:
        fitted = score(X)
        tolerance = 1e-13 * np.abs(y).max() + 1e-11 * np.ptp(y)
        for factor in 1 + ROUNDING * np.eye(X.shape[1]):  # the inputs are rounded too
            tolerance += np.abs(score(X * factor) - fitted).max()
        if np.abs(y - fitted).max() <= tolerance:
            raise NoMinimiserError(
                "The MLE does not exist: the class fits the sample exactly, so the likelihood "
                "grows without limit as the noise shrinks. Use more data or a smaller class."
            )
        return AdditiveLaw(score, self._noise(empirical_risk(score, self.loss, X, y)))

    def mle(self, X: ArrayLike, y: ArrayLike) -> AdditiveLaw:
        inputs, outputs = _scalar_sample(X, y)
        basis = maximisers.Basis(self.H, inputs)
        score = basis.score(self._mle_weights(basis.columns, outputs))
        return remember_columns(self._with_noise(score, inputs, outputs), X)

    def fit(self, loss: Loss, X: Array, y: Array, ridge: float) -> AdditiveLaw:
        self._require_log_loss(loss)
        if ridge:
            raise ValueError(
                "With a free noise level, a ridge has no fixed strength. "
                f"Use erm({self.H!r}, {self.loss!r}, X, y, ridge) instead."
            )
        return self._with_noise(erm(self.H, self.loss, X, y), X, y)

    def best(self, loss: Loss, P: Law) -> AdditiveLaw:
        self._require_log_loss(loss)
        score = best_in_class(self.H, self.loss, P)
        return AdditiveLaw(score, self._noise(risk(score, self.loss, P)))


@dataclass(frozen=True)
class GaussianErrors(_AdditiveModel):
    """Y = h(X) + ε with Gaussian ε. The MLE is least squares, with variance RSS/n.

    >>> GaussianErrors().mle([0, 1, 2], [1, 3, 2])
    LinearFunction(coef=[0.5], intercept=1.5) + Gaussian(mean=0, variance=0.5)
    """

    loss = SquareLoss()

    def _noise(self, mean_loss: float) -> Gaussian:
        return Gaussian(0.0, variance=mean_loss)

    def _mle_weights(self, columns: Array, y: Array) -> Array:
        return maximisers.gaussian(columns, y)


@dataclass(frozen=True)
class LaplaceErrors(_AdditiveModel):
    """Y = h(X) + ε with Laplace ε. The MLE minimises the absolute loss, its scale.

    If several scores are equally likely, the two routes may return different ones.

    >>> LaplaceErrors().mle([0, 1, 2, 3, 4], [1, 2, 9, 4, 5])
    LinearFunction(coef=[1], intercept=1) + Laplace(location=0, scale=1.2)
    """

    loss = AbsoluteLoss()

    def _noise(self, mean_loss: float) -> Laplace:
        return Laplace(0.0, mean_loss)

    def _mle_weights(self, columns: Array, y: Array) -> Array:
        return maximisers.laplace(columns, y)


def _scalar_sample(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    inputs, outputs = as_sample(X, y)
    return inputs, as_observations(outputs)


def _signs(labels: Array) -> Array:
    if not (np.isin(labels, (0, 1)).all() or np.isin(labels, (-1, 1)).all()):
        raise ValueError(
            "y must hold the labels 0 and 1, or -1 and +1. Recode it with "
            "signed(y, positive=...)."
        )
    return np.where(labels > 0, 1.0, -1.0)

"""What a law of (X, Y) must offer, and the risks that follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from lecturelib._support.checks import Array, Seed, as_inputs
from lecturelib._support.shortcuts import HasShortcuts
from lecturelib.estimate import Estimate, monte_carlo
from lecturelib.laws.inputs import Functions, Inputs, no_borders
from lecturelib.losses import Loss
from lecturelib.losses.loss import Means, Output
from lecturelib.predictors import Predictor, Rule, as_rule, predictions

TEST_SEED = 0x5EED_0F_7E57  # not a small one, which the reader may have used for training


def mean_loss(losses: Array, loss: Loss, stake: float) -> Estimate:
    """The mean of the losses on a test sample, with the law's `Law.stake`."""
    if not np.isfinite(losses).all():
        return Estimate(np.inf, "Monte Carlo")
    return monte_carlo(losses, bounded=loss.is_for_labels, stake=stake or 1.0)


class Law(HasShortcuts, ABC):
    """A joint law P of an input and an output.

    A new law needs only ``sample``, and its risks are then found by seeded Monte Carlo.
    For exact ones, derive it from `ClassificationLaw` or `RegressionLaw`.
    """

    @abstractmethod
    def sample(self, n: int, rng: Seed) -> tuple[Array, Array]:
        """Draw n independent pairs: X of shape ``(n, d)`` and y of shape ``(n,)``."""

    def risk(self, h: Predictor, loss: Loss) -> Estimate:
        """The risk of a predictor that suits the loss."""
        size = min(50_000, 2**21 // np.size(self.sample(1, rng=0)[0]) + 1)  # bounds the memory
        rng = np.random.default_rng(TEST_SEED)
        blocks = (self.sample(size, rng) for _ in range(min(10**6 // size, 64)))
        losses = np.concatenate([loss(y, predictions(h, as_inputs(X))) for X, y in blocks])
        return mean_loss(losses, loss, self.stake(loss))

    def stake(self, loss: Loss) -> float:
        """What a bad prediction costs, if the loss and the law set a scale for that."""
        if not loss.is_for_labels:
            return 0.0
        labels = np.unique(self.sample(1000, rng=0)[1])
        return float(np.ptp([loss(labels, label) for label in labels])) or 1.0

    def outputs(self, X: Array, rng: np.random.Generator) -> Array:
        """Draw an output for each of the given inputs, as a fixed design needs."""
        raise ValueError(
            "A fixed design needs additive noise, as in NoisyCurve or NoisyLinear."
        )

    def bayes_predictor(self, loss: Loss) -> Predictor:
        """A predictor that minimises the conditional risk at every x."""
        raise NotImplementedError(
            f"{type(self).__name__} can only be sampled. A Bayes predictor needs the law of Y "
            "given X, as in GaussianClasses, NoisyLabels, NoisyCurve and NoisyLinear."
        )

    def bayes_risk(self, loss: Loss) -> Estimate:
        """The risk of the Bayes predictor."""
        return self.risk(self.bayes_predictor(loss), loss)

    def highest_power(self, loss: Loss) -> float:
        """The degree above which every polynomial is known to have an infinite risk."""
        return np.inf

    def has_heavy_tail(self, loss: Loss) -> bool:
        """Whether the loss of even the Bayes predictor is known to have infinite variance."""
        return False


class KnownLaw(Law):
    """A law given by that of X and that of Y given X, so that R(h) = E r(X, h(X))."""

    shortcuts: ClassVar = {
        "conditional_risk": (
            "shortcut",
            "affine_risks",
            "trusted",
            "bayes_predictor",
            "bayes_risk",
            "mesh",
        )
    }

    @property
    @abstractmethod
    def inputs(self) -> Inputs:
        """The law of X."""

    @property
    def dim(self) -> int:
        """The input dimension d."""
        return self.inputs.dim

    @abstractmethod
    def conditional_risk(self, loss: Loss, X: Array, prediction: Any) -> Array:
        """r(x, z) = E[ℓ(Y, z) given X = x], for each row of X and its prediction."""

    @property
    def trusted(self) -> bool:
        """Whether the law is free of users' functions, which may hide narrow features."""
        return False

    @property
    def hides_steps(self) -> bool:
        """Whether the law of Y given X is sure to jump, at places that are not known."""
        return False

    def edges(self) -> Array:
        """Points of the line where the law of Y given X jumps."""
        return np.empty(0)

    def mesh(self) -> Array | None:
        """On the line, the `edges` and more points around each narrow feature of the law.

        Quadrature that starts from them sees the law whatever the predictor, so many fits can
        be integrated together. It is None if the law cannot be searched for such features.
        """
        return self.edges() if self.trusted or (self.dim, self.inputs.rank) != (1, 1) else None

    def _mesh_for(self, parameters: Callable[[Array], Array]) -> Array:
        """The `mesh`, if the law of Y given X depends on x only through these parameters."""
        known = KnownLaw.mesh(self)
        return np.append(self.edges(), self.inputs.mesh(parameters)) if known is None else known

    def borders(self, X: Array, loss: Loss | None = None) -> Array:
        """``(n, m)`` polynomials of degree two or less, which vanish where P changes fast.

        With a loss, they vanish where its Bayes predictor does so.
        """
        return no_borders(X)

    def expectations(self, g: Functions, count: int) -> tuple[Array, Array]:
        """`Inputs.means`, for functions that are smooth except where the law is not."""
        return self.inputs.means(g, count, self.edges(), self.borders)

    def affine_risks(self, loss: Loss, coef: Array, intercept: Array) -> Means | None:
        """The risks of B affine scores, ``(B, d)`` and ``(B,)``, if there is a shortcut."""
        return None

    def shortcut(self, h: Rule, loss: Loss) -> Estimate | None:
        """The risk by another route, where the predictor's shape or the loss calls for one."""
        line = h.affine(self.dim)
        means = line and self.affine_risks(loss, line[0][None], np.array([line[1]]))
        return Estimate(means[0][0], means[2], means[1][0]) if means else None

    def risk(self, h: Predictor, loss: Loss) -> Estimate:
        """R(h) = E r(X, h(X)): the mean of the conditional risk under the law of X."""
        rule = as_rule(h, loss)
        if rule.dim not in (None, self.dim):
            raise ValueError(
                f"The predictor takes inputs of dimension {rule.dim}, but the law's inputs "
                f"have dimension {self.dim}."
            )
        if rule.power > self.highest_power(loss):
            return Estimate(np.inf, "closed form")
        if (exact := self.shortcut(rule, loss)) is not None:
            return exact
        labels = loss.is_for_labels
        own = getattr(rule, "law", None) is self  # the least conditional risk does not jump
        edges, mesh = self.edges(), self.mesh()
        # On the line, a search that had to add no point has found the law smooth.
        smooth = self.dim == 1 and mesh is not None and len(mesh) == len(edges)
        return self.inputs.expect(
            lambda X: self.conditional_risk(loss, X, almost_everywhere(rule, X, signs=labels)),
            np.append(edges if mesh is None else mesh, rule.edges()),
            lambda X: np.hstack([self.borders(X), rule.borders(X)]),
            trusted=(self.trusted or (smooth and not self.hides_steps)) and rule.trusted,
            stake=self.stake(loss),
            steps=self.hides_steps or (labels and not rule.trusted and not own),
        )


def almost_everywhere(h: Predictor, X: Array, *, signs: bool) -> Any:
    """The predictions of h, which is asked again a hair away wherever it is undefined.

    A single point has no weight, so 1/x may be infinite there, and np.sign may be 0.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        values = predictions(h, X)
        if np.ndim(values) != 1 or values.dtype.kind not in "if":
            return values
        # Among the labels 0, ..., K − 1, zero is as good as any.
        odd = values == 0 if signs and values.max() <= 1 else ~np.isfinite(values)
        if odd.any():
            hair = 1e-13 * (np.abs(X[odd]) + (np.abs(X).mean() or 1.0))
            if not signs:  # inwards, since h may be undefined beyond the end of the inputs
                hair[X[odd] > X.mean(axis=0)] *= -1
            values = values.copy()
            values[odd] = predictions(h, X[odd] + hair * np.sqrt(np.arange(X.shape[1]) + 2))
    return values


@dataclass(frozen=True)
class BayesPredictor(Rule):
    """The Bayes predictor of a law for a loss, where it has no simpler form."""

    law: KnownLaw
    loss: Loss
    function: Callable[[Array], Any] = field(repr=False, compare=False)

    @property
    def output(self) -> Output | None:
        return self.loss.accepts[0] if len(self.loss.accepts) == 1 else "scores"

    @property
    def dim(self) -> int:
        return self.law.dim

    def predict(self, X: Array) -> Any:
        return self.function(X)

    def edges(self) -> Array:
        return self.law.edges()

    def borders(self, X: Array) -> Array:
        return self.law.borders(X, self.loss)

    @property
    def trusted(self) -> bool:
        return self.law.trusted

"""Laws whose output is a label."""

from abc import abstractmethod
from functools import cached_property
from itertools import accumulate
from typing import Any, ClassVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._numerics import regions
from lecturelib._support.checks import Array, Seed, as_count, as_generator, as_sample
from lecturelib.estimate import Estimate
from lecturelib.laws.law import BayesPredictor, KnownLaw
from lecturelib.losses import Loss
from lecturelib.losses.loss import aligned
from lecturelib.predictors import Predictor, Rule

SIGNS = np.array([-1, 1])


class ClassificationLaw(KnownLaw):
    """A law of X and a label. A new one defines ``inputs`` and ``posterior``."""

    shortcuts: ClassVar = dict.fromkeys(
        ("posterior", "inputs"),
        (
            "sample",
            "trusted",
            "bayes_predictor",
            "shortcut",
            "affine_risks",
            "box_mass",
            "halfspace_mass",
            "class_masses",
        ),
    )

    @property
    def labels(self) -> Array:
        """The labels, in the order of the columns of `posterior`."""
        return SIGNS

    @abstractmethod
    def posterior(self, X: ArrayLike) -> Array:
        """P(Y = label given X = x), as an ``(n, K)`` table."""

    def eta(self, X: ArrayLike) -> Array:
        """η(x) = P(Y = +1 given X = x), for two classes."""
        if len(self.labels) != 2:
            raise ValueError("eta is defined for two classes. Use posterior(X) for more.")
        return self.posterior(X)[:, 1]

    def sample(self, n: int, rng: Seed) -> tuple[Array, Array]:
        generator = as_generator(rng)
        X, _ = self.inputs.draw(as_count(n, "n"), generator)
        chances, u = self.posterior(X).T[:-1], generator.random(len(X))
        return X, self.labels[sum(total <= u for total in accumulate(chances))]

    def conditional_risk(self, loss: Loss, X: Array, prediction: Any) -> Array:
        posterior = self.posterior(X)
        if loss.is_for_labels:
            return self._expected_cost(loss, posterior, prediction)
        losses = np.column_stack([loss(np.full(len(X), k), prediction) for k in self.labels])
        if np.shape(prediction)[1:] not in ((), posterior.shape[1:]):
            raise ValueError(f"The table needs one column per class, so {len(self.labels)}.")
        # A predicted probability that has rounded to 1 must not make the risk infinite.
        losses[np.isinf(losses) & (posterior < 1e-15)] = 0.0
        risks: Array = (posterior * losses).sum(axis=1)
        return risks

    def _expected_cost(self, loss: Loss, posterior: Array, prediction: Any) -> Array:
        """Price the K possible predictions once, and look each one up."""
        _, guess = aligned(posterior[:, 0], prediction)
        chosen = guess == self.labels[:, None]
        if not chosen.any(axis=0).all():
            loss(np.full(len(guess), self.labels[0]), guess)  # it may know what went wrong
            raise ValueError(
                f"The predictor returns labels other than the law's, {self.labels.tolist()}."
            )
        costs = np.array([loss(self.labels, label) for label in self.labels])
        risks: Array = (chosen * (costs @ posterior.T)).sum(axis=0)
        return risks

    def mesh(self) -> Array | None:
        return self._mesh_for(self.posterior)

    def stake(self, loss: Loss) -> float:
        if not loss.is_for_labels:
            return 1.0
        return float(np.ptp([loss(self.labels, label) for label in self.labels]))

    def bayes_predictor(self, loss: Loss) -> Predictor:
        def best(X: Array) -> Array:
            return loss.best_prediction(self.labels, self.posterior(X))

        best(self.inputs.shifts)  # a loss that does not suit the labels fails here, not later
        return BayesPredictor(self, loss, best)

    def box_mass(self, lower: Array, upper: Array) -> Array | None:
        """P(X in the box, Y = label) for corners ``(..., d)``, if it has a closed form."""
        return None

    def halfspace_mass(self, coef: Array, intercept: Array) -> Array | None:
        """P(coef·X + intercept ≥ 0, Y = label), if it has a closed form."""
        if self.dim != 1:
            return None
        slope = coef[..., 0]
        with np.errstate(over="ignore"):
            cut = -intercept / np.where(slope == 0, 1.0, slope)
        cut = np.where(slope == 0, np.where(intercept >= 0, -np.inf, np.inf), cut)
        lower, upper = np.where(slope < 0, -np.inf, cut), np.where(slope < 0, cut, np.inf)
        return self.box_mass(lower[..., None], upper[..., None])

    @property
    def class_masses(self) -> Array | None:
        """P(Y = label), if it has a closed form."""
        return self.box_mass(np.full(self.dim, -np.inf), np.full(self.dim, np.inf))

    def risk_of_region(self, loss: Loss, mass: Array) -> Array:
        """The risks of predicting +1 on regions of joint masses ``(..., K)``, else −1."""
        outside = np.maximum(np.asarray(self.class_masses) - mass, 0.0)
        risks: Array = mass @ loss(self.labels, 1) + outside @ loss(self.labels, -1)
        return risks

    @cached_property
    def _draws_as_told(self) -> bool:
        """Whether a subclass's own ``sample`` seems to follow ``inputs`` and ``posterior``."""
        if type(self).sample.__module__.startswith("lecturelib."):
            return True

        def summaries(X: ArrayLike, y: ArrayLike) -> Array:
            X, y = as_sample(X, y)
            chance = (self.posterior(X) * (y[:, None] == self.labels)).sum(axis=1)
            return np.column_stack([X[:, :8], y, chance])

        drawn, told = self.sample(20_000, 0), ClassificationLaw.sample(self, 20_000, 1)
        test = scipy.stats.ks_2samp(summaries(*drawn), summaries(*told), method="asymp")
        return bool(test.pvalue.min() > 1e-8)

    def shortcut(self, h: Rule, loss: Loss) -> Estimate | None:
        if not self._draws_as_told:
            raise ValueError(
                f"{type(self).__name__}.sample does not draw from its inputs and posterior, "
                "so its risks would be wrong. Define those, and drop sample."
            )
        line = h.affine(self.dim)
        if line and not line[0].any() and (masses := self.class_masses) is not None:
            self.conditional_risk(loss, self.inputs.shifts, h(self.inputs.shifts))  # checks it
            losses = loss(self.labels, line[1])
            return Estimate(float(masses[masses > 0] @ losses[masses > 0]), "closed form")
        if h.output != "labels":
            return super().shortcut(h, loss)
        if (split := self._by_sign(h)) is None:
            return None
        value = split[0] @ loss(self.labels, -1) + split[1] @ loss(self.labels, 1)
        return Estimate(float(value), "closed form")

    def _by_sign(self, h: Rule) -> tuple[Array, Array] | None:
        """P(h(X) = −1, Y = label) and P(h(X) = +1, Y = label), if they have closed forms."""
        region = h.region(self.dim)
        if region is None and (roots := h.roots()) is not None:
            ends = np.concatenate([[-np.inf], roots, [np.inf]])[:, None]
            reach = 2 * np.abs(roots).max(initial=0) + 1
            # Off the middle, where a score of one sign may well touch zero.
            within = (ends[:-1].clip(-reach) + np.e * ends[1:].clip(None, reach)) / (1 + np.e)
            with np.errstate(over="ignore"):
                masses, signs = self.box_mass(ends[:-1], ends[1:]), h.predict(within)
            return None if masses is None else ((signs < 0) @ masses, (signs > 0) @ masses)
        if region is None or (inside := self._mass(region)) is None:
            return None
        outside = np.asarray(self.class_masses) - inside
        if outside.min() < 1e-6:  # the subtraction has rounded a rare event away
            outside = sum((np.asarray(self._mass(p)) for p in region.complement()), 0 * inside)
        return outside, inside

    def _mass(self, region: regions.Region) -> Array | None:
        """P(X in the region, Y = label), if it has a closed form."""
        single = len(region.coef) == 1
        if (
            single
            and (mass := self.halfspace_mass(*region.coef, *region.intercept)) is not None
        ):
            return mass
        return None if (corners := region.corners) is None else self.box_mass(*corners)

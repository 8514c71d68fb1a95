"""Gaussian classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._numerics.quadrature import quadratic_tail
from lecturelib._numerics.regions import gaussian_rectangle
from lecturelib._support.checks import (
    Array,
    Seed,
    as_count,
    as_floats,
    as_generator,
    as_inputs,
    frozen,
    set_fields,
)
from lecturelib.estimate import Estimate
from lecturelib.laws.classification import SIGNS, ClassificationLaw
from lecturelib.laws.inputs import Inputs
from lecturelib.laws.law import BayesPredictor
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.losses.loss import Means
from lecturelib.predictors import (
    Constant,
    HalfSpace,
    LinearFunction,
    Predictor,
    Rule,
    Threshold,
)


@dataclass(frozen=True, eq=False, init=False)
class GaussianClasses(ClassificationLaw):
    """Draw a class k with probability ``priors[k]``, then X from N(``means[k]``, ``cov``).

    ``means`` has one row per class. ``cov`` is a variance, a ``(d, d)`` matrix for all
    classes, or ``(K, d, d)`` with one matrix each (on the line, K variances will do). The
    defaults are the identity and equal priors. Two classes are labelled −1 and +1, in that
    order, and more are labelled 0, …, K − 1.

    >>> GaussianClasses(means=[[-1.0], [1.0]]).eta([0.0, 1.0]).round(4).tolist()
    [0.5, 0.8808]
    """

    means: Array
    cov: Array  # always (K, d, d)
    priors: Array
    trusted = True

    def __init__(
        self, means: ArrayLike, cov: ArrayLike | None = None, priors: ArrayLike | None = None
    ) -> None:
        centres = np.atleast_1d(as_floats(means, "means"))
        if centres.ndim > 2 or len(centres) < 2:
            raise ValueError("means needs one row per class, and at least two classes.")
        centres = centres.reshape(len(centres), -1)
        classes = len(centres)
        weights = (
            np.full(classes, 1 / classes) if priors is None else as_floats(priors, "priors")
        )
        if weights.shape != (classes,) or weights.min() < 0 or abs(weights.sum() - 1) > 1e-9:
            raise ValueError(f"priors must be {classes} probabilities that sum to 1.")
        set_fields(
            self,
            means=frozen(centres),
            cov=frozen(_covariances(1.0 if cov is None else cov, *centres.shape)),
            priors=frozen(weights / weights.sum()),
        )

    def __repr__(self) -> str:
        cov = self.cov[0] if self.has_common_covariance else self.cov
        return (
            f"GaussianClasses(means={self.means.tolist()}, cov={cov.tolist()}, "
            f"priors={self.priors.tolist()})"
        )

    @property
    def has_common_covariance(self) -> bool:
        """Whether all classes share one covariance, which makes the boundaries flat."""
        return bool((self.cov == self.cov[0]).all())

    @property
    def labels(self) -> Array:
        return SIGNS if len(self.means) == 2 else np.arange(len(self.means))

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.priors, self.means, np.linalg.cholesky(self.cov), gaussian=True)

    @property
    def class_masses(self) -> Array:
        return self.priors

    def sample(self, n: int, rng: Seed) -> tuple[Array, Array]:
        X, component = self.inputs.draw(as_count(n, "n"), as_generator(rng))
        return X, self.labels[component]

    @cached_property
    def _whitening(self) -> Array:
        return np.linalg.inv(self.inputs.factors)

    def _log_joint(self, X: ArrayLike) -> Array:
        """The logarithm of `joint_density`, with one row per class."""
        points, roots = as_inputs(X, self.dim), self.inputs.factors
        white = self._whitening @ (points.T - self.means[:, :, None])
        volume = np.log(np.sqrt(2 * np.pi) * np.einsum("kii->ki", roots)).sum(axis=1)
        with np.errstate(divide="ignore"):
            logs: Array = (np.log(self.priors) - volume)[:, None] - (white**2).sum(axis=1) / 2
        return logs

    def joint_density(self, X: ArrayLike) -> Array:
        """Prior times density, πₖ pₖ(x), as an ``(n, K)`` table."""
        return np.exp(self._log_joint(X)).T

    def posterior(self, X: ArrayLike) -> Array:
        logs = self._log_joint(X)
        # The floor keeps log-odds finite where a density has underflowed.
        joint = np.exp(np.maximum(logs - logs.max(axis=0), -700)) * (self.priors > 0)[:, None]
        table: Array = (joint / joint.sum(axis=0)).T
        return table

    def borders(self, X: Array, loss: Loss | None = None) -> Array:
        """For each two classes, where mistaking one for the other costs the same both ways."""
        first, second = np.triu_indices(len(self.means), 1)
        regret = np.ones((len(self.means),) * 2)
        if loss is not None and loss.is_for_labels:
            costs = np.array([loss(self.labels, label) for label in self.labels])
            regret = costs - costs.diagonal()
        logs = self._log_joint(X).T
        with np.errstate(all="ignore"):
            odds = np.log(regret[second, first] / regret[first, second])
            gaps: Array = logs[:, first] - logs[:, second] + odds
        return gaps[:, np.isfinite(gaps).all(axis=0)]

    def edges(self) -> Array:
        if self.dim > 1 or self.cov.max() < 16 * self.cov.min():
            return np.empty(0)
        # A narrow class could fit between the nodes of a wide one.
        return np.ravel(self.means + self.inputs.factors[:, 0] * [-9, -3, 0, 3, 9])

    def _scores(self, coef: Array, intercept: Array) -> tuple[Array, Array]:
        """The mean and the deviation of an affine score within each class."""
        spread = np.einsum("...i,kij->...kj", coef, self.inputs.factors)
        return coef @ self.means.T + intercept[..., None], np.hypot.reduce(np.abs(spread), -1)

    def halfspace_mass(self, coef: Array, intercept: Array) -> Array:
        mean, sd = self._scores(coef, intercept)
        with np.errstate(over="ignore"):
            share = scipy.special.ndtr(mean / np.where(sd > 0, sd, 1.0))
        masses: Array = self.priors * np.where(sd > 0, share, mean >= 0)
        return masses

    def box_mass(self, lower: Array, upper: Array) -> Array | None:
        variances = np.einsum("kii->ki", self.cov)
        a, b = ((end[..., None, :] - self.means) / np.sqrt(variances) for end in (lower, upper))
        if np.count_nonzero(self.cov) != variances.size:
            if self.dim > 2:
                return None
            correlation = self.cov[:, 0, 1] / np.sqrt(variances).prod(axis=1)
            return np.asarray(self.priors * gaussian_rectangle(a, b, correlation))
        ndtr = scipy.special.ndtr
        sides = np.where(a > 0, ndtr(-a) - ndtr(-b), ndtr(b) - ndtr(a))
        masses: Array = self.priors * np.maximum(sides, 0.0).prod(axis=-1)
        return masses

    def highest_power(self, loss: Loss) -> float:
        # exp(x³) outgrows a Gaussian tail, though perhaps too far out for quadrature to see.
        return (
            2 if loss.is_exponential and len(self.priors) == 2 and self.priors.all() else np.inf
        )

    def affine_risks(self, loss: Loss, coef: Array, intercept: Array) -> Means | None:
        if not isinstance(loss, ScalarLoss):
            return None
        present = self.priors > 0
        mean, sd = (part[:, present] for part in self._scores(coef, intercept))
        loss.argument(self.labels, np.zeros(1))  # refuses labels that the loss cannot take
        t = loss.argument(self.labels[present], mean)
        values, errors, method = loss.gaussian_mean(t.ravel(), sd.ravel())
        weights = self.priors[present]
        return values.reshape(t.shape) @ weights, errors.reshape(t.shape) @ weights, method

    def shortcut(self, h: Rule, loss: Loss) -> Estimate | None:
        """For two classes, the Bayes classifier is the sign of a quadratic in Gaussians."""
        usual = super().shortcut(h, loss)
        own = isinstance(h, BayesPredictor) and h.law is self and h.loss == loss
        if usual is not None or not (own and loss.is_for_labels and len(self.means) == 2):
            return usual
        costs = self.priors * (loss(SIGNS, -SIGNS) - loss(SIGNS, SIGNS))
        if self.dim <= 2 or costs.min() <= 0:
            return None
        # Along these axes, the first class is N(0, 1) and the second is N(m, v).
        v, axes = scipy.linalg.eigh(self.cov[1], self.cov[0])
        m = (self.means[1] - self.means[0]) @ axes
        level = np.log(costs[1] / costs[0]) - np.log(v).sum() / 2
        alarm = quadratic_tail((1 - 1 / v) / 2, m / v, level - m @ (m / v) / 2)
        hit = quadratic_tail((v - 1) / 2, m * np.sqrt(v), level + m @ m / 2)
        if alarm is None or hit is None:
            return None
        shares, errors = np.transpose([alarm, hit])
        value = self.risk_of_region(loss, self.priors * shares)
        return Estimate(float(value), "quadrature", costs @ errors)

    def log_odds(self) -> LinearFunction:
        """log η/(1 − η), which is affine for two classes with a common covariance."""
        if not self.has_affine_log_odds:
            raise ValueError(
                "The log-odds are affine only for two classes of positive prior with a common "
                "covariance. Use posterior(X) instead."
            )
        coef = np.linalg.solve(self.cov[0], self.means[1] - self.means[0])
        prior = np.log(self.priors[1] / self.priors[0])
        return LinearFunction(coef, prior - coef @ self.means.mean(axis=0))

    @property
    def has_affine_log_odds(self) -> bool:
        """Whether `log_odds` applies."""
        return len(self.means) == 2 and self.has_common_covariance and bool(self.priors.all())

    def bayes_predictor(self, loss: Loss) -> Predictor:
        if not self.has_affine_log_odds:
            return super().bayes_predictor(loss)
        odds = self.log_odds()
        if share := getattr(loss, "log_odds_share", None):
            return LinearFunction(share * odds.coef, share * odds.intercept)
        if not loss.is_for_labels:
            return super().bayes_predictor(loss)
        false_alarm, miss = loss(SIGNS, -SIGNS) - loss(SIGNS, SIGNS)
        if min(false_alarm, miss) < 0:
            return super().bayes_predictor(loss)
        if min(false_alarm, miss) == 0:
            return Constant(1 if false_alarm == 0 else -1)
        intercept = odds.intercept + np.log(miss / false_alarm)
        if self.dim == 1 and odds.coef[0] > 0:
            return Threshold(float(0.0 - intercept / odds.coef[0]))
        return HalfSpace(odds.coef, intercept)


def _covariances(cov: ArrayLike, classes: int, dim: int) -> Array:
    """One symmetric positive definite matrix per class."""
    given = as_floats(cov, "cov")
    if given.ndim == 0:
        given = given * np.eye(dim)
    elif dim == 1 and given.shape in ((1,), (classes,), (classes, 1)):
        given = np.broadcast_to(given.reshape(-1, 1, 1), (classes, 1, 1))
    if given.shape not in ((dim, dim), (classes, dim, dim)):
        raise ValueError(
            f"cov must be one variance, or have shape {(dim, dim)} or {(classes, dim, dim)}; "
            f"got shape {given.shape}."
        )
    matrices = np.broadcast_to(given, (classes, dim, dim))
    try:
        roots = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        raise ValueError("cov must be symmetric and positive definite.") from None
    sd = np.sqrt(np.einsum("kii->ki", matrices))
    if (np.abs(roots @ roots.mT - matrices) > 1e-9 * sd[:, :, None] * sd[:, None, :]).any():
        raise ValueError("cov must be symmetric and positive definite.")
    return matrices

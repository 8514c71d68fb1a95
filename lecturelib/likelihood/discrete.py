"""Models for counts of successes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_count, set_fields
from lecturelib.likelihood.model import Model, as_number, as_observations, minimise_log_loss


@dataclass(frozen=True, repr=False)
class Binomial(Model):
    """The mass C(N, y) θʸ (1 − θ)^(N − y) on 0, …, N, for a known number N of ``trials``.

    >>> Binomial.mle([3, 5, 4], trials=10)
    Binomial(theta=0.4, trials=10)
    """

    theta: float
    trials: int
    family = "Binomial"

    def __post_init__(self) -> None:
        set_fields(
            self, theta=_as_probability(self.theta), trials=as_count(self.trials, "trials")
        )

    @property
    def law(self) -> Any:
        return scipy.stats.binom(self.trials, self.theta)

    def log_density(self, y: ArrayLike) -> Array:
        counts = _as_successes(y, self.trials)
        return np.asarray(scipy.stats.binom.logpmf(counts, self.trials, self.theta))

    def divergence(self, other: Any) -> float | None:
        return _divergence(self, other)

    @classmethod
    def mle(cls, y: ArrayLike, *, trials: int) -> Self:
        """The share of successes, ȳ/N."""
        return cls(_as_successes(y, as_count(trials, "trials")).mean() / trials, trials)

    @classmethod
    def erm(cls, y: ArrayLike, *, trials: int) -> Self:
        """The θ of least mean log loss, by numerical search."""
        return minimise_log_loss(
            lambda u: cls(_to_probability(u), trials), 1, as_observations(y)
        )


@dataclass(frozen=True, repr=False)
class Bernoulli(Model):
    """The mass θʸ (1 − θ)^(1 − y) on 0 and 1, for 0 ≤ θ ≤ 1.

    >>> Bernoulli.mle([1, 0, 1, 1]), Bernoulli.erm([1, 0, 1, 1])
    (Bernoulli(theta=0.75), Bernoulli(theta=0.75))
    """

    theta: float
    trials, family = 1, "Binomial"

    def __post_init__(self) -> None:
        set_fields(self, theta=_as_probability(self.theta))

    @property
    def law(self) -> Any:
        return scipy.stats.bernoulli(self.theta)

    def log_density(self, y: ArrayLike) -> Array:
        return np.asarray(scipy.stats.bernoulli.logpmf(_as_successes(y, 1), self.theta))

    def divergence(self, other: Any) -> float | None:
        return _divergence(self, other)

    @classmethod
    def mle(cls, y: ArrayLike) -> Self:
        """The share of ones."""
        return cls(_as_successes(y, 1).mean())

    @classmethod
    def erm(cls, y: ArrayLike) -> Self:
        """The θ of least mean log loss, by numerical search."""
        return minimise_log_loss(lambda u: cls(_to_probability(u)), 1, as_observations(y))


def _divergence(p: Binomial | Bernoulli, q: Any) -> float | None:
    """KL(p ‖ q): N times that of one trial, and a finite sum if q has more trials."""
    if q.family != "Binomial" or not p.trials <= q.trials <= max(p.trials, 10**6):
        return None
    n, extra, special = p.trials, q.trials - p.trials, scipy.special
    value = n * (
        special.rel_entr(p.theta, q.theta) + special.rel_entr(1 - p.theta, 1 - q.theta)
    )
    if extra:
        k, factorials = np.arange(n + 1), special.gammaln(np.arange(q.trials + 1) + 1.0)
        own = factorials[n] - factorials[k] - factorials[n - k]
        theirs = factorials[-1] - factorials[k] - factorials[q.trials - k]
        masses = np.exp(own + special.xlogy(k, p.theta) + special.xlog1py(n - k, -p.theta))
        value += masses @ (own - theirs) - special.xlog1py(extra, -q.theta)
    return float(value)


def _to_probability(u: Array) -> float:
    """Map a free number onto [0, 1], ends included: a sample of ones is fitted by θ = 1."""
    return float(1 + np.sin(u[0])) / 2


def _as_probability(theta: float) -> float:
    if not 0 <= (value := as_number(theta, "theta")) <= 1:
        raise ValueError(f"theta is a probability, between 0 and 1; got {theta!r}.")
    return value


def _as_successes(y: ArrayLike, trials: int) -> Array:
    counts = as_observations(y)
    if (wrong := (counts < 0) | (counts > trials) | (counts % 1 != 0)).any():
        raise ValueError(
            f"y must count successes, from 0 to {trials}, but holds {counts[wrong][0]:g}. "
            "Recode the labels -1 and +1 as (y + 1) / 2."
        )
    return counts

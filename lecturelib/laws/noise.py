"""Additive noise ε, and the mean loss that it causes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from lecturelib._numerics import quadrature
from lecturelib._support.checks import Array, as_positive
from lecturelib.losses import ResidualLoss
from lecturelib.losses.loss import Means


@dataclass(frozen=True)
class Noise:
    """Gaussian noise with this ``mean`` and ``sd``, unless ``other`` holds a frozen law."""

    mean: float = 0.0
    sd: float = 0.0
    other: Any = None

    @classmethod
    def of(cls, noise: Any) -> Self:
        """Read a Gaussian standard deviation, or a frozen continuous ``scipy.stats`` law."""
        if np.isscalar(noise):
            return cls(sd=as_positive(noise, "noise", zero=True))
        if not hasattr(getattr(noise, "dist", None), "pdf"):
            raise TypeError(
                "noise must be a standard deviation or a frozen continuous scipy.stats law, "
                f"such as stats.t(df=3); got {noise!r}."
            )
        if np.ndim(noise.median()) or np.isnan(noise.median()):
            raise ValueError("The noise law needs valid parameters, each a single number.")
        if noise.dist.name == "norm":
            return cls(float(noise.mean()), float(noise.std()))
        return cls(other=noise)

    @cached_property
    def frozen(self) -> Any:
        """The frozen law of ε, which SciPy is slow to make."""
        return self.other or self.law(0.0, 1.0)

    def law(self, shift: Array | float, scale: Array | float) -> Any:
        """The frozen law of shift + scale·ε."""
        if self.other is None and self.sd == 0:
            raise ValueError("Without noise, Y given X has no density. Set noise above 0.")
        family = self.other.dist if self.other else scipy.stats.norm
        given = parameters(self.other) if self.other else {"loc": self.mean, "scale": self.sd}
        moved = {"loc": shift + scale * given["loc"], "scale": scale * given["scale"]}
        return family(**given | moved)

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        """Draw n independent values."""
        if self.other is None:
            return rng.normal(self.mean, self.sd, n)
        return np.asarray(self.other.rvs(size=n, random_state=rng))

    def from_score(self, z: Array) -> Array:
        """The increasing map that turns a standard Gaussian into the noise.

        Integrating through it treats every scale, skew and tail alike.
        """
        if self.other is None:
            return self.mean + self.sd * z
        # Most integrals share most nodes, and quantiles are costly.
        scores, position = np.unique(z, return_inverse=True)
        tail, low = scipy.special.ndtr(-np.abs(scores)), scores < 0
        return _quantiles(self.other, tail[low], tail[~low])[position].reshape(z.shape)

    @cached_property
    def _reach(self) -> float:
        """How many standard deviations out the law's quantiles can still be used."""
        if self.other is None:
            return 30.0
        scores, unbounded = np.arange(6.0, 31.0), np.isinf(self.other.support())
        with np.errstate(all="ignore"):
            outwards = np.array([-self.from_score(-scores), self.from_score(scores)])
            steps = np.diff(outwards)
        usable = (np.abs(outwards) < 1e70).all(axis=0)
        # Some of SciPy's quantiles stall once 1 − q rounds to 1, which would cut off the tail.
        # The last step before a stall has reached the stalled value, so it is unusable too.
        stalled = (steps[unbounded] == 0).any(axis=0)
        usable[:-1] &= ~stalled
        usable[1:] &= (steps >= 0).all(axis=0)
        return float(scores[max(0, np.cumprod(usable).sum() - 1)])

    def expect(self, f: Callable[[Array, Array], Array], kinks: Array) -> tuple[Array, Array]:
        """B means E f(b, ε) and their errors. Row b of ``kinks`` says where f bends."""
        law = self.frozen if self.other or self.sd else scipy.stats.norm(self.mean)
        below, above = law.cdf(kinks), law.sf(kinks)
        scores = scipy.special.ndtri(np.minimum(below, above)) * np.where(below < above, 1, -1)
        return quadrature.gaussian_mean(
            lambda which, z: f(which, self.from_score(z)), scores, self._reach
        )

    def mean_loss(self, loss: ResidualLoss, gap: Array, scale: Array | float = 1.0) -> Means:
        """E φ(gap + scale·ε): the conditional risk of predicting ``gap`` too little."""
        scales = np.full(len(gap), scale)
        if self.other is None:
            return loss.gaussian_mean(gap + scales * self.mean, scales * self.sd)
        if loss.is_square:
            mean, variance = self.other.stats("mv")
            square = np.full(len(gap), np.inf)
            if np.isfinite(variance):
                square = (gap + scales * mean) ** 2 + scales**2 * variance
            return square, np.zeros(len(gap)), "closed form"
        values, errors = self.expect(
            lambda which, noise: loss.phi(gap[which, None] + scales[which, None] * noise),
            (np.array(loss.kinks) - gap[:, None]) / np.where(scales, scales, 1)[:, None],
        )
        return values, errors, "quadrature"

    def conditional_risk(
        self, loss: ResidualLoss, gap: Array, scale: Array | float = 1.0
    ) -> Array:
        """The values of `mean_loss` at any number of gaps, to about ten digits."""

        def exact(gap: Array) -> Array:
            return accurate(*self.mean_loss(loss, gap, scale)[:2])

        if np.ndim(scale) or len(gap) <= quadrature.FEW:
            return exact(gap)
        first, _, method = self.mean_loss(loss, gap[:1], scale)
        if method == "closed form":
            return self.mean_loss(loss, gap, scale)[0]
        return (
            first.repeat(len(gap)) if np.isinf(first[0]) else quadrature.interpolate(exact, gap)
        )

    def has_heavy_tail(self, loss: ResidualLoss) -> bool:
        """Whether φ(ε) has infinite variance."""
        if self.other is None:
            return False
        with np.errstate(over="ignore"):
            (square,), (error,) = self.expect(lambda _, e: loss.phi(e) ** 2, np.empty((1, 0)))
        return bool(np.isinf(square) or error > square)

    @property
    def width(self) -> float:
        """The standard deviation if the noise is Gaussian, and a like measure otherwise."""
        return float(np.ptp(self.from_score(np.array([-0.5, 0.5]))))


def parameters(frozen: Any) -> dict[str, Any]:
    """The arguments of a frozen ``scipy.stats`` law by name, with its ``loc`` and ``scale``."""
    names = [*(frozen.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    return {
        "loc": 0.0,
        "scale": 1.0,
        **dict(zip(names, frozen.args, strict=False)),
        **frozen.kwds,
    }


def _quantiles(law: Any, below: Array, above: Array) -> Array:
    """The points with these probabilities below them, and then those with these above."""
    if type(law.dist)._ppf is not scipy.stats.rv_continuous._ppf:
        return np.concatenate([law.ppf(below), law.isf(above)])
    # Without a formula, SciPy searches for one point at a time, which can take minutes.
    # Bisect for all at once, on a scale that is linear in the bulk and logarithmic beyond.
    first, centre, third = law.ppf([0.25, 0.5, 0.75])
    u = np.zeros(len(below) + len(above))
    for step in 200 * 0.5 ** np.arange(1, 63):
        lower, upper = np.split(centre + (third - first) * np.sinh(u), [len(below)])
        with np.errstate(all="ignore"):
            short = np.concatenate([~(law.cdf(lower) >= below), law.sf(upper) > above])
        u += np.where(short, step, -step)
    return np.asarray(np.clip(centre + (third - first) * np.sinh(u), *law.support()))


def accurate(values: Array, errors: Array) -> Array:
    """Pass on means that are exact enough to be integrated again."""
    if (errors > 1e-8 * np.maximum(np.abs(values), np.abs(values).mean())).any():
        raise ValueError(
            "The mean loss over the noise cannot be computed accurately: its tails are so "
            "heavy that the risk is infinite or nearly so. Use a loss that grows more slowly."
        )
    return values

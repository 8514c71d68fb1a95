"""Models with a density."""

import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy.stats
from numpy.typing import ArrayLike

from lecturelib._numerics.rounding import ROUNDING
from lecturelib._support.checks import Array, Seed, as_floats, as_positive, frozen, set_fields
from lecturelib._support.errors import NoMinimiserError
from lecturelib.laws.gaussian import _covariances as covariances
from lecturelib.likelihood.model import Model, as_number, as_observations, minimise_log_loss


@dataclass(frozen=True, repr=False)
class Gaussian(Model):
    """The law N(mean, variance). Name the variance: SciPy takes the deviation instead.

    >>> Gaussian.mle([1.0, 2.0, 6.0])
    Gaussian(mean=3, variance=4.66667)
    >>> Gaussian(0, variance=1).log_density([0.0]).round(4).tolist()
    [-0.9189]
    """

    mean: float
    _: KW_ONLY
    variance: float
    family = "Gaussian"

    def __post_init__(self) -> None:
        variance = as_positive(self.variance, "variance")
        set_fields(self, mean=as_number(self.mean, "mean"), variance=variance)

    @cached_property
    def law(self) -> Any:
        return scipy.stats.norm(self.mean, self.variance**0.5)

    def log_density(self, y: ArrayLike) -> Array:
        values = as_observations(y)
        return np.asarray(scipy.stats.norm.logpdf(values, self.mean, self.variance**0.5))

    def divergence(self, other: Any) -> float | None:
        if other.family == "Laplace":
            sd, gap = math.sqrt(self.variance), abs(self.mean - other.location)
            z = gap / sd / math.sqrt(2)
            distance = sd * math.sqrt(2 / math.pi) * math.exp(-z * z) + gap * math.erf(z)
            log_ratio = math.log(other.scale) - math.log(sd)
            return float(distance / other.scale + log_ratio + math.log(2 / math.pi) / 2 - 0.5)
        if other.family != "Gaussian":
            return None
        shift = (self.mean - other.mean) ** 2 / other.variance
        log_ratio = np.log(self.variance) - np.log(other.variance)
        return float(self.variance / other.variance - 1 - log_ratio + shift) / 2

    @classmethod
    def mle(cls, y: ArrayLike) -> Self:
        """The sample mean, and the variance with divisor n, which is biased."""
        values = _require_distinct(as_observations(y))
        return cls(values.mean(), variance=values.var())

    @classmethod
    def erm(cls, y: ArrayLike) -> Self:
        """The mean and variance of least mean log loss, by numerical search."""
        values = _require_distinct(as_observations(y))
        centre, radius = _centre_and_radius(values)
        return minimise_log_loss(
            lambda u: cls(centre + radius * u[0], variance=radius**2 * np.exp(u[1])), 2, values
        )


class _StableLaplace(type(scipy.stats.laplace)):  # type: ignore[misc]
    """SciPy's Laplace law, with a log-density that does not underflow far from the centre."""

    def _logpdf(self, x: Array) -> Array:
        return np.asarray(-np.abs(x) - np.log(2))


_laplace = _StableLaplace(name="laplace")


@dataclass(frozen=True, repr=False)
class Laplace(Model):
    """The density exp(−|y − location|/scale) / (2·scale).

    >>> Laplace.mle([1.0, 2.0, 7.0])
    Laplace(location=2, scale=2)
    """

    location: float
    scale: float
    family = "Laplace"

    def __post_init__(self) -> None:
        scale = as_positive(self.scale, "scale")
        set_fields(self, location=as_number(self.location, "location"), scale=scale)

    @cached_property
    def law(self) -> Any:
        return _laplace(self.location, self.scale)

    def log_density(self, y: ArrayLike) -> Array:
        return np.asarray(_laplace.logpdf(as_observations(y), self.location, self.scale))

    def divergence(self, other: Any) -> float | None:
        if other.family == "Gaussian":
            sd = math.sqrt(other.variance)
            square = np.square([(self.location - other.mean) / sd, self.scale / sd]) @ [0.5, 1]
            log_ratio = math.log(sd) - math.log(self.scale)
            return float(square + log_ratio + math.log(math.pi / 2) / 2 - 1)
        if other.family != "Laplace":
            return None
        gap, ratio = abs(self.location - other.location), self.scale / other.scale
        log_ratio = np.log(self.scale) - np.log(other.scale)
        return float(ratio * np.exp(-gap / self.scale) + gap / other.scale - 1 - log_ratio)

    @classmethod
    def mle(cls, y: ArrayLike) -> Self:
        """The median, and the mean distance from it.

        For even n any location between the middle two values does as well. This takes
        their midpoint, and `erm` may return another.
        """
        values = _require_distinct(as_observations(y))
        median = float(np.median(values))
        return cls(median, np.abs(values - median).mean())

    @classmethod
    def erm(cls, y: ArrayLike) -> Self:
        """The location and scale of least mean log loss, by numerical search."""
        values = _require_distinct(as_observations(y))
        centre, radius = _centre_and_radius(values)
        return minimise_log_loss(
            lambda u: cls(centre + radius * u[0], radius * np.exp(u[1])), 2, values
        )


@dataclass(frozen=True, eq=False, repr=False)
class MultivariateGaussian(Model):
    """The law N(mean, cov) on d coordinates, with ``cov`` positive definite.

    Observations are the rows of an ``(n, d)`` array.

    >>> MultivariateGaussian.mle([[0, 0], [2, 0], [0, 4], [2, 4]])
    MultivariateGaussian(mean=[1, 2], cov=[[1, 0], [0, 4]])
    """

    mean: Array
    cov: Array
    family = "MultivariateGaussian"

    def __post_init__(self) -> None:
        mean = np.atleast_1d(as_floats(self.mean, "mean"))
        if mean.ndim != 1:
            raise ValueError("mean must be a flat list of numbers.")
        set_fields(self, mean=frozen(mean), cov=frozen(covariances(self.cov, 1, len(mean))[0]))

    @cached_property
    def _cholesky(self) -> Array:
        return np.linalg.cholesky(self.cov)

    @cached_property
    def law(self) -> Any:
        # Given the matrix itself, SciPy would mistake very different units for singularity.
        cov = scipy.stats.Covariance.from_cholesky(self._cholesky)
        return scipy.stats.multivariate_normal(self.mean, cov)

    def sample(self, n: int, rng: Seed) -> Array:
        return super().sample(n, rng).reshape(-1, len(self.mean))

    def log_density(self, y: ArrayLike) -> Array:
        return np.asarray(self.law.logpdf(_as_vectors(y, len(self.mean)))).reshape(-1)

    def divergence(self, other: Any) -> float | None:
        if other.family != "MultivariateGaussian":
            return None
        if len(self.mean) != len(other.mean):
            raise ValueError("The two laws must have the same number of coordinates.")
        both = np.column_stack([self._cholesky, self.mean - other.mean])
        whitened = scipy.linalg.solve_triangular(other._cholesky, both, lower=True)
        return float(
            (np.sum(whitened**2) - len(whitened)) / 2 - np.log(whitened.diagonal()).sum()
        )

    @classmethod
    def mle(cls, y: ArrayLike) -> Self:
        """The sample mean, and the covariance with divisor n."""
        points = _require_full_rank(_as_vectors(y))
        return cls(points.mean(axis=0), np.atleast_2d(np.cov(points.T, ddof=0)))

    @classmethod
    def erm(cls, y: ArrayLike) -> Self:
        """The mean and covariance of least mean log loss, by numerical search, for d ≤ 8."""
        points = _require_full_rank(_as_vectors(y))
        dim, (centre, radius) = points.shape[1], _centre_and_radius(points)
        size = dim * (dim + 3) // 2
        if dim > 8:
            raise ValueError(f"A search over {size} parameters is too slow. Use mle instead.")

        def parameters(u: Array) -> tuple[Array, Array]:
            root = np.diag(np.exp(u[dim : 2 * dim]))
            root[np.tril_indices(dim, -1)] = u[2 * dim :]
            return u[:dim], root @ root.T

        # Search along the principal axes, since the search stalls on correlated coordinates.
        rotated, lengths, rotation = np.linalg.svd(
            (points - centre) / radius, full_matrices=False
        )
        middle, width = _centre_and_radius(rotated)
        axes = lengths[:, None] * rotation * radius
        fit = minimise_log_loss(lambda u: cls(*parameters(u)), size, (rotated - middle) / width)
        root = fit._cholesky.T * width @ axes
        return cls(centre + (middle + width * fit.mean) @ axes, root.T @ root)


def _centre_and_radius(values: Array) -> tuple[Any, Any]:
    """The centre and half-width of the data's range, which give a search its units."""
    low, high = values.min(axis=0), values.max(axis=0)
    return (low + high) / 2, (high - low) / 2


def _require_distinct(values: Array) -> Array:
    if np.ptp(values) <= ROUNDING * np.abs(values).max():
        raise NoMinimiserError(
            "The MLE does not exist: all the observations are equal, so the likelihood grows "
            "without limit as the law narrows. It needs two distinct observations."
        )
    return values


def _as_vectors(y: ArrayLike, dim: int | None = None) -> Array:
    points = np.atleast_1d(as_floats(y, "y"))
    points = points[:, None] if points.ndim == 1 else points
    if points.ndim != 2 or dim not in (None, points.shape[1]):
        raise ValueError(
            f"y must have shape (n, {dim or 'd'}), but has {np.shape(y)}. "
            "Write one observation per row, as in [[y1, y2]]."
        )
    return points


def _require_full_rank(points: Array) -> Array:
    radius = _centre_and_radius(points)[1]
    # A covariance squares the singular values, so it can hold only half of their digits.
    tolerance = 1e-7 * radius + ROUNDING * np.abs(points).max(axis=0)
    centred = (points - points.mean(axis=0)) / np.where(tolerance > 0, tolerance, np.inf)
    if np.linalg.matrix_rank(centred, tol=np.sqrt(len(points))) < points.shape[1]:
        raise NoMinimiserError(
            "The MLE does not exist: the observations lie in a hyperplane, so the likelihood "
            f"grows without limit. It needs at least {points.shape[1] + 1} observations, and "
            "no coordinate that is constant or a combination of the others."
        )
    return points

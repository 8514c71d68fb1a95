"""What every parametric model offers, and ERM under the log loss by numerical search."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields
from typing import Any, ClassVar, TypeVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lecturelib._support.checks import (
    Array,
    Seed,
    as_count,
    as_floats,
    as_generator,
    drop_single_column,
)
from lecturelib._support.errors import ConvergenceError
from lecturelib._support.shortcuts import HasShortcuts
from lecturelib.losses import LogLoss


class Model(HasShortcuts, ABC):
    """A law p_θ. Its class is the model, and its fields are the parameter θ.

    Each model fits a sample in two separate ways. ``mle`` uses the formula that maximising
    the likelihood gives. ``erm`` knows no formula, and searches for the θ of least mean
    `LogLoss`, which it finds to about seven digits.
    """

    shortcuts: ClassVar = {"log_density": ("divergence", "family")}
    #: The name by which other models know this one's formula.
    family: ClassVar[str | None] = None

    @property
    @abstractmethod
    def law(self) -> Any:
        """The same law as a frozen ``scipy.stats`` object."""

    @abstractmethod
    def log_density(self, y: ArrayLike) -> Array:
        """log p_θ(y) for each observation: a log-probability if the law is discrete."""

    def divergence(self, other: Any) -> float | None:
        """KL(self ‖ other), if it has a closed form for the other model. See `kl`."""
        return None

    def logpdf(self, y: ArrayLike) -> Array:
        """`log_density` under SciPy's name, by which `LogLoss` knows a predicted law."""
        return self.log_density(y)

    def log_likelihood(self, y: ArrayLike) -> float:
        """log L(θ) = Σᵢ log p_θ(yᵢ)."""
        return float(self.log_density(y).sum())

    def sample(self, n: int, rng: Seed) -> Array:
        """Draw n independent observations."""
        return np.asarray(self.law.rvs(size=as_count(n, "n"), random_state=as_generator(rng)))

    def __repr__(self) -> str:
        def shown(value: Any) -> str:
            return f"[{', '.join(map(shown, value))}]" if np.ndim(value) else f"{value:.6g}"

        named = (f"{f.name}={shown(getattr(self, f.name))}" for f in fields(self))  # type: ignore[arg-type]
        return f"{type(self).__name__}({', '.join(named)})"


def as_observations(y: ArrayLike) -> Array:
    """Return a flat array of scalar observations."""
    values = drop_single_column(np.atleast_1d(as_floats(y, "y")))
    if values.ndim != 1:
        raise ValueError(
            f"y must have shape (n,), but has {values.shape}. "
            "For vector observations, use MultivariateGaussian."
        )
    return values


def as_number(value: ArrayLike, name: str) -> float:
    """Return one finite number."""
    number = as_floats(value, name)
    if number.ndim:
        raise ValueError(f"{name} must be a single number, but has shape {number.shape}.")
    return float(number)


Member = TypeVar("Member", bound=Model)


def minimise_log_loss(member: Callable[[Array], Member], size: int, y: Array) -> Member:
    """The law ``member(u)`` of least empirical risk, over ``size`` free numbers u near 0."""

    def risk(u: Array) -> float:
        return float(LogLoss()(y, member(u)).mean())

    u = np.zeros(size)
    value = risk(u)
    for _ in range(12):
        if size <= 2:  # needs no derivative, which the Laplace model lacks
            simplex = u + np.vstack([np.zeros(size), 0.3 * np.eye(size)])
            options = {"initial_simplex": simplex, "xatol": 1e-11, "fatol": 1e-13}
            found = scipy.optimize.minimize(risk, u, method="Nelder-Mead", options=options)
        else:
            found = scipy.optimize.minimize(risk, u, jac="3-point", options={"gtol": 1e-8})
        # Either method can stall, so a minimum counts only if a fresh start confirms it.
        if value - found.fun <= 1e-13 * (1 + abs(value)):
            return member(found.x)
        u, value = found.x, found.fun
    raise ConvergenceError("The search for the least log loss did not settle. Use mle instead.")

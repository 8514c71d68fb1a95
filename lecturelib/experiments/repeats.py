"""One value per repeat of an experiment."""

import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.error_bars import FEWEST
from lecturelib._support.checks import Array
from lecturelib._support.tables import table
from lecturelib.estimate import Estimate, monte_carlo

if TYPE_CHECKING:
    from lecturelib.figures import Figure

LOWER = "lower estimate of "  # begins the name of values that may fall short
UNRELIABLE = (
    "A mean is unreliable where a few repeats may dominate it, as under a heavy tail, or "
    f"where there are under {FEWEST}. Read the quantiles instead."
)


class Repeats(np.ndarray[Any, Any]):
    """A NumPy array of one value per repeat, which prints as a summary.

    A repeat without a value, such as a sample that has no ERM, holds NaN. The mean and the
    quantiles are then NaN too: ask for ``existing`` to condition on the other repeats.
    Set ``bounded`` for values, such as error rates, whose tail cannot be heavy, and ``heavy``
    for values whose variance is known to be infinite. Otherwise the values decide. ``error``
    says how far each value may itself be off, and is added to the margin of the mean.

    >>> r = Repeats(np.arange(100) / 100, "risk", bounded=True)
    >>> r
    100 repeats
                   mean    10%  median    90%
    risk  0.495 ± 0.089  0.099   0.495  0.891
    >>> r.mean()
    0.495 ± 0.089 (Monte Carlo)
    """

    name = "value"
    bounded = False
    heavy = False
    error = 0.0

    def __new__(
        cls,
        values: ArrayLike,
        name: str = "value",
        *,
        bounded: bool = False,
        heavy: bool = False,
        error: float = 0.0,
    ) -> Self:
        repeats = np.array(values, dtype=float).view(cls)
        if repeats.ndim != 1:
            raise ValueError(f"Give one value per repeat, not the shape {repeats.shape}.")
        vars(repeats).update(name=name, bounded=bounded, heavy=heavy, error=error)
        return repeats

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update(getattr(source, "__dict__", {}))  # a copy or a selection

    def __reduce__(self) -> tuple[Any, ...]:
        return np.ndarray.view, (self.values, type(self)), self.__dict__

    def __setstate__(self, state: Any, /) -> None:
        self.__dict__.update(state)

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False) -> Any:
        # Arithmetic gives one number per repeat again. Anything else is ordinary NumPy.
        plain = np.asarray(array)
        if plain.shape == self.shape and plain.ndim == 1 and plain.dtype == float:
            terms = context[1] if context else [self]
            return Repeats(plain, heavy=any(getattr(each, "heavy", False) for each in terms))
        return plain[()] if scalar else plain

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        # np.median averages the middle values, which must not pass for a mean of repeats.
        if func is not np.mean:
            args = tuple(each.values if isinstance(each, Repeats) else each for each in args)
        return super().__array_function__(func, types, args, kwargs)

    @property
    def values(self) -> Array:
        """The values, as a plain array."""
        return np.asarray(self)

    @property
    def missing(self) -> int:
        """How many repeats have no value."""
        return int(np.isnan(self.values).sum())

    @property
    def existing(self) -> "Repeats":
        """The repeats that have a value. Their mean is conditional on having one."""
        return self[~np.isnan(self.values)].view(Repeats)

    def mean(self, *args: Any, **options: Any) -> Any:
        """The mean, as an `Estimate` that tells its ``error`` and whether it is reliable."""
        if self.ndim != 1 or options.get("keepdims") or "where" in options:
            return self.values.mean(*args, **options)
        mean = monte_carlo(self.values, bounded=self.bounded)
        error = math.inf if self.heavy else mean.error + self.error
        return Estimate(mean, mean.method, error, mean.standard_error)

    @property
    def reliable(self) -> bool:
        """Whether the mean has an error bar."""
        return bool(self.mean().reliable)

    @property
    def standard_error(self) -> float:
        """The standard error of the mean, or infinity if the mean is not ``reliable``."""
        return float(self.mean().standard_error)

    def quantile(self, q: ArrayLike) -> Any:
        """The quantiles at the levels q, between 0 and 1."""
        infinite = np.isinf(self.values).any()  # there is no interpolating towards infinity
        return np.quantile(
            self.values, np.asarray(q), method="nearest" if infinite else "linear"
        )

    def median(self) -> float:
        """The median, which a heavy tail does not disturb."""
        return float(self.quantile(0.5))

    def summary(self) -> dict[str, float | str]:
        """The mean and three quantiles, over the repeats that have a value."""
        present = self.existing
        if not len(present):
            return {"mean": "none", "median": "none"}
        low, median, high = present.quantile([0.1, 0.5, 0.9])
        return {"mean": present.mean(), "10%": low, "median": median, "90%": high}

    def notes(self) -> list[str]:
        """What a reader of the `summary` must be told."""
        present = self.existing
        notes = [UNRELIABLE] if len(present) and not present.reliable else []
        if self.missing:
            notes.append(
                f"{self.name}: {self.missing} of {len(self)} repeats have no value. The "
                f"summary is conditional on the other {len(present)}."
            )
        return notes

    def __repr__(self) -> str:
        if self.ndim != 1 or self.dtype != float or len(self) < FEWEST:
            # Too few for a summary, but they must not pass for exact values.
            return f"{self.name}: " * self.name.startswith(LOWER) + repr(self.values)
        return table(f"{len(self)} repeats", [(self.name, self.summary())], self.notes())

    __str__ = __repr__

    def plot(self) -> "Figure":
        """The distribution of the values."""
        from lecturelib.figures.plots import distributions

        return distributions([self])

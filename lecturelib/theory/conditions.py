"""The conditions that the bounds share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_count, as_positive

#: One number for a single sample size, and an array for an array of them.
Bound: TypeAlias = float | Array


class SampleTooSmallError(ValueError):
    """The sample size lies below the range in which a bound is proved."""


def as_size(n: ArrayLike, least: int = 1, condition: str = "") -> Array:
    """Return one or many sample sizes as floats, or say which condition they break."""
    sizes = np.asarray(n)
    if sizes.dtype.kind not in "iu":
        for size in sizes.ravel().tolist():
            as_count(size, "n")
    if sizes.size and (smallest := as_count(np.ravel(sizes).min(), "n")) < least:
        raise SampleTooSmallError(f"This bound needs {condition}, but n = {smallest}.")
    return sizes.astype(float)


def each(check: Callable[..., Any], *arguments: Any, **options: Any) -> Array:
    """Apply a check of one number to every entry of an array."""
    return np.asarray(np.vectorize(check, otypes=[float])(*arguments, **options))


def plain(values: ArrayLike) -> Bound:
    """A single value as a Python float, and several as an array."""
    array = np.asarray(values)
    return array if array.ndim else float(array)


def as_chance(delta: object) -> float:
    """Return the probability with which a guarantee may fail."""
    chance = as_positive(delta, "delta")
    if chance >= 1:
        raise ValueError(
            f"delta must lie between 0 and 1; got {delta!r}. For 95% confidence, give 0.05."
        )
    return chance

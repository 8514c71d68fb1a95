"""Linear algebra on stacks of small matrices, one per sample."""

from collections.abc import Callable

import numpy as np

from lecturelib._support.checks import Array

EPSILON = float(np.finfo(float).eps)
COLUMNS = 4096  # observations handled together, few enough to stay in the processor's cache


def times(matrices: Array, vectors: Array) -> Array:
    """The products A·v, for shapes ``(B, m, k)`` and ``(B, k)``."""
    products: Array = (matrices @ vectors[:, :, None])[:, :, 0]
    return products


def weighted_gram(features: Array, weights: Array) -> Array:
    """Σᵢ wᵢ φᵢφᵢᵀ, for features ``(B, k, n)`` and weights ``(B, n)`` of at least 0."""
    count, size, n = features.shape
    total = np.zeros((count, size, size))
    for start in range(0, n, COLUMNS):
        part, some = (
            each[..., start : start + COLUMNS] for each in (features, weights[:, None])
        )
        if size > 16:  # NumPy then does half the work, since it sees that this is symmetric
            part = part * np.sqrt(some)
        total += (part if size > 16 else part * some) @ part.mT
    return total


def solver(matrices: Array) -> Callable[[Array], Array]:
    """A function that solves positive semi-definite systems, whatever the unknowns' units.

    The diagonal is raised by a few roundings, so that a flat direction does not stop a batch.
    """
    scale = np.sqrt(matrices.diagonal(axis1=1, axis2=2)) + 1e-140
    balanced = matrices / (scale[:, :, None] * scale[:, None, :])
    np.einsum("bii->bi", balanced)[:] += 16 * EPSILON

    def solve(vectors: Array) -> Array:
        right = (vectors / scale)[..., None]
        try:
            solutions = np.linalg.solve(balanced, right)
        except np.linalg.LinAlgError:  # the rounding of long sums has undone the raise
            solutions = np.linalg.solve(balanced + 1e-13 * np.eye(scale.shape[1]), right)
        return np.asarray(solutions[..., 0] / scale)

    return solve


def r_factor(matrices: Array) -> Array:
    """The triangular factor R of A = QR."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def middle(values: Array) -> Array:
    """A typical entry along the last axis: the median of at most a few hundred."""
    some = values[..., :: 1 + values.shape[-1] // 256]
    half = some.shape[-1] // 2
    return np.partition(some, half)[..., half]

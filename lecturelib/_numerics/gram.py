"""Linear systems with a Gram matrix, which is often singular or nearly so."""

from collections.abc import Callable, Sequence

import numpy as np
import scipy

from lecturelib._numerics.stacks import EPSILON
from lecturelib._support.checks import Array

FEW = 4  # ridges, for which a factorisation each is quicker than one spectrum
CLEAR = 1e5  # times the rounding of an eigenvalue: beyond it, rounding does not matter


def require_kernel(K: Array) -> None:
    """Refuse a matrix that is not symmetric and positive semidefinite, but for rounding."""
    slack = 1e-10 * np.abs(K).max() * len(K) + 1e-300
    if np.abs(K - K.T).max() > slack:
        raise ValueError("This function is not a kernel: its Gram matrix is not symmetric.")
    if scipy.linalg.lapack.dpotrf(K + slack * np.eye(len(K)))[1]:
        raise ValueError(
            "This function is not a kernel: its Gram matrix is not positive semidefinite, "
            f"as it has the eigenvalue {np.linalg.eigvalsh(K)[0]:.3g}."
        )


def _rounding(K: Array) -> float:
    return float(4 * EPSILON * K.trace())


def is_clear(K: Array, ridge: float) -> bool:
    """Whether the ridge is so large that the rounding of K does not matter."""
    return len(K) * ridge > CLEAR * _rounding(K)


def require_resolved(K: Array, ridge: float, rescaled: Callable[[], Array]) -> None:
    """Refuse a Gram matrix that has lost a direction which it has on ``rescaled`` inputs."""
    if len(K) * ridge >= 100 * _rounding(K):
        return  # the ridge would remove such a direction anyway
    kept, full = (
        np.count_nonzero(np.linalg.eigvalsh(M) > times * _rounding(M))
        for M, times in ((K, len(K) ** 0.5), (rescaled(), CLEAR))
    )
    if kept < full:
        raise ValueError(
            "On inputs of these sizes, rounding hides part of the Gram matrix. Standardise "
            f"the columns of X, or set ridge to at least {200 * _rounding(K) / len(K):.0e}."
        )


def spectrum(K: Array, ridge: float) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors that a fit with this ridge, or a larger one, needs."""
    values, vectors = scipy.linalg.eigh(K, driver="evd", check_finite=False)
    rounding, shift = _rounding(K), len(K) * ridge
    null = values <= rounding * len(K) ** 0.5  # the errors of repeated rows add up
    # A wide gap above the eigenvalues near zero shows that they are truly zero.
    if shift <= CLEAR * rounding and (values[~null] > CLEAR * rounding).all():
        return values[~null], vectors[:, ~null]
    if values[0] + shift < 100 * rounding:
        raise ValueError(
            "The Gram matrix is so nearly singular that rounding would decide this fit. Set "
            f"ridge to at least {200 * rounding / len(K):.0e}, rescale large inputs, "
            "or use a narrower kernel."
        )
    return np.where(values <= rounding, 0.0, values), vectors


def ridge_weights(K: Array, y: Array, ridges: Sequence[float]) -> Array:
    """A row α = (K + n·ridge·I)⁻¹y for each ridge, or the shortest α where that is singular."""
    shifts = len(y) * np.array(ridges)
    if len(shifts) <= FEW and is_clear(K, min(ridges)):
        return np.array([_solve(K, shift, y) for shift in shifts])
    values, vectors = spectrum(K, min(ridges))
    return np.asarray((y @ vectors / (values + shifts[:, None])) @ vectors.T)


def _solve(K: Array, shift: float, y: Array) -> Array:
    shifted = K.copy()
    shifted.flat[:: len(K) + 1] += shift
    _, alpha, failed = scipy.linalg.lapack.dposv(shifted.T, y, lower=True, overwrite_a=True)
    if failed:
        raise ValueError(
            "This function is not a kernel: K + n·ridge·I is not positive definite."
        )
    return np.asarray(alpha)

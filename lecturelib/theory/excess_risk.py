"""Bounds on how far the risk of a particular method lies above the Bayes risk."""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array
from lecturelib.theory.base import (
    Bound,
    as_counts,
    as_delta,
    as_reals,
    as_size,
    log_count,
    plain,
)


def histogram_bound(
    m: ArrayLike, d: ArrayLike, n: ArrayLike, *, sigma: ArrayLike, B: ArrayLike, G: ArrayLike
) -> Bound:
    """(2σ² + B²)mᵈ/n + G²/m²: a bound on the mean excess square risk of a histogram.

    It has mᵈ equal cells in [0, 1]ᵈ, and predicts 0 in empty ones. The noise has a variance
    of at most σ², and the Bayes predictor is at most B in size and G-Lipschitz in the sup norm.

    >>> round(histogram_bound(10, 1, 1500, sigma=0.5, B=1, G=1), 4)
    0.02
    """
    m, d = as_counts(m, "m"), as_counts(d, "d")
    per_cell = (2 * _square(sigma, "sigma") + _square(B, "B")) / as_size(n)
    with np.errstate(over="ignore", invalid="ignore"):  # mᵈ can exceed every float
        return plain(np.where(per_cell > 0, per_cell * m**d, 0) + _square(G, "G") / m**2)


def neighbour_distance_bound(k: ArrayLike, d: ArrayLike, n: ArrayLike) -> Bound:
    """4(k/n)^(2/d), or 2k/n if d = 1: a bound on the mean squared distance to neighbour k.

    It holds for every law on [0, 1]ᵈ, in the sup norm, if k ≤ n.

    >>> print(neighbour_distance_bound(10, [1, 2, 4], 1000).round(4))
    [0.02 0.04 0.4 ]
    """
    k, d = as_counts(k, "k"), as_counts(d, "d")
    share = k / as_size(n, k, "n ≥ k = {}")
    return plain(np.where(d == 1, 2 * share, 4 * share ** (2 / d)))


def neighbours_bound(
    k: ArrayLike, d: ArrayLike, n: ArrayLike, *, sigma: ArrayLike, G: ArrayLike
) -> Bound:
    """σ²/k + G²·`neighbour_distance_bound`: a bound on the mean excess square risk of k-NN.

    The inputs lie in [0, 1]ᵈ, the noise has a variance of at most σ², and the Bayes predictor
    is G-Lipschitz in the sup norm.

    >>> round(neighbours_bound(10, 2, 400, sigma=1, G=1), 4)
    0.2
    """
    bias = _square(G, "G") * neighbour_distance_bound(k, d, n)
    return plain(_square(sigma, "sigma") / as_counts(k, "k") + bias)


def cover_hart_bound(bayes_risk: ArrayLike, k: ArrayLike = 1) -> Bound:
    """A bound on the limit, as n → ∞, of the mean 0-1 risk of the vote of k neighbours.

    It is 2R*(1 − R*) for k = 1, and R* + 1/√k for a larger odd k. It needs two classes and a
    continuous η, and says nothing about any finite n.

    >>> print(cover_hart_bound(0.1, [1, 25]).round(4))
    [0.18 0.3 ]
    """
    risk, k = as_reals(bayes_risk, "bayes_risk", zero=True), as_counts(k, "k")
    if (risk > 0.5).any():
        raise ValueError(f"With two classes, bayes_risk is at most 0.5; got {risk.max():g}.")
    if (k % 2 == 0).any():
        raise ValueError("k must be odd, so that the vote is never tied.")
    return plain(np.where(k == 1, 2 * risk * (1 - risk), risk + 1 / np.sqrt(k)))


def kernel_ridge_bound(
    ridge: ArrayLike, dimension: ArrayLike, n: ArrayLike, *, sigma: ArrayLike, B: ArrayLike
) -> Bound:
    """λB²/4 + σ²·dimension/n: a bound on kernel ridge's mean squared error on a fixed design.

    ``dimension`` is the effective dimension Σ s/(s + λ) over the eigenvalues s of K/n. The
    Bayes predictor has an RKHS norm of at most B, and the noise is uncorrelated, with the
    variance σ². The bound says nothing about inputs outside the design.

    >>> round(kernel_ridge_bound(0.01, 5, 100, sigma=1, B=2), 4)
    0.06
    """
    bias = as_reals(ridge, "ridge") * _square(B, "B") / 4
    dimension = as_reals(dimension, "dimension", zero=True)
    return plain(bias + _square(sigma, "sigma") * dimension / as_size(n))


def lasso_strength(sigma: ArrayLike, d: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Bound:
    """2σ√(2 log(2d/δ)/n): the least strength λ for which the lasso's slow rate is proved.

    From there on, ‖A(w − w*)‖²/n ≤ 2λ‖w*‖₁ with probability 1 − δ. The d columns of A are
    fixed and of norm at most √n, and the noise is independent and σ-sub-Gaussian.

    >>> round(lasso_strength(1, 50, 100, 0.05), 4)
    0.7798
    """
    log_ratio = np.log(2) + log_count(d, "d") - np.log(as_delta(delta))
    return plain(2 * as_reals(sigma, "sigma") * np.sqrt(2 * log_ratio / as_size(n)))


def _square(value: ArrayLike, name: str) -> Array:
    return as_reals(value, name, zero=True) ** 2

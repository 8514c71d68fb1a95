"""The bounds of chapters 15 to 17: local averages, kernel ridge and networks.

Each numeric argument is a number or an array, and arrays broadcast against each other.
"""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_count, as_positive
from lecturelib.theory.conditions import Bound, as_size, each, plain
from lecturelib.theory.guarantees import ball_bound


def histogram_bound(
    m: ArrayLike, d: ArrayLike, n: ArrayLike, *, sigma: ArrayLike, B: ArrayLike, G: ArrayLike
) -> Bound:
    """(2σ² + B²)mᵈ/n + G²/m²: a bound on the mean excess square risk of a histogram.

    It has mᵈ equal cells in [0, 1]ᵈ, and predicts 0 in empty ones. The noise has a variance
    of at most σ², and the Bayes predictor is at most B in size and G-Lipschitz in the sup norm.

    >>> round(histogram_bound(10, 1, 1500, sigma=0.5, B=1, G=1), 4)
    0.02
    """
    m, d = each(as_count, m, "m"), each(as_count, d, "d")
    per_cell = (2 * _square(sigma, "sigma") + _square(B, "B")) / as_size(n)
    return plain(per_cell * m**d + _square(G, "G") / m**2)


def neighbour_distance_bound(k: ArrayLike, d: ArrayLike, n: ArrayLike) -> Bound:
    """4(k/n)^(2/d), or 2k/n if d = 1: a bound on the mean squared distance to neighbour k.

    It holds for every law on [0, 1]ᵈ, in the sup norm, if k ≤ n.

    >>> print(neighbour_distance_bound(10, [1, 2, 4], 1000).round(4))
    [0.02 0.04 0.4 ]
    """
    k, d = each(as_count, k, "k"), each(as_count, d, "d")
    share = k / each(lambda size, least: as_size(size, least, f"n ≥ k = {least:.0f}"), n, k)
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
    return plain(_square(sigma, "sigma") / np.asarray(k) + bias)


def cover_hart_bound(bayes_risk: ArrayLike, k: ArrayLike = 1) -> Bound:
    """A bound on the limit, as n → ∞, of the mean 0-1 risk of the vote of k neighbours.

    It is 2R*(1 − R*) for k = 1, and R* + 1/√k for a larger odd k. It needs two classes and a
    continuous η, and says nothing about any finite n.

    >>> print(cover_hart_bound(0.1, [1, 25]).round(4))
    [0.18 0.3 ]
    """
    risk, k = each(as_positive, bayes_risk, "bayes_risk", zero=True), each(as_count, k, "k")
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
    bias = each(as_positive, ridge, "ridge") * _square(B, "B") / 4
    dimension = each(as_positive, dimension, "dimension", zero=True)
    return plain(bias + _square(sigma, "sigma") * dimension / as_size(n))


def network_bound(B: ArrayLike, D: ArrayLike, n: ArrayLike) -> Bound:
    """2BD/√n: a bound on the Rademacher complexity of the networks Σ aⱼ·max(vⱼ·x, 0).

    It holds at any width, if Σ abs(aⱼ)‖vⱼ‖ ≤ B and every ‖xᵢ‖ ≤ D.

    >>> network_bound(5, 1, 10_000)
    0.1
    """
    return 2 * ball_bound(B, D, n)


def _square(value: ArrayLike, name: str) -> Array:
    return each(as_positive, value, name, zero=True) ** 2

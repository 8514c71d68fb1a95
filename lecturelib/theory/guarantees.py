"""The bounds of chapters 12 to 14: learnability, margins and penalties.

Each numeric argument is a number or an array, and arrays broadcast against each other.
"""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_count, as_positive
from lecturelib.theory.conditions import Bound, as_chance, as_size, each, plain


def realisable_bound(k: ArrayLike, n: ArrayLike, *, delta: ArrayLike | None = None) -> Bound:
    """(1 + log k)/n: a bound on the mean risk of ERM among k classifiers, if one has risk 0.

    With ``delta`` it is log(k/δ)/n, a bound on the risk that holds with probability 1 − δ.

    >>> print(realisable_bound(1000, [100, 1000]).round(4))
    [0.0791 0.0079]
    """
    surprise = 1 if delta is None else -np.log(each(as_chance, delta))
    return plain((np.log(each(as_count, k, "k")) + surprise) / as_size(n))


def vc_pac_bound(V: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Bound:
    """√((2V/n) log(en/V)) + √(2 log(1/δ)/n): a bound on the estimation error of exact ERM.

    It holds with probability 1 − δ, for the 0-1 loss, at VC dimension V, if n ≥ V ≥ 1.

    >>> round(vc_pac_bound(3, 1000, 0.05), 4)
    0.2795
    """
    V, n = _dimension_and_size(V, n)
    confidence = np.sqrt(-2 * np.log(each(as_chance, delta)) / n)
    return plain(np.sqrt(2 * V / n * np.log(np.e * n / V)) + confidence)


def vc_lower_bound(V: ArrayLike, n: ArrayLike) -> Bound:
    """√(V/n)/8: on some law, every algorithm has at least this mean estimation error.

    It needs the 0-1 loss and n ≥ V ≥ 1. The law depends on n.

    >>> vc_lower_bound(4, 100)
    0.025
    """
    V, n = _dimension_and_size(V, n)
    return plain(np.sqrt(V / n) / 8)


def ball_bound(
    B: ArrayLike, D: ArrayLike, n: ArrayLike, *, norm: int = 2, d: ArrayLike | None = None
) -> Bound:
    """BD/√n: a bound on the Rademacher complexity of ``Ball(B)``, if every ‖xᵢ‖ ≤ D.

    With ``norm=1`` it is BD√(2 log(2d)/n), for inputs whose d coordinates lie in [−D, D].

    >>> ball_bound(2, 1, 100), round(ball_bound(2, 1, 100, norm=1, d=50), 4)
    (0.2, 0.607)
    """
    if (norm, d is None) not in [(2, True), (1, False)]:
        raise ValueError(
            "Give norm=2 with no d, or norm=1 with the dimension d; "
            f"got norm={norm!r} and d={d!r}."
        )
    corners = 1 if d is None else 2 * np.log(2 * each(as_count, d, "d"))
    largest_score = each(as_positive, B, "B") * each(as_positive, D, "D")
    return plain(largest_score * np.sqrt(corners / as_size(n)))


def margin_bound(
    share: ArrayLike,
    rho: ArrayLike,
    n: ArrayLike,
    delta: ArrayLike,
    *,
    B: ArrayLike,
    D: ArrayLike,
) -> Bound:
    """share + 2BD/(ρ√n) + √(log(1/δ) / 2n): a bound on the 0-1 risk of a linear score.

    ``share`` is the share of the n cases whose margin is below ρ. With probability 1 − δ the
    bound holds for every ‖w‖ ≤ B, if ‖X‖ ≤ D and if B and ρ are fixed before sampling.

    >>> round(margin_bound(0.03, 0.2, 10_000, 0.05, B=1, D=1), 4)
    0.1422
    """
    errors = each(as_positive, share, "share", zero=True)
    if (errors > 1).any():
        raise ValueError(f"share must be at most 1; got {errors.max():g}. Divide it by n.")
    confidence = np.sqrt(-np.log(each(as_chance, delta)) / (2 * as_size(n)))
    return plain(errors + 2 * ball_bound(B, D, n) / each(as_positive, rho, "rho") + confidence)


def stability_bound(G: ArrayLike, ridge: ArrayLike, n: ArrayLike) -> Bound:
    """G²/(λn): a bound on the mean of R − Rₙ at the minimiser of Rₙ + λ‖w‖², for λ > 0.

    The loss of each case is convex and G-Lipschitz in w, and there is no free intercept.

    >>> stability_bound(1, 0.1, 100)
    0.1
    """
    G, ridge = each(as_positive, G, "G"), each(as_positive, ridge, "ridge")
    return plain(G**2 / (ridge * as_size(n)))


def lasso_strength(sigma: ArrayLike, d: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Bound:
    """2σ√(2 log(2d/δ)/n): the least strength λ for which the lasso's slow rate is proved.

    From there on, ‖A(w − w*)‖²/n ≤ 2λ‖w*‖₁ with probability 1 − δ. The d columns of A are
    fixed and of norm at most √n, and the noise is independent and σ-sub-Gaussian.

    >>> round(lasso_strength(1, 50, 100, 0.05), 4)
    0.7798
    """
    surprise = np.log(2 * each(as_count, d, "d")) - np.log(each(as_chance, delta))
    sigma = each(as_positive, sigma, "sigma")
    return plain(2 * sigma * np.sqrt(2 * surprise / as_size(n)))


def _dimension_and_size(V: ArrayLike, n: ArrayLike) -> tuple[Array, Array]:
    V, n = np.broadcast_arrays(each(as_count, V, "V"), as_size(n))
    for size, least in zip(n[n < V], V[n < V], strict=True):
        as_size(size, least, f"n ≥ V = {least:.0f}")
    return V, n

"""The Rademacher complexity, and bounds on it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics import bit_tables
from lecturelib._support.checks import Seed, as_count, as_generator
from lecturelib._support.errors import require_at_most
from lecturelib._support.progress import progress
from lecturelib.classes.balls import Ball
from lecturelib.classes.classifiers import ClassifierClass
from lecturelib.estimate import Estimate, monte_carlo
from lecturelib.theory.base import Bound, as_reals, as_size, each, log_count, plain

LARGEST_EXACT = 16  # points
MAX_STEPS = 2 * 10**10
BLOCK = 2**20  # signs drawn at once


def rademacher(
    H: ClassifierClass[Any] | Ball, X: ArrayLike, *, draws: int | None = None, rng: Seed = 0
) -> Estimate:
    """The Rademacher complexity E max_h (1/n) Σᵢ sᵢ h(xᵢ), over fair random signs sᵢ.

    For up to 16 points it averages over all 2ⁿ sign vectors. For more, or if ``draws`` is
    given, it draws that many (2,000 by default) and tells its ``error``. The maximum over H
    is always exact. H is a class of classifiers, or a `Ball` of linear scores.

    >>> import lecturelib as ll
    >>> rademacher(ll.Thresholds(), range(10))
    0.416797 (enumeration)
    """
    if not hasattr(H, "agreements") or isinstance(H, type):
        raise TypeError(
            "Expected a Ball(radius), or a class of classifiers such as Thresholds() or "
            f"HalfSpaces(dim), with its brackets; got {H!r}."
        )
    points, generator = H.read(X), as_generator(rng)
    n = len(points)

    if draws is None and n <= LARGEST_EXACT:
        return Estimate(
            H.agreements(points, np.where(bit_tables.all_rows(n), 1.0, -1.0)).mean() / n,
            "enumeration",
        )
    draws = as_count(2000 if draws is None else draws, "draws", minimum=2)
    require_at_most(
        MAX_STEPS,
        draws * H.steps(points),
        f"{draws:,} draws of signs for {n:,} points would take {{}} steps",
        "Lower draws, or bound the complexity with massart_bound or ball_bound.",
    )
    step = max(1, BLOCK // n)
    values = [
        H.agreements(points, generator.choice([-1.0, 1.0], (min(step, draws - start), n))) / n
        for start in progress(range(0, draws, step), "Signs")
    ]
    return monte_carlo(np.concatenate(values), bounded=True)


def massart_bound(labellings: ArrayLike, n: ArrayLike, *, sharp: bool = False) -> Bound:
    """2√(2 log N / n), for a class that gives n points N labellings.

    With ``sharp`` the leading 2 is dropped, and it is Massart's bound on the Rademacher
    complexity at those points. Its mean over samples bounds E sup(R − Rₙ) for the 0-1 loss.

    >>> round(massart_bound(56, 10, sharp=True), 4)
    0.8973
    """
    if np.ndim(labellings) == 2 and -1 in np.asarray(labellings):
        raise TypeError("Give the number of labellings, as in len(labellings(H, X)).")
    least = each(lambda count: (as_count(count, "labellings") - 1).bit_length(), labellings)
    n = as_size(n, least, "n ≥ {}, since n points have at most 2ⁿ labellings")
    return plain((1 if sharp else 2) * np.sqrt(2 * log_count(labellings, "labellings") / n))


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
    factor = 1 if d is None else 2 * (np.log(2) + log_count(d, "d"))
    largest_score = as_reals(B, "B") * as_reals(D, "D")
    return plain(largest_score * np.sqrt(factor / as_size(n)))


def network_bound(B: ArrayLike, D: ArrayLike, n: ArrayLike) -> Bound:
    """2BD/√n: a bound on the Rademacher complexity of the networks Σ aⱼ·max(vⱼ·x, 0).

    It holds at any width, if Σ abs(aⱼ)‖vⱼ‖ ≤ B and every ‖xᵢ‖ ≤ D.

    >>> network_bound(5, 1, 10_000)
    0.1
    """
    return 2 * ball_bound(B, D, n)

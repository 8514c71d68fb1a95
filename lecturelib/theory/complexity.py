"""How well a class can agree with random signs."""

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

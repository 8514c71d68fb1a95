"""The uniform deviation sup(R − Rₙ), sample by sample."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from lecturelib._support.checks import Seed, as_count
from lecturelib.classes.hypothesis import HypothesisClass, require_class
from lecturelib.experiments.nodes import stake
from lecturelib.experiments.repeats import LOWER, Repeats
from lecturelib.experiments.sampling import sample_blocks
from lecturelib.laws import Law
from lecturelib.learners.adapter import is_list, listed
from lecturelib.losses import Loss, ZeroOneLoss

CACHED = 2**13  # points searched together; more would not fit in the processor's cache


@overload
def uniform_deviation(H: HypothesisClass[Any], P: Law, **options: Any) -> Repeats: ...
@overload
def uniform_deviation(
    H: Sequence[HypothesisClass[Any]], P: Law, **options: Any
) -> list[Repeats]: ...
def uniform_deviation(  # type: ignore[misc]
    H: Any,
    P: Law,
    *,
    n: int,
    repeats: int,
    rng: Seed,
    loss: Loss | None = None,
    two_sided: bool = False,
) -> Repeats | list[Repeats]:
    """The supremum over H of R(h) − Rₙ(h), on each of ``repeats`` samples of size n.

    It is exact for a finite class, thresholds, intervals and half-lines. For half-spaces in
    higher dimensions it tries 180 directions, with every offset at which Rₙ jumps, and the
    result is named a lower estimate. The loss is the 0-1 loss unless one is given, and
    ``two_sided`` asks for |R − Rₙ|. A list of classes gives a list, from the same samples.

    >>> import lecturelib as ll
    >>> P = ll.NoisyLabels(ll.Threshold(0.3), flip=0.1)
    >>> uniform_deviation(ll.Thresholds(), P, n=100, repeats=1000, rng=0).mean()
    0.0720 ± 0.0028 (Monte Carlo)
    """
    loss, classes = ZeroOneLoss() if loss is None else loss, listed(H)
    for each in classes:
        require_class(each, loss)
    searches, exact = zip(*(each.suprema(loss, P) for each in classes), strict=True)
    most = 1 + CACHED // as_count(n, "n") if all(exact) else 4
    blocks = sample_blocks(P, n, repeats, rng, "Deviations", most=most)
    found = np.concatenate([[search(X, y) for search in searches] for X, y in blocks], -1)
    name = "sup |R − Rₙ|" if two_sided else "sup(R − Rₙ)"
    results = [
        Repeats(
            both.max(axis=0) if two_sided else both[0],
            name if sure else LOWER + name,
            bounded=loss.is_for_labels,
            stake=stake(loss, P),
        )
        for both, sure in zip(found, exact, strict=True)
    ]
    return results if is_list(H) else results[0]

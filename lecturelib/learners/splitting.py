"""Set rows aside at random, in case the table is sorted. A seed always picks the same rows."""

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, Seed, as_count, as_generator, as_positive


def held_out(n: int, share: object, rng: Seed) -> Array:
    """True at the given share of n rows.

    >>> held_out(4, 0.25, rng=0).tolist()
    [False, True, False, False]
    """
    size = round(as_positive(share, "validation") * n)
    if not 0 < size < n:
        raise ValueError(
            f"validation={share!r} would hold out {size} of {n} rows. Give a share between 0 "
            "and 1 that leaves rows in both parts."
        )
    return as_generator(rng).permutation(n) < size


def fold_numbers(n: int, folds: int | ArrayLike, rng: Seed) -> Array:
    """The fold 0, 1, … of each row, from a number of random folds or a name for each row."""
    if np.ndim(folds) == 0:
        count = as_count(folds, "folds", minimum=2)
        if count > n:
            raise ValueError(f"{n} rows cannot fill {count} folds. Lower folds.")
        return as_generator(rng).permutation(n) % count
    names, fold = np.unique(np.asarray(folds), return_inverse=True)
    if np.shape(folds) != (n,) or len(names) < 2:
        raise ValueError(f"folds must name a fold for each of the {n} rows, and at least two.")
    return fold

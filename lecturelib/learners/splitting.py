"""Split the rows into those that train a fit and those that score it.

Random splits shuffle the rows, in case the table is sorted. A seed always picks the same rows.
"""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from lecturelib._support.checks import Array, Seed, as_count, as_generator, as_positive
from lecturelib._support.progress import progress

#: The indices of the training rows, and those of the validation rows.
Split: TypeAlias = tuple[Array, Array]


def held_out(n: int, share: object, rng: Seed) -> Array:
    """True at the given share of n rows.

    >>> held_out(4, 0.25, rng=0).tolist()
    [False, True, False, False]
    """
    size = round(as_positive(share, "validation") * n)
    if not 0 < size < n:
        raise ValueError(
            f"validation={share!r} would hold out {size} of {n} rows or groups. Give a share "
            "between 0 and 1 that leaves some in both parts."
        )
    return as_generator(rng).permutation(n) < size


def one_split(validation: Any, X: Any, y: Array, groups: Any, rng: Seed) -> Split:
    """The split that the ``validation`` and ``groups`` of `hold_out` describe."""
    if not (isinstance(validation, Iterable) or hasattr(validation, "split")):
        group = _numbered(groups, len(y), "groups")
        return _split(held_out(group.max() + 1, validation, rng)[group])
    count, splits = _given(validation, X, y, groups, rng)
    if count != 1:
        raise ValueError(f"hold_out needs one split, but got {count}. Use cross_validate.")
    return next(splits)


def all_splits(folds: Any, X: Any, y: Array, groups: Any, rng: Seed) -> Iterator[Split]:
    """The splits that the ``folds`` and ``groups`` of `cross_validate` describe."""
    if isinstance(folds, str) or not (isinstance(folds, Iterable) or hasattr(folds, "split")):
        count, group = as_count(folds, "folds", minimum=2), _numbered(groups, len(y), "groups")
        if count > (size := group.max() + 1):
            raise ValueError(f"{size} rows or groups cannot fill {count} folds. Lower folds.")
        folds, groups = (as_generator(rng).permutation(size) % count)[group], None
    count, splits = _given(folds, X, y, groups, rng)
    for _, split in zip(progress(range(count), "Folds"), splits, strict=True):
        yield split


def _given(folds: Any, X: Any, y: Array, groups: Any, rng: Seed) -> tuple[int, Iterator[Split]]:
    """The number of splits and the splits, from a splitter, a list of splits or fold names."""
    n = len(y)
    if hasattr(folds, "get_n_splits"):
        if getattr(folds, "random_state", 0) is None:  # it would use NumPy's global generator
            folds = copy.copy(folds)
            folds.random_state = int(copy.deepcopy(as_generator(rng)).integers(2**31))
        pairs = folds.split(X, y, groups)
        return folds.get_n_splits(X, y, groups), (_checked(pair, n) for pair in pairs)
    if groups is not None:
        raise ValueError("These splits already place every row, so groups would be ignored.")
    folds = folds if hasattr(folds, "shape") else list(folds)
    if isinstance(next(iter(folds), None), tuple | list | np.ndarray):
        return len(folds), (_checked(pair, n) for pair in folds)
    fold = _numbered(folds, n, "folds")
    return fold.max() + 1, (_split(fold == each) for each in range(fold.max() + 1))


def _numbered(names: Any, n: int, what: str) -> Array:
    """The number 0, 1, … of each row's name. With no names, each row has its own number."""
    if names is None:
        return np.arange(n)
    if np.shape(names) == (n,):
        distinct, numbers = distinct_names(names, what)
        if len(distinct) > 1:
            return numbers
    raise ValueError(f"{what} must give a name to each of the {n} rows, and have two or more.")


def distinct_names(names: Any, what: str) -> tuple[Array, Array]:
    """The sorted names, and the place of each row's name among them."""
    array = np.asarray(names)
    try:
        distinct, numbers = np.unique(array, return_inverse=True)
        if (distinct == distinct).all():  # NaN differs from itself
            return distinct, numbers
    except TypeError:
        pass
    raise ValueError(
        f"{what} has missing values, or mixes text and numbers. Repair those rows."
    )


def _split(held: Array) -> Split:
    return np.flatnonzero(~held), np.flatnonzero(held)


def _checked(pair: Any, n: int) -> Split:
    try:
        training, validation = (np.arange(n)[np.asarray(part)] for part in pair)
    except (IndexError, TypeError, ValueError) as error:
        raise ValueError(
            f"A split is a pair (training rows, validation rows) of positions among the {n} "
            f"rows ({error})."
        ) from None
    if not all(part.ndim == 1 and part.size for part in (training, validation)):
        raise ValueError("Each split needs a list of training rows and one of validation rows.")
    if np.isin(validation, training).any():
        raise ValueError(
            "A split trains on some of its validation rows, so its score is too low."
        )
    return training, validation

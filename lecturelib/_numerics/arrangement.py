"""Every way in which a hyperplane through the origin can split given vectors.

In rank r, any such hyperplane can be turned until it rests on r − 1 independent vectors,
without crossing any. So list the resting hyperplanes. Each fixes the labels of the vectors
off it, and leaves the same problem, in rank r − 1, for those on it. A vector on the
hyperplane has the label +1.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from lecturelib._numerics import bit_tables
from lecturelib._numerics.binomials import binomial_sum
from lecturelib._numerics.vectors import Vectors
from lecturelib._support.checks import Array

BLOCK = 2**19  # signs computed at once
FLOAT_ERROR = 1e-13  # of a determinant of unit rows, per row, with room to spare


def cover_count(n: int, rank: int) -> int:
    """Cover's count: the number of splits of n vectors in general position in this rank."""
    return 2 * binomial_sum(rank - 1, n - 1) if rank else 0


def splits(vectors: Vectors, *, zero: bool) -> Array:
    """The labellings [w·v ≥ 0], with w = 0 allowed if ``zero`` is set, as a table."""
    spanning, columns = vectors.in_span()
    n, rank = len(vectors), len(columns)
    candidates = math.comb(n, rank - 1) * 2**rank if 0 < rank < n else 0
    bit_tables.require_listable(cover_count(n, rank), n, candidates)
    if rank == n:
        return bit_tables.all_rows(n)
    level = zero or rank < vectors.exact.shape[1]  # some allowed w is orthogonal to them all
    found = [bit_tables.pack(np.ones((int(level), n), dtype=bool))]
    single = bit_tables.pack(np.eye(n, dtype=bool))
    for _, sides in _resting(spanning) if rank else ():
        plain = (sides == 0).sum(axis=1) == rank - 1
        words = bit_tables.pack(np.stack([sides > 0, sides < 0]))
        free = words[None, :, plain]
        on = np.nonzero(sides[plain] == 0)[1].reshape(plain.sum(), rank - 1)
        for k in range(rank - 1):  # independent vectors take any labels
            free = np.concatenate([free, free | single[on[:, k]]])
        found.append(free.reshape(-1, single.shape[1]))
        for row in np.flatnonzero(~plain):
            within = splits(vectors[sides[row] == 0], zero=True)
            spread = np.zeros((len(within), n), dtype=bool)
            spread[:, sides[row] == 0] = within
            found.append(
                (bit_tables.pack(spread) | words[:, row, None]).reshape(-1, single.shape[1])
            )
    return bit_tables.unpack(bit_tables.distinct(np.concatenate(found)), n)


def separator(vectors: Vectors, positive: Array) -> Array:
    """A w, in the rough coordinates, that gives a labelling which `splits` has listed.

    The resting normals that agree with the labelling span the cone of solutions, so their
    sum lies inside it.
    """
    spanning, columns = vectors.in_span()
    w, signs = np.zeros(vectors.rough.shape[1]), np.where(positive, 1, -1).astype(np.int8)
    for normals, sides in _resting(spanning) if columns else ():
        agreement = sides * signs
        turn = (agreement.min(axis=1) >= 0) * 1.0 - (agreement.max(axis=1) <= 0)
        w[columns] += turn @ normals
    if not w.any():  # the vectors all lie on the hyperplane
        w = np.linalg.svd(np.linalg.qr(vectors.rough, mode="r"))[2][-1]
    return np.where(np.abs(w) > 1e-15 * np.abs(w).max(), w, 0.0)


def _resting(vectors: Vectors) -> Iterator[tuple[Array, Array]]:
    """Blocks of unit normals, and the side −1, 0 or +1 of each vector, for full rank.

    Floats settle most signs. The doubtful ones are settled exactly, once per hyperplane.
    """
    n, rank = vectors.rough.shape
    length = np.hypot.reduce(np.abs(np.hstack([vectors.rough, vectors.blur])), axis=1)
    length[length == 0] = 1.0
    unit = vectors.rough / length[:, None]
    doubt = 4 * rank * (FLOAT_ERROR + (vectors.blur.sum(axis=1) / length).max())
    minors = np.array([np.delete(np.arange(rank), j) for j in range(rank)])
    subsets = itertools.combinations(range(n), rank - 1)
    flats: list[set[int]] = [set() for _ in range(n)]  # the settled hyperplanes at each vector
    count = itertools.count()
    while block := list(itertools.islice(subsets, max(1, BLOCK // max(n, rank**3)))):
        chosen = np.array(block, dtype=np.intp)
        normals = np.linalg.det(unit[chosen][:, :, minors].swapaxes(1, 2))
        normals[:, 1::2] *= -1
        scores = normals @ unit.T
        sides = (scores > doubt).view(np.int8) - (scores < -doubt).view(np.int8)
        keep = (sides == 0).sum(axis=1) == rank - 1
        for row in np.flatnonzero(~keep).tolist():
            if block[row] and set.intersection(*(flats[i] for i in block[row])):
                continue
            settled = _settle(vectors, list(block[row]))
            if settled is not None:
                keep[row], name = True, next(count)
                sides[row] = settled if settled @ scores[row] >= 0 else -settled
                for i in np.flatnonzero(settled == 0).tolist():
                    flats[i].add(name)
        size = np.linalg.norm(normals[keep], axis=1, keepdims=True)
        yield normals[keep] / np.where(size > 0, size, 1.0), sides[keep]


def _settle(vectors: Vectors, subset: list[int]) -> Array | None:
    """The exact sides of the hyperplane through a subset, or None if that fixes none."""
    # The surest vector goes first, so that an outlier's rounding does not spread.
    subset.sort(key=lambda i: vectors.blur[i].sum())
    rows, _, left = vectors[subset + list(range(len(vectors)))].eliminate(len(subset))
    sides: Array = left[len(subset) :].sum(axis=1)
    if len(rows) < len(subset) or not sides.any():
        return None
    on = vectors[sides == 0]
    return None if len(on) > len(subset) and len(on.eliminate()[0]) > len(subset) else sides

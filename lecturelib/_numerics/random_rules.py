"""Means from random points, with errors that allow for what the points may have missed."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np
import scipy

from lecturelib._support.checks import Array

COPIES = 16  # independent shifts of one Sobol sequence
TOLERANCE = 5e-4  # the error to aim for, relative to the mean if that exceeds 1
ENTRIES = 2**20  # coordinates that are held at once
WORK = 2**27  # coordinates in all
EXTREMES = 100  # the largest values, from which the tail is judged
UNSEEN = 7  # n points all miss a region of probability 7/n once in a thousand times


def allowance(largest: Array, mean: float, count: int, stake: float) -> float:
    """What a mean of ``count`` values may miss, beyond what their spread shows.

    A region that no point has hit is priced at ``stake``, or at the mean if that is more.
    The result is infinite if the ``largest`` sizes fall off so slowly that their variance,
    and perhaps their mean, seems infinite.
    """
    typical, top = max(stake, abs(mean)), np.sort(largest)[-EXTREMES:]
    top = top[top > 0]
    # Hill's estimate of 1/α, for a tail P(value > t) ≈ t^(−α).
    if len(top) and top[-1] > 10 * typical and np.log(top / top[0]).mean() > 1 / 2.2:
        return np.inf
    return float(UNSEEN * typical + top.max(initial=0)) / count


def extremes(values: Array) -> Array:
    """The largest sizes among the values."""
    return np.partition(np.abs(values), -min(EXTREMES, values.size), axis=None)[-EXTREMES:]


def sobol_mean(
    f: Callable[[Array], Array], rank: int, *, gaussian: bool, stake: float
) -> tuple[float, float]:
    """E f(U) and its error, for U uniform on a cube or standard Gaussian.

    The points are doubled until independent copies of the rule agree.
    """
    sums, used, largest = np.zeros(COPIES), 0, np.empty(0)
    most = min(2 ** (18 if rank <= 2 else 17), WORK // (COPIES * rank))
    for points in _blocks(rank):
        U = ((points ^ _digital_shifts(rank)) + 0.5).reshape(-1, rank) / 2**32
        U, weight = wide_gaussian(U, 1 + 1 / max(rank, 2)) if gaussian else (U, 1.0)
        values = weight * f(U)
        sums += values.reshape(COPIES, -1).sum(axis=1)
        used += len(points)
        if not np.isfinite(sums).all():
            return np.inf, 0.0
        largest = extremes(np.append(largest, values))
        if used.bit_count() > 1 or used < min(2**12, most / 2):
            continue
        mean = sums.mean() / used
        # Four standard errors from 16 copies are exceeded about once in a thousand.
        error = 4 * sums.std(ddof=1) / used / np.sqrt(COPIES)
        error += allowance(largest, mean, used * COPIES, stake)
        if error <= TOLERANCE * max(1, abs(mean)) or 2 * used > most:
            break
    return mean, error


def wide_gaussian(uniform: Array, scale: float) -> tuple[Array, Array]:
    """Points from a widened Gaussian, and the weights that undo the widening.

    A loss that grows in the tails would otherwise be undersampled by every copy of the
    rule, and their agreement would understate the error.
    """
    z, rank = scipy.special.ndtri(uniform), uniform.shape[1]
    return scale * z, scale**rank * np.exp((1 - scale**2) / 2 * np.einsum("ij,ij->i", z, z))


def _blocks(rank: int) -> Iterator[Array]:
    """One fixed scrambled Sobol sequence, as integers, in blocks that fit in memory."""
    engine = scipy.stats.qmc.Sobol(rank, bits=32, seed=0)
    size = min(2**12, 2 ** int(np.log2(ENTRIES / (COPIES * rank))))
    while True:
        yield (engine.random(size) * 2**32).astype(np.uint32)


@cache
def _digital_shifts(rank: int) -> Array:
    """Random bits whose XOR with the points makes each copy of the rule unbiased."""
    return np.random.default_rng(0).integers(2**32, size=(COPIES, 1, rank), dtype=np.uint32)

"""The heaviest run of consecutive weights, and the heaviest block of a grid."""

import numpy as np

from lecturelib._support.checks import Array


def suffix_sums(weights: Array) -> Array:
    """The sums of ``weights[..., k:]`` for k = 0, …, m. The last one is empty."""
    sums = np.zeros((*weights.shape[:-1], weights.shape[-1] + 1))
    np.cumsum(weights[..., ::-1], axis=-1, out=sums[..., -2::-1])
    return sums


def run_sums(weights: Array) -> Array:
    """The largest sum of ``weights[..., j:k]`` over j ≤ k, for k = 0, …, m."""
    sums = suffix_sums(weights)
    best: Array = np.maximum.accumulate(sums, axis=-1) - sums
    return best


def block_sums(grids: Array) -> Array:
    """The largest sum over a block, possibly empty, of each grid ``(B, m₁, …, m_d)``."""
    if grids.ndim == 2:
        return np.asarray(run_sums(grids).max(axis=1))
    best = np.zeros(len(grids))
    for start in _starts(grids):
        strips = np.cumsum(grids[:, start:], axis=1)
        sums = block_sums(strips.reshape(-1, *strips.shape[2:]))
        best = np.maximum(best, sums.reshape(len(grids), -1).max(axis=1))
    return best


def heaviest_block(grid: Array) -> list[tuple[int, int]]:
    """The ``(start, stop)`` along each axis of the first heaviest block of a grid.

    The grid must hold a positive weight.
    """
    if grid.ndim == 1:
        stop = int(run_sums(grid).argmax())
        return [(stop - int(suffix_sums(grid[:stop])[::-1].argmax()), stop)]
    best, first, last = 0.0, 0, 0
    for start in _starts(grid[None]):
        sums = block_sums(np.cumsum(grid[start:], axis=0))
        if sums.max() > best:
            best, first, last = sums.max(), start, start + int(sums.argmax())
    return [(first, last + 1), *heaviest_block(grid[first : last + 1].sum(axis=0))]


def _starts(grids: Array) -> list[int]:
    """A best block can begin at a slice that holds a positive weight."""
    positive = (grids > 0).swapaxes(0, 1).reshape(grids.shape[1], -1).any(axis=1)
    return [int(start) for start in np.flatnonzero(positive)]

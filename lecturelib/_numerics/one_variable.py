"""What can be learnt about a function φ of one variable from its values alone."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from lecturelib._support.checks import Array

Function: TypeAlias = Callable[[Array], Array]
#: The values, slopes and curvatures of a function at some points.
Derivatives: TypeAlias = tuple[Array, Array, Array]
Smooth: TypeAlias = Callable[[Array], Derivatives]

SIZES = np.geomspace(1e-12, 1e12, 1441)  # each 4% above the last
PROBES = np.unique(np.concatenate([-SIZES, np.linspace(-8, 8, 513), SIZES]))


def differences(phi: Function, t: Array) -> Derivatives:
    """φ, φ′ and φ″ by central differences, which round off a kink over a relative 10⁻⁵."""
    # Small arguments get small steps, unless these would be lost beside the value φ(0).
    unit = np.abs(t).mean(axis=-1, keepdims=True) + np.abs(phi(np.zeros(1)))
    step = 1e-5 * (np.clip(1e3 * unit, 1e-100, 1.0) + np.abs(t))
    below, value, above = phi(t - step), phi(t), phi(t + step)
    bend = np.maximum(above - 2 * value + below, 0.0)  # rounding can make it negative
    return value, (above - below) / (2 * step), bend / step**2


def lies_below_chords(phi: Function) -> bool:
    """Whether φ is convex at the `PROBES`, up to rounding and wherever it is finite."""
    with np.errstate(all="ignore"):
        values, units = phi(PROBES), np.abs(phi(np.array([-1.0, 0.0, 1.0])))
        # Where a formula cancels, its rounding shows as the least change from φ(0).
        changes = np.abs(values - phi(np.zeros(1)))
        grain = changes[changes > 0].min(initial=1e-4 * np.fmin(units.max(), 1.0))
        for smallest in (0.0, 1e-6, 1e-2):  # a bend at zero is lost among the finest probes
            t, f = (each[np.abs(PROBES) >= smallest] for each in (PROBES, values))
            share = (t[1:-1] - t[:-2]) / (t[2:] - t[:-2])
            chord = (1 - share) * f[:-2] + share * f[2:]
            rounding = 4 * grain + 1e-12 * (np.abs(chord) + units.min() * np.abs(t[1:-1]))
            if (np.isfinite(f[1:-1]) & (f[1:-1] > chord + rounding)).any():
                return False
    return True


def has_corner_near(phi: Function, t: Array) -> bool:
    """Whether φ has a corner so near some tᵢ that Newton's method may have stalled on it."""
    step = 4e-5 * (np.abs(t) + 1)
    near, far = (phi(t - h) - 2 * phi(t) + phi(t + h) for h in (step, 4 * step))
    # A smooth function bends 16 times as much over the longer step, and a corner 4 times.
    rounding = 1e-4 * np.abs(phi(t + step) - phi(t)) + 1e-300
    return bool(((far < 8 * near) & (near > rounding)).any())


def fades(phi: Function) -> bool:
    """Whether a convex φ falls for ever towards a limit as t grows, as exp(−t) does.

    In floats it does reach the limit, but only after staying very near it for a long way.
    """
    with np.errstate(all="ignore"):
        values, start = phi(SIZES), phi(np.zeros(1))[0]
        values = values[np.isfinite(values)]
        fall, above = start - values.min(), values - values.min()
        near = (above > 1e-12 * fall) & (above < 1e-6 * fall)
        return bool(near.sum() > 10 and above[-1] < 1e-3 * fall)


def least(f: Function, grid: Array, values: Array, wells: int) -> Array:
    """Minimise n functions, from their values ``(n, G)`` on a sorted grid.

    ``f`` evaluates function i at row i of an array. The lowest few ``wells`` of the grid are
    narrowed down. Of equal values, the point nearest to zero wins, and then the positive one.
    """
    order, rows = np.lexsort([-grid, np.abs(grid)]), np.arange(len(values))[:, None]
    padded = np.pad(values, [(0, 0), (1, 1)], mode="edge")
    dips = np.where((values <= padded[:, :-2]) & (values <= padded[:, 2:]), values, np.inf)
    dips, starts = dips[:, order], []
    for _ in range(wells):
        starts.append(order[dips.argmin(axis=1)])
        dips[dips == dips.min(axis=1, keepdims=True)] = np.inf
    index = np.column_stack(starts)
    z, value = grid[index], values[rows, index]
    gaps = np.pad(np.diff(grid), 1)
    step = np.maximum(gaps[index], gaps[index + 1])
    for _ in range(50):
        step /= 2
        for trial in (z + step, z - step):
            there = f(trial)
            z, value = np.where(there < value, trial, z), np.minimum(there, value)
    return np.asarray(z[rows[:, 0], value.argmin(axis=1)])

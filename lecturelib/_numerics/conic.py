"""A loss with a kink, over the weights in the unit ball: a conic programme for Clarabel."""

from contextlib import suppress
from functools import partial

import numpy as np
import scipy

from lecturelib._numerics.ball_newton import minimise_smooth
from lecturelib._numerics.piecewise import pieces, solve_merged
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError


def minimise_kinked(
    offset: Array, g: Array, low: float, high: float, ridge: float, norm: int
) -> Array:
    """Minimise the mean of max(low·t, high·t), plus ridge·‖v‖², where t = offset + g·v."""
    (n, dim), found = g.shape, None
    kept = 2 * dim + n // 20

    def solve(offset: Array, g: Array, _: object = None) -> Array:
        return _by_clarabel(offset, g.T, low, high, ridge * n / len(offset), norm)

    if n > max(500, 3 * kept):
        # The fit with the kink rounded off shows which observations are far from it.
        reach = 0.1 * (np.abs(offset).mean() or 1.0)
        rounded = partial(pieces, low=low, high=high, curvature=2 * reach / (high - low))
        centred = offset + reach * (high + low) / (high - low)
        with suppress(ConvergenceError):
            guess = minimise_smooth(centred, g, rounded, ridge, norm)
            if np.abs(offset + g @ guess).min() > reach:
                return guess  # the two losses have the same slopes there
            found = solve_merged(offset, g.T, guess, kept, solve)
    return solve(offset, g.T) if found is None else found


def _by_clarabel(
    offset: Array, g: Array, low: float, high: float, ridge: float, norm: int
) -> Array:
    """Clarabel gets the dual programme, which is smaller. It has a slope uᵢ for each row:

        maximise  u·offset − ‖r‖²/2 − τ  over low ≤ uᵢ ≤ high,
        where     z = gᵀu + √(2n·ridge)·r has a dual norm of at most τ.

    The weights v are the multipliers of the equations for z.
    """
    import clarabel

    (n, dim), sparse, unit = g.shape, scipy.sparse, np.abs(offset).mean() or 1.0
    # Each of these picks one group of the variables.
    every = sparse.eye_array(n + 2 * dim + 1, format="csr")
    u, r, z, tau = every[:n], every[n : n + dim], every[n + dim : -1], every[[-1]]
    equations = sparse.csr_array(g.T / unit) @ u + np.sqrt(2 * n * ridge / unit) * r - z
    # Clarabel's own scaling does not reach columns whose sizes differ by many digits.
    sizes = np.maximum(np.sqrt(np.mean(g**2, axis=0)) / unit, 1.0)
    equations = sparse.diags_array(1 / sizes) @ equations
    if norm == 2:
        ball, cone = [-tau, -z], clarabel.SecondOrderConeT(dim + 1)
    else:
        taus = tau[[0] * dim]
        ball, cone = [z - taus, -z - taus], clarabel.NonnegativeConeT(2 * dim)
    # The cones hold right − A·variables.
    A = sparse.vstack([-u, u, equations, *ball], format="csc")
    right = np.repeat([-low, high, 0.0], [n, n, A.shape[0] - 2 * n])
    cones = [clarabel.NonnegativeConeT(2 * n), clarabel.ZeroConeT(dim), cone]
    cost = np.concatenate([-offset / unit, np.zeros(2 * dim), [1.0]])
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.direct_solve_method = False, "qdldl"
    # Refinement doubles the time. Asked for too many digits, Clarabel can lose those it had.
    for tolerance, refine in (1e-10, False), (1e-10, True), (1e-8, True), (1e-7, True):
        settings.iterative_refinement_enable = refine
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
        found = clarabel.DefaultSolver(
            (r.T @ r).tocsc(), cost, A, right, cones, settings
        ).solve()
        if str(found.status) == "Solved":
            v = -np.array(found.z[2 * n : 2 * n + dim]) / sizes
            return np.asarray(v / max(1.0, float(np.linalg.norm(v, norm))))
    raise ConvergenceError(
        "The fit in the ball did not converge. Standardise X, or lower the radius."
    )

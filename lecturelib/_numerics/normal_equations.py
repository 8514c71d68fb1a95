"""Ridge regression on one large sample, with no copy of a long X and one factorisation."""

from collections.abc import Sequence

import numpy as np
import scipy

from lecturelib._support.checks import Array

#: Up to the first condition number a solution keeps 12 digits. Up to the second, solving
#: again for its residual wins back those that it lost.
ACCURATE, CURABLE = 1e4, 1e8


def ridge_lines(X: Array, y: Array, ridges: Sequence[float], intercept: bool) -> Array:
    """For each ridge, the slopes and then the intercept, or NaN if ill conditioned."""
    (n, dim), lines = X.shape, np.full((len(ridges), X.shape[1] + 1), np.nan)
    centre, level = np.full(n, intercept / n) @ X, y.mean() * intercept
    y, is_wide = y - level, dim >= n
    if is_wide:  # the slopes are Xᵀα, where (XXᵀ + n·ridge·I)α = y
        X = X - centre
        gram = X @ X.T
        gram += intercept * gram.trace() / n**2  # centring left it singular along (1, …, 1)
        sizes = gram.diagonal()
    else:
        gram = X.T @ X
        sizes = gram.diagonal().copy()  # before centring, since these decide the rounding
        gram -= np.outer(n * centre, centre)

    def residual(v: Array | None, shift: float) -> Array:
        """The right side of the equations, less the left side at v."""
        left = y
        if v is not None:
            left = y - (X @ (v @ X) + shift * v if is_wide else X @ v - centre @ v)
        if is_wide:
            return np.asarray(left)
        return np.asarray(left @ X - left.sum() * centre - (0 if v is None else shift * v))

    right = residual(None, 0.0)
    for line, shift in zip(lines, n * np.array(ridges), strict=True):
        if not 1e-200 < (sizes + shift).min() <= (sizes + shift).max() < 1e200:
            continue
        unit, lapack = 1 / np.sqrt(sizes + shift), scipy.linalg.lapack
        system = gram * unit
        system *= unit[:, None]
        system.flat[:: len(unit) + 1] += shift * unit**2
        root, failed = lapack.dpotrf(system.T, lower=True, overwrite_a=True, clean=False)
        least = (
            0.0 if failed else lapack.dpocon(root, 1.0, "L")[0]
        )  # about the least eigenvalue
        if least * CURABLE > 1:
            v = unit * lapack.dpotrs(root, unit * right, lower=True)[0]
            if least * ACCURATE < 1:
                v += unit * lapack.dpotrs(root, unit * residual(v, shift), lower=True)[0]
            line[:-1] = v @ X if is_wide else v
            line[-1] = level - line[:-1] @ centre
    return lines

"""The lasso, solved exactly by non-negative least squares.

The lasso's fitted values are the shortest vector f with |Aᵀ(y − f)| ≤ nλ/2 in every column,
and its weights are the multipliers of these constraints. A shortest vector under linear
constraints is one problem of non-negative least squares.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import scipy

from lecturelib._numerics.stacks import r_factor
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError

ROUNDS = 100
FEW = 20  # the fewest columns that a round may add


def lasso_path(A: Array, y: Array, strengths: Sequence[float]) -> Array:
    """The minimiser of ‖y − Aw‖²/n + λ‖w‖₁ for each λ, one in each row."""
    n, dim = A.shape
    size, lengths = np.sqrt(y @ y) or 1.0, np.sqrt(np.einsum("ij,ij->j", A, A))
    pull = y @ A / size
    if n > dim and dim <= max(
        n / 20, FEW * len(strengths)
    ):  # or else few columns may ever be used
        A = _square_root(A, lengths)
    path, w = np.zeros((len(strengths), dim)), np.zeros(dim)
    # Each fit shows which columns the next needs.
    for index in np.argsort(strengths)[::-1].tolist():
        level = n * strengths[index] / (2 * size)
        slack = 1e-9 * level + 1e-13 * lengths
        if n <= dim:  # many weights then fit exactly, and only the penalty tells them apart
            slack = np.minimum(slack, 1e-4 * level)
        path[index] = w = _solve(A, pull, lengths, level, slack, w)
    return np.asarray(path * size + 0.0)


def _square_root(A: Array, lengths: Array) -> Array:
    """A square matrix whose columns have the same inner products as those of A."""
    root, failed = scipy.linalg.lapack.dpotrf(A.T @ A)
    # Forming AᵀA loses half the digits of a column that is nearly a mixture of the others.
    if failed or (root.diagonal() < 1e-2 * lengths).any():
        root = np.linalg.qr(A, mode="r")
    return np.asarray(root)


def _non_negative(M: Array, b: Array, likely: int) -> Array:
    """The z ≥ 0 that minimises ‖Mz − b‖. Its first ``likely`` entries are probably positive.

    Those are left free, so that the slow search covers only the rest.
    """
    nnls = partial(scipy.optimize.nnls, maxiter=50 * M.shape[1])
    if likely < 3 * FEW:
        return np.asarray(nnls(M, b)[0])
    R, free = r_factor(np.column_stack([M, b])), likely * 4 // 5
    while free:
        rest = nnls(R[free:, free:-1], R[free:, -1])[0]
        right = R[:free, -1] - R[:free, free:-1] @ rest
        first, singular = scipy.linalg.lapack.dtrtrs(R[:free, :free], right)
        if not singular and (first > 0).all():
            return np.concatenate([first, rest])
        free = int(np.argmin(first > 0))
    return np.asarray(nnls(M, b)[0])


def _solve(
    A: Array, pull: Array, lengths: Array, level: float, slack: Array, w: Array
) -> Array:
    """Solve on the columns in use and on those that most want to enter, until none does."""
    fitted = A @ w
    for _ in range(ROUNDS):
        left = pull - fitted @ A  # the inner product of each column with the residual
        excess, used = np.abs(left) - level - slack, np.flatnonzero(w)
        balanced = np.abs(left[used] - level * np.sign(w[used])) <= slack[used]
        if balanced.all() and (excess <= 0).all():
            return w
        excess[used] = 0
        new = np.argsort(-excess)[: min(max(FEW, len(used)), np.count_nonzero(excess > 0))]
        used = used[np.argsort(-np.abs(w[used]) * lengths[used])]
        chosen = np.concatenate([used, new])
        signs = np.sign(np.concatenate([w[used], left[new]])) / lengths[chosen]
        columns = A[:, chosen]
        root = _square_root(columns, lengths[chosen]) if len(A) > 2 * len(chosen) else columns
        system = np.vstack([root * signs, pull[chosen] * signs - level * abs(signs)])
        z = _non_negative(system, np.append(np.zeros(len(root)), 1.0), len(used))
        w = np.zeros(len(w))
        w[chosen] = z * signs / (1 - system[-1] @ z)
        fitted = columns @ w[chosen]
    raise ConvergenceError(
        "The lasso did not converge, because its columns are almost dependent and the penalty "
        "is tiny beside them. Standardise the features, or use a larger strength."
    )

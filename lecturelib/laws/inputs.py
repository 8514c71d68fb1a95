"""The law of the input X, and expectations under it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self, TypeAlias

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from lecturelib._numerics import quadrature
from lecturelib._numerics.random_rules import sobol_mean
from lecturelib._numerics.regions import Conics
from lecturelib._support.checks import Array, as_floats, set_fields
from lecturelib.estimate import Estimate

#: ``g(which, X)``: the value of function number ``which[i]`` at ``X[i]``, for each row i.
Functions: TypeAlias = Callable[[Array, Array], Array]
#: ``borders(X)``: ``(n, m)`` polynomials of degree two or less, which vanish at jumps.
Borders: TypeAlias = Callable[[Array], Array]

FINE_CELLS = 2**11  # of equal probability, in the search for narrow features on the line
SMOOTH_BUDGET = 1000  # evaluations on the line; locating a single jump takes more


def no_borders(X: Array) -> Array:
    """The borders of a function that has no known jumps."""
    return np.empty((len(X), 0))


class _TooRough(Exception):
    """Adaptive quadrature has used up its evaluations."""


@dataclass(frozen=True, eq=False)
class Inputs:
    """A mixture: with probability ``weights[j]``, X = ``shifts[j] + factors[j] @ U``.

    U has k independent coordinates, standard Gaussian or else uniform on [0, 1]. The
    shapes are ``(J,)``, ``(J, d)`` and ``(J, d, k)``. Quadrature serves for k ≤ 2.
    """

    weights: Array
    shifts: Array
    factors: Array
    gaussian: bool

    def __post_init__(self) -> None:
        weights, shifts = as_floats(self.weights, "weights"), as_floats(self.shifts, "shifts")
        factors = np.asarray(self.factors, dtype=float)
        if weights.ndim != 1 or weights.min() < 0 or abs(weights.sum() - 1) > 1e-9:
            raise ValueError(f"weights must be probabilities that sum to 1; got {weights}.")
        if (
            factors.ndim != 3
            or factors.shape[:2] != shifts.shape
            or len(shifts) != len(weights)
        ):
            raise ValueError(
                "For J weights, shifts must have shape (J, d) and factors (J, d, k); got "
                f"{shifts.shape} and {factors.shape} for J = {len(weights)}."
            )
        set_fields(self, weights=weights, shifts=shifts, factors=factors)

    @classmethod
    def standard_gaussian(cls, dim: int) -> Self:
        """The law of so many independent standard Gaussians."""
        # The rows of the identity are windows on one array, so it takes 2d numbers and not d².
        rows = sliding_window_view(np.eye(1, 2 * dim - 1, dim - 1)[0], dim)[::-1]
        return cls(np.ones(1), np.zeros((1, dim)), rows[None], gaussian=True)

    @classmethod
    def uniform(cls, interval: ArrayLike, dim: int = 1) -> Self:
        """The uniform law on an interval, or on the cube that has it for a side."""
        ends = as_floats(interval, "interval")
        if ends.shape != (2,) or ends[0] >= ends[1]:
            raise ValueError(f"interval must be (low, high) with low < high; got {interval!r}.")
        side = (ends[1] - ends[0]) * np.eye(dim)
        return cls(np.ones(1), np.full((1, dim), ends[0]), side[None], gaussian=False)

    @property
    def dim(self) -> int:
        """The number d of coordinates of X."""
        return int(self.shifts.shape[1])

    @property
    def rank(self) -> int:
        """The number k of dimensions to integrate over."""
        return int(self.factors.shape[2])

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return n inputs, and the component that each came from."""
        draw = rng.standard_normal if self.gaussian else rng.random
        if len(self.weights) == 1:
            return self.place(0, draw((n, self.rank))), np.zeros(n, dtype=int)
        component = rng.choice(len(self.weights), n, p=self.weights)
        U, X = draw((n, self.rank)), np.empty((n, self.dim))
        for j in range(len(self.weights)):
            X[component == j] = self.place(j, U[component == j])
        return X, component

    @cached_property
    def _scales(self) -> Array | None:
        """The diagonals of the factors, if they have nothing else."""
        diagonals = self.factors.diagonal(axis1=1, axis2=2)
        alone = np.count_nonzero(self.factors) == np.count_nonzero(diagonals)
        return diagonals if alone and self.dim == self.rank > 8 else None

    def place(self, j: int, U: Array) -> Array:
        """The inputs of component j, for the rows of U."""
        if self._scales is not None:
            return np.asarray(self.shifts[j] + U * self._scales[j])
        factor = self.factors[j]
        X: Array = self.shifts[j] + (U * factor.T if self.rank == 1 else U @ factor.T)
        return X

    def mesh(self, f: Callable[[Array], Array]) -> Array:
        """Points of the line that show `means` each feature of f of probability over 5·10⁻⁵."""
        span = (-8.0, 8.0, 2**17) if self.gaussian else (0.0, 1.0, 2**15)
        parts = []
        for j in np.flatnonzero(self.weights).tolist():
            place = partial(self.place, j)
            cuts = quadrature.resolve(lambda u, place=place: f(place(u[:, None])), *span)  # type: ignore[misc]
            parts.append(place(cuts[:, None])[:, 0])
        return np.concatenate(parts)

    def means(
        self, g: Functions, count: int, kinks: ArrayLike = (), borders: Borders = no_borders
    ) -> tuple[Array, Array]:
        """E g_b(X) for b < ``count`` by adaptive quadrature, and the errors.

        On the line, ``kinks`` lists points where the functions jump or bend, with shape
        ``(m,)`` or ``(count, m)``. ``borders`` gives such places on the line or in the plane.
        Others are found, unless a feature fits between nodes.
        """
        if self.rank > 2:
            raise ValueError(f"Quadrature covers 1 or 2 dimensions, not {self.rank}.")
        known = np.atleast_2d(np.asarray(kinks if self.dim == 1 else (), dtype=float))
        known = np.broadcast_to(known, (count, known.shape[1]))
        total = np.zeros((2, count))
        for j in np.flatnonzero(self.weights).tolist():
            place = partial(self.place, j)
            # A line is read as the v axis of the plane.
            curves = Conics(lambda U, place=place: borders(place(U[:, -self.rank :])))  # type: ignore[misc]
            if self.rank == 2:
                part = self._over_plane(g, place, curves, count)
            else:
                u = (known - self.shifts[j, 0]) / self.factors[j, 0, 0] if known.size else known
                u = np.hstack([u, curves.crossings(np.zeros(1)).repeat(count, axis=0)])
                part = self._over_line(g, place, u)
            total += self.weights[j] * np.array(part)
        return total[0], total[1]

    def _standard(
        self, f: quadrature.Integrand, kinks: Array, tolerance: float = quadrature.TOLERANCE
    ) -> tuple[Array, Array]:
        """Means over one coordinate of U."""
        if self.gaussian:
            return quadrature.gaussian_mean(f, kinks, tolerance=tolerance)
        mesh = np.tile(np.linspace(0, 1, 9), (len(kinks), 1))
        return quadrature.integrate(f, np.sort(np.hstack([mesh, kinks.clip(0, 1)])), tolerance)

    def _over_line(
        self, g: Functions, place: Callable[[Array], Array], kinks: Array
    ) -> tuple[Array, Array]:
        def f(which: Array, u: Array) -> Array:
            return g(np.repeat(which, u.shape[1]), place(u.reshape(-1, 1))).reshape(u.shape)

        return self._standard(f, kinks)

    def _over_plane(
        self, g: Functions, place: Callable[[Array], Array], curves: Conics, count: int
    ) -> tuple[Array, Array]:
        inner_error = np.zeros(count)

        def across(which: Array, u: Array) -> Array:
            owner, first = np.repeat(which, u.shape[1]), u.ravel()

            def along(line: Array, v: Array) -> Array:
                line = np.repeat(line, v.shape[1])
                X = place(np.column_stack([first[line], v.ravel()]))
                return g(owner[line], X).reshape(v.shape)

            values, errors = self._standard(along, curves.crossings(first))
            # A line's error counts in proportion to its density, about e^(-u²/2).
            density = np.exp(-first * first / 2) + 1e-300 if self.gaussian else 1.0
            np.maximum.at(inner_error, owner, errors * density)
            return values.reshape(u.shape)

        events = curves.events(np.array([-9.0, 9.0] if self.gaussian else [0.0, 1.0]))
        values, errors = self._standard(across, np.tile(events, (count, 1)), 1e-9)
        return values, errors + inner_error

    def expect(
        self,
        g: Callable[[Array], Array],
        kinks: ArrayLike = (),
        borders: Borders = no_borders,
        *,
        trusted: bool = False,
        stake: float = 0.0,
        steps: bool = False,
    ) -> Estimate:
        """E g(X), for a function from ``(n, d)`` inputs to n values.

        Quadrature cannot know what lies between its nodes, such as a thin leaf of a tree.
        Its own error stands only if g is ``trusted`` to have no such features, or if g, on
        the line, is not made of ``steps`` and looks smooth on a much finer mesh as well.
        Otherwise random points check it, and the error allows for a region that they too
        may have missed, where g may differ by ``stake``.
        """
        value, spent = None, 0.0
        # Finding unknown steps on every line of the plane would use up any budget.
        if self.rank == 1 or (self.rank == 2 and not steps):
            value, spent = self.adaptive(g, kinks, borders, 8_000_000 if trusted else 120_000)
        if value is not None and (trusted or np.isinf(value + value.error)):
            return value
        if value is not None and self.dim == 1 and not steps and spent <= SMOOTH_BUDGET:
            shares = np.linspace(0, 1, FINE_CELLS + 1)[1:-1]
            u = scipy.special.ndtri(shares) if self.gaussian else shares
            mesh = np.append(kinks, self.shifts + self.factors[:, 0] * u)
            fine, _ = self.adaptive(g, mesh, borders, 120_000 * len(self.weights))
            if fine is not None and abs(fine - value) <= fine.error + value.error < np.inf:
                return Estimate(value, "quadrature", abs(fine - value) + value.error)

        def mixture(U: Array) -> Array:
            present = np.flatnonzero(self.weights).tolist()
            return np.asarray(sum(self.weights[j] * g(self.place(j, U)) for j in present))

        check, error = sobol_mean(mixture, self.rank, gaussian=self.gaussian, stake=stake)
        if value is None or abs(check - value) > error + value.error:
            return Estimate(check, "quadrature" if self.rank <= 2 else "Monte Carlo", error)
        return Estimate(value, "quadrature", abs(check - value) + error)

    def adaptive(
        self, g: Callable[[Array], Array], kinks: ArrayLike, borders: Borders, budget: int
    ) -> tuple[Estimate | None, float]:
        """E g(X), or None past a budget of evaluations per component; and the number used."""
        spent = 0.0

        def counted(_: Array, X: Array) -> Array:
            nonlocal spent
            spent += len(X) / len(self.weights)
            if spent > budget:
                raise _TooRough
            return g(X)

        try:
            (value,), (error,) = self.means(counted, 1, kinks, borders)
        except _TooRough:
            return None, spent
        # g may itself come from a quadrature or a search, with about ten right digits.
        return Estimate(
            value, "quadrature", error + 1e-9 * np.nan_to_num(abs(value), posinf=0)
        ), spent

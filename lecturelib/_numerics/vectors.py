"""Linear dependence among vectors that are known only to within rounding.

Elimination runs on Python's unbounded integers, so it rounds nothing. Beside each entry it
carries a bound on the error inherited from the data, and an entry within its bound is zero.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lecturelib._numerics.rounding import frame, uncertainty
from lecturelib._support.checks import Array


@dataclass(frozen=True)
class Vectors:
    """Rows ``(n, D)``: ``exact`` with its ``error``, and ``rough`` floats with their ``blur``.

    The floats are centred and rescaled, which changes no dependence among the rows.
    """

    exact: Array
    error: Array
    rough: Array
    blur: Array

    @classmethod
    def of(cls, X: Array, *, intercept: bool) -> Self:
        """The rows of X or, with an intercept, the rows (1, x)."""
        origin, unit = frame(X, centred=intercept)
        noise = uncertainty(X)
        digits, powers = np.frexp(np.stack([X, noise]))
        whole = np.ldexp(digits, 53).astype(np.int64).astype(object)
        exact, error = whole << (powers - powers.min(axis=(0, 1))).astype(object)
        parts = [exact, error, X / unit - origin / unit, noise / unit]
        if intercept:
            firsts = [1, 0, 1, 0]
            parts = [
                np.insert(p, 0, first, axis=1) for p, first in zip(parts, firsts, strict=True)
            ]
        return cls(*parts)

    def __len__(self) -> int:
        return len(self.exact)

    def __getitem__(self, index: object) -> "Vectors":
        parts = self.exact, self.error, self.rough, self.blur
        return Vectors(*(part[index] for part in parts))  # type: ignore[call-overload]

    def eliminate(self, among: int | None = None) -> tuple[list[int], list[int], Array]:
        """Take pivots from the first ``among`` rows for as long as there are any.

        Return the pivots' rows and columns, and the sign of each entry that is left.
        """
        values, errors, divisor = self.exact, self.error, 1
        rows: list[int] = []
        columns: list[int] = []
        while (certain := np.abs(values) > errors)[:among].any():
            # An exact entry is the best pivot, and then the one with the most known digits.
            known = (np.abs(values[:among]) << 8) // (errors[:among] + 1)
            known = np.where(errors[:among] == 0, np.inf, known)
            i, j = divmod(int(np.where(certain[:among], known, -1).argmax()), values.shape[1])
            size, pivot = np.abs(values), values[i, j]
            errors = (
                errors * size[i, j]
                + size * errors[i, j]
                + errors[:, j, None] * size[i]
                + size[:, j, None] * errors[i]
            ) // abs(divisor)
            # Bareiss's division is exact, and keeps the integers short.
            values, divisor = (
                (values * pivot - values[:, j, None] * values[i]) // divisor,
                pivot,
            )
            rows.append(i)
            columns.append(j)
        return rows, columns, np.where(certain, np.where(values > 0, 1, -1), 0)

    def in_span(self) -> tuple["Vectors", list[int]]:
        """The same vectors in as many coordinates as their rank, and which those are."""
        columns = sorted(self.eliminate()[1])
        return self[:, columns], columns

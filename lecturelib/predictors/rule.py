"""What a predictor may tell about itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.regions import Region
from lecturelib._support.checks import Array, as_inputs, in_order
from lecturelib._support.shortcuts import HasShortcuts
from lecturelib.losses.loss import Loss, Output

Predictor: TypeAlias = Callable[[Array], Any]


class Rule(HasShortcuts, ABC):
    """A predictor that tells what it returns, and may tell its shape. Define ``predict``."""

    shortcuts: ClassVar = {
        "predict": (
            *("affine", "power", "region", "roots"),
            *("edges", "borders", "trusted", "logs"),
        )
    }
    #: The names of the inputs, if it was fitted to a data frame.
    columns: tuple[str, ...] | None = None

    @property
    def output(self) -> Output | None:
        """What the predictions are, or None if they can serve as anything."""
        return "scores"

    @property
    def dim(self) -> int | None:
        """The input dimension, or None if any will do."""
        return None

    @abstractmethod
    def predict(self, X: Array) -> Any:
        """Predict from a clean ``(n, d)`` array."""

    def __call__(self, X: ArrayLike) -> Any:
        return self.predict(as_inputs(in_order(X, self.columns), self.dim))

    def check(self, loss: Loss, sample: Callable[[], tuple[Array, Array]]) -> None:
        """Refuse a loss that would misread the predictions on a sample (X, y)."""
        if loss.accepts == ("scores",):
            self.check_scores(lambda: sample()[0], booleans=False)

    def check_scores(self, sample: Callable[[], Array], *, booleans: bool) -> None:
        """Refuse to pass for a score, if the predictions are something else."""
        return

    def lacks_a_class(self, labels: Array) -> bool:
        """Whether it would not exist, had its learner known that these are the labels."""
        return False

    def logs(self, X: Array) -> Array | None:
        """The ``(n, K)`` logarithms of the predicted probabilities, if it knows them."""
        return None

    def affine(self, dim: int) -> tuple[Array, float] | None:
        """``(coef, intercept)`` if the predictor is an affine function."""
        return None

    @property
    def power(self) -> int:
        """A power of x that the predictions are known to grow like."""
        return 0

    def region(self, dim: int) -> Region | None:
        """Where h(x) ≥ 0, if that is an intersection of half-spaces."""
        line = self.affine(dim)
        return None if line is None else Region(line[0][None], np.array([line[1]]))

    def roots(self) -> Array | None:
        """All the points of the line where h changes sign, if they are known."""
        region = self.region(1) if self.dim in (1, None) else None
        ends = np.ravel(region.corners or ()) if region else None
        return None if ends is None else np.sort(ends[np.isfinite(ends)])

    def edges(self) -> Array:
        """Points of the line where the prediction jumps or changes sign."""
        return np.empty(0) if (roots := self.roots()) is None else roots

    def borders(self, X: Array) -> Array:
        """``(n, m)`` polynomials of degree two or less, which vanish at such places."""
        region = self.region(X.shape[1])
        return region.heights(X) if region else np.empty((len(X), 0))

    @property
    def trusted(self) -> bool:
        """Whether it is smooth away from its edges and borders, with no narrow features."""
        return self.region(self.dim or 1) is not None

"""The fits of related learners, such as k = 1 to 30 neighbours, evaluated together."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.batches import Batch
from lecturelib._support.checks import Array, as_inputs
from lecturelib.laws import KnownLaw, Law
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.predictors import Rule


class Sweep(ABC):
    """The real-valued fits of L learners to B samples. ``batches()`` has one per learner."""

    #: Whether each fit is constant between its edges, so that its sign is too.
    steps = False

    def __init__(self, learners: int, samples: int) -> None:
        self.learners, self.samples = learners, samples
        self._values: dict[bytes, Array] = {}
        self._risks: tuple[Loss, Law, Array | None] | None = None

    @abstractmethod
    def member(self, learner: int, sample: int) -> Rule:
        """One fit."""

    @abstractmethod
    def values(self, sample: int, X: Array) -> Array:
        """The ``(L, m)`` predictions of all the fits to one sample."""

    @abstractmethod
    def edges(self, sample: int) -> Array:
        """On the line, ``(L, m)`` points that include the edges of each fit to one sample."""

    def at(self, sample: int, which: Array, X: Array) -> Array:
        """On the line, the prediction of learner ``which[i]`` at ``X[i]``, for each row i."""
        points, places = np.unique(X[:, 0], return_inverse=True)
        return np.asarray(self.values(sample, points[:, None])[which, places])

    def batches(self) -> list[Batch[Rule]]:
        """The fits, learner by learner."""
        return [_Swept(self, index) for index in range(self.learners)]

    def predictions(self, X: Array) -> Array:
        """All the ``(L, B, m)`` predictions, which the next learner will ask for too."""
        key = X.tobytes()
        if key not in self._values:
            table = self._values[key] = np.empty((self.learners, self.samples, len(X)))
            for b in range(self.samples):
                table[:, b] = self.values(b, X)
            table.flags.writeable = False
        return self._values[key]

    def risks(self, loss: Loss, P: Law) -> Array | None:
        """The risks and their errors, ``(2, L, B)``, if they can be integrated together."""
        if self._risks is None or self._risks[0] is not loss or self._risks[1] is not P:
            self._risks = loss, P, self._integrate(loss, P)
        return self._risks[2]

    def _integrate(self, loss: Loss, P: Law) -> Array | None:
        signs, first = loss.is_for_labels, self.member(0, 0)
        smooth = self.steps if signs else isinstance(loss, ScalarLoss)
        if not (isinstance(P, KnownLaw) and P.dim == 1 and smooth and first.trusted):
            return None
        if (mesh := P.mesh()) is None:
            return None
        found = np.empty((2, self.learners, self.samples))
        for b in range(self.samples):

            def conditional(which: Array, X: Array, b: int = b) -> Array:
                scores = self.at(b, which, X)
                return P.conditional_risk(loss, X, (scores >= 0) * 2 - 1 if signs else scores)

            kinks = np.hstack([np.tile(mesh, (self.learners, 1)), self.edges(b)])
            found[:, :, b] = P.inputs.means(conditional, self.learners, kinks, P.borders)
        return found


@dataclass(frozen=True, eq=False, repr=False)
class _Swept(Batch[Rule]):
    sweep: Sweep
    index: int

    @property
    def exists(self) -> Array:
        return np.ones(self.sweep.samples, dtype=bool)

    def __getitem__(self, index: int) -> Rule:
        return self.sweep.member(self.index, index)

    def __call__(self, X: ArrayLike) -> Array:
        return np.asarray(self.sweep.predictions(as_inputs(X, self[0].dim))[self.index])

    def measure(self, loss: Loss, P: Law) -> tuple[Array, Array]:
        found = self.sweep.risks(loss, P)
        if found is None:
            return super().measure(loss, P)
        return found[0, self.index], found[1, self.index]

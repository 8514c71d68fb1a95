"""What a learner is: a map from a sample to a predictor."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from lecturelib._support.batches import Batch, by_kind, one_by_one
from lecturelib._support.checks import Array, as_inputs, as_sample
from lecturelib._support.shortcuts import HasShortcuts
from lecturelib._support.tables import name_of
from lecturelib.classes.scores import ScoreClass
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor, remember_columns


class Learner(HasShortcuts, ABC):
    """A map from a sample to a predictor: ``h = learner(X, y)``. A new one defines ``fit``.

    Wherever a learner is accepted, so are a plain function of ``(X, y)``, an unfitted
    scikit-learn estimator, and a hypothesis class, which stands for `ERM` over it. The other
    methods are optional. They make experiments quicker, or tell them what is known.
    """

    shortcuts: ClassVar[dict[str, tuple[str, ...]]] = {
        "fit": ("fit_together", "stack_size", "span", "has_heavy_tail")
    }

    @abstractmethod
    def fit(self, X: Array, y: Array) -> Predictor:
        """Learn from inputs ``(n, d)`` and outputs ``(n,)`` that have been checked."""

    def __call__(self, X: ArrayLike, y: ArrayLike) -> Predictor:
        return remember_columns(self.fit(*as_sample(self.read(X), y)), X)

    def read(self, X: ArrayLike) -> Array:
        """Return the inputs as an ``(n, d)`` array, or say why the learner cannot take them."""
        return as_inputs(X)

    @classmethod
    def fit_together(cls, learners: Sequence[Self], X: Array, y: Array) -> Sequence[Batch[Any]]:
        """Fit learners of this type to samples X ``(B, n, d)`` and y ``(B, n)``.

        Override it to fit a whole stack at once, or to share work between the learners.
        """
        return [one_by_one(learner.fit, X, y) for learner in learners]

    @property
    def stack_size(self) -> int:
        """The most samples that `fit_together` should get at once."""
        return 4

    @property
    def span(self) -> ScoreClass[Any] | None:
        """A class of scores that holds every fit. It makes square risks a short sum."""
        return None

    def has_heavy_tail(self, loss: Loss, P: Law, n: int | None) -> bool:
        """Whether the risk of a fit to n random inputs, or to fixed ones, may lack a variance.

        A learner that says nothing of itself is assumed to follow outlying outputs.
        """
        return P.has_heavy_tail(loss)

    @property
    def name(self) -> str:
        """What a table calls this learner."""
        return name_of(self)


def fit_all(learners: Sequence[Learner], X: Array, y: Array) -> list[Batch[Any]]:
    """Fit every learner to every sample of a stack. Those of one type share their work."""
    return by_kind(learners, type, lambda kin: kin[0].fit_together(kin, X, y))

"""Turn whatever a user offers as a learner into one."""

import copy
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

import numpy as np

from lecturelib._support.batches import Batch, suited
from lecturelib._support.checks import Array, Seed, as_generator
from lecturelib._support.errors import NoMinimiserError
from lecturelib._support.shortcuts import is_plain
from lecturelib._support.tables import name_of
from lecturelib.classes.hypothesis import HypothesisClass
from lecturelib.learners.descent import Path
from lecturelib.learners.learner import Learner
from lecturelib.learners.minimiser import ERM
from lecturelib.losses import Loss, ResidualLoss
from lecturelib.predictors import Predictor


class Estimator(Protocol):
    """An unfitted scikit-learn estimator."""

    def get_params(self) -> dict[str, Any]: ...


LearnerLike: TypeAlias = Callable[..., Any] | HypothesisClass[Any] | Estimator


@dataclass(frozen=True, eq=False)
class Algorithm(Learner):
    """A function of ``(X, y)``. Of what it returns, the part that ``loss`` judges is kept."""

    function: Callable[..., Any]
    loss: Loss
    label: str

    def fit(self, X: Array, y: Array) -> Predictor:
        with self.attempt(X, y):
            h = self.function(X.copy(), y.copy())  # it may edit its sample
            fit = suited(h.last if isinstance(h, Path) else h, self.loss)
            if (y == y[0]).all():
                fit(X[:1].copy())  # some models fit one class, and fail only when they predict
            return fit

    @contextmanager
    def attempt(self, X: Any, y: Array) -> Iterator[None]:
        """Read a refusal as having no fit, if y has one class or too few rows of a class."""
        try:
            yield
        except ValueError as refusal:
            counts = np.unique(y, return_counts=True)[1]
            # A class needs over d rows for its covariance, and five for the usual folds. Any
            # other fault must still be seen, so the refusal has to name a class as its cause.
            few = re.search(r"\bclass\b", str(refusal)) and counts.min() <= max(
                [4, *np.shape(X[:1])[1:]]
            )
            if isinstance(self.loss, ResidualLoss) or not (few or len(counts) == 1):
                raise
            raise NoMinimiserError(f"A class has too few rows. {refusal}") from refusal

    @property
    def name(self) -> str:
        return self.label


class StackAlgorithm(Algorithm):
    """A function that fits a whole stack of samples, as `early_stopping_many` does."""

    stack_size = 256

    @classmethod
    def fit_together(cls, learners: Sequence[Self], X: Array, y: Array) -> Sequence[Batch[Any]]:
        batches = [learner.function(X.copy(), y.copy()) for learner in learners]
        if not all(isinstance(each, Batch) and len(each) == len(X) for each in batches):
            raise TypeError(
                "With batched=True the algorithm must return one batch of fits, as erm_many "
                f"and early_stopping_many do; got {type(batches[0]).__name__}."
            )
        return batches


def listed(offered: Any) -> list[Any]:
    """A list of learners or classes as it is, and a single one as a list of one."""
    every = list(offered) if is_list(offered) else [offered]
    if not every:
        raise ValueError("The list of learners or classes is empty. Give at least one.")
    return every


def is_list(offered: object) -> bool:
    """Whether several learners are offered. A scikit-learn pipeline is a single one."""
    return isinstance(offered, Iterable) and not hasattr(offered, "fit")


def is_estimator(offered: object) -> bool:
    """Whether this is a scikit-learn estimator."""
    return hasattr(offered, "get_params") and not isinstance(offered, type)


def takes(function: object, count: int) -> bool:
    """Whether this is a function that can be called with so many arguments."""
    try:
        inspect.signature(function).bind(*range(count))  # type: ignore[arg-type]
    except TypeError:
        return False
    return not isinstance(function, type)


def as_learners(
    offered: Sequence[Any],
    loss: Loss,
    rng: Seed,
    *,
    ridge: float = 0.0,
    fit_loss: Loss | None = None,
) -> list[Learner]:
    """Learners whose predictors ``loss`` can judge.

    A class stands for ERM under ``fit_loss``, or else under ``loss``, with this ``ridge``.
    """
    if not isinstance(loss, Loss) or not isinstance(fit_loss, Loss | None):
        raise TypeError(
            "loss and fit_loss are losses, such as SquareLoss() with its brackets; got "
            f"{fit_loss if isinstance(loss, Loss) else loss!r}."
        )

    def adapt(each: Any) -> Learner:
        if isinstance(each, HypothesisClass):
            return ERM(each.under(fit_loss) if fit_loss else each, fit_loss or loss, ridge)
        estimator = is_estimator(each)
        if not (estimator or takes(each, 2)):
            raise TypeError(
                "Expected a learner: a class such as Polynomials(3) or a scikit-learn "
                "estimator such as KNeighborsRegressor(), with its brackets, or a function of "
                f"(X, y) that returns a predictor; got {each!r}."
            )
        if ridge:
            raise ValueError(f"ridge is for classes. Set the penalty inside {name_of(each)}.")
        if isinstance(each, Learner) and is_plain(each, Learner):
            return each
        return Algorithm(_cloning(each, loss, rng) if estimator else each, loss, name_of(each))

    return [adapt(each) for each in offered]


def _cloning(model: Any, loss: Loss, rng: Seed) -> Callable[[Array, Array], Any]:
    """The function that fits a fresh copy of a scikit-learn estimator."""
    from sklearn.base import clone, is_classifier

    if is_classifier(model) and isinstance(loss, ResidualLoss):
        raise TypeError(
            f"{name_of(model)} is a classifier, but {loss!r} is for real outputs. Use the "
            "regressor of the same kind."
        )
    # Left at None, a random_state would draw on NumPy's global generator.
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    # Drawn from a copy, so that seeding estimators leaves the samples as they are.
    seeds = np.random.default_rng(copy.deepcopy(as_generator(rng)).integers(2**63))
    unfitted = clone(model)  # once, since a copy is far quicker than a clone

    def fit(X: Array, y: Array) -> Any:
        fresh = copy.deepcopy(unfitted).set_params(
            **dict.fromkeys(unseeded, int(seeds.integers(2**31)))
        )
        fresh.fit(X, y)
        return fresh

    return fit

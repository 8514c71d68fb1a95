"""The predictors that one learner makes from many samples."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, as_inputs
from lecturelib._support.errors import NoMinimiserError
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor, Rule, as_rule, classifier, predictions
from lecturelib.risks import empirical_risk, risk

Member = TypeVar("Member", bound=Predictor, covariant=True)
Item = TypeVar("Item")
Made = TypeVar("Made")


def suited(h: Any, loss: Loss) -> Predictor:
    """What a loss judges of a fit, which may be a function or a fitted estimator.

    Of an estimator it is the method that the loss needs. Under a loss for labels, a score is
    judged by its sign.
    """
    rule = as_rule(h, loss)
    if loss.is_for_labels and (rule.output == "scores" or hasattr(rule, "classify")):
        return classifier(rule)
    return h if callable(h) else rule


def lacks_a_class(h: Any, labels: Callable[[], Array]) -> bool:
    """Whether a fit would not exist, had its learner known all the labels."""
    fit = getattr(h, "__self__", h)  # it may be the method that classifies
    return (
        isinstance(fit, Rule) and fit.output == "probabilities" and fit.lacks_a_class(labels())
    )


class Batch(ABC, Generic[Member]):
    """B predictors: ``batch[b]`` is one of them, and ``batch(X)`` evaluates them all.

    Where a sample has no fit, ``exists`` is False and the predictions and risks are NaN.
    A subclass that holds its members as arrays can evaluate and measure them all at once.
    """

    @property
    @abstractmethod
    def exists(self) -> Array:
        """Whether each sample has a fit."""

    @abstractmethod
    def __getitem__(self, index: int) -> Member:
        """One predictor. It raises `NoMinimiserError` if there is none."""

    def __len__(self) -> int:
        return len(self.exists)

    def __iter__(self) -> Iterator[Member]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        missing = len(self) - int(self.exists.sum())
        return f"<{len(self)} fits{f', {missing} without a minimiser' if missing else ''}>"

    def __call__(self, X: ArrayLike) -> Array:
        """The ``(B, m)`` predictions of all the members at the same m points."""
        points = as_inputs(X)
        return np.array([predictions(h, points) for h in self])

    def risks(self, loss: Loss, P: Law) -> Array:
        """The B true risks. Under a loss for labels, a score is judged by its sign."""
        return self.estimates(lambda h: risk(suited(h, loss), loss, P))[0]

    def measure(self, loss: Loss, P: Law) -> tuple[Array, Array]:
        """The `risks` and their errors."""
        if type(self).risks is Batch.risks:
            return self.estimates(lambda h: risk(suited(h, loss), loss, P))
        # Fits that are integrated together are as accurate as the first of them.
        present = np.flatnonzero(self.exists)[:1].tolist()
        error = sum(risk(suited(self[index], loss), loss, P).error for index in present)
        return self.risks(loss, P), np.full(len(self), error)

    def empirical_risks(self, loss: Loss, X: ArrayLike, y: ArrayLike) -> Array:
        """The B mean losses on one sample, with scores judged as in `risks`."""
        return self.estimates(lambda h: empirical_risk(suited(h, loss), loss, X, y))[0]

    def estimates(self, measure: Callable[[Member], float]) -> tuple[Array, Array]:
        """A number for each member, or NaN where there is none, and the errors."""
        members = {index: self[index] for index in np.flatnonzero(self.exists).tolist()}
        # A finite class returns the same few predictors again and again.
        found = {key: measure(h) for key, h in {id(h): h for h in members.values()}.items()}
        values, errors = np.full(len(self), np.nan), np.zeros(len(self))
        for index, h in members.items():
            values[index], errors[index] = found[id(h)], getattr(found[id(h)], "error", 0.0)
        return values, errors


@dataclass(frozen=True, eq=False, repr=False)
class Listed(Batch[Member]):
    """A batch held as a list, with the error in the place of each fit that does not exist."""

    outcomes: Sequence[Member | NoMinimiserError]

    @property
    def exists(self) -> Array:
        return np.array([not isinstance(each, NoMinimiserError) for each in self.outcomes])

    def __getitem__(self, index: int) -> Member:
        outcome = self.outcomes[index]
        if isinstance(outcome, NoMinimiserError):
            raise outcome
        return outcome


def one_by_one(fit: Callable[[Array, Array], Member], X: Array, y: Array) -> Listed[Member]:
    """Fit each of the samples X ``(B, n, d)`` and y ``(B, n)`` in turn."""

    def attempt(inputs: Array, outputs: Array) -> Member | NoMinimiserError:
        try:
            return fit(inputs.copy(), outputs.copy())  # the next learner needs them unchanged
        except NoMinimiserError as failure:
            return failure

    return Listed(list(map(attempt, X, y)))


def by_kind(
    items: Sequence[Item],
    kind: Callable[[Item], object],
    work: Callable[[list[Item]], Iterable[Made]],
) -> list[Made]:
    """One result for each item, in order, with the items of one kind worked on together."""
    kinds = [kind(item) for item in items]
    results: dict[int, Made] = {}
    for first, shared in enumerate(kinds):
        if first not in results:
            places = [index for index, each in enumerate(kinds) if each == shared]
            results |= dict(zip(places, work([items[index] for index in places]), strict=True))
    return [results[index] for index in range(len(items))]

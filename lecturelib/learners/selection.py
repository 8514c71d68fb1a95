"""Choose a learner from the data, by its loss on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.batches import Batch, suited
from lecturelib._support.checks import Array, Seed, as_floats, as_sample
from lecturelib._support.errors import NoMinimiserError
from lecturelib._support.progress import progress
from lecturelib._support.tables import name_of, table
from lecturelib.classes.finite import first_least
from lecturelib.classes.hypothesis import HypothesisClass
from lecturelib.learners.adapter import LearnerLike, as_learners, listed
from lecturelib.learners.learner import fit_all
from lecturelib.learners.splitting import fold_numbers, held_out
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor, classifier, remember_columns
from lecturelib.risks import empirical_risk

TIE = 1e-12  # equal counts of mistakes can differ this much, once summed over many folds


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The ``scores`` of the ``candidates``, pairs of a learner and a ridge, and the winner.

    The lowest score wins, and among ties the first: list the simplest candidate first. A
    candidate that has no fit on some part of the sample scores infinity. The winner's score
    was chosen for being low, so it does not estimate the ``predictor``'s risk.
    """

    criterion: str
    candidates: tuple[tuple[Any, float], ...]
    scores: Array
    index: int
    predictor: Predictor

    @property
    def H(self) -> Any:
        """The chosen class or learner."""
        return self.candidates[self.index][0]

    @property
    def ridge(self) -> float:
        """The chosen penalty."""
        return self.candidates[self.index][1]

    def __repr__(self) -> str:
        rows = [
            (
                name_of(H) + f", ridge {ridge:g}" * bool(ridge),
                {"score": self.scores[i], "": "chosen" * (i == self.index)},
            )
            for i, (H, ridge) in enumerate(self.candidates)
        ]
        note = (
            "A score is inf where a loss is infinite, or where some training part has no "
            "minimiser, as when its classes are separable."
        )
        return table(self.criterion, rows, [note] * bool(np.isinf(self.scores).any()), 4)


def hold_out(
    classes: LearnerLike | Sequence[LearnerLike],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    validation: float = 0.25,
    ridge: ArrayLike = 0.0,
    fit_loss: Loss | None = None,
    rng: Seed = 0,
) -> Selection:
    """Fit each candidate on part of the sample, and keep the fit that does best on the rest.

    ``classes`` lists hypothesis classes or any other learners. Each class is tried with each
    value of ``ridge``. With ``fit_loss``, classes are fitted under that loss and scored under
    ``loss``; if that judges labels, the predictor is the sign of the fit.

    A random share ``validation`` of the rows is held out. The winner is not fitted again, so
    that the hold-out guarantee applies to it.

    >>> import lecturelib as ll
    >>> X, y = ll.NoisyCurve(lambda x: x**2, noise=0.05).sample(100, rng=0)
    >>> hold_out([ll.Polynomials(p) for p in range(3)], ll.SquareLoss(), X, y).index
    2
    """
    contest = _Contest(listed(classes), as_floats(ridge, "ridge"), loss, fit_loss, X, y, rng)
    fits, scores = contest.validate(held_out(len(contest.y), validation, rng))
    best = _winner(scores)
    chosen = remember_columns(contest.judged(best, fits[best][0]), X)
    return Selection("validation risk", contest.candidates, scores, best, chosen)


def cross_validate(
    classes: LearnerLike | Sequence[LearnerLike],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    folds: int | ArrayLike = 5,
    ridge: ArrayLike = 0.0,
    fit_loss: Loss | None = None,
    rng: Seed = 0,
) -> Selection:
    """Score each row by a fit that left its fold out, and refit the winner on all rows.

    ``folds`` is a number of random folds, or one fold name per row. Name them when rows
    depend on each other: give the year, say, or the patient. The other arguments are those
    of `hold_out`.

    >>> import lecturelib as ll
    >>> cross_validate(ll.Polynomials(0), ll.SquareLoss(), [1, 2, 3], [0, 0, 3], folds=3)
    cross-validated risk
                           score
    Polynomials(degree=0)    4.5  chosen
    """
    contest = _Contest(listed(classes), as_floats(ridge, "ridge"), loss, fit_loss, X, y, rng)
    fold = fold_numbers(len(contest.y), folds, rng)
    scores = np.zeros(len(contest.candidates))
    for each in progress(range(fold.max() + 1), "Folds"):
        scores += np.mean(fold == each) * contest.validate(fold == each)[1]
    best = _winner(scores)
    chosen = remember_columns(contest.judged(best, contest.learners[best](X, y)), X)
    return Selection("cross-validated risk", contest.candidates, scores, best, chosen)


def _winner(scores: Array) -> int:
    if not np.isfinite(scores).any():
        raise NoMinimiserError(
            "No candidate has a finite score: each has an infinite loss, or no minimiser on "
            "some training part, as when its classes are separable. Set ridge above 0."
        )
    return int(first_least(scores, TIE))


class _Contest:
    """The candidates, and the sample on which they compete."""

    def __init__(
        self,
        offered: list[Any],
        ridges: Array,
        loss: Loss,
        fit_loss: Loss | None,
        X: ArrayLike,
        y: ArrayLike,
        rng: Seed,
    ) -> None:
        self.candidates = tuple((H, r) for H in offered for r in ridges.ravel().tolist())
        self.learners = [
            as_learners([H], loss, rng, ridge=r, fit_loss=fit_loss)[0]
            for H, r in self.candidates
        ]
        self.loss, self.by_sign = loss, fit_loss is not None and loss.is_for_labels
        for learner in self.learners[:: ridges.size]:
            learner.read(X)
        self.X, self.y = as_sample(X, y)

    def judged(self, index: int, h: Predictor) -> Predictor:
        """What the loss judges of a candidate's fit."""
        surrogate = self.by_sign and isinstance(self.candidates[index][0], HypothesisClass)
        return classifier(h) if surrogate else suited(h, self.loss)

    def validate(self, held: Array) -> tuple[list[Batch[Any]], Array]:
        """Each candidate's fit to the other rows, and its mean loss on the held rows."""
        X, y = self.X.compress(held, axis=0), self.y[held]
        fits = fit_all(self.learners, self.X.compress(~held, axis=0)[None], self.y[None, ~held])
        scores = [
            empirical_risk(self.judged(i, fit[0]), self.loss, X, y) if fit.exists[0] else np.inf
            for i, fit in enumerate(fits)
        ]
        return fits, np.array(scores)

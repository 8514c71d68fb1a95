"""Choose a learner from the data, by its loss on rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.checks import Array, Seed
from lecturelib._support.errors import NoMinimiserError
from lecturelib._support.tables import name_of, table
from lecturelib.classes.finite import first_least
from lecturelib.learners.adapter import LearnerLike, listed
from lecturelib.learners.splitting import all_splits, one_split
from lecturelib.learners.validation import Validation
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor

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
    validation: Any = 0.25,
    groups: ArrayLike | None = None,
    ridge: ArrayLike = 0.0,
    fit_loss: Loss | None = None,
    rng: Seed = 0,
) -> Selection:
    """Fit each candidate on part of the sample, and keep the fit that does best on the rest.

    ``classes`` lists hypothesis classes or any other learners. Each class is tried with each
    value of ``ridge``. With ``fit_loss``, classes are fitted under that loss and scored under
    ``loss``; if that judges labels, the predictor is the sign of the fit.

    A random share ``validation`` of the rows is held out, or of the ``groups`` if each row
    has one. It may also be a splitter or a list, as in `cross_validate`, with a single split.
    The winner is not fitted again, so that the hold-out guarantee applies to it.

    A scikit-learn estimator gets X and y as they are, so they may hold text, missing values
    or a sparse matrix. If they do, the predictor is the fitted model's own method, such as
    ``predict``. Under `ZeroOneLoss` and `LogLoss`, classes may have names for any learner.

    >>> import lecturelib as ll
    >>> X, y = ll.NoisyCurve(lambda x: x**2, noise=0.05).sample(100, rng=0)
    >>> hold_out([ll.Polynomials(p) for p in range(3)], ll.SquareLoss(), X, y).index
    2
    """
    trial = Validation(listed(classes), ridge, loss, fit_loss, X, y, rng)
    fits, scores = trial.run(one_split(validation, trial.X, trial.y, groups, rng))
    best = _winner(scores)
    chosen = trial.predictor(best, fits[best])
    return Selection("validation risk", trial.candidates, scores, best, chosen)


def cross_validate(
    classes: LearnerLike | Sequence[LearnerLike],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    folds: Any = 5,
    groups: ArrayLike | None = None,
    ridge: ArrayLike = 0.0,
    fit_loss: Loss | None = None,
    rng: Seed = 0,
) -> Selection:
    """Score each row by a fit that left its fold out, and refit the winner on all rows.

    ``folds`` is a number of random folds, one fold name per row, a scikit-learn splitter such
    as ``StratifiedKFold(5)``, or a list of pairs (training rows, validation rows). When rows
    depend on each other, give ``groups``, such as each row's patient: random folds then keep
    each group whole, and a splitter receives them. The other arguments are those of `hold_out`.

    The score is the mean loss over all validation rows. So it weights each fold by its size,
    which the plain mean of ``cross_val_score`` does not.

    >>> import lecturelib as ll
    >>> cross_validate(ll.Polynomials(0), ll.SquareLoss(), [1, 2, 3], [0, 0, 3], folds=3)
    cross-validated risk
                           score
    Polynomials(degree=0)    4.5  chosen
    """
    trial = Validation(listed(classes), ridge, loss, fit_loss, X, y, rng)
    totals, count = np.zeros(len(trial.candidates)), 0
    for training, held in all_splits(folds, trial.X, trial.y, groups, rng):
        totals += len(held) * trial.run((training, held))[1]
        count += len(held)
    best = _winner(scores := totals / count)
    chosen = trial.predictor(best, trial.refit(best))
    return Selection("cross-validated risk", trial.candidates, scores, best, chosen)


def _winner(scores: Array) -> int:
    if not np.isfinite(scores).any():
        raise NoMinimiserError(
            "No candidate has a finite score: each has an infinite loss, or no minimiser on "
            "some training part. If its classes are separable, set ridge above 0. If it lacks "
            "a class, use a splitter such as StratifiedKFold."
        )
    return int(first_least(scores, TIE))

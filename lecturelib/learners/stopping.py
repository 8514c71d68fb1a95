"""Early stopping: descend on part of the sample, and let the rest choose the step."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.stacks import times
from lecturelib._support.checks import (
    Array,
    Seed,
    as_count,
    as_generator,
    column_names,
    in_order,
)
from lecturelib.classes.fits import Fits, Score
from lecturelib.classes.scores import ScoreClass, as_batch, as_batch_of_one
from lecturelib.learners.descent import Descent
from lecturelib.learners.splitting import held_out
from lecturelib.losses import Loss
from lecturelib.losses.loss import require_scalar
from lecturelib.predictors import remember_columns


def early_stopping(
    H: ScoreClass[Score],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    validation: float | tuple[ArrayLike, ArrayLike] = 0.25,
    steps: int = 500,
    rng: Seed = 0,
    **options: Any,
) -> Score:
    """The predictor of least validation loss among the first ``steps`` of `gradient_descent`.

    ``validation`` is the share of the rows that ``rng`` holds out, or a pair ``(X, y)`` of
    further data. The ``options`` are those of `gradient_descent`. The earliest step wins a
    tie. To see the whole validation curve, keep the `Path` and ask for its ``best_step``.

    >>> import lecturelib as ll
    >>> H, loss, held_out = ll.Polynomials(0), ll.SquareLoss(), ([0], [1.4])
    >>> early_stopping(H, loss, [0, 0], [1, 3], validation=held_out, step_size=0.25)
    Polynomial(coef=[1.5])
    """
    sample, generator = as_batch_of_one(H, loss, X, y), as_generator(rng)
    if isinstance(validation, tuple | list):
        inputs, outputs = validation
        parts = sample, as_batch_of_one(H, loss, in_order(inputs, column_names(X)), outputs)
    else:
        parts = _split(*sample, validation, generator)
    return remember_columns(_stop(H, loss, *parts, Descent(**options), steps, generator)[0], X)


def early_stopping_many(
    H: ScoreClass[Score],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    validation: float = 0.25,
    steps: int = 500,
    rng: Seed = 0,
    **options: Any,
) -> Fits[Score]:
    """`early_stopping` on B samples at once, which are laid out as for `erm_many`."""
    generator = as_generator(rng)
    parts = _split(*as_batch([H], loss, X, y), validation, generator)
    return _stop(H, loss, *parts, Descent(**options), steps, generator)


def _split(
    X: Array, y: Array, share: float, rng: np.random.Generator
) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
    """The training rows and the validation rows of a stack of samples."""
    held = held_out(y.shape[1], share, rng)
    return (X[:, ~held], y[:, ~held]), (X[:, held], y[:, held])


def _stop(
    H: ScoreClass[Score],
    loss: Loss,
    training: tuple[Array, Array],
    validation: tuple[Array, Array],
    rule: Descent,
    steps: int,
    rng: np.random.Generator,
) -> Fits[Score]:
    design, held = H.plain_design(training[0]), H.plain_design(validation[0]).features
    if held.shape[1] != design.features.shape[1]:
        raise ValueError("The validation inputs must have the same columns as X.")
    scalar, last = require_scalar(loss), as_count(steps, "steps", minimum=0)
    best, least = np.zeros(held.shape[:2]), np.full(len(held), np.inf)
    for w in chain.from_iterable(rule.blocks(design, loss, training[1], rng, last)):
        total = scalar.phi(scalar.argument(validation[1], times(held.mT, w))).sum(axis=1)
        better = total < least
        best[better], least[better] = w[better], total[better]
    return design.build(best)

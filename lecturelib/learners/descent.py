"""Gradient descent, with minibatches and momentum, on the coefficients of a score."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle
from typing import Any, Generic, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics.design import Design
from lecturelib._support.checks import (
    Array,
    Seed,
    as_count,
    as_generator,
    as_positive,
    column_names,
    set_fields,
)
from lecturelib._support.errors import ConvergenceError
from lecturelib.classes.fits import Fits, Score
from lecturelib.classes.scores import ScoreClass, as_batch, as_batch_of_one
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.losses.loss import require_scalar

BLOCK = 2**17  # entries of the minibatches that are drawn at once
#: One step size for ever, or a function of the number t = 0, 1, … of steps taken so far.
StepSize: TypeAlias = float | Callable[[int], float]


@dataclass(frozen=True, kw_only=True)
class Descent:
    """The rule wₜ₊₁ = wₜ − γₜ·gradient + momentum·(wₜ − wₜ₋₁), from w₀ = 0.

    `gradient_descent` explains the fields.
    """

    step_size: StepSize | None = None
    momentum: float = 0.0
    batch_size: int | None = None
    ridge: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.momentum < 1:
            raise ValueError(f"momentum must be at least 0 and below 1; got {self.momentum!r}.")
        if self.batch_size is not None:
            set_fields(self, batch_size=as_count(self.batch_size, "batch_size"))
        as_positive(self.ridge, "ridge", zero=True)

    def blocks(
        self, design: Design[Fits[Score]], loss: Loss, y: Array, rng: Seed | None, steps: int
    ) -> Iterator[Array]:
        """The weights w₀, w₁, …, up to this many ``steps``, in arrays ``(some, B, k)``.

        The rows and the step sizes of a block are prepared together, because the cost of a
        short step is the number of NumPy calls that it makes.
        """
        scalar, (count, size, n) = require_scalar(loss), design.features.shape
        # With t = offset − A·w as the argument of φ, an observation's gradient is pull(−t)·A.
        offset, sign = scalar.argument_line(y)
        A = np.multiply(design.features.mT, -sign[:, :, None], order="C")
        step_sizes, batch = self._schedule(scalar, A, offset), self.batch_size or n
        generator = None if self.batch_size is None else as_generator(rng)  # type: ignore[arg-type]
        shrinkage = 2 * self.ridge * batch * design.penalised.diagonal(axis1=1, axis2=2)
        # One sample is held in vectors, whose products are the quickest.
        product: Callable[[Array, Array], Array] = np.ndarray.dot if count == 1 else np.matmul
        lead = () if count == 1 else (count, 1)
        pull, momentum, ridge, shifted = scalar.pull, self.momentum, self.ridge, offset.any()
        w = move = np.zeros((*lead, size))
        shrinkage, length = shrinkage.reshape(w.shape), max(8, BLOCK // (count * size * batch))
        yield w.reshape(1, count, size)
        for start in range(0, steps, length):
            t, path = np.arange(start, min(start + length, steps)), []
            inputs, offsets = A[None], offset[None]
            if generator is not None:
                rows = generator.integers(n, size=(len(t), count, batch))
                rows += n * np.arange(count)[:, None]
                inputs = A.reshape(-1, size).take(rows, axis=0)
                offsets = offset.take(rows) if shifted else rows
            inputs = inputs.reshape(-1, *lead[:1], batch, size)
            rates = (step_sizes(t) / batch * np.ones((count, size))).reshape(-1, *w.shape)
            with np.errstate(over="ignore", invalid="ignore"):
                for rate, a, across, b in zip(
                    rates,
                    cycle(inputs),
                    cycle(inputs.mT),
                    cycle(offsets.reshape(-1, *lead, batch)),
                ):
                    s = product(w, across)
                    gradient = product(pull(s - b if shifted else s), a)
                    if ridge:
                        gradient += shrinkage * w
                    move = momentum * move + rate * gradient if momentum else rate * gradient
                    w = w - move
                    path.append(w)
            block = np.array(path).reshape(-1, count, size)
            if not (tame := np.abs(block).max(axis=(1, 2)) < 1e100).all():
                raise ConvergenceError(
                    f"Gradient descent had diverged by step {t[tame.argmin()] + 1}. Lower "
                    "step_size, or leave it out to get a safe one, or standardise the inputs."
                )
            yield block

    def _schedule(self, loss: ScalarLoss, A: Array, offset: Array) -> Callable[[Array], Array]:
        """From m numbers t to their step sizes, of shape ``(m, B, 1)`` or ``(m, 1, 1)``."""
        given = self.step_size
        if callable(given):
            return lambda t: np.reshape(
                [as_positive(given(each), "step_size") for each in t.tolist()], (-1, 1, 1)
            )
        if given is not None:
            return lambda t: np.full((len(t), 1, 1), as_positive(given, "step_size"))
        # 1/L, where L bounds the curvature; shrinking, if the gradient is noisy or jumps.
        (n, size), batch = A.shape[1:], self.batch_size
        gram = A.mT @ A if size < n else A @ A.mT  # both have the same largest eigenvalue
        spread, longest = np.linalg.eigvalsh(gram / n)[:, -1], np.vecdot(A, A).max(axis=1)
        if batch:
            spread += (longest - spread) / batch
        bend, pace = loss.smoothness(spread, longest), np.full(len(A), (batch or 0) / n)
        if bend is None:
            curvature, kinked = _curvature(loss, offset)
            bend, pace[kinked] = spread * curvature, 1.0
        # Momentum adds up noise as well as gradients.
        first = (1 - self.momentum * (pace > 0)) / (bend + 2 * self.ridge + 1e-200)
        return lambda t: (first / np.sqrt(1 + pace * t[:, None]))[:, :, None]


def _curvature(loss: ScalarLoss, offset: Array) -> tuple[Array, Array]:
    """The most that φ bends on a wide range about each sample, and whether it has a kink.

    A kink is given the curvature with which the first step can cross a typical residual.
    """
    typical = np.abs(offset - (loss.dual.shift if loss.dual else 0.0)).mean(axis=1)
    if loss.dual is not None:
        return (loss.dual.high - loss.dual.low) / (typical + 1e-100), np.ones(len(offset), bool)
    typical[typical == 0] = 1.0  # margins start at zero
    reach = 2 * np.maximum(np.abs(offset).max(axis=1), typical)
    with np.errstate(all="ignore"):
        rises = np.diff(loss.derivatives(reach[:, None] * np.linspace(-1, 1, 513))[1])
    if not (loss.is_convex and np.isfinite(rises).all()):
        raise ValueError(
            f"No safe step size is known for {loss!r}, which is not convex or overflows on "
            "this sample. Give a step_size."
        )
    steepest, total = rises.max(axis=1), rises.sum(axis=1)
    kinked = steepest > total / 8
    return np.where(kinked, total / typical, steepest * 256 / reach), kinked


@dataclass(frozen=True, eq=False)
class Path(Generic[Score]):
    """The predictors that descent went through: ``path[t]`` is the one after t steps.

    ``path.iterates`` holds them all, with their ``coef``, ``risks`` and ``empirical_risks``.
    """

    iterates: Fits[Score]

    def __len__(self) -> int:
        return len(self.iterates)

    def __getitem__(self, step: int) -> Score:
        return self.iterates[step]

    def __repr__(self) -> str:
        return f"<Path of {len(self) - 1} steps to {self.last!r}>"

    @property
    def last(self) -> Score:
        """Where the path ends."""
        return self[-1]

    def best_step(self, loss: Loss, X: ArrayLike, y: ArrayLike) -> int:
        """The first step at which the mean loss on a validation sample is least."""
        return int(self.iterates.empirical_risks(loss, X, y).argmin())


def gradient_descent(
    H: ScoreClass[Score],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    steps: int,
    step_size: StepSize | None = None,
    momentum: float = 0.0,
    batch_size: int | None = None,
    ridge: float = 0.0,
    rng: Seed | None = None,
) -> Path[Score]:
    """Descend Rₙ(h) + ridge·‖coefficients‖² from zero, and keep the whole path.

    A step is wₜ₊₁ = wₜ − γₜ·gradient + momentum·(wₜ − wₜ₋₁), where w holds the plain
    coefficients and the intercept. Inputs are not rescaled, so badly scaled ones make the
    descent slow. The end of the path is not claimed to be a minimiser: that is `erm`.

    - ``step_size`` is γ, or a function of t. The default is 1/L, where L bounds the
      objective's curvature, and it shrinks like 1/√t for SGD and for a loss with a kink.
    - ``batch_size`` gives SGD: each gradient comes from that many observations, drawn with
      replacement by ``rng``.

    >>> import lecturelib as ll
    >>> H, loss = ll.Polynomials(0), ll.SquareLoss()
    >>> path = gradient_descent(H, loss, [0, 0], [1, 3], steps=2, step_size=0.25)
    >>> path.iterates.coef.tolist()
    [[0.0], [1.0], [1.5]]
    """
    rule = Descent(step_size=step_size, momentum=momentum, batch_size=batch_size, ridge=ridge)
    inputs, outputs = as_batch_of_one(H, loss, X, y)
    design, last = H.plain_design(inputs), as_count(steps, "steps", minimum=0)
    weights = np.concatenate(list(rule.blocks(design, loss, outputs, rng, last)))[:, 0]
    return Path(replace(design.build(weights), columns=column_names(X)))


def gradient_descent_many(
    H: ScoreClass[Score],
    loss: Loss,
    X: ArrayLike,
    y: ArrayLike,
    *,
    steps: Sequence[int],
    rng: Seed | None = None,
    **options: Any,
) -> list[Fits[Score]]:
    """`gradient_descent` on B samples at once, which are laid out as for `erm_many`.

    It returns the B predictors after each of the numbers of ``steps`` that are listed.
    """
    if np.ndim(steps) != 1:
        raise TypeError(f"steps lists the steps to keep, as in [1, 10, 100]; got {steps!r}.")
    wanted = [as_count(step, "Each of steps", minimum=0) for step in steps]
    inputs, outputs = as_batch([H], loss, X, y)
    design, kept = H.plain_design(inputs), set(wanted)
    path = chain.from_iterable(Descent(**options).blocks(design, loss, outputs, rng, max(kept)))
    found = {step: design.build(w) for step, w in enumerate(path) if step in kept}
    return [found[step] for step in wanted]

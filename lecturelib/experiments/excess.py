"""The true risks of what learners return, sample by sample."""

import warnings
from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from lecturelib._support.checks import Array, Seed
from lecturelib.estimate import Estimate
from lecturelib.experiments.measuring import Meter
from lecturelib.experiments.nodes import resolution, stake
from lecturelib.experiments.outcomes import Results, as_offered, setting
from lecturelib.experiments.repeats import Repeats
from lecturelib.experiments.sampling import sample_blocks
from lecturelib.laws import KnownLaw, Law
from lecturelib.learners.adapter import LearnerLike, as_learners, is_list, listed
from lecturelib.learners.learner import Learner, fit_all
from lecturelib.losses import Loss
from lecturelib.risks import bayes_risk

ROUNDING = 1e-12  # of a true risk, relative to its size


@overload
def excess_risk(
    learner: LearnerLike, loss: Loss, P: Law, *, n: int, repeats: int, rng: Seed
) -> Repeats: ...
@overload
def excess_risk(
    learner: Sequence[LearnerLike], loss: Loss, P: Law, *, n: int, repeats: int, rng: Seed
) -> Results[Repeats]: ...
def excess_risk(
    learner: Any, loss: Loss, P: Law, *, n: int, repeats: int, rng: Seed
) -> Repeats | Results[Repeats]:
    """R(h̃ₙ) − R*, where h̃ₙ = learner(X, y), on each of ``repeats`` samples of size n.

    The learner may also be a function of ``(X, y)``, an unfitted scikit-learn estimator, or
    a hypothesis class, which stands for ERM under ``loss``. Under a loss for labels, a score
    is judged by its sign. A list of learners gives a list of results, from the same samples.
    A sample that has no fit, as when it lacks a class, gives NaN and is counted in ``missing``.
    The mean and the quantiles are then over the other samples, and say so.

    A law that defines only ``sample`` does not tell R*. The result is then R(h̃ₙ) itself, by
    Monte Carlo, and is named "risk". Define its ``bayes_predictor`` to have R* subtracted.

    >>> import lecturelib as ll
    >>> P = ll.NoisyCurve(lambda x: np.sin(np.pi * x), noise=0.3)
    >>> excess_risk(ll.Polynomials(3), ll.SquareLoss(), P, n=100, repeats=500, rng=0)
    500 repeats
                              mean     10%   median     90%
    excess risk  0.00837 ± 0.00049  0.0055  0.00761  0.0122
    """
    learners = as_learners(listed(learner), loss, rng)
    try:
        bayes, what = bayes_risk(loss, P), "excess risk"
    except NotImplementedError:
        if isinstance(P, KnownLaw):
            raise
        bayes, what = Estimate(0.0, "closed form"), "risk"
        warnings.warn(
            f"{type(P).__name__} does not tell its Bayes risk, so these are risks and not "
            "excess risks. To subtract it, define the law's bayes_predictor(loss).",
            stacklevel=2,
        )
    names = [each.name for each in learners] if is_list(learner) else [what]
    risks, floor = true_risks(learners, loss, P, n, repeats, rng), resolution(loss, P)
    results = [difference(R, bayes, name, floor) for R, name in zip(risks, names, strict=True)]
    return as_offered(learner, results, f"{what.capitalize()} over {setting(n, repeats)}")


def true_risks(
    learners: Sequence[Learner], loss: Loss, P: Law, n: int, repeats: int, rng: Seed
) -> list[Repeats]:
    """R(h) for each learner's fit h to each sample, or NaN where it has none."""
    most = min(learner.stack_size for learner in learners)
    blocks = sample_blocks(P, n, repeats, rng, "Risks", most=most)
    meter, bounded = Meter(loss, P), loss.is_for_labels
    nodes, price = meter.nodes(learners), stake(loss, P)
    found = [list(map(meter.risks, fit_all(learners, X, y), nodes)) for X, y in blocks]
    return [
        Repeats(
            values,
            "risk",
            bounded=bounded,
            stake=price,
            heavy=not bounded and learner.has_heavy_tail(loss, P, n),
            error=float(errors.sum() / max(1, np.count_nonzero(~np.isnan(values)))),
            errors=errors,
        )
        for learner, (values, errors) in zip(learners, np.concatenate(found, -1), strict=True)
    ]


def gap(first: Any, second: Any, floor: float) -> Array:
    """The difference of two risks, or zero if rounding could explain it."""
    with np.errstate(invalid="ignore"):  # both may be infinite
        close = np.isclose(first, second, ROUNDING, floor)
        return np.asarray(np.where(close, 0.0, first - second))


def difference(first: Repeats, second: Repeats | Estimate, name: str, floor: float) -> Repeats:
    """The `gap` between risks on each repeat, with what is known of its tail and its error."""
    values = gap(first.values, np.asarray(second), floor)
    if first is second:
        return Repeats(values, name, exact=True)
    heavy = first.heavy or getattr(second, "heavy", False)
    error = first.error + second.error
    other = second.error_at(second.values) if isinstance(second, Repeats) else second.error
    errors = np.zeros(len(first)) + first.error_at(first.values) + other
    return Repeats(
        values,
        name,
        bounded=first.bounded,
        stake=first.stake,
        heavy=heavy,
        error=error,
        errors=errors,
    )

"""The true risks of what learners return, sample by sample."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from lecturelib._support.batches import Batch
from lecturelib._support.checks import Array, Seed
from lecturelib.estimate import Estimate
from lecturelib.experiments.nodes import Nodes, exact_nodes, resolution
from lecturelib.experiments.outcomes import Results, as_offered, setting
from lecturelib.experiments.repeats import Repeats
from lecturelib.experiments.sampling import sample_blocks
from lecturelib.laws import Law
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

    >>> import lecturelib as ll
    >>> P = ll.NoisyCurve(lambda x: np.sin(np.pi * x), noise=0.3)
    >>> excess_risk(ll.Polynomials(3), ll.SquareLoss(), P, n=100, repeats=500, rng=0)
    500 repeats
                              mean     10%   median     90%
    excess risk  0.00837 ± 0.00049  0.0055  0.00761  0.0122
    """
    learners = as_learners(listed(learner), loss, rng)
    names = [each.name for each in learners] if is_list(learner) else ["excess risk"]
    bayes, floor = bayes_risk(loss, P), resolution(loss, P)
    risks = true_risks(learners, loss, P, n, repeats, rng)
    results = [difference(R, bayes, name, floor) for R, name in zip(risks, names, strict=True)]
    return as_offered(learner, results, f"Excess risk over {setting(n, repeats)}")


def true_risks(
    learners: Sequence[Learner], loss: Loss, P: Law, n: int, repeats: int, rng: Seed
) -> list[Repeats]:
    """R(h) for each learner's fit h to each sample, or NaN where it has none."""
    most = min(learner.stack_size for learner in learners)
    blocks = sample_blocks(P, n, repeats, rng, "Risks", most=most)
    rules = exact_nodes(learners, loss, P)

    def measure(fits: Batch[Any], rule: Nodes | None) -> tuple[Array, float]:
        if rule is None:
            return fits.measure(loss, P)
        return rule.least + (fits(rule.X) - rule.target) ** 2 @ rule.weights, rule.least.error

    found = [list(map(measure, fit_all(learners, X, y), rules)) for X, y in blocks]
    bounded = loss.is_for_labels
    return [
        Repeats(
            np.concatenate([values for values, _ in parts]),
            "risk",
            bounded=bounded,
            heavy=not bounded and learner.has_heavy_tail(loss, P, n),
            error=float(np.mean([error for _, error in parts])),
        )
        for learner, parts in zip(learners, zip(*found, strict=True), strict=True)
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
        return Repeats(values, name)
    heavy = first.heavy or getattr(second, "heavy", False)
    error = first.error + second.error
    return Repeats(values, name, bounded=first.bounded, heavy=heavy, error=error)

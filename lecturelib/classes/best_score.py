"""The best score in a class: minimising the true risk instead of the empirical one."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Generic

import numpy as np

from lecturelib._numerics import convex_search
from lecturelib._numerics.design import Design, Factorisation
from lecturelib._numerics.stacks import r_factor
from lecturelib._support.checks import Array
from lecturelib._support.errors import ConvergenceError, NoMinimiserError
from lecturelib.classes.fits import Fits, Score
from lecturelib.classes.solvers import require_solvable
from lecturelib.laws import Inputs, KnownLaw, Law
from lecturelib.losses import Loss
from lecturelib.predictors import as_rule

NO_METHOD = (
    "The best in class is known for GaussianClasses, for NoisyLinear with constant noise, and "
    "for any RegressionLaw or ClassificationLaw whose inputs have rank 1 or 2. For {}, use "
    "erm on a large sample."
)


def require_known(P: Law) -> KnownLaw:
    """Refuse a law that can only be sampled."""
    if not isinstance(P, KnownLaw):
        raise NotImplementedError(NO_METHOD.format(type(P).__name__))
    return P


@cache
def _gauss(count: int, gaussian: bool) -> tuple[Array, Array]:
    """Gauss's rule for a standard Gaussian, or for the uniform law on [0, 1]."""
    polynomial = np.polynomial
    u, w = (polynomial.hermite_e.hermegauss if gaussian else polynomial.legendre.leggauss)(
        count
    )
    return (u if gaussian else (u + 1) / 2), w / w.sum()


def exact_rule(inputs: Inputs, order: int) -> tuple[Array, Array, Array]:
    """Points, weights and mixture components that are exact up to the degree 2·``order``.

    In more than one dimension the order is 1, and two points on each axis are enough.
    """
    rank = inputs.rank
    if rank == 1:
        u, weights = _gauss(order + 1, inputs.gaussian)
        U = u[:, None]
    else:
        mean, variance = (0.0, 1.0) if inputs.gaussian else (0.5, 1 / 12)
        U = mean + np.sqrt(rank * variance) * np.vstack([np.eye(rank), -np.eye(rank)])
        weights = np.full(2 * rank, 0.5 / rank)
    present = np.flatnonzero(inputs.weights)
    X = inputs.shifts[present, None] + U @ inputs.factors[present].mT
    joint = np.outer(inputs.weights[present], weights).ravel()
    return X.reshape(-1, inputs.dim), joint, np.repeat(present, len(U))


class Span(Generic[Score]):
    """A class of scores, in coordinates that are orthonormal under the law of X."""

    def __init__(
        self, make_design: Callable[[Array], Design[Fits[Score]]], order: int, P: KnownLaw
    ) -> None:
        self.nodes, mass, _ = exact_rule(P.inputs, order)
        design = make_design(self.nodes[None])
        weighted = replace(design, features=design.features * np.sqrt(mass * len(mass)))
        frame = Factorisation(weighted, 0 * mass[None]).frame(design.features.shape[1], 0.0)
        spanning = frame.axes[0].T[frame.axes[0].any(axis=0)]  # weights of least norm
        R = r_factor((spanning @ design.features[0] * np.sqrt(mass)).T)
        self.build, self.axes = design.build, np.linalg.solve(R.T, spanning)
        self.projection = (self.axes @ design.features[0]) * mass

    def scores(self, v: Array) -> Fits[Score]:
        """The members that have the rows of v as their coordinates."""
        return self.build(np.atleast_2d(v) @ self.axes)

    def through(self, values: Array) -> Array:
        """The coordinates of a member, from its values at the ``nodes``."""
        v: Array = values @ self.projection.T
        # A mere rounding in a high degree would make the risk infinite under some losses.
        return np.where(np.abs(v) > 1e-14 * np.abs(v).max(initial=0.0), v, 0.0)


def best_score(span: Span[Score], given: Loss, P: KnownLaw) -> Score:
    """Minimise the true risk over a span, and verify the minimum."""
    loss = require_solvable(given)
    if not (loss.is_residual or hasattr(P, "labels")):
        raise ValueError(f"{loss!r} is for labels, but this law has real outputs.")
    bayes, (X, y) = P.bayes_predictor(loss), P.sample(201, rng=0)
    v = span.through(np.nan_to_num(bayes(span.nodes), posinf=0, neginf=0))

    def risks(v: Array) -> Array:
        if (values := span.scores(v).risks_together(loss, P, fine=True)) is None:
            raise NotImplementedError(NO_METHOD.format(f"inputs of rank {P.inputs.rank}"))
        return values

    guess, size = span.scores(v)(X)[0], np.abs(y).max()
    misfit = np.abs(bayes(X) - guess).max()
    # Two polynomials that agree at so many points are the same.
    if not len(v) or (misfit <= 1e-13 * size and as_rule(bayes).affine(P.dim)):
        return span.scores(v)[0]
    if misfit <= (1e-13 if loss.is_square else 1e-6) * size:
        # The class seems to hold the Bayes predictor, and the Bayes risk can confirm that.
        least, rounding = (
            P.bayes_risk(loss),
            np.ptp(loss.phi(size * np.array([-1e-13, 0, 1e-13]))),
        )
        if risks(v)[0] - (least - least.error) <= 1e-7 * abs(least) + rounding:
            return span.scores(v)[0]
    if loss.is_square:  # R(v) is the squared distance from the answer, plus a constant
        steps = np.sqrt(risks(v)[0] + 1e-200) * np.eye(len(v))
        behind, ahead = risks(np.vstack([v - steps, v + steps])).reshape(2, -1)
        return span.scores(v + (behind - ahead) / (4 * steps[0, 0]))[0]
    if loss.is_residual:  # R bends on the scale of the residuals
        unit = np.median(np.abs(y - guess)) + 1e-3 * np.abs(y - guess).mean() or 1.0
        return span.scores(v + unit * verified(lambda u: risks(v + unit * u), 0 * v))[0]
    # The hinge's minimum can be the corner where every score is ±1, which steps only approach.
    corners = np.outer([1, -1], span.through(np.ones(len(span.nodes))))
    if loss.dual and convex_search.is_minimum(
        risks, corner := corners[risks(corners).argmin()]
    ):
        return span.scores(corner)[0]
    return span.scores(verified(unless_separated(risks, fades=loss.fades), 0 * v))[0]


def verified(risks: convex_search.Values, start: Array) -> Array:
    """The minimiser of a convex risk."""
    v = convex_search.descend(risks, start)
    if not convex_search.is_minimum(risks, v):
        raise ConvergenceError(
            "The search for the best in class ended at a score that cannot be verified as the "
            "best. The class may nearly separate the labels, or its scores may grow so fast "
            "that their risk is infinite. Lower the degree, or use erm on a large sample."
        )
    return v


def unless_separated(risks: convex_search.Values, *, fades: bool) -> convex_search.Values:
    """The same risks, but a search is stopped once vast scores have almost no risk."""

    def watched(v: Array) -> Array:
        values = risks(v)
        vast = np.linalg.norm(v[0]) > 1e4 and values[0] < 1e-3 * risks(0 * v[:1])[0]
        if (vast and values[0] > 0) or (fades and values[0] < 1e-30):
            raise NoMinimiserError(
                "No score in this class minimises the risk: the class separates the labels of "
                "this law, or very nearly, so the risk keeps falling as the score is scaled up."
            )
        return values

    return watched

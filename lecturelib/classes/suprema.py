"""The uniform deviation over regions of the line, and over half-spaces through projections."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from lecturelib._numerics.runs import suffix_sums
from lecturelib._support.checks import Array
from lecturelib.classes.classifiers import gains
from lecturelib.classes.hypothesis import Search
from lecturelib.classes.turning_points import gain_above, stretches
from lecturelib.laws import ClassificationLaw
from lecturelib.losses import Loss
from lecturelib.predictors import Constant
from lecturelib.risks import risk

DIRECTIONS = 180  # of the half-spaces that a lower estimate tries
#: Each gives the largest sum that one kind of region collects from consecutive pieces of a
#: line. It is given the sum to the right of each boundary.
Sums: TypeAlias = Sequence[Callable[[Array], Array]]
RIGHT: Sums = [lambda tails: tails.max(axis=-1)]
EITHER_SIDE: Sums = [*RIGHT, lambda tails: tails[..., 0] - tails.min(axis=-1)]
BETWEEN: Sums = [lambda tails: (np.maximum.accumulate(tails, axis=-1) - tails).max(axis=-1)]


def _scan(sums: Sums, start: Array, atoms: Array, above: Array) -> Array:
    """The suprema over regions made of consecutive pieces of a line.

    ``start`` is R − Rₙ for the constant −1. Turning a region positive adds the sample's gain
    there, given by ``atoms`` at sorted points, and subtracts the true gain, of which
    ``above`` holds what lies beyond −∞, each point and ∞. The pieces alternate between gaps
    and points, so a boundary can stop just short of a point or just past it.
    """
    sample = suffix_sums(atoms)
    tails = np.empty((*sample.shape[:-1], 2 * sample.shape[-1]))
    tails[..., ::2], tails[..., 1::2] = sample - above[..., :-1], sample - above[..., 1:]
    return np.asarray(np.max([[f(tails) + start, f(-tails) - start] for f in sums], axis=0))


def on_line(sums: Sums, loss: Loss, P: ClassificationLaw) -> Search:
    """The exact suprema over regions of the line."""
    # Between sample points, R is extreme only where the Bayes classifier changes its label.
    cuts, saved = stretches(loss, P)[0], gains(loss)
    never, costs = risk(Constant(-1), loss, P), loss(P.labels, -1)

    def suprema(X: Array, y: Array) -> Array:
        x = np.hstack([X[:, :, 0], np.tile(cuts, (len(X), 1))])
        atoms = np.hstack([(saved / y.shape[1]).take(y > 0), np.zeros((len(X), len(cuts)))])
        order = np.argsort(x, axis=1) + x.shape[1] * np.arange(len(x))[:, None]
        x, atoms = x.take(order), atoms.take(order)
        start = never - costs[0] - (costs[1] - costs[0]) * (y > 0).mean(axis=1)
        return _scan(sums, start, atoms[:, 1:-1], gain_above(loss, P, x))

    return suprema


def directions(P: ClassificationLaw) -> Array:
    """Normals that spread evenly once the inputs are whitened; on the line, just one."""
    if P.dim == 1:
        return np.ones((1, 1))
    angles = np.linspace(0, np.pi, DIRECTIONS, endpoint=False)
    spread = np.column_stack([np.cos(angles), np.sin(angles)])
    if P.dim > 2:
        spread = np.random.default_rng(0).standard_normal((DIRECTIONS, P.dim))
    return np.asarray(spread @ np.linalg.pinv(P.inputs.factors[0]))


def projected(sums: Sums, loss: Loss, P: ClassificationLaw) -> Search:
    """Lower estimates of the suprema over half-spaces, from some of their directions."""
    normals, saved = directions(P), gains(loss)
    if P.halfspace_mass(normals, np.zeros(len(normals))) is None:
        raise NotImplementedError(
            "The uniform deviation of half-spaces needs their risks in closed form, as "
            "GaussianClasses has them. For other laws, use a FiniteClass of half-spaces."
        )
    never = risk(Constant(-1), loss, P)
    whole = never - risk(Constant(1), loss, P)

    def one(X: Array, y: Array) -> Array:
        scores = normals @ X.T
        order = np.argsort(scores, axis=1)
        mass = P.halfspace_mass(normals[:, None], -np.take_along_axis(scores, order, 1))
        above = np.pad(np.asarray(mass) @ saved, [(0, 0), (1, 1)])
        above[:, 0] = whole
        atoms = saved[(y > 0) * 1][order] / len(y)
        start = np.asarray(never - loss(y, -1).mean())
        return np.asarray(_scan(sums, start, atoms, above).max(axis=1))

    return lambda X, y: np.array([one(*sample) for sample in zip(X, y, strict=True)]).T

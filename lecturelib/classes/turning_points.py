"""Where on the line it pays to predict +1, under a known law."""

import numpy as np

from lecturelib._support.checks import Array
from lecturelib.classes.classifiers import gains
from lecturelib.laws import ClassificationLaw
from lecturelib.losses import Loss

PROBES = 2**14  # per component of the input law; a narrower stretch shows only by its edges


def turning_points(loss: Loss, P: ClassificationLaw) -> Array:
    """The points where the Bayes classifier changes its label, in order."""

    def pays(x: Array) -> Array:
        return np.asarray(P.posterior(x) @ saved >= 0)

    inputs, saved = P.inputs, gains(loss)
    u = np.linspace(*((-12, 12) if inputs.gaussian else (0, 1)), PROBES)
    x = (inputs.shifts + inputs.factors[:, 0] * u).ravel()
    edges = P.edges()[(P.edges() > x.min()) & (P.edges() < x.max())]
    beside = np.nextafter(edges, [[-np.inf], [np.inf]]).ravel()  # a known jump needs no search
    x = np.sort(np.concatenate([x, edges, beside]))
    labels = pays(x)
    changes = np.flatnonzero(labels[1:] != labels[:-1])
    low, high = x[changes], x[changes + 1]
    for _ in range(10):  # each round narrows a change 64 times
        if (np.nextafter(low, high) == high).all():
            break
        grid = np.linspace(low, high, 65, axis=1)
        after = pays(grid.ravel()).reshape(grid.shape) != labels[changes, None]
        after[:, 0], after[:, -1] = False, True
        low, high = grid[np.arange(len(grid)), after.argmax(axis=1) - [[1], [0]]]
    return np.asarray(high)


def gain_above(loss: Loss, P: ClassificationLaw, cuts: Array) -> Array:
    """The risk saved by predicting +1 in place of −1 on [t, ∞), for each cut t."""
    saved, ends = gains(loss), cuts.reshape(-1, 1)
    mass = P.box_mass(ends, np.array([np.inf]))
    if mass is not None:
        return np.asarray(mass @ saved).reshape(cuts.shape)

    def integral(ends: Array) -> Array:
        def gain(which: Array, X: Array) -> Array:
            return np.asarray((X[:, 0] >= ends[which, 0]) * (P.posterior(X) @ saved))

        kinks = np.hstack([ends, np.tile(P.edges(), (len(ends), 1))])
        return P.inputs.means(gain, len(ends), kinks, P.borders)[0]

    parts = np.array_split(ends, -(-len(ends) // 2000))
    return np.concatenate([integral(part) for part in parts]).reshape(cuts.shape)


def stretches(loss: Loss, P: ClassificationLaw) -> tuple[Array, Array]:
    """Cut the line at the turning points. Return the cuts and the gain between each two."""
    cuts = np.concatenate([[-np.inf], turning_points(loss, P), [np.inf]])
    return cuts, -np.diff(gain_above(loss, P, cuts))

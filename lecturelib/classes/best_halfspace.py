"""The half-space of least true risk."""

import numpy as np
import scipy

from lecturelib._support.checks import Array
from lecturelib.classes.classifiers import gains
from lecturelib.classes.turning_points import stretches
from lecturelib.laws import ClassificationLaw
from lecturelib.losses import Loss
from lecturelib.predictors import Constant, HalfSpace, Threshold
from lecturelib.risks import risk


def from_box(h: Threshold) -> HalfSpace:
    """A threshold as a half-line."""
    if np.isinf(h.threshold):
        return HalfSpace([0.0], -np.sign(h.threshold))
    return HalfSpace([1.0], 0.0 - h.threshold)


def best_halfspace(loss: Loss, P: ClassificationLaw, intercept: bool) -> HalfSpace:
    """The Bayes classifier if it is in the class, else the outcome of a search."""
    gains(loss)  # refuses a loss for scores
    bayes = P.bayes_predictor(loss)
    if isinstance(bayes, Constant):
        bayes = HalfSpace(np.zeros(P.dim), bayes.value)
    if isinstance(bayes, HalfSpace) and (
        intercept or (bayes.coef.any() and not bayes.intercept)
    ):
        return bayes
    if P.dim == 1:
        cuts = stretches(loss, P)[0] if intercept else np.zeros(1)
        rising = [from_box(Threshold(float(cut))) for cut in cuts]
        options = rising + [HalfSpace(0.0 - h.coef, 0.0 - h.intercept) for h in rising]
    elif (
        P.dim == 2
        and P.inputs.gaussian
        and P.halfspace_mass(np.ones(2), np.ones(())) is not None
    ):
        options = [_search_plane(loss, P, intercept)]
        options += [HalfSpace([0.0, 0.0], label) for label in (1, -1) if intercept]
    else:
        raise NotImplementedError(
            "The best half-space is known on the line, for Gaussian classes in the plane, and "
            "wherever the Bayes classifier is a half-space. For other laws, use a FiniteClass."
        )
    return min(options, key=lambda h: risk(h, loss, P))


def _search_plane(loss: Loss, P: ClassificationLaw, intercept: bool) -> HalfSpace:
    """Scan angles and offsets, where the risk has a closed form, and polish the best."""
    weights, means, roots = P.inputs.weights, P.inputs.shifts, P.inputs.factors
    centre = weights @ means if intercept else np.zeros(2)
    offsets = (means - centre)[:, :, None]
    second = np.einsum("k,kij->ij", weights, roots @ roots.mT + offsets * offsets.mT)
    white = np.linalg.inv(np.linalg.cholesky(second))

    def line(point: Array) -> tuple[Array, Array]:
        coef = np.stack([np.cos(point[0]), np.sin(point[0])], axis=-1) @ white
        return coef, np.asarray(intercept * point[1] - coef @ centre)

    def value(point: Array) -> Array:
        return P.risk_of_region(loss, np.asarray(P.halfspace_mass(*line(point))))

    grid = np.array(np.meshgrid(np.linspace(0, 2 * np.pi, 361), np.linspace(-8, 8, 321)))
    start = grid.reshape(2, -1)[:, value(grid).argmin()]
    simplex = start + 0.02 * np.eye(3, 2, -1)
    options = {"xatol": 1e-9, "fatol": 1e-15, "initial_simplex": simplex, "maxiter": 2000}
    found = scipy.optimize.minimize(value, start, method="Nelder-Mead", options=options)
    coef, offset = line(found.x)
    return HalfSpace(coef, float(offset))

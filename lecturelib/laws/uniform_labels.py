"""Labels on uniform inputs: a noisy rule, or a curve of probabilities."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._numerics import quadrature, regions
from lecturelib._support.checks import Array, as_floats, as_inputs, require_signs
from lecturelib.laws.classification import SIGNS, ClassificationLaw
from lecturelib.laws.inputs import Inputs
from lecturelib.laws.law import almost_everywhere
from lecturelib.losses import Loss, ScalarLoss
from lecturelib.losses.loss import Means
from lecturelib.predictors import Constant, Predictor, as_rule


@dataclass(frozen=True)
class NoisyLabels(ClassificationLaw):
    """Uniform X, labelled by a classifier ``rule`` and flipped with probability ``flip``.

    X lies in ``interval``, or in the cube with that side if the rule has more dimensions.
    For flip ≤ ½ the rule is the Bayes classifier, and the Bayes risk is ``flip``.

    >>> from lecturelib import Interval
    >>> NoisyLabels(Interval(0.3, 0.7), flip=0.1).eta([0.2, 0.5]).tolist()
    [0.1, 0.9]
    """

    rule: Predictor
    flip: float
    interval: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        if not 0 <= self.flip <= 1:
            raise ValueError(f"flip is a probability, between 0 and 1; got {self.flip!r}.")
        self.posterior(self.inputs.shifts)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.uniform(self.interval, getattr(self.rule, "dim", None) or 1)

    @property
    def trusted(self) -> bool:
        return as_rule(self.rule).trusted

    @property
    def _table(self) -> Array:
        """The chance of each label, in a row for each output of the rule."""
        return np.array([[1.0 - self.flip, self.flip], [self.flip, 1.0 - self.flip]])

    @property
    def hides_steps(self) -> bool:
        return not self.trusted

    def edges(self) -> Array:
        return as_rule(self.rule).edges()

    def borders(self, X: Array, loss: Loss | None = None) -> Array:
        return as_rule(self.rule).borders(X)

    def posterior(self, X: ArrayLike) -> Array:
        clean = almost_everywhere(self.rule, as_inputs(X, self.dim), signs=True)
        require_signs(clean, "The rule's output")
        return np.asarray(self._table.take(clean > 0, axis=0))

    @cached_property
    def _region(self) -> regions.Region | None:
        """Where the rule says +1, in units that make the inputs fill the unit cube."""
        region = as_rule(self.rule).region(self.dim)
        return region and regions.Region(*self._in_units(region.coef, region.intercept))

    def _in_units(self, coef: Array, intercept: Array) -> tuple[Array, Array]:
        low, high = self.interval
        return coef * (high - low), intercept + low * coef.sum(axis=-1)

    @cached_property
    def _polygons(self) -> tuple[Array, Array] | None:
        """The unit square, and the part of it where the rule says +1."""
        square = regions.rectangle(np.zeros(2), np.ones(2))
        return (square, self._region.cut(square)) if self._region and self.dim == 2 else None

    def _joint(self, whole: Array, inside: Array) -> Array:
        """The masses of the labels on a set, from its volume and that of its positive part."""
        parts = np.stack([np.maximum(whole - inside, 0.0), inside])
        return np.asarray((self._table @ parts.reshape(2, -1)).T.reshape(*parts.shape[1:], 2))

    def box_mass(self, lower: Array, upper: Array) -> Array | None:
        def volume(lower: Array, upper: Array) -> Any:
            return np.maximum(upper - lower, 0.0).prod(axis=-1)

        low, high = self.interval
        lower, upper = (
            (np.clip(end, low, high) - low) / (high - low) for end in (lower, upper)
        )
        if self._region and (corners := self._region.corners):
            inside = volume(np.maximum(lower, corners[0]), np.minimum(upper, corners[1]))
        elif self._region and self.dim == 2:
            inside = regions.area(self._region.cut(regions.rectangle(lower, upper)))
        else:
            return None
        return self._joint(volume(lower, upper), inside)

    def halfspace_mass(self, coef: Array, intercept: Array) -> Array | None:
        if self._polygons is None:
            return super().halfspace_mass(coef, intercept)
        line = self._in_units(coef, intercept)
        return self._joint(*(regions.area(regions.clip(p, *line)) for p in self._polygons))

    def affine_risks(self, loss: Loss, coef: Array, intercept: Array) -> Means | None:
        if not (self._region and self._polygons) or not isinstance(loss, ScalarLoss):
            return None
        coef, intercept = self._in_units(coef, intercept)
        square, positive = self._polygons
        values, errors = np.zeros((2, len(coef)))
        parts = [(1, positive)] + [(-1, rest.cut(square)) for rest in self._region.complement()]
        for clean, polygon in parts:
            scores = coef @ polygon.T + intercept[:, None]
            for label, chance in ((clean, 1 - self.flip), (-clean, self.flip)):
                t, areas = loss.argument(np.array(label), scores), chance * regions.fan(polygon)
                part, doubt = quadrature.over_polygon(loss.phi, t, areas, loss.kinks)
                values, errors = values + part, errors + doubt
        return values, errors, "quadrature"

    def bayes_predictor(self, loss: Loss) -> Predictor:
        if loss.is_for_labels:
            outside, inside = loss.best_prediction(SIGNS, self._table)
            if outside <= inside:
                return self.rule if outside < inside else Constant(int(inside))
        return super().bayes_predictor(loss)


@dataclass(frozen=True)
class LabelCurve(ClassificationLaw):
    """Uniform X on an interval, with P(Y = +1 given X = x) = ``probability(x)``.

    The function receives a flat array.

    >>> LabelCurve(lambda x: x**2).eta([0.5]).tolist()
    [0.25]
    """

    probability: Callable[[Array], ArrayLike]
    interval: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        self.posterior(self.inputs.shifts)

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.uniform(self.interval)

    def posterior(self, X: ArrayLike) -> Array:
        x = as_inputs(X, 1)[:, 0]
        eta = np.broadcast_to(as_floats(self.probability(x.copy()), "probability(x)"), x.shape)
        if eta.min() < 0 or eta.max() > 1:
            raise ValueError("probability(x) must lie between 0 and 1.")
        return np.column_stack([1 - eta, eta])

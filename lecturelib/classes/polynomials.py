"""The class of polynomials of one variable."""

from dataclasses import dataclass, replace

import numpy as np

from lecturelib._numerics.design import Design
from lecturelib._numerics.stacks import EPSILON
from lecturelib._support.checks import Array, as_count, set_fields
from lecturelib.classes.best_score import require_known
from lecturelib.classes.classifiers import two_class_law
from lecturelib.classes.finite import FiniteClass
from lecturelib.classes.linear import Linear
from lecturelib.classes.newton_form import Polynomial, PolynomialFits, to_powers
from lecturelib.classes.scores import ScoreClass
from lecturelib.classes.turning_points import turning_points
from lecturelib.laws import Law, RegressionLaw
from lecturelib.losses import Loss
from lecturelib.predictors import Constant, Predictor

MAX_DEGREE = 500  # the coefficients outgrow floats at about this degree, even on [−1, 1]


@dataclass(frozen=True)
class Polynomials(ScoreClass[Polynomial]):
    """The polynomials of at most this degree. Ridge acts on ``coef[1:]``.

    `ScoreClass` says how ties are broken. Ridge and the least norm look at powers of x, which
    are nearly collinear far from zero. There, at a high degree, the fitted values stay
    accurate but the smallest of the penalised coefficients do not: centre x to read them.

    >>> import lecturelib as ll
    >>> ll.erm(Polynomials(2), ll.SquareLoss(), [1, 2, 3], [6, 17, 34])
    Polynomial(coef=[1, 2, 3])
    """

    degree: int

    def __post_init__(self) -> None:
        set_fields(self, degree=as_count(self.degree, "degree", minimum=0))
        if self.degree > MAX_DEGREE:
            raise ValueError(f"degree must be at most {MAX_DEGREE}; got {self.degree}.")

    @property
    def order(self) -> int:
        return self.degree

    @property
    def family(self) -> object:
        return type(self)

    def size(self, dim: int) -> int:
        return self.degree + 1

    def best(self, loss: Loss, P: Law) -> Polynomial:
        if self.degree > (most := require_known(P).highest_power(loss)):
            return replace(self, degree=int(most)).best(loss, P)
        return super().best(loss, P)

    def best_sign(self, loss: Loss, P: Law) -> Predictor:
        if self.degree == 0:
            return FiniteClass([Constant(1), Constant(-1)]).best(loss, P)
        if self.degree == 1:
            return Linear().best_sign(loss, P)
        changes = len(turning_points(loss, two_class_law(P, 1)))
        if changes <= self.degree:  # some polynomial has a root at each of them
            return P.bayes_predictor(loss)
        raise NotImplementedError(
            f"The best sign of {self!r} is not known for this law, whose Bayes classifier "
            f"changes its label {changes} times. It is for the degrees 0, 1, and {changes} or "
            "more."
        )

    def is_unstable(self, P: Law, n: int) -> bool:
        """All n inputs lie within ε with a chance like ε^(n − 1), at a risk like ε^(−2p).

        That is too rare for a short run to show, so the third moment must be finite too.
        """
        return isinstance(P, RegressionLaw) and P.is_noisy and 1 < n <= 6 * self.degree + 1

    def design(self, X: Array) -> Design[PolynomialFits]:
        """Newton's basis on Leja points: each node is where the last function is largest.

        Every function is then at most 1 on the sample, is 1 at its own node and is 0 at the
        earlier ones. That keeps them independent however unevenly the inputs are spread.
        """
        x = _single_input(X)
        (count, n), samples = x.shape, np.arange(len(x))
        features = np.ones((count, self.degree + 1, n))
        nodes, scales = np.ones((2, count, self.degree + 1))
        nodes[:, 0] = x[samples, np.abs(x).argmin(axis=1)]
        for j in range(self.degree):
            product = np.subtract(x, nodes[:, j, None], out=features[:, j + 1])
            product *= features[:, j]
            peak = np.abs(product).argmax(axis=1)
            node, scale = x[samples, peak], product[samples, peak]
            # Once the distinct inputs are used up, all further functions vanish on the sample.
            distance = np.abs(node[:, None] - nodes[:, : j + 1]).min(axis=1)
            new = (distance > 4 * EPSILON * np.abs(node)) & (scale != 0)
            nodes[:, j + 1], scales[:, j] = node * new, np.where(new, scale, 1.0)
            product *= (new / scales[:, j])[:, None]
        return _design(features, nodes[:, :-1], scales[:, :-1])

    def plain_design(self, X: Array) -> Design[PolynomialFits]:
        powers = _single_input(X)[:, None] ** np.arange(self.degree + 1)[:, None]
        ones = np.ones((len(X), self.degree))
        return _design(powers, 0 * ones, ones)


def _single_input(X: Array) -> Array:
    if X.shape[2] != 1:
        raise ValueError(
            f"Polynomials take one input, but X has {X.shape[2]} columns. "
            "Use Linear() on columns that hold the powers and products you want."
        )
    return X[:, :, 0]


def _design(features: Array, nodes: Array, scales: Array) -> Design[PolynomialFits]:
    with np.errstate(over="ignore", invalid="ignore"):
        penalised = to_powers(nodes, scales)
    if not np.abs(penalised).max() < 1e150:
        raise ValueError(
            f"On these inputs, the coefficients of degree {nodes.shape[1]} are too large for "
            "floats. Lower the degree, or rescale x to about the interval from -1 to 1."
        )
    penalised[:, 0] = 0.0

    def build(weights: Array) -> PolynomialFits:
        shape = (len(weights), weights.shape[1] - 1)
        basis = (np.broadcast_to(part[:, : shape[1]], shape) for part in (nodes, scales))
        return PolynomialFits(weights, *basis)

    return Design(features, penalised, np.zeros(features.shape[:2]), build)

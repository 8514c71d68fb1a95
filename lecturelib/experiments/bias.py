"""Expected square risk = noise + squared bias + variance."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from lecturelib._support.batches import Batch
from lecturelib._support.checks import Array, Seed, as_count, as_floats, as_generator, as_inputs
from lecturelib._support.tables import table
from lecturelib.estimate import Estimate
from lecturelib.experiments.excess import gap
from lecturelib.experiments.moments import Moments
from lecturelib.experiments.nodes import Nodes, exact_nodes, resolution, scattered_nodes, stake
from lecturelib.experiments.outcomes import ExperimentResult, Results, as_offered, setting
from lecturelib.experiments.repeats import UNRELIABLE, Repeats
from lecturelib.experiments.sampling import sample_blocks
from lecturelib.laws import KnownLaw
from lecturelib.learners.adapter import LearnerLike, as_learners, listed
from lecturelib.learners.learner import fit_all
from lecturelib.losses import SquareLoss
from lecturelib.risks import bayes_predictor, bayes_risk

if TYPE_CHECKING:
    from lecturelib.figures import Figure

KEPT = 30  # fits whose curves are kept for drawing


@dataclass(frozen=True, eq=False)
class Curves:
    """The pointwise decomposition at m inputs ``X``. Each other field has shape ``(m,)``."""

    X: Array
    #: h*(x), the conditional mean.
    bayes: Array
    #: The mean of the fits.
    mean: Array
    squared_bias: Array
    variance: Array
    #: The first 30 fits, one per row.
    fits: Array


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance(ExperimentResult):
    """The three terms of E R(ĥₙ), integrated over X.

    Both random terms are estimated without bias, so a squared bias that is truly zero can
    come out slightly negative, within its error.
    """

    #: R* = E Var(Y given X).
    noise: Estimate
    #: E (h̄(X) − h*(X))², where h̄(x) = E ĥₙ(x).
    squared_bias: Estimate
    #: E Var ĥₙ(X).
    variance: Estimate
    #: R(ĥₙ) − R*, per repeat. Its mean is the squared bias plus the variance.
    excess: Repeats
    #: The pointwise terms, if ``at`` was given.
    curves: Curves | None

    @property
    def risk(self) -> Repeats:
        """R(ĥₙ), per repeat."""
        excess, slack = self.excess, self.noise.error
        return Repeats(
            excess.values + self.noise,
            "risk",
            heavy=excess.heavy,
            stake=excess.stake,
            error=excess.error + slack,
            errors=np.full(len(excess), slack) + excess.error_at(excess.values),
        )

    @property
    def reliable(self) -> bool:
        """Whether the means can be trusted, which they cannot under a heavy tail."""
        return self.variance.reliable

    def summary(self) -> dict[str, float | str]:
        """The two random terms, and the median risk."""
        terms = {"squared bias": self.squared_bias, "variance": self.variance}
        return {**terms, "median risk": self.risk.shown(0.5)}

    def notes(self) -> list[str]:
        """What a reader of the terms must be told."""
        return [] if self.reliable else self.excess.notes() or [UNRELIABLE]

    def __repr__(self) -> str:
        rows: list[tuple[str, dict[str, float | str]]] = [
            ("noise", {"mean": self.noise}),
            ("squared bias", {"mean": self.squared_bias}),
            ("variance", {"mean": self.variance}),
            ("risk", self.risk.summary()),
        ]
        return table(f"{self.name}, {setting(self.n, self.repeats)}", rows, self.notes())

    def plot(self) -> "Figure":
        """The fan of fits if there are curves on the line, and otherwise the three terms."""
        from lecturelib.figures.plots import distributions, fan, three_terms

        if self.curves is not None and self.curves.X.shape[1] == 1:
            return fan(self.curves, self.notes())
        if not self.reliable:
            return distributions([self.excess])
        return three_terms(self.noise, self.squared_bias, self.variance)


@overload
def bias_variance(H: LearnerLike, P: KnownLaw, **options: Any) -> BiasVariance: ...
@overload
def bias_variance(
    H: Sequence[LearnerLike], P: KnownLaw, **options: Any
) -> Results[BiasVariance]: ...
def bias_variance(  # type: ignore[misc]
    H: Any,
    P: KnownLaw,
    *,
    n: int | None = None,
    repeats: int,
    rng: Seed,
    ridge: float = 0.0,
    at: ArrayLike | None = None,
    design: ArrayLike | None = None,
) -> BiasVariance | Results[BiasVariance]:
    """Split the expected square risk of a learner: noise + squared bias + variance.

    ``H`` is a learner, an unfitted scikit-learn regressor, a function from ``(X, y)`` to a
    predictor, or a class, which stands for least squares with this ``ridge``. It is fitted to
    ``repeats`` samples of size n. A list gives a list of results, from the same samples.

    Give inputs ``at`` to get the pointwise terms there, and a few fits, in ``curves``.
    Give a ``design`` in place of n to keep these inputs fixed, redraw only the noise, and
    average the terms over the design's own points.

    For `Linear` and `Polynomials` the integral over X is exact. For other learners it uses a
    few thousand Sobol points, whose error is counted in that of the results.

    >>> import lecturelib as ll
    >>> P = ll.NoisyCurve(lambda x: np.sin(np.pi * x), noise=0.3)
    >>> bias_variance(ll.Polynomials(1), P, n=50, repeats=1000, rng=0)
    Polynomials(degree=1), 1000 samples of size n = 50
                               mean    10%  median    90%
    noise                      0.09
    squared bias  0.19608 ± 0.00018
    variance        0.0133 ± 0.0017
    risk            0.2994 ± 0.0019  0.288   0.295  0.317
    """
    if not isinstance(P, KnownLaw):
        raise TypeError(
            "The bias is measured from the conditional mean, so the second argument is a "
            f"law that knows it, such as NoisyCurve or NoisyLinear; got {type(P).__name__}."
        )
    offered, loss, repeats = listed(H), SquareLoss(), as_count(repeats, "repeats", minimum=2)
    learners, noise = as_learners(offered, loss, rng, ridge=ridge), bayes_risk(loss, P)
    fixed = None if design is None else as_inputs(design, P.dim)
    if fixed is not None and n not in (None, len(fixed)):
        raise ValueError(f"The design has {len(fixed)} rows, but n is {n}. Leave n out.")
    size = as_count(n, "n") if fixed is None else len(fixed)
    most = min(learner.stack_size for learner in learners)
    blocks = sample_blocks(P, size, repeats, rng, "Bias and variance", most=most, design=fixed)

    if fixed is not None:
        target = bayes_predictor(loss, P)(fixed)
        noise = Estimate(P.conditional_risk(loss, fixed, target).mean(), "closed form")
        nodes = [Nodes(fixed, np.full(size, 1 / size), target, noise)] * len(learners)
    else:
        exact = exact_nodes(learners, loss, P)
        points = 256 if P.inputs.rank == 1 else 512
        rough = (
            exact[0]
            if all(exact)
            else scattered_nodes(P, as_generator(rng).spawn(1)[0], points)
        )
        assert rough is not None
        nodes = [each or rough for each in exact]
    grid, floor = None if at is None else as_inputs(at, P.dim), resolution(loss, P)
    price = stake(loss, P)
    tallies = [_Tally(each, grid, repeats, floor) for each in nodes]
    for X, y in blocks:
        for tally, fits in zip(tallies, fit_all(learners, X, y), strict=True):
            tally.add(fits)

    bayes, results = None if grid is None else bayes_predictor(loss, P)(grid), []
    for each, learner, tally in zip(offered, learners, tallies, strict=True):
        terms = tally.terms(
            noise, learner.has_heavy_tail(loss, P, size if fixed is None else None), price
        )
        results.append(BiasVariance(each, size, repeats, noise, *terms, tally.curves(bayes)))
    return as_offered(H, results, f"Means over {setting(size, repeats)}")


class _Tally:
    """What is remembered of one learner's fits, as the blocks go by."""

    def __init__(self, nodes: Nodes, grid: Array | None, repeats: int, floor: float) -> None:
        self.nodes, self.grid, self.floor = nodes, grid, floor
        self.at_nodes = Moments(nodes.weights, repeats)
        self.at_grid = Moments(np.zeros(0 if grid is None else len(grid)), repeats)
        self.distances: list[Array] = []
        self.errors: list[Array] = []
        self.kept: list[Array] = []

    def add(self, batch: Batch[Any]) -> None:
        values = as_floats(batch(self.nodes.X), "A fit's prediction")
        if values.ndim != 2:
            raise ValueError("A regressor must predict one number per input, not a table.")
        errors = values - self.nodes.target
        squares = errors**2
        distances = squares @ self.nodes.weights
        exact = distances <= self.floor  # but for rounding
        errors[exact], distances[exact] = 0.0, 0.0
        self.at_nodes.add(errors)
        self.distances.append(distances)
        self.errors.append(4 * self.nodes.error(squares))
        if self.grid is not None:
            values = batch(self.grid)
            self.at_grid.add(values)
            self.kept.extend(values[: KEPT - len(self.kept)].copy())

    def terms(
        self, noise: Estimate, heavy: bool, stake: float
    ) -> tuple[Estimate, Estimate, Repeats]:
        nodes, pointwise = self.nodes, self.at_nodes.terms()
        offset, of_rule = float(gap(nodes.least, noise, self.floor)), nodes.error(pointwise)
        values, slack = offset + np.concatenate(self.distances), nodes.least.error
        error, each = slack + 4 * of_rule.sum(), slack + np.concatenate(self.errors)
        excess = Repeats(values, "excess", heavy=heavy, stake=stake, error=error, errors=each)
        # Both terms inherit the skew and the tail of the risk, and so its width of margin.
        mean = Repeats(values, heavy=heavy, stake=stake).mean()
        varies = mean.reliable and mean.standard_error > 1e-12 * abs(mean)
        width = mean.error / mean.standard_error if varies else np.inf
        errors = np.hypot(self.at_nodes.standard_errors(), of_rule)
        squared_bias, variance = (
            Estimate(
                value,
                "Monte Carlo",
                slack + (width * error if varies and error else mean.error + 4 * error),
                error,
            )
            for value, error in zip(
                pointwise @ nodes.weights + [offset, 0], errors, strict=True
            )
        )
        return squared_bias, variance, excess

    def curves(self, bayes: Array | None) -> Curves | None:
        if self.grid is None or bayes is None:
            return None
        mean, variance = self.at_grid.mean, self.at_grid.terms()[1]
        squared_bias = (mean - bayes) ** 2 - variance / self.at_grid.seen
        return Curves(self.grid, bayes, mean, squared_bias, variance, np.array(self.kept))

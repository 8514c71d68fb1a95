"""The true risk, the empirical risk and the Bayes risk."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from lecturelib._support.checks import as_sample, in_order
from lecturelib.estimate import Estimate
from lecturelib.laws import Law
from lecturelib.losses import Loss
from lecturelib.predictors import Predictor, Rule, predictions, require_suitable
from lecturelib.predictors.probabilities import mean_log_loss

PROBES = 256  # inputs at which a plain function shows what kind of prediction it makes


def risk(h: Any, loss: Loss, P: Law) -> Estimate:
    """The true risk R(h) = E ℓ(Y, h(X)) = E r(X, h(X)), where r is the conditional risk.

    ``h`` is any function from ``(n, d)`` inputs to predictions, or a fitted scikit-learn
    estimator, whose ``predict``, ``decision_function`` or ``predict_proba`` is chosen to suit
    the loss. The law takes the expectation (see ``P.risk??``): by a closed form where there
    is one, else by quadrature in one or two dimensions, else by seeded Monte Carlo. The
    result tells its ``method`` and its ``error``.

    >>> import lecturelib as ll
    >>> risk(ll.Threshold(0.5), ll.ZeroOneLoss(), ll.GaussianClasses([[-1.0], [1.0]]))
    0.187672 (closed form)
    """
    _require(loss, P)
    return checked_mean(h, loss, P, lambda rule: P.risk(rule, loss))


def checked_mean(h: Any, loss: Loss, P: Law, mean: Callable[[Rule], Estimate]) -> Estimate:
    """Take the ``mean`` loss of a predictor under a law, unless the loss would misread it."""
    rule = require_suitable(h, loss)
    rule.check(loss, lambda: as_sample(*P.sample(PROBES, rng=0)))
    return mean_log_loss(rule, mean) if loss.is_log else mean(rule)


def empirical_risk(h: Any, loss: Loss, X: ArrayLike, y: ArrayLike) -> float:
    """The empirical risk Rₙ(h) = (1/n) Σᵢ ℓ(yᵢ, h(xᵢ)), for any predictor that `risk` takes.

    If h was fitted to a data frame, the columns of a frame X are matched by name.

    >>> import lecturelib as ll
    >>> empirical_risk(ll.Constant(1.0), ll.SquareLoss(), [0.1, 0.2], [1.0, 4.0])
    4.5
    """
    _require(loss)
    rule = require_suitable(h, loss)
    inputs, outputs = as_sample(in_order(X, rule.columns), y)
    some = slice(None, None, len(inputs) // PROBES + 1)
    rule.check(loss, lambda: (inputs[some], outputs[some]))
    if rule.output == "labels" and rule.region(inputs.shape[1]) is not None:
        # A half-space or a box may predict only +1, and then the labels 0 and 1 would pass.
        loss(outputs, -1)

    def mean(rule: Rule) -> Estimate:
        return Estimate(loss(outputs, predictions(rule, inputs)).mean(), "enumeration")

    return float(mean_log_loss(rule, mean) if loss.is_log else mean(rule))


def bayes_predictor(loss: Loss, P: Law) -> Predictor:
    """The predictor h* that minimises the conditional risk at every x. Ties go to +1.

    >>> import lecturelib as ll
    >>> bayes_predictor(ll.CostLoss(miss=5, false_alarm=1), ll.GaussianClasses([[-1.0], [1.0]]))
    Threshold(-0.804719)
    """
    _require(loss, P)
    return P.bayes_predictor(loss)


def bayes_risk(loss: Loss, P: Law) -> Estimate:
    """The Bayes risk R* = R(h*), which no predictor can beat.

    >>> import lecturelib as ll
    >>> bayes_risk(ll.ZeroOneLoss(), ll.GaussianClasses([[-1.0], [1.0]]))
    0.158655 (closed form)
    """
    _require(loss, P)
    return P.bayes_risk(loss)


def _require(loss: object, *laws: object) -> None:
    if not isinstance(loss, Loss):
        raise TypeError(
            f"Expected a loss, such as SquareLoss() with its brackets; got {loss!r}."
        )
    for P in laws:
        if not isinstance(P, Law):
            raise TypeError(
                "Expected a law, such as NoisyCurve(...) or your own subclass of Law; got "
                f"{type(P).__name__}. For a sample, use empirical_risk(h, loss, X, y)."
            )

"""What every loss, law, class and learner must do. A new one is checked as soon as it exists.

Each is built from its defaults, or else taken from the example in its docstring. To check
one alone, run ``pytest tests/test_contract.py -k Name``.
"""

import doctest
import importlib
import inspect
import pkgutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lecturelib as ll

SQUARE, ZERO_ONE, LOG, LOGISTIC = (
    ll.SquareLoss(),
    ll.ZeroOneLoss(),
    ll.LogLoss(),
    ll.LogisticLoss(),
)
TOOLS = {"__main__", "authoring", "cli", "course", "figures", "sphinxext"}
#: These wrap a user's function. tests/learners/test_every_kind.py checks them.
ADAPTERS = "lecturelib.learners.adapter"

for module in pkgutil.iter_modules(ll.__path__):
    if module.name not in TOOLS:
        package = importlib.import_module(f"lecturelib.{module.name}")
        for inner in pkgutil.walk_packages(
            getattr(package, "__path__", []), f"{package.__name__}."
        ):
            importlib.import_module(inner.name)


def subclasses(base):
    return {each for child in base.__subclasses__() for each in (child, *subclasses(child))}


def every(*bases):
    """Run a test on each of the library's concrete subclasses."""
    kinds = [
        kind
        for kind in set().union(*map(subclasses, bases))
        if kind.__module__.startswith("lecturelib.") and kind.__module__ != ADAPTERS
        if not inspect.isabstract(kind) and not kind.__name__.startswith("_")
    ]
    kinds.sort(key=lambda kind: kind.__name__)
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


@cache
def build(kind):
    """An instance from the defaults, or the first one that the docstring's example makes."""
    with suppress(TypeError):
        return kind()
    names = vars(sys.modules[kind.__module__]).copy()
    with mock.patch.object(kind, "__init__", autospec=True, side_effect=kind.__init__) as made:
        for example in doctest.DocTestParser().get_examples(kind.__doc__ or ""):
            exec(example.source, names)
            if made.called:
                return made.call_args_list[0].args[0]
    pytest.fail(
        f"{kind.__name__} cannot be built. Give its arguments defaults, or add an example to "
        f"its docstring that makes one, such as '>>> {kind.__name__}(...)'."
    )


def test_one_that_cannot_be_built_is_told_what_to_add():
    @dataclass
    class Mine:
        size: int

    with pytest.raises(pytest.fail.Exception, match=r"Mine cannot be built.*add an example"):
        build(Mine)


# Losses

SIGNS = np.array([1, -1, -1, 1, 1, -1])
SCORES = np.array([-2.5, -0.4, 0.3, 0.6, 3.1, -1.2])
PREDICTIONS = {
    "labels": np.sign(SCORES),
    "scores": SCORES,
    "probabilities": stats.norm.cdf(SCORES),
}


@every(ll.Loss)
def test_a_loss_prices_each_row_alone_however_the_rows_are_held(kind):
    loss = build(kind)
    z = PREDICTIONS[loss.accepts[0]]
    expected = np.concatenate([loss([a], [b]) for a, b in zip(SIGNS, z, strict=True)])
    assert expected.shape == (6,) and np.isfinite(expected).all() and np.ptp(expected) > 0
    for y, guess in [(SIGNS, z), (SIGNS[:, None], z), (pd.Series(SIGNS), pd.DataFrame(z))]:
        assert loss(y, guess).tolist() == pytest.approx(expected.tolist())


@every(ll.Loss)
def test_a_loss_names_what_is_wrong_with_an_array(kind):
    for y, z, cause in [
        ([1, np.nan], [1, 1], "NaN"),
        ([1, 1], [1, np.nan], "NaN"),
        ([1, np.inf], [1, 1], "infinite"),
        ([], [], "empty"),
        ([1, 1, 1], [1, 1], "shape"),
        ([1, 1, 1], [1], "shape"),
        (["a", "b"], [1, 1], "signed"),
        (np.ma.array([1, 1], mask=[0, 1]), [1, 1], "masked"),
    ]:
        with pytest.raises(ValueError, match=cause):
            build(kind)(y, z)


@every(ll.MarginLoss)
def test_a_margin_loss_refuses_the_labels_0_and_1(kind):
    with pytest.raises(ValueError, match="signed"):
        build(kind)([0, 1], [1, 1])


@every(ll.Loss)
def test_no_prediction_beats_the_best_one(kind):
    loss, eta = build(kind), np.array([0.1, 0.45, 0.8])
    if kind.best_prediction is ll.Loss.best_prediction:
        return  # it has none
    grids = {"labels": [-1, 1], "probabilities": np.linspace(0.001, 0.999, 999)}
    grid = grids.get(loss.accepts[0], np.linspace(-5, 5, 10_001))
    best = loss.best_prediction(np.array([-1, 1]), np.column_stack([1 - eta, eta]))
    rivals = np.outer(eta, loss(1, grid)) + np.outer(1 - eta, loss(-1, grid))
    assert (
        eta * loss(1, best) + (1 - eta) * loss(-1, best) <= rivals.min(axis=1) + 1e-12
    ).all()


@every(ll.ScalarLoss)
def test_derivatives_agree_with_differences_of_phi(kind):
    loss, t, step = build(kind), SCORES, 1e-4
    left, middle, right = (loss.phi(t + shift) for shift in (-step, 0, step))
    expected = middle, (right - left) / (2 * step), (right - 2 * middle + left) / step**2
    np.testing.assert_allclose(loss.derivatives(t), expected, rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(loss.pull(-t), -loss.derivatives(t)[1], rtol=1e-12)


# Laws


def losses_and_predictors(P):
    X, y = P.sample(20_000, rng=1)
    line = ll.LinearFunction(np.linspace(1, 2, X.shape[1]), -0.4)
    if set(y.tolist()) <= {-1, 1}:
        return X, y, [(ZERO_ONE, ll.classifier(line)), (LOGISTIC, line)]
    if isinstance(P, ll.ClassificationLaw):
        return X, y, [(ZERO_ONE, ll.Constant(0))]
    return X, y, [(SQUARE, line), (ll.AbsoluteLoss(), line)]


@every(ll.Law)
def test_a_seed_decides_the_sample(kind):
    P = build(kind)
    (X, y), again, other = (P.sample(50, rng) for rng in (3, np.random.default_rng(3), 4))
    assert X.ndim == 2 and len(X) == len(y) == 50
    assert np.array_equal(X, again[0]) and np.array_equal(y, again[1])
    assert not np.array_equal(y, other[1])


@every(ll.Law)
def test_a_risk_is_the_mean_loss_on_a_large_sample(kind):
    P = build(kind)
    X, y, pairs = losses_and_predictors(P)
    for loss, h in pairs:
        known = [ll.bayes_predictor(loss, P)] if isinstance(P, ll.KnownLaw) else []
        for each in [h, *known]:
            risk, losses = ll.risk(each, loss, P), loss(y, each(X))
            assert abs(risk - losses.mean()) <= risk.error + 4 * stats.sem(losses)
        for best in known:
            assert ll.bayes_risk(loss, P) == pytest.approx(ll.risk(best, loss, P), rel=1e-3)
            assert ll.bayes_risk(loss, P) <= ll.risk(h, loss, P)


@every(ll.Law)
def test_a_closed_form_agrees_with_the_risk_of_a_plain_function(kind):
    P = build(kind)
    for loss, h in losses_and_predictors(P)[2]:
        quick, general = ll.risk(h, loss, P), ll.risk(partial(h), loss, P)
        assert abs(quick - general) <= quick.error + general.error + 1e-9


# Classes and learners. A class is checked as the learner that runs ERM over it.

FEW = {"n": 30, "repeats": 3, "rng": 0}
learners = every(ll.Learner, ll.HypothesisClass)


@cache
def problem(kind):
    """The learner, and the first loss and law that it accepts."""
    made, refusals = build(kind), []
    for d in (1, 2, 3):
        curve = (
            ll.NoisyCurve(np.sin, 0.3, interval=(0, 1))
            if d == 1
            else ll.NoisyLinear([1] * d, 1)
        )
        clouds = ll.GaussianClasses([[0] * d, [1] * d])
        for loss, P in [(SQUARE, curve), (ZERO_ONE, clouds), (LOG, clouds), (LOG, curve)]:
            if isinstance(made, ll.ClassifierClass) and loss is SQUARE:
                continue
            learner = made if isinstance(made, ll.Learner) else ll.ERM(made, loss)
            X, y = P.sample(30, rng=0)
            try:
                ll.empirical_risk(learner(X, y), loss, X, y)
                return learner, loss, P
            except ValueError as refusal:
                refusals.append(str(refusal))
    pytest.fail(f"{made!r} accepts no problem. Add one to problem(). It said: {set(refusals)}")


def losses_of_fit(kind, X, y):
    """A fit's loss on each of some new rows, which describes any kind of predictor."""
    learner, loss, P = problem(kind)
    inputs, outputs = P.sample(50, rng=9)
    return loss(outputs, learner(X, y)(inputs))


@learners
def test_a_fit_reads_lists_and_frames_and_leaves_its_sample_alone(kind):
    learner, loss, P = problem(kind)
    X, y = P.sample(30, rng=0)
    expected, frame = losses_of_fit(kind, X, y), pd.DataFrame(X).add_prefix("x")
    assert all(map(np.array_equal, (X, y), P.sample(30, rng=0)))
    assert losses_of_fit(kind, X.tolist(), y[:, None]) == pytest.approx(expected)
    h, risk = learner(frame, pd.Series(y)), ll.empirical_risk(learner(X, y), loss, X, y)
    assert ll.empirical_risk(h, loss, frame.iloc[:, ::-1], y) == pytest.approx(risk)
    h, inputs, outputs = learner(X, y), X.copy(), y.copy()
    X[:], y[:] = 0, 1  # the fit must not share memory with them
    assert ll.empirical_risk(h, loss, inputs, outputs) == pytest.approx(risk)


@learners
def test_a_fit_names_what_is_wrong_with_a_sample(kind):
    learner, _, P = problem(kind)
    X, y = P.sample(30, rng=0)
    for inputs, outputs, cause in [
        (X, np.r_[np.nan, y[1:]], "NaN"),
        (X + np.inf, y, "infinite"),
        (X, y[1:], "rows"),
        (X[:0], y[:0], "empty"),
        (X, np.column_stack([y, y]), "shape"),
    ]:
        with pytest.raises(ValueError, match=cause):
            learner(inputs, outputs)


@learners
@pytest.mark.parametrize("ties", [False, True], ids=["distinct", "tied"])
def test_the_order_of_the_rows_does_not_change_a_fit(kind, ties):
    for seed in range(3):
        X, y = problem(kind)[2].sample(40, rng=seed)
        X = np.ceil(3 * X) / 3 if ties else X
        expected = pytest.approx(losses_of_fit(kind, X, y), rel=1e-5, abs=1e-7)
        for rows in (y.argsort(), y.argsort()[::-1], X[:, 0].argsort()):
            assert losses_of_fit(kind, X[rows], y[rows]) == expected


def sorting_is_harmless(score, P):
    """A score on a table sorted by its outputs is within the spread of shuffled tables'."""
    X, y = P.sample(120, rng=0)
    X, rng = np.ceil(3 * X) / 3, np.random.default_rng(0)
    shuffled = [score(X[rows], y[rows]) for rows in (rng.permutation(120) for _ in range(6))]
    rows = y.argsort()
    return abs(score(X[rows], y[rows]) - np.mean(shuffled)) <= 5 * np.std(shuffled) + 1e-9


@learners
@pytest.mark.parametrize(
    "select", [ll.hold_out, partial(ll.cross_validate, folds=3)], ids=["hold_out", "folds"]
)
def test_sorting_a_table_changes_a_score_only_by_noise(kind, select):
    learner, loss, P = problem(kind)
    assert sorting_is_harmless(lambda X, y: select(learner, loss, X, y).scores[0], P)


@pytest.mark.parametrize(
    "fit",
    [
        partial(ll.early_stopping, steps=50),
        lambda *given: ll.gradient_descent(*given, steps=50, batch_size=4, rng=0).last,
    ],
    ids=["early stopping", "stochastic descent"],
)
def test_sorting_a_table_changes_descent_only_by_noise(fit):
    P = ll.NoisyLinear([1, 1], 1)
    assert sorting_is_harmless(
        lambda X, y: ll.risk(fit(ll.Linear(), SQUARE, X, y), SQUARE, P), P
    )


@learners
def test_experiments_and_selection_give_what_a_plain_loop_gives(kind):
    learner, loss, P = problem(kind)
    risks = [ll.risk(learner(X, y), loss, P) for X, y in ll.samples(P, **FEW)]
    found = ll.excess_risk(learner, loss, P, **FEW).values + ll.bayes_risk(loss, P)
    assert found == pytest.approx(risks, rel=1e-6, abs=2 * max(risk.error for risk in risks))
    (X, y), odd = P.sample(60, rng=0), np.arange(60) % 2 == 1
    halves = [ll.empirical_risk(learner(X[a], y[a]), loss, X[~a], y[~a]) for a in (odd, ~odd)]
    assert ll.cross_validate(learner, loss, X, y, folds=odd).scores == pytest.approx(
        np.mean(halves)
    )


@learners
def test_a_result_is_the_same_alone_in_a_list_and_from_a_function(kind):
    learner, loss, P = problem(kind)
    company = [
        other
        for other, its_loss, law in map(problem, learners.args[1])
        if (its_loss, type(law), law.dim) == (loss, type(P), P.dim)
    ]
    alone = ll.excess_risk(learner, loss, P, **FEW)
    every = [lambda X, y: learner(X, y), learner, *company, learner]
    function, first, *_, last = ll.excess_risk(every, loss, P, **FEW)
    assert first.values == pytest.approx(alone.values, rel=1e-7)
    assert last.values == pytest.approx(alone.values, rel=1e-7)
    assert function.values == pytest.approx(
        alone.values, abs=1e-9 + alone.error + function.error
    )


@learners
def test_a_sample_of_one_class_stops_no_experiment(kind):
    learner, loss, P = problem(kind)
    if isinstance(P, ll.GaussianClasses):
        P, setting = ll.GaussianClasses(P.means, priors=[0.97, 0.03]), {**FEW, "n": 10}
        assert any(len(set(y)) == 1 for _, y in ll.samples(P, **setting))
        assert len(ll.excess_risk(learner, loss, P, **setting)) == FEW["repeats"]


@every(ll.HypothesisClass)
def test_erm_wins_on_its_sample_and_the_best_in_class_under_the_law(kind):
    learner, loss, P = problem(kind)
    samples = list(ll.samples(P, **FEW))
    fits = [learner(X, y) for X, y in samples]
    for own, (X, y) in enumerate(samples):
        training = [ll.empirical_risk(h, loss, X, y) for h in fits]
        assert training[own] <= min(training) + 1e-9
    with suppress(NotImplementedError):  # a class need not define best
        best = ll.risk(ll.best_in_class(learner.H, loss, P), loss, P)
        assert best <= min(ll.risk(h, loss, P) for h in fits) + 1e-9

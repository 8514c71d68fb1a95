"""A fit's risk does not depend on the company that it keeps, or on where it comes from."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor

import lecturelib as ll

SQUARE, ZERO_ONE, LOG = ll.SquareLoss(), ll.ZeroOneLoss(), ll.LogLoss()
KERNEL = ll.RKHS(ll.GaussianKernel(0.1))
FEW = {"n": 30, "repeats": 4, "rng": 1}


def spike(x, centre=0.317):
    return np.exp(-(((x - centre) / 0.002) ** 2))


def learners(dim):
    return [
        *(ll.NearestNeighbours(k) for k in (1, 5, 25)),
        *(ll.ERM(KERNEL, SQUARE, ridge) for ridge in (1e-3, 1)),
        *(ll.ERM(ll.Polynomials(p), SQUARE) for p in (0, 2, 5) if dim == 1),
        *(ll.ERM(ll.Linear(), SQUARE, ridge) for ridge in (0, 1)),
        *(ll.Lasso(strength) for strength in (0.01, 0.3)),
        *(ll.LeastNorm(m) for m in {1, dim}),
    ]


SETTINGS = {
    "spike": (SQUARE, ll.NoisyCurve(lambda x: 5 * spike(x), 0.1)),
    "ledge": (ll.AbsoluteLoss(), ll.NoisyCurve(lambda x: 3.0 * (abs(x + 0.61) < 0.005), 0.1)),
    "burst of noise": (SQUARE, ll.NoisyCurve(np.sin, lambda x: 0.1 + 5 * spike(x))),
    "burst in a tail": (SQUARE, ll.NoisyLinear([1.0], lambda x: 1 + 30 * spike(x, 2.317))),
    "spike of labels": (ZERO_ONE, ll.LabelCurve(lambda x: 0.1 + 0.9 * spike(x))),
    "Gaussian classes": (ll.HingeLoss(), ll.GaussianClasses([[0], [1]], cov=[1, 0.01])),
    "four inputs": (SQUARE, ll.NoisyLinear([1, 0, -1, 2], 0.5)),
}


@pytest.mark.parametrize(("loss", "P"), SETTINGS.values(), ids=SETTINGS)
def test_a_result_is_the_same_alone_and_anywhere_in_a_list(loss, P):
    every = learners(P.dim)
    together = ll.excess_risk(every, loss, P, **FEW)
    backwards = ll.excess_risk(every[::-1], loss, P, **FEW)[::-1]
    assert_allclose(together, backwards, rtol=1e-7)
    for learner, found in zip(every, together, strict=True):
        assert_allclose(found, ll.excess_risk(learner, loss, P, **FEW), rtol=1e-7)


@pytest.mark.parametrize(("loss", "P"), list(SETTINGS.values())[:-1], ids=list(SETTINGS)[:-1])
def test_risks_on_the_line_match_a_fine_grid(loss, P):
    low, high = (-9, 9) if P.inputs.gaussian else P.interval
    x = low + (high - low) * (np.arange(100_000) + 0.5) / 100_000
    weights, inputs = np.ones(len(x)), P.inputs
    if inputs.gaussian:
        weights = inputs.weights @ stats.norm.pdf(x, inputs.shifts, inputs.factors[:, 0])
    every, (X, y) = learners(1)[:8], list(ll.samples(P, **FEW))[-1]
    found = ll.excess_risk(every, loss, P, **FEW)
    for learner, excess in zip(every, found, strict=True):
        h = ll.classifier(learner(X, y)) if loss.is_for_labels else learner(X, y)
        risk = np.average(P.conditional_risk(loss, x[:, None], h(x)), weights=weights)
        assert excess[-1] + ll.bayes_risk(loss, P) == pytest.approx(risk, rel=1e-3)


@pytest.mark.parametrize("name", ["spike", "four inputs"])
def test_bias_and_variance_are_the_same_alone_and_in_a_list(name):
    P = SETTINGS[name][1]
    every = learners(P.dim)
    for learner, found in zip(every, ll.bias_variance(every, P, **FEW), strict=True):
        alone = ll.bias_variance(learner, P, **FEW)
        assert_allclose(found.excess, alone.excess, rtol=1e-7)
        assert found.variance == pytest.approx(alone.variance, rel=1e-7, abs=1e-20)


@pytest.mark.parametrize(
    ("H", "P"),
    [
        (ll.Polynomials(7), ll.NoisyLinear([1.0], 1.0)),
        (ll.Polynomials(4), ll.NoisyCurve(np.cos, 0.3)),
        (ll.Linear(), ll.NoisyLinear([1.0, 2.0], 1.0)),
        (ll.Linear(), ll.NoisyLinear(np.ones(6), 1.0)),
    ],
)
def test_a_class_a_function_and_scikit_learn_agree_within_their_errors(H, P):
    setting = {"n": 100, "repeats": 5, "rng": 0}
    model = make_pipeline(PolynomialFeatures(H.order), LinearRegression())

    def function(X, y):
        h = ll.erm(H, SQUARE, X, y)
        return lambda X: h(X)

    exact, *others = ll.excess_risk([H, function, model], SQUARE, P, **setting)
    others += [each.excess for each in ll.bias_variance([function, model], P, **setting)]
    for found in others:
        for q in (0.1, 0.5, 0.9):
            value, truth = found.quantile(q), exact.quantile(q)
            assert abs(value - truth) <= getattr(value, "error", 1e-6 * value) <= 0.1 * truth


def test_neighbours_in_five_dimensions_match_a_test_set():
    P, setting = ll.NoisyLinear(np.ones(5), 1.0), {"n": 50, "repeats": 1, "rng": 0}
    found = ll.excess_risk(ll.NearestNeighbours(5), SQUARE, P, **setting).median()
    model = KNeighborsRegressor(5, metric="chebyshev").fit(*next(ll.samples(P, **setting)))
    X = P.sample(100_000, rng=5)[0]
    assert abs(found - np.mean((model.predict(X) - P.signal(X)) ** 2)) < found.error < 0.1


@pytest.mark.parametrize("unit", [1e-6, 1.0, 1e6])
def test_repeats_that_all_agree_allow_for_a_rare_one(unit):
    H = ll.FiniteClass([ll.Constant(0.0), ll.Constant(unit)])
    P, setting = ll.NoisyCurve(lambda x: 0 * x, unit), {"n": 16, "repeats": 30, "rng": 0}
    excess, terms = ll.excess_risk(H, SQUARE, P, **setting), ll.bias_variance(H, P, **setting)
    split, chance = ll.decompose(H, SQUARE, P, **setting), stats.norm.cdf(-2)
    assert not excess.any()
    for mean in (excess.mean(), terms.variance, terms.excess.mean(), split.estimation.mean()):
        assert chance * unit**2 < mean.error < unit**2
    assert split.optimisation.mean().error == 0
    assert not ll.Repeats(np.ones(30)).reliable


def test_agreeing_repeats_are_priced_at_the_cost_of_a_mistake():
    H, loss = (
        ll.FiniteClass([ll.Constant(1), ll.Constant(-1)]),
        ll.CostLoss(miss=500, false_alarm=500),
    )
    P = ll.LabelCurve(lambda x: 0.9 + 0 * x)
    mean = ll.excess_risk(H, loss, P, n=5, repeats=20, rng=0).mean()
    assert mean == 0 < 400 * stats.binom.cdf(2, 5, 0.9) < mean.error


@pytest.mark.parametrize("rare", range(3))
def test_samples_that_lack_a_class_are_counted(rare):
    P = ll.GaussianClasses([[0], [2], [4]], priors=np.roll([0.04, 0.48, 0.48], rare))
    setting, learner = {"n": 20, "repeats": 6, "rng": 0}, ll.ERM(ll.Linear(), LOG, 0.01)
    lacking = [len(set(y)) < 3 for _, y in ll.samples(P, **setting)]
    assert 0 < sum(lacking) < 6
    for loss in (LOG, ZERO_ONE):
        for found in ll.excess_risk([learner, lambda X, y: learner(X, y)], loss, P, **setting):
            assert np.isnan(found).tolist() == lacking
    # scikit-learn does fit such a sample, and gives the class the probability zero.
    assert np.isinf(ll.excess_risk(LogisticRegression(), LOG, P, **setting)).tolist() == lacking


@pytest.mark.parametrize("loss", [ZERO_ONE, LOG, ll.HingeLoss()], ids=repr)
def test_samples_of_one_class_are_counted(loss):
    P, setting = ll.GaussianClasses([[0], [2]], priors=[0.9, 0.1]), {**FEW, "n": 8}
    single = sum(len(set(y)) == 1 for _, y in ll.samples(P, **setting))
    assert ll.excess_risk(LogisticRegression(), loss, P, **setting).missing == single > 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_model_that_fits_one_class_and_cannot_predict_stops_nothing():
    P, setting = ll.GaussianClasses([[0], [2]], priors=[0.9, 0.1]), {**FEW, "n": 8}
    found = ll.excess_risk(LinearDiscriminantAnalysis(), LOG, P, **setting)
    assert np.isfinite(found).tolist() == [len(set(y)) > 1 for _, y in ll.samples(P, **setting)]


@pytest.mark.parametrize("dim", [1, 6])
def test_samples_with_too_few_rows_of_a_class_are_counted(dim):
    P = ll.GaussianClasses([np.zeros(dim), np.ones(dim)], priors=[0.8, 0.2])
    setting = {"n": 5 + 5 * dim, "repeats": 8, "rng": 0}
    few = [(y > 0).sum() <= dim for _, y in ll.samples(P, **setting)]
    found = ll.excess_risk(QuadraticDiscriminantAnalysis(tol=1e-12), ZERO_ONE, P, **setting)
    assert np.isnan(found).tolist() == few and 0 < sum(few) < 8
    with pytest.raises(ValueError, match="reg_param"):
        ll.excess_risk(QuadraticDiscriminantAnalysis(reg_param=-1), ZERO_ONE, P, **setting)


@pytest.mark.parametrize("rare", range(3))
def test_a_fold_that_lacks_a_class_has_no_fit_whichever_class_it_is(rare):
    X, y = np.arange(9.0), (np.array([0, 1, 2, 1, 2, 1, 2, 1, 2]) + rare) % 3
    learners = [ll.ERM(ll.Linear(), LOG, 0.01), ll.NearestNeighbours(1)]
    found = ll.cross_validate(learners, ZERO_ONE, X, y, folds=np.arange(9) % 3)
    assert np.isinf(found.scores).tolist() == [True, False]


def test_the_risk_of_a_tree_on_the_line_is_a_sum_over_its_leaves():
    P = ll.NoisyCurve(lambda x: x, 0.3)
    model = DecisionTreeRegressor(random_state=0).fit(*P.sample(300, rng=0))
    cuts = np.sort(np.r_[-1, model.tree_.threshold[model.tree_.feature == 0], 1])
    levels = model.predict((cuts[1:, None] + cuts[:-1, None]) / 2)
    exact = 0.09 + np.sum((cuts[1:] - levels) ** 3 - (cuts[:-1] - levels) ** 3) / 6
    found = ll.risk(model, SQUARE, P)
    assert found == pytest.approx(exact, rel=1e-6) and found.error < 1e-8


@pytest.mark.parametrize("noise", [1.0, lambda x: 1 + x**2])
def test_a_high_degree_in_the_list_leaves_a_line_alone(noise):
    P, line = ll.NoisyLinear([1.0], noise), ll.Polynomials(1)
    found = ll.excess_risk([line, ll.Polynomials(40)], SQUARE, P, **FEW)[0]
    assert_allclose(found, ll.excess_risk(line, SQUARE, P, **FEW), rtol=1e-7)


def test_a_law_that_has_only_sample_gives_risks_by_monte_carlo():
    P = ll.NoisyLinear([1.0, 2.0], 0.5)

    class Drawn(ll.Law):
        def sample(self, n, rng):
            return P.sample(n, rng)

    class Told(Drawn):
        def bayes_predictor(self, loss):
            return P.signal

    exact = ll.excess_risk(ll.Linear(), SQUARE, P, **FEW).values
    with pytest.warns(UserWarning, match="not excess risks"):
        risks = ll.excess_risk(ll.Linear(), SQUARE, Drawn(), **FEW)
    assert risks.name == "risk"
    assert_allclose(risks, exact + 0.25, atol=risks.error)
    excess = ll.excess_risk(ll.Linear(), SQUARE, Told(), **FEW)
    assert_allclose(excess, exact, atol=excess.error)
    assert excess.error < 0.02


def test_lasso_in_many_dimensions_matches_the_formula():
    P = ll.NoisyLinear(np.r_[np.ones(5), np.zeros(1995)], 1.0)
    fits = [ll.Lasso(0.3)(X, y) for X, y in ll.samples(P, **FEW)]
    expected = [np.sum((h.coef - P.coef) ** 2) + h.intercept**2 for h in fits]
    assert_allclose(ll.excess_risk(ll.Lasso(0.3), SQUARE, P, **FEW), expected)

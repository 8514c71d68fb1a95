from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression, QuantileRegressor, Ridge

import lecturelib as ll
from tests.experiments.agreement import assert_agrees

SQUARE, LOGISTIC = ll.SquareLoss(), ll.LogisticLoss()
SINE = ll.NoisyCurve(lambda x: np.sin(np.pi * x), noise=0.3)
CLASSES = ll.GaussianClasses([[-0.5, 0], [0.5, 0.5]])
FEW = {"n": 40, "repeats": 4, "rng": 0}


def test_the_approximation_error_of_cubics_matches_legendres_series():
    found = ll.decompose([ll.Polynomials(p) for p in range(5)], SQUARE, SINE, **FEW)
    line, cubic = 0.5 - 3 / np.pi**2, 0.0043901166193651975
    expected = [0.5, line, line, cubic, cubic]
    assert [each.approximation for each in found] == pytest.approx(expected, abs=1e-12)
    assert found[0].bayes_risk == pytest.approx(0.09)


@pytest.mark.parametrize(
    ("intercept", "exact"), [(False, 0.35714285714285715), (True, 0.453846153846154)]
)
def test_least_squares_has_its_closed_form_estimation_error(intercept, exact):
    P = ll.NoisyLinear([1, -2, 0, 3, 0.5], noise=1.0)
    found = ll.decompose(ll.Linear(intercept), SQUARE, P, n=20, repeats=20_000, rng=0)
    assert found.approximation == 0
    assert not found.optimisation.any()
    assert_agrees(found.estimation.mean(), exact, precision=0.01)


def two_steps_at_once(H, loss, X, y):
    return ll.gradient_descent_many(H, loss, X, y, steps=[2], step_size=0.25)[0]


@pytest.mark.parametrize(
    ("descent", "batched", "repeats"),
    [
        (partial(ll.gradient_descent, steps=2, step_size=0.25), False, 1000),
        (two_steps_at_once, True, 20_000),
    ],
)
def test_two_gradient_steps_beat_the_sample_mean(descent, batched, repeats):
    P = ll.NoisyCurve(lambda x: 0.5 + 0 * x, noise=1.0)
    options = {"algorithm": descent, "batched": batched}
    found = ll.decompose(ll.Polynomials(0), SQUARE, P, n=5, repeats=repeats, rng=0, **options)
    assert_agrees(found.estimation.mean(), 1 / 5, precision=0.05)
    assert_agrees(found.optimisation.mean(), -0.071875, precision=0.1)
    assert_agrees(found.excess.mean(), 0.25**2 * 0.5**2 + 0.75**2 / 5, precision=0.05)


def risk_on_sine(phi, coef):
    """E φ(Y − p(X)), by a product of plain rules for the input and the noise."""
    x, weights = np.polynomial.legendre.leggauss(60)
    z = np.linspace(-8, 8, 4001)
    residuals = (np.sin(np.pi * x) - np.polyval(coef, x))[:, None] + 0.3 * z
    return weights / 2 @ phi(residuals) @ stats.norm.pdf(z) * (z[1] - z[0])


def least_absolute(x, y):
    model = QuantileRegressor(alpha=0, fit_intercept=False)
    return model.fit(np.vander(x, 3), y).coef_


def least_huber(x, y):
    def residuals(coef):
        return np.polyval(coef, x) - y

    tight = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15}
    return optimize.least_squares(residuals, [0, 0, 0], loss="huber", f_scale=0.2, **tight).x


@pytest.mark.parametrize(
    ("loss", "phi", "fit"),
    [
        (SQUARE, np.square, partial(np.polyfit, deg=2)),
        (ll.AbsoluteLoss(), np.abs, least_absolute),
        (ll.HuberLoss(0.2), partial(special.huber, 0.2), least_huber),
    ],
    ids=["square", "absolute", "Huber"],
)
def test_each_term_for_polynomials_matches_a_separate_computation(loss, phi, fit):
    found = ll.decompose(ll.Polynomials(2), loss, SINE, fit_loss=SQUARE, ridge=0.05, **FEW)
    # The curve is odd and the noise symmetric, so the best parabola is a line through 0.
    least = optimize.minimize_scalar(lambda slope: risk_on_sine(phi, [slope, 0])).fun
    z = np.linspace(-8, 8, 40001)
    bayes = np.trapezoid(phi(0.3 * z) * stats.norm.pdf(z), z)
    assert found.approximation == pytest.approx(least - bayes, abs=1e-6)
    for b, (X, y) in enumerate(ll.samples(SINE, **FEW)):
        ridge = Ridge(40 * 0.05).fit(np.c_[X**2, X], y)
        of_erm = risk_on_sine(phi, fit(X[:, 0], y))
        of_ridge = risk_on_sine(phi, [*ridge.coef_, ridge.intercept_])
        assert found.estimation[b] == pytest.approx(of_erm - least, abs=1e-6)
        assert found.optimisation[b] == pytest.approx(of_ridge - of_erm, abs=1e-6)
        assert found.excess[b] == pytest.approx(of_ridge - bayes, abs=1e-6)


def logistic_risk(coef, intercept):
    z, weights = np.polynomial.hermite_e.hermegauss(150)
    margins = np.array([-1, 1]) * (CLASSES.means @ coef + intercept)
    losses = np.logaddexp(0, -(margins[:, None] + np.linalg.norm(coef) * z))
    return losses.mean(axis=0) @ weights / weights.sum()


def test_each_term_for_logistic_regression_matches_a_separate_computation():
    found = ll.decompose(ll.Linear(), LOGISTIC, CLASSES, ridge=0.05, **FEW)
    bayes = logistic_risk(np.array([1, 0.5]), -0.125)
    assert (found.bayes_risk, found.approximation) == pytest.approx((bayes, 0), abs=1e-10)
    for b, (X, y) in enumerate(ll.samples(CLASSES, **FEW)):
        models = (
            LogisticRegression(C=C, solver="newton-cg", tol=1e-12).fit(X, y)
            for C in (np.inf, 1 / (2 * 40 * 0.05))
        )
        of_erm, of_ridge = (logistic_risk(m.coef_[0], m.intercept_[0]) for m in models)
        assert found.estimation[b] == pytest.approx(of_erm - bayes, abs=1e-7)
        assert found.optimisation[b] == pytest.approx(of_ridge - of_erm, abs=1e-7)
        assert found.excess[b] == pytest.approx(of_ridge - bayes, abs=1e-7)


@pytest.mark.parametrize(
    "options", [{"ridge": 0.03}, {"algorithm": ll.early_stopping_many, "batched": True}]
)
def test_regularisation_helps_on_average_and_hurts_on_some_samples(options):
    P = ll.GaussianClasses([np.zeros(8), np.full(8, 0.3)])
    found = ll.decompose(ll.Linear(), LOGISTIC, P, n=60, repeats=200, rng=0, **options)
    change = found.optimisation.existing
    assert change.values.mean() < -3 * stats.sem(change.values)
    assert 0 < np.mean(change > 0) < 0.5


def test_samples_without_an_erm_are_counted_and_reported():
    coin = ll.GaussianClasses([[0, 0], [0, 0]])
    found = ll.decompose(ll.Linear(), LOGISTIC, coin, n=10, repeats=3000, rng=0, ridge=0.1)
    assert stats.binomtest(found.no_erm, 3000, 0.08984375).pvalue > 1e-3
    drawn = list(ll.samples(coin, n=10, repeats=3000, rng=0))
    separable = [ll.realise(ll.HalfSpaces(2), X, y) is not None for X, y in drawn[:200]]
    assert np.isnan(found.estimation[:200]).tolist() == separable
    assert found.optimisation.missing == found.no_erm
    assert found.excess.missing == sum(len(set(y)) == 1 for _, y in drawn) > 0
    with pytest.warns(UserWarning, match=f"leaves out {found.no_erm} of 3000"):
        assert found.estimation.mean() == pytest.approx(np.nanmean(found.estimation.values))
    text = " ".join(repr(found).split())
    assert f"ERM does not exist on {found.no_erm} of 3000" in text
    assert f"output does not exist on {found.excess.missing} of 3000" in text


def test_a_result_prints_and_plots_when_no_sample_has_an_erm():
    found = ll.decompose([ll.Linear()], LOGISTIC, CLASSES, n=2, repeats=20, rng=0)
    for each in (found, found[0]):
        assert "20 of 20" in " ".join(repr(each).split())
        assert "20 of 20" in each.plot().caption


def test_a_users_algorithm_may_leave_the_class_and_spoil_its_sample():
    def cheat(X, y):
        X[:], y[:] = 0, 0
        return lambda X: np.sin(np.pi * X[:, 0])

    classes = [ll.Polynomials(1), ll.Polynomials(3)]
    plain = ll.decompose(classes, SQUARE, SINE, **FEW)
    found = ll.decompose(classes, SQUARE, SINE, algorithm=cheat, **FEW)
    for ours, erm in zip(found, plain, strict=True):
        assert ours.excess.values == pytest.approx(0, abs=1e-10)
        assert ours.optimisation.values == pytest.approx(-erm.excess.values)


def test_a_list_of_classes_shares_its_samples():
    classes = [ll.Polynomials(5), ll.Linear(False), ll.Polynomials(2)]
    settings = {"n": 200, "repeats": 700, "rng": 3}
    for H, found in zip(classes, ll.decompose(classes, SQUARE, SINE, **settings), strict=True):
        alone = ll.decompose(H, SQUARE, SINE, **settings)
        assert found.estimation.values == pytest.approx(alone.estimation.values)


def test_a_model_under_the_log_loss_decomposes_as_its_score_does():
    of_score = ll.decompose(ll.Linear(), LOGISTIC, CLASSES, **FEW)
    of_model = ll.decompose(ll.LogisticModel(), ll.LogLoss(), CLASSES, **FEW)
    assert of_model.excess.values == pytest.approx(of_score.excess.values)


@pytest.mark.parametrize("loss", [SQUARE, ll.AbsoluteLoss(), ll.HuberLoss(1)], ids=repr)
def test_without_noise_a_curve_in_the_class_leaves_exact_zeros(loss):
    found = ll.decompose(ll.Polynomials(3), loss, ll.NoisyCurve(np.square, noise=0), **FEW)
    assert found.approximation == 0
    assert not found.excess.any()


def test_tiny_risks_are_not_taken_for_rounding():
    P = ll.NoisyCurve(lambda x: 1e6 + x, noise=1e-4)
    found = ll.decompose(ll.Polynomials(1), SQUARE, P, **FEW)
    usual = ll.decompose(ll.Polynomials(1), SQUARE, ll.NoisyCurve(lambda x: x, 1), **FEW)
    assert 1e8 * found.excess.values == pytest.approx(usual.excess.values, rel=1e-3)


def test_a_heavy_tailed_mean_is_not_shown():
    found = ll.decompose(ll.Polynomials(3), SQUARE, SINE, n=6, repeats=2000, rng=0)
    assert not found.estimation.mean().reliable
    assert found.estimation.standard_error == np.inf
    assert repr(found).splitlines()[3].split()[:2] == ["estimation", "unreliable"]
    assert "Read the quantiles" in " ".join(repr(found).split())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"H": ll.Polynomials}, "brackets"),
        ({"H": []}, "empty"),
        ({"loss": ll.SquareLoss}, "brackets"),
        ({"loss": LOGISTIC}, "regression law"),
        ({"P": np.ones((5, 2))}, "law"),
        ({"n": 0}, "whole number"),
        ({"repeats": 2.5}, "whole number"),
        ({"repeats": 10**9}, "lower repeats"),
        ({"n": 10**7, "repeats": 10**6}, "lower repeats"),
        ({"rng": None}, "seed"),
        ({"ridge": -1}, "ridge"),
        ({"fit_loss": "hinge"}, "fit_loss"),
        ({"batched": True}, "none was given"),
        ({"algorithm": Ridge}, "brackets"),
        ({"algorithm": lambda X, y: 0.5}, "Constant"),
        ({"algorithm": ll.early_stopping, "ridge": 0.1}, "inside it"),
        ({"algorithm": lambda X, y: ll.Constant(0), "batched": True}, "batch of fits"),
        ({"P": CLASSES, "H": ll.Linear(), "loss": ll.ZeroOneLoss()}, "surrogate"),
    ],
)
def test_mistakes_are_named(change, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        ll.decompose(**{"H": ll.Polynomials(1), "loss": SQUARE, "P": SINE} | FEW | change)

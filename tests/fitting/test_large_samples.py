"""The shortcuts for long or wide samples meet the conditions for a minimum."""

import numpy as np
import pytest
from scipy import optimize, special

import lecturelib as ll

HINGE, LOGISTIC = ll.HingeLoss(), ll.LogisticLoss()


def sample(n, d, spoil=None):
    rng = np.random.default_rng([n, d])
    X = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
    y = np.sign(X[:, 0] - X[:, 1] + rng.logistic(size=n))
    if spoil == "units":
        X *= np.geomspace(1e-2, 1e2, d)
    elif spoil == "outlier":
        X[0, 0] = 1e4 * y[0]
    elif spoil == "ties":
        X, y = X.round()[np.arange(n) // 2], y[np.arange(n) // 2]
    return X, y


spoilt = pytest.mark.parametrize("spoil", [None, "units", "outlier", "ties"])


@spoilt
@pytest.mark.parametrize("ridge", [0, 1e-4, 0.1])
def test_a_wide_logistic_fit_leaves_no_newton_step(ridge, spoil):
    X, y = sample(1500, 60, spoil)
    h, A = ll.erm(ll.Linear(), LOGISTIC, X, y, ridge), np.column_stack([X, y**2])
    p, penalty = special.expit(-y * h(X)), np.diag([2 * len(y) * ridge] * 60 + [0])
    gradient = penalty @ np.append(h.coef, 0) - (p * y) @ A
    step = np.linalg.solve(A.T * p * (1 - p) @ A + penalty, gradient)
    assert (np.abs(A @ step) < 1e-8 * (1 + np.abs(h(X)))).all()


@spoilt
@pytest.mark.parametrize("radius", [0.1, 1, 10])
def test_a_wide_logistic_fit_in_a_ball_has_no_duality_gap(radius, spoil):
    X, y = sample(800, 60, spoil)
    w = ll.erm(ll.Ball(radius), LOGISTIC, X, y).coef
    gradient = -(special.expit(-y * (X @ w)) * y) @ X / len(y)
    assert np.linalg.norm(w) <= radius * (1 + 1e-12)
    assert gradient @ w + radius * np.linalg.norm(gradient) < 1e-7


@spoilt
@pytest.mark.parametrize("radius", [0.1, 1, 10])
def test_a_long_hinge_fit_in_a_ball_matches_linear_programming(radius, spoil):
    X, y = sample(1200, 6, spoil)
    Z = radius * y * X.T
    rows, cost = np.column_stack([np.vstack([Z, -Z]), -np.ones(12)]), np.append(-(y**2), 1)
    dual = optimize.linprog(cost, rows, np.zeros(12), bounds=[(0, 1)] * 1200 + [(0, None)])
    h = ll.erm(ll.Ball(radius, 1), HINGE, X, y)
    assert ll.empirical_risk(h, HINGE, X, y) == pytest.approx(-dual.fun / 1200, abs=1e-7)


@spoilt
@pytest.mark.parametrize("n", [100, 200, 400])
def test_a_lasso_with_many_weights_balances_every_column(n, spoil):
    X, y = sample(n, 200, spoil)
    h = ll.Lasso(0.002)(X, y)
    pull = 2 * (y - h(X)) @ X / (n * 0.002)
    assert np.abs(pull).max() < 1 + 1e-5
    np.testing.assert_allclose(pull[h.coef != 0], np.sign(h.coef[h.coef != 0]), atol=1e-5)


@spoilt
@pytest.mark.parametrize("n", [80, 700])
def test_a_kernel_hinge_fit_matches_the_linear_one(n, spoil):
    X, y = sample(n, 5, spoil)
    h = ll.erm(ll.RKHS(ll.PolynomialKernel(1, 0)), HINGE, X, y, 0.05)
    line = ll.erm(ll.Linear(False), HINGE, X, y, 0.05)
    np.testing.assert_allclose(h.alpha @ X, line.coef, atol=1e-4)


@spoilt
@pytest.mark.parametrize("loss", [HINGE, ll.AbsoluteLoss()])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [1e-3, 0.1, 100])
@pytest.mark.parametrize("n", [20, 90])
def test_a_wide_fit_under_a_kink_is_the_same_alone_and_in_a_batch(
    n, ridge, intercept, loss, spoil
):
    (X, y), H = sample(n, 40, spoil), ll.Linear(intercept)
    alone, batch = ll.erm(H, loss, X, y, ridge), ll.erm_many(H, loss, [X, X], [y, y], ridge)
    np.testing.assert_allclose(alone(X), batch[0](X), rtol=1e-5, atol=1e-5)

"""Several classes under the log loss."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import LogisticRegression

import lecturelib as ll

LOG = ll.LogLoss()
THREE = ll.GaussianClasses([[0, 0], [1.5, 0], [0, 1.5]], priors=[0.5, 0.3, 0.2])


@pytest.mark.parametrize(
    ("sample", "ridge"),
    [
        (THREE.sample(200, rng=0), 0),
        (THREE.sample(200, rng=0), 0.05),
        (ll.GaussianClasses([-1, 1]).sample(50, rng=0), 0.05),
        (load_wine(return_X_y=True), 1e-3),
    ],
)
@pytest.mark.parametrize("intercept", [True, False])
def test_the_fit_is_scikit_learns(sample, ridge, intercept):
    X, y = sample
    C = 1 / (2 * len(y) * ridge) if ridge else 1e300
    solver = "newton-cholesky" if ridge else "newton-cg"
    peer = LogisticRegression(C=C, solver=solver, tol=1e-12, fit_intercept=intercept)
    h = ll.erm(ll.Linear(intercept), LOG, X, y, ridge)
    assert_allclose(h(X), peer.fit(X, y).predict_proba(X), atol=1e-7)
    assert (h.classify(X) == peer.predict(X)).all()


def test_calendar_years_and_a_repeated_column_change_no_probability():
    X, y = THREE.sample(100, rng=1)
    shifted = np.column_stack([X + 2000, 3 * X[:, 0]])
    expected = ll.erm(ll.Linear(), LOG, X, y)(X)
    assert_allclose(ll.erm(ll.Linear(), LOG, shifted, y)(shifted), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("X", "y", "error", "cause"),
    [
        (*load_iris(return_X_y=True), ll.NoMinimiserError, "separable"),
        ([0, 1, 2, 3], [1, 2, 3, 1], ll.NoMinimiserError, "from 0"),
        ([0, 1, 2], [0.5, 1, 2], ValueError, "labels"),
        ([0, 1, 2], [-1, 0, 1], ValueError, "labels"),
    ],
)
def test_a_sample_without_a_fit_is_explained(X, y, error, cause):
    with pytest.raises(error, match=cause):
        ll.erm(ll.Linear(), LOG, X, y)


def test_with_a_common_covariance_the_best_is_the_posterior():
    X = np.random.default_rng(0).normal(size=(9, 2))
    assert_allclose(ll.best_in_class(ll.Linear(), LOG, THREE)(X), THREE.posterior(X))


def test_the_best_in_class_matches_the_moments_of_the_law():
    P, x = ll.GaussianClasses([-1, 0, 2], cov=[1, 2, 0.5]), np.linspace(-15, 15, 3001)
    h, joint = ll.best_in_class(ll.Linear(), LOG, P), P.joint_density(x)
    gaps = joint - joint.sum(axis=1, keepdims=True) * h(x)
    assert np.abs(np.vander(x, 2).T @ gaps).max() * 0.01 < 1e-8


def test_the_degree_is_chosen_by_cross_validation():
    X, y = ll.GaussianClasses([0, 0, 2], cov=[0.2, 4, 1]).sample(300, rng=0)
    scores = ll.cross_validate([ll.Polynomials(p) for p in range(3)], LOG, X, y).scores
    assert scores[2] < scores[1] < scores[0]


def test_the_best_of_two_classes_in_three_dimensions_is_the_logistic_one():
    P = ll.GaussianClasses([[0, 0, 0], [1, 1, 0]], cov=[np.eye(3), 2 * np.eye(3)])
    X, y = P.sample(200_000, rng=0)
    fitted = ll.erm(ll.Linear(), ll.LogLoss(), X, y)
    best = ll.best_in_class(ll.Linear(), ll.LogLoss(), P)
    assert best(X[:20]) == pytest.approx(fitted(X[:20]), abs=0.01)

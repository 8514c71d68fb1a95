"""Least squares against exact rational arithmetic and scikit-learn."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

import lecturelib as ll
from tests.fitting.oracles import exact_ridge, powers, with_ones

SQUARE = ll.SquareLoss()
VANISHING = Fraction(1, 10**200)  # a ridge whose limit is the fit of least norm
rng = np.random.default_rng(0)
INPUTS = {
    "unit": rng.uniform(-1, 1, 30),
    "years": np.arange(1990.0, 2020.0),
    "off-centre": rng.uniform(-9, -3, 30),
    "skewed": np.exp(2 * rng.normal(size=30)),
    "tiny": 1e-6 * rng.normal(size=30),
    "timestamps": 1.7e9 + 86400 * np.arange(30.0),
    "few": np.array([-1.0, 0.5, 2.0] * 10),
    "few years": np.array([2001.0, 2002.0, 2005.0] * 10),
}
OUTPUTS = rng.normal(size=30)


@pytest.mark.parametrize("ridge", [0, 1e-3])
@pytest.mark.parametrize("degree", [0, 1, 4, 10])
@pytest.mark.parametrize("name", INPUTS)
def test_polynomials_match_rational_arithmetic(name, degree, ridge):
    x = INPUTS[name]
    design = powers(x, degree)
    exact = exact_ridge(design, OUTPUTS, ridge or VANISHING * name.startswith("few"))
    h = ll.erm(ll.Polynomials(degree), SQUARE, x, OUTPUTS, ridge)
    assert_allclose(h(x), (design @ exact).astype(float), atol=1e-9)
    exact = exact.astype(float)
    if not ridge and not name.startswith("few"):
        assert_allclose(h.coef, exact, rtol=1e-9)
    elif degree < 10 or x.min() < 1000:  # beyond this, Polynomials vouches only for the values
        assert_allclose(h.coef, exact, rtol=1e-7, atol=1e-9 * np.abs(exact[1:]).max(initial=1))


def awkward_table(name):
    a, b, c = np.random.default_rng(1).normal(size=(3, 30))
    group = np.arange(30) % 3
    columns = {
        "scales": [1e-12 * a, b, 1e12 * c],
        "offsets": [a + 1e9, b - 2000, c],
        "nearly collinear": [a, a + 1e-6 * b, c],
        "copies at many scales": [1e8 * a, 2e8 * a, 1e-8 * b, c, 4e-8 * b],
        "constant": [a, np.full(30, 0.1), 0 * a],
        "every indicator": [group == 0, group == 1, group == 2, a],
    }
    return np.column_stack(list(columns[name])).astype(float)


@pytest.mark.parametrize("ridge", [0, 0.125])
@pytest.mark.parametrize(
    "name",
    [
        "scales",
        "offsets",
        "nearly collinear",
        "copies at many scales",
        "constant",
        "every indicator",
    ],
)
def test_linear_fits_match_rational_arithmetic(name, ridge):
    X = awkward_table(name)
    exact = exact_ridge(with_ones(X), OUTPUTS, ridge or VANISHING).astype(float)
    h = ll.erm(ll.Linear(), SQUARE, X, OUTPUTS, ridge)
    assert_allclose(np.r_[h.intercept, h.coef], exact, rtol=1e-8)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(1, 3), (10, 14), (20, 3000)])
def test_more_features_than_points_gives_the_least_norm(shape, intercept):
    X, y = np.random.default_rng(3).normal(size=shape), OUTPUTS[: shape[0]]
    inverse = np.linalg.pinv(X - intercept * X.mean(axis=0), rtol=1e-10)
    h = ll.erm(ll.Linear(intercept), SQUARE, X, y)
    assert_allclose(h.coef, inverse @ (y - intercept * y.mean()), atol=1e-11)
    assert_allclose(h(X), y, atol=1e-11)


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_wide_tables_with_repeated_rows(ridge):
    X = np.random.default_rng(7).normal(50, 1, (10, 200))[np.arange(30) % 10]
    centred = X - X.mean(axis=0)
    kernel = np.linalg.pinv(centred @ centred.T + 30 * ridge * np.eye(30), rtol=1e-10)
    h = ll.erm(ll.Linear(), SQUARE, X, OUTPUTS, ridge)
    assert_allclose(h.coef, centred.T @ kernel @ OUTPUTS, atol=1e-12)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [0, 1e-3])
def test_diabetes_agrees_with_scikit_learn(ridge, intercept):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    peer = Ridge(len(y) * ridge, fit_intercept=intercept, solver="svd").fit(X, y)
    h = ll.erm(ll.Linear(intercept), SQUARE, X, y, ridge)
    assert_allclose(np.r_[h.intercept, h.coef], np.r_[peer.intercept_, peer.coef_], rtol=1e-9)


def test_columns_that_differ_only_by_rounding_share_their_coefficient():
    celsius = np.random.default_rng(4).normal(12, 0.5, 30)
    h = ll.erm(ll.Linear(), SQUARE, np.column_stack([celsius, celsius + 273.15]), OUTPUTS)
    assert_allclose(h.coef, np.polyfit(celsius, OUTPUTS, 1)[0] / 2, rtol=1e-9)


@pytest.mark.parametrize("H", [ll.Linear(), ll.Polynomials(1)])
def test_inputs_that_differ_only_by_rounding_are_one_point(H):
    h = ll.erm(H, SQUARE, [0.1 + 0.2, 0.3], [0.0, 1.0])
    assert_allclose(h([0.3, 5.0]), 0.5)


def test_large_integers_do_not_overflow():
    x = np.arange(10**6, 10**6 + 9, dtype=np.int32)
    y = (x - 10**6).astype(np.int64) ** 3 + 2**40
    assert_allclose(ll.erm(ll.Polynomials(3), SQUARE, x, y)(x) - y, 0, atol=1e-3)


def test_a_high_degree_interpolates():
    x = np.random.default_rng(5).uniform(-1, 1, 30)
    h = ll.erm(ll.Polynomials(29), SQUARE, x, OUTPUTS)
    assert_allclose(h(x), OUTPUTS, atol=1e-10)


def test_a_long_sample_is_factorised_in_pieces():
    a, b, noise = np.random.default_rng(6).normal(size=(3, 10_000))
    X, y = np.column_stack([a, a + 1e-5 * b]), a + noise
    peer = np.linalg.lstsq(X, y)[0]
    assert_allclose(ll.erm(ll.Linear(False), SQUARE, X, y).coef, peer, rtol=1e-8)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", [(900, 6), (80, 78), (70, 70), (40, 200)])
def test_a_large_sample_matches_the_singular_value_decomposition(shape, intercept):
    rng = np.random.default_rng(shape)
    for shift, twin, ridge in itertools.product([0, 300, 1e6], [1, 1e-3, 0], [0, 1e-6, 1]):
        X, y = rng.normal(size=shape), 5 + rng.normal(size=shape[0])
        X[:, 1] = X[:, 0] + twin * X[:, 1]
        X[1] = X[0] + twin * X[1]
        X += shift * intercept
        centre, level = X.mean(axis=0) * intercept, y.mean() * intercept
        U, s, V = np.linalg.svd(X - centre, full_matrices=False)
        gains = np.where(s > 1e-9 * s[0], s / (s**2 + len(y) * ridge + 1e-300), 0)
        coef = (y - level) @ U * gains @ V
        h = ll.erm(ll.Linear(intercept), ll.SquareLoss(), X, y, ridge)
        assert h.coef == pytest.approx(coef, abs=(1e-9 + 1e-11 * shift) * np.abs(coef).max())
        assert h(X).mean() == pytest.approx(((X - centre) @ coef + level).mean(), abs=1e-4)

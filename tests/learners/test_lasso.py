"""The lasso, against scikit-learn and its conditions of optimality."""

import itertools

import numpy as np
import pytest
from sklearn import linear_model

import lecturelib as ll

SQUARE, P = ll.SquareLoss(), ll.NoisyLinear([2, -1, 0, 0, 0, 0], noise=1)


def test_two_small_problems():
    A = [[1, 1, 1], [1, -1, 1], [1, 1, -1], [1, -1, -1]]
    assert ll.Lasso(1, intercept=False)(A, [3, 1, -1, 2]).coef == pytest.approx([0.75, 0, 0.25])
    A = [[1, 2, 0], [0, 1, 1], [2, 1, -1], [1, 0, 2], [-1, 1, 1]]
    w = ll.Lasso(0.8, intercept=False)(A, [3, 1, 2, -1, 1]).coef
    assert w == pytest.approx([0, 1.166666666666667, -0.1666666666666667])


@pytest.mark.parametrize("size", [(200, 5), (30, 30), (15, 100)])
@pytest.mark.parametrize("intercept", [True, False])
def test_it_agrees_with_scikit_learn_and_has_the_same_zeros(size, intercept):
    rng = np.random.default_rng(0)
    X = rng.normal(size=size) + 0.5 * rng.normal(size=(size[0], 1)) + 0.3
    y = X[:, :3] @ [2, -1, 0.5] + 4 + rng.normal(size=size[0])
    for strength in 0.05, 0.5, 100:
        peer = linear_model.Lasso(strength / 2, fit_intercept=intercept, tol=1e-12)
        peer.set_params(max_iter=10**5).fit(X, y)
        h = ll.Lasso(strength, intercept)(X, y)
        assert [*h.coef, h.intercept] == pytest.approx([*peer.coef_, peer.intercept_], abs=1e-7)
        assert np.array_equal(h.coef == 0, peer.coef_ == 0)


def test_ties_constant_columns_and_wild_scales_meet_the_conditions_of_optimality():
    rng = np.random.default_rng(0)
    for n, d, strength in itertools.product([1, 3, 40], [4, 30], [1e-3, 1]):
        X, y = rng.normal(size=(n, d)).round() * np.geomspace(0.01, 100, d), rng.normal(size=n)
        X[:, 0], X[:, 1], X[:, 2] = 7, X[:, -1], 2000 + np.arange(n)
        h = ll.Lasso(strength)(X, y)
        pull = 2 * (y - h(X)) @ (X - X.mean(axis=0)) / (n * strength)
        assert np.abs(pull).max() <= 1 + 1e-6
        assert pull @ h.coef == pytest.approx(np.abs(h.coef).sum(), rel=1e-6)
        assert np.mean(y - h(X)) == pytest.approx(0, abs=1e-9)
        assert h.coef[0] == 0


def test_a_constant_output_needs_no_weights():
    h = ll.Lasso(0.1)(np.eye(3), [5, 5, 5])
    assert (h.coef.tolist(), h.intercept) == ([0, 0, 0], 5)


def test_a_list_shares_its_work_and_gives_the_same_fits():
    setting = {"n": 20, "repeats": 6, "rng": 0}
    ours = [ll.Lasso(0.1), ll.Lasso(1, intercept=False), ll.Lasso(2), ll.Lasso(0.1)]
    peers = [
        linear_model.Lasso(each.strength / 2, fit_intercept=each.intercept, tol=1e-12)
        for each in ours
    ]
    for found, peer in zip(ll.excess_risk(ours, SQUARE, P, **setting), peers, strict=True):
        fits = (peer.fit(X, y) for X, y in ll.samples(P, **setting))
        excess = [np.sum((fit.coef_ - P.coef) ** 2) + fit.intercept_**2 for fit in fits]
        assert found.mean() == pytest.approx(np.mean(excess))


def test_it_works_in_the_other_experiments():
    setting = {"n": 40, "repeats": 20, "rng": 0}
    flat = ll.bias_variance(ll.Lasso(1000, intercept=False), P, **setting)
    assert flat.variance == 0
    assert flat.squared_bias == pytest.approx(5)
    split = ll.decompose(ll.Linear(), SQUARE, P, algorithm=ll.Lasso(1000, False), **setting)
    assert split.excess.median() == pytest.approx(5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ll.Lasso(0), "For no penalty, use Linear"),
        (lambda: ll.Lasso(-1), "strength must be"),
        (lambda: ll.Lasso(1, intercept="no"), "True or False"),
        (lambda: ll.Lasso(1e-18)(*P.sample(4, rng=0)), "larger strength"),
    ],
)
def test_what_it_cannot_do_is_refused(call, message):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=message):
        call()

"""ERM and Rademacher complexity over a ball, against SciPy and closed forms."""

import itertools

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

import lecturelib as ll

SQUARE = ll.SquareLoss()
SMOOTH = [SQUARE, ll.HuberLoss(0.3), ll.LogisticLoss(), ll.ExponentialLoss()]
FIVE = [[1, 0], [0, 2], [1, 1], [-1, 2], [2, -1]]


class LogCosh(ll.ResidualLoss):
    def phi(self, t):
        return np.logaddexp(t, -t) - np.log(2)


class Insensitive(ll.ResidualLoss):
    def phi(self, t):
        return np.maximum(np.abs(t) - 0.3, 0)


def sample(loss, n, d):
    """With a repeated column and a column of zeros."""
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, d))
    X[:, 1], X[:, 2] = X[:, 0], 0
    y = X.sum(axis=1) + rng.normal(size=n)
    return X, y if loss.is_residual else np.sign(y)


@pytest.mark.parametrize("loss", [*SMOOTH, LogCosh()], ids=lambda loss: type(loss).__name__)
@pytest.mark.parametrize("norm", [1, 2])
def test_no_direction_into_the_ball_lowers_a_smooth_objective(loss, norm):
    for size, radius, ridge in itertools.product([(40, 5), (4, 9)], [1e-3, 1, 30], [0, 0.1]):
        X, y = sample(loss, *size)
        w = ll.erm(ll.Ball(radius, norm), loss, X, y, ridge).coef
        z = X @ w
        slope = X.T @ (loss(y, z + 1e-6) - loss(y, z - 1e-6)) / (2e-6 * len(y)) + 2 * ridge * w
        # By convexity, no point of the ball is better by more than this.
        gap = slope @ w + radius * np.linalg.norm(slope, 2 if norm == 2 else np.inf)
        assert np.linalg.norm(w, norm) <= radius * (1 + 1e-12)
        assert gap < 1e-6 * radius


@pytest.mark.parametrize("loss", [ll.HingeLoss(), ll.AbsoluteLoss()], ids=repr)
@pytest.mark.parametrize("size", [(40, 5), (4, 9), (40, 150)])
def test_a_loss_with_a_corner_matches_a_linear_programme_and_a_ridge_fit(loss, size):
    (n, d), (X, y) = size, sample(loss, *size)
    rows, ends = (y[:, None] * X, np.ones(n))
    if loss.is_residual:
        rows, ends = np.vstack([X, -X]), np.append(y, -y)
    # Each loss is the least number above 0 and above its one or two lines.
    lines = np.hstack([-rows, rows, -np.tile(np.eye(n), (len(rows) // n, 1))])
    in_norm = np.append(np.ones(2 * d), np.zeros(n))
    for radius in 0.01, 1, 100:
        least = optimize.linprog((1 - in_norm) / n, [*lines, in_norm], [*-ends, radius]).fun
        h = ll.erm(ll.Ball(radius, norm=1), loss, X, y)
        assert ll.empirical_risk(h, loss, X, y) == pytest.approx(least, abs=1e-8)
        assert np.abs(h.coef).sum() <= radius * (1 + 1e-12)
    w = ll.erm(ll.Linear(intercept=False), loss, X, y, ridge=0.8).coef
    assert ll.erm(ll.Ball(np.linalg.norm(w)), loss, X, y).coef == pytest.approx(w, abs=1e-4)


@pytest.mark.parametrize("loss", [ll.HingeLoss(), ll.LogisticLoss()], ids=repr)
@pytest.mark.parametrize("prepare", [scale, np.asarray])
def test_nearly_separable_real_data_give_the_ridge_fit_of_the_same_norm(loss, prepare):
    raw, benign = load_breast_cancer(return_X_y=True)
    X, y = prepare(raw), 2 * benign - 1
    for ridge in 1e-2, 1e-5, 1e-7:
        line = ll.erm(ll.Linear(intercept=False), loss, X, y, ridge)
        h = ll.erm(ll.Ball(np.linalg.norm(line.coef)), loss, X, y)
        least = ll.empirical_risk(line, loss, X, y)
        assert ll.empirical_risk(h, loss, X, y) == pytest.approx(least, abs=1e-7)


def test_a_loss_that_underflows_is_not_taken_for_one_with_a_corner():
    X, benign = load_breast_cancer(return_X_y=True)
    h = ll.erm(ll.Ball(1e5), ll.LogisticLoss(), X, 2 * benign - 1)
    assert np.linalg.norm(h.coef) == pytest.approx(1e5)


def test_a_separable_sample_has_a_logistic_fit_on_the_edge_of_the_ball():
    h = ll.erm(ll.Ball(100), ll.LogisticLoss(), [[1, 0], [0, -1]], [1, -1])
    assert h.coef == pytest.approx([100 / np.sqrt(2)] * 2)


def test_the_complexities():
    assert ll.rademacher(ll.Ball(1), FIVE) == pytest.approx(0.751288593610138)
    assert ll.rademacher(ll.Ball(2, norm=1), FIVE) == pytest.approx(2 * 0.675)
    found, heads = ll.rademacher(ll.Ball(3), np.full((40, 2500), 0.02)), np.arange(41)
    exact = 3 * stats.binom.pmf(heads, 40, 0.5) @ np.abs(2 * heads - 40) / 40
    assert abs(found - exact) < found.error < 0.03


def test_it_works_in_the_experiments():
    P, setting = ll.NoisyLinear([3, 4], noise=0.5), {"n": 50, "repeats": 10, "rng": 0}
    assert ll.best_in_class(ll.Ball(1), SQUARE, P).coef == pytest.approx([0.6, 0.8])
    assert ll.best_in_class(ll.Ball(2, norm=1), SQUARE, P).coef == pytest.approx([0.5, 1.5])
    assert ll.decompose(ll.Ball(1), SQUARE, P, **setting).approximation == pytest.approx(16)
    large, free = ll.excess_risk([ll.Ball(50), ll.Linear(False)], SQUARE, P, **setting)
    assert large.mean() == pytest.approx(free.mean())
    X, y = P.sample(50, rng=0)
    assert ll.Ball(6) == ll.cross_validate([ll.Ball(1), ll.Ball(6)], SQUARE, X, y).H


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ll.Ball(0), "radius must be"),
        (lambda: ll.Ball(1, norm=np.inf), "norm must be 1 or 2"),
        (lambda: ll.rademacher(ll.Ball, FIVE), "with its brackets"),
        (lambda: ll.rademacher(ll.Linear(), FIVE), "Expected a Ball"),
        (lambda: ll.erm(ll.Ball(1), ll.ZeroOneLoss(), [1], [1]), "predicts real scores"),
        (lambda: ll.erm(ll.Ball(1), ll.HingeLoss(), [1, 2], [0, 1]), "labels -1 and"),
        (lambda: ll.erm(ll.Ball(9), Insensitive(), *sample(SQUARE, 40, 5)), "corner"),
        (lambda: ll.erm(ll.Ball(1, 1), SQUARE, np.ones((1, 2001)), [1], 1), "limit is 2,000"),
        (lambda: ll.best_in_class(ll.Ball(1), LogCosh(), ll.NoisyLinear([1], 1)), "square"),
    ],
)
def test_what_it_cannot_do_is_refused(call, message):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=message):
        call()


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("loss", [ll.HingeLoss(), ll.AbsoluteLoss()])
def test_a_wide_ball_on_unscaled_columns_gives_the_free_minimum(loss, norm):
    X, y = ll.GaussianClasses([[0, 0], [1, 1]]).sample(80, rng=0)
    free = ll.empirical_risk(ll.erm(ll.Linear(intercept=False), loss, X, y), loss, X, y)
    X = X * [1, 1e8]
    h = ll.erm(ll.Ball(1000, norm), loss, X, y)
    assert ll.empirical_risk(h, loss, X, y) == pytest.approx(free, rel=1e-6)

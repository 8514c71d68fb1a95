import copy

import numpy as np
import pytest
from scipy import integrate, special, stats
from scipy.spatial import distance
from sklearn import metrics

import lecturelib as ll
from tests.fitting.oracles import margin_loss, residual_loss

RNG = np.random.default_rng(0)
Y, Z = RNG.normal(size=(2, 40)) * 2
SIGNS = np.where(Y > 0, 1, -1)
REGRESSION = [ll.SquareLoss(), ll.AbsoluteLoss(), ll.HuberLoss(0.7)]
MARGIN = [ll.HingeLoss(), ll.LogisticLoss(), ll.ExponentialLoss()]
COST = ll.CostLoss(miss=5, false_alarm=1)


def test_losses_agree_with_peers():
    p = special.expit(Z)
    guess = np.where(Z > 0, 1, -1)
    (_, false_alarms), (misses, _) = metrics.confusion_matrix(SIGNS, guess)
    for ours, theirs in [
        (ll.SquareLoss()(Y, Z), metrics.mean_squared_error(Y, Z)),
        (ll.AbsoluteLoss()(Y, Z), metrics.mean_absolute_error(Y, Z)),
        (ll.HuberLoss(0.7)(Y, Z), special.huber(0.7, Y - Z).mean()),
        (ll.HingeLoss()(SIGNS, Z), metrics.hinge_loss(SIGNS, Z)),
        (ll.LogisticLoss()(SIGNS, Z), metrics.log_loss(SIGNS, p)),
        (ll.LogLoss()(SIGNS, p), metrics.log_loss(SIGNS, p)),
        (ll.LogLoss()(SIGNS, np.column_stack([1 - p, p])), metrics.log_loss(SIGNS, p)),
        (ll.ZeroOneLoss()(SIGNS, guess), metrics.zero_one_loss(SIGNS, guess)),
        (COST(SIGNS, guess), (5 * misses + false_alarms) / 40),
    ]:
        assert ours.mean() == pytest.approx(theirs, rel=1e-12)


def test_log_loss_of_tables_and_laws():
    table, y = RNG.dirichlet(np.ones(3), 40), np.arange(40) % 3
    assert ll.LogLoss()(y, table).mean() == pytest.approx(metrics.log_loss(y, table))
    narrow = ll.LogLoss()([0.0], stats.norm(0, 0.1))
    assert narrow == pytest.approx([np.log(0.1 * np.sqrt(2 * np.pi))])
    assert ll.LogLoss()([2], stats.binom(3, 0.5)) == pytest.approx([np.log(8 / 3)])
    assert ll.LogLoss()([1, -1], [0.0, 0.0]).tolist() == [np.inf, 0.0]


@pytest.mark.parametrize("p", [0.5, 1, 2, 3.5, np.inf])
def test_lp_loss_is_minkowski_distance(p):
    y, z, weights = Y.reshape(-1, 4), Z.reshape(-1, 4), [2.0, 0.0, 1.0, 0.5]
    for w in (None, weights):
        expected = [distance.minkowski(a, b, p, w) for a, b in zip(y, z, strict=True)]
        assert ll.LpLoss(p, w)(y, z) == pytest.approx(expected)


def test_extreme_values_do_not_overflow():
    assert ll.SquareLoss()(np.array([2**40]), np.array([0])) == [2.0**80]
    assert ll.AbsoluteLoss()(np.uint8([1]), np.uint8([3])) == [2]
    assert ll.LogisticLoss()([1, 1], [-1000, 1000]).tolist() == [1000, 0]
    assert ll.LpLoss(1000)([[3e5, 1e5]], 0.0) == pytest.approx([3e5])


@pytest.mark.parametrize("loss", [COST, ll.LogLoss()], ids=repr)
def test_zero_one_labels_are_refused(loss):
    with pytest.raises(ValueError, match="signed"):
        loss([0, 1], [1, 1])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.ZeroOneLoss()([1, -1], [0.3, -2.0]), "classifier"),
        (lambda: ll.ZeroOneLoss()([0, 1], [-1, 1]), "signed"),
        (lambda: ll.ZeroOneLoss()([-1, 1], [0, 1]), "signed"),
        (lambda: ll.LogLoss()([1, -1], [2.0, -1.0]), "LogisticLoss"),
        (lambda: ll.LogLoss()([0], [[0.5, 0.6]]), "sum to 1"),
        (lambda: ll.LogLoss()([3], [[0.2, 0.3, 0.5]]), "labels from 0 to 2"),
        (lambda: ll.LogLoss()([-1, 1], stats.bernoulli(0.5)), "counts from 0"),
        (lambda: ll.LogLoss()(Y, stats.norm(Z[:, None])), "one entry per observation"),
        (lambda: ll.HuberLoss(0), "delta"),
        (lambda: ll.CostLoss(miss=-1, false_alarm=1), "miss"),
        (lambda: ll.LpLoss(2, [1, 1])([1, 2], [0, 0]), "per row"),
    ],
)
def test_misuse_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("loss", [*REGRESSION, *MARGIN, ll.HuberLoss(1e-4)], ids=repr)
@pytest.mark.parametrize(("mean", "sd"), [(0.3, 1.0), (-4, 0.2), (2, 3.0), (0.9, 1e-3)])
def test_gaussian_means_against_scipy(loss, mean, sd):
    points = np.clip((np.array([-0.7, -1e-4, 0, 1e-4, 0.7, 1]) - mean) / sd, -14, 14)
    expected, _ = integrate.quad(
        lambda z: loss.phi(mean + sd * z) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi),
        *(-15, 15),
        points=points,
        epsabs=0,
        epsrel=1e-12,
    )
    (value,), _, _ = loss.gaussian_mean(np.array([mean]), np.array([sd]))
    assert value == pytest.approx(expected, rel=1e-10)


def test_only_the_square_loss_itself_is_square():
    class Renamed(ll.SquareLoss):
        pass

    class Quartic(ll.SquareLoss):
        def phi(self, t):
            return t**4

    losses = [ll.SquareLoss(), Renamed(), Quartic(), ll.AbsoluteLoss(), ll.ZeroOneLoss()]
    assert [loss.is_square for loss in losses] == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("phi", "convex", "fades"),
    [
        (lambda t: np.log(1 + np.exp(-t)), True, True),
        (lambda t: np.where(t < 0, 1 - t, 1 / (1 + np.abs(t))), True, True),
        (lambda t: np.sqrt(1 + t * t) - t, True, True),
        (lambda t: np.maximum(1 - t, 0) ** 4, True, False),
        (lambda t: np.log(np.cosh(t)), True, False),
        (lambda t: 1e10 * (np.sqrt(1 + (t / 1e5) ** 2) - 1), True, False),
        (lambda t: np.maximum(np.abs(t) - 1000, 0), True, False),
        (lambda t: np.clip(1 - t, 0, 1), False, None),
        (lambda t: np.minimum(t * t, 1e-12), False, None),
        (lambda t: np.minimum(t * t, 1e12), False, None),
        (lambda t: t * t * (np.abs(t) > 1), False, None),
        (lambda t: np.abs(t) ** 0.99, False, None),
        (lambda t: 1.0 * (t <= 0), False, None),
    ],
)
def test_the_shape_of_phi_is_read_from_its_values(phi, convex, fades):
    assert margin_loss(phi).is_convex == convex
    assert not convex or margin_loss(phi).fades == fades


@pytest.mark.parametrize(
    "loss",
    [
        residual_loss(lambda t: np.minimum(t * t, 1)),
        residual_loss(lambda t: np.minimum(np.abs(t), 1e-4)),
        residual_loss(lambda t: np.log1p(9 * (t - 0.2) ** 2)),
        margin_loss(lambda t: np.clip(1 - t, 0, 1)),
        margin_loss(lambda t: np.logaddexp(0, -t / 500)),
    ],
)
def test_the_best_prediction_beats_a_fine_grid_even_without_convexity(loss):
    eta, grid = np.array([0.02, 0.3, 0.4999, 0.5001, 0.9]), np.arange(-30000, 30000) / 1e4
    best = ll.surrogate_minimiser(loss, eta)
    rivals = ll.conditional_risk(loss, eta[:, None], np.r_[grid, 1000 * grid]).min(axis=1)
    assert (ll.conditional_risk(loss, eta, best) <= rivals + 1e-14).all()


@pytest.mark.parametrize("loss", [*REGRESSION, *MARGIN], ids=repr)
def test_no_closed_form_outlives_an_overridden_phi(loss):
    mine = copy.copy(loss)
    kind = type("Mine", (type(loss),), {"phi": lambda self, t: (t - 0.5) ** 4})
    object.__setattr__(mine, "__class__", kind)
    assert (mine.dual, mine.log_odds_share, mine.fades) == (None, None, False)
    assert mine.derivatives(np.array([1.5]))[1] == pytest.approx([4])
    assert mine.gaussian_mean(np.array([0.5]), np.array([1.0]))[0] == pytest.approx([3])
    assert ll.surrogate_minimiser(mine, 1.0) == pytest.approx(0.5)


def test_a_formula_that_phi_would_contradict_is_refused():
    with pytest.raises(TypeError, match="Override phi"):
        type("Doubled", (ll.SquareLoss,), {"__call__": lambda self, y, z: 2 * (y - z) ** 2})

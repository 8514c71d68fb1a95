from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor

import lecturelib as ll
from tests.experiments.agreement import assert_agrees

SQUARE, ZERO_ONE = ll.SquareLoss(), ll.ZeroOneLoss()
RAMP = ll.NoisyCurve(lambda x: x, noise=0.3, interval=(0, 1))
FEW = {"n": 15, "repeats": 3, "rng": 0}


def brute_force(k, X, y, new):
    distances = np.abs(new[:, None] - X).max(axis=2)
    radius = np.sort(distances)[:, [k - 1]]
    nearer, tied = distances < radius, distances == radius
    share = (k - nearer.sum(axis=1)) / tied.sum(axis=1)
    return (nearer + share[:, None] * tied) @ y / k


@pytest.mark.parametrize("d", [1, 2, 20])
@pytest.mark.parametrize("k", [1, 7, 50])
def test_it_agrees_with_scikit_learn(d, k):
    (X, y), (new, _) = (ll.NoisyLinear(np.ones(d), 1.0).sample(50, rng) for rng in (0, 1))
    peer = KNeighborsRegressor(k, metric="chebyshev").fit(X, y)
    assert ll.NearestNeighbours(k)(X, y)(new) == pytest.approx(peer.predict(new))


def test_ties_give_the_mean_over_all_orders_of_the_rule_that_prefers_earlier_rows():
    x, y, new = np.array([0, 2, 2, 4, 7]), 2.0 ** np.arange(5), np.arange(8)
    orders = np.array(list(permutations(range(5))))
    ranks = np.abs(new[:, None, None] - x[orders]).argsort(stable=True)
    for k in range(1, 6):
        means = np.take_along_axis(y[orders][None], ranks, 2)[:, :, :k].mean(axis=(1, 2))
        assert ll.NearestNeighbours(k)(x, y)(new) == pytest.approx(means)


@pytest.mark.parametrize("d", [1, 2, 3, 20])
@pytest.mark.parametrize("levels", [2, 12, 40, 3000])
@pytest.mark.parametrize("n", [9, 2000])
def test_tied_inputs_share_the_last_places_even_after_rounding(n, levels, d):
    rng = np.random.default_rng(0)
    X, new = 2 * rng.integers(levels, size=(n, d)), rng.integers(2 * levels, size=(150, d))
    y, labels = rng.normal(size=n), rng.integers(3, size=n)
    for k in (1, 4, 9):
        learner = ll.NearestNeighbours(k)
        assert learner(X / 10, y)(new / 10) == pytest.approx(brute_force(k, X, y, new))
        shares = brute_force(k, X, np.eye(3)[labels], new).round(12)
        votes = ll.classifier(learner(X, labels))(new)
        assert votes.tolist() == (2 - shares[:, ::-1].argmax(axis=1)).tolist()


def test_the_risk_of_a_vote_among_three_classes_matches_a_fine_sum():
    P, x = ll.GaussianClasses([0, 3, 1.5]), np.linspace(-7, 10, 40_001)[:, None]
    densities = stats.norm.pdf(x, [0, 3, 1.5]) / 3 * 17 / 40_000
    found = ll.excess_risk([ll.NearestNeighbours(k) for k in (1, 4)], ZERO_ONE, P, **FEW)
    for k, excess in zip((1, 4), found, strict=True):
        for (X, y), value in zip(ll.samples(P, **FEW), excess.values, strict=True):
            vote = 2 - brute_force(k, X, np.eye(3)[y.astype(int)], x)[:, ::-1].argmax(axis=1)
            regret = densities.max(axis=1) - densities[np.arange(len(x)), vote]
            assert value == pytest.approx(regret.sum(), abs=3e-4)


def test_two_classes_get_one_score_however_they_are_coded():
    X, y = ll.GaussianClasses([[0, 0], [1, 1]]).sample(60, rng=0)
    scores = [
        ll.cross_validate(ll.NearestNeighbours(4), ZERO_ONE, X, coded).scores[0]
        for coded in (y, y > 0, y + 2, np.where(y > 0, "well", "ill"))
    ]
    assert len(set(scores)) == 1


@pytest.mark.parametrize(
    ("loss", "P"),
    [(SQUARE, RAMP), (ZERO_ONE, ll.LabelCurve(lambda x: x))],
    ids=["square", "0-1"],
)
def test_the_risks_of_a_list_match_a_fine_sum(loss, P):
    x, ks = (np.arange(40_000)[:, None] + 0.5) / 40_000, [4, 1, 15]
    found = ll.excess_risk([ll.NearestNeighbours(k) for k in ks], loss, P, **FEW)
    for k, excess in zip(ks, found, strict=True):
        fits, t = np.array([brute_force(k, *s, x) for s in ll.samples(P, **FEW)]), x[:, 0]
        pointwise = (
            (fits - t) ** 2 if loss is SQUARE else abs(2 * t - 1) * ((fits >= 0) != (t > 0.5))
        )
        assert excess.values == pytest.approx(pointwise.mean(axis=1), abs=5e-5)


def test_one_neighbour_has_its_closed_form_mean_risk():
    n, P = 5, ll.LabelCurve(lambda x: x)
    found = ll.excess_risk(ll.NearestNeighbours(1), ZERO_ONE, P, n=n, repeats=600, rng=0)
    exact = 1 / 3 + (3 * n + 5) / (2 * (n + 1) * (n + 2) * (n + 3)) - 1 / 4
    assert_agrees(found.mean(), exact, precision=0.06)


def test_it_serves_in_the_other_experiments_as_scikit_learns_does():
    ours, theirs = (
        [kind(k) for k in (1, 5)] for kind in (ll.NearestNeighbours, KNeighborsRegressor)
    )
    X, y = RAMP.sample(40, rng=0)
    for run in (
        lambda each: [result.variance for result in ll.bias_variance(each, RAMP, **FEW)],
        lambda each: ll.cross_validate(each, SQUARE, X, y).scores,
        lambda each: ll.hold_out(each, SQUARE, X, y).scores,
    ):
        assert run(ours) == pytest.approx(run(theirs))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.NearestNeighbours(0), "at least 1"),
        (lambda: ll.NearestNeighbours(3)([0, 1], [0, 1]), "Lower k"),
        (lambda: ll.excess_risk(ll.NearestNeighbours(16), SQUARE, RAMP, **FEW), "Lower k"),
        (lambda: ll.NearestNeighbours(1)([0, 1], [0, 1])([[0, 1]]), "1 column"),
        (
            lambda: ll.cross_validate(
                ll.NearestNeighbours(1), ZERO_ONE, range(6), [-1, 0, 1] * 2
            ),
            "-1 and",
        ),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("place", range(4))
def test_a_huge_output_does_not_disturb_distant_predictions(place):
    x, y = np.arange(4), np.insert([0.1, 0.2, 0.3], place, 1e17)
    assert ll.NearestNeighbours(1)(x, y)(x) == pytest.approx(y)


def test_one_neighbour_finds_its_own_points_and_new_ones_in_many_dimensions():
    X = np.random.default_rng(0).normal(size=(500, 14))
    y, queries = np.arange(500.0), X.copy()
    queries[1::32] += 2  # none of these is among the inputs that choose the search
    nearest = np.abs(queries[:, None] - X).max(axis=2).argmin(axis=1)
    assert ll.NearestNeighbours(1)(X, y)(queries).tolist() == nearest.tolist()


def test_a_column_of_timestamps_makes_no_false_tie():
    X = [[1.7e18, 0], [1.7e18, 100]]
    assert ll.NearestNeighbours(1)(X, [0, 1])(X).tolist() == [0, 1]

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import lecturelib as ll

SQUARE = ll.SquareLoss()
DEGREES = [ll.Polynomials(p) for p in range(7)]
X, Y = ll.NoisyCurve(lambda x: np.sin(np.pi * x), noise=0.3).sample(40, rng=0)


def test_leave_one_out_matches_the_leverage_formula():
    chosen = ll.cross_validate(DEGREES, SQUARE, X, Y, folds=40)
    for p, score in enumerate(chosen.scores):
        A = np.vander(X[:, 0], p + 1)
        hat = A @ np.linalg.pinv(A)
        assert score == pytest.approx(np.mean(((Y - hat @ Y) / (1 - hat.diagonal())) ** 2))
    assert chosen.index == chosen.scores.argmin()
    assert chosen.predictor.coef == pytest.approx(np.polyfit(X[:, 0], Y, chosen.index)[::-1])


def test_named_folds_and_ridge_match_scikit_learn():
    names, ridges = np.repeat(list("abcd"), 10), [0.01, 1.0]
    chosen = ll.cross_validate(ll.Linear(), SQUARE, X, Y, folds=names, ridge=ridges)
    for ridge, score in zip(ridges, chosen.scores, strict=True):
        guess = cross_val_predict(Ridge(30 * ridge), X, Y, groups=names, cv=LeaveOneGroupOut())
        assert score == pytest.approx(np.mean((Y - guess) ** 2))
    assert chosen.ridge == 0.01


def test_a_surrogate_is_fitted_and_its_mistakes_are_counted():
    labels, names = np.sign(Y), np.arange(40) % 4
    options = {"folds": names, "ridge": [0.001, 3.0], "fit_loss": ll.LogisticLoss()}
    chosen = ll.cross_validate(ll.Linear(), ll.ZeroOneLoss(), X, labels, **options)
    for ridge, score in zip(options["ridge"], chosen.scores, strict=True):
        peer = LogisticRegression(C=1 / (60 * ridge), tol=1e-10)
        guess = cross_val_predict(peer, X, labels, groups=names, cv=LeaveOneGroupOut())
        assert score == pytest.approx(np.mean(guess != labels))
    assert set(chosen.predictor(X)) == {-1, 1}


def test_rectangles_are_charged_for_sauers_sum():
    inputs, labels = [[0, 0], [1, 1], [2, 2], [3, 3], [4, 4]], [-1, 1, 1, -1, -1]
    (score,) = ll.structural_risk(ll.Rectangles(), inputs, labels, delta=0.1).scores
    assert score == pytest.approx(np.sqrt(2 * np.log(31) / 5) + np.sqrt(np.log(20) / 10))


def test_hold_out_scores_on_the_rows_that_it_did_not_fit():
    y = 2.0 ** np.arange(8)  # the mean of any rows tells which they were
    chosen = ll.hold_out(ll.Polynomials(0), SQUARE, np.arange(8), y, validation=0.25)
    mean = chosen.predictor.coef[0]
    held = [not round(6 * mean) >> i & 1 for i in range(8)]
    assert sum(held) == 2
    assert chosen.scores[0] == pytest.approx(np.mean((y[held] - mean) ** 2))


def test_structural_risk_pays_for_a_larger_class_only_with_enough_data():
    P = ll.NoisyLabels(ll.Interval(0.3, 0.9), flip=0.2)
    few = ll.FiniteClass([ll.Threshold(0.3), ll.Threshold(0.6)])
    for n, index in [(50, 0), (20_000, 1)]:
        sample = P.sample(n, rng=0)
        chosen = ll.structural_risk([few, ll.Intervals()], *sample, delta=0.1)
        assert chosen.index == index
        assert chosen.scores[index] > ll.risk(chosen.predictor, ll.ZeroOneLoss(), P)
    training = ll.empirical_risk(chosen.predictor, ll.ZeroOneLoss(), *sample)
    penalty = np.sqrt(2 * np.log(n * (n + 1) / 2 + 1) / n) + np.sqrt(np.log(40) / (2 * n))
    assert chosen.scores[1] == pytest.approx(training + penalty)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.hold_out(DEGREES, SQUARE, X, Y, validation=25), "share"),
        (lambda: ll.hold_out([], SQUARE, X, Y), "is empty"),
        (lambda: ll.hold_out([1, 2], SQUARE, X, Y), "Expected a learner"),
        (lambda: ll.cross_validate(DEGREES, SQUARE, X, Y, folds=41), "cannot fill"),
        (lambda: ll.cross_validate(DEGREES, SQUARE, X, Y, folds=[0, 1]), "each of the 40"),
        (lambda: ll.structural_risk(DEGREES, X, np.sign(Y)), "class of classifiers"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_an_unused_class_number_does_not_make_a_learner_lose():
    X, y = ll.GaussianClasses([[0], [1]]).sample(60, rng=0)
    with pytest.raises(ValueError, match="numbers the classes from 0"):
        ll.cross_validate([ll.Linear(), LogisticRegression()], ll.LogLoss(), X, (y > 0) + 1)

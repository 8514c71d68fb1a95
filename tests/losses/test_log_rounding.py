"""Rounding never turns a finite log loss into infinity, and a true zero still does."""

import numpy as np
import pytest
from scipy import special
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

import lecturelib as ll

LOG, LOGISTIC = ll.LogLoss(), ll.LogisticLoss()
NEAR, FAR = ll.GaussianClasses([[-1], [1]]), ll.GaussianClasses([[-3], [3]])


@pytest.mark.parametrize(
    "model", [LinearDiscriminantAnalysis(), LogisticRegression(C=1e6), GaussianNB()], ids=repr
)
def test_a_confident_model_has_the_loss_of_its_log_odds(model):
    model.fit(*FAR.sample(200, rng=1))

    def odds(X):
        if hasattr(model, "decision_function"):
            return model.decision_function(X)
        return np.diff(model.predict_joint_log_proba(X))[:, 0]

    assert ll.risk(model, LOG, FAR) == pytest.approx(ll.risk(odds, LOGISTIC, FAR), rel=1e-6)
    X, y = np.array([[500.0], [-9.0]]), [-1, 1]
    expected = ll.empirical_risk(odds, LOGISTIC, X, y)
    assert ll.empirical_risk(model, LOG, X, y) == pytest.approx(expected)


def test_validation_scores_a_confident_mistake():
    X, y = FAR.sample(60, rng=0)
    X[0], y[0], model = 30.0, -1, LinearDiscriminantAnalysis()
    split = [(np.arange(10, 60), np.arange(10))]
    found, expected = (ll.cross_validate(model, L, X, y, folds=split) for L in (LOG, LOGISTIC))
    assert found.scores == pytest.approx(expected.scores)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("scale", [100, 1e6])
def test_validation_tells_a_rounded_zero_from_a_true_one(scale):
    X, y = FAR.sample(60, rng=0)
    X[:2, 0], y[:2], split = [30, -30], [-1, 1], [(np.arange(10, 60), np.arange(10))]
    with pytest.raises(ValueError, match="Rounding"):
        ll.cross_validate(MLPClassifier(random_state=0), LOG, scale * X, y, folds=split)
    models = [DecisionTreeClassifier(), LogisticRegression()]
    scores = ll.cross_validate(models, LOG, scale * X, y, folds=split).scores
    assert np.isinf(scores).tolist() == [True, False]


def test_our_own_fit_has_the_loss_of_its_log_odds():
    sample = NEAR.sample(50, rng=0)
    ours, odds = (ll.erm(ll.Linear(), loss, *sample) for loss in (LOG, LOGISTIC))
    assert ll.empirical_risk(ours, LOG, [1e4], [-1]) == pytest.approx(odds([1e4])[0])


@pytest.mark.parametrize(("slope", "kind"), [(3, float), (5, float), (2, np.float32)])
def test_a_function_that_rounds_far_out_has_a_finite_risk(slope, kind):
    found = ll.risk(lambda X: special.expit(slope * X[:, 0]).astype(kind), LOG, NEAR)
    assert (
        abs(found - ll.risk(ll.LinearFunction([slope]), LOGISTIC, NEAR)) <= found.error < 1e-3
    )


@pytest.mark.parametrize("slope", [20, 1000, 1e6, 1e9])
def test_rounding_that_would_decide_the_loss_is_refused(slope):
    def h(X):
        return special.expit(slope * X[:, 0])

    with pytest.raises(ValueError, match="Rounding"):
        ll.risk(h, LOG, NEAR)
    with pytest.raises(ValueError, match="Rounding"):
        ll.empirical_risk(h, LOG, [-1, 9], [1, -1])


@pytest.mark.parametrize(
    "h",
    [
        ll.Constant(1.0),
        lambda X: np.clip(0.5 + X[:, 0] / 8, 0, 1),
        lambda X: np.clip(0.5 + X[:, 0] / 8, 0, 0.9) ** 2,
        lambda X: np.where(X[:, 0] > 4, 1.0, 0.5),
        DecisionTreeClassifier(random_state=0).fit(*NEAR.sample(20, rng=0)),
    ],
)
def test_a_true_zero_has_an_infinite_risk(h):
    assert ll.risk(h, LOG, NEAR) == np.inf

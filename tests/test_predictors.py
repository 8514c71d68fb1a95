import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lecturelib as ll
from lecturelib._support.batches import suited
from lecturelib.predictors import remember_columns

ZERO_ONE, SQUARE, LOGISTIC = ll.ZeroOneLoss(), ll.SquareLoss(), ll.LogisticLoss()
LINE, BAYES = ll.GaussianClasses([-1, 1]), stats.norm.cdf(-1)
X, Y = LINE.sample(200, rng=0)
FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["a", "b"])


def test_booleans_are_labels_and_no_scores():
    risk = ll.risk(ll.classifier(lambda X: X[:, 0] > 0), ZERO_ONE, LINE)
    assert abs(risk - BAYES) < 1e-9
    with pytest.raises(ValueError, match="booleans"):
        ll.risk(lambda X: X[:, 0] > 0, LOGISTIC, LINE)


@pytest.mark.parametrize("h", [lambda X: 1 * (X > 0), lambda X: special.expit(X), np.square])
def test_values_from_zero_to_one_are_no_scores(h):
    def bounded(X):
        return np.minimum(h(X), 1)

    for predictor, loss in [(ll.classifier(bounded), ZERO_ONE), (bounded, ll.HingeLoss())]:
        with pytest.raises(ValueError, match="from 0 to 1"):
            ll.risk(predictor, loss, LINE)
        with pytest.raises(ValueError, match="from 0 to 1"):
            ll.empirical_risk(predictor, loss, X, Y)


def test_a_weak_score_is_still_a_score():
    P, h = ll.LabelCurve(lambda x: x), ll.LinearFunction([0.1], 0.3)
    assert ll.risk(lambda X: h(X), LOGISTIC, P) == pytest.approx(ll.risk(h, LOGISTIC, P))
    assert ll.risk(lambda X: 0 * X + 0.5, ll.HingeLoss(), P) == pytest.approx(1)


@pytest.mark.parametrize("loss", [ZERO_ONE, LOGISTIC, ll.LogLoss()], ids=repr)
def test_an_estimator_offers_the_method_that_the_loss_needs(loss):
    model = LogisticRegression().fit(X, Y)
    score = ll.LinearFunction(model.coef_[0], model.intercept_)
    labels = loss == ZERO_ONE
    truth = (
        ll.risk(ll.classifier(score), loss, LINE) if labels else ll.risk(score, LOGISTIC, LINE)
    )
    assert ll.risk(model, loss, LINE) == pytest.approx(truth, abs=1e-9)
    peer = 1 - model.score(X, Y) if labels else metrics.log_loss(Y, model.predict_proba(X))
    assert ll.empirical_risk(model, loss, X, Y) == pytest.approx(peer)


def test_a_regressor_is_judged_by_its_sign_only_on_request():
    model = LinearRegression().fit(X, Y)
    with pytest.raises(ValueError, match="classifier"):
        ll.risk(model, ZERO_ONE, LINE)
    mistakes = np.mean(np.sign(model.predict(X)) != Y)
    for h in (suited(model, ZERO_ONE), ll.classifier(model)):
        assert ll.empirical_risk(h, ZERO_ONE, X, Y) == mistakes
    with pytest.raises(ValueError, match="no decision_function"):
        ll.risk(KNeighborsClassifier().fit(X, Y), LOGISTIC, LINE)


@pytest.mark.parametrize("names", [("ill", "well"), (1, 2)])
@pytest.mark.parametrize("loss", [LOGISTIC, ll.LogLoss()], ids=repr)
def test_classes_that_are_not_the_laws_are_refused(names, loss):
    with pytest.raises(ValueError, match=r"classes are|labels from"):
        ll.risk(LogisticRegression().fit(X, np.where(Y > 0, *names)), loss, LINE)


def test_a_class_that_the_model_never_saw_has_probability_zero():
    negative = KNeighborsClassifier(1).fit([[0]], [-1])
    assert ll.empirical_risk(negative, ll.LogLoss(), [0], [-1]) == 0
    assert ll.empirical_risk(negative.predict_proba, ll.LogLoss(), [0], [1]) == np.inf
    gap = KNeighborsClassifier(2).fit([[0], [1]], [0, 2])
    assert ll.empirical_risk(gap, ll.LogLoss(), [0], [2]) == pytest.approx(np.log(2))


def test_a_predictor_may_edit_its_input():
    def shifted(X):
        X -= 10
        return X[:, 0]

    P, inputs = ll.GaussianClasses([9, 11]), X + 10
    assert abs(ll.risk(ll.classifier(shifted), ZERO_ONE, P) - BAYES) < 1e-9
    ll.empirical_risk(shifted, SQUARE, inputs, Y)
    assert (inputs == X + 10).all()


def test_columns_are_matched_by_name():
    y = 3 * FRAME.a - FRAME.b
    line = remember_columns(ll.LinearFunction([3, -1]), FRAME)
    scaler = make_column_transformer((StandardScaler(), ["a", "b"]))
    model = make_pipeline(scaler, LinearRegression()).fit(FRAME, y)
    function = remember_columns(lambda X: X @ [3, -1], FRAME)
    for h in (line, function, model, model.predict):
        for inputs in (FRAME[["b", "a"]], FRAME.assign(y=y), FRAME.to_numpy()):
            assert ll.empirical_risk(h, SQUARE, inputs, y) < 1e-20
            assert ll.empirical_risk(ll.classifier(h), ZERO_ONE, inputs, np.sign(y)) == 0
        with pytest.raises(ValueError, match="fitted to the columns"):
            ll.empirical_risk(h, SQUARE, FRAME.rename(columns={"a": "c"}), y)
    law = ll.GaussianErrors().mle(FRAME, y + FRAME.a**2)
    assert law.log_likelihood(FRAME[["b", "a"]], y) == law.log_likelihood(FRAME, y)


def test_a_single_point_has_no_weight():
    for P, truth in [(LINE, BAYES), (ll.NoisyLabels(np.sign, 0.1, (-1, 1)), 0.1)]:
        assert abs(ll.risk(np.sign, ZERO_ONE, P) - truth) < 1e-9
    P = ll.NoisyCurve(np.sinc, 0.5)
    assert ll.risk(lambda X: np.sin(np.pi * X) / (np.pi * X), SQUARE, P) == pytest.approx(0.25)
    risk = ll.risk(lambda X: 1 / X, ll.AbsoluteLoss(), P)
    assert risk == np.inf or not risk.reliable

"""With a scikit-learn model, selection takes what `cross_val_score` takes, and agrees."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import hinge_loss, make_scorer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import lecturelib as ll

ZERO_ONE, SQUARE, LOGISTIC = ll.ZeroOneLoss(), ll.SquareLoss(), LogisticRegression()
X, Y = ll.GaussianClasses([[0, 0], [1, 1], [2, 0]]).sample(60, rng=0)
NAMES, GROUPS = np.array(["oak", "ash", "elm"])[Y.astype(int)], np.arange(60) // 7
GAPS = np.where(np.arange(120).reshape(60, 2) % 7, X, np.nan)
FRAME = pd.DataFrame({"a": GAPS[:, 0], "soil": np.where(X[:, 1] > 0, "wet", "dry")})
FRAME.index = np.arange(60)[::-1]
BY_NAME = make_column_transformer((SimpleImputer(), ["a"]), (OneHotEncoder(), ["soil"]))
TEXTS = [f"size{a:.0f} depth{b:.0f}" for a, b in X]
TABLES = {
    "frame with text": (make_pipeline(BY_NAME, LOGISTIC), FRAME, pd.Series(NAMES, FRAME.index)),
    "missing values": (make_pipeline(SimpleImputer(), LOGISTIC), GAPS, Y),
    "sparse": (LOGISTIC, sparse.coo_matrix(X), Y),
    "texts": (make_pipeline(CountVectorizer(), LOGISTIC), TEXTS, NAMES.tolist()),
    "weights by name": (LogisticRegression(class_weight={"oak": 3}), X, NAMES),
    "categories": (LOGISTIC, X.tolist(), pd.Series(NAMES, dtype="category")),
    "labels -1, 0, 1": (LOGISTIC, X, Y - 1),
    "booleans": (LOGISTIC, X, Y == 1),
    "edits its input": (make_pipeline(StandardScaler(copy=False), LOGISTIC), X.copy(), Y),
    "distances": (KNeighborsClassifier(30, metric="precomputed"), abs(X[:, :1] - X[:, 0]), Y),
}


@pytest.mark.parametrize(("model", "X", "y"), TABLES.values(), ids=TABLES)
def test_any_table(model, X, y):
    folds, once = ms.StratifiedKFold(3), ms.ShuffleSplit(1, test_size=0.5, random_state=0)
    chosen = ll.cross_validate(model, ZERO_ONE, X, y, folds=folds)
    assert chosen.scores == pytest.approx(1 - ms.cross_val_score(model, X, y, cv=folds).mean())
    held = ll.hold_out(model, ll.LogLoss(), X, y, validation=once)
    peer = ms.cross_val_score(model, X, y, cv=once, scoring="neg_log_loss")
    assert held.scores == pytest.approx(-peer)
    refitted = clone(model).fit(X.copy(), y)
    assert chosen.predictor(X.copy()).tolist() == refitted.predict(X.copy()).tolist()


@pytest.mark.parametrize("learner", [Ridge(0), ll.Linear()], ids=repr)
@pytest.mark.parametrize(
    ("folds", "groups"),
    [
        (ms.KFold(7), None),
        (ms.TimeSeriesSplit(3), None),
        (ms.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0), None),
        (ms.GroupKFold(3), GROUPS),
        (ms.LeaveOneGroupOut(), GROUPS.astype(str)),
        ([(range(30), [40, 41]), (GROUPS > 2, GROUPS < 2)], None),
    ],
)
def test_any_splits(learner, folds, groups):
    splits = folds if isinstance(folds, list) else list(folds.split(X, Y, groups))
    splits = [[np.arange(60)[part] for part in split] for split in splits]
    peer = ms.cross_val_score(Ridge(0), X, Y, cv=splits, scoring="neg_mean_squared_error")
    expected = pytest.approx(np.average(-peer, weights=[len(held) for _, held in splits]))
    assert (
        ll.cross_validate(learner, SQUARE, X, Y, folds=folds, groups=groups).scores == expected
    )
    assert ll.cross_validate(learner, SQUARE, X, Y, folds=iter(splits)).scores == expected


def test_a_margin_loss_takes_any_two_classes():
    y, folds = np.where(Y == 0, "oak", "other"), ms.KFold(3)
    scoring = make_scorer(hinge_loss, response_method="decision_function")
    peer = ms.cross_val_score(SVC(), X, y, cv=folds, scoring=scoring)
    found = ll.cross_validate(SVC(), ll.HingeLoss(), X, y, folds=folds)
    assert found.scores == pytest.approx(peer.mean())


def test_our_learners_compete_on_named_classes():
    models = [ll.NearestNeighbours(1), KNeighborsClassifier(1, metric="chebyshev")]
    chosen = ll.cross_validate(models, ZERO_ONE, X, NAMES)
    assert chosen.scores[0] == chosen.scores[1] > 0
    assert chosen.predictor(X).tolist() == NAMES.tolist()


@pytest.mark.parametrize("select", [ll.hold_out, ll.cross_validate])
def test_random_splits_keep_each_group_whole(select):
    # Only a row of its own group would tell a row's class.
    assert select(ll.NearestNeighbours(1), ZERO_ONE, GROUPS, GROUPS, groups=GROUPS).scores == 1


def test_a_splitter_with_no_seed_follows_rng():
    folds = ms.KFold(shuffle=True)
    a, b, c = (ll.cross_validate(Ridge(), SQUARE, X, Y, folds=folds, rng=r) for r in (1, 1, 2))
    assert a.scores == b.scores != c.scores and folds.random_state is None


def test_rounded_probabilities_do_not_make_a_log_loss_infinite():
    X, y = ll.GaussianClasses([-9, 9]).sample(60, rng=0)
    y[-1] *= -1
    model, split = LinearDiscriminantAnalysis(), [(range(50), range(50, 60))]
    for sign in (1, -1):
        margins = sign * y[50:] * model.fit(X[:50], sign * y[:50]).decision_function(X[50:])
        found = ll.hold_out(model, ll.LogLoss(), X, sign * y, validation=split)
        assert found.scores == pytest.approx(np.logaddexp(0, -margins).mean())


def test_a_model_that_refuses_a_part_with_one_class_loses_to_the_others():
    models, split = [LOGISTIC, KNeighborsClassifier(1)], [(Y == 0, Y > 0)]
    assert ll.hold_out(models, ZERO_ONE, X, NAMES, validation=split).scores.tolist() == [
        np.inf,
        1,
    ]


def test_a_class_that_a_fit_has_not_seen_has_an_infinite_log_loss():
    with pytest.raises(ll.NoMinimiserError, match="infinite loss"):
        ll.hold_out(LOGISTIC, ll.LogLoss(), X, NAMES, validation=[(Y > 0, Y == 0)])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"folds": [(range(40), range(30, 60))]}, "trains on some"),
        ({"folds": [(range(40), [60])]}, "positions among the 60"),
        ({"folds": GROUPS, "groups": GROUPS}, "ignored"),
        ({"groups": GAPS[:, 0]}, "missing"),
        ({"groups": GROUPS[1:]}, "each of the 60"),
        ({"y": [None, *NAMES[1:]]}, "missing"),
        ({"y": np.ma.array(Y, mask=GROUPS == 0)}, "missing"),
        ({"y": Y[1:]}, "inconsistent numbers"),
        ({"loss": ll.LogisticLoss()}, "two classes"),
        ({"loss": ll.CostLoss(miss=5, false_alarm=1), "y": NAMES == "oak"}, "signed"),
        ({"classes": Ridge(), "y": Y > 0}, "signed"),
        ({"classes": ll.Linear(), "y": Y > 0, "fit_loss": SQUARE, "ridge": 10}, "signed"),
        ({"classes": ll.ERM(ll.Linear(), SQUARE, 10), "y": Y}, "signed"),
        ({"classes": ll.Linear(), "X": GAPS}, "NaN"),
    ],
)
def test_what_would_give_a_wrong_score_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        ll.cross_validate(**{"classes": LOGISTIC, "loss": ZERO_ONE, "X": X, "y": Y} | change)

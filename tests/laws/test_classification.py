import itertools

import numpy as np
import pytest
from scipy import integrate, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import lecturelib as ll

ZERO_ONE, COST = ll.ZeroOneLoss(), ll.CostLoss(miss=5, false_alarm=1)
LINE = ll.GaussianClasses([[-1.0], [1.0]])
PLANE = ll.GaussianClasses([[-1.0, 0.0], [1.0, 0.5]], priors=[0.3, 0.7])
TILTED = ll.GaussianClasses([[0, 0], [1, 2]], cov=[[2, 0.6], [0.6, 1]], priors=[0.6, 0.4])
Phi = stats.norm.cdf


def assert_honest(estimate, truth, accuracy):
    assert abs(estimate - truth) <= min(accuracy, estimate.error + 1e-14)


def test_reference_values():
    assert_honest(ll.bayes_risk(ZERO_ONE, LINE), 0.15865525393145707, 1e-10)
    assert_honest(ll.bayes_risk(COST, LINE), 0.3001915739912324, 1e-10)
    swapped = ll.bayes_predictor(ll.CostLoss(miss=1, false_alarm=5), LINE)
    assert_honest(ll.risk(swapped, COST, LINE), 1.0742458383066513, 1e-10)


def test_bayes_risk_in_any_dimension_is_set_by_the_mahalanobis_distance():
    rng = np.random.default_rng(0)
    root, means = rng.normal(size=(7, 9)), rng.normal(size=(2, 7))
    gap, cov = means[1] - means[0], root @ root.T
    risk = ll.bayes_risk(ZERO_ONE, ll.GaussianClasses(means, cov))
    assert risk.method == "closed form"
    assert_honest(risk, Phi(-np.sqrt(gap @ np.linalg.inv(cov) @ gap) / 2), 1e-10)


@pytest.mark.parametrize(
    ("h", "loss"),
    [(ll.HalfSpace([1, -0.3], 0.2), COST), (ll.Constant(-1), COST)]
    + [
        (ll.LinearFunction([0.8, 0.4], -0.2), loss)
        for loss in (ll.HingeLoss(), ll.LogisticLoss(), ll.ExponentialLoss(), ll.SquareLoss())
    ],
    ids=repr,
)
def test_shortcuts_agree_with_quadrature_and_simulation(h, loss):
    exact = ll.risk(h, loss, TILTED)
    assert_honest(ll.risk(lambda X: h(X), loss, TILTED), exact, 1e-3)
    X, y = TILTED.sample(200_000, rng=1)
    losses = loss(y, h(X))
    assert abs(losses.mean() - exact) < 4 * stats.sem(losses)


def test_smooth_black_box_on_the_plane():
    h = ll.LinearFunction([0.8, 0.4], -0.2)
    risk = ll.risk(lambda X: special.expit(h(X)), ll.LogLoss(), TILTED)
    assert 1e-5 < risk.error < 1e-3  # a black box could hide a thin region from every point
    assert_honest(risk, ll.risk(h, ll.LogisticLoss(), TILTED), 1e-8)


def test_three_classes():
    assert_honest(
        ll.bayes_risk(ZERO_ONE, ll.GaussianClasses([-2, 0, 2])), 4 / 3 * Phi(-1), 1e-9
    )
    corners = ll.GaussianClasses(list(itertools.product([-1.0, 1.0], repeat=2)))
    assert_honest(ll.bayes_risk(ZERO_ONE, corners), 1 - Phi(1) ** 2, 1e-8)
    assert ll.bayes_predictor(ZERO_ONE, corners)([[-3, 2], [3, 2]]).tolist() == [1, 3]


def test_unequal_variances():
    P = ll.GaussianClasses([0.0, 0.0], cov=[1.0, 4.0])
    crossing = np.sqrt(8 * np.log(2) / 3)
    truth = Phi(-crossing) + Phi(crossing / 2) - 0.5
    assert_honest(ll.bayes_risk(ZERO_ONE, P), truth, 1e-9)
    entropy = integrate.quad(
        lambda x: stats.entropy(p := [stats.norm.pdf(x), stats.norm.pdf(x, 0, 2)]) * sum(p) / 2,
        *(-20, 20),
        points=[0],
        epsabs=1e-12,
    )[0]
    for loss in (ll.LogLoss(), ll.LogisticLoss()):
        assert ll.bayes_risk(loss, P) == pytest.approx(entropy, abs=1e-8)


@pytest.mark.parametrize("gap", [0.5, 3.0, 8.0])
def test_log_loss_and_logistic_loss_have_one_bayes_risk(gap):
    P = ll.GaussianClasses([-gap, gap])
    logistic = ll.bayes_risk(ll.LogisticLoss(), P)
    assert ll.bayes_risk(ll.LogLoss(), P) == pytest.approx(logistic, abs=1e-9)
    assert ll.bayes_risk(ll.HingeLoss(), P) == pytest.approx(2 * Phi(-gap), abs=1e-9)


@pytest.mark.parametrize("n", [30, 3000])
@pytest.mark.parametrize("model", [KNeighborsClassifier(1), DecisionTreeClassifier()], ids=repr)
def test_rough_rules_on_the_line(model, n):
    X, y = LINE.sample(n, rng=n)
    x = np.sort(X[:, 0])
    label, low, high = model.fit(X, y).predict(x[:, None]), x[:-1], x[1:]
    for _ in range(45):  # a tree rounds its inputs, so it jumps a little off each midpoint
        middle = (low + high) / 2
        same = model.predict(middle[:, None]) == label[:-1]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    cuts = np.r_[-np.inf, high, np.inf]
    wrong = np.where(label > 0, np.diff(Phi(cuts + 1)), np.diff(Phi(cuts - 1)))
    assert_honest(ll.risk(model.predict, ZERO_ONE, LINE), wrong.sum() / 2, 1e-3)


@pytest.mark.parametrize("n", [30, 2000])
def test_a_tree_on_the_plane_against_the_sum_over_its_leaves(n):
    model = DecisionTreeClassifier(random_state=0).fit(*PLANE.sample(n, rng=n))
    tree = model.tree_

    def error(node, lower, upper):
        if tree.children_left[node] < 0:
            k = 1 - tree.value[node, 0].argmax()
            sides = Phi(upper - PLANE.means[k]) - Phi(lower - PLANE.means[k])
            return PLANE.priors[k] * sides.prod()
        axis, cut = np.arange(2) == tree.feature[node], tree.threshold[node]
        left = error(tree.children_left[node], lower, np.where(axis, cut, upper))
        return left + error(tree.children_right[node], np.where(axis, cut, lower), upper)

    truth = error(0, np.full(2, -np.inf), np.full(2, np.inf))
    assert_honest(ll.risk(model.predict, ZERO_ONE, PLANE), truth, 1e-3)


def test_nearest_neighbour_on_the_plane_against_its_voronoi_cells():
    # On a lattice the cells are squares, whose Gaussian mass is a product.
    grid, cuts = np.arange(-10, 11) / 4, np.r_[-np.inf, np.arange(-9.5, 10) / 4, np.inf]
    labels = np.random.default_rng(0).choice([-1, 1], (21, 21))
    model = KNeighborsClassifier(1).fit(list(itertools.product(grid, grid)), labels.ravel())
    truth = sum(
        prior * np.diff(Phi(cuts - mean[0])) @ (labels != k) @ np.diff(Phi(cuts - mean[1]))
        for k, prior, mean in zip([-1, 1], PLANE.priors, PLANE.means, strict=True)
    )
    assert_honest(ll.risk(model.predict, ZERO_ONE, PLANE), truth, 1e-3)


def test_a_feature_between_the_quadrature_nodes_is_noticed():
    P = ll.NoisyLabels(ll.Constant(-1), flip=0.0)
    risk = ll.risk(lambda X: ll.Interval(0.3021, 0.3025)(X), ZERO_ONE, P)
    assert_honest(risk, 0.0004, 1e-4)


def test_black_box_in_five_dimensions():
    P, h = ll.GaussianClasses([np.zeros(5), np.ones(5)]), ll.HalfSpace([1, 2, 0, -1, 1], -1)
    risk = ll.risk(lambda X: h(X), ZERO_ONE, P)
    assert risk.method == "Monte Carlo"
    assert_honest(risk, ll.risk(h, ZERO_ONE, P), 1e-3)


def test_noisy_labels():
    P = ll.NoisyLabels(ll.Interval(0.3, 0.7), flip=0.1)
    assert_honest(ll.bayes_risk(ZERO_ONE, P), 0.1, 1e-10)
    assert_honest(ll.risk(ll.Threshold(0.4), ZERO_ONE, P), 0.1 + 0.8 * 0.4, 1e-10)
    assert_honest(ll.risk(ll.HalfSpace([-2], 1), ZERO_ONE, P), 0.1 + 0.8 * 0.5, 1e-10)
    assert_honest(ll.risk(ll.Interval(np.inf, -np.inf), ZERO_ONE, P), 0.42, 1e-10)
    assert_honest(ll.bayes_risk(ll.CostLoss(miss=20, false_alarm=1), P), 0.58, 1e-10)
    assert ll.empirical_risk(P.rule, ZERO_ONE, *P.sample(10**5, 0)) == pytest.approx(0.1, 0.04)
    square = ll.NoisyLabels(ll.Rectangle([0, 0], [0.5, 0.5]), flip=0.2)
    assert_honest(ll.risk(ll.HalfSpace([-1, -1], 1), ZERO_ONE, square), 0.35, 1e-8)


def test_label_curve():
    P = ll.LabelCurve(lambda x: x)
    assert_honest(ll.bayes_risk(ZERO_ONE, P), 0.25, 1e-8)
    assert_honest(ll.risk(ll.Threshold(0.2), ZERO_ONE, P), 0.02 + 0.32, 1e-8)


def test_ties_go_to_plus_one():
    assert ll.bayes_predictor(ZERO_ONE, LINE)([0.0]) == [1]
    assert ll.bayes_predictor(ZERO_ONE, ll.LabelCurve(lambda x: 0.5))([0.1]) == [1]
    assert ll.classifier(lambda X: 0 * X)([0.3]) == [1]


MODEL = LogisticRegression().fit([[-1], [1]], [-1, 1])


@pytest.mark.parametrize(
    ("h", "loss", "cause"),
    [
        (ll.LinearFunction([1.0]), ZERO_ONE, "classifier"),
        (lambda X: X[:, 0], ZERO_ONE, "classifier"),
        (ll.Constant(0.5), ZERO_ONE, "classifier"),
        (ll.Threshold(0), ll.LogisticLoss(), "score function"),
        (ll.bayes_predictor(ll.LogLoss(), LINE), ll.LogisticLoss(), "score function"),
        (MODEL.predict, ll.LogisticLoss(), "decision_function"),
        (MODEL.predict, ll.LogLoss(), "predict_proba"),
        (lambda X: X[:, 0] > 0, ZERO_ONE, "signed"),
        (ll.Constant(0), ZERO_ONE, "signed"),
        (lambda X: 1, ZERO_ONE, "Constant"),
        (ll.HalfSpace([1, 1]), ZERO_ONE, "dimension"),
    ],
)
def test_a_predictor_that_the_loss_would_misread_is_refused(h, loss, cause):
    with pytest.raises(ValueError, match=cause):
        ll.risk(h, loss, LINE)


def test_labels_must_be_those_of_the_law():
    three = ll.GaussianClasses([-2, 0, 2])
    for h in (ll.Threshold(0), ll.Constant(3), lambda X: np.full(len(X), 3)):
        with pytest.raises(ValueError, match="labels"):
            ll.risk(h, ZERO_ONE, three)
    with pytest.raises(ValueError, match="labels -1 and \\+1"):
        ll.bayes_predictor(ll.HingeLoss(), three)


@pytest.mark.parametrize(
    "options",
    [
        {"cov": [[1, 2], [2, 1]]},
        {"cov": [[1, 0.5], [0, 1]]},
        {"cov": [1, 2]},
        {"priors": [0.5, 0.6]},
        {"priors": [1.0]},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ll.GaussianClasses([[0, 0], [1, 1]], **options)


@pytest.mark.parametrize("dim", [1, 2, 4])
@pytest.mark.parametrize("loss", [ll.ExponentialLoss(), ll.SquareLoss()], ids=repr)
def test_the_error_covers_losses_that_grow_in_the_tails(dim, loss):
    rng = np.random.default_rng(dim)
    for _ in range(3):
        P = ll.GaussianClasses(rng.normal(size=(2, dim)))
        h = ll.LinearFunction(rng.normal(size=dim) / np.sqrt(dim), rng.normal())
        assert_honest(
            ll.risk(h.predict, loss, P), ll.risk(h, loss, P), 1e-8 if dim < 3 else 1e-2
        )


@pytest.mark.parametrize("dim", [30, 500])
def test_the_bayes_risk_of_two_spreads_follows_the_chi_squared_law(dim):
    P = ll.GaussianClasses(np.zeros((2, dim)), cov=[np.eye(dim), 1.2 * np.eye(dim)])
    cut = dim * np.log(1.2) / (1 - 1 / 1.2)
    expected = (stats.chi2.sf(cut, dim) + stats.chi2.cdf(cut / 1.2, dim)) / 2
    found = ll.bayes_risk(ll.ZeroOneLoss(), P)
    assert abs(found - expected) <= found.error < 1e-8


def test_the_bayes_risk_of_any_two_gaussians_matches_a_test_set():
    rng, loss = np.random.default_rng(0), ll.CostLoss(miss=3, false_alarm=1)
    roots = rng.normal(size=(2, 20, 80)) / 9
    P = ll.GaussianClasses(rng.normal(size=(2, 20)) / 9, roots @ roots.mT, [0.7, 0.3])
    found = ll.bayes_risk(loss, P)
    tested = ll.empirical_risk(ll.bayes_predictor(loss, P), loss, *P.sample(200_000, rng))
    assert found.method == "quadrature"
    assert found == pytest.approx(tested, abs=0.005)


@pytest.mark.parametrize(("weights", "count"), [([2, 1], 2), ([1.5, -0.5], 2), ([0.5, 0.5], 3)])
def test_inputs_that_are_no_mixture_are_refused(weights, count):
    with pytest.raises(ValueError, match="weights"):
        ll.Inputs(weights, np.zeros((count, 1)), np.ones((count, 1, 1)), gaussian=False)

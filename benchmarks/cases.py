"""The calls that `cliffs.py` races. Each case returns our call and its peer's.

A case first checks that the two agree. A peer with a tolerance gets the loosest one that brings
its objective within a relative 10⁻⁶ of ours, or the tightest if none does.
"""

from functools import partial

import numpy as np
from scipy import optimize, special
from sklearn import linear_model as lm
from sklearn import model_selection, neighbors, svm, tree
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel

import lecturelib as ll

SQUARE, ZERO_ONE = ll.SquareLoss(), ll.ZeroOneLoss()
LOGISTIC, HINGE = ll.LogisticLoss(), ll.HingeLoss()
ACCURACY, TOLERANCES = 1e-6, (1e-2, 1e-3, 1e-4, 1e-6, 1e-8)
REPEATS, TEST_POINTS = 10, 2**14  # as many points as our experiments use
CASES = {}


class Draw:
    """The random choices of one case, which it remembers in order to print them."""

    def __init__(self, n, key):
        self.n, self.rng, self.chosen = n, np.random.default_rng([*key, 1]), {"n": n}

    def __str__(self):
        return ", ".join(f"{name} = {value:g}" for name, value in self.chosen.items())

    def between(self, name, low, high):
        """A number that is uniform in its logarithm, and whole if its limits are."""
        value = low * (high / low) ** self.rng.random()
        self.chosen[name] = round(value) if isinstance(low, int) else float(f"{value:.1g}")
        return self.chosen[name]

    def sample(self, most, labels=False, least=1):
        """Correlated inputs in up to ``most`` dimensions, often rounded so that they tie."""
        d, scale = self.between("d", least, most), self.between("scale", 0.01, 100.0)
        self.chosen["ties"] = ties = self.rng.random() < 0.4
        rng = self.rng.spawn(1)[0]  # so that later choices do not depend on n
        X = rng.normal(size=(self.n, d)) + 0.5 * rng.normal(size=(self.n, 1))
        X = X.round() if ties else X
        y = X[:, :5] @ [1, -1, 0.5, 0.5, -0.5][:d] + rng.logistic(size=self.n)
        return scale * X, np.where(y > 0, 1.0, -1.0) if labels else y

    def penalty(self, power=2):
        """A strength that means the same at every scale."""
        return self.between("penalty", 1e-4, 0.1) * self.chosen["scale"] ** power

    def linear_law(self, most):
        coef = np.zeros(self.between("d", 1, most))
        coef[:5] = self.between("scale", 0.01, 100.0)
        return ll.NoisyLinear(coef, coef[0])

    def curve_law(self):
        scale = self.between("scale", 0.01, 100.0)
        return ll.NoisyCurve(lambda x: scale * np.sin(3 * x), 0.3 * scale)


def case(largest):
    """Register a case, with the largest n that it may draw."""

    def register(make):
        CASES[make.__name__.replace("_", " ")] = make, largest
        return make

    return register


def agreed(ours, theirs, **tolerances):
    np.testing.assert_allclose(ours(), theirs(), **tolerances)
    return ours, theirs


def matched(ours, theirs, objective):
    """Give the peer its tolerance, and check that it finds nothing better than we do."""
    least = objective(ours())
    for tol in TOLERANCES:
        found = objective(theirs(tol))
        assert found >= least * (1 - ACCURACY) - 1e-7, (found, least)
        if found <= least * (1 + ACCURACY) + 1e-12:
            break
    return ours, partial(theirs, tol)


def linear(loss, X, y, ridge, make):
    def objective(h):
        return ll.empirical_risk(h, loss, X, y) + ridge * h.coef @ h.coef

    ours = partial(ll.erm, ll.Linear(), loss, X, y, ridge)
    return matched(ours, lambda tol: line_of(make(tol).fit(X, y)), objective)


def line_of(model):
    return ll.LinearFunction(np.ravel(model.coef_), np.ravel(model.intercept_)[0])


# Learners.


@case(20_000)
def least_squares(draw):
    return linear(SQUARE, *draw.sample(300), 0.0, lambda tol: lm.LinearRegression())


@case(20_000)
def ridge_regression(draw):
    (X, y), ridge = draw.sample(1000), draw.penalty()
    return linear(SQUARE, X, y, ridge, lambda tol: lm.Ridge(draw.n * ridge))


@case(20_000)
def logistic_regression(draw):
    (X, y), ridge = draw.sample(200, labels=True), draw.penalty()
    make = partial(lm.LogisticRegression, C=1 / (2 * draw.n * ridge), max_iter=1000)
    return linear(LOGISTIC, X, y, ridge, lambda tol: make(tol=tol))


@case(10_000)
def several_classes(draw):
    (X, y), ridge = draw.sample(60), draw.penalty()
    y = y.argsort().argsort() * draw.between("classes", 3, 10) // draw.n
    make = partial(lm.LogisticRegression, C=1 / (2 * draw.n * ridge), max_iter=1000)

    def ours():
        scores = ll.erm(ll.Linear(), ll.LogLoss(), X, y, ridge).scores
        return scores.coef, scores.intercept

    def theirs(tol):
        model = make(tol=tol).fit(X, y)
        return model.coef_, model.intercept_

    def objective(fit):
        logs = special.log_softmax(X @ fit[0].T + fit[1], axis=1)
        return ridge * np.sum(fit[0] ** 2) - logs[np.arange(draw.n), y].mean()

    return matched(ours, theirs, objective)


@case(3000)
def hinge_loss(draw):
    (X, y), ridge = draw.sample(200, labels=True), draw.penalty()
    make = partial(svm.SVC, kernel="linear", C=1 / (2 * draw.n * ridge), max_iter=50_000)
    return linear(HINGE, X, y, ridge, lambda tol: make(tol=tol))


@case(3000)
def absolute_loss(draw):
    peer = lm.QuantileRegressor(alpha=0, solver="highs-ipm")
    return linear(ll.AbsoluteLoss(), *draw.sample(25), 0.0, lambda tol: peer)


@case(20_000)
def huber_loss(draw):
    X, y = draw.sample(15)
    model = lm.HuberRegressor(alpha=0).fit(X, y)  # it fits a scale too, which gives our δ
    loss = ll.HuberLoss(model.epsilon * model.scale_)
    return linear(loss, X, y, 0.0, lambda tol: lm.HuberRegressor(alpha=0, tol=tol))


@case(100_000)
def polynomial(draw):
    (X, y), degree = draw.sample(1), draw.between("degree", 1, 20)
    ours = partial(ll.erm, ll.Polynomials(degree), SQUARE, X, y)
    theirs = partial(np.polynomial.Legendre.fit, X[:, 0], y, degree)
    return matched(ours, lambda tol: theirs(), lambda h: np.mean((h(X[:, 0]) - y) ** 2))


@case(5000)
def lasso(draw):
    (X, y), strength = draw.sample(1000), 10 * draw.penalty(power=1)
    return matched(
        partial(ll.Lasso(strength), X, y),
        lambda tol: line_of(lm.Lasso(strength / 2, tol=tol).fit(X, y)),
        lambda h: np.mean((h(X) - y) ** 2) + strength * np.abs(h.coef).sum(),
    )


@case(2000)
def least_norm(draw):
    X, y = draw.sample(1000)
    ours, peer = ll.LeastNorm(X.shape[1]), lm.LinearRegression(fit_intercept=False)
    return agreed(lambda: ours(X, y).coef, lambda: peer.fit(X, y).coef_, rtol=1e-4, atol=1e-8)


@case(10_000)
def logistic_loss_in_a_ball(draw):
    X, y = draw.sample(200, labels=True)
    radius = draw.between("radius", 0.1, 10.0) / draw.chosen["scale"]
    Z, inside = radius * y[:, None] * X, {"fun": lambda v: 1 - v @ v, "jac": lambda v: -2 * v}

    def objective(v):
        margins = Z @ v
        return -special.log_expit(margins).mean(), -special.expit(-margins) @ Z / draw.n

    search = partial(optimize.minimize, jac=True, constraints={"type": "ineq", **inside})
    return matched(
        lambda: ll.erm(ll.Ball(radius), LOGISTIC, X, y).coef / radius,
        lambda tol: search(objective, 0 * Z[0], tol=tol).x,
        lambda v: objective(v / max(1, np.linalg.norm(v)))[0],
    )


@case(3000)
def hinge_loss_in_the_l1_ball(draw):
    X, y = draw.sample(100, labels=True)
    radius, (n, d) = draw.between("radius", 0.1, 10.0) / draw.chosen["scale"], X.shape
    Z = radius * y[:, None] * X
    # The dual programme: maximise the sum of u, less the largest |Zᵀu|, over 0 ≤ u ≤ 1.
    rows = np.column_stack([np.vstack([Z.T, -Z.T]), -np.ones(2 * d)])
    cost, bounds = np.append(-np.ones(n), 1), [(0, 1)] * n + [(0, None)]
    return agreed(
        lambda: ll.empirical_risk(ll.erm(ll.Ball(radius, 1), HINGE, X, y), HINGE, X, y),
        lambda: -optimize.linprog(cost, rows, np.zeros(2 * d), bounds=bounds).fun / n,
        atol=1e-6,
    )


def kernel_problem(draw, labels):
    X, y = draw.sample(20, labels)
    width = draw.between("bandwidth", 0.1, 2.0) * draw.chosen["scale"] * X.shape[1] ** 0.5
    return X, y, ll.RKHS(ll.GaussianKernel(width)), 0.5 / width**2, draw.penalty(power=0)


@case(2000)
def kernel_ridge(draw):
    X, y, H, gamma, ridge = kernel_problem(draw, labels=False)
    peer = KernelRidge(draw.n * ridge, kernel="rbf", gamma=gamma)
    ours = partial(ll.erm, H, SQUARE, X, y, ridge)
    return agreed(lambda: ours()(X), lambda: peer.fit(X, y).predict(X), atol=1e-6)


@case(2000)
def kernel_hinge(draw):
    """SVC has an intercept, so the two solve slightly different problems. Both then predict."""
    X, y, H, gamma, ridge = kernel_problem(draw, labels=True)
    peer = svm.SVC(C=1 / (2 * draw.n * ridge), gamma=gamma, tol=1e-6)
    return lambda: ll.erm(H, HINGE, X, y, ridge)(X), lambda: peer.fit(X, y).decision_function(X)


@case(1000)
def kernel_logistic(draw):
    X, y, H, gamma, ridge = kernel_problem(draw, labels=True)

    def by_newton():
        K, alpha, step, shift = rbf_kernel(X, gamma=gamma), 0 * y, y, 2 * draw.n * ridge
        while np.abs(K @ step).max() > 1e-4:
            p = special.expit(-y * (K @ alpha))
            system = (p * (1 - p))[:, None] * K + shift * np.eye(draw.n)
            alpha += (step := np.linalg.solve(system, y * p - shift * alpha))
        return K @ alpha

    return agreed(lambda: ll.erm(H, LOGISTIC, X, y, ridge)(X), by_newton, atol=1e-5)


@case(10_000)
def nearest_neighbours(draw):
    """The two break ties differently, so only untied inputs are compared."""
    (X, y), k = draw.sample(20), draw.between("k", 1, 25)
    peer = neighbors.KNeighborsRegressor(k, metric="chebyshev")
    calls = lambda: ll.NearestNeighbours(k)(X, y)(X), lambda: peer.fit(X, y).predict(X)
    return calls if draw.chosen["ties"] else agreed(*calls, atol=1e-9)


@case(100_000)
def threshold(draw):
    X, y = draw.sample(1, labels=True)
    ours, peer = partial(ll.erm, ll.Thresholds(), ZERO_ONE, X, y), tree.DecisionTreeClassifier
    return ours, partial(peer(max_depth=1).fit, X, y)


@case(100_000)
def interval(draw):
    X, y = draw.sample(1, labels=True)

    def by_loop():
        best = run = 0.0
        for gain in np.bincount(np.unique(X[:, 0], return_inverse=True)[1], y).tolist():
            run = max(run + gain, 0.0)
            best = max(best, run)
        return best

    return agreed(lambda: y[ll.erm(ll.Intervals(), ZERO_ONE, X, y)(X) > 0].sum(), by_loop)


@case(300)
def rectangle(draw):
    X, y = draw.sample(2, labels=True, least=2)

    def by_loop():
        cells = tuple(np.unique(column, return_inverse=True)[1] + 1 for column in X.T)
        grid, best = np.zeros([axis.max() + 1 for axis in cells]), 0.0
        np.add.at(grid, cells, y)
        totals = grid.cumsum(axis=0).cumsum(axis=1)
        for start, row in enumerate(totals):
            strips = totals[start:] - row
            best = max(best, (strips - np.minimum.accumulate(strips, axis=1)).max())
        return best

    return agreed(lambda: y[ll.erm(ll.Rectangles(), ZERO_ONE, X, y)(X) > 0].sum(), by_loop)


@case(400)
def half_plane(draw):
    """The loop tries the line through each two points, and so ignores collinear points."""
    X, y = draw.sample(2, labels=True, least=2)

    def by_loop():
        sums = [y @ ((X - x) @ ((X - x) @ [[0, 1], [-1, 0]]).T > 0) for x in X]
        return np.max(sums), np.min(sums)

    return partial(ll.erm, ll.HalfSpaces(2), ZERO_ONE, X, y), by_loop


@case(10_000)
def gradient_descent(draw):
    (X, y), steps = draw.sample(200, labels=True), draw.between("steps", 50, 1000)
    rate = 1 / (1 + np.mean(X**2) * X.shape[1])

    def by_loop():
        Z = y[:, None] * np.column_stack([np.ones(draw.n), X])
        path = [np.zeros(Z.shape[1])]
        for _ in range(steps):
            path.append(path[-1] + rate / draw.n * (special.expit(-(Z @ path[-1])) @ Z))
        return np.array(path)[:, 1:]

    ours = partial(
        ll.gradient_descent, ll.Linear(), LOGISTIC, X, y, steps=steps, step_size=rate
    )
    return agreed(lambda: ours().iterates.coef, by_loop, atol=1e-9)


# Selection.


def selection(draw, select, splits):
    X, y = draw.sample(100)
    ridges = draw.penalty() * np.geomspace(0.1, 100, draw.between("candidates", 2, 20))
    search = model_selection.GridSearchCV(lm.Ridge(), {"alpha": draw.n * ridges}, cv=splits)
    return partial(select, ll.Linear(), SQUARE, X, y, ridge=ridges), partial(search.fit, X, y)


@case(10_000)
def cross_validate(draw):
    return selection(draw, ll.cross_validate, 5)


@case(10_000)
def hold_out(draw):
    return selection(draw, ll.hold_out, model_selection.ShuffleSplit(1, test_size=0.25))


@case(5000)
def early_stopping(draw):
    X, y = draw.sample(200)
    rate, cut = 0.2 / (1 + np.mean(X**2) * X.shape[1]), draw.n * 3 // 4

    def by_loop():
        A = np.column_stack([np.ones(draw.n), X])
        path = [np.zeros(A.shape[1])]
        for _ in range(500):
            path.append(path[-1] + 2 * rate / cut * ((y[:cut] - A[:cut] @ path[-1]) @ A[:cut]))
        return min(path, key=lambda w: np.mean((y[cut:] - A[cut:] @ w) ** 2))

    options = {"validation": (X[cut:], y[cut:]), "step_size": rate}
    ours = partial(ll.early_stopping, ll.Linear(), SQUARE, X[:cut], y[:cut], **options)
    return agreed(lambda: ours().coef, lambda: by_loop()[1:], atol=1e-6)


# Experiments. The loop measures each fit on a test set, which is less accurate than we are.


def experiment(draw, run, P, model, score):
    """``score`` gives the mean excess risk, from the fits' predictions and their inputs."""
    setting = {"n": draw.n, "repeats": REPEATS, "rng": 0}

    def by_loop():
        X = P.sample(TEST_POINTS, rng=1)[0]
        fits = [model.fit(*sample).predict(X) for sample in ll.samples(P, **setting)]
        return score(np.array(fits), X)

    return agreed(lambda: np.mean(run(P, **setting).values), by_loop, rtol=0.3, atol=1e-3)


def square_excess(draw, learner, P, model, run=None):
    run = run or partial(ll.excess_risk, learner, SQUARE)
    return experiment(draw, run, P, model, lambda fits, X: np.mean((fits - P.signal(X)) ** 2))


@case(3000)
def excess_risk_of_least_squares(draw):
    return square_excess(draw, ll.Linear(), draw.linear_law(200), lm.LinearRegression())


@case(1000)
def excess_risk_of_the_lasso(draw):
    P = draw.linear_law(2000)
    return square_excess(
        draw, ll.Lasso(0.4 * P.coef[0]), P, lm.Lasso(0.2 * P.coef[0], tol=1e-6)
    )


@case(1000)
def excess_risk_of_neighbours(draw):
    P, k = draw.linear_law(5), draw.between("k", 1, 10)
    peer = neighbors.KNeighborsRegressor(k, metric="chebyshev")
    return square_excess(draw, ll.NearestNeighbours(k), P, peer)


@case(500)
def excess_risk_of_kernel_ridge(draw):
    learner = ll.ERM(ll.RKHS(ll.GaussianKernel(1.0)), SQUARE, 0.01)
    peer = KernelRidge(0.01 * draw.n, kernel="rbf", gamma=0.5)
    return square_excess(draw, learner, draw.linear_law(5), peer)


@case(2000)
def excess_risk_of_a_tree(draw):
    model = tree.DecisionTreeRegressor(max_depth=draw.between("depth", 2, 10), random_state=0)
    return square_excess(draw, model, draw.linear_law(5), model)


@case(5000)
def excess_risk_of_logistic_regression(draw):
    d = draw.between("d", 1, 50)
    P = ll.GaussianClasses([np.zeros(d), np.full(d, 2 / d**0.5)])

    def excess(fits, X):
        gains = P.posterior(X) @ P.labels
        return np.mean(np.abs(gains) * (fits * gains < 0))

    run = partial(ll.excess_risk, ll.ERM(ll.Linear(), LOGISTIC, 0.01), ZERO_ONE)
    return experiment(draw, run, P, lm.LogisticRegression(C=50 / draw.n), excess)


@case(10_000)
def decompose(draw):
    def run(P, **setting):
        return ll.decompose(ll.Linear(), SQUARE, P, **setting).excess

    return square_excess(draw, None, draw.curve_law(), lm.LinearRegression(), run)


@case(2000)
def bias_variance(draw):
    P, k = draw.linear_law(10), draw.between("k", 1, 25)

    def run(P, **setting):
        return ll.bias_variance(ll.NearestNeighbours(k), P, **setting).excess

    return square_excess(
        draw, None, P, neighbors.KNeighborsRegressor(k, metric="chebyshev"), run
    )


@case(10_000)
def uniform_deviation(draw):
    P = ll.NoisyLabels(ll.Threshold(0.5), flip=0.1)
    setting = {"n": draw.n, "repeats": draw.between("repeats", 20, 500), "rng": 0}

    def largest_gap(X, y):
        order = X[:, 0].argsort()
        ends, signs = np.r_[0, X[order, 0], 1], y[order]
        risks = 0.1 + 0.8 * np.abs(ends - 0.5)
        errors = ((signs < 0).sum() + np.r_[0, signs.cumsum()]) / draw.n
        return (np.maximum(risks[:-1], risks[1:]) - errors).max()

    return agreed(
        lambda: ll.uniform_deviation(ll.Thresholds(), P, **setting).values,
        lambda: [largest_gap(*sample) for sample in ll.samples(P, **setting)],
        atol=1e-9,
    )

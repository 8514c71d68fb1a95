import numpy as np
import pytest
from scipy import optimize
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import laplacian_kernel

import lecturelib as ll
from tests.experiments.agreement import assert_agrees
from tests.fitting.oracles import Pinball, objective

SQUARE = ll.SquareLoss()
WAVE = ll.NoisyCurve(lambda x: np.sin(2 * np.pi * x), noise=0.3, interval=(0, 1))
(X, Y), (NEW, _) = (ll.NoisyLinear([1, -1], 1.0).sample(30, rng) for rng in (0, 1))
FEW = {"n": 20, "repeats": 3, "rng": 0}


@pytest.mark.parametrize("ridge", [1e-7, 0.1])
@pytest.mark.parametrize(
    ("kernel", "options"),
    [
        (ll.GaussianKernel(0.5), {"kernel": "rbf", "gamma": 2.0}),
        (ll.PolynomialKernel(3, 2.0), {"kernel": "poly", "gamma": 1, "coef0": 2}),
        (ll.PolynomialKernel(1, 0), {"kernel": "linear"}),
        (laplacian_kernel, {"kernel": "laplacian"}),
    ],
)
def test_kernel_ridge_agrees_with_scikit_learn_on_repeated_inputs(kernel, options, ridge):
    inputs = np.vstack([X[:25], X[:5]])
    peer = KernelRidge(30 * ridge, **options).fit(inputs, Y)
    h = ll.erm(ll.RKHS(kernel), SQUARE, inputs, Y, ridge)
    assert h(NEW) == pytest.approx(peer.predict(NEW), rel=1e-4, abs=1e-6)


def test_a_singular_gram_matrix_gives_the_least_squares_fit_of_least_norm():
    h = ll.erm(ll.RKHS(ll.PolynomialKernel(1, 0)), SQUARE, X, Y)
    w = np.linalg.lstsq(X, Y)[0]
    assert (*h(NEW), h.norm) == pytest.approx((*NEW @ w, np.linalg.norm(w)))
    h = ll.erm(ll.RKHS(ll.MinKernel()), SQUARE, [0, 0.5, 0.5, 1], [7, 1, 3, 0])
    assert h([0, 0.25, 0.5, 1, 2]) == pytest.approx([0, 1, 2, 0, 0])


def test_the_hinge_loss_gives_the_solution_of_the_dual_programme():
    y, kernel, ridge = np.sign(Y), ll.GaussianKernel(1.0), 0.01
    Q = y[:, None] * kernel(X, X) * y
    dual = optimize.minimize(
        lambda a: (a @ Q @ a / 2 - a.sum(), Q @ a - 1),
        np.zeros(30),
        jac=True,
        bounds=[(0, 1 / (60 * ridge))] * 30,
        tol=1e-15,
    )
    h = ll.erm(ll.RKHS(kernel), ll.HingeLoss(), X, y, ridge)
    assert h(NEW) == pytest.approx(kernel(NEW, X) @ (dual.x * y), abs=1e-5)


@pytest.mark.parametrize("ridge", [1e-9, 1e-5, 0.01, 10])
@pytest.mark.parametrize(
    "loss",
    [ll.HingeLoss(), ll.LogisticLoss(), ll.ExponentialLoss(), ll.HuberLoss(0.2), Pinball()],
    ids=lambda loss: type(loss).__name__,
)
def test_the_linear_kernel_gives_the_linear_fit_on_tied_inputs(loss, ridge):
    inputs, y = ll.NoisyLinear([1, -1, 0], 1.0).sample(150, rng=2)
    inputs, y = inputs.round(), y if loss.is_residual else np.sign(y)
    h = ll.erm(ll.RKHS(ll.PolynomialKernel(1, 0)), loss, inputs, y, ridge)
    line = ll.erm(ll.Linear(intercept=False), loss, inputs, y, ridge)
    found = ll.empirical_risk(h, loss, inputs, y) + ridge * h.norm**2
    assert found == pytest.approx(objective(line, loss, inputs, y, ridge), rel=1e-7)


@pytest.mark.parametrize(
    "kernel",
    [ll.GaussianKernel(0.2), ll.GaussianKernel(0.002), ll.MinKernel(), laplacian_kernel],
)
def test_the_risks_of_a_list_match_a_fine_sum(kernel):
    x, ridges = (np.arange(20_000)[:, None] + 0.5) / 20_000, np.geomspace(1e-4, 1, 5)
    learners = [ll.ERM(ll.RKHS(kernel), SQUARE, ridge) for ridge in ridges]
    found = np.array(ll.excess_risk(learners, SQUARE, WAVE, **FEW))
    for excess, (A, y) in zip(found.T, ll.samples(WAVE, **FEW), strict=True):
        alphas = [np.linalg.solve(kernel(A, A) + 20 * r * np.eye(20), y) for r in ridges]
        errors = alphas @ kernel(A, x) - WAVE.signal(x)
        assert excess == pytest.approx(np.mean(errors**2, axis=1), rel=1e-5)


def test_the_min_kernel_on_a_grid_has_its_closed_form_bias_and_variance():
    n, ridge, i = 20, 0.01, np.arange(1, 21)
    angles = (2 * i - 1) * np.pi / (2 * n + 1)
    s = 1 / (2 * n * np.sin(angles / 2)) ** 2
    c = WAVE.signal(i / n) @ np.sin(np.outer(i, angles)) * 2 / np.sqrt(n * (2 * n + 1))
    found = ll.bias_variance(
        ll.RKHS(ll.MinKernel()), WAVE, design=i / n, ridge=ridge, repeats=1000, rng=0
    )
    assert_agrees(found.squared_bias, np.sum((c * ridge / (s + ridge)) ** 2), precision=0.03)
    assert_agrees(found.variance, 0.09 / n * np.sum((s / (s + ridge)) ** 2), precision=0.03)


@pytest.mark.parametrize(
    ("kernel", "inputs", "ridge", "cause"),
    [
        (ll.GaussianKernel, X, 1, "brackets"),
        (lambda A, B: np.tanh(A @ B.T - 1), X, 10, "not positive semidefinite"),
        (lambda A, B: A[:, :1] + 2 * B[:, 0], X, 1, "not symmetric"),
        (lambda A, B: A.T @ B, X, 1, "shape"),
        (ll.MinKernel(), X[:, 0], 1, "at least 0"),
        (ll.GaussianKernel(1.0), X[:, 0], 0, "Set ridge to at least"),
        (ll.PolynomialKernel(900), 10 * X, 1, "infinite"),
        (ll.MinKernel(), np.ones(10**6), 1, "limit is 5,000"),
    ],
)
def test_mistakes_are_named(kernel, inputs, ridge, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        ll.erm(ll.RKHS(kernel), SQUARE, inputs, np.ones(len(inputs)), ridge)


@pytest.mark.parametrize("ridge", [0, 1e-12])
def test_a_feature_that_rounding_hides_is_not_dropped_in_silence(ridge):
    X = np.random.default_rng(0).normal(size=(20, 2))
    H, y = ll.RKHS(ll.PolynomialKernel(1, offset=0)), X[:, 1]
    with pytest.raises(ValueError, match="Standardise"):
        ll.erm(H, ll.SquareLoss(), X * [1e4, 1e-4], y, ridge)
    assert ll.erm(H, ll.SquareLoss(), 1e4 * X, y, ridge)(1e4 * X) == pytest.approx(y)


def test_a_kernel_fit_is_decomposed_as_an_algorithm():
    H = ll.RKHS(ll.MinKernel())
    with pytest.raises(NotImplementedError, match="as the algorithm"):
        ll.decompose(H, SQUARE, WAVE, ridge=0.01, **FEW)
    learner = ll.ERM(H, SQUARE, 0.01)
    found = ll.decompose(ll.Polynomials(3), SQUARE, WAVE, algorithm=learner, **FEW).excess
    assert found.values == pytest.approx(ll.excess_risk(learner, SQUARE, WAVE, **FEW).values)

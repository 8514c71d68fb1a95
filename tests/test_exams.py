"""The sample exams' marking schemes, and the claims that students are asked to prove.

test_problem_sets.py checks their numeric answers against `tests/solutions`.
"""

import itertools
import re

import numpy as np
import pytest
from scipy import stats

from lecturelib.course.sets.catalogue import select
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.paper.layout import Paper


@pytest.mark.parametrize(("name", "minutes"), [("midterm", 90), ("final", 180)])
def test_the_steps_add_up_and_the_versions_differ(name, minutes):
    exam = select([name])
    assert exam.points == minutes / 2
    assert not re.search(r"\d+ (points|minutes|hours)", exam.opening[0].source), (
        "a total would be wrong on a paper with only some of the exercises"
    )
    for part in exam.exercises:
        steps = re.findall(r"^- \*\*(\d) points?\.\*\*", part.solution, re.M)
        assert sum(map(int, steps)) == part.points, part.label
        assert not part.hint and not part.solved, "an exam is for pencil and paper"
    key = answer_key(exam)
    papers = [Paper.numbered(exam, key, number) for number in range(1, 5)]
    for one, other in itertools.combinations(papers, 2):
        differs = [
            target.right_answer(one.versions[part]) != target.right_answer(other.versions[part])
            for part, target in key.targets.items()
            if not target.options
        ]
        assert np.mean(differs) > 0.8, "copying from a neighbour must not pay"


def test_two_pass_marks_shatter_two_points_and_no_three():
    grid = np.array(list(itertools.product(range(3), repeat=2)))  # every order, with ties
    marks = np.array(list(itertools.product(range(4), repeat=2)))
    labels = (grid >= marks[:, None]).all(axis=2)
    for n, most in (2, 4), (3, 7):
        subsets = itertools.combinations(range(9), n)
        assert max(len(np.unique(labels[:, points], axis=0)) for points in subsets) == most


def test_the_best_geometric_law_for_a_uniform_count():
    theta = np.arange(1, 100) / 100
    divergence = -np.log(3) - stats.geom.logpmf([[1], [2], [3]], theta).mean(axis=0)
    assert (theta[divergence.argmin()], divergence.min()) == pytest.approx((0.5, np.log(4 / 3)))


@pytest.mark.parametrize("n", [1, 7, 9, 30])
def test_pooling_wins_below_the_stated_size(n):
    means, noise = np.array([0, 2]), 16
    signs = np.array(list(itertools.product((-1, 1), repeat=2)))
    averages = means + np.sqrt(noise / n) * signs  # only their means and variances matter
    separate = np.mean((averages - means) ** 2)
    pooled = np.mean((averages.mean(axis=1, keepdims=True) - means) ** 2)
    assert (pooled < separate) == (n < 2 * noise / 2**2)


def test_the_squared_hinge_loss_is_calibrated():
    eta, z = np.arange(1, 20)[:, None] / 20, np.arange(-300, 301) / 100
    risk = eta * np.maximum(0, 1 - z) ** 2 + (1 - eta) * np.maximum(0, 1 + z) ** 2
    least = risk.min(axis=1, keepdims=True)
    assert z[risk.argmin(axis=1)] == pytest.approx(2 * eta.ravel() - 1)
    assert least == pytest.approx(4 * eta * (1 - eta))
    excess = np.where(z >= 0, 1 - eta, eta) - np.minimum(eta, 1 - eta)
    assert np.all(excess**2 <= risk - least + 1e-12)


@pytest.mark.parametrize("z", [0, 0.5, 1, 4])
def test_the_minimiser_under_both_penalties(z):
    w, lasso, ridge = np.arange(-500, 501) / 100, 2, 0.5
    best = w[np.argmin((w - z) ** 2 + lasso * abs(w) + ridge * w**2)]
    assert best == pytest.approx(max(0, z - lasso / 2) / (1 + ridge))

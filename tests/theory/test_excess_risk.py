"""The chapters' tests set each of these bounds against the quantity that it bounds."""

import numpy as np
import pytest
from scipy import stats

import lecturelib as ll


def test_a_huge_number_of_cells_does_not_wrap_around():
    assert ll.histogram_bound(10, 30, 1, sigma=0, B=1, G=0) == pytest.approx(1e30)
    assert ll.histogram_bound(10, 400, 1, sigma=0, B=[0, 1], G=0).tolist() == [0, np.inf]


def test_the_lasso_strength_is_twice_a_likely_bound_on_the_noise():
    level = ll.lasso_strength(2, 50, 100, 0.05) / 2
    chance = 1 - (1 - 2 * stats.norm.sf(level, scale=2 / 10)) ** 50
    assert 0.002 < chance < 0.05


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.neighbours_bound([1, 9], 2, 8, sigma=1, G=1), "n ≥ k = 9"),
        (lambda: ll.histogram_bound(2, 1, 8, sigma=-1, B=1, G=1), "sigma"),
        (lambda: ll.cover_hart_bound(0.6), "at most 0.5"),
        (lambda: ll.cover_hart_bound(0.1, [1, 2]), "odd"),
        (lambda: ll.kernel_ridge_bound(0, 3, 8, sigma=1, B=1), "ridge"),
        (lambda: ll.kernel_ridge_bound(1, 3, 8, sigma=1, B=np.inf), "B"),
    ],
)
def test_a_broken_condition_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

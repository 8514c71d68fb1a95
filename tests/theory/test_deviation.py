import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import lecturelib as ll


def test_the_maximal_bound_exceeds_the_mean_maximum_of_five_gaussians():
    assert ll.maximal_bound(5) > 1.1629644736405198


@given(st.integers(1, 300), st.floats(0.01, 0.99), st.floats(0.001, 0.9))
def test_hoeffding_covers_the_binomial_tails(n, r, delta):
    t = ll.hoeffding_bound(n, delta)
    counts = np.arange(n + 1)
    assert stats.binom.pmf(counts, n, r)[abs(counts / n - r) >= t].sum() <= delta
    assert ll.hoeffding_tail(n, t) == pytest.approx(delta)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.hoeffding_bound(10, 95), "give 0.05"),
        (lambda: ll.margin_bound(30, 0.1, 100, 0.05, B=1, D=1), "Divide it by n"),
        (lambda: ll.stability_bound(1, 0, 100), "ridge must be a finite number, positive"),
    ],
)
def test_a_broken_condition_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

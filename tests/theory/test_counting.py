import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lecturelib as ll


def test_sauer_sum_counts_small_subsets_exactly():
    assert ll.sauer_sum(3, 10) == sum(i.bit_count() <= 3 for i in range(2**10)) == 176
    assert ll.sauer_sum([1, 100], 100).tolist() == [101, 2**100]


@given(st.integers(1, 60), st.integers(0, 500))
def test_sauer_forms_are_ordered_and_agree_with_binomials(V, extra):
    n = V + extra
    exact = sum(math.comb(n, i) for i in range(V + 1))
    assert ll.sauer_sum(V, n) == exact
    assert ll.log_sauer_bound(V, n, sharp=True) == pytest.approx(math.log(exact), rel=1e-12)
    assert math.log(exact) <= ll.log_sauer_bound(V, n)
    assert 2 * ll.vc_bound(V, n, sharp=True) <= ll.vc_bound(V, n)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.growth(ll.HalfSpaces(10**5), 10**6), "digits"),
        (lambda: ll.growth(ll.Rectangles(10**9), 10**9), "digits"),
        (lambda: ll.sauer_sum(10**6, 10**12), "log_sauer_bound"),
    ],
)
def test_a_broken_condition_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

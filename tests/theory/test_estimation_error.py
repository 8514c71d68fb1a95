import math
from decimal import Decimal

import numpy as np
import pytest

import lecturelib as ll


def test_known_values():
    assert ll.sample_size(ll.half_plane_bound, 1) == 68
    assert ll.sample_size(ll.vc_bound, 1, V=3) == 111
    assert ll.finite_class_bound(50, 100) == pytest.approx(0.27971, abs=1e-5)
    assert ll.finite_class_bound(50, 100, sharp=True) > 0.11200713291593511
    assert ll.realisable_bound(2**2000, 10**4) == pytest.approx(0.13873, abs=1e-5)


@pytest.mark.parametrize("V", [1, 1000, 10**6])
def test_huge_arguments_do_not_overflow(V):
    n = 10**12
    exact = 2 * (Decimal(2 * V) / n * (1 + (Decimal(n) / V).ln())).sqrt()
    assert ll.vc_bound(np.int64(V), np.int64(n)) == pytest.approx(float(exact), rel=1e-12)
    # The last term, n^V / V! to first order, dominates the sum.
    last = V * math.log(n) - math.lgamma(V + 1) - V * (V - 1) / (2 * n)
    assert ll.log_sauer_bound(V, 1e12, sharp=True) == pytest.approx(last, rel=1e-10)
    assert ll.half_plane_bound(np.int64(n)) == pytest.approx(4e-6 * math.log(n) ** 0.5)
    assert ll.finite_class_bound(2**5000, n) == pytest.approx(1e-4 * math.log(2) ** 0.5)


def test_the_realisable_bound_covers_the_worst_erm_over_a_grid_of_thresholds():
    n, risks = np.array([5, 50, 500]), np.arange(1, 100) / 100
    # The labels are all +1. The threshold at r survives if no input lies below r.
    worst_mean = ((1 - risks[:, None]) ** n).sum(axis=0) / 100
    assert (worst_mean < ll.realisable_bound(100, n)).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.vc_bound(5, [100, 4]), "but n = 4"),
        (lambda: ll.vc_bound(5, [100, 50.5]), "whole number"),
        (lambda: ll.vc_bound(5, 4), "n ≥ V = 5"),
        (lambda: ll.vc_bound(0, 4), "V must be"),
        (lambda: ll.vc_bound(2.5, 40), "whole number"),
        (lambda: ll.half_plane_bound(1), "n ≥ 2"),
        (lambda: ll.finite_class_bound(0, 10), "k must be"),
        (lambda: ll.vc_bound(10**8, 10**12, sharp=True), "Leave out sharp"),
        (lambda: ll.vc_pac_bound(10, [100, 9], 0.05), "needs n ≥ V = 10, but n = 9"),
        (lambda: ll.vc_lower_bound([3, 10], 9), "needs n ≥ V = 10, but n = 9"),
        (lambda: ll.vc_pac_bound(3, 100, 95), "For 95% confidence"),
    ],
)
def test_a_broken_condition_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

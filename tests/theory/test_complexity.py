import pytest

import lecturelib as ll


def test_a_table_of_labellings_is_not_taken_for_their_number():
    with pytest.raises(TypeError, match="number of labellings"):
        ll.massart_bound(ll.labellings(ll.Thresholds(), [1, 2]), 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ll.massart_bound(17, 4), "at most 2ⁿ"),
        (lambda: ll.ball_bound(1, 1, 10, norm=1), "norm=1 with the dimension d"),
        (lambda: ll.ball_bound(1, 1, 10, d=5), "norm=2 with no d"),
        (lambda: ll.ball_bound(1, 1, 10, norm=3), "got norm=3"),
        (lambda: ll.massart_bound([16, 2**64 + 1], 64), "n ≥ 65"),
    ],
)
def test_a_broken_condition_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

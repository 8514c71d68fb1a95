"""Say how wrong numbers relate to the right ones, in words that quote neither."""

import math
from collections.abc import Callable, Sequence

_RELATIONS: dict[str, Callable[[float], float]] = {
    "zero": lambda x: 0,
    "the wrong sign": lambda x: -x,
    "twice the right answer": lambda x: 2 * x,
    "half the right answer": lambda x: x / 2,
    "100 times the right answer": lambda x: 100 * x,
    "1 minus the right answer": lambda x: 1 - x,
    "1 more than the right answer": lambda x: x + 1,
    "1 less than the right answer": lambda x: x - 1,
    "1 divided by the right answer": lambda x: 1 / x if x else math.nan,
    "the square of the right answer": lambda x: x * x,
    "the square root of the right answer": lambda x: math.sqrt(abs(x)),
}


def relation(pairs: Sequence[tuple[float, float]], rtol: float) -> str:
    """What all these pairs of an answer and the right answer have in common.

    >>> relation([(0.5, 0.25), (6, 3)], 1e-5), relation([(0.7, 0.25)], 1e-5)
    ('twice the right answer', 'too large')
    """
    try:
        for words, wrong in _RELATIONS.items():
            if all(math.isclose(given, wrong(right), rel_tol=rtol) for given, right in pairs):
                return words
    except OverflowError:  # an integer beyond the range of floats
        pass
    if all(given >= right for given, right in pairs):
        return "too large"
    return "too small" if all(given <= right for given, right in pairs) else "wrong values"

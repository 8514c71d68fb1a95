"""Plain data: all that passes between a student's function and whatever judges it.

Inputs are encoded with their types, so that a function receives what the author wrote.
Answers lose theirs, so that a list, a tuple and an array of the same numbers are one answer.
"""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np

NOISE = 1e-14
"""A float of at most this size may be zero but for rounding error."""

ATOL = 1e-7
"""The default absolute tolerance of a function's answers."""


def encode(value: Any) -> Any:
    """Turn an input into JSON data from which `decode` makes a fresh copy.

    >>> decode(encode((np.eye(1, dtype=int), [0.5, None])))
    (array([[1]]), [0.5, None])
    """
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return {"array": [value.ravel().tolist(), value.dtype.str, list(value.shape)]}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": encode(list(value))}
    if isinstance(value, dict):
        return {"dict": encode(list(value.items()))}
    if value is None or isinstance(value, int | float | str):
        return value
    raise TypeError(
        f"a {type(value).__name__} cannot be an input: use numbers, strings, arrays, "
        "and lists, tuples or dictionaries of those"
    )


def decode(data: Any) -> Any:
    """Rebuild the input that `encode` was given."""
    match data:
        case list():
            return [decode(item) for item in data]
        case {"array": [items, dtype, shape]}:
            return np.array(items, dtype=dtype).reshape(shape)
        case {"tuple": items}:
            return tuple(decode(items))
        case {"dict": items}:
            return dict(decode(items))
    return data


def plain(value: Any) -> Any:
    """Reduce an answer to numbers, strings, lists and dictionaries.

    >>> plain((np.arange(2), {1.0: np.float32(0.5)}))
    [[0, 1], {'1': 0.5}]
    """
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, complex) and value.imag == 0:
        return value.real
    if isinstance(value, Mapping):
        return {key_of(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(plain(item) for item in value)
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise TypeError(f"return numbers, strings, lists or arrays, not a {type(value).__name__}")


def key_of(key: Any) -> str:
    """A key or a label as text, in which 1.0 is the same as 1."""
    return str(int(key) if isinstance(key, float) and key.is_integer() else key)


def same(answer: Any, expected: Any, rtol: float, atol: float) -> bool:
    """Compare plain answers. Shapes must agree, and so must counts, to the unit.

    The default `ATOL` never allows more than 1% of a number, so 0 does not pass for 1e-12.

    >>> same([0.1 + 0.2, 2.0], [0.3, 2], 1e-5, 0), same(10**6 + 1, 10**6, 1e-5, 0)
    (True, False)
    """
    if answer == expected:
        return True
    if isinstance(expected, list):
        return (
            isinstance(answer, list)
            and len(answer) == len(expected)
            and all(same(a, e, rtol, atol) for a, e in zip(answer, expected, strict=True))
        )
    if isinstance(expected, dict):
        return (
            isinstance(answer, dict)
            and answer.keys() == expected.keys()
            and all(same(answer[key], expected[key], rtol, atol) for key in expected)
        )
    if not (isinstance(answer, int | float) and isinstance(expected, int | float)):
        return False
    if isinstance(expected, int):
        if isinstance(answer, int):
            return False
        rtol, atol = 1e-13, 1e-6
    elif atol == ATOL and abs(expected) > NOISE:
        atol = min(atol, abs(expected) / 100)
    try:
        both_nan = math.isnan(answer) and math.isnan(expected)
        return both_nan or math.isclose(answer, expected, rel_tol=rtol, abs_tol=atol)
    except OverflowError:  # an integer beyond the range of floats
        return False


def unwrapped(answer: Any) -> Any:
    """Take a single number out of its array, or its 1 by 1 matrix."""
    while isinstance(answer, list) and len(answer) == 1:
        answer = answer[0]
    return answer


def as_arrays(answer: Any) -> Any:
    """Turn each rectangular list of numbers within a plain answer into an array."""
    if isinstance(answer, dict):
        return {key: as_arrays(item) for key, item in answer.items()}
    if not isinstance(answer, list):
        return answer
    try:
        array = np.array(answer)
        if array.dtype.kind in "biuf":
            return array
    except ValueError:  # ragged
        pass
    return [as_arrays(item) for item in answer]


def has_nan(answer: Any) -> bool:
    """Whether a plain answer holds a NaN anywhere."""
    if isinstance(answer, dict):
        answer = list(answer.values())
    if isinstance(answer, list):
        return any(map(has_nan, answer))
    return isinstance(answer, float) and math.isnan(answer)


def show(value: Any, width: int = 600) -> str:
    """Write a value briefly, as a student would type it."""
    with np.printoptions(precision=8, threshold=200, linewidth=10_000, legacy="1.25"):
        text = f"{value:.10g}" if isinstance(value, float) else repr(value)
    text = " ".join(text.split())
    return text if len(text) <= width else text[:width] + " ..."

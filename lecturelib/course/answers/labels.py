"""The labels of pandas answers, which travel beside their plain values.

The labels of a Series or a DataFrame are ``{"axes": [rows]}`` or ``{"axes": [rows, columns]}``.
Those of a list or a dictionary are ``{"parts": {position or key: labels}}``.
"""

from collections.abc import Mapping
from typing import Any

from lecturelib.course.answers.plain import key_of


def labels_of(value: Any) -> Any:
    """The labels within an answer, or None if it has none."""
    if hasattr(value, "axes") and hasattr(value, "iloc"):
        return {"axes": [[key_of(label) for label in axis.tolist()] for axis in value.axes]}
    if not isinstance(value, Mapping | list | tuple):
        return None
    items = value.items() if isinstance(value, Mapping) else enumerate(value)
    parts = {key_of(key): found for key, item in items if (found := labels_of(item))}
    return {"parts": parts} if parts else None


def arranged(value: Any, labels: Any, expected: Any, wanted: Any, reorder: bool) -> list[Any]:
    """The ways to lay a plain answer out like the `expected` one, whose labels are `wanted`.

    There is none if its labels are wrong. An array has no labels, so it goes by position.
    Labels 0, 1, 2, ... may be mere positions, so where they are wanted, either way is allowed.

    >>> arranged([1, 2], {"axes": [["b", "a"]]}, [2, 1], {"axes": [["a", "b"]]}, True)
    [[2, 1]]
    """
    labels, wanted = labels or {}, wanted or {}
    if "axes" in labels and isinstance(expected, dict):
        return [dict(zip(labels["axes"][0], value, strict=True))]
    if "axes" in wanted and isinstance(value, dict):
        value, labels = list(value.values()), {"axes": [list(value)]}
    if "axes" in wanted and "axes" in labels:
        orders = [
            _orders(given, due, reorder)
            for given, due in zip(labels["axes"], wanted["axes"], strict=True)
        ]
        ways = [[value[i] for i in rows] for rows in orders[0]]
        if len(orders) == 1:
            return ways
        return [[[row[j] for j in order] for row in way] for way in ways for order in orders[1]]
    ways = [value]
    if isinstance(value, dict | list) and type(value) is type(expected):
        theirs, ours = labels.get("parts", {}), wanted.get("parts", {})
        for name in theirs | ours:
            k: Any = name if isinstance(value, dict) else int(name)
            parts = arranged(value[k], theirs.get(name), expected[k], ours.get(name), reorder)
            ways = [_with(way, k, part) for way in ways for part in parts][:64]
    return ways


def names_rows(labels: Any) -> list[str]:
    """The labels of the rows of a Series or a DataFrame, unless they are mere positions."""
    rows = (labels or {}).get("axes", [[]])[0]
    return [] if rows == [str(k) for k in range(len(rows))] else list(rows)


def differ_in_kind(labels: Any, wanted: Any) -> bool:
    """Whether an answer has other axes than those `wanted`: none, more, or nested ones."""

    def kind(axes: list[list[str]]) -> list[bool]:
        return [any(label.startswith(("(", "[")) for label in axis) for axis in axes]

    return kind((labels or {}).get("axes", [])) != kind((wanted or {}).get("axes", []))


def _orders(given: list[str], due: list[str], reorder: bool) -> list[list[int]]:
    """The orders in which one axis may be taken."""
    orders = []
    if given == due or due == [str(k) for k in range(len(due))]:
        orders.append(list(range(len(given))))
    if reorder and given != due and sorted(given) == sorted(due):
        # Equal labels keep their order.
        ranked = (sorted(range(len(due)), key=axis.__getitem__) for axis in (due, given))
        orders.append([source for _, source in sorted(zip(*ranked, strict=True))])
    return orders


def _with(whole: Any, key: Any, part: Any) -> Any:
    whole = whole.copy()
    whole[key] = part
    return whole

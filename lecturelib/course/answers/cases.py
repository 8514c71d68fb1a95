"""Cases with their right and typically wrong outcomes, and the verdict on an answer.

The self-check and the grader share this module, so they cannot disagree about an answer.
"""

import builtins
import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from lecturelib.course.answers.labels import arranged, differ_in_kind, labels_of, names_rows
from lecturelib.course.answers.packing import pack, unpack
from lecturelib.course.answers.plain import (
    as_arrays,
    decode,
    has_nan,
    plain,
    same,
    show,
    unwrapped,
)
from lecturelib.course.answers.relations import relation

Accept = Callable[..., Any]
"""``accept(answer, expected, *inputs)``: whether `answer` is as good as the reference's."""

Outcome = dict[str, Any]
"""What one call gave: ``{"value": plain data}`` or ``{"error": type name, "detail": text}``.

A value that came from pandas also has ``"labels"``.
"""

_MALFORMED = TypeError, ValueError, LookupError, AttributeError, ArithmeticError


def attempt(function: Callable[..., Any], inputs: Any) -> Outcome:
    """Call `function` on a fresh copy of the encoded `inputs`.

    >>> attempt(divmod, [7, 2]), attempt(divmod, [7, 0])["error"]
    ({'value': [3, 1]}, 'ZeroDivisionError')
    """
    try:
        answer = function(*decode(inputs))
        labels = labels_of(answer)
        return {"value": plain(answer)} | ({"labels": labels} if labels else {})
    except (Exception, SystemExit) as error:
        return failure(error)


def failure(error: BaseException) -> Outcome:
    """Describe an exception, under the nearest built-in type."""
    kind = next(t for t in type(error).__mro__ if t.__module__ == "builtins")
    detail = str(error)
    if isinstance(error, SyntaxError):  # its own text names a file that the student never saw
        line = (error.text or "").strip()
        detail = f"{error.msg}, in the line `{line}`" if line else str(error.msg)
    return {"error": kind.__name__, "detail": detail[:300]}


@dataclass(frozen=True)
class Case:
    """Encoded inputs, the reference's answer, and the outcome of each typical mistake."""

    inputs: list[Any]
    expected: Any
    mistaken: list[Outcome]
    labels: Any = None

    @property
    def solved(self) -> Outcome:
        """The reference's outcome."""
        return {"value": self.expected, "labels": self.labels}


@dataclass(frozen=True)
class Verdict:
    """How an answer did. `text` is for the student, and never quotes a hidden case.

    An "unclear" answer is for a person to judge, for the reason in `text`. `given` describes a
    wrong answer in a few words that like mistakes share, and that quote no student.
    """

    status: Literal["correct", "not attempted", "wrong", "unreadable", "unjudged", "unclear"]
    text: str = ""
    misconception: str | None = None
    given: str = ""


@dataclass(frozen=True)
class Cases:
    """What it takes to judge a function without having its solution.

    `edges` names the first hidden cases, for feedback. If it is `ordered`, the labels of a
    pandas answer must come in the order of the reference's.
    """

    name: str
    parameters: list[str]
    visible: list[Case]
    hidden: list[Case]
    hidden_count: int
    messages: list[str]
    rtol: float
    atol: float
    accept: Accept | None = None
    edges: Sequence[str] = ()
    ordered: bool = False

    def pack(self) -> str:
        """Write the visible part as one word. Without labels, an older lecturelib reads it."""
        public = vars(self) | {"visible": [asdict(case) for case in self.visible]}
        del public["hidden"], public["accept"], public["edges"]
        for case in public["visible"]:
            if not case["labels"]:
                del case["labels"]
        if not self.ordered:
            del public["ordered"]
        return pack(public, version=1)

    @classmethod
    def unpack(cls, word: str, accept: Accept | None = None) -> "Cases":
        """Read what `pack` wrote."""
        public = unpack(word)
        visible = [Case(**case) for case in public.pop("visible")]
        return cls(visible=visible, hidden=[], accept=accept, **public)

    def is_right(self, outcome: Outcome, case: Case) -> bool:
        """Whether an outcome is the reference's answer, or one that the rule accepts."""
        for answer in self._arranged(outcome, case.solved):
            if same(answer, case.expected, self.rtol, self.atol):
                return True
            if self.accept and answer is not None and not has_nan(answer):
                # The rule is known to run on the reference's answer, so this one is at fault.
                with contextlib.suppress(*_MALFORMED):
                    inputs = decode(case.inputs)
                    if self.accept(as_arrays(answer), as_arrays(case.expected), *inputs):
                        return True
        return False

    def _arranged(self, outcome: Outcome, model: Outcome) -> list[Any]:
        """The ways to lay an outcome's value out like that of `model`."""
        if "value" not in outcome:
            return []
        ways, expected = [outcome["value"]], model["value"]
        labels = outcome.get("labels"), model.get("labels")
        if any(labels):
            try:
                ways = arranged(ways[0], labels[0], expected, labels[1], not self.ordered)
            except _MALFORMED:
                return []
        return ways if isinstance(expected, list) else list(map(unwrapped, ways))

    def is_alike(self, one: Outcome, other: Outcome, case: Case) -> bool:
        """Whether two outcomes are both right, or wrong in the same way."""
        if "value" not in one or "value" not in other:
            return one.get("error") == other.get("error")
        ways = self._arranged(one, other) if one.get("labels") else [one["value"]]
        return any(same(way, other["value"], self.rtol, self.atol) for way in ways) or (
            self.is_right(one, case) and self.is_right(other, case)
        )

    def judge(self, outcomes: Sequence[Outcome]) -> Verdict:
        """Judge one outcome per case, the visible cases first."""
        pairs = list(zip(outcomes, self.visible + self.hidden, strict=True))
        if all(outcome.get("error") == "NotImplementedError" for outcome in outcomes):
            return Verdict("not attempted")
        failed = next((i for i, pair in enumerate(pairs) if not self.is_right(*pair)), None)
        # Where the labels depend on the input, they are a part of the answer.
        vary = len({tuple(names_rows(case.labels)) for case in self.visible}) > 1
        if (vary or failed is not None) and all(self._has_other_axes(*pair) for pair in pairs):
            return Verdict(
                "unclear", "it has the right numbers, without the labels that are asked for"
            )
        if failed is None:
            return Verdict("correct")
        if failed >= len(self.visible):
            # Any other tolerance than the default holds for small numbers too.
            lenient = replace(self, atol=math.nextafter(self.atol, 1))
            if all(lenient.is_right(*pair) for pair in pairs[failed:]):
                return Verdict("unclear", "it is wrong only on numbers that are almost 0")
            text = self._count_hidden(outcomes[len(self.visible) :])
            return Verdict("wrong", text, given="right on the visible cases only")
        # The visible cases are chosen to tell the mistakes apart.
        recognised = (
            message
            for k, message in enumerate(self.messages)
            if all(self.is_alike(o, c.mistaken[k], c) for o, c in pairs[: len(self.visible)])
        )
        given = self._summary(*pairs[failed]) or self._relation(pairs[: len(self.visible)])
        return Verdict("wrong", self._describe(*pairs[failed]), next(recognised, None), given)

    def try_out(self, function: Callable[..., Any]) -> Verdict:
        """Call `function` on every case, in this process, and judge it."""
        return self.judge([attempt(function, c.inputs) for c in self.visible + self.hidden])

    def _has_other_axes(self, outcome: Outcome, case: Case) -> bool:
        """Whether it has the numbers of a pandas answer, in a form that cannot be compared."""
        if not (case.labels and differ_in_kind(outcome.get("labels"), case.labels)):
            return False
        with contextlib.suppress(*_MALFORMED):
            both = [
                np.sort(np.array(x, float), None) for x in (outcome["value"], case.expected)
            ]
            return same(both[0].tolist(), both[1].tolist(), self.rtol, self.atol)
        return False

    def _count_hidden(self, outcomes: Sequence[Outcome]) -> str:
        """Say how the hidden cases failed, in words that the student's code did not choose."""
        failed = [k for k, c in enumerate(self.hidden) if not self.is_right(outcomes[k], c)]
        raised = sum("error" in outcomes[k] for k in failed)
        ways = {"gave a wrong answer": len(failed) - raised, "raised an exception": raised}
        text = (
            f"It is right on the {len(self.visible)} visible cases, but fails {len(failed)} of "
            f"the {len(self.hidden)} hidden ones: "
            + " and ".join(f"it {way} on {count}" for way, count in ways.items() if count)
        )
        if named := [self.edges[k] for k in failed if k < len(self.edges)]:
            return f"{text}.\nIt fails on: {'; '.join(named)}."
        return f"{text}.\nDoes it handle every input that the statement allows?"

    def _summary(self, outcome: Outcome, case: Case) -> str:
        """What is wrong with an outcome, unless that is only its numbers."""
        if "value" not in outcome:
            is_known = hasattr(builtins, outcome["error"])
            return f"raised {outcome['error'] if is_known else 'an exception'}"
        if outcome["value"] is None:
            return "returned None"
        ways = self._arranged(outcome, case.solved)
        if not ways:
            return "wrong labels"
        return "wrong shape" if _shape(ways[0]) != _shape(case.expected) else ""

    def _relation(self, pairs: Sequence[tuple[Outcome, Case]]) -> str:
        numbers: list[tuple[float, float]] = []
        try:
            for outcome, case in pairs:
                both = self._arranged(outcome, case.solved)[0], case.expected
                numbers += zip(
                    *(np.array(x, float).ravel().tolist() for x in both), strict=True
                )
        except _MALFORMED:
            return "wrong values"
        return relation(numbers, self.rtol)

    def _describe(self, outcome: Outcome, case: Case) -> str:
        given = zip(self.parameters, decode(case.inputs), strict=False)
        lines = ["With", *(f"    {name} = {show(value)}" for name, value in given)]
        expected = as_arrays(case.expected)
        lead = "one right answer is" if self.accept else "the expected answer is"
        lines += [lead, f"    {show(expected)}{_labelled(case.labels)}"]
        if "value" not in outcome:
            lines += [
                "but your function raised",
                f"    {outcome['error']}: {outcome['detail']}",
            ]
        elif outcome["value"] is None:
            lines += ["but your function returned None. Is a `return` missing?"]
        else:
            answer = as_arrays(outcome["value"])
            labelled = _labelled(outcome.get("labels") if case.labels else None)
            lines += ["but your function returned", f"    {show(answer)}{labelled}"]
            shapes = [getattr(value, "shape", ()) for value in (answer, expected)]
            if shapes[0] != shapes[1] and all(shapes):
                lines += [f"which has shape {shapes[0]}, not {shapes[1]}."]
        return "\n".join(lines)


def _shape(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shape(item) for key, item in value.items()}
    return [_shape(item) for item in value] if isinstance(value, list) else None


def _labelled(labels: Any) -> str:
    match labels:
        case {"axes": [*axes]}:
            return f", with the labels {' and '.join(show(axis, 200) for axis in axes)}"
        case {"parts": dict(parts)}:
            return "".join(map(_labelled, parts.values()))
    return ""

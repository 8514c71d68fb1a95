"""Cases with their right and typically wrong outcomes, and the verdict on an answer.

The self-check and the grader share this module, so they cannot disagree about an answer.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from lecturelib.course.answers.packing import pack, unpack
from lecturelib.course.answers.plain import as_arrays, decode, has_nan, plain, same, show

Accept = Callable[..., Any]
"""``accept(answer, expected, *inputs)``: whether `answer` is as good as the reference's."""

Outcome = dict[str, Any]
"""What one call gave: ``{"value": plain data}`` or ``{"error": type name, "detail": text}``."""


def attempt(function: Callable[..., Any], inputs: Any) -> Outcome:
    """Call `function` on a fresh copy of the encoded `inputs`.

    >>> attempt(divmod, [7, 2]), attempt(divmod, [7, 0])["error"]
    ({'value': [3, 1]}, 'ZeroDivisionError')
    """
    try:
        return {"value": plain(function(*decode(inputs)))}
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


@dataclass(frozen=True)
class Verdict:
    """How an answer did. `text` is for the student, and never quotes a hidden case."""

    status: Literal["correct", "not attempted", "wrong", "unreadable", "unjudged"]
    text: str = ""
    misconception: str | None = None


@dataclass(frozen=True)
class Cases:
    """What it takes to judge a function without having its solution.

    `edges` names the first hidden cases, for feedback.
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

    def pack(self) -> str:
        """Write the visible part as one word, which a student's older lecturelib also reads."""
        public = vars(self) | {"visible": [asdict(case) for case in self.visible]}
        del public["hidden"], public["accept"], public["edges"]
        return pack(public, version=1)

    @classmethod
    def unpack(cls, word: str, accept: Accept | None = None) -> "Cases":
        """Read what `pack` wrote."""
        public = unpack(word)
        visible = [Case(**case) for case in public.pop("visible")]
        return cls(visible=visible, hidden=[], accept=accept, **public)

    def is_right(self, outcome: Outcome, case: Case) -> bool:
        """Whether an outcome is the reference's answer, or one that the rule accepts."""
        if "value" not in outcome:
            return False
        answer = outcome["value"]
        if (
            isinstance(answer, list)
            and len(answer) == 1
            and not isinstance(case.expected, list)
        ):
            answer = answer[0]  # one number, still in its array
        if same(answer, case.expected, self.rtol, self.atol):
            return True
        if self.accept is None or answer is None or has_nan(answer):
            return False
        try:
            inputs = decode(case.inputs)
            return bool(self.accept(as_arrays(answer), as_arrays(case.expected), *inputs))
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError):
            # The rule is known to run on the reference's answer, so this one is malformed.
            return False

    def is_alike(self, one: Outcome, other: Outcome, case: Case) -> bool:
        """Whether two outcomes are both right, or wrong in the same way."""
        if "value" not in one or "value" not in other:
            return one.get("error") == other.get("error")
        return same(one["value"], other["value"], self.rtol, self.atol) or (
            self.is_right(one, case) and self.is_right(other, case)
        )

    def judge(self, outcomes: Sequence[Outcome]) -> Verdict:
        """Judge one outcome per case, the visible cases first."""
        pairs = list(zip(outcomes, self.visible + self.hidden, strict=True))
        if all(outcome.get("error") == "NotImplementedError" for outcome in outcomes):
            return Verdict("not attempted")
        failed = next((i for i, pair in enumerate(pairs) if not self.is_right(*pair)), None)
        if failed is None:
            return Verdict("correct")
        if failed >= len(self.visible):
            return Verdict("wrong", self._count_hidden(outcomes[len(self.visible) :]))
        # The visible cases are chosen to tell the mistakes apart.
        recognised = (
            message
            for k, message in enumerate(self.messages)
            if all(self.is_alike(o, c.mistaken[k], c) for o, c in pairs[: len(self.visible)])
        )
        return Verdict("wrong", self._describe(*pairs[failed]), next(recognised, None))

    def try_out(self, function: Callable[..., Any]) -> Verdict:
        """Call `function` on every case, in this process, and judge it."""
        return self.judge([attempt(function, c.inputs) for c in self.visible + self.hidden])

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

    def _describe(self, outcome: Outcome, case: Case) -> str:
        given = zip(self.parameters, decode(case.inputs), strict=False)
        lines = ["With", *(f"    {name} = {show(value)}" for name, value in given)]
        expected = as_arrays(case.expected)
        lead = "one right answer is" if self.accept else "the expected answer is"
        lines += [lead, f"    {show(expected)}"]
        if "value" not in outcome:
            lines += [
                "but your function raised",
                f"    {outcome['error']}: {outcome['detail']}",
            ]
        elif outcome["value"] is None:
            lines += ["but your function returned None. Is a `return` missing?"]
        else:
            answer = as_arrays(outcome["value"])
            lines += ["but your function returned", f"    {show(answer)}"]
            shapes = [getattr(value, "shape", ()) for value in (answer, expected)]
            if shapes[0] != shapes[1] and all(shapes):
                lines += [f"which has shape {shapes[0]}, not {shapes[1]}."]
        return "\n".join(lines)

"""Questions whose answer is a number or a choice: their declaration, and their verdict."""

import inspect
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lecturelib.course.answers.cases import Outcome, Verdict
from lecturelib.course.answers.personal import Numbers, typeset
from lecturelib.course.answers.plain import NOISE, plain, show, unwrapped
from lecturelib.course.answers.reading import read_letters, read_number
from lecturelib.course.answers.relations import relation
from lecturelib.course.answers.typed import Typed
from lecturelib.course.errors import CourseError

_OPTION = re.compile(r"^[-*] +\**([A-Z])[.)]", re.M)


class _Default(float):
    """A tolerance that the author did not state."""


@dataclass(frozen=True)
class Number:
    """A question whose answer is one number.

    Parameters
    ----------
    answer
        The number, or a function that takes some of the student's numbers by name.
    mistakes
        Wrong answers of the same kind, each with the message for a student who gives it.
    rtol, atol
        The tolerances. The default accepts three significant digits. An answer that is
        always an ``int`` must be given exactly. The default `atol` only serves an answer of 0.

    Examples
    --------
    >>> target = Number(lambda n: 1 / n).target("", [{"n": 3}])
    >>> [target.judge({"value": x}, 0).status for x in (0.333, 0.33)]
    ['correct', 'wrong']
    """

    answer: Any
    mistakes: Mapping[Any, str] = field(default_factory=dict)
    rtol: float = _Default(5e-3)
    atol: float = _Default(1e-9)

    def target(self, statement: str, versions: Sequence[Numbers]) -> "Target":
        """Work out the answer to each version."""
        target = Target("number", rtol=self.rtol, atol=self.atol)
        if all(type(_value(self.answer, numbers)) is int for numbers in versions):
            target = Target("whole number", rtol=0, atol=1e-9)
        target = _solved(target, self, versions)
        for guess, *_ in target.answers if len(versions) > 1 and callable(self.answer) else []:
            if sum(target.agree(guess, row[0]) for row in target.answers) > len(versions) / 2:
                raise CourseError(
                    f"{show(guess)} is the answer for most students: vary the numbers more"
                )
        return target


@dataclass(frozen=True)
class Choice:
    """A question whose statement lists options as ``- A. ...``, ``- B. ...`` and so on.

    Parameters
    ----------
    answer
        The right letter. With a list of letters, the student must choose all of them and no
        other. A function that takes some of the student's numbers by name may give either.
    mistakes
        Wrong answers, such as ``"B"`` or ``"AD"``, each with its message.

    Examples
    --------
    >>> target = Choice(["A", "C"]).target("- A. 2\\n- B. 9\\n- C. 5", [{}])
    >>> target.judge({"value": "c, a"}, 0).status
    'correct'
    """

    answer: Any
    mistakes: Mapping[Any, str] = field(default_factory=dict)

    def target(self, statement: str, versions: Sequence[Numbers]) -> "Target":
        """Work out the answer to each version."""
        options = "".join(_OPTION.findall(statement))
        if len(options) < 2 or len(set(options)) < len(options):
            raise CourseError("list its options on lines that start “- A. ”, “- B. ” and so on")
        single = all(isinstance(_value(self.answer, numbers), str) for numbers in versions)
        return _solved(Target("letter" if single else "letters", options), self, versions)


@dataclass(frozen=True)
class Target:
    """What it takes to judge a short answer.

    `answers` has a row for each version: the right answer, then that of each mistake. It is
    empty in a self-check that must not reveal them.
    """

    kind: str
    options: str = ""
    rtol: float = 0
    atol: float = 0
    messages: Sequence[str] = ()
    answers: Sequence[Sequence[Any]] = ()

    @property
    def form(self) -> str:
        """How to write the answer."""
        if self.kind == "letter":
            return f"one letter from {self.options[0]} to {self.options[-1]}, in quotes"
        if self.kind == "letters":
            return "all the right letters, in one pair of quotes"
        if self.kind == "whole number":
            return "a whole number"
        within = [f"{100 * self.rtol:g}%"] * (self.rtol > 0)
        within += [f"{self.atol:g}"] * (self.atol > Number.atol or not within)
        return f"a number or a formula, right to within {' or '.join(within)}"

    @property
    def doubt(self) -> str:
        """A question for the author, if the default tolerances may not be what is meant."""
        rights = [row[0] for row in self.answers]
        if not isinstance(self.atol, _Default):
            return ""
        if tiny := [right for right in rights if 0 < abs(right) <= NOISE]:
            return (
                f"is its answer {show(tiny[0])} meant to be 0? If so, round it. "
                "If not, give atol=0"
            )
        largest = max(rights, key=abs)
        are_whole = all(right % 1 == 0 for right in rights)
        if isinstance(self.rtol, _Default) and are_whole and 100 <= abs(largest) < 2**53:
            return (
                f"must its answer {largest:.0f} be given exactly? If so, put int(...) around "
                f"it. If an error of {100 * self.rtol:g}% is allowed, give rtol={self.rtol:g}"
            )
        return ""

    def read(self, value: Any) -> Any:
        """A plain value or a typed text as a number or as sorted letters, or else None."""
        if self.options and isinstance(value, list) and all(type(x) is str for x in value):
            value = " ".join(value)
        value = unwrapped(value)
        if self.options:
            return read_letters(value, self.options) if isinstance(value, str) else None
        if isinstance(value, str):
            return read_number(value, whole=self.kind == "whole number")
        return value if type(value) in (int, float) and value == value else None

    def agree(self, answer: Any, expected: Any) -> bool:
        """Whether an answer that `read` gave is the expected one, within the tolerance."""
        if answer == expected or self.options or expected is None:
            return bool(answer == expected)
        atol = self.atol
        if atol == Number.atol and (self.rtol or not expected):
            atol = 0 if expected else NOISE
        try:
            room = max(self.rtol * abs(expected), atol) * (1 + 1e-9)
            return math.isfinite(expected) and bool(abs(answer - expected) <= room)
        except OverflowError:  # an integer beyond the range of floats
            return False

    def judge(self, outcome: Outcome, version: int, typed: Typed | None = None) -> Verdict:
        """Judge what a variable holds. The text never gives the right answer.

        The line that was `typed` for it counts instead, where that can be read by itself.
        """
        value = outcome.get("value")
        if value in (None, "") and "value" in outcome and (typed is None or typed.blank):
            return Verdict("not attempted")
        answer = None if typed and typed.misread else self.read(value)
        # An option's letter may also be the name of a matrix.
        if typed and (not typed.computed or (self.options and answer is None)):
            answer = answer if (read := self.read(typed.text)) is None else read
        if answer is None:
            return Verdict("unreadable", self._advice(outcome, typed))
        text = f"Your answer is {self.typeset(answer)}."
        if self.kind == "letter" and len(answer) > 1:
            return Verdict("wrong", f"{text} It must be {self.form}.", given=", ".join(answer))
        if not self.answers:
            return Verdict("unjudged", text)
        right, *mistaken = self.answers[version]
        if self.agree(answer, right):
            return Verdict("correct", text)
        if reason := self._unclear(answer, right, typed.text if typed else str(value)):
            return Verdict("unclear", f"{text} {reason}")
        causes = (
            m for m, w in zip(self.messages, mistaken, strict=True) if self.agree(answer, w)
        )
        fault, given = (
            self._letters(answer, right) if self.options else self._size(answer, right)
        )
        if all(row[0] == right for row in self.answers):
            is_float = self.kind == "number" and abs(answer) < 1e300
            given = show(float(f"{answer:.3g}")) if is_float else self.typeset(answer)
        return Verdict("wrong", f"{text} {fault}", next(causes, None), given)

    def _advice(self, outcome: Outcome, typed: Typed | None) -> str:
        """Say what cannot be read, and how to write it."""
        seen = show(outcome.get("value"), 80)
        if typed and (typed.misread or not typed.computed or outcome.get("value") is None):
            seen = typed.text[:80]
        text = f"`{seen}` cannot be read. The answer must be {self.form}."
        if self.options:
            return text
        if "^" in seen:
            return f"{text} In Python, ^ is not a power: write **."
        return f"{text} Write only the number, with a decimal point, as in 0.25 or 1500."

    def _unclear(self, answer: Any, right: Any, text: str) -> str:
        """Why a person might accept an answer that does not agree."""
        if self.options:
            return ""
        if "%" in text and self.agree(100 * answer, right):
            return "It depends on whether the % sign is meant to divide it by 100."
        if self.atol == Number.atol and abs(right) <= NOISE and abs(answer) <= self.atol:
            return "It depends on whether so small a number counts as 0."
        return ""

    def _letters(self, answer: str, right: str) -> tuple[str, str]:
        """What is wrong with a choice: for the student, and for the report."""
        if extra := [letter for letter in answer if letter not in right]:
            fault = f"{' and '.join(extra)} {'are' if extra[1:] else 'is'} not right."
            is_short = self.kind == "letters" and not set(right) <= set(answer)
            return fault + " A right option is missing too." * is_short, "a wrong option"
        return "A right option is missing.", "a right option is missing"

    def _size(self, answer: float, right: float) -> tuple[str, str]:
        """What is wrong with a number: for the student, and for the report."""
        if answer and right and abs(right) < 1e300:
            is_whole = self.kind == "whole number"
            mantissa, exponent = f"{right:.15e}".split("e")
            near = right * (1 - 1e-13), right * (1 + 1e-13)  # a final 5 may go either way
            rounded = [f"{x:.{digits}g}" for x in near for digits in range(1 + is_whole, 12)]
            cut = [f"{mantissa[:end]}e{exponent}" for end in range(3 + (right < 0), 13)]
            if answer in map(float, rounded + cut):
                due = "all its digits" if is_whole else self.form
                return f"It is rounded too much: give {due}.", "rounded too much"
        return "It is not the right one.", relation([(answer, right)], self.rtol)

    def typeset(self, answer: Any) -> str:
        """Write an answer that `read` gave."""
        return ", ".join(answer) if self.options else show(answer, 80)

    def right_answer(self, version: int) -> str:
        """The right answer, as a solution gives it."""
        right = self.answers[version][0]
        if self.options:
            return self.typeset(right)
        return f"{right:.4g}" if 0 < abs(right) <= NOISE and not self.doubt else typeset(right)


def _value(answer: Any, numbers: Numbers) -> Any:
    if not callable(answer):
        return plain(answer)
    wanted = inspect.signature(answer).parameters
    takes_all = any(p.kind is p.VAR_KEYWORD for p in wanted.values())
    try:
        return plain(answer(**{k: v for k, v in numbers.items() if takes_all or k in wanted}))
    except Exception as error:
        raise CourseError(f"{type(error).__name__} with {show(numbers)}: {error}") from None


def _solved(target: Target, question: Number | Choice, versions: Sequence[Numbers]) -> Target:
    rows = []
    for numbers in versions:
        values = [_value(answer, numbers) for answer in (question.answer, *question.mistakes)]
        rows.append([target.read(value) for value in values])
        if rows[-1][0] is None or (target.kind == "letter" and len(rows[-1][0]) > 1):
            given = f" with {show(numbers)}" if numbers else ""
            due = (
                f"one of {target.options}, or a list of them" if target.options else "a number"
            )
            raise CourseError(f"its answer is {show(values[0])}{given}, and must be {due}")
    for k, message in enumerate(question.mistakes.values(), 1):
        useless = sum(row[k] is None or target.agree(row[k], row[0]) for row in rows)
        if useless > len(rows) / 2:
            raise CourseError(f"the mistake “{message}” mostly gives the right answer, or none")
    return replace(target, messages=list(question.mistakes.values()), answers=rows)

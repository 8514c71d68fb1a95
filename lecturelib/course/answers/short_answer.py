"""Questions whose answer is a number or a choice: their declaration, and their verdict."""

import inspect
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lecturelib.course.answers.cases import Outcome, Verdict
from lecturelib.course.answers.personal import Numbers, typeset
from lecturelib.course.answers.plain import plain, show
from lecturelib.course.errors import CourseError

_OPTION = re.compile(r"^[-*] +\**([A-Z])[.)]", re.M)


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
        always an ``int`` must be given exactly.

    Examples
    --------
    >>> target = Number(lambda n: 1 / n).target("", [{"n": 3}])
    >>> [target.judge({"value": x}, 0).status for x in (0.333, 0.33)]
    ['correct', 'wrong']
    """

    answer: Any
    mistakes: Mapping[Any, str] = field(default_factory=dict)
    rtol: float = 5e-3
    atol: float = 1e-9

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

    def read(self, value: Any) -> Any:
        """A plain value as a number or as sorted letters, or None if it has another form."""
        if not self.options:
            if isinstance(value, list) and len(value) == 1:
                value = value[0]  # one number, still in its array
            return value if type(value) in (int, float) and value == value else None
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = " ".join(value)
        if not isinstance(value, str):
            return None
        letters = sorted(re.sub(r"\bAND\b|[\s,;.()]", "", value.upper()))
        if not letters or not set(letters) <= set(self.options):
            return None
        return "".join(dict.fromkeys(letters))

    def agree(self, answer: Any, expected: Any) -> bool:
        """Whether an answer that `read` gave is the expected one, within the tolerance."""
        if answer == expected or self.options or expected is None:
            return bool(answer == expected)
        try:
            room = max(self.rtol * abs(expected), self.atol) * (1 + 1e-9)
            return math.isfinite(expected) and bool(abs(answer - expected) <= room)
        except OverflowError:  # an integer beyond the range of floats
            return False

    def judge(self, outcome: Outcome, version: int) -> Verdict:
        """Judge what the student's variable holds. The text never gives the right answer."""
        value = outcome.get("value")
        if value == "" or ("value" in outcome and value is None):
            return Verdict("not attempted")
        answer = self.read(value)
        if answer is None or (self.kind == "letter" and len(answer) > 1):
            text = f"The answer must be {self.form}"
            text += f", and yours is {show(value, 80)}." if "value" in outcome else "."
            if not self.options and isinstance(value, list | str):
                text += " Write it with a decimal point and without quotes, as in 0.25."
            return Verdict("unreadable" if answer is None else "wrong", text)
        text = f"Your answer is {self.typeset(answer)}."
        if not self.answers:
            return Verdict("unjudged", text)
        right, *mistaken = self.answers[version]
        if self.agree(answer, right):
            return Verdict("correct", text)
        causes = (
            m for m, w in zip(self.messages, mistaken, strict=True) if self.agree(answer, w)
        )
        return Verdict("wrong", text, next(causes, None))

    def typeset(self, answer: Any) -> str:
        """Write an answer that `read` gave."""
        return ", ".join(answer) if self.options else show(answer, 80)

    def right_answer(self, version: int) -> str:
        """The right answer, as a solution gives it."""
        right = self.answers[version][0]
        return self.typeset(right) if self.options else typeset(right)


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

"""The answer key: run a set's own code, and draw the cases and numbers of each question."""

import ast
import contextlib
import hashlib
import io
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import numpy as np

from lecturelib.course.answers import personal
from lecturelib.course.answers.cases import Cases
from lecturelib.course.answers.personal import Numbers
from lecturelib.course.answers.question import Question
from lecturelib.course.answers.short_answer import Choice, Number, Target
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.data import HIDDEN, VISIBLE, beside_its_data
from lecturelib.course.sets.problem_set import Exercise, ProblemSet, sources


@dataclass(frozen=True)
class Key:
    """By lasting id: each coding question and its cases, and each short answer's target.

    `versions` has the numbers of every exercise whose numbers differ by student. `given` has,
    for a short answer, the single values and the functions that given code has defined by then,
    and what the exercise's own cells print.
    """

    questions: dict[str, Question] = field(default_factory=dict)
    cases: dict[str, Cases] = field(default_factory=dict)
    targets: dict[str, Target] = field(default_factory=dict)
    versions: dict[str, list[Numbers]] = field(default_factory=dict)
    given: dict[str, tuple[dict[str, Any], str]] = field(default_factory=dict, compare=False)

    def version(self, exercise: Exercise, identifier: str) -> int:
        """The index of the version that this student gets."""
        count = len(self.versions.get(exercise.name, [{}]))
        return personal.version_of(identifier, exercise.group.name, count)

    def fill(self, text: str, exercise: Exercise, version: int) -> str:
        """Put one version's numbers into a text of the exercise."""
        return personal.fill(text, self.versions.get(exercise.name, [{}])[version])

    def question(self, exercise: Exercise, version: int) -> str:
        """The Markdown that poses one version of an exercise, with the stem of a part."""
        return self.fill(exercise.text, exercise, version)

    def solution(self, exercise: Exercise, version: int, answer: str = "") -> str:
        """One version's solution in Markdown. An `answer` is shown for the right one."""
        text = self.fill(exercise.solution, exercise, version)
        if exercise.short:
            answer = answer or self.targets[exercise.name].right_answer(version)
            return f"**Answer: {answer}**\n\n{personal.fill(text, {'answer': answer})}"
        solved = exercise.solved
        code = [line for line in solved.split("\n") if not line.rstrip().endswith(" SOLUTION")]
        return "\n".join([text, "", "````python", *code, "````"]) if solved else text


def answer_key(problems: ProblemSet) -> Key:
    """Run the set in this process, and work out all that its questions need.

    This fills in `problems.data`. It changes the working folder and the standard output while
    it runs, so no other thread may use those.
    """
    with beside_its_data(problems):
        return _answer_key(problems)


def _answer_key(problems: ProblemSet) -> Key:
    key = Key()
    shared: dict[str, Any] = {"__name__": "__main__"}
    with running(f"{problems.name}, the opening"):
        for source in sources(problems.opening, "code"):
            run(source, shared)
    for parts in problems.groups:
        for exercise in parts:
            stem = exercise.group.stem if exercise is parts[0] else ()
            with running(f"{problems.name}, “{exercise.title}”") as output:
                for source in sources([*stem, *exercise.statement], "code"):
                    run(source, shared)
                if exercise.short:
                    key.given[exercise.name] = _simple(shared), output.getvalue()
                _solve(exercise, shared, key)
    return key


def _simple(names: dict[str, Any]) -> dict[str, Any]:
    values = {k: v.item() if isinstance(v, np.generic) else v for k, v in names.items()}
    return {
        k: v
        for k, v in values.items()
        if callable(v) or isinstance(v, int | float | str | list)
    }


def _solve(exercise: Exercise, shared: dict[str, Any], key: Key) -> None:
    name, code = exercise.name, exercise.code
    run(exercise.solved, shared)
    run(code.rule if code else "", shared)
    # Hidden names stay apart, so that nothing a student receives can depend on them.
    private = dict(shared)
    run(exercise.group.numbers, private, HIDDEN)
    run(exercise.short, private, HIDDEN)
    generator = private.get("numbers")
    if callable(generator) and generator is not shared.get("numbers"):
        key.versions[name] = personal.draw(generator)
        _check_numbers(exercise, key.versions[name])
    if exercise.short:
        short = _declared(private, (Number, Choice))
        key.targets[name] = short.target(
            "\n".join(sources(exercise.statement, "markdown")), key.versions.get(name, [{}])
        )
    if code:
        run(code.declaration, private, HIDDEN)
        question = key.questions[name] = _declared(private, (Question,))
        if question.accept and shared.get(question.accept.__name__) is not question.accept:
            raise CourseError(
                "the self-check runs `accept` too, so define it with `def` in the check cell, "
                "above ### BEGIN HIDDEN TESTS"
            )
        # The seed comes from text that students never get, so they cannot replay it.
        text = "".join((code.answer + code.declaration).split())
        key.cases[name] = question.draw(int.from_bytes(hashlib.sha256(text.encode()).digest()))


def _declared(namespace: dict[str, Any], kinds: tuple[type, ...]) -> Any:
    declared = [value for value in namespace.values() if isinstance(value, kinds)]
    if len(declared) != 1:
        calls = " or ".join(f"`question = course.{kind.__name__}(...)`" for kind in kinds)
        raise CourseError(f"its check cell must hold one {calls}")
    return declared[0]


def _check_numbers(exercise: Exercise, versions: list[Numbers]) -> None:
    shown = personal.names_in(exercise.text)
    in_solution = set(personal.names_in(exercise.solution)) - {"answer" * bool(exercise.short)}
    if unknown := sorted({*shown, *in_solution} - versions[0].keys()):
        raise CourseError(f"`numbers` gives no value for @{unknown[0]}")
    if set(personal.names_in(exercise.hint)) & versions[0].keys():
        raise CourseError("a hint is the same for all students, so it cannot use their numbers")
    if not shown and not exercise.part:
        raise CourseError("its statement shows none of the numbers: write one there as @name")
    for name in shown:
        for version in versions:
            if not personal.is_exact(version[name]):
                raise CourseError(f"@{name} can be {version[name]}: round it in `numbers`")


def run(source: str, namespace: dict[str, Any], file: str = VISIBLE) -> None:
    """Run a cell without its magics, and print the value of its last line, as Jupyter does."""
    tree = ast.parse(re.sub(r"^%.*", "", source, flags=re.M), file)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, file, "exec"), namespace)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), file, "eval"), namespace)
        print(value if np.isscalar(value) else "")


@contextlib.contextmanager
def running(place: str) -> Iterator[io.StringIO]:
    """Catch what the author's code prints, and say in one line where it fails."""
    try:
        # With this backend, a plot opens no window.
        with (
            contextlib.redirect_stdout(io.StringIO()) as output,
            patch.dict(os.environ, MPLBACKEND="agg"),
        ):
            yield output
    except (Exception, SystemExit) as error:
        kind = "" if isinstance(error, CourseError) else f"{type(error).__name__}: "
        cause = " ".join(str(error).split())
        if isinstance(error, ModuleNotFoundError):
            cause += ". Install it or, if it is your own file, copy its code into a cell"
        raise CourseError(f"{place}: {kind}{cause}") from error
    finally:
        # pyplot keeps every figure alive until it is closed.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

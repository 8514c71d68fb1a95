"""The score of an answer that is marked by machine. Whatever is in doubt gets no points."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lecturelib.course.answers import personal
from lecturelib.course.answers.cases import Cases
from lecturelib.course.answers.plain import same
from lecturelib.course.grading.intake.table import number
from lecturelib.course.grading.scoring.execution import Run
from lecturelib.course.grading.scoring.notebook import Cells, Work
from lecturelib.course.grading.scoring.score import Score, to_review
from lecturelib.course.sets.key import Key
from lecturelib.course.sets.problem_set import Exercise

_ENVIRONMENT = {
    *("ImportError", "ModuleNotFoundError", "OSError", "FileNotFoundError", "PermissionError"),
    *("Lost", "EOFError"),
}
"""Errors that code may not have met on the student's own computer."""

_VERSIONS = re.compile(
    r"module '[\w.]+' has no attribute|unexpected keyword argument|invalid keyword argument"
    r"|(was|been|is) (removed|deprecated)|no longer supported|NumPy \d|Unable to avoid copy"
    r"|only 0-dimensional arrays|setting an array element with a sequence"
    r"|out of bounds for u?int"
    r"|object has no attribute '(ptp|itemset|newbyteorder|tostring|mT|A|is_integer)'"
)
"""What Python and its libraries say of code that another of their versions accepts."""


def judge_code(
    exercise: Exercise, cases: Cases, run: Run, code: Sequence[str], work: Work, regraded: bool
) -> Score:
    """Score a function. If it is `regraded`, what the handout's self-check said is moot."""
    name = exercise.variable
    if name in run.lost:
        return Score(
            0, run.lost[name], text=f"Calling `{name}` {run.lost[name]}.", remark=run.lost[name]
        )
    score = _judge_outcomes(exercise, cases, run, code, work)
    if score.verdict == "correct" or score.points is None or regraded:
        return score
    outcomes = run.outcomes.get(name)
    if any(name in cell.passed for cell in work.cells) and not (
        outcomes and all(map(cases.is_right, outcomes, cases.visible))
    ):
        return to_review(
            "its saved self-check passed, but the same cases fail here", score.text
        )
    if score.verdict == "wrong" and _checks_another_version(work, cases):
        remark = "its self-check is for another version of the exercise"
        return to_review(
            f"{remark}: mark it, or give --edited {exercise.number}=regrade", score.text
        )
    return score


def judge_short(
    exercise: Exercise, key: Key, run: Run, work: Work, written: Cells, unrecorded: bool
) -> Score:
    """Score a number or a choice. `written` is what the student wrote under the question.

    If its release is `unrecorded`, only the notebook can show that it has been edited since.
    """
    target, name = key.targets[exercise.name], exercise.variable
    version = key.version(exercise, work.identifier or personal.PRACTICE)
    verdict, typed = target.judge(run.values.get(name, {}), version), _typed(name, written)
    if verdict.status == "not attempted" and not written:
        return Score(0, verdict.status, text="You gave no answer.", blank=True)
    if verdict.status == "unreadable":
        meant = target.judge({"value": typed if target.options else _number(typed)}, version)
        verdict = meant if meant.status in ("correct", "wrong") else verdict
    if verdict.status in ("not attempted", "unreadable"):
        text = verdict.text or f"`{name}` holds no answer."
        return to_review(f"`{name}` is missing, or has another form", text)
    if unrecorded and _has_another_seal(work, exercise):
        remark = f"edited after release: mark it, or give --edited {exercise.number}=regrade"
        return to_review(remark, verdict.text)
    if verdict.status == "correct":
        return Score(exercise.points, "correct", text=verdict.text)
    if "^" in typed:
        return to_review("it has ^, which is not a power in Python", verdict.text)
    if _shows_other_numbers(work, exercise, key):
        return to_review(
            "its notebook shows other numbers than the set now draws", verdict.text
        )
    text = f"{verdict.text} It is not the right one."
    return Score(0, "wrong", text=text, misconception=verdict.misconception)


def _typed(variable: str, cells: Cells) -> str:
    """The text that was last assigned to a variable, without quotes and comments."""
    code = "\n".join(cell.source for cell in cells if cell.is_code)
    lines = re.findall(rf"^ *{variable} *=([^#\n]*)", code, re.M)
    return re.sub("[\"'`“”‘’«»]", "", lines[-1]).strip() if lines else ""


def _number(text: str) -> float | None:
    """Read a number or a fraction that Python does not. 1,500 has two meanings, so none.

    >>> _number("-0,05"), _number("1,5 / 6"), _number("1,500"), _number("3 kg")
    (-0.05, 0.25, None, None)
    """
    found = re.fullmatch(r"([-−]?) *([^/ ]+)(?: */ *(\S+))?", text[:100])
    if found is None or re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)", text):
        return None
    above, below = number(found[2]), number(found[3] or "1")
    if above is None or not below:
        return None
    return (-above if found[1] else above) / below


def cell_error(error: Mapping[str, str]) -> str:
    """Describe a statement that failed, in words that a student can read."""
    code = error["code"].partition("\n")[0]
    if error["error"] == "Lost":
        return f"`{code}` {error['detail']}"
    return f"`{code}` raised {error['error']}: {error['detail']}"


def _judge_outcomes(
    exercise: Exercise, cases: Cases, run: Run, code: Sequence[str], work: Work
) -> Score:
    name, verdict = exercise.variable, None
    if outcomes := run.outcomes.get(name):
        tried = cases.hidden if len(outcomes) > len(cases.visible) else []
        verdict = replace(cases, hidden=tried).judge(outcomes)
    broken = [
        error
        for error in run.errors
        if error["error"] in ("SyntaxError", "IndentationError", "TabError")
        and re.search(rf"\bdef\s+{name}\b", code[error["cell"]])
    ]
    if broken and (verdict is None or verdict.status == "not attempted"):
        text = f"Python cannot read the cell that defines `{name}`: {broken[0]['detail']}"
        if work.python > sys.version_info[:2]:
            return to_review("a syntax error here, but the student's Python is newer", text)
        return Score(0, "syntax error", text=text, remark="syntax error")
    if verdict is None:
        return to_review("no function of this name", f"No cell defines a function `{name}`.")
    if verdict.status == "correct":
        return Score(exercise.points, "correct")
    if verdict.status == "not attempted":
        text = f"`{name}` still raises NotImplementedError, as it did in the handout."
        return Score(0, verdict.status, text=text)
    if doubt := _doubt(run.outcomes[name] + run.elsewhere.get(name, []), run.errors):
        return to_review(doubt, verdict.text)
    return Score(0, verdict.status, text=verdict.text, misconception=verdict.misconception)


def _doubt(outcomes: Sequence[Mapping[str, Any]], errors: Sequence[Mapping[str, Any]]) -> str:
    """Say why an answer that failed here may have worked for the student."""
    for outcome in outcomes:
        if outcome.get("error") in _ENVIRONMENT - {"EOFError"}:
            return f"{outcome['error']}: it needs a module or a file that the grader lacks"
        if _VERSIONS.search(outcome.get("detail", "")):
            return f"{outcome['error']}: it may work with another version of Python or NumPy"
    unmet = [e for e in errors if e["error"] in _ENVIRONMENT or _VERSIONS.search(e["detail"])]
    if unmet and any(outcome.get("error") == "NameError" for outcome in outcomes):
        return f"it uses an undefined name, after {cell_error(unmet[0])}"
    return ""


def _checks_another_version(work: Work, cases: Cases) -> bool:
    """Whether the notebook's own self-check expects something else. That needs no record."""
    present = [{"inputs": case.inputs, "expected": case.expected} for case in cases.visible]
    for data in work.packed:
        match data:
            case {"name": cases.name, "visible": list(visible)}:
                theirs = [
                    {k: case.get(k) for k in present[0]}
                    for case in visible
                    if isinstance(case, dict)
                ]
                return not same(theirs, present, rtol=1e-6, atol=1e-9)
    return False


def _has_another_seal(work: Work, exercise: Exercise) -> bool:
    """Whether the notebook's self-check was written for another statement or answer."""
    for data in work.packed:
        match data:
            case {"name": exercise.name, "seal": seal}:
                return bool(seal != exercise.seal)
    return False


def _shows_other_numbers(work: Work, exercise: Exercise, key: Key) -> bool:
    """Whether the notebook does not hold the numbers that the exercise's statement now has."""
    if exercise.name not in key.versions:
        return False
    shown: dict[str, Any] = {}
    for data in work.packed:
        match data:
            case {"group": exercise.group.name, "numbers": dict(numbers)}:
                shown |= numbers
    present = personal.columns(exercise.text, key.versions[exercise.name])
    return any(shown.get(name) != values for name, values in present.items())

"""The witnesses of a function: its saved self-check, and a fresh run on all the cases."""

import re
import sys
from dataclasses import replace

from lecturelib.course.answers.cases import Cases
from lecturelib.course.answers.plain import same
from lecturelib.course.grading.scoring.notebook import Cells
from lecturelib.course.grading.scoring.rule import (
    FRESH,
    SAVED,
    Evidence,
    cell_error,
    is_local,
    settle,
)
from lecturelib.course.grading.scoring.score import Score, Witness, to_review
from lecturelib.course.sets.problem_set import Exercise


def score_function(
    exercise: Exercise, cases: Cases, seen: Evidence, edited: bool, own: Cells = ()
) -> Score:
    """Score a function, for which the student may have meant the cells in `own`.

    If it was `edited`, the handout's self-check was for other cases.
    """
    name = exercise.variable
    score, doubt = _fresh(exercise, cases, seen)
    fresh = Witness(FRESH, score.remark or score.given or score.verdict, score.points)
    if score.verdict == "not attempted":
        texts = [c.source for c in seen.work.cells if not c.is_code]
        if any(f"def {name}(" in text for text in (*texts, *seen.work.modules.values())):
            doubt = f"`{name}` is blank, but a text cell or another file defines it"
        defined = {n for cell in own for n in re.findall(r"^def (\w+)", cell.source, re.M)}
        if others := sorted(defined - set(seen.run.outcomes) - set(seen.run.lost)):
            doubt = f"`{name}` is blank, but `{others[0]}` may be meant as the answer"
    imports = re.compile(rf"^(from \S+ import .*(\*|\b{name}\b)|%pylab)", re.M)
    if score.points and name in seen.run.disputed and any(map(imports.search, seen.code)):
        score = to_review(f"`{name}` is wrong or blank until an import may have replaced it")
    saved = [] if edited else _saved(exercise, cases, seen)
    return settle(score, [*saved, fresh], doubt)


def _saved(exercise: Exercise, cases: Cases, seen: Evidence) -> list[Witness]:
    """What the saved self-check says, if a fresh run does not explain it."""
    name, cells = exercise.variable, seen.work.cells
    checks = [cell for cell in cells if f"✓ {name} is" in cell.printed]
    passed = bool(checks)
    checks = checks or [cell for cell in cells if f"✗ {name} is" in cell.printed]
    pairs = list(zip(seen.run.outcomes.get(name, []), cases.visible, strict=False))
    # The self-check of an older handout compares by position, and knows no labels.
    by_position = (same(o.get("value"), c.expected, cases.rtol, cases.atol) for o, c in pairs)
    by_label = (cases.is_right(*pair) for pair in pairs)
    if not checks or any(passed == bool(pairs and all(v)) for v in (by_position, by_label)):
        return []
    if passed:
        return [Witness(SAVED, "self-check passed", exercise.points)]
    is_outdated = any(cell.defines(name) and cell.ran_after(checks[-1]) for cell in cells)
    return [] if is_outdated else [Witness(SAVED, "self-check failed", 0)]


def _fresh(exercise: Exercise, cases: Cases, seen: Evidence) -> tuple[Score, str]:
    """The score of the fresh run, and any reason why the code may work for the student."""
    name, run, verdict = exercise.variable, seen.run, None
    if lost := run.lost.get(name):
        return Score(0, "wrong", f"Calling `{name}` {lost}.", remark=lost, given=lost), ""
    if outcomes := run.outcomes.get(name):
        tried = cases.hidden if len(outcomes) > len(cases.visible) else []
        verdict = replace(cases, hidden=tried).judge(outcomes)
    if verdict is None or verdict.status == "not attempted":
        for error in seen.errors_in([c for c in seen.work.cells if c.defines(name)]):
            if error["error"] in ("SyntaxError", "IndentationError", "TabError"):
                text = f"Python cannot read the cell that defines `{name}`: {error['detail']}"
                score = Score(0, "wrong", text, remark="syntax error", given="syntax error")
                is_newer = seen.work.python > sys.version_info[:2]
                return score, "a syntax error, but it was written for a newer Python" * is_newer
            if re.search(rf"\bdef {name}\b", error["code"]):
                return to_review(cell_error(error)), ""
    if verdict is None:
        return to_review(f"no function is called `{name}`"), ""
    if verdict.status == "correct":
        return Score(exercise.points, "correct"), ""
    if verdict.status == "unclear":
        return to_review(verdict.text), ""
    if verdict.status == "not attempted":
        text = f"`{name}` still raises NotImplementedError, as it did in the handout."
        return Score(0, verdict.status, text), ""
    score = Score(0, "wrong", verdict.text, verdict.misconception, given=verdict.given)
    raised = run.outcomes[name] + run.elsewhere.get(name, [])
    for error in filter(is_local, raised):
        if error["error"] != "EOFError":
            cause = "it may need a module, a file or a version of NumPy that the grader lacks"
            return score, f"it raised {error['error']}: {cause}"
    unmet = [error for error in run.errors if is_local(error)]
    if unmet and any(outcome.get("error") == "NameError" for outcome in raised):
        return score, f"it uses an undefined name, after {cell_error(unmet[0])}"
    return score, ""

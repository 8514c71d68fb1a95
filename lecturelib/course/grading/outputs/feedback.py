"""The page that a student gets back. It needs no other file, and runs no script."""

from pathlib import Path

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.lateness import Penalty
from lecturelib.course.grading.outputs.markup import macros_of, write_page
from lecturelib.course.grading.scoring.score import Result, Score
from lecturelib.course.sets.problem_set import Exercise, ProblemSet


def write_feedback(
    path: Path,
    entry: Entry,
    work: Result,
    problems: ProblemSet,
    penalty: Penalty,
    solutions: bool,
) -> None:
    """Write the page for an entry, whose questions, answers and solutions are in `work`."""
    shown = {"entry": entry, "work": work, "penalty": penalty, "solutions": solutions}
    shown |= {"macros": macros_of(work), "has_cause": has_cause}
    write_page(path, "feedback.html", problems=problems, **shown)


def has_cause(score: Score, exercise: Exercise) -> bool:
    """Whether the machine found a reason for losing points, so that no comment is needed."""
    found = score.remark or score.given or score.misconception or (exercise.code and score.text)
    is_wrong = bool(found) or score.verdict in ("wrong", "not attempted")
    return score.blank or (is_wrong and not exercise.written)

"""The page that a student gets back. It needs no other file, and runs no script."""

from pathlib import Path

from lecturelib.course.grading.files import replacing
from lecturelib.course.grading.intake.lateness import Penalty
from lecturelib.course.grading.outputs.gradebook import Entry
from lecturelib.course.grading.outputs.markup import TEMPLATES, Markdown, mathml
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.sets.problem_set import ProblemSet

_MARKDOWN = Markdown(mathml)


def write_feedback(
    path: Path,
    entry: Entry,
    work: Result,
    problems: ProblemSet,
    penalty: Penalty,
    solutions: bool,
) -> None:
    """Write the page for an entry, whose questions and answers are in `work`."""
    page = TEMPLATES.get_template("feedback.html").render(
        entry=entry,
        work=work,
        problems=problems,
        penalty=penalty,
        solutions=solutions,
        markdown=_MARKDOWN,
    )
    with replacing(path) as stream:
        stream.write(page)

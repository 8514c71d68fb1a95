"""How the class did on each question. The page names nobody, and runs no script."""

from collections.abc import Sequence
from pathlib import Path

from lecturelib.course.grading.files import replacing
from lecturelib.course.grading.outputs.gradebook import Entry
from lecturelib.course.grading.outputs.markup import TEMPLATES
from lecturelib.course.sets.problem_set import ProblemSet


def write_report(path: Path, entries: Sequence[Entry], problems: ProblemSet) -> None:
    """Write the page. A team is one entry, so it counts once."""
    scores = [entry.result.scores for entry in entries]
    points = [[s[e.name].points for s in scores if e.name in s] for e in problems.exercises]
    page = TEMPLATES.get_template("report.html").render(problems=problems, points=points)
    with replacing(path) as stream:
        stream.write(page)

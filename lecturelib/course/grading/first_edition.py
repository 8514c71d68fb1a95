"""The book's sets as version 0.1.0 handed them out, which left no record of a release.

Since then they have gained questions, and other wording and test cases. A class that had the
first edition is graded against it, so that its totals and its maximum stay as they were.
"""

import zipfile
from collections.abc import Sequence
from pathlib import Path

import nbformat

from lecturelib.authoring.source import book_source
from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.scoring.notebook import Unusable, Work, choose, squeezed
from lecturelib.course.sets.catalogue import select
from lecturelib.course.sets.folders import is_in_book, name_of
from lecturelib.course.sets.parsing import parse
from lecturelib.course.sets.problem_set import ProblemSet, sources

ARCHIVE = "book/exercises/sets-0.1.0.zip"


def first_edition(choices: Sequence[str]) -> ProblemSet | None:
    """What these choices meant in version 0.1.0, if they are all of the book's own sets."""

    def read(path: Path) -> ProblemSet:
        file = zipfile.Path(archive, f"{name_of(path)}.ipynb")
        if not (is_in_book(path) and file.exists()):
            raise CourseError(f"{path} is not of the first edition")
        return parse(nbformat.reads(file.read_bytes(), as_version=4), name_of(path))

    # A set that is given by its path, in a copy of the book, may have been corrected there.
    paths = [Path(choice.partition(":")[0]).resolve() for choice in choices]
    if any(path.is_file() and not path.is_relative_to(book_source()) for path in paths):
        return None
    try:
        with zipfile.ZipFile(book_source() / ARCHIVE) as archive:
            return select(choices, read)
    except (CourseError, FileNotFoundError):  # a fork may have dropped the archive
        return None


def was_handed_out(problems: ProblemSet, submissions: Sequence[Submission]) -> bool:
    """Whether more notebooks pose these questions, in format 1, than bear a release's stamp."""
    lead = 0
    for submission in submissions:
        try:
            work = choose(submission.files, lambda work: True)
        except Unusable:
            continue
        lead += -1 if work.stamp else _poses(work, problems)
        if abs(lead) >= 10:  # enough to tell
            break
    return lead > 0


def _poses(work: Work, problems: ProblemSet) -> bool:
    text = squeezed("".join(cell.source for cell in work.cells))
    statements = [s for e in problems.exercises for s in sources(e.statement, "markdown")]
    return all(squeezed(statement) in text for statement in statements)

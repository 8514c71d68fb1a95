"""The book's sets as earlier versions of lecturelib had them, for the classes that got them.

A handout from the site, or from version 0.1.0, leaves no record of its release.
"""

import contextlib
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from lecturelib.authoring.source import book_source
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.catalogue import select, separate, sources_of
from lecturelib.course.sets.folders import is_in_book, name_of
from lecturelib.course.sets.parsing import restore
from lecturelib.course.sets.problem_set import ProblemSet


def archived(choices: Sequence[str]) -> Iterator[ProblemSet]:
    """What these choices meant in each earlier version, if they are all of the book's sets."""
    for path in sorted((book_source() / "book/exercises").glob("sets-*.zip"), reverse=True):
        with zipfile.ZipFile(path) as archive, contextlib.suppress(CourseError):
            yield select(choices, partial(_read, archive))


def is_as_installed(choices: Sequence[str]) -> bool:
    """Whether the choices name sets of the installed book, which only an upgrade changes.

    A set that is given by its path, or that differs in the instructor's copy, is their own.
    """
    if any(Path(choice.partition(":")[0]).is_file() for choice in separate(choices)):
        return False
    pairs = [(s, book_source() / "book" / s.parent.name / s.name) for s in sources_of(choices)]
    return all(ours.is_file() and ours.read_bytes() == s.read_bytes() for s, ours in pairs)


def _read(archive: zipfile.ZipFile, path: Path) -> ProblemSet:
    file = zipfile.Path(archive, f"{name_of(path)}.ipynb")
    if not (is_in_book(path) and file.exists()):
        raise CourseError(f"{path} is not in {archive.filename}")
    return restore(file.read_bytes(), name_of(path))

"""Finish a set that an author has written, and hand it out."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError

from lecturelib.authoring.addresses import find_addresses
from lecturelib.authoring.refresh import refresh
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.catalogue import book_root, source_of
from lecturelib.course.sets.folders import is_in_book
from lecturelib.course.sets.handout import source_version, stamp, student_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import ProblemSet

RECORDS = ".released"
"""The folder that keeps each set as it was released, for grading after an edit."""


def prepare(path: Path) -> ProblemSet:
    """Rewrite a set in place with its numbers, self-checks, metadata and text outputs."""
    problems = read(path)
    nbformat.write(source_version(problems, answer_key(problems)), path)
    try:
        refresh(path)
    except CellExecutionError as error:
        raise CourseError(f"{path} does not run from top to bottom:\n{error}") from None
    return problems


def release(problems: ProblemSet, path: Path, records: Path | None) -> None:
    """Write the student's notebook, and the set into `records`. With none, it is practice."""
    key = answer_key(problems)
    try:
        addresses = find_addresses(book_root())
    except ValueError as error:
        raise CourseError(str(error)) from None
    notebook = student_version(problems, key, practice=records is None, addresses=addresses)
    if path.exists() and not _is_untouched_release(path):
        raise CourseError(
            f"{path} exists and holds somebody's work. Move it, or give another folder to --out"
        )
    if records:
        source = source_version(problems, key)
        records.mkdir(exist_ok=True)
        name = f"{problems.name}.{stamp(problems, key)}.{_digest(source)}.ipynb"
        nbformat.write(source, records / name)
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook.metadata.lecturelib.digest = _digest(notebook)
    nbformat.write(notebook, path)


def record_folders(choices: Sequence[str]) -> list[Path]:
    """Where the releases of a choice of sets may be recorded. `release` uses the first.

    That is beside a private set. The installed book may be read-only, or be upgraded, so its
    sets are recorded in the working folder. Grading may happen in a folder within that one.
    """
    sources = [source_of(choice) for choice in choices]
    private = [s.parent for s in sources if not is_in_book(s)]
    return [folder / RECORDS for folder in (*private, Path.cwd(), *Path.cwd().parents)]


def _digest(notebook: nbformat.NotebookNode) -> str:
    text = json.dumps([cell.source for cell in notebook.cells])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _is_untouched_release(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError:
        return False
    return bool(notebook.metadata.get("lecturelib", {}).get("digest") == _digest(notebook))

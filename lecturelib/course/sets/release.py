"""Finish a set that an author has written, and hand it out."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import nbformat

from lecturelib.authoring.addresses import find_addresses
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.catalogue import book_root, sources_of
from lecturelib.course.sets.folders import RECORDS, is_in_book
from lecturelib.course.sets.handout import source_version, stamp, student_version
from lecturelib.course.sets.key import Key, answer_key
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import ProblemSet


def prepare(path: Path) -> ProblemSet:
    """Rewrite a set in place with its numbers, self-checks, metadata and text outputs."""
    from nbclient.exceptions import CellExecutionError  # slow, and `grade` does not need it

    from lecturelib.authoring.refresh import refresh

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
        content = snapshot(problems, key)
        name = f"{problems.name}.{stamp(problems, key)}.{_hash(content)}.ipynb"
        records.mkdir(exist_ok=True)
        (records / name).write_bytes(content)
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook.metadata.lecturelib.digest = _digest(notebook)
    nbformat.write(notebook, path)


def snapshot(problems: ProblemSet, key: Key) -> bytes:
    """The whole set, with its name, solutions and data files, for `parsing.restore`."""
    notebook = source_version(problems, key)
    notebook.metadata.lecturelib.name = problems.name
    for kind, files in ("data", problems.data), ("hidden_data", problems.hidden_data):
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        notebook.metadata.lecturelib[kind] = encoded
    return f"{nbformat.writes(notebook)}\n".encode()


def record_folders(choices: Sequence[str]) -> list[Path]:
    """Where the releases of a choice of sets may be recorded. `release` uses the first.

    That is beside a private set. The installed book may be read-only, or be upgraded, so its
    sets are recorded in the working folder. Grading may happen in a folder within that one.
    """
    private = [s.parent for s in sources_of(choices) if not is_in_book(s)]
    return [folder / RECORDS for folder in (*private, Path.cwd(), *Path.cwd().parents)]


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _digest(notebook: nbformat.NotebookNode) -> str:
    return _hash(json.dumps([cell.source for cell in notebook.cells]).encode())


def _is_untouched_release(path: Path) -> bool:
    try:
        notebook = nbformat.read(path, as_version=4)
    except ValueError:
        return False
    return bool(notebook.metadata.get("lecturelib", {}).get("digest") == _digest(notebook))

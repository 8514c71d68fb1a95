"""Finish a set that an author has written, and hand it out."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import nbformat

from lecturelib.authoring.addresses import find_addresses
from lecturelib.course.errors import CourseError
from lecturelib.course.sets import data
from lecturelib.course.sets.catalogue import book_root, sources_of
from lecturelib.course.sets.folders import RECORDS, is_in_book
from lecturelib.course.sets.handout import source_version, stamp, student_version
from lecturelib.course.sets.key import Key, answer_key
from lecturelib.course.sets.leaks import refuse_leaks
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import ProblemSet
from lecturelib.course.sets.trial import prove


def prepare(path: Path) -> ProblemSet:
    """Rewrite a set in place with its numbers, self-checks, metadata and text outputs."""
    # These are slow to import, and `grade` does not need them.
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    from lecturelib.authoring.refresh import execute, strip

    problems = read(path)
    key = checked_key(problems)
    for e in problems.exercises:
        if e.short and (doubt := key.targets[e.name].doubt):
            raise CourseError(f"{problems.name}, “{e.title}”: {doubt}")
    notebook = source_version(problems, key)
    try:
        execute(notebook, files=problems.files)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        cause = (
            f"{error.ename}: {error.evalue}"
            if isinstance(error, CellExecutionError)
            else str(error)
        )
        first = cause.partition("\n")[0]
        raise CourseError(f"{path} does not run from top to bottom: {first}") from None
    strip(notebook)
    path.write_bytes(f"{nbformat.writes(notebook)}\n".encode())
    return problems


def checked_key(problems: ProblemSet) -> Key:
    """The key of a set that gives no solution away, and is proved fit for grading."""
    key = answer_key(problems)
    data.refuse_large(problems, sum(map(len, problems.files.values())))
    refuse_leaks(problems, key)
    prove(problems, key, snapshot(problems, key))
    return key


def release(problems: ProblemSet, path: Path, records: Path | None) -> None:
    """Write the student's notebook and its data files, and the set into `records`.

    With no `records`, it is for practice.
    """
    key = checked_key(problems)
    try:
        addresses = find_addresses(book_root())
    except ValueError as error:
        raise CourseError(str(error)) from None
    notebook = student_version(problems, key, practice=records is None, addresses=addresses)
    hashes = {name: _hash(content) for name, content in problems.data.items()}
    if taken := _in_the_way(path, hashes):
        raise CourseError(
            f"{taken} exists and holds somebody's work. "
            "Move it, or give another folder to --out"
        )
    if records:
        content = snapshot(problems, key)
        name = f"{problems.name}.{stamp(problems, key)}.{_hash(content)}.ipynb"
        data.write({name: content}, records)
    notebook.metadata.lecturelib.update(digest=_digest(notebook), hashes=hashes)
    data.write(
        {**problems.data, path.name: f"{nbformat.writes(notebook)}\n".encode()}, path.parent
    )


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


def _in_the_way(path: Path, hashes: Mapping[str, str]) -> Path | None:
    """A file that this handout would replace, and that is not as a release left it."""
    earlier = {}
    if path.exists():
        try:
            notebook = nbformat.read(path, as_version=4)
        except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
            return path
        if notebook.metadata.get("lecturelib", {}).get("digest") != _digest(notebook):
            return path
        earlier = notebook.metadata.lecturelib.get("hashes", {})
    for name, new in hashes.items():
        file = path.parent / name
        if file.exists() and _hash(file.read_bytes()) not in (new, earlier.get(name)):
            return file
    return None

"""Find the set that a command names: one of the book's, a file, or a choice from several."""

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from nbformat.v4 import new_markdown_cell

from lecturelib.authoring.source import book_source
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.folders import FOLDERS, is_called, name_of
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import Exercise, ProblemSet

_SPAN = r"([Dd]?)(\d+)(?:-[Dd]?(\d+)|([a-z]))?"
_CHOICE = re.compile(rf"(.+):({_SPAN}(?:,{_SPAN})*)")


def book_root() -> Path:
    """The copy of the book that holds the working folder, or else the installed book."""
    for folder in Path.cwd(), *Path.cwd().parents:
        if (folder / "_toc.yml").is_file() and (folder / "book" / "exercises").is_dir():
            return folder
    return book_source()


def book_sets() -> list[Path]:
    """The notebooks of the book's own sets, and then its labs and exams."""
    book = book_root() / "book"
    return [path for folder in FOLDERS for path in sorted((book / folder).glob("*.ipynb"))]


def locate(name: str) -> Path:
    """Take a path as it is, and look up any other name among the book's sets."""
    if Path(name).is_file():
        return Path(name)
    for path in book_sets():
        if is_called(path, name):
            return path
    known = ", ".join(map(name_of, book_sets()))
    raise CourseError(f"“{name}” is neither a file nor one of the book's sets ({known})")


def select(choices: Sequence[str], reader: Callable[[Path], ProblemSet] = read) -> ProblemSet:
    """Make one set from choices such as ``homework.ipynb``, ``04`` or ``04:D1,3-5,6a``."""
    parts = [_choose(choice, reader) for choice in choices]
    if len(parts) == 1:
        return parts[0]
    _refuse_clashes(parts)
    setup = {c.source: c for part in parts for c in part.opening if c.cell_type == "code"}
    notes = [
        new_markdown_cell(re.sub(r"\A# .*", "", cell.source).strip())
        for part in parts
        for cell in part.opening[1:]
        if cell.cell_type == "markdown"
    ]
    opening = (new_markdown_cell("# Homework"), *notes, *setup.values())
    exercises = tuple(exercise for part in parts for exercise in part.exercises)
    teaching = "\n\n".join(part.notes for part in parts if part.notes)
    return ProblemSet("homework", opening, exercises, teaching)


def source_of(choice: str) -> Path:
    """The notebook that a choice draws on."""
    found = _CHOICE.fullmatch(choice)
    return locate(found[1] if found else choice)


def _choose(choice: str, reader: Callable[[Path], ProblemSet]) -> ProblemSet:
    found = _CHOICE.fullmatch(choice)
    problems = reader(source_of(choice))
    if found is None:
        return problems
    exercises: list[Exercise] = []
    for span in re.finditer(_SPAN, found[2]):
        drill, first, last, part = span.groups("")
        wanted = range(int(first), int(last or first) + 1)
        chosen = [
            e
            for e in problems.exercises
            if e.group.is_drill == bool(drill) and e.position in wanted and part in ("", e.part)
        ]
        if not chosen or len({e.position for e in chosen}) < len(wanted):
            numbers = ", ".join(e.number for e in problems.exercises)
            raise CourseError(f"{problems.name} has exercises {numbers}, and not {span[0]}")
        exercises += chosen
    return replace(problems, exercises=tuple(exercises))


def _refuse_clashes(parts: Sequence[ProblemSet]) -> None:
    """In one notebook, a name that two sets define differently would break one of them."""
    meanings: dict[str, tuple[str, list[str]]] = {}
    for part in parts:
        mine: dict[str, list[str]] = {}
        for source in [*part.given_code, *(e.code.answer for e in part.exercises if e.code)]:
            for node in ast.parse(re.sub(r"^%.*", "", source, flags=re.M)).body:
                for name in _defined(node):
                    mine.setdefault(name, []).append(ast.dump(node))
        for name, meaning in mine.items():
            owner, first = meanings.setdefault(name, (part.name, meaning))
            if first != meaning and owner != part.name:
                raise CourseError(
                    f"{owner} and {part.name} both define `{name}`, differently. "
                    "Release them separately, or rename it in a copy of one"
                )


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if not isinstance(node, ast.Assign):
        return []
    return [
        n.id for target in node.targets for n in ast.walk(target) if isinstance(n, ast.Name)
    ]

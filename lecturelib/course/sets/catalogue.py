"""Find the set that a command names: one of the book's, a file, or a choice from several."""

import ast
import contextlib
import copy
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from nbformat.v4 import new_markdown_cell

from lecturelib.authoring.source import book_source
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.folders import FOLDERS, is_called, name_of
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import Cell, Exercise, ProblemSet

_SPAN = r"([Dd]?)(\d+)(?:-[Dd]?(\d+)|([a-z]))?"
_CHOICE = re.compile(rf"(.+):({_SPAN}(?:,{_SPAN})*)")
_TIME = re.compile(
    r"(?:^|(?<=\. ))[*_]*(?:allow|(?:estimated |expected )?(?:time|duration)[.:*_]+|you have"
    r"|(?:it|(?:the|this) (?:problem )?(?:set|lab|homework|assignment|exam)) \w* ?takes?) "
    r"(?:[^.\n]|\.\d)*\b(?:hours?|minutes)(?: in all| to \w+ ?\w*)?[*_]*(?:\.[*_]* ?|$)",
    re.I | re.M,
)
"""A sentence that says how long a whole set takes."""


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
    parts = [_choose(choice, reader) for choice in separate(choices)]
    return parts[0] if len(parts) == 1 else _combine(parts)


def separate(choices: Sequence[str]) -> list[str]:
    """Split each argument that quotes several choices. A file's name may hold spaces."""
    found = []
    for choice in choices:
        tidy = re.sub(r", +", ",", choice)
        whole = [c for c in (choice, tidy) if os.path.isfile(_name_in(c))]
        found += whole[:1] or tidy.split() or [choice]
    return found


def sources_of(choices: Sequence[str]) -> list[Path]:
    """The notebooks that the choices draw on."""
    return [locate(_name_in(choice)) for choice in separate(choices)]


def source_of(choice: str) -> Path:
    """The first notebook that one argument draws on."""
    return sources_of([choice])[0]


def _name_in(choice: str) -> str:
    found = _CHOICE.fullmatch(choice)
    return found[1] if found else choice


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
    is_whole = len(exercises) == len(problems.exercises)
    opening = problems.opening if is_whole else _without(_TIME, problems.opening)
    return replace(problems, opening=opening, exercises=tuple(exercises))


def _without(pattern: re.Pattern[str], opening: Sequence[Cell]) -> tuple[Cell, ...]:
    cells = copy.deepcopy(opening)
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = pattern.sub("", cell.source).strip()
    return tuple(cell for cell in cells if cell.source)


def _combine(parts: Sequence[ProblemSet]) -> ProblemSet:
    """Join sets. The opening text of each is kept, and says which exercises it is for."""
    _refuse_clashes(parts)
    exercises = tuple(exercise for part in parts for exercise in part.exercises)
    teaching = "\n\n".join(part.notes for part in parts if part.notes)
    whole = ProblemSet("homework", (), exercises, teaching, folder=parts[0].folder)
    topics = dict.fromkeys(part.title.split(": ", 1)[-1] for part in parts)
    opening = [new_markdown_cell(f"# Homework: {'; '.join(topics)}")]
    for part in {(part.name, part.folder): part for part in parts}.values():
        own = {e.name for p in parts if p.title == part.title for e in p.exercises}
        labels = dict.fromkeys(
            f"{e.kind} {e.position}" for e in whole.exercises if e.name in own
        )
        opening.append(new_markdown_cell(f"**From “{part.title}”:** {', '.join(labels)}."))
        texts = _without(re.compile(r"\A# .*"), _without(_TIME, part.opening))
        opening += [cell for cell in texts if cell.cell_type == "markdown"]
    opening += {c.source: c for p in parts for c in p.opening if c.cell_type == "code"}.values()
    whole = replace(whole, opening=tuple(opening))
    if whole.folder and all(part.folder == whole.folder for part in parts):
        return whole
    files: dict[str, bytes] = {}
    for part in parts:
        if part.folder:
            answer_key(part)  # which finds its data files
        for name, content in part.files.items():
            if files.setdefault(name, content) != content:
                raise CourseError(f"two of the sets read different files called {name}")
    data = {name: files.pop(name) for name in sorted({n for p in parts for n in p.data})}
    return replace(whole, data=data, hidden_data=files, folder=None)


def _refuse_clashes(parts: Sequence[ProblemSet]) -> None:
    """In one notebook, a name that two sets define differently would break one of them."""
    meanings: dict[str, tuple[str, list[str]]] = {}
    for part in parts:
        mine: dict[str, list[str]] = {}
        for source in [*part.given_code, *(e.code.answer for e in part.exercises if e.code)]:
            with contextlib.suppress(SyntaxError):  # `answer_key` says where it is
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

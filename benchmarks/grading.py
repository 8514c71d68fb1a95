"""Grading problem set 1 against nbgrader, a small and a large class, and a careless one."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import nbformat

from benchmarks.timing import Row, duration, limit, peak_megabytes, ratio, timed
from lecturelib.course.grading.scoring.machine import Machine
from lecturelib.course.sets.catalogue import select
from lecturelib.course.sets.handout import source_version
from lecturelib.course.sets.key import answer_key
from tests.course import careless
from tests.course.classroom import run_nbgrader, sandbox

COMPARED = 10
NAME = "set.ipynb"


def write_set(path: Path) -> None:
    """Set 1 without its numbers and choices, which nbgrader does not mark by machine."""
    problems = select(["01"])
    problems = replace(problems, exercises=tuple(e for e in problems.exercises if not e.short))
    path.parent.mkdir(parents=True)
    nbformat.write(source_version(problems, answer_key(problems)), path)


def hand_in(root: Path, folder: Path, students: int) -> None:
    """Fill a folder as nbgrader expects it. Each student leaves another answer blank."""
    solved = {
        cell.id: cell.source for cell in nbformat.read(root / "source/hw" / NAME, 4).cells
    }
    for student in range(students):
        notebook = nbformat.read(root / "release/hw" / NAME, 4)
        answers = [cell for cell in notebook.cells if cell.id.endswith("-answer")]
        del answers[student % len(answers)]
        for cell in answers:
            # No two notebooks are the same, so that no run is taken from the cache.
            cell.source = f"{solved[cell.id]}\n# student {student}"
        path = folder / f"student{student}" / "hw" / NAME
        path.parent.mkdir(parents=True)
        nbformat.write(notebook, path)


def nbgrader(root: Path, command: str) -> float:
    """The seconds that one nbgrader command takes."""
    return timed(lambda: run_nbgrader(root, command, "hw", capture_output=True))[1]


def ours(folder: Path, *options: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of the grading process, with the sandbox on."""
    with tempfile.TemporaryDirectory() as out:
        command = [
            "grade",
            str(folder.parent / "source/hw" / NAME),
            str(folder),
            "--out",
            out,
            *options,
        ]
        start = time.perf_counter()
        peak = peak_megabytes(f"from lecturelib.cli import main; assert main({command}) == 0")
        return time.perf_counter() - start, peak


def careless_class(students: int = 120) -> Iterator[Row]:
    """How many answers wait. `tests/course/careless.py` states the students' habits."""
    group = [careless.Student(number) for number in range(students)]
    with tempfile.TemporaryDirectory() as cache:
        machine = Machine(sandbox(seconds=20), Path(cache))
        marks = careless.play(machine, group)
    waiting = sum(score.points is None for _, _, score in marks)
    wrong = sum(score.points not in (None, due) for _, due, score in marks)
    work = f"{len(marks)} answers of {students} careless students"
    yield limit(f"{work}: waiting for a marker", 100 * waiting / len(marks), 5, "%")
    yield Row(f"{work}: wrong automatic scores", str(wrong), "", "", "0", not wrong)


def rows() -> Iterator[Row]:
    yield from careless_class()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        write_set(root / "source/hw" / NAME)
        nbgrader(root, "generate_assignment")
        for folder, students in ("submitted", COMPARED), ("small", 30), ("large", 300):
            hand_in(root, root / folder, students)

        theirs = nbgrader(root, "autograde")
        work = f"Grade {COMPARED} submissions"
        alone = ours(root / "submitted", "--jobs", "1")[0]
        yield ratio(f"{work}, one at a time", alone, "nbgrader", theirs, target=3)

        (short, little), (long, much) = ours(root / "small"), ours(root / "large")
        growth = long / short
        against = f"30 submissions: {duration(short)}"
        work = "Grade 300 submissions"
        yield Row(
            work, duration(long), against, f"{growth:.1f}x the time", "about 10x", growth < 12
        )
        against = f"30 submissions: {little:.0f} MB"
        result = f"{much / little:.2f}x the memory"
        yield Row(
            f"{work}, memory", f"{much:.0f} MB", against, result, "flat", much < 1.2 * little
        )

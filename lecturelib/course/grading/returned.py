"""Copy into ``marks.csv`` the marks saved from the marking page, each of them once."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.table import letters, number, plain_id
from lecturelib.course.grading.marks import HEADER, Marks
from lecturelib.course.sets.problem_set import Exercise

Merged = dict[str, dict[str, list[str]]]
"""By answer and by marker: when the last mark was typed, and what it said."""


def answer_key(student: str, exercise: Exercise, version: str) -> str:
    """The name of an answer in `Merged`."""
    return f"{exercise.name} {version.lower()} {plain_id(student)}"


def read_returned(
    folder: Path, exercises: Sequence[Exercise], worth: Mapping[str, Sequence[float]]
) -> list[Marks]:
    """Read the files that markers have sent back, the oldest first."""
    paths = [path for path in folder.glob("*") if path.is_file() and path.name[0] not in ".~"]
    paths = [path for path in paths if not path.name.endswith(("Zone.Identifier", ".ini"))]
    files = []
    for path in sorted(paths, key=lambda path: (path.stat().st_mtime, path.name)):
        files.append(file := Marks(path, exercises, worth, [*HEADER, "saved", "replaces"]))
        for row in file.table.rows:
            if row not in file.exercise:
                raise CourseError(
                    f"{path}, row {row}: this set has no exercise “{file.get(row, 'exercise')}”"
                )
            if not file.get(row, "version"):
                raise CourseError(
                    f"{path}, row {row} has no version to say which answer was marked. "
                    "Put such a mark in marks.csv"
                )
    return files


def merge(files: Sequence[Marks], marks: Marks, merged: Merged) -> None:
    """Add each marker's latest word on each answer to `marks`, and note it in `merged`."""
    rows = [(file.get(row, "saved"), file, row) for file in files for row in file.exercise]
    latest = {}
    for saved, file, row in sorted(rows, key=lambda item: item[0]):
        if saved or file.state([row]):
            key = answer_key(
                file.get(row, "student"), file.exercise[row], file.get(row, "version")
            )
            marker = file.get(row, "marker") or file.path.stem
            latest[key, letters(marker)] = saved, file, row, marker
    for (key, name), (saved, file, row, marker) in latest.items():
        last = merged.setdefault(key, {}).get(name)
        student, exercise = file.get(row, "student"), file.exercise[row]
        present = marks.current(student, exercise, file.get(row, "version"))
        # A spreadsheet that was open during the last run may have saved over its additions.
        lost = not any(marks.get(n, "marker") or marks.get(n, "mark") for n in present)
        if last and not lost and (saved < last[0] or last == [saved, file.state([row])]):
            continue
        merged[key][name] = [saved, file.state([row])]
        cells = {c: file.get(row, c) for c in ("version", "out of", "mark", "comment")}
        cells["marker"] = marker
        if (replaces := file.get(row, "replaces")) and replaces == marks.state(present):
            _overrule(marks, present, cells)
        own = [
            n
            for n in present
            if not marks.state([n])
            or (
                letters(marks.get(n, "marker")) == name and last and marks.state([n]) == last[1]
            )
        ]
        if own:
            marks.put(max(own, key=lambda n: marks.state([n])), cells)
        elif marks.state(present) != file.state([row]):
            marks.add(student, exercise, cells)


def _overrule(marks: Marks, rows: Sequence[int], new: dict[str, str]) -> None:
    """Withdraw marks that a marker saw on the page and changed, and keep a note of them."""
    for row in rows:
        mark, comment = marks.get(row, "mark"), marks.get(row, "comment")
        if mark and number(mark) != number(new["mark"]):
            note = (
                f"{new['marker']} changed {marks.describe([row])} to {new['mark'] or 'no mark'}"
            )
            marks.put(row, {"note": f"{note}. {comment}".strip()})
            if letters(marks.get(row, "marker")) != letters(new["marker"]):
                where = f"{marks.get(row, 'student')}, {marks.exercise[row].name}"
                marks.warnings.append(f"{where}: {note}")
        marks.put(row, {"mark": "", "comment": ""})

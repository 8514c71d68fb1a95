"""``marks.csv``, the record of all marks given by hand. Grading never drops a row of it."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.table import Sheet, letters, number, plain_id
from lecturelib.course.grading.outputs.gradebook import Entry
from lecturelib.course.grading.scoring.notebook import digest
from lecturelib.course.grading.scoring.score import Score
from lecturelib.course.sets.problem_set import Exercise

HEADER = "exercise", "student", "version", "note", "out of", "mark", "comment", "marker"


def version_of(entry: Entry, exercise: Exercise) -> str:
    """A name for the answer that a mark is for, even where there is no notebook."""
    if score := entry.result.scores.get(exercise.name):
        return score.version
    return digest("v", sorted(file.digest for file in entry.files)) if entry.files else "none"


class Marks(Sheet):
    """The rows of a marks file, checked against the exercises.

    `worth` holds the points that each exercise has had: what runs have put under "out of".
    """

    def __init__(
        self,
        path: Path,
        exercises: Sequence[Exercise],
        worth: Mapping[str, Sequence[float]],
        header: Sequence[str] = HEADER,
    ) -> None:
        super().__init__(path, header, ["exercise", "student", "mark"])
        names = {letters(e.number): e for e in exercises} | {
            letters(e.name): e for e in exercises
        }
        self.exercise: dict[int, Exercise] = {}
        self._rows: dict[tuple[str, str], list[int]] = {}
        self._unused: dict[int, str] = {}
        self.warnings: list[str] = []
        for row in self.table.rows:
            name, student = self.get(row, "exercise"), self.get(row, "student")
            why = f"this set has no exercise “{name}”"
            if exercise := names.get(letters(name)):
                self.exercise[row] = exercise
                self.rows(student, exercise).append(row)
                why = f"there is no submission “{student}”"
            if (
                self.get(row, "mark")
                or self.get(row, "comment")
                or not self.get(row, "version")
            ):
                self._unused[row] = why
        self.worth = {e.name: {e.points, *worth.get(e.name, ())} for e in exercises}
        for name in self.worth.keys() - worth.keys():  # no run has noted them: take the usual
            stated = [self._out_of(row) for row, e in self.exercise.items() if e.name == name]
            self.worth[name].update(statistics.multimode(stated)[:1])
        for row in self.exercise:
            self._check(row)

    def rows(self, student: str, exercise: Exercise) -> list[int]:
        """The rows for a student's answer to an exercise, in any version."""
        return self._rows.setdefault((plain_id(student), exercise.name), [])

    def current(self, student: str, exercise: Exercise, version: str) -> list[int]:
        """Those for one version."""
        rows = self.rows(student, exercise)
        return [row for row in rows if self.get(row, "version").lower() == version.lower()]

    def add(self, student: str, exercise: Exercise, cells: Mapping[str, str]) -> int:
        """Add a row, and return its number."""
        row = self.put(None, {"exercise": exercise.name, "student": student, **cells})
        self.exercise[row] = exercise
        self.rows(student, exercise).append(row)
        if cells.get("mark"):
            self._unused[row] = f"there is no submission “{student}”"
        return row

    def state(self, rows: Sequence[int]) -> str:
        """A name for what these rows say, by which a marker shows what they had seen."""
        said = [
            (number(self.get(row, "mark")), self.get(row, "comment").split()) for row in rows
        ]
        said = [(points, comment) for points, comment in said if points is not None or comment]
        return digest("v", said) if said else ""

    def describe(self, rows: Sequence[int]) -> str:
        """Say who gave which mark."""
        return " and ".join(
            f"{self.get(row, 'mark')} ({self.get(row, 'marker') or f'row {row}'})"
            for row in rows
        )

    def apply(self, entry: Entry, exercise: Exercise, rescales: bool) -> Score | None:
        """Put the marks on an entry's score. Add a row for an answer that still needs one."""
        score, version = entry.result.scores.get(exercise.name), version_of(entry, exercise)
        rows = self.claim(entry, exercise)
        for row in rows:
            # A row added by hand is for the answer as it is now, and must not outlive it.
            if self.get(row, "version").lower() in ("", version, score and score.old_version):
                self.rows(self.get(row, "student"), exercise).remove(row)
                self.rows(entry.label, exercise).append(row)
                self.put(row, {"student": entry.label, "version": version})
            if not (self.get(row, "mark") and self.get(row, "out of")):
                self.put(row, {"out of": f"{exercise.points:g}"})
        current = self.current(entry.label, exercise, version)
        marked = [row for row in rows if self.get(row, "mark")]
        given = {
            row: self._points(row)
            for row in marked
            if row in current and (self._out_of(row) == exercise.points or rescales)
        }
        comment = "\n\n".join(
            dict.fromkeys(filter(None, (self.get(r, "comment") for r in current)))
        )
        base = replace(score or Score(None, "to mark", version=version), comment=comment)
        base = replace(base, seen=self.state(current))
        if len(set(given.values())) == 1:
            return replace(base, points=max(given.values()), verdict="marked")
        if given:
            remark = f"the marks are {self.describe(list(given))}"
            self.warnings.append(f"{entry.label}, {exercise.name}: markers disagree: {remark}")
            return replace(base, points=None, verdict="markers disagree", remark=remark)
        if marked:
            remark = f"changed since you marked it in row {marked[-1]}"
            if marked[-1] in current:
                remark = (
                    f"marked out of {self._out_of(marked[-1]):g}, now {exercise.points:g}: "
                    f"give --edited {exercise.name}=rescale or =regrade"
                )
            verdict = "to mark" if exercise.written else "to review"
            base = replace(base, points=None, verdict=verdict, remark=remark)
        if score and base.points is None and not current:
            cells = {"version": version, "note": base.remark, "out of": f"{exercise.points:g}"}
            self.add(entry.label, exercise, cells)
        return base if entry.files and entry.result.trouble != "several notebooks" else None

    def claim(self, entry: Entry, exercise: Exercise) -> list[int]:
        """The rows about an entry's answer, which are then not reported as unused."""
        rows = {row for name in entry.names for row in self.rows(name, exercise)}
        if score := entry.result.scores.get(exercise.name):
            # Format 1 named some submissions after the start of their file's name.
            parts = entry.label.split("_")
            for name in ("_".join(parts[:n]) for n in range(2, len(parts))):
                rows.update(self.current(name, exercise, score.old_version or "-"))
        for row in rows:
            self._unused.pop(row, None)
        return sorted(rows)

    def unused(self) -> list[str]:
        """Describe the marks that nothing claimed."""
        return [
            f"{self.path}, row {row} is not used: {why}" for row, why in self._unused.items()
        ]

    def _out_of(self, row: int) -> float:
        return number(self.get(row, "out of")) or self.exercise[row].points

    def _points(self, row: int) -> float:
        points, worth = number(self.get(row, "mark")) or 0, self.exercise[row].points
        return round(points * worth / self._out_of(row), 5) if points else 0.0

    def _check(self, row: int) -> None:
        where = f"{self.path}, row {row}"
        text, comment = self.get(row, "mark"), self.get(row, "comment")
        points = number(text)
        if text and (points is None or points > self._out_of(row)):
            raise CourseError(
                f"{where}: the mark “{text}” is not a number from 0 to {self._out_of(row):g}"
            )
        if self.table.delimiter == "," and text.isdigit() and comment.isdigit():
            raise CourseError(
                f"{where}: a comma splits “{text},{comment}” into a mark and a comment. "
                f"Write {text}.{comment}, or put words in the comment"
            )
        for column in () if text else ("version", "note", "out of", "comment", "marker"):
            found = number(self.get(row, column))
            expected = self.worth[self.exercise[row].name] if self.get(row, "version") else ()
            if found is not None and not (column == "out of" and found in expected):
                raise CourseError(
                    f"{where} has no mark, but has {self.get(row, column)} under “{column}”. "
                    "Move that number under “mark”, or delete it"
                )

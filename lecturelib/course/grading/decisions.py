"""The file in which the instructor settles, one line each, what the grader will not guess."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.intake.table import Sheet, number, plain_id

HEADER = "submission", "student", "grade", "days late", "extension", "question"


@dataclass(frozen=True)
class Decision:
    """What has been decided about a submission. `where` is the row, for messages."""

    student: str = ""
    grade: str = ""
    days_late: float | None = None
    extension: float = 0
    where: str = ""


class Decisions:
    """The rows of ``decisions.csv``. The grader adds one for each question that it has.

    What was decided about a notebook does not hold for one that has just `replaced` it.
    """

    def __init__(self, path: Path, replaced: Iterable[Submission] = ()) -> None:
        self._sheet = Sheet(path, HEADER, ["submission"])
        self._rows: dict[str, list[int]] = {}
        self._used: set[int] = set()
        for row in self._sheet.table.rows:
            self._rows.setdefault(plain_id(self._sheet.get(row, "submission")), []).append(row)
        self._lapsed: list[str] = []
        for submission in replaced:
            # A plain name such as hw1.ipynb may now be another student's.
            columns = ["grade", "days late"] + ["student"] * (not submission.lms)
            for row in self._rows.get(plain_id(submission.label), []):
                for column in columns:
                    if text := self._sheet.get(row, column):
                        self._sheet.put(row, {column: ""})
                        self._lapsed.append(
                            f"{path}, row {row}: “{text}” under {column} is erased, because "
                            f"{submission.label} has a new notebook"
                        )

    def about(self, *names: str) -> Decision:
        """Gather the rows that have any of these names under ``submission``."""
        rows = sorted({row for name in names for row in self._rows.get(plain_id(name), [])})
        self._used.update(rows)
        where = f"{self._sheet.path}, row {' and '.join(map(str, rows))}"
        cells = {}
        for column in HEADER[1:-1]:
            texts = {self._sheet.get(row, column) for row in rows} - {""}
            if len(texts) > 1:
                raise CourseError(f"{where}: they differ under {column}. Keep one")
            cells[column] = text = "".join(texts)
            if text and column in ("days late", "extension") and number(text) is None:
                raise CourseError(f"{where}: “{text}” under {column} is not a number of days")
        grade = cells["grade"]
        grade = grade.lower() if grade.lower() in ("yes", "no") else grade
        days, extension = number(cells["days late"]), number(cells["extension"])
        return Decision(cells["student"], grade, days, extension or 0, where)

    def ask(self, label: str, question: str) -> None:
        """Put a question beside a submission's name."""
        rows = self._rows.setdefault(plain_id(label), [])
        row = self._sheet.put(rows[0] if rows else None, {"question": question})
        if not rows:
            self._sheet.put(row, {"submission": label})
            rows.append(row)

    def save(self) -> None:
        """Write the new questions."""
        self._sheet.save()

    def warnings(self) -> list[str]:
        """Describe what has lapsed, the rows that nothing was asked `about`, and each no."""
        sheet, lines, dropped = self._sheet, list(self._lapsed), []
        for row in sheet.table.rows:
            name = sheet.get(row, "submission")
            if row not in self._used and any(sheet.get(row, c) for c in HEADER[1:-1]):
                lines.append(
                    f"{sheet.path}, row {row} is not used: there is no submission “{name}”"
                )
            elif sheet.get(row, "grade").lower() == "no":
                dropped.append(name)
        if dropped:
            lines.append(f"not graded, because {sheet.path} says no: {', '.join(dropped)}")
        return lines

"""The gradebook, and what it tells the instructor: changed totals and identical answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lecturelib.course.grading.intake.roster import Owners, Roster
from lecturelib.course.grading.intake.submissions import File, Submission
from lecturelib.course.grading.intake.table import number, read_table
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.sets.problem_set import ProblemSet

Rows = Iterator[Sequence[object]]
Totals = dict[str, tuple[float | None, bool]]
"""Each student's last total, and whether it still stands. One may be withdrawn for a while."""


@dataclass
class Entry:
    """The work of one student or team, or its absence. `page` names its feedback file.

    It has no total while `hold` says what is undecided, and `question` is asked about that.
    """

    label: str
    students: Owners = ()
    submissions: list[Submission] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    result: Result = field(default_factory=lambda: Result(trouble="missing"))
    page: str = ""
    unmatched: bool = False
    hold: str = ""
    question: str = ""
    late: str = ""
    deduction: float = 0

    @property
    def names(self) -> list[str]:
        """What the instructor's files may call it."""
        own = [student.label for student in self.students] if len(self.students) == 1 else []
        return [self.label, *(submission.label for submission in self.submissions), *own]

    @property
    def authors(self) -> str:
        """Its authors' names, as far as they are known."""
        return (
            ", ".join(student.name for student in self.students if student.name) or self.label
        )

    def points(self, problems: ProblemSet) -> list[float | None]:
        """The points for each exercise, with None for any that is not settled."""
        scores = self.result.scores
        return [scores[e.name].points if e.name in scores else None for e in problems.exercises]

    def earned(self, problems: ProblemSet) -> float | None:
        """The sum, once everything is settled. A partial sum would pass for a grade."""
        settled = [points for points in self.points(problems) if points is not None]
        complete = len(settled) == len(problems.exercises) and not self.hold
        return float(sum(settled)) if complete else None

    def total(self, problems: ProblemSet) -> float | None:
        """That sum, less any penalty for lateness."""
        earned = self.earned(problems)
        return None if earned is None else round(max(earned - self.deduction, 0.0), 5)

    def status(self, problems: ProblemSet) -> str:
        """What the instructor has to do next about this work, if anything."""
        complete = self.total(problems) is not None
        if self.hold:
            return self.hold
        if self.result.trouble and not complete:
            return self.result.trouble
        if self.unmatched:
            return "not on roster"
        verdicts = {score.verdict for score in self.result.scores.values()}
        urgent = [
            verdict for verdict in ("markers disagree", "to review") if verdict in verdicts
        ]
        return urgent[0] if urgent else "graded" if complete else "to mark"


def gradebook(entries: Sequence[Entry], problems: ProblemSet, roster: Roster | None) -> Rows:
    """The rows of ``grades.csv``: one for each student, so several for a team."""
    identity = roster.identity if roster else []
    penalties = any(entry.deduction for entry in entries)
    yield [
        *(roster.table.header[i] for i in identity if roster),
        "submission" if roster else "student",
        *(exercise.name for exercise in problems.exercises),
        *["late penalty"] * penalties,
        *("total", "out of", "status", "notes", "file", "feedback"),
    ]
    for entry in entries:
        result = entry.result
        remarks = [f"{name}: {s.remark}" for name, s in result.scores.items() if s.remark]
        notes = "; ".join(filter(None, [entry.late, *result.remarks, *remarks]))
        for row in [student.row for student in entry.students] or [()]:
            yield [
                *(row[i] if row else "" for i in identity),
                entry.label,
                *entry.points(problems),
                *[entry.deduction] * penalties,
                *(entry.total(problems), problems.points, entry.status(problems)),
                *(notes, result.file, f"feedback/{entry.page}"),
            ]


def read_gradebook(path: Path) -> list[tuple[str, float | None, str]]:
    """Each row's submission, total and file, from a ``grades.csv`` that we wrote."""
    if not path.exists():
        return []
    table = read_table(path, lambda table: "feedback" in table.header, "feedback")
    label = (table.columns("submission") or [0])[0]
    return [(row[label], number(row[-6]), row[-2]) for row in table.rows.values()]


def changes(
    entries: Sequence[Entry], problems: ProblemSet, known: Totals
) -> tuple[list[str], Totals]:
    """Describe how the totals differ from those `known`, and bring those up to date."""
    changed, gained, lost = [], [], []
    totals: Totals = {}
    for entry in entries:
        total = entry.total(problems)
        people = {s.label: s.name or s.label for s in entry.students}
        for key, name in (people or {entry.label: entry.label}).items():
            was, stands = known.get(key) or known.get(entry.label) or (None, False)
            totals[key] = (was, False) if total is None else (total, True)
            if total is None:
                lost += [f"{name}: {was:g} → no total"] if stands else []
            elif was is None:
                gained.append(f"{name}: no total → {total:g}")
            elif was != total:
                changed.append(f"{name}: {was:g} → {total:g}")
    gone = known.keys() - totals.keys() - {entry.label for entry in entries}
    lost += [f"{key}: {known[key][0]:g} → no total" for key in sorted(gone) if known[key][1]]
    changed += lost if len(lost) <= 10 else [f"{len(lost)} totals are withdrawn for now"]
    return changed + (gained if len(gained) <= 10 else [f"{len(gained)} new totals"]), totals


def identical(entries: Sequence[Entry], problems: ProblemSet) -> list[list[object]]:
    """For each answer of some length that several submissions share: where, and whose."""
    rows: list[list[object]] = []
    for exercise in problems.exercises:
        groups: dict[str, list[str]] = {}
        for entry in entries:
            score = entry.result.scores.get(exercise.name)
            if score and score.same and not score.trivial:
                groups.setdefault(score.same, []).append(entry.label)
        rows += [[exercise.name, len(g), " + ".join(g)] for g in groups.values() if len(g) > 1]
    return rows

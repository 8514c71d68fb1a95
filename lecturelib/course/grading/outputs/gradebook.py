"""The gradebook, and what it tells the instructor: changed totals and identical answers."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.roster import Roster
from lecturelib.course.grading.record import Record
from lecturelib.course.sets.problem_set import ProblemSet

Rows = Iterator[Sequence[object]]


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
        for row in [student.row for student in entry.students] or [()]:
            yield [
                *(row[i] if row else "" for i in identity),
                entry.label,
                *entry.points(problems),
                *[entry.deduction] * penalties,
                *(entry.total(problems), problems.points, entry.status(problems)),
                *(_notes(entry), entry.result.file, f"feedback/{entry.page}"),
            ]


def _notes(entry: Entry) -> str:
    causes: dict[str, list[str]] = {}
    for name, score in entry.result.scores.items():
        if score.remark:
            causes.setdefault(score.remark, []).append(name)
    remarks = [f"{', '.join(names)}: {cause}" for cause, names in causes.items()]
    trouble = entry.result.trouble if entry.files else ""
    notes = entry.question, entry.late, trouble, *entry.result.remarks, *remarks
    return "; ".join(note.rstrip(".") for note in notes if note)


def record_totals(record: Record, entries: Sequence[Entry], problems: ProblemSet) -> list[str]:
    """Add the totals that have changed to the record, and describe the changes."""
    now: dict[str, float | None] = {}
    known: dict[str, float | None] = {}
    last: dict[str, float] = {}  # a total may be withdrawn for a while
    for item in record.all("totals"):
        known |= item["totals"]
        last |= {key: total for key, total in item["totals"].items() if total is not None}
    changed, gained, lost = [], [], []
    namesakes = Counter(student.name for entry in entries for student in entry.students)
    for entry in entries:
        people = {
            s.label: f"{s.name} ({s.label})" if s.name and namesakes[s.name] > 1 else s.name
            for s in entry.students
        }
        for key, name in (people or {entry.label: ""}).items():
            now[key] = total = entry.total(problems)
            was = next((last[k] for k in (key, *entry.labels) if k in last), None)
            if total is None:
                lost += (
                    [f"{name or key}: {was:g} → no total"] if known.get(key) is not None else []
                )
            elif was is None:
                gained.append(f"{name or key}: no total → {total:g}")
            elif was != total:
                changed.append(f"{name or key}: {was:g} → {total:g}")
    labels = {label for entry in entries for label in entry.labels}
    for key in sorted(known.keys() - now.keys()):
        now[key] = None
        if known[key] is not None and key not in labels:
            lost.append(f"{key}: {known[key]:g} → no total")
    if new := {key: total for key, total in now.items() if total != known.get(key)}:
        record.add("totals", totals=new)
    changed, gained, lost = ([*dict.fromkeys(lines)] for lines in (changed, gained, lost))
    changed += lost if len(lost) <= 10 else [f"{len(lost)} totals are withdrawn for now"]
    return changed + (gained if len(gained) <= 10 else [f"{len(gained)} new totals"])


def identical(entries: Sequence[Entry], problems: ProblemSet) -> list[list[object]]:
    """The notebooks, and the answers of some length, that several submissions share."""
    groups: dict[tuple[str, str], list[str]] = {}
    for entry in entries:
        for file in entry.files:
            if file.name == entry.result.file:
                groups.setdefault(("the whole notebook", file.digest), []).append(entry.label)
    for exercise in problems.exercises:
        for entry in entries:
            score = entry.result.scores.get(exercise.name)
            if score and score.same and not score.trivial:
                groups.setdefault((exercise.name, score.same), []).append(entry.label)
    return [[what, len(g), " + ".join(g)] for (what, _), g in groups.items() if len(g) > 1]

"""Turn submissions into lines of the gradebook: whose each is, and whether it is on time."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.decisions import Decision, Decisions
from lecturelib.course.grading.intake.lateness import Penalty, delay, is_final
from lecturelib.course.grading.intake.roster import Owners, Roster
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.intake.table import plain_id
from lecturelib.course.grading.kept import Kept
from lecturelib.course.grading.outputs.gradebook import Entry


def enrol(
    kept: Kept, roster: Roster | None, decisions: Decisions, penalty: Penalty, points: float
) -> list[Entry]:
    """One entry for each piece of work and each missing student, in the roster's order."""
    submissions = kept.submissions(lambda label: decisions.about(label).grade)
    entries = _credit(
        [s for s in submissions if decisions.about(s.label).grade != "no"], roster, decisions
    )
    works = Counter(student for entry in entries for student in entry.students)
    for entry in entries:
        decision = decisions.about(*entry.names, *_other_names(entry, roster))
        status = _status(entry, roster)
        _choose_notebook(entry, decision, kept)
        _charge(entry, decision, status, penalty, points)
        if entry.deduction and decision.grade in kept.downloads and decision.days_late is None:
            _ask_how_late(entry)  # the worksheet gives the time of the last version only
        if twice := [student for student in entry.students if works[student] > 1]:
            entry.hold = "two submissions"
            entry.question = (
                f"{twice[0].name or twice[0].label} is in another submission too. Write no "
                "under grade for one, or list its authors under student"
            )
        elif status and not is_final(status) and not decision.grade:
            entry.hold = "draft"
            entry.question = (
                f"Moodle's worksheet says “{status.partition(' - ')[0]}”. Download the "
                "worksheet again, or write yes or no under grade"
            )
    if roster:
        entries += [Entry(s.label, (s,)) for s in roster.students if s not in works]
        places = {student: n for n, student in enumerate(roster.students)}
        entries.sort(
            key=lambda e: min(map(places.__getitem__, e.students), default=len(places))
        )
    _name_pages(entries)
    return entries


def _credit(
    submissions: Sequence[Submission], roster: Roster | None, decisions: Decisions
) -> list[Entry]:
    """Find the owners, and bring together what the same ones handed in under several names."""
    matches = roster.match(submissions) if roster else [()] * len(submissions)
    entries: dict[object, Entry] = {}
    for submission, owners in zip(submissions, matches, strict=True):
        label, decision = submission.label, decisions.about(submission.label)
        if decision.student and roster:
            owners = _named(decision, roster)
        key = frozenset(owners) or plain_id(decision.student or label)
        entry = entries.setdefault(key, Entry(label, owners))
        entry.submissions.append(submission)
        entry.files += submission.files
        if roster and not owners:
            entry.unmatched = True
            entry.question = "Whose is this? Under student, write an identifier or a whole name"
        elif (
            roster
            and submission.lms == "canvas"
            and len(owners) == 1
            and not (decision.student or roster.called(submission.name))
        ):
            entry.question = (
                f"Only {owners[0].name} is credited. If this is a team's, list all its "
                "members under student, with + between them"
            )
    return list(entries.values())


def _named(decision: Decision, roster: Roster) -> Owners:
    owners: Owners = ()
    for name in re.split(r";|\+(?![^\s+]*@)|\s\+", decision.student):
        found = roster.called(name.strip())
        if len(found) > 1 or not (found := found or roster.team(name)):
            raise CourseError(
                f"{decision.where}: “{name.strip()}” is not exactly one student of the roster. "
                "Write an identifier or a whole name, with + between a team's members"
            )
        owners += found
    return tuple(dict.fromkeys(owners))


def _other_names(entry: Entry, roster: Roster | None) -> list[str]:
    """What an instructor may call the authors when granting an extension."""
    if roster is None:
        return []
    names = [n for s in entry.students for n in (*s.ids, s.name) if roster.called(n) == (s,)]
    return names + [s.team for s in entry.students if roster.team(s.team) == entry.students]


def _status(entry: Entry, roster: Roster | None) -> str:
    column = roster.column("status") if roster else None
    statuses = [student.row[column] for student in entry.students if column is not None]
    return max(statuses, key=is_final, default="")  # of several authors, one has handed it in


def _choose_notebook(entry: Entry, decision: Decision, kept: Kept) -> None:
    wanted = decision.grade
    if wanted in ("", "yes") or wanted in kept.downloads:
        return
    chosen = [file for file in entry.files if f"/{file.name}".endswith(f"/{wanted}")]
    if len(chosen) != 1:
        raise CourseError(
            f"{decision.where}: under grade, write yes or no beside a submission's own name, "
            f"the name of a download, or one of {', '.join(file.name for file in entry.files)}"
        )
    entry.files = chosen + [f for f in entry.files if not re.search(r"\.ipynb|\.json$", f.name)]


def _charge(
    entry: Entry, decision: Decision, status: str, penalty: Penalty, points: float
) -> None:
    text, days = delay(status)
    if decision.days_late is not None:
        text, days = _days(decision.days_late), decision.days_late
    elif not days and any(submission.late for submission in entry.submissions):
        days = 1  # Canvas does not say by how much, and a single penalty does not ask
        if penalty.amount and (penalty.daily or decision.extension):
            _ask_how_late(entry)
            return
    if days:
        entry.late = f"{text} late".strip()
        if decision.extension:
            entry.late += f", with an extension of {_days(decision.extension)}"
        entry.deduction = penalty.deduction(days - decision.extension, points)


def _ask_how_late(entry: Entry) -> None:
    entry.late, entry.hold, entry.deduction = "late", "late", 0
    entry.question = "How late is this? Write a number under days late"


def _days(days: float) -> str:
    return f"{days:g} day" + "s" * (days != 1)


def _name_pages(entries: Sequence[Entry]) -> None:
    taken = set()
    for entry in entries:
        stem = re.sub(r"[^\w-]+", "-", entry.label).strip("-")[:60] or "student"
        names = (f"{stem}-{n}.html" if n > 1 else f"{stem}.html" for n in itertools.count(1))
        entry.page = next(name for name in names if name.casefold() not in taken)
        taken.add(entry.page.casefold())

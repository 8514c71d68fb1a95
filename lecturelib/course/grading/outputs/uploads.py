"""The files that take totals and feedback back into Moodle or Canvas.

They replace only what an earlier upload put there. Nobody tells us which uploads were imported,
so a grade counts as ours if it is one that we offered since it was last seen to change.
"""

import html
import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.files import drafting
from lecturelib.course.grading.intake.lateness import readable_date
from lecturelib.course.grading.intake.roster import Roster, Student
from lecturelib.course.grading.intake.table import number, read_table, write_table
from lecturelib.course.sets.markup import markdown_parser, tex
from lecturelib.course.sets.problem_set import ProblemSet

Sent = dict[str, dict[str, Any]]
"""The `grade` and the `comment` that an upload offers, by the student's number."""

_MARKDOWN = markdown_parser(tex)
_N = r"(\d+(?:\.\d+)?)"
_TOTAL = re.compile(rf"Total: {_N} out of {_N}\.")
_POINTS = re.compile(
    rf"^({_TOTAL.pattern}|Handed in .* penalty of {_N}\.|\w+ \d\w*: .+?: {_N} / {_N}\.)\s*"
)


@dataclass
class Plan:
    """What to upload. `pages` maps each name in ``feedback.zip`` to a feedback page."""

    rows: list[list[object]] = field(default_factory=list)
    pages: dict[str, str] = field(default_factory=dict)
    sent: Sent = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def ready(self) -> int:
        """How many students ``upload.csv`` has."""
        return len(self.sent)

    def write(self, out: Path) -> None:
        """Write the files, once the feedback pages are in `out`."""
        for name in "upload.csv", "feedback.zip":
            (out / name).unlink(missing_ok=True)
        if self.rows:  # some versions of Canvas refuse a byte-order mark
            write_table(out / "upload.csv", self.rows, encoding="utf-8")
        if self.pages:
            with drafting(out / "feedback.zip") as draft, zipfile.ZipFile(draft, "w") as zip_:
                for name, page in self.pages.items():
                    zip_.write(out / "feedback" / page, name, zipfile.ZIP_DEFLATED)


@dataclass
class _Held:
    """What Moodle or Canvas holds for a student, and what we have offered it."""

    grade: str | None = None
    comment: str = ""
    is_ours: bool = False
    grades: list[float] = field(default_factory=list)
    comments: set[str] = field(default_factory=set)

    def see(self, grade: str, comment: str, maximum: float) -> None:
        if (grade, comment) == (self.grade, self.comment):
            return
        # Our comment says which grade came with it. In a first roster, nothing else can.
        stated = [float(a) / (float(b) or 1) * maximum for a, b in _TOTAL.findall(comment)[-1:]]
        kept = [number(self.grade or "") or 0] * self.is_ours
        ours = self.grades + (stated if self.grade is None else kept)
        self.is_ours = any(_is(grade, g) for g in ours) and all(_is(grade, g) for g in stated)
        self.grade, self.comment, self.grades = grade, comment, self.grades[-1:]

    def has_outdated(self, comment: str) -> bool:
        """Whether it has an older comment of ours. One that a teacher has edited is theirs."""
        there, new = _keys(_paragraphs(self.comment)), _keys(_paragraphs(_plain(comment)))
        offers = [_keys(_paragraphs(_plain(offer))) for offer in self.comments | {comment}]
        totals = _TOTAL.findall(self.comment)[-1:] + _TOTAL.findall(comment)[:1]
        intact = set().union(*(offer for offer in offers if offer <= there))
        return len(set(totals)) > 1 or intact not in (set(), new)

    def beside(self, comment: str) -> str:
        """What teachers have typed, as HTML, and then our comment."""
        ours = {k for c in self.comments | {comment} for k in _keys(_remarks(_plain(c)))}
        typed = [text for text in _remarks(self.comment) if not _keys([text]) <= ours]
        return "".join(f"<p>{html.escape(text)}</p>" for text in typed) + comment


def plan_uploads(
    entries: Sequence[Entry],
    problems: ProblemSet,
    roster: Roster | None,
    history: Sequence[Roster | Sent],
) -> Plan:
    """Plan the upload of the totals. `history` has every roster and earlier `Plan.sent`."""
    plan = Plan()
    if roster is None or not roster.lms:
        return plan
    held, offered = _replay(history, roster.lms, problems.title)
    _, maximum = roster.assignment(problems.title)
    has_comments = roster.column("comments") is not None
    system, by_team = roster.lms.title(), any(student.team for student in roster.students)
    for entry in entries:
        if not entry.students or (total := entry.total(problems)) is None:
            continue
        comment = _summary(entry, problems) if has_comments else ""
        grade = round(total * maximum / (problems.points or 1), 5) if maximum else total
        agreed = []
        for student in entry.students:
            there = held[student.lms_id]
            is_there = _is(there.grade or "", grade)
            if not is_there and (obstacle := _obstacle(there, student, roster)):
                plan.warnings.append(
                    f"{student.name} ({student.label}) is left out of the uploads: {obstacle} "
                    f"in {system}. To give {grade:g}, enter it there by hand"
                )
                continue
            agreed.append(student)
            if not is_there or there.has_outdated(comment):
                plan.sent[student.lms_id] = {"grade": grade, "comment": comment}
        if roster.lms == "moodle" and agreed:
            _add_page(plan, entry, agreed, by_team)
    if roster.lms == "moodle":
        _moodle(plan, roster, held)
    else:
        _canvas(plan, roster, problems, offered)
    return plan


def sent_in(path: Path, roster: Roster) -> Sent:
    """What the ``upload.csv`` of an older release offered."""
    table = read_table(path, lambda table: len(table.header) > 2, "a grade")
    old = Roster(table, roster.lms, [])
    (column, *_), sent = table.columns("id", "identifier", "identifiant"), {}
    for row in table.rows.values():
        who = re.sub(r"\D", "", row[column])
        comment = row[-1] if old.column("comments") else ""
        if who and (grade := number(row[old.column("grade") or -1])) is not None:
            ours = "".join(comment.rpartition("<p>Total: ")[1:])  # a teacher's text came first
            sent[who] = {"grade": grade, "comment": ours}
    return sent


def _replay(
    history: Sequence[Roster | Sent], lms: str, title: str
) -> tuple[dict[str, _Held], set[str]]:
    """What is held for each student, and whose grades were offered since the last roster."""
    held: dict[str, _Held] = defaultdict(_Held)
    offered: set[str] = set()
    for event in history:
        if not isinstance(event, Roster):
            offered |= event.keys()
            for who, offer in event.items():
                held[who].grades.append(offer["grade"])
                held[who].comments.add(offer["comment"])
        elif event.lms == lms:
            offered = set()
            column, maximum = event.assignment(title)
            if column is not None:
                for s in event.students:
                    held[s.lms_id].see(s.row[column], event.cell(s, "comments"), maximum)
    return held, offered


def _is(cell: str, grade: float) -> bool:
    """Whether a roster's cell shows this grade. Both systems round it to two decimals."""
    return (shown := number(cell)) is not None and abs(shown - grade) < 0.0055


def _obstacle(there: _Held, student: Student, roster: Roster) -> str:
    if roster.cell(student, "open").casefold() in ("no", "non"):
        return "the grade is locked"
    if not there.grade or there.is_ours:
        return ""
    return "the work is excused" if there.grade == "EX" else f"a teacher gave {there.grade}"


def _canvas(plan: Plan, roster: Roster, problems: ProblemSet, offered: set[str]) -> None:
    """The totals alone: Canvas would make an assignment of every other column."""
    table, title = roster.table, problems.title
    kept = [i for i in roster.identity if i <= table.columns("section")[0]]
    kept = [i for i in kept if i not in table.columns("group", "team")]
    column, maximum = roster.assignment(title)
    heading = title if column is None else table.header[column]
    plan.rows.append([*(table.header[i] for i in kept), heading])
    if column is None:  # in an existing assignment, this row would replace the teacher's points
        plan.rows.append(["Points Possible", *[""] * (len(kept) - 1), problems.points])
        plan.warnings.append(
            f"the roster has no one assignment called “{title}”, so import upload.csv only "
            "as a new one. To use an existing one, give its column that name in the roster, "
            "keep the number in brackets, and run this again"
        )
    elif not maximum:
        plan.warnings.append(f"the roster has no points for “{title}”, so nothing is scaled")
    for s in roster.students:
        if offer := plan.sent.get(s.lms_id):
            plan.rows.append([*(s.row[i] for i in kept), offer["grade"]])
    if again := offered & plan.sent.keys():
        plan.warnings.append(
            f"{len(again)} rows of upload.csv were in an earlier one. If that was imported, "
            "export the gradebook again and give it as --roster before you import this one. "
            "Otherwise Canvas undoes any correction made there since"
        )


def _moodle(plan: Plan, roster: Roster, held: dict[str, _Held]) -> None:
    columns = [*roster.identity, *map(roster.column, ("modified", "grade", "comments"))]
    header = [roster.table.header[i] for i in columns if i is not None]
    plan.rows.append([*header])
    for s in roster.students:
        if offer := plan.sent.get(s.lms_id):
            # PHP takes \" for a quote that does not end the cell. Escaped HTML has none.
            who = [s.row[i].replace("\\", "") for i in roster.identity]
            date, comment = roster.cell(s, "modified"), held[s.lms_id].beside(offer["comment"])
            plan.rows.append(
                [*who, readable_date(date), offer["grade"], comment][: len(header)]
            )
    if zeros := sum(offer["grade"] == 0 for offer in plan.sent.values()):
        plan.warnings.append(
            f"some versions of Moodle skip a grade of 0, and upload.csv has {zeros}. Type any "
            "that Moodle's preview does not list"
        )


def _add_page(plan: Plan, entry: Entry, agreed: list[Student], by_team: bool) -> None:
    recipients = {student.lms_id: student.name for student in agreed}
    if by_team:
        # Moodle then takes the number for a group's or a participant's, depending on its
        # version. The number in its own download is the one that it means.
        own = {
            s.numbers[0]: s.name for s in entry.submissions if s.lms == "moodle" and s.numbers
        }
        recipients = own if len(agreed) == len(entry.students) else {}
    if not recipients:
        plan.warnings.append(
            f"feedback.zip cannot reach just {', '.join(s.name or s.label for s in agreed)}: "
            f"attach feedback/{entry.page} by hand"
        )
    for identifier, name in recipients.items():
        # The importer splits the name at underscores, and skips hidden files.
        name = " ".join(re.findall(r"[^\W_]+", name)) or "Participant"
        plan.pages[f"{name}_{identifier}_assignsubmission_file_feedback.html"] = entry.page


def _summary(entry: Entry, problems: ProblemSet) -> str:
    """The points and comments as HTML, which is how Moodle stores a comment."""
    lines = [f"Total: {entry.total(problems):g} out of {problems.points:g}."]
    if entry.deduction:
        lines.append(f"Handed in {entry.late}: a penalty of {entry.deduction:g}.")
    for e in problems.exercises:
        score = entry.result.scores[e.name]
        lines.append(f"{e.label}: {score.points:g} / {e.points:g}. {score.comment}")
    # Moodle's editor keeps a line break between tags, and drops one within a paragraph.
    return re.sub(r"(?<!>)\n|\n(?!<)", " ", "".join(map(_MARKDOWN.render, lines))).strip()


def _plain(comment: str) -> str:
    """A comment as Moodle's worksheet shows it."""
    return re.sub(r"<[^>]*>", "", re.sub(r"</p>|\n", "   ", comment))


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\s{3,}", html.unescape(text).strip())


def _remarks(text: str) -> list[str]:
    """The paragraphs, without the points that we put at the start of ours."""
    return list(filter(None, (_POINTS.sub("", paragraph) for paragraph in _paragraphs(text))))


def _keys(paragraphs: list[str]) -> set[str]:
    """They are compared without spacing, or the Markdown that older releases left in."""
    return {re.sub(r"[\s*_`\\]", "", paragraph) for paragraph in paragraphs} - {""}

"""The class list, and which submission belongs to whom.

A submission is credited only on an identifier, or on a whole name that is unique. Anything else
waits for the instructor, because a guess could put a grade on the wrong person.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.intake.table import (
    Table,
    letters,
    number,
    plain_id,
    read_table,
    words,
)

IDS = (
    *("id", "student id", "student number", "id number", "identifier", "user id", "username"),
    *("login", "sis user id", "sis login id", "integration id", "email", "email address"),
    *("identifiant", "numéro étudiant", "numéro d'identification", "adresse de courriel"),
    "nom d'utilisateur",
)
NAMES = (
    *("name", "full name", "student", "student name", "first name", "last name", "surname"),
    *("given name", "family name", "nom", "prénom", "nom complet", "nom de famille"),
)
TEAMS = "group", "team", "groupe", "équipe"
_KNOWN = *IDS, *NAMES, *TEAMS, "section", "root account"
WORKSHEET = {
    "status": ("status", "statut"),
    "grade": ("grade", "note"),
    "maximum": ("maximum grade", "note maximale"),
    "open": ("grade can be changed", "la note peut être modifiée"),
    "submitted": ("last modified (submission)", "dernière modification (travail remis)"),
    "modified": ("last modified (grade)", "dernière modification (note)"),
    "comments": ("feedback comments", "feedback par commentaires"),
}
"""The headings of Moodle's grading worksheet, in the languages that are read."""

GENERIC = re.compile(
    r"(hw|homework|assignment|lab|set|solutions?|answers?|submission|notebook|untitled|final"
    r"|copy|of|my|new|v|submissions|problem|exercises?|week|version)\d*"
)
"""Words in the name of a file that are nobody's name."""

_PARTICIPANT = re.compile(r"participant\s*\d+", re.I)
# A long number, a username, an address or a name, and not a mark, a date or "Group 1".
_PERSONAL = re.compile(r"#?\d{5,}|(?=.*[^\W\d])[^\s:]{5,}|\D{5,}")


@dataclass(frozen=True)
class Student:
    """A row of the roster. `lms_id` is as in the names of that system's downloads."""

    row: tuple[str, ...]
    ids: tuple[str, ...]
    name: str
    lms_id: str = ""
    team: str = ""

    @property
    def label(self) -> str:
        """What the marks file calls this student if there is no submission."""
        return self.ids[0] if self.ids else self.name

    @cached_property
    def spellings(self) -> list[list[str]]:
        """The words of the whole name, with the family name first or last."""
        name = words(self.name)
        return [name[i:] + name[:i] for i in range(len(name))]


Owners = tuple[Student, ...]


@dataclass(frozen=True)
class Roster:
    """A class list: Moodle's grading worksheet, Canvas's gradebook, or any other."""

    table: Table
    lms: str
    students: list[Student]

    @property
    def identity(self) -> list[int]:
        """The columns that say who a student is, which the gradebook repeats."""
        return sorted([*self.table.columns(*_KNOWN), *self._unnamed])

    def column(self, role: str) -> int | None:
        """Where Moodle's worksheet has one of the columns in `WORKSHEET`."""
        found = self.table.columns(*WORKSHEET[role]) if self.lms == "moodle" else []
        return found[0] if found else None

    def cell(self, student: Student, role: str) -> str:
        """A student's text in such a column, if the roster has it."""
        return "" if (column := self.column(role)) is None else student.row[column]

    def assignment(self, title: str) -> tuple[int | None, float]:
        """The column of a set's grades in Moodle or Canvas, and their maximum or else 0."""
        if (column := self.column("grade")) is not None:
            return column, number(self.cell(self.students[0], "maximum")) or 0
        titles = [letters(re.sub(r"\(\d+\)$", "", heading)) for heading in self.table.header]
        if titles.count(letters(title)) != 1:
            return None, 0
        column, rows = titles.index(letters(title)), self.table.rows.values()
        possible = "".join(row[column] for row in rows if "Points Possible" in row)
        return column, number(possible) or 0

    def called(self, text: str) -> Owners:
        """The students whose identifier or whole name is exactly this text."""
        found = self._handles.get(plain_id(text), ()) + self._names.get(letters(text), ())
        return tuple(dict.fromkeys(found))

    def team(self, name: str) -> Owners:
        """The members of the one team of this name."""
        members = self._teams.get(_team_key(name), ())
        return members if len({s.team for s in members}) == 1 else ()

    def match(self, submissions: Sequence[Submission]) -> list[Owners]:
        """Find each submission's student, or its team's members."""
        owners = [self._owners(submission) for submission in submissions]
        # Two accounts in Moodle or Canvas are two people, even if the roster has only one.
        pairs = list(zip(owners, submissions, strict=True))
        accounts = Counter(o for o, *_ in {(o, s.lms, s.numbers) for o, s in pairs if s.lms})
        return [() if s.lms and accounts[o] > 1 else o for o, s in pairs]

    def _owners(self, submission: Submission) -> Owners:
        if submission.lms == "anonymous":
            return ()
        if submission.lms and submission.lms == self.lms:
            return self._account(submission)
        # Another system's numbers may equal unrelated ones on the roster.
        if submission.lms:
            found = self._names.get(letters(submission.name), ())
        else:
            found = self.called(submission.name) or self._mentioned(submission.name)
        return found if len(found) == 1 else () if found else self.team(submission.name)

    def _account(self, submission: Submission) -> Owners:
        name = submission.name
        numbered = [s for n in set(submission.numbers) for s in self._numbers.get(n, ())]
        if self.lms == "moodle":
            # A team's number is its group's, which a participant may have too. So the name
            # must agree, unless marking is anonymous. A site may put a username before it.
            return self.team(name) or tuple(
                s
                for s in numbered
                if letters(name) == "participant"
                or not (s.name or s.team)
                or any(letters(name).endswith("".join(turn)) for turn in s.spellings)
            )
        if namesakes := self._names.get(letters(name)):
            return tuple(s for s in namesakes if s.lms_id == submission.numbers[0])
        # Canvas names a team's work after the team, and numbers it after one member.
        if team := self.team(submission.label) or self.team(name):
            return team if set(team) & set(numbered) else ()
        return tuple(numbered) if len(numbered) == 1 else ()

    def _mentioned(self, text: str) -> Owners:
        """The students whose whole name or identifier is in a name such as ``hw1_s1234``."""
        said = words(text)
        phrases = (" ".join(said[i : i + n]) for i in range(len(said)) for n in range(1, 13))
        found = {s for p in phrases for s in self._phrases.get(p, ())}
        others = {
            s for word in said if not word.isdecimal() for s in self._handles.get(word, ())
        }
        if len(found) == 1 and not others >= found and self._goes_on(text, *found):
            return ()
        return tuple(found | others) if found else ()

    def _goes_on(self, text: str, student: Student) -> bool:
        """Whether a student's name in this text may be only a part of a longer name."""
        own = set(words(student.name))
        for run in re.findall(r"[^\W\d_]+(?:[ _-][^\W\d_]+)*", text):
            more = [word for word in re.split("[ _-]", run) if not set(words(word)) <= own]
            more = [word for word in more if not GENERIC.fullmatch(letters(word))]
            if own <= set(words(run)) and any(
                w.istitle() or letters(w) in self._words for w in more
            ):
                return True
        return False

    def _index(self, keys: Callable[[Student], Iterable[str]]) -> dict[str, Owners]:
        index: dict[str, list[Student]] = {}
        for student in self.students:
            for key in set(keys(student)) - {""}:
                index.setdefault(key, []).append(student)
        return {key: tuple(students) for key, students in index.items()}

    def _identifiers(self, student: Student) -> set[str]:
        # A capitalised word is likely to be a part of a name, which others may have too.
        cells = [student.row[i] for i in self._unnamed if _PERSONAL.fullmatch(student.row[i])]
        cells = [c for c in cells if not (c.isalpha() and (c.istitle() or c.isupper()))]
        own = {*student.ids, *cells}
        short = {i.partition("@")[0].lstrip("#").casefold() for i in own}
        # The address ada@… does not make ada.ipynb hers if there is another Ada.
        return own | {i for i in short if set(self._words.get(i, ())[:2]) <= {student}}

    @cached_property
    def _unnamed(self) -> list[int]:
        """The other columns that tell most students apart, whatever their headings."""
        known, found = self.table.columns(*_KNOWN), []
        ids = {plain_id(i) for student in self.students for i in student.ids}
        for i in range(0 if self.lms else len(self.table.header)):
            cells = [plain_id(s.row[i]) for s in self.students if s.row[i]]
            new = set(filter(_PERSONAL.fullmatch, cells)) - ids  # not a partner's identifier
            if len(set(cells)) == len(cells) and 2 * len(new) > max(len(self.students), 2):
                found.append(i)
        return [i for i in found if i not in known]

    @cached_property
    def _names(self) -> dict[str, Owners]:
        return self._index(lambda student: map("".join, student.spellings))

    @cached_property
    def _words(self) -> dict[str, Owners]:
        return self._index(lambda student: words(student.name))

    @cached_property
    def _teams(self) -> dict[str, Owners]:
        return self._index(lambda student: [_team_key(student.team)])

    @cached_property
    def _numbers(self) -> dict[str, Owners]:
        return self._index(lambda student: [student.lms_id])

    @cached_property
    def _handles(self) -> dict[str, Owners]:
        return self._index(lambda student: map(plain_id, self._identifiers(student)))

    @cached_property
    def _phrases(self) -> dict[str, Owners]:
        def phrases(student: Student) -> Iterable[str]:
            # This leaves out what could be a year, an exercise's number or a part of a name.
            ids = [words(i) for i in self._identifiers(student) if len(i.lstrip("#")) >= 5]
            names = [turn for turn in student.spellings if len(turn) > 1]
            return (p for p in map(" ".join, ids + names) if p not in self._words)

        return self._index(phrases)


def _team_key(name: str) -> str:
    """In a file's name, Moodle writes "A & B" as HTML without the ampersand: "A amp; B"."""
    return letters(re.sub(r"(amp|lt|gt|quot);", "", name))


def read_roster(path: Path) -> Roster:
    """Read a class list."""
    needs = "a column such as id, email, username or name"
    try:
        table = read_table(path, lambda table: bool(table.columns(*IDS, *NAMES)), needs)
    except CourseError as error:
        try:
            table = read_table(path, lambda table: len(table.header) > 5, needs)
        except CourseError:
            raise error from None
        _refuse_foreign_worksheet(table)
        raise
    ids, names, teams = table.columns(*IDS), table.columns(*NAMES), table.columns(*TEAMS)
    rows = {n: row for n, row in table.rows.items() if any(row[i] for i in ids + names)}
    for row, i in itertools.product(rows.values(), ids):  # a spreadsheet's 101.0 is 101
        row[i] = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", row[i])
    lms, column = "", 0
    if (
        table.columns("id")
        and table.columns("section")
        and table.columns("student", "lastname")
    ):
        lms, column = "canvas", table.columns("id")[0]
        rows = {n: row for n, row in rows.items() if row[column]}  # not "Points Possible"
    for i in table.columns("identifier", "identifiant"):
        enrolled = {n: row for n, row in rows.items() if _PARTICIPANT.fullmatch(row[i])}
        if not enrolled:
            continue
        if strangers := [
            n for n in rows if n not in enrolled and any(rows[n][j] for j in names)
        ]:
            raise CourseError(
                f"{path}, row {strangers[0]}: this is Moodle's worksheet, but the identifier "
                "is not like “Participant 123”. Delete the row, or download the worksheet again"
            )
        lms, column, rows = "moodle", i, enrolled  # without a footer such as "Total"
    if not lms:
        _refuse_foreign_worksheet(table)

    students = []
    seen: dict[tuple[str, ...], int] = {}
    for line, row in rows.items():
        own = tuple(row[i] for i in sorted(ids, key=lambda i: i != column) if row[i])
        name = " ".join(row[i] for i in names if row[i])
        if damaged := [i for i in own if re.fullmatch(r"\d[.,]\d+E\+\d+", i, re.I)]:
            raise CourseError(
                f"{path}, row {line}: a spreadsheet has rounded the identifier {damaged[0]}. "
                "Export the roster again, and keep that column as text"
            )
        first = seen.setdefault(tuple(map(plain_id, own or [name])), line)
        if first != line:
            raise CourseError(
                f"{path}: rows {first} and {line} are both “{(own or [name])[0]}”. "
                "Give each student one row, and an identifier of their own"
            )
        team = row[teams[0]] if teams else ""
        students.append(Student(tuple(row), own, name, re.sub(r"\D", "", row[column]), team))
    if not students:
        raise CourseError(f"{path} lists no students")
    roster = Roster(table, lms, students)
    if lms == "moodle":
        _check_worksheet(roster)
    return roster


def _check_worksheet(roster: Roster) -> None:
    maxima = [number(roster.cell(student, "maximum")) for student in roster.students]
    if None in (roster.column("grade"), roster.column("modified")) or not all(maxima):
        raise CourseError(
            f"{roster.table.path} needs Moodle's columns Grade, Last modified (grade) and "
            "Maximum Grade, in English or French, with a number as the maximum. Grade the "
            "assignment in points, and download the worksheet again"
        )


def _refuse_foreign_worksheet(table: Table) -> None:
    """In any language, a worksheet numbers its participants, and has a maximum and times."""
    columns = [set(column) for column in zip(*table.rows.values(), strict=True)]
    if (
        len(columns) > 5
        and all(re.fullmatch(r"\D{3,}\d+", cell) for cell in columns[0])
        and any(len(c) == 1 and number(min(c)) for c in columns)
        and any(all(re.search(r"^-$|\d[:.]\d\d", cell) for cell in c) for c in columns)
    ):
        raise CourseError(
            f"{table.path} looks like Moodle's grading worksheet, in a language that is not "
            "read here. Set your Moodle language to English or French, download it again, "
            "and keep that language until you have uploaded the grades"
        )

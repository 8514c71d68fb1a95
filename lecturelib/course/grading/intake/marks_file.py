"""``marks.csv``, and the files that markers save from the marking page into ``returned``."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.roster import Roster
from lecturelib.course.grading.intake.sheet import (
    Row,
    Sheet,
    checksum,
    may_be_mangled,
    outdated,
)
from lecturelib.course.grading.intake.table import letters, number, plain_id
from lecturelib.course.grading.marks import Marks, owner_code, same_person
from lecturelib.course.grading.record import Item, Record
from lecturelib.course.grading.scoring.notebook import digest
from lecturelib.course.sets.problem_set import Exercise, ProblemSet

HEADER = (
    *("exercise", "student", "note", "out of", "mark", "comment", "marker"),
    *("version", "replaces", "as of"),
)
_TEAM = "Name a team as the column submission of grades.csv does"
_REQUIRED = "exercise", "student", "mark"


def said(row: Row) -> str:
    """A hash of a row's mark and comment, or nothing if it has neither."""
    cells = number(row["mark"]), row["comment"].split()
    return digest("v", [cells]) if cells != (None, []) else ""


class MarksFiles:
    """Reads the files and checks them, and later adds their edits to the record."""

    def __init__(self, record: Record, problems: ProblemSet) -> None:
        self._record, self._problems = record, problems
        self._exercises = {letters(e.number): e for e in problems.exercises}
        self._exercises |= {letters(e.name): e for e in problems.exercises}
        self._sheet = Sheet(record.out / "marks.csv", HEADER, _REQUIRED)
        paths = [
            p for p in record.out.glob("returned/*") if p.is_file() and p.name[0] not in ".~"
        ]
        self._returned = [
            Sheet(path, [*HEADER, "saved"], _REQUIRED)
            for path in sorted(paths)
            if not path.name.endswith(("Zone.Identifier", ".ini"))
        ]
        self._aliases = record.last("aliases").get("versions", {})
        self._sets = record.all("set")
        self._unused: list[Row] = []
        self._repeated: list[str] = []
        self._extra: dict[tuple[str, str], dict[str, str]] = {}
        self.warnings = [
            f"{stray} is not read: a marker's file goes in {record.out / 'returned'}"
            for stray in record.out.glob("marks-*.csv")
        ]
        for sheet in self._sheet, *self._returned:
            for row in sheet.rows:
                self._check(row, sheet)

    def take_edits(self, marks: Marks, entries: Sequence[Entry], roster: Roster | None) -> None:
        """Add what is new in the files to the record."""
        exercises, last = self._problems.exercises, self._record.last("mark").get("id", "")
        labels = [(entry, label) for entry in entries for label in entry.labels]
        names = [(x, s.name) for x in entries for s in x.students if len(x.students) == 1]
        names = [(x, name) for x, name in names if roster and len(roster.called(name)) == 1]
        owners = {owner_code(n, e): (x, n) for x, n in names + labels for e in exercises}
        # A row that was added by hand is about the work that the rest of its file knows of.
        known = min(
            (int(n) for r in self._sheet.rows for n in re.findall(r"\d+", r["as of"])),
            default=0,
        )
        rows = [(sheet, row) for sheet in (self._sheet, *self._returned) for row in sheet.rows]
        rows += [(self._sheet, row) for row in self._left_behind(owners)]
        for sheet, row in sorted(rows, key=lambda pair: pair[1].cells.get("saved", "")):
            if not (exercise := self._exercises.get(letters(row["exercise"]))):
                self._leave(sheet, row, f"this set has no exercise “{row['exercise']}”")
                continue
            entry, version = self._whose(row, exercise, owners)
            if entry is None:
                self._leave(sheet, row, f"there is no submission “{row['student']}”. {_TEAM}")
                continue
            seen = row["replaces"].partition("-")[0]
            seen = seen if marks.has(seen) else ""
            origin = f"{version} {seen}"
            if not version:
                if (worth := self._out_of(row)) != exercise.points:
                    raise CourseError(f"{row.where}: {exercise.label} is not out of {worth:g}")
                version, seen, origin = entry.result.scores[exercise.name].version, last, ""
                version = "unknown-" if entry.changed > known else version
            answer, _, key = version.partition("-")
            new = {"submission": entry.label, "exercise": exercise.name, "answer": answer}
            new |= {"key": key, "seen": seen, "from": origin}
            self._enter(marks, marks.about(entry, exercise), sheet, row, new)
            if sheet is self._sheet:
                self._extra[entry.label, exercise.name] = row.extra
        for entry, e in itertools.product(entries, exercises if self._sheet.exists else ()):
            earlier = [i for i in marks.about(entry, e) if i["run"] < self._record.run]
            if (entry.label, e.name) not in self._extra and marks.standing(earlier, "points"):
                self._repeated.append(entry.label)
        self.warnings += outdated(self._sheet.path, self._repeated)

    def write(self, marks: Marks, entries: Sequence[Entry]) -> list[str]:
        """Write a row for each answer that has a mark or needs one. Return any warning."""
        (self._record.out / "returned").mkdir(exist_ok=True)
        kept = [row.cells | row.extra for row in self._unused]
        return self._sheet.rewrite([*self._rows(marks, entries), *kept])

    def _left_behind(self, owners: Mapping[str, tuple[Entry, str]]) -> Iterator[Row]:
        """An empty row for each answer whose only row was moved to another student's name."""
        moved, stayed = {}, set()
        for row in self._sheet.rows:
            code, exercise = (
                row["version"].partition("-")[0],
                self._exercises.get(letters(row["exercise"])),
            )
            if exercise and code in owners and code == owner_code(owners[code][1], exercise):
                if self._whose(row, exercise, owners)[0] in (owners[code][0], None):
                    stayed.add(code)
                else:
                    empty = {"student": owners[code][1], "mark": "", "comment": ""}
                    moved[code] = replace(row, cells=row.cells | empty)
        return (row for code, row in moved.items() if code not in stayed)

    def _whose(
        self, row: Row, exercise: Exercise, owners: Mapping[str, tuple[Entry, str]]
    ) -> tuple[Entry | None, str]:
        """The entry that a row is about, and the version of its answer, without the owner."""
        name, version = row["student"], row["version"].lower()
        alias = self._aliases.get(f"{plain_id(name)} {exercise.name} {version}")
        code, _, rest = (alias or version).partition("-")
        named, coded = owners.get(owner_code(name, exercise)), owners.get(code)
        if coded and (alias or (not named and may_be_mangled(name, coded[1]))):
            return coded[0], rest
        if named and rest:  # a row that was copied for somebody else is one added by hand
            return named[0], rest if coded and coded[0] is named[0] else ""
        return named[0] if named else None, version

    def _enter(
        self, marks: Marks, earlier: Sequence[Item], sheet: Sheet, row: Row, new: Item
    ) -> None:
        """Add the cells that differ from what they were written from, unless that was done."""
        saved, written = row.cells.get("saved", ""), row["replaces"].split("-")[1:]
        if not (new["from"] and new["seen"] and len(written) == 3):
            written = [checksum("")] * 3
        by = row["marker"] if saved or checksum(row["marker"]) != written[2] else ""
        by = by or (self._record.user if sheet is self._sheet else sheet.path.stem)
        twins = [item for item in earlier if item["from"] == new["from"]]
        own = [i for i in earlier if i["answer"] == new["answer"] and same_person(i["by"], by)]
        if sheet is not self._sheet and (
            any((item["saved"], item["said"]) == (saved, said(row)) for item in twins)
            or any(item["saved"] > saved > "" for item in own)
        ):
            return
        cells = {"points": number(row["mark"]), "comment": row["comment"]}
        for (field, value), was in zip(cells.items(), written, strict=False):
            # The page says when a row was typed, but a spreadsheet may be any older copy.
            entered = [_sum(i[field]) for i in twins if field in i and (i in own or not saved)]
            if _sum(value) not in ([was, *entered][-1:] if saved else [was, *entered]):
                new[field] = value
            elif field == "points" and sheet is self._sheet and entered:
                last = [item for item in earlier if field in item][-1]
                if (last[field], last["answer"]) != (value, new["answer"]):
                    self._repeated.append(new["submission"])
        if saved or new.keys() & cells.keys():
            new |= {"out of": self._out_of(row), "saved": saved, "said": said(row)}
            # A row from before its version was renamed may be of any age.
            is_dated = bool(saved or "-" in row["version"] or not row["version"])
            marks.add(**new, by=by, dated=is_dated, source=sheet.path.name)

    def _rows(self, marks: Marks, entries: Sequence[Entry]) -> Iterator[dict[str, object]]:
        downloads = len(self._record.all("download"))
        for exercise in self._problems.exercises:
            for entry in entries:
                score = entry.result.scores.get(exercise.name)
                if score and (score.points is None or score.seen):
                    yield self._extra.get((entry.label, exercise.name), {}) | {
                        **{"exercise": exercise.name, "student": entry.label},
                        **{"note": score.remark, "out of": exercise.points},
                        "mark": f"{score.points:g}" if score.verdict == "marked" else "",
                        **{"comment": score.comment, "marker": marks.markers(entry, exercise)},
                        **{"version": score.version, "replaces": score.seen},
                        "as of": f"download {downloads}",
                    }

    def _leave(self, sheet: Sheet, row: Row, why: str) -> None:
        """Keep a row that cannot be used, unless it says only what the record has."""
        sums = [checksum(row["mark"]), checksum(row["comment"])]
        if said(row) and row["replaces"].split("-")[1:3] != sums:
            self._unused += [row] * (sheet is self._sheet)
            where = row.where if sheet is self._sheet else f"a row of {sheet.path}"
            warning = f"{where} is not used: {why}"
            self.warnings += [warning] * (warning not in self.warnings)

    def _out_of(self, row: Row) -> float:
        return number(row["out of"]) or self._exercises[letters(row["exercise"])].points

    def _check(self, row: Row, sheet: Sheet) -> None:
        exercise = self._exercises.get(letters(row["exercise"]))
        if exercise is None:
            return
        text, comment = row["mark"], row["comment"]
        if sheet is not self._sheet and not row["version"]:
            raise CourseError(
                f"{row.where} has no version to say which answer was marked. "
                "Put such a mark in marks.csv"
            )
        most = self._out_of(row)
        if text and ((points := number(text)) is None or points > most):
            raise CourseError(
                f"{row.where}: the mark “{text}” is not a number from 0 to {most:g}"
            )
        if sheet.delimiter == "," and text.isdigit() and comment.isdigit():
            raise CourseError(
                f"{row.where}: a comma splits “{text},{comment}” into a mark and a comment. "
                f"Write {text}.{comment}, or put words in the comment"
            )
        worth = [item["points"].get(exercise.name) for item in self._sets]
        for column in () if text else ("version", "note", "out of", "comment", "marker"):
            found = number(row[column])
            if found is not None and not (
                column == "out of" and row["version"] and found in worth
            ):
                raise CourseError(
                    f"{row.where} has no mark, but has {row[column]} under “{column}”. "
                    "Move that number under “mark”, or delete it"
                )


def _sum(value: float | str | None) -> str:
    return checksum("" if value is None else str(value))

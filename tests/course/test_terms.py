"""Random terms, played against a small model of the rules.

Every mark that is typed is a different number, so that each can be traced to its total.
"""

import contextlib
import csv
import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from lecturelib.course.grading.scoring import machine
from lecturelib.course.sets.parsing import parse
from tests.course.classroom import CELLS, SPREAD, Course, answered, rows, source

STUDENTS = st.sampled_from(["ana", "bo"])
WORKS = st.tuples(st.booleans(), st.sampled_from(["One proof.", "Another."]))
INDEX = st.integers(0, 99)
CRASH = st.none() | st.integers(0, 15)


class Crash(BaseException):
    pass


@dataclass(frozen=True)
class Mark:
    answer: tuple
    points: float
    marker: str
    key: int
    seen: frozenset


class Model:
    """The last download counts, and a mark replaces what its marker had seen or given."""

    def __init__(self):
        self.downloads, self.chosen, self.marks = [], {}, []
        self.key, self.kept = 0, False

    def download(self, works):
        for student, work in works.items():
            if work != self.work(student, len(self.downloads)):
                self.chosen.pop(student, None)
        self.downloads.append(works)

    def work(self, student, until=None):
        downloads = self.downloads[: until or self.chosen.get(student)]
        return next((d[student] for d in reversed(downloads) if student in d), None)

    def answer(self, student):
        return student, self.work(student)[1]

    def total(self, student):
        marks = [mark for mark in self.marks if mark.answer == self.answer(student)]
        standing = [
            mark.points
            for n, mark in enumerate(marks)
            if (self.kept or mark.key == self.key)
            and not any(mark in m.seen or m.marker == mark.marker for m in marks[n + 1 :])
        ]
        is_right = self.work(student)[0]
        return f"{2 * is_right + standing[0] + 3:g}" if len(standing) == 1 else ""


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        self.course = Course(Path(self.stack.enter_context(tempfile.TemporaryDirectory())))
        self.stack.enter_context(patch.object(machine, "execute", self.course.execute))
        self.model, self.zips, self.copies = Model(), [], []
        self.clock = itertools.count(1)

    def teardown(self):
        self.stack.close()

    def grade(self, crash=None, source=None, **options):
        """Run the command, perhaps once in vain, and hold its outputs against the model."""
        source, out = source or self.zips[-1], self.course.out
        if crash is not None:
            writes, replace = itertools.count(), Path.replace

            def failing(draft, path):
                if next(writes) >= crash:
                    raise Crash
                return replace(draft, path)

            with patch.object(Path, "replace", failing), contextlib.suppress(Crash):
                self.course.grade(source=source, jobs=1, **options)
        table = self.course.grade(source=source, jobs=1, **options)
        assert {row["student"]: (row["spread"], row["total"]) for row in table} == {
            student: (str(2 * self.model.work(student)[0]), self.model.total(student))
            for student in ("ana", "bo")
        }
        history = [row for row in rows(out / "history.csv") if row["what"] == "mark"]
        assert [(row["student"], row["value"], row["by"]) for row in history] == [
            (mark.answer[0], f"{mark.points:g} out of 4", mark.marker)
            for mark in self.model.marks
        ]
        # Any state of the files may be left open in a spreadsheet, or sent to a marker.
        answers = {student: self.model.answer(student) for student in ("ana", "bo")}
        state = answers, self.model.key, frozenset(self.model.marks)
        self.copies.append((rows(out / "marks.csv"), *state))

    def typed(self, index, student, marker):
        """Type a mark into one of the copies, and return its rows and the one that changed."""
        table, answers, key, seen = self.copies[-1 - index % len(self.copies)]
        points = next(self.clock) / 100
        self.model.marks.append(Mark(answers[student], points, marker, key, seen))
        row = next(row for row in table if row["student"] == student)
        return table, row, points

    def save(self, name, table):
        with (self.course.out / name).open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, table[0])
            writer.writeheader()
            writer.writerows(table)

    @initialize(ana=WORKS, bo=WORKS, crash=CRASH)
    def start(self, ana, bo, crash):
        self.download({"ana": ana, "bo": bo}, crash)

    @rule(works=st.dictionaries(STUDENTS, WORKS, min_size=1), crash=CRASH)
    def download(self, works, crash):
        files = {
            f"{student}.ipynb": answered(SPREAD if is_right else "WRONG", proof=proof)
            for student, (is_right, proof) in works.items()
        }
        (self.course.root / str(len(self.zips))).mkdir()
        self.zips.append(self.course.zip(files, f"{len(self.zips)}/submissions.zip"))
        self.model.download(works)
        self.grade(crash)

    @rule(index=INDEX, crash=CRASH)
    def give_a_download_again(self, index, crash):
        self.grade(crash, self.zips[index % len(self.zips)])

    @precondition(lambda self: len(self.zips) > 1)
    @rule(student=STUDENTS, index=INDEX, crash=CRASH)
    def go_back(self, student, index, crash):
        numbers = [n for n, works in enumerate(self.model.downloads, 1) if student in works]
        self.model.chosen[student] = number = numbers[index % len(numbers)]
        table = rows(self.course.out / "decisions.csv")
        if not any(row["submission"] == student for row in table):
            table.append({"submission": student})
        next(row for row in table if row["submission"] == student)["grade"] = number
        self.save("decisions.csv", table)
        self.grade(crash)

    @rule(student=STUDENTS, index=st.just(0) | INDEX, crash=CRASH)
    def mark_in_a_spreadsheet(self, student, index, crash):
        table, row, points = self.typed(index, student, "Lecturer")
        row["mark"] = str(points).replace(".", ",")
        self.save("marks.csv", table)
        with patch("getpass.getuser", lambda: "Lecturer"):
            self.grade(crash)

    @rule(index=INDEX, crash=CRASH)
    def save_an_old_spreadsheet(self, index, crash):
        self.save("marks.csv", self.copies[index % len(self.copies)][0])
        self.grade(crash)

    @rule(
        student=STUDENTS,
        marker=st.sampled_from(["Ann", "Bob"]),
        index=st.just(0) | INDEX,
        crash=CRASH,
    )
    def mark_on_the_page(self, student, marker, index, crash):
        _, row, points = self.typed(index, student, marker)
        time = f"t{next(self.clock):04}"
        self.save(
            f"returned/{time}.csv", [row | {"mark": points, "marker": marker, "saved": time}]
        )
        self.grade(crash)

    @rule(keep=st.booleans(), crash=CRASH)
    def correct_the_solution(self, keep, crash):
        self.model.key, self.model.kept = self.model.key + 1, keep
        cells = [
            (kind, text.replace("proofsecret", f"No. {self.model.key}")) for kind, text in CELLS
        ]
        self.course.problems = parse(source(cells), "hw1")
        self.grade(crash, edited={"2": "rescale"} if keep else {})


TestTerm = Term.TestCase
TestTerm.settings = settings(
    max_examples=15,
    stateful_step_count=20,
    deadline=None,
    derandomize=True,
    phases=[Phase.generate],
)

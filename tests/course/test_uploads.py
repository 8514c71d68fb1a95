"""What we write for Moodle and Canvas, read by models of their importers.

The rules are those of Moodle's ``mod/assign/feedback/offline/importgradeslib.php``,
``offline/locallib.php`` and ``file/importziplib.php``, and of Canvas's
``lib/gradebook_importer.rb``.
"""

import contextlib
import csv
import html
import io
import json
import re
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.roster import read_roster
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.outputs.uploads import plan_uploads, sent_in
from lecturelib.course.grading.scoring.score import Result, Score
from tests.course.classroom import homework

ENGLISH = (
    "Identifier,Full name,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (grade),Feedback comments"
)
FRENCH = (
    "Identifiant,Nom complet,Groupe,Note,Note maximale,La note peut être modifiée,"
    "Dernière modification (note),Feedback par commentaires"
)
NEVER = datetime.min


def as_csv(rows, **options):
    csv.writer(stream := io.StringIO(), **options).writerows(rows)
    return stream.getvalue()


def fgetcsv(text):
    """PHP's reader, for which a quote after a backslash does not end a cell."""
    rows = [[]]
    for quoted, bare, end in re.findall(r'(?s)(?:"((?:\\.|""|[^"\\])*)")?(.*?)(,|\r\n)', text):
        rows[-1].append(re.sub(r'(\\.)|"(")', r"\1\2", quoted) + bare)
        rows += [[]] * (end != ",")
    return rows[:-1]


def strtotime(text):
    for form in "%A, %d %B %Y, %I:%M %p", "%Y-%m-%d %H:%M":
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, form)
    return NEVER


@dataclass
class User:
    name: str
    team: str = ""
    grade: float | str | None = None
    comment: str = ""
    modified: datetime = NEVER
    locked: bool = False
    page: str = ""

    @property
    def text(self):
        """The comment in the worksheet."""
        return html.unescape(re.sub("<[^>]*>?", "", re.sub("</p>|\n", "   ", self.comment)))

    @property
    def shown(self):
        return f"{self.grade:.2f}" if isinstance(self.grade, float | int) else self.grade or ""


class Site:
    def __init__(self):
        self.users = {11: User("Ada"), 12: User("~Jo_García"), 13: User("~Jo_García")}
        self.now, self.maximum = datetime(2027, 2, 1, 12, 0, 40), 20

    def edit(self, number, **changes):
        self.now += timedelta(minutes=5)
        vars(self.users[number]).update(changes, modified=self.now)

    @property
    def grades(self):
        return [user.shown for user in self.users.values()]


class Moodle(Site):
    def __init__(self, header=ENGLISH, skips_zero=False):
        super().__init__()
        self.header, self.skips_zero = header.split(","), skips_zero

    def export(self):
        rows, english = [self.header], self.header[0] == "Identifier"
        form = "%A, %d %B %Y, %I:%M %p" if english else "lundi %d février %Y, %H:%M"
        for n, user in self.users.items():
            grade = user.shown if english else user.shown.replace(".", ",")
            is_open = (("Oui", "Non"), ("Yes", "No"))[english][user.locked]
            date = "-" if user.modified == NEVER else user.modified.strftime(form)
            cells = user.name, user.team, grade, self.maximum, is_open, date, user.text
            rows.append([f"Participant {n}", *cells])
        return as_csv(rows)

    def upload(self, out, groups=None):
        header, *records = fgetcsv((out / "upload.csv").read_bytes().decode())
        who, grade, date, comment = (header.index(self.header[i]) for i in (0, 3, 6, 7))
        assert comment > 0, "a feedback column in first place is ignored"
        for record in records:
            assert len(record) == len(header), "the whole file is refused"
            n, value = int(record[who][len("Participant ") :]), float(record[grade])
            if self.users[n].modified <= strtotime(record[date]) + timedelta(seconds=60):
                skipped = self.users[n].locked or (self.skips_zero and not value)
                if 0 <= value <= self.maximum and not skipped:
                    self.edit(n, grade=value)
                self.edit(n, comment=record[comment])  # even if the grade is locked
        if (out / "feedback.zip").exists():
            with zipfile.ZipFile(out / "feedback.zip") as archive:
                for name in archive.namelist():
                    assert name[0] not in ".~" and "/" not in name
                    _, n, rest = name.split("_", 2)
                    assert rest == "assignsubmission_file_feedback.html"
                    for user in groups[int(n)] if groups else [int(n)]:
                        self.edit(user, page=archive.read(name).decode())


class Canvas(Site):
    title = "Homework 1 (5)"

    def export(self):
        rows = [["LastName", "FirstName", "ID", "SIS Login ID", "Section", self.title]]
        rows += [[""] * 5 + ["Manual Posting"]]
        rows += [["    Points Possible", *[""] * 4, f"{self.maximum},00"]]
        for n, user in self.users.items():
            rows.append([user.name, "X", n, f"u{n}", "A", user.shown.replace(".", ",")])
        return as_csv(rows, delimiter=";")

    def upload(self, out):
        header, *records = csv.reader((out / "upload.csv").read_bytes().decode().splitlines())
        # There is no byte-order mark, and any other column would become an assignment.
        assert header == ["LastName", "FirstName", "ID", "SIS Login ID", "Section", self.title]
        for record in records:
            if "Points Possible" in record[0]:
                self.maximum = float(record[5])
            else:
                self.edit(int(record[2]), grade=float(record[5]))


class Instructor:
    """Grades a set of 9 points. Each student has 5, and a mark out of 4 for the proof."""

    def __init__(self, out, site):
        self.out, self.site, self.history = out, site, []
        self.marks = {11: (4, "Fine."), 12: (1, "Why?"), 13: (2.5, "")}
        (out / "feedback").mkdir()
        self.download()

    def download(self, text=None):
        (self.out / "roster").write_bytes((text or self.site.export()).encode())
        self.roster = read_roster(self.out / "roster")
        self.history.append(self.roster)

    def entry(self, submission, students):
        mark, comment = self.marks[int(students[0].lms_id)]
        scores = {"spread": Score(2, "correct"), "mode": Score(3, "correct")}
        scores["a-proof"] = Score(mark, "marked", comment=comment)
        page = f"{submission.label}.html"
        (self.out / "feedback" / page).write_text(f"mark {mark}")
        return Entry(submission.label, students, [submission], result=Result(scores), page=page)

    def grade(self, entries=None):
        own = (self.entry(Submission(s.lms_id), (s,)) for s in self.roster.students)
        plan = plan_uploads(entries or list(own), homework()[0], self.roster, self.history)
        earlier = [event for event in self.history if isinstance(event, dict)]
        if [plan.sent] != earlier[-1:]:
            self.history.append(json.loads(json.dumps(plan.sent)))
        plan.write(self.out)
        self.warnings = "\n".join(plan.warnings)
        return plan

    def round_trip(self):
        self.download()
        plan = self.grade()
        self.site.upload(self.out)
        return plan


@pytest.fixture(params=[Moodle, lambda: Moodle(FRENCH), Canvas], ids=["en", "fr", "canvas"])
def anywhere(request, tmp_path):
    return Instructor(tmp_path, request.param())


@pytest.fixture
def moodle(tmp_path):
    return Instructor(tmp_path, Moodle())


@pytest.fixture
def canvas(tmp_path):
    return Instructor(tmp_path, Canvas())


def test_finished_totals_arrive_scaled_however_often_they_were_planned(anywhere):
    anywhere.site.edit(11, comment="<p>Seen.</p>")  # so that the row has a date
    anywhere.download()
    anywhere.marks[13] = None, ""
    assert [anywhere.grade().ready for _ in range(2)] == [2, 2]
    anywhere.site.upload(anywhere.out)
    assert (anywhere.site.grades, anywhere.site.maximum) == (["20.00", "13.33", ""], 20)


def test_a_second_upload_changes_only_what_was_regraded_and_not_corrected(anywhere):
    anywhere.round_trip()
    anywhere.site.edit(12, grade=8)
    anywhere.marks |= {12: (2, ""), 13: (3, "")}
    assert anywhere.round_trip().sent.keys() == {"13"}
    assert anywhere.site.grades == ["20.00", "8.00", "17.78"]
    assert re.search(r"12\) is left out.*a teacher gave 8.00.*15.5556", anywhere.warnings)
    assert anywhere.round_trip().ready == 0
    anywhere.site.edit(12, grade=None)
    anywhere.round_trip()
    assert anywhere.site.grades == ["20.00", "15.56", "17.78"] and not anywhere.warnings


def test_a_teacher_may_go_back_to_an_earlier_grade_of_ours(anywhere):
    anywhere.round_trip()
    anywhere.marks[11] = 3, ""
    anywhere.round_trip()
    anywhere.download()
    anywhere.site.edit(11, grade=20)
    assert anywhere.round_trip().ready == 0


def test_a_comment_is_html_that_php_reads(moodle):
    moodle.site.users[11].name = "Ada\\"
    moodle.marks[11] = 4, 'H\\"older, `\\"`, $n<d$, $\\"o$ and **§2** <b>\n\n- one\n- two\\'
    moodle.round_trip()
    assert moodle.site.grades == ["20.00", "13.33", "16.67"]
    comment = moodle.site.users[11].comment
    for part in r"\(n&lt;d\)", "<strong>§2</strong> &lt;b&gt;", "<li>one</li>":
        assert part in comment
    assert [user.page for user in moodle.site.users.values()] == [
        "mark 4",
        "mark 1",
        "mark 2.5",
    ]
    assert moodle.round_trip().ready == 0


def test_a_teachers_text_survives_wherever_it_was_typed(moodle):
    moodle.marks[11] = 4, "Old remark on $f'$.\n\nOld *second*\nparagraph."
    moodle.round_trip()
    ada = moodle.site.users[11]
    typed = ada.comment.replace("3 / 3.", "3 / 3. Neat!").replace("</p>", "</p><p>Hm.</p>", 1)
    moodle.site.edit(11, comment=f"<p>If n&lt;d, see me.</p>{typed}<p>Oral: 8 / 10.</p>")
    assert moodle.round_trip().ready == 0
    for mark in 3, 2:
        moodle.marks[11] = mark, f"New {mark}."
        moodle.round_trip()
        assert re.split(r"\s{3,}", ada.text.strip()) == [
            *(
                "If n<d, see me.",
                "Hm.",
                "Neat!",
                "Oral: 8 / 10.",
                f"Total: {5 + mark} out of 9.",
            ),
            "Exercise 1: Spread: 2 / 2.",
            f"Exercise 2: A proof: {mark} / 4. New {mark}.",
            "Exercise 3: A mode: 3 / 3.",
        ]


def test_a_new_comment_is_sent_but_one_that_a_teacher_reworded_stays(moodle):
    moodle.round_trip()
    ada, jo, _ = moodle.site.users.values()
    moodle.site.edit(12, comment=jo.comment.replace("Why?", "Please explain."))
    for comment in "Fine.\n\nBut long.", "Fine.":
        moodle.marks[11] = 4, comment
        assert moodle.round_trip().sent.keys() == {"11"}
        assert ("But long." in ada.text) == ("But long." in comment) and "Why?" not in jo.text


def test_moodle_gets_no_comment_or_page_that_contradicts_its_grade(moodle):
    moodle.site.edit(11, locked=True)
    moodle.site.edit(12, grade=8)
    assert moodle.round_trip().ready == 1 and "the grade is locked" in moodle.warnings
    assert [bool(u.page or u.comment) for u in moodle.site.users.values()] == [
        False,
        False,
        True,
    ]


def test_a_teachers_grade_that_equals_an_offer_never_imported_stays(moodle):
    moodle.grade()
    moodle.marks[11] = 3, ""
    moodle.grade()
    moodle.site.upload(moodle.out)
    moodle.site.edit(11, grade=20)
    assert moodle.round_trip().ready == 0


def test_a_zero_that_moodle_skipped_is_named_and_offered_again(tmp_path):
    moodle = Instructor(tmp_path, Moodle(skips_zero=True))
    for _ in range(2):
        entry = moodle.entry(Submission("ada"), (moodle.roster.students[0],))
        entry.late, entry.deduction = "9 days late", 9
        assert moodle.grade([entry]).ready == 1 and "skip a grade of 0" in moodle.warnings
        moodle.site.upload(tmp_path)
        moodle.download()
    assert moodle.site.users[11].text.count("Handed in 9 days late: a penalty of 9.") == 1


def test_a_teams_page_goes_to_its_group_unless_a_member_has_another_grade(moodle):
    users = moodle.site.users
    users[14] = User("Di")
    for n, team in {11: "A", 12: "A", 13: "B", 14: "B"}.items():
        users[n].team = team
    moodle.site.edit(14, grade=3)
    moodle.download()
    teams = [Submission("A", "moodle", ("13",)), Submission("B", "moodle", ("11",))]
    moodle.grade(list(map(moodle.entry, teams, moodle.roster.match(teams))))
    moodle.site.upload(moodle.out, {13: [11, 12], 11: [13, 14]})
    assert moodle.site.grades == ["20.00", "20.00", "16.67", "3.00"]
    assert [user.page for user in users.values()] == ["mark 4", "mark 4", "", ""]
    assert "attach feedback/B_11.html by hand" in moodle.warnings


OLD = (
    "<p>Total: 9 out of 9.</p><p>Exercise 1: Spread: 2 / 2.</p>"
    "<p>Exercise 2: A proof: 4 / 4. See **§2**.</p><p>Exercise 3: A mode: 3 / 3.</p>"
)


@pytest.mark.parametrize("has_file", [False, True])
def test_an_older_releases_comments_are_recognised(moodle, has_file):
    for n, grade in {11: 20, 12: 20, 13: 8}.items():
        moodle.site.edit(n, grade=grade, comment=f"<p>Come by.</p>{OLD}")
    header = ["Identifier", "Last modified (grade)", "Grade", "Feedback comments"]
    old = [[f"Participant {n}", "-", 20, f"Come by.{OLD}"] for n in (11, 12, 13)]
    (moodle.out / "upload.csv").write_text(as_csv([header, *old]), encoding="utf-8")
    moodle.history = [sent_in(moodle.out / "upload.csv", moodle.roster)] * has_file
    moodle.marks[11] = 4, "See **§2**."
    assert moodle.round_trip().sent.keys() == {"12"}
    assert moodle.site.grades == ["20.00", "13.33", "8.00"]
    text = moodle.site.users[12].text
    # Without the file, a marker's old remark cannot be told from a teacher's.
    assert text.startswith("Come by.") and "4 / 4" not in text and ("§2" in text) != has_file


def test_an_older_releases_grades_in_canvas_are_recognised(canvas):
    old = "Student,ID,Section,Homework 1\nPoints Possible,,,9\nAda,11,A,9\nJo,12,A,6\n"
    (canvas.out / "upload.csv").write_text(old)
    canvas.history.insert(0, sent_in(canvas.out / "upload.csv", canvas.roster))
    canvas.site.edit(11, grade=9)
    canvas.site.edit(12, grade=9)
    canvas.round_trip()
    assert canvas.site.grades == ["20.00", "9.00", "16.67"]


def test_canvas_keeps_an_excusal_and_a_stale_export_is_pointed_out(canvas):
    canvas.site.edit(12, grade="EX")
    canvas.round_trip()
    assert canvas.site.grades == ["20.00", "EX", "16.67"]
    assert "excused" in canvas.warnings and "export" not in canvas.warnings
    canvas.grade()
    assert "export the gradebook again" in canvas.warnings
    canvas.round_trip()
    assert "export" not in canvas.warnings


def test_an_assignment_that_canvas_lacks_is_made_with_the_sets_points(canvas):
    canvas.download(canvas.site.export().replace("Homework 1", "Quiz"))
    canvas.grade()
    canvas.site.title = "Homework 1"
    canvas.site.upload(canvas.out)
    assert (canvas.site.grades, canvas.site.maximum) == (["9.00", "6.00", "7.50"], 9)
    assert "no one assignment called" in canvas.warnings


def test_an_export_without_points_is_not_scaled_in_silence(canvas):
    canvas.download(canvas.site.export().replace("20,00", ""))
    assert canvas.grade().sent["11"]["grade"] == 9 and "nothing is scaled" in canvas.warnings


def test_a_correction_is_seen_whatever_the_order_of_the_columns(anywhere):
    anywhere.site.edit(12, grade=8)
    text = anywhere.site.export()
    rows = list(csv.reader(io.StringIO(text), delimiter=";" if ";" in text else ","))
    for n in range(len(rows[0])):
        anywhere.history = []
        anywhere.download(as_csv(row[n:] + row[:n] for row in rows))
        grades = {who: offer["grade"] for who, offer in anywhere.grade().sent.items()}
        assert grades == {"11": 20, "13": 16.66667}
        assert anywhere.roster.students[0].label in ("Participant 11", "11")


STEPS = st.tuples(
    st.sampled_from(["download", "mark", "grade", "upload", "correct", "comment"]),
    st.sampled_from([11, 12]),
    st.integers(0, 4),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(STEPS, min_size=8, max_size=25))
def test_no_order_of_events_loses_what_a_teacher_entered(tmp_path_factory, steps):
    moodle = Instructor(tmp_path_factory.mktemp("term"), site := Moodle())
    moodle.grade()
    corrected, typed = {}, []
    for time, (step, n, value) in enumerate(steps):
        if step == "mark":
            moodle.marks[n] = value, f"Ours at {time}."
        elif step == "correct":
            site.edit(n, grade=corrected.setdefault(n, value))
        elif step == "comment":
            site.edit(n, comment=f"{site.users[n].comment}<p>Typed at {time}.</p>")
            typed.append((n, f"Typed at {time}."))
        elif step == "upload":
            site.upload(moodle.out)
        else:
            getattr(moodle, step)()
    moodle.round_trip()
    for n, (mark, comment) in moodle.marks.items():
        user = site.users[n]
        assert user.grade == pytest.approx(corrected.get(n, (5 + mark) * 20 / 9), abs=1e-4)
        assert n in corrected or (comment in user.text and user.text.count("Ours") <= 1)
    assert all(site.users[n].text.count(text) == 1 for n, text in typed)

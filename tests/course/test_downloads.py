"""Zips and rosters: which files are one submission, and whose it is."""

import itertools
import os
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import pytest

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake import submissions
from lecturelib.course.grading.intake.roster import read_roster
from lecturelib.course.grading.intake.submissions import Submission
from tests.course.classroom import CANVAS, answered, worksheet

MOODLE = worksheet((4711, "José García"), (4712, "José García"), (4713, "Ada Absent"))
PLAIN = """\
id,name,email,team
s1001,José García,jg@example.org,Red
42,Li Wei,wei@example.org,Red
43,Li Wei,,
2027,Ada Brel,ada@example.org,
s1002,Ada Brel Martin,,
"""
GERMAN = """\
ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)
Teilnehmer/in7,Ada Brel,Zur Bewertung abgegeben,,"20,00",-
"""


@pytest.mark.parametrize(
    ("roster", "submission", "students"),
    [
        (PLAIN, Submission("S1001"), ["s1001"]),
        (PLAIN, Submission("hw1_s1001_final"), ["s1001"]),
        (PLAIN, Submission("garcia-jose"), ["s1001"]),
        (PLAIN, Submission("Jose_Garcia_04_2027_erm"), ["s1001"]),
        (PLAIN, Submission("jg"), ["s1001"]),
        (PLAIN, Submission("0042"), ["42"]),
        (PLAIN, Submission("red"), ["s1001", "42"]),
        (PLAIN, Submission("hw_42"), []),
        (PLAIN, Submission("jose"), []),
        (PLAIN, Submission("ada"), []),
        (PLAIN, Submission("Li Wei"), []),
        (PLAIN, Submission("Ada Brel Martin"), ["s1002"]),
        (PLAIN, Submission("hw Ada Brel Martin"), []),
        (PLAIN, Submission("s1001 Ada Brel"), []),
        (PLAIN, Submission("jg_with_Ada_Brel"), []),
        (PLAIN, Submission("Ada Brel M"), []),
        (PLAIN, Submission("José García Wong"), []),
        (PLAIN, Submission("José García Homework 1"), ["s1001"]),
        (PLAIN, Submission("Li Wei", "moodle", ("42",)), []),
        (PLAIN, Submission("Someone Else", "moodle", ("42",)), []),
        (PLAIN, Submission("garciajose", "canvas", ("42",)), ["s1001"]),
        (MOODLE, Submission("jg7 José García", "moodle", ("4712",)), ["Participant 4712"]),
        (MOODLE, Submission("Participant", "moodle", ("4713",)), ["Participant 4713"]),
        (MOODLE, Submission("Team A", "moodle", ("4713",)), []),
        (CANVAS, Submission("lastann", "canvas", ("11", "12")), ["11"]),
        (CANVAS, Submission("team", "canvas", ("1", "12")), ["12"]),
        (CANVAS.replace(",11,", ",11.0,"), Submission("lastann", "canvas", ("11",)), ["11"]),
        (CANVAS, Submission("ann_last", "canvas", ("12",)), []),
    ],
    ids=lambda value: getattr(value, "label", ""),
)
def test_a_submission_goes_to_those_whom_it_names_beyond_doubt(
    course, roster, submission, students
):
    (found,) = read_roster(course.write("roster.csv", roster)).match([submission])
    assert [student.label for student in found] == students


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("Ada_Brel_14_2027_erm Bo_Cadet_14_2027_erm", None),
        ("hw_1_2027_ada hw_1_2027_bo", None),
        ("hw_1_1001_ada hw_1_1002_bo hw_1_1003_cy", None),
        ("hw_1_1001_ada hw_1_1002_bo", None),
        ("hw_1_1001_ada", None),
        ("ada bo cy hw_1_1004_di hw_1_1005_ed tp_2_1006_fay", None),
        ("ada_brel_4_2027_erm bo_cadet_4_2027_erm", None),
        ("brelada_11_9001_hw brelada_11_9002_old cadetbo_12_9003_hw", "brelada_11 cadetbo_12"),
        ("brelada_LATE_11_9001_hw", "brelada_11"),
        ("team_1_LATE_101_9001_hw team_2_103_9002_hw", "team_1 team_2"),
    ],
)
def test_names_that_look_like_canvass_do_not_merge_two_students(course, names, labels):
    source = course.zip({f"{name}.ipynb": "" for name in names.split()})
    with submissions.find(source) as found:
        assert [submission.label for submission in found] == (labels or names).split()


def test_a_notebook_is_found_in_a_students_own_zip_within_the_limits(course, monkeypatch):
    monkeypatch.setattr(submissions, "OWN_ZIP_BYTES", 10**5)
    inner = {"work/hw1.ipynb": answered(), "__MACOSX/work/._hw1.ipynb": ""}
    good = course.zip(inner, "own.zip").read_bytes()
    large = course.zip(inner | {"data.csv": " " * 10**5}, "own.zip").read_bytes()
    course.zip({"ada.zip": good, "bo/work.zip": large, "cy.zip": good[:-30]})
    ada, bo, cy = course.grade()
    assert (ada["spread"], ada["file"]) == ("2", "ada.zip/work/hw1.ipynb")
    assert "The limits are" in bo["notes"] and "not a zip" in cy["notes"]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("Eve_9_assignsubmission_file_Bo_7_assignsubmission_file_hw", "Eve_9"),
        ("Eve_9_assignsubmission_file/bo_7_8_hw", "Eve_9"),
        ("eve_9_10_Bo_7_assignsubmission_file_hw", "eve_9"),
        ("Eve_2027_9_assignsubmission_file/hw", "Eve_2027_9"),
        ("eve/Bo_7_assignsubmission_file_hw", "eve"),
        ("eve.smith (2)", "eve.smith"),
    ],
)
def test_the_name_that_a_student_gives_a_file_does_not_change_its_owner(course, name, label):
    course.hand_in(name)
    with submissions.find(course.root / "in", users=["9"]) as (found,):
        assert found.label == label


def test_two_accounts_with_one_name_are_not_one_student(course):
    roster = read_roster(course.write("roster.csv", "name\nLi Wei\n"))
    assert roster.match([Submission("Li Wei", "moodle", (n,)) for n in "12"]) == [(), ()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ada,1\nBo,2\n", "no header row"),
        ("id,name\n", "no students"),
        ("id,name\n1,Ada\n1,Bo\n", "rows 2 and 3"),
        ("id,name\n2.02701E+11,Ada\n", "rounded the identifier"),
        ("PK\x03\x04\x00\x00\x00", "not a CSV file"),
        (MOODLE.replace("90.00", ""), "Maximum Grade"),
        (GERMAN, "in a language that is not read"),
        (GERMAN.replace("20,00", "100"), "in a language that is not read"),
        (GERMAN.replace("ID", "Kennung"), "in a language that is not read"),
    ],
)
def test_a_doubtful_roster_stops_with_its_cause(course, text, message):
    course.hand_in("ada")
    with pytest.raises(CourseError, match=message):
        course.grade(text)


def test_a_zip_writes_nothing_outside_the_results(course):
    course.zip({"../../up.ipynb": answered(), f"{course.root}/absolute.ipynb": answered()})
    assert len(course.grade()) == 2
    assert {path.name for path in course.root.iterdir()} == {"in.zip", "out"}
    assert not [*course.root.rglob("*.ipynb"), *Path(course.root).parent.glob("*.ipynb")]


def test_a_zip_past_the_limits_is_refused_unread(course, monkeypatch):
    course.zip({f"{n}.ipynb": " " * 10**6 for n in range(3)})
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    for limit, value in ("ZIP_BYTES", 10**6), ("ZIP_FILES", 2):
        with monkeypatch.context() as patch, pytest.raises(CourseError, match="The limits are"):
            patch.setattr(submissions, limit, value)
            course.grade()


def test_one_oversized_notebook_costs_only_itself(course):
    course.zip({"ada.ipynb": " " * 51 * 2**20, "bo.ipynb": answered()})
    ada, bo = course.grade()
    assert "larger than 50 MB" in ada["notes"] and bo["spread"] == "2"


def test_a_row_added_to_moodles_worksheet_does_not_hide_that_it_is_moodles(course):
    roster = read_roster(course.write("roster.csv", MOODLE + "Total,,,,270,,\n"))
    assert roster.lms == "moodle"
    assert [student.lms_id for student in roster.students] == ["4711", "4712", "4713"]
    with pytest.raises(CourseError, match="row 5: this is Moodle's worksheet"):
        read_roster(course.write("roster.csv", MOODLE + ",Late Comer,,,90,,\n"))


ILIAS = "HW 1/Submissions/"


def labels_in(source):
    with submissions.find(source) as found:
        return [submission.label for submission in found]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("ada/hw.ipynb|ada/proof.pdf", "ada"),
        ("all/ada/hw.ipynb|all/bo/hw.ipynb|all/cy.pdf", "ada|bo|cy"),
        ("ada/work/hw.ipynb|bo/work/hw.ipynb", "ada|bo"),
        ("ada/hw.ipynb|bo/scan.pdf|cy.pdf|di.html|index.html", "ada|bo|cy|di"),
        ("all/hw-ada/hw.ipynb|all/hw-ada/README.md", "all/hw-ada"),
        ("all/hw-ada/hw.ipynb|all/hw-bo/scan.pdf", "all/hw-ada|all/hw-bo"),
        (f"{ILIAS}ada/hw.ipynb|HW 1/HW 1.xlsx", f"{ILIAS}ada"),
        (f"{ILIAS}ada/scan.pdf|HW 1/HW 1.xlsx", f"{ILIAS}ada"),
        (f"{ILIAS}ada/hw.ipynb|{ILIAS}bo/hw.ipynb|HW 1/HW 1.xlsx", f"{ILIAS}ada|{ILIAS}bo"),
        (f"{ILIAS}ada/hw.ipynb|{ILIAS}ada/old.ipynb", f"{ILIAS}ada/hw|{ILIAS}ada/old"),
        ("a/b/Ada_7_assignsubmission_file/hw.ipynb", "Ada_7"),
    ],
)
def test_no_folder_or_index_is_a_student_and_no_student_is_dropped(course, names, labels):
    assert labels_in(course.zip(dict.fromkeys(names.split("|"), ""))) == labels.split("|")


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("ada/hw.ipynb|ada/old.ipynb", "ada"),
        ("all/ada/hw.ipynb|all/bo/hw.ipynb|in.xlsx", "all/ada|all/bo"),
    ],
)
def test_a_folder_is_read_like_a_zip_but_may_hold_one_students_notebooks(course, names, labels):
    with zipfile.ZipFile(course.zip(dict.fromkeys(names.split("|"), ""))) as archive:
        archive.extractall(course.root / "in")
    assert labels_in(course.root / "in") == labels.split("|")


def test_a_file_has_its_date_from_the_zip_or_the_disk(course):
    date = 2027, 1, 4, 10, 15, 0
    source = course.zip({zipfile.ZipInfo("ada.ipynb", date): ""})
    os.utime(loose := course.write("bo.ipynb", ""), (0, 1e9))
    for path, expected in (source, datetime(*date).timestamp()), (loose, 1e9):
        with submissions.find(path) as (found,):
            assert found.files[0].modified == expected


OTHER = """\
Username,Name,OrgNo,GitHub,Nachname,Partner,Last access,Mark,Notes
#alovelace,Ada Lovelace,#20270001,adalove,Byron,#turing,2027-01-04 10:15,7,resit
#turing,Alan Turing,#20270002,AlanT,Mathison,#cy,2027-01-05 11:20,12,
#cy,Cy Young,#20270003,cy-y-3,Denton,#alovelace,2027-01-06 12:25,15,
"""


@pytest.mark.parametrize(
    ("name", "students"),
    [
        ("HW 1_alovelace_attempt_2027-01-05-11-20-00_hw1", ["#alovelace"]),
        ("41001-77001 - Ada Lovelace - Jan 4, 2027 1015 AM", ["#alovelace"]),
        (f"{ILIAS}Turing_Alan_turing_302", ["#turing"]),
        ("all/hw1-adalove", ["#alovelace"]),
        ("hw1-alant", ["#turing"]),
        ("hw1_20270003", ["#cy"]),
        ("cy", ["#cy"]),
        *((doubtful, []) for doubtful in ("adalove+alant", "john_turing", "john_byron")),
        *((doubtful, []) for doubtful in ("7", "resit", "2027-01-04 10:15", "bo/cy")),
    ],
)
def test_any_column_that_identifies_students_is_used(course, name, students):
    roster = read_roster(course.write("stored", OTHER))
    (found,) = roster.match([Submission(name)])
    assert [student.label for student in found] == students
    assert {"OrgNo", "GitHub"} <= {roster.table.header[i] for i in roster.identity}


def test_one_moodle_number_is_one_student_with_or_without_a_name(course):
    both = [Submission(name, "moodle", ("14",)) for name in ("Participant", "Ada Quill")]
    named = worksheet((14, "Ada Quill"), (15, "Bo"))
    blind = named.replace('"Full name",', "").replace('"Ada Quill",', "").replace('"Bo",', "")
    for text in named, blind:
        roster = read_roster(course.write("roster.csv", text))
        assert roster.match(both) == [(roster.students[0],)] * 2


@pytest.mark.parametrize(
    ("team", "name"), [("A & B", "A amp; B"), ("R&D <2>", "Ramp;D lt;2gt;")]
)
def test_a_team_is_found_though_moodle_garbles_its_name(course, team, name):
    text = worksheet((1, "Ada"), (2, "Bo"), (3, "Cy"), teams={1: "C", 2: team, 3: team})
    (found,) = read_roster(course.write("r.csv", text)).match(
        [Submission(name, "moodle", ("1",))]
    )
    assert [student.name for student in found] == ["Bo", "Cy"]


@pytest.mark.parametrize("lms", ["", "moodle"])
def test_the_work_of_matching_is_linear_in_the_class(course, lms):
    def lines_run(size):
        text = worksheet(*((n, f"Student No{n}") for n in range(1, size + 1)))
        roster, events = read_roster(course.write("roster.csv", text)), itertools.count()
        work = [Submission(f"hw {s.name}", lms, (s.lms_id,)) for s in roster.students]

        def trace(*_):
            next(events)
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            found = roster.match(work)
        finally:
            sys.settrace(before)
        assert found == [(student,) for student in roster.students]
        return next(events)

    assert lines_run(400) < 4.5 * lines_run(100)

"""Zips and rosters: which files are one submission, and whose it is."""

import zipfile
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

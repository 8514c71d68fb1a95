"""Zips, rosters and marks: all that lies around the running of code."""

import zipfile
from pathlib import Path

import pytest

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake import submissions
from lecturelib.course.grading.intake.roster import read_roster
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.scoring import machine
from lecturelib.course.grading.scoring.execution import Run
from tests.course.classroom import CANVAS, answered, pick, rows, worksheet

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


def test_identical_answers_are_listed_unless_they_are_short(course):
    proof = "A square is a product of two numbers of one sign. " * 5
    for name, text in {
        "ada": proof,
        "bo": proof.replace(" ", "  "),
        "cy": f"{proof}So.",
    }.items():
        course.hand_in(name, proof=text)
    assert pick(course.grade(), "spread") == [("2",)] * 3
    listed = pick(rows(course.out / "identical.csv"), "exercise", "submissions")
    assert listed == [("a-proof", "ada + bo")]


@pytest.mark.parametrize(
    ("cells", "column"),
    [("3,,,,", "version"), ("v1,3,4,,", "note"), (",,3,,", "out of"), ("v1,,4,,3", "comment")],
)
def test_a_mark_in_the_wrong_column_stops_with_its_cause(course, cells, column):
    course.hand_in("ada")
    header = "exercise,student,version,note,out of,mark,comment"
    course.write("out/marks.csv", f"{header}\na-proof,ada,{cells}\n")
    with pytest.raises(CourseError, match=f"row 2 has no mark, but has 3 under “{column}”"):
        course.grade()


def test_feedback_says_why_points_were_lost_and_drops_an_overruled_error(course):
    course.hand_in("ada", spread="WRONG", proof=None)
    course.hand_in("bo", spread="WRONG")
    course.write("out/marks.csv", "exercise,student,mark\n2,ada,0\n2,bo,1\nspread,bo,2")
    course.grade()
    ada, bo = course.feedback("ada"), course.feedback("bo")
    assert "You gave no answer" in ada and "left no comment" in bo
    assert "xpected" in ada and "xpected" not in bo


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


def test_two_files_under_different_names_are_one_student(course):
    course.hand_in("s1001")
    course.hand_in("Ada Lovelace", spread="WRONG")
    table = course.grade("id,name\ns1001,Ada Lovelace\n")
    assert pick(table, "id", "spread", "status") == [("s1001", "", "several notebooks")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('exercise,student,mark,comment\na-proof,José,"1,5",Très bien\n', "utf-8"),
        (
            "Exercise;STUDENT; Mark ;Comment\r\n;;;\r\n\r\nA-Proof;JOSÉ;1,5;Très bien\r\n",
            "cp1252",
        ),
        (
            "Marks\n\nstudent;mark;exercise;comment;;\nJose\u0301;1.50;2;Très bien;;",
            "utf-8-sig",
        ),
        ("exercise\tstudent\tmark\tcomment\r\na-proof\tJosé\t1,5\tTrès bien\r\n", "utf-16"),
    ],
)
def test_marks_as_spreadsheets_save_them_survive_regrading(course, text, encoding):
    course.hand_in("José")
    course.hand_in("Zoe")
    course.write("out/marks.csv", text, encoding)
    for _ in range(2):
        assert pick(course.grade(), "student", "total") == [("José", "6.5"), ("Zoe", "")]
    assert "Très bien" in (course.out / "feedback/José.html").read_text(encoding="utf-8")
    assert (course.out / "marks.csv").read_text(encoding="utf-8").count("Zoe") == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a-proof,ada,5,", "row 2: the mark “5” is not a number from 0 to 4"),
        ("a-proof,ada,-1,", "not a number"),
        ("a-proof,ada,01-May,", "not a number"),
        ("a-proof,ada,nan,", "not a number"),
        ("a-proof,ada,1,5,", "a comma splits"),
        ("a-proof,ada,1,5,Good", "more cells than the header"),
        ('a-proof,ada,1,"Good\nspread,ada,1,', "never closes"),
    ],
)
def test_a_doubtful_mark_stops_with_its_cause(course, row, message):
    course.hand_in("ada")
    path = course.write("out/marks.csv", f"exercise,student,mark,comment\n{row}\n")
    before = path.read_bytes()
    with pytest.raises(CourseError, match=message):
        course.grade()
    assert path.read_bytes() == before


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


def test_a_mark_can_replace_an_automatic_one_and_a_misspelt_one_is_reported(course):
    course.hand_in("=ada", spread="WRONG")
    course.write("out/marks.csv", "exercise,student,mark\nspread,'=ada,1\n2,eda,4\nprof,=ada,4")
    assert pick(course.grade(), "spread", "total") == [("1", "")]
    assert len(course.report.warnings) == 2


def test_a_mark_does_not_pass_to_a_changed_answer(course):
    course.hand_in("ada")
    course.hand_in("bo")
    course.grade()
    course.mark_all(3)
    course.hand_in("ada", proof="A new proof.")
    course.hand_in("bo", spread="WRONG")
    ada, bo = course.grade()
    assert ada["total"] == "" and "changed since you marked it in row 2" in ada["notes"]
    assert bo["total"] == "6"
    course.mark_all(4)
    assert course.grade()[0]["total"] == "9"


def test_marks_and_finished_runs_survive_an_interruption(course):
    course.hand_in("ada")
    course.grade()
    course.mark_all(2)
    before = {path: path.read_bytes() for path in course.out.glob("*.csv")}
    course.hand_in("bo", spread="INTERRUPT")
    with pytest.raises(KeyboardInterrupt):
        course.grade()
    assert before == {path: path.read_bytes() for path in course.out.glob("*.csv")}
    course.hand_in("bo")
    course.runs = 0
    assert pick(course.grade(), "total") == [("7",), ("",)]
    assert course.runs == 0


def test_a_grader_failure_is_a_status(course):
    course.hand_in("ada", spread="BREAK")
    course.hand_in("bo")
    assert pick(course.grade(), "spread", "status") == [
        ("", "grader failure"),
        ("2", "to mark"),
    ]


def test_nothing_is_graded_where_the_solutions_fail(course, monkeypatch):
    course.hand_in("ada")
    monkeypatch.setattr(machine, "execute", lambda *_: Run())
    with pytest.raises(CourseError, match="own solutions fail"):
        course.grade()


def test_an_edited_gradebook_and_another_sets_folder_are_not_overwritten(course):
    course.hand_in("ada")
    course.grade()
    course.write("out/grades.csv", "my edits")
    course.grade()
    assert (course.out / "grades-edited-1.csv").read_text() == "my edits"
    course.write("out/.grading/exercises.json", '["another"]')
    with pytest.raises(CourseError, match="another set"):
        course.grade()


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

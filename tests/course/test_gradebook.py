"""Marks and the gradebook."""

import pytest

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.scoring import machine
from lecturelib.course.grading.scoring.execution import Run
from tests.course.classroom import pick, rows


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


def test_two_files_under_different_names_are_one_student(course):
    course.hand_in("s1001")
    course.hand_in("Ada Lovelace", spread="WRONG")
    table = course.grade("id,name\ns1001,Ada Lovelace\n")
    assert pick(table, "id", "spread", "status") == [("s1001", "", "to decide")]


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
    assert ada["total"] == "" and "may be for another version" in ada["notes"]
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


def test_a_grader_failure_costs_only_the_automatic_scores(course):
    course.hand_in("ada", spread="BREAK")
    course.hand_in("bo")
    ada, bo = course.grade()
    assert (ada["spread"], bo["spread"]) == ("", "2") and "did not start" in ada["notes"]
    course.mark_all(3)
    course.hand_in("ada")
    assert course.grade()[0]["total"] == "8"


def test_nothing_is_graded_where_the_solutions_fail(course, monkeypatch):
    course.hand_in("ada")
    monkeypatch.setattr(machine, "execute", lambda *_: Run())
    with pytest.raises(CourseError, match="own solutions fail"):
        course.grade()


def test_an_edited_gradebook_is_not_overwritten(course):
    course.hand_in("ada")
    course.grade()
    course.write("out/grades.csv", "my edits")
    course.grade()
    assert (course.out / "grades-edited-1.csv").read_text() == "my edits"

"""A results folder over a term: late work, decisions, and markers' files."""

import pytest

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.lateness import delay
from lecturelib.course.sets.parsing import parse
from tests.course.classroom import (
    CANVAS,
    CELLS,
    answered,
    pick,
    rows,
    source,
    worksheet,
)

ANA, BO = (f"{name}_assignsubmission_file/hw1.ipynb" for name in ("Ana_1", "Bo_2"))


def test_a_late_zip_adds_to_the_class_and_the_first_zip_does_not_undo_it(course):
    first = course.zip({"ada.ipynb": answered("WRONG"), "bo.ipynb": answered()})
    course.grade("name\nada\nbo\ncy\n")
    course.mark_all(4)
    course.grade()
    late = course.zip({"ada.ipynb": answered(), "cy.ipynb": answered()}, "late.zip")
    assert pick(course.grade(source=late), "name", "total", "status") == [
        *[("ada", "9", "graded"), ("bo", "9", "graded"), ("cy", "", "to mark")]
    ]
    assert course.report.changes == ["ada: 7 → 9"]
    assert "Total: 9" in course.feedback("bo")
    assert course.grade(source=first)[0]["total"] == "9" and not course.report.changes
    course.decide("submission,grade\nada,in.zip")
    assert course.grade(source=first)[0]["total"] == "7"


def test_the_first_command_again_does_not_undo_a_later_worksheet(course):
    first = course.zip({ANA: answered()})
    old = worksheet((1, "Ana"), (2, "Bo", "No submission"))
    course.grade(old, penalty="1")
    late = course.zip({ANA: answered("WRONG"), BO: answered()}, "late.zip")
    status = "Submitted for grading - 2 days late"
    course.grade(worksheet((1, "Ana", status), (2, "Bo", status)), late)
    course.mark_all(4)
    assert pick(course.grade(old, first), "total") == [("6",), ("8",)]
    assert "The later roster.csv still counts" in course.report.warnings[0]
    course.grade(worksheet((8, "Of"), (9, "Another Course")))  # a slip is undone
    assert pick(course.grade(old), "Full name") == [("Ana",), ("Bo",)]


def test_a_page_sent_later_joins_the_notebook_and_asks_for_a_new_mark(course):
    course.zip({"ada/hw1.ipynb": answered(proof=None)})
    course.grade()
    course.mark_all(0)
    assert course.grade()[0]["total"] == "5"
    late = course.zip({"ada/proof.pdf": "%PDF"}, "late.zip")
    for _ in range(2):
        assert pick(course.grade(source=late), "spread", "status") == [("2", "to mark")]


def test_the_zip_of_another_homework_changes_nothing(course):
    course.zip({"ada.ipynb": answered(), "bo.ipynb": answered()})
    before = course.grade()
    theirs = {f"{name}.ipynb": {"cells": []} for name in ("ada", "bo", "cy", "di", "ed")}
    other = course.zip(theirs | {"confused.ipynb": answered()}, "hw2.zip")
    with pytest.raises(CourseError, match="Nothing was changed"):
        course.grade(source=other)
    assert course.grade() == before


def test_a_file_that_leaves_the_folder_counts_until_it_is_dropped(course):
    course.hand_in("ada")
    course.hand_in("bo", proof="Another.")
    course.grade()
    (course.root / "in/ada.ipynb").rename(course.root / "in/eda.ipynb")
    (course.root / "in/bo.ipynb").unlink()
    assert pick(course.grade(), "student") == [("ada",), ("bo",), ("eda",)]
    assert "unless decisions.csv says no: ada, bo" in str(course.report.warnings)
    course.decide("submission,grade\nbo,No\nada,no")
    assert pick(course.grade(), "student") == [("eda",)]


def test_a_mark_added_by_hand_does_not_outlive_its_answer(course):
    course.hand_in("ada", spread="WRONG")
    marks = "exercise,student,mark\nspread,ada,1\n2,ada,3\nspread,bo,1\n"
    course.write("out/marks.csv", marks)
    assert pick(course.grade("id\nada\nbo\n"), "spread", "a-proof") == [("1", "3"), ("1", "")]
    course.hand_in("ada", proof="A new proof.")
    course.hand_in("bo")
    assert pick(course.grade(), "spread", "a-proof", "status") == [("", "", "to mark")] * 2


@pytest.mark.parametrize(
    ("status", "days"),
    [
        ("Submitted for grading -  - ", 0),
        ("Submitted for grading - 3 days 6 hours late -  - ", 3.25),
        ("Submitted for grading - 1 min 30 secs late - Graded", 90 / 86400),
        ("Submitted for grading - 1 year 2 days late", 367),
        ("No submission - Assignment is overdue by: 3 days 2 hours", 0),
        ("Submitted for grading - Extension granted until: Monday, 5 October 2026, 9:00 AM", 0),
        ("Remis pour évaluation - En retard de 12 heures - Noté", 0.5),
        ("Remis pour évaluation - En retard de 36 min 5 s", 2165 / 86400),
        ("Pas de travail remis - Le devoir est en retard de 3 jours", 0),
    ],
)
def test_moodles_statuses(status, days):
    assert delay(status)[1] == pytest.approx(days)


@pytest.mark.parametrize(
    ("rule", "extension", "total"),
    [
        ("0", 0, "9"),
        ("10%/day", 0, "5.4"),
        ("10%/day", 2, "7.2"),
        ("1", 3, "8"),
        ("1", 3.5, "9"),
        ("5/day", 0, "0"),
    ],
)
def test_a_penalty_and_an_extension(course, rule, extension, total):
    course.zip({ANA: answered(), BO: answered()})
    roster = worksheet((1, "Ana", "Submitted for grading - 3 days 2 hours late"), (2, "Bo"))
    course.grade(roster, penalty=rule)
    course.mark_all(4)
    course.decide(f"submission,extension\nana,{extension}")
    ana, bo = course.grade()  # the rule is not given again
    assert (ana["total"], bo["total"]) == (total, "9") and "3 days 2 hours late" in ana["notes"]
    lost = 9 - float(total)
    assert (f"{lost:g} is deducted" if lost else "Nothing is") in course.feedback("Ana_1")


@pytest.mark.parametrize("status", ["Draft (not submitted) -  - ", "No submission"])
def test_what_moodle_does_not_call_submitted_waits_for_a_decision(course, status):
    course.zip({ANA: answered(), BO: answered()})
    course.grade(worksheet((1, "Ana", status), (2, "Bo", status)))
    course.mark_all(4)
    assert pick(course.grade(), "total", "status") == [("", "to decide")] * 2
    assert pick(rows(course.out / "decisions.csv"), "submission") == [("Ana_1",), ("Bo_2",)]
    course.decide("submission,grade\nAna_1,yes\nBo_2,no")
    assert pick(course.grade(), "total", "status") == [("9", "graded"), ("", "missing")]


def test_canvas_teams_and_anonymous_work_are_settled_in_one_line_each(course):
    course.zip(
        {
            "team_12_11_9001_hw1.ipynb": answered(),
            "project_1_13_9002_hw1.ipynb": answered("WRONG"),
            "LATE_anon_q8Zt2_9003_hw_12_2_final.ipynb": answered(),
        }
    )
    table = course.grade(CANVAS, penalty="1/day")
    # 12 and 11 are both users, so the first name can be read in two ways.
    assert pick(table, "ID", "spread", "status") == [
        *[("11", "", "missing"), ("12", "", "missing"), ("13", "0", "to mark")],
        *[("", "2", "to decide")] * 2,
    ]
    course.mark_all(4)
    course.decide("submission,student,days late\nanon_q8Zt2,bother,2\nteam_12,Ann Last+13,")
    assert [row["status"] for row in course.grade()].count("to decide") == 3
    course.decide("submission,student,days late\nanon_q8Zt2,bother,2\nteam_12,Ann Last,")
    assert pick(course.grade(), "ID", "total") == [("11", "9"), ("12", "7"), ("13", "7")]


def test_a_decision_does_not_outlive_the_notebook_that_it_was_about(course):
    course.zip({ANA: answered(), BO: answered("WRONG")})
    course.decide("submission,grade\nBo_2,no")
    assert course.grade(worksheet((1, "Ana"), (2, "Bo", "Draft")))[1]["status"] == "missing"
    assert "says no: Bo_2" in str(course.report.warnings)
    late = course.zip({BO: answered()}, "late.zip")
    for _ in range(2):
        assert course.grade(worksheet((1, "Ana"), (2, "Bo")), late)[1]["spread"] == "2"


def test_a_second_file_of_the_same_plain_name_is_not_credited_to_the_first_author(course):
    course.hand_in("hw1")
    course.decide("submission,student\nhw1,ada")
    assert course.grade("name\nada\nbo\n")[0]["spread"] == "2"
    course.hand_in("hw1", spread="WRONG")
    assert pick(course.grade(), "name", "spread") == [("ada", "2"), ("bo", ""), ("", "0")]


def test_an_earlier_version_does_not_pay_for_the_lateness_of_a_later_one(course):
    first = course.zip({ANA: answered()})
    course.grade(worksheet((1, "Ana")), penalty="1")
    course.mark_all(4)
    late = course.zip({ANA: answered("WRONG")}, "late.zip")
    course.grade(worksheet((1, "Ana", "Submitted for grading - 2 days late")), late)
    course.decide("submission,grade\nAna_1,in.zip")
    assert pick(course.grade(source=first), "total", "status") == [("", "to decide")]
    course.decide("submission,grade,days late\nAna_1,in.zip,0")
    assert course.grade(source=first)[0]["total"] == "9"


def test_one_file_from_canvas_is_known_by_the_roster_or_by_an_earlier_download(course):
    course.zip({"lastann_11_9001_hw.ipynb": answered("WRONG")})
    assert pick(course.grade(CANVAS), "submission", "spread")[0] == ("lastann_11", "0")
    again = course.zip({"lastann_11_9007_hw-1.ipynb": answered()}, "again.zip")
    table = course.grade("name\nAnn Last\n", again)
    assert pick(table, "submission", "spread") == [("lastann_11", "2")]


def test_one_of_several_notebooks_is_chosen(course):
    course.zip({"ada/old.ipynb": answered("WRONG"), "ada/new.ipynb": answered(), "bo.pdf": ""})
    assert course.grade()[0]["status"] == "to decide"
    course.decide("submission,grade\nada,new.ipynb\nbob,no")
    assert course.grade()[0]["spread"] == "2"
    assert "there is no submission or student “bob”" in str(course.report.warnings)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ada,,,a week", "not a number of days"),
        ("ada,,,1\nAda,,,2", "row 3: an earlier row says otherwise"),
    ],
)
def test_a_doubtful_decision_stops_with_its_cause(course, row, message):
    course.hand_in("ada")
    course.decide(f"submission,student,grade,extension\n{row}")
    with pytest.raises(CourseError, match=message):
        course.grade("name\nada\n")


def test_a_returned_mark_is_merged_once_and_the_record_prevails(course):
    course.hand_in("ada")
    course.grade()
    record = course.out / "marks.csv"
    unmarked, version = record.read_bytes(), rows(record)[0]["version"]

    def send(name, mark, marker, saved):
        header = "exercise,student,version,mark,marker,saved"
        row = f"a-proof,ada,{version},{mark},{marker},t{saved}"
        course.write(f"out/returned/{name}.csv", f"{header}\n{row}\n")
        return course.grade()[0]

    assert send("a", 3, "Ann", 2)["a-proof"] == "3"
    assert send("older", 1, "Ann", 1)["a-proof"] == "3"
    assert send("b", 2, "Ann", 3)["a-proof"] == "2"
    record.write_bytes(unmarked)  # a spreadsheet that had been left open
    assert course.grade()[0]["a-proof"] == "2"
    course.edit("marks.csv", lambda row: {"mark": 4, "marker": "Di"})
    assert course.grade()[0]["a-proof"] == "4"
    ada = send("c", 1, "Bob", 4)
    assert (ada["total"], ada["status"]) == ("", "to mark")
    assert "4 (Di) and 1 (Bob)" in course.report.warnings[0]
    assert course.report.changes == ["ada: 9 → no total"]
    course.edit("marks.csv", lambda row: {"mark": 1})
    assert course.grade()[0]["total"] == "6" and course.report.changes == ["ada: 9 → 6"]


def test_marks_wait_when_the_points_change_and_are_then_rescaled(course):
    course.hand_in("ada")
    course.grade()
    course.mark_all(3)
    course.hand_in("bo")
    course.grade()
    course.decide("submission,grade\nbo,no")  # this row keeps the old points, and no mark
    cells = [(kind, text.replace("(4 points)", "(6 points)")) for kind, text in CELLS]
    course.problems = parse(source(cells), "hw1")
    (ada,) = course.grade()
    assert ada["total"] == "" and "out of 4, was for an earlier version" in ada["notes"]
    assert course.grade(edited={"2": "rescale"})[0]["a-proof"] == "4.5"
    assert course.report.changes == ["ada: 8 → 9.5"]
    assert course.grade(edited={"2": "regrade"})[0]["status"] == "to mark"


@pytest.mark.parametrize(
    ("row", "question"),
    [("ada,Nobody,", "“Nobody” is not exactly one student"), ("ada,,maybe", "write yes or no")],
)
def test_a_decision_that_cannot_be_followed_is_asked_again(course, row, question):
    course.hand_in("ada")
    course.decide(f"submission,student,grade\n{row}")
    assert course.grade("name\nada\n")[-1]["status"] == "to decide"
    assert question in rows(course.out / "decisions.csv")[0]["question"]

"""What we write for Moodle and Canvas, read by the rules of their importers.

The rules are those of Moodle's ``mod/assign/feedback/offline/importgradeslib.php``,
``offline/locallib.php`` and ``file/importziplib.php``, and of Canvas's
``lib/gradebook_importer.rb``.
"""

import csv
import io
import re
import zipfile

import pytest

from lecturelib.course.grading.intake.lateness import Penalty
from tests.course.classroom import CANVAS, answered, worksheet

ENGLISH = "Identifier", "Grade", "Last modified (grade)", "Feedback comments"
FRENCH = "Identifiant", "Note", "Dernière modification (note)", "Feedback par commentaires"


def moodle_grades(path, participants, maximum, titles=ENGLISH):
    """The grade and comment that each participant would get."""
    header, *records = csv.reader(io.StringIO(path.read_text(encoding="utf-8"), newline=""))
    identifier, grade, modified, comments = map(header.index, titles)  # exact, or refused
    assert comments > 0, "a feedback column in first place is ignored"
    imported = {}
    for record in records:
        assert len(record) == len(header) and record[modified] == "-"
        number = int(record[identifier][len("Participant ") :])
        if number in participants and 0 <= float(record[grade]) <= maximum:
            imported[number] = float(record[grade]), record[comments]
    return imported


def moodle_files(path, recipients):
    """The page that each user would get. `recipients` maps a number in a name to its users."""
    delivered = {}
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            assert name[0] not in ".~" and "/" not in name
            _, number, subtype, plugin, own = name.split("_", 4)
            assert (subtype, plugin, own) == ("assignsubmission", "file", "feedback.html")
            for user in recipients[int(number)]:
                assert user not in delivered
                delivered[user] = archive.read(name).decode()
    return delivered


def canvas_grades(path):
    """The assignment's heading, its points, and each user's grade."""
    text = path.read_bytes().decode()
    assert not text.startswith("\ufeff")
    header, possible, *records = csv.reader(io.StringIO(text, newline=""))
    assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
    known = 5 if header[2:4] == ["SIS User ID", "SIS Login ID"] else 3
    assert "Section" in header[known - 1] and "Points Possible" in possible[0]
    (assignment,) = header[known:]  # any other column would become an assignment
    return assignment, float(possible[known]), {int(r[1]): float(r[known]) for r in records}


def test_moodle_gives_each_of_two_namesakes_their_own_grade_and_page(course):
    course.zip(
        {
            "~Jo García_12_assignsubmission_file_hw1.ipynb": answered("WRONG"),
            "~Jo García_11_assignsubmission_file/hw1.ipynb": answered(),
            "~Jo García_11_assignsubmission_onlinetext/onlinetext.html": "Hello",
            "Eve Extra_9_assignsubmission_file/hw1.ipynb": answered(),
            "__MACOSX/._hw1.ipynb": "",
        }
    )
    roster = worksheet((11, "~Jo_García"), (12, "~Jo_García"), (13, "Ada", "No submission"))
    course.grade(roster)
    assert moodle_grades(course.out / "upload.csv", {11, 12, 13}, 90) == {}
    assert not moodle_files(course.out / "feedback.zip", {})
    course.mark_all(1.5, "Is $x<0$ <b>possible</b>?")
    assert [row["status"] for row in course.grade()] == [
        *("graded", "graded", "missing", "not on roster")
    ]
    grades = moodle_grades(course.out / "upload.csv", {11, 12, 13}, 90)
    assert {number: grade for number, (grade, _) in grades.items()} == {11: 65, 12: 45}
    assert r"1.5 / 4. Is \(x&lt;0\) &lt;b&gt;possible" in grades[11][1]
    pages = moodle_files(course.out / "feedback.zip", {n: [n] for n in (11, 12, 13)})
    assert pages.keys() == {11, 12}
    assert "Total: 6.5 out of 9" in pages[11] and "Total: 4.5 out of 9" in pages[12]


def test_a_teams_number_is_its_groups_and_not_a_participants(course):
    course.zip(
        {
            "Team A_41_assignsubmission_file/hw1.ipynb": answered(),
            "RD 2_42_assignsubmission_file/hw1.ipynb": answered("WRONG"),
            "Default group_assignsubmission_file/hw1.ipynb": answered(),
        }
    )
    teams = {40: "R&D_2", 41: "R&D_2", 42: "Team A", 43: "Team A", 44: "Default group"}
    course.grade(worksheet(*((n, f"Student {n}") for n in teams), teams=teams))
    course.mark_all(4)
    course.grade()
    grades = moodle_grades(course.out / "upload.csv", teams, 90)
    assert [grades[n][0] for n in teams] == [70, 70, 90, 90, 90]
    pages = moodle_files(course.out / "feedback.zip", {41: [42, 43], 42: [40, 41]})
    assert pages.keys() == {40, 41, 42, 43}
    assert all(f"Student {n}" in page for n, page in pages.items())
    assert "attach feedback/Default-group.html by hand" in str(course.report.warnings)


def test_a_french_worksheet_with_lateness_and_an_earlier_comment(course):
    course.zip({"Zoé_7_assignsubmission_file/hw1.ipynb": answered()})
    roster = (
        "Identifiant;Nom complet;Statut;Note;Note maximale;Dernière modification (note);"
        "Feedback par commentaires\nParticipant 7;Zoé;Remis pour évaluation - En retard de "
        "1 jour 3 heures - ;;18,00;-;<p>Venez me voir.</p><p>Total: 3 out of 9.</p>\n"
    )
    course.grade(roster, penalty=Penalty.parse("1/day"))
    course.mark_all(4)
    course.grade()
    grade, comment = moodle_grades(course.out / "upload.csv", {7}, 18, FRENCH)[7]
    assert grade == 14 and comment.startswith("<p>Venez me voir.</p><p>Total: 7 out of 9.")
    assert "1 jour 3 heures late" in comment


@pytest.mark.parametrize(
    ("column", "points", "heading", "warning"),
    [
        ("Homework 1 (5)", "9.00", "Homework 1 (5)", "^$"),
        ("Homework 1 (5)", "20.00", "Homework 1 (5)", "out of 20.00 in Canvas.*out of 9"),
        ("Quiz (5)", "20.00", "Homework 1", "no one assignment called"),
    ],
)
def test_canvas_round_trip(course, column, points, heading, warning):
    course.zip({"all/lastann_11_12_hw1-1.ipynb": answered(), "all/.DS_Store": ""})
    course.grade(CANVAS.replace("Homework 1 (5)", column).replace("9.00", points))
    course.mark_all(3.5)
    course.grade()
    assert canvas_grades(course.out / "upload.csv") == (heading, 9, {11: 8.5})
    assert re.search(warning, "".join(course.report.warnings))

"""What earlier versions stored: results folders, and handouts of the book's own sets.

Commit 66af554 wrote the zips of format 1, and a56cc6a that of format 2. The zip of
format 3 is the record of that same class, and guards the hashes that its marks name.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

from lecturelib.cli import main
from lecturelib.course.sets import catalogue
from lecturelib.course.sets.archive import archived, is_as_installed
from lecturelib.course.sets.catalogue import locate
from lecturelib.course.sets.handout import student_version
from lecturelib.course.sets.key import answer_key
from tests.course.classroom import cell, pick, rows, sandbox, save


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    sandbox()
    monkeypatch.chdir(tmp_path)
    return lambda name: shutil.unpack_archive(Path(__file__).with_name(name), tmp_path)


def grade(*arguments):
    assert main(["grade", *arguments, "--out", "results"]) == 0
    return rows(Path("results/grades.csv"))


def scores(table):
    return [{k: v for k, v in row.items() if k not in ("status", "notes")} for row in table]


def test_a_class_of_format_1_keeps_its_totals(unpack, capsys):
    unpack("format1-class.zip")
    before = rows(Path("results/grades.csv"))
    assert [row["total"] for row in before] == ["9", "5.5", "5", "7.5", "", "5"]
    assert main(["grade", "hw1.ipynb", "handout", "--roster", "roster.csv", "--out", "results"])
    assert "Grade the earlier download into it first" in capsys.readouterr().err
    for notes in 1, 0:
        assert scores(grade("hw1.ipynb", "class.zip", "--roster", "roster.csv")) == scores(
            before
        )
        printed = capsys.readouterr()
        assert "changed" not in printed.out and printed.err.count("\n") == notes


def test_a_messy_term_of_format_2_comes_over_whole(unpack, capsys):
    """It has late work, a penalty, decisions, two markers, work on paper and new points."""
    unpack("format2-class.zip")
    before, old_marks = rows(Path("results/grades.csv")), Path("results/marks.csv").read_bytes()
    assert [row["total"] for row in before] == ["9", "9", "9", "13", "4", "8", "", ""]
    for arguments in ["class.zip", "--roster", "first.csv"], ["late.zip"], ["class.zip"]:
        assert scores(grade("hw1.ipynb", *arguments)) == scores(before)
        assert "changed" not in capsys.readouterr().out
        shutil.rmtree("results/.grading", ignore_errors=True)
        shutil.rmtree(".released", ignore_errors=True)
    assert "Good." in Path("results/feedback/Di_4.html").read_text(encoding="utf-8")
    assert not [*Path("results").glob("grades-edited*")]

    # The assistant has gone on marking on the old page, and the old spreadsheet is saved.
    shutil.move("assistant.csv", "results/returned")
    Path("results/marks.csv").write_bytes(old_marks)
    Path("results/decisions.csv").write_text("submission,grade,days late\nAna,class.zip,0\n")
    totals = [row["total"] for row in grade("hw1.ipynb", "late.zip")]
    assert totals == ["7", "9", "9", "13", "4", "8", "", "7"]
    Path("results/marks.csv").write_bytes(old_marks.replace(b'"4","Good."', b'"1","Good."'))
    assert "markers disagree" in grade("hw1.ipynb", "late.zip")[3]["notes"], "an older copy"


def test_a_record_of_format_3_keeps_its_totals(unpack):
    unpack("format3-class.zip")
    totals = [row["total"] for row in grade("hw1.ipynb", "late.zip")]
    assert totals == ["9", "9", "9", "13", "4", "8", "", ""]


def test_a_folder_of_format_2_that_lost_its_hidden_part_forgets_no_penalty(unpack, capsys):
    unpack("format2-class.zip")
    shutil.rmtree("results/.grading")
    assert main(["grade", "hw1.ipynb", "class.zip", "--out", "results"]) == 1
    assert "Give --late-penalty" in capsys.readouterr().err
    options = "--roster", "first.csv", "--late-penalty", "1/day", "--edited", "2=rescale"
    assert pick(grade("hw1.ipynb", "class.zip", *options), "total")[1:4] == [
        *[("9",), ("",), ("13",)]  # Cy's returned mark may be newer than its correction
    ]


def test_a_class_that_had_the_books_set_in_format_1_is_graded_against_that(unpack):
    unpack("format1-book.zip")
    before = rows(Path("results/grades.csv"))
    assert pick(before, "total", "out of") == [("23", "23"), ("9.5", "23"), ("0", "23")]
    assert main(["release", "04", "--out", "next-year"]) == 0
    assert scores(grade("04", "in")) == scores(before)
    with zipfile.ZipFile("late.zip", "w") as late:
        late.write("in/ada.ipynb", "di.ipynb")
    *same, di = grade("04", "late.zip")
    assert scores(same) == scores(before) and (di["out of"], di["status"]) == ("23", "to mark")


@pytest.mark.parametrize("is_recorded", [True, False])
def test_an_upgrade_does_not_change_the_set_of_a_class(unpack, monkeypatch, is_recorded):
    (given,) = archived(["12:1-2"])
    if is_recorded:
        assert main(["release", "12:1-2", "--out", "handout"]) == 0
        given = catalogue.select(["12:1-2"])
    notebook = student_version(given, answer_key(given))
    cell(notebook, f"{given.exercises[0].name}-answer").source += "\n"
    save(notebook, Path("in/ada.ipynb"))

    upgraded = Path("installed").resolve()
    shutil.copytree(locate("12").parent, upgraded / "book/exercises")
    path = upgraded / "book/exercises" / locate("12").name
    path.write_bytes(path.read_bytes().replace(b" points)", b"0 points)"))
    for module in "catalogue", "archive":
        monkeypatch.setattr(f"lecturelib.course.sets.{module}.book_source", lambda: upgraded)
    assert catalogue.select(["12:1-2"]).points > given.points
    assert pick(grade("12:1-2", "in"), "out of", "status") == [(f"{given.points:g}", "to mark")]
    assert grade(f"{path}:1-2", "in")[0]["status"] == "to decide", "by its path, it is an edit"


def test_an_instructors_copy_of_a_set_is_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book/exercises").mkdir(parents=True)
    copy = Path(shutil.copy(locate("04"), "book/exercises"))
    Path("_toc.yml").touch()
    assert is_as_installed(["04:2"]) and not is_as_installed([f"./{copy}:2"])
    copy.write_bytes(copy.read_bytes() + b"\n")
    assert not is_as_installed(["04:2"])


@pytest.mark.parametrize(
    ("number", "points"), list(enumerate([20, 23, 23, 23, 23, 25, 24, 29, 23, 23, 23], 1))
)
def test_each_set_of_format_1_keeps_its_maximum(number, points):
    assert [*archived([str(number)])][-1].points == points

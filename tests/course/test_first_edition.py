"""A class that was given one of the book's sets by version 0.1.0.

That version wrote the handout behind the submissions, and the results, in ``format1-book.zip``.
"""

import shutil
import zipfile
from pathlib import Path

import pytest

from lecturelib.cli import main
from lecturelib.course.grading.first_edition import first_edition, was_handed_out
from lecturelib.course.grading.intake.submissions import find
from lecturelib.course.sets.catalogue import locate, select
from lecturelib.course.sets.handout import student_version
from lecturelib.course.sets.key import answer_key
from tests.course.classroom import pick, rows, sandbox, save


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("format1-book.zip")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_the_same_command_gives_the_same_totals_and_a_late_zip_adds_to_them(stored, capsys):
    sandbox()
    before = rows(Path("results/grades.csv"))
    assert pick(before, "total", "out of") == [("23", "23"), ("9.5", "23"), ("0", "23")]
    columns = [column for column in before[0] if column != "notes"]
    assert main(["release", "04", "--out", "next-year"]) == 0
    assert main(["grade", "04", "in", "--out", "results"]) == 0
    assert pick(rows(Path("results/grades.csv")), *columns) == pick(before, *columns)
    with zipfile.ZipFile("late.zip", "w") as late:
        late.write("in/ada.ipynb", "di.ipynb")
    assert main(["grade", "04", "late.zip", "--out", "results"]) == 0
    *same, di = rows(Path("results/grades.csv"))
    assert pick(same, *columns) == pick(before, *columns)
    assert (di["out of"], di["status"]) == ("23", "to mark")
    assert not capsys.readouterr().err


def test_only_its_own_handouts_are_taken_for_the_first_edition(stored):
    with find(Path("in")) as old:
        assert was_handed_out(first_edition(["04:2,4"]), old)
        assert not was_handed_out(first_edition(["04:2", "03:1"]), old)
    present = select(["04:2"])  # its statement is as it was
    save(student_version(present, answer_key(present)), Path("new/ada.ipynb"))
    with find(Path("new")) as new:
        assert not was_handed_out(first_edition(["04:2"]), new)


def test_a_new_question_or_an_instructors_copy_has_no_first_edition(stored):
    Path("book/exercises").mkdir(parents=True)
    copy = shutil.copy(locate("04"), "book/exercises")
    for choice in "04:D1", "04:4a", "12", copy, f"./{copy}:2":
        assert first_edition([choice]) is None, choice


@pytest.mark.parametrize(
    ("number", "points"), list(enumerate([20, 23, 23, 23, 23, 25, 24, 29, 23, 23, 23], 1))
)
def test_each_set_keeps_its_maximum(number, points):
    assert first_edition([str(number)]).points == points

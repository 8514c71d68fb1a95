import nbformat
import pytest
from nbformat.v4 import new_output
from nbgrader.api import Gradebook

from lecturelib.cli import main
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.catalogue import select
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import parse
from tests.course.classroom import CELLS, MODE, SPREAD, cell, run_nbgrader, save, source


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    path = save(source(), tmp_path_factory.mktemp("set") / "hw1.ipynb")
    assert main(["prepare", str(path)]) == 0
    return path


def test_preparing_changes_neither_the_exercises_nor_the_hidden_cases(prepared):
    before, after = parse(source(), "hw1"), select([str(prepared)])
    for old, new in zip(before.exercises, after.exercises, strict=True):
        assert (old.code, old.hint, old.solution) == (new.code, new.hint, new.solution)
    assert answer_key(before).cases["spread"] == answer_key(after).cases["spread"]


def test_a_release_leaks_nothing(prepared, tmp_path):
    notebook = nbformat.read(prepared, as_version=4)
    notebook.metadata.widgets = {"state": "metadatasecret"}
    notebook.cells[1].outputs = [new_output("stream", text="outputsecret")]
    notebook.cells[0].attachments = {"unused.png": {"image/png": "picturesecret"}}
    save(notebook, tmp_path / "hw1.ipynb")
    assert main(["release", str(tmp_path / "hw1.ipynb"), "--out", str(tmp_path / "out")]) == 0
    text = (tmp_path / "out" / "hw1.ipynb").read_text(encoding="utf-8")
    assert "secret" not in text and "987654" not in text and "bincount" not in text
    released = nbformat.reads(text, as_version=4)
    nbformat.validate(released)
    assert released.metadata.lecturelib.format == 2
    assert "Binder keeps no files" in text


def test_a_release_overwrites_only_an_untouched_release(prepared, tmp_path, capsys):
    command = ["release", str(prepared), "--out", str(tmp_path)]
    assert main(command) == main(command) == 0
    worked_on = nbformat.read(tmp_path / "hw1.ipynb", as_version=4)
    cell(worked_on, "spread-answer").source = SPREAD
    save(worked_on, tmp_path / "hw1.ipynb")
    assert main(command) == 1
    assert main(["release", str(prepared), "--out", str(prepared.parent)]) == 1
    assert "codesecret" in prepared.read_text(encoding="utf-8")
    assert main(["release", str(tmp_path / "hw1.ipynb"), "--out", str(tmp_path)]) == 1
    assert "is a student's version" in capsys.readouterr().err


def test_exercises_from_several_sets_are_renumbered(prepared, tmp_path):
    assert main(["release", f"{prepared}:3", "1:1-2", "--out", str(tmp_path)]) == 0
    text = (tmp_path / "homework.ipynb").read_text(encoding="utf-8")
    assert "Exercise 1: A mode" in text and "Exercise 3: A linear classifier" in text
    assert "spread" not in text


def test_bad_choices_are_explained(prepared, tmp_path):
    for name, value in ("a", 1), ("b", 2):
        cells = [
            CELLS[0],
            ("code", f"RATE = {value}"),
            (CELLS[7][0], f"## Exercise: {name} (1 point)"),
            CELLS[9],
        ]
        save(source(cells), tmp_path / f"{name}.ipynb")
    for choices, message in [
        ([f"{prepared}:4"], "has exercises 1, 2, 3, and not 4"),
        ([f"{prepared}:1,1"], "two exercises are called"),
        (["99"], "neither a file nor"),
        ([str(tmp_path / "a.ipynb"), str(tmp_path / "b.ipynb")], "both define `RATE`"),
    ]:
        with pytest.raises(CourseError, match=message):
            select(choices)


@pytest.mark.parametrize(
    ("index", "old", "new"),
    [
        (2, " (2 points)", ""),
        (4, "### END SOLUTION", ""),
        (4, "BEGIN SOLUTION", "begin solution"),
        (4, "SOLUTION", "ANSWER"),
        (5, "HIDDEN TESTS", "HIDDEN TEST"),
        (5, "HIDDEN TESTS", ""),
        (6, "**Solution.**", "Solution:"),
        (7, "## Exercise", "## Question"),
        (8, "Two cases.", "Two cases.\n\n**Solution.** Obvious."),
        (12, "def as_frequent", "### BEGIN HIDDEN TESTS\ndef as_frequent"),
    ],
)
def test_a_slip_that_could_leak_a_solution_is_refused(index, old, new):
    cells = list(CELLS)
    cells[index] = cells[index][0], cells[index][1].replace(old, new)
    with pytest.raises(CourseError, match=r"hw1, exercise \d"):
        parse(source(cells), "hw1")


def test_a_solution_continued_in_a_second_cell_is_refused():
    with pytest.raises(CourseError, match="exercise 2"):
        parse(source([*CELLS[:10], ("markdown", "And so on."), *CELLS[10:]]), "hw1")


def test_real_nbgrader_gives_full_marks_and_none(prepared, tmp_path):
    save(nbformat.read(prepared, as_version=4), tmp_path / "source/hw/hw1.ipynb")
    run_nbgrader(tmp_path, "generate_assignment", "hw")
    released = tmp_path / "release/hw/hw1.ipynb"
    assert "secret" not in released.read_text(encoding="utf-8")
    notebook = nbformat.read(released, as_version=4)
    save(notebook, tmp_path / "submitted/blank/hw/hw1.ipynb")
    cell(notebook, "spread-answer").source = SPREAD
    cell(notebook, "mode-answer").source = MODE
    save(notebook, tmp_path / "submitted/solved/hw/hw1.ipynb")
    run_nbgrader(tmp_path, "autograde", "hw")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as gradebook:
        solved, blank = (gradebook.find_submission("hw", name) for name in ("solved", "blank"))
        assert (solved.code_score, solved.max_code_score, blank.score) == (5, 5, 0)

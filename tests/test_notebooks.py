"""The committed notebooks are in the state that nbval needs, and nbval does catch a change."""

import copy
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from lecturelib.authoring.refresh import refresh, strip
from lecturelib.cli import main
from tests.site.books import NOTEBOOKS, ROOT, build, write_book, write_notebook

FIGURE = """
from lecturelib import figures as fg
fg.Figure(fg.axes("x", "y"), caption="Nothing moves.", alt="Empty axes.")
"""
EXPLORER = """
fg.Explorer(lambda ax, a: {"a": a}, fg.axes("x", "y"), a=fg.Slider("a", [1, 2]),
            caption="Nothing moves.", alt="Empty axes.")
"""


def assert_refreshed(notebook):
    """nbval passes a cell that was never executed, or that is marked to be ignored."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    counts = [cell.execution_count for cell in code]
    assert counts == list(range(1, len(code) + 1)), "not executed: run `lecturelib refresh`"
    stripped = copy.deepcopy(notebook)
    strip(stripped)
    assert stripped.cells == notebook.cells, "not stripped: run `lecturelib refresh`"
    assert "widgets" not in notebook.metadata
    for cell in code:
        assert "nbval" not in f"{cell.source} {cell.metadata}".lower(), "exempt from nbval"
        assert not any(output.get("name") == "stderr" for output in cell.outputs)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_the_notebook_is_refreshed(name):
    assert_refreshed(nbformat.read(ROOT / name, as_version=4))


def test_an_unexecuted_notebook_is_refused(tmp_path):
    write_notebook(tmp_path / "new.ipynb", "# New", "print(1)")
    with pytest.raises(AssertionError, match="not executed"):
        assert_refreshed(nbformat.read(tmp_path / "new.ipynb", as_version=4))


def test_nbval_passes_a_refreshed_notebook_and_fails_on_a_changed_number(tmp_path):
    same, changed = tmp_path / "same.ipynb", tmp_path / "changed.ipynb"
    write_notebook(same, "# Same", FIGURE, EXPLORER, "print(f'{1 / 7:.4f}')")
    refresh(same)
    assert_refreshed(nbformat.read(same, as_version=4))
    assert "<svg" not in same.read_text()
    changed.write_text(same.read_text().replace("0.1429", "0.1428"))
    shutil.copy(ROOT / "conftest.py", tmp_path)
    command = [sys.executable, "-m", "pytest", "--nbval", "-q", "-rf"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 5 passed" in report
    assert "FAILED changed.ipynb::Cell 2" in report


@pytest.mark.site
def test_nbval_checks_the_run_of_the_build_unless_that_is_out_of_date(tmp_path):
    def check():
        command = [sys.executable, "-m", "pytest", "--nbval", "--built-outputs", "-q", "-rf"]
        return subprocess.run(
            [*command, chapter],
            cwd=book,
            env=os.environ | paths,
            capture_output=True,
            text=True,
        ).stdout

    book, runs = tmp_path / "book", tmp_path / "runs"
    chapter, paths = book / "chapter.ipynb", {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    (tmp_path / "own.py").write_text("VALUE = 1 / 7")
    count = (
        f"import sys; sys.path.append({str(tmp_path)!r}); open({str(runs)!r}, 'a').write('x')"
    )
    number = "import own; print(f'{own.VALUE:.4f}')"
    write_book(book, "# Home", "# Chapter", FIGURE, EXPLORER, count, number)
    shutil.copy(ROOT / "conftest.py", book)
    refresh(chapter)
    build(book, **paths)
    assert "4 passed" in check()
    chapter.write_text(chapter.read_text().replace("0.1429", "0.1250"))
    assert "FAILED chapter.ipynb::Cell 3" in check()
    assert runs.read_text() == "xx", "only refresh and the build ran it"
    (tmp_path / "own.py").write_text("VALUE = 0.125 + 0")
    assert "4 passed" in check()
    assert runs.read_text() == "xxx"


def test_refresh_leaves_a_failing_notebook_alone(tmp_path, capsys):
    path = tmp_path / "bad.ipynb"
    write_notebook(path, "# Bad", "print(1)", "1 / 0")
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err
    assert path.read_bytes() == before

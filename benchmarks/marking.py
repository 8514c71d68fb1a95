"""A class of 120 once its code has been run: grading it again."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import nbformat

from benchmarks.timing import Row, limit, peak_megabytes, timed
from lecturelib.course.sets.catalogue import locate
from lecturelib.course.sets.handout import student_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import cell_id

SET = locate("01")
STUDENTS = 120


def download(path: Path) -> None:
    """Write Moodle's zip. Each proof differs, and every fourth student adds a scan of 2 MB."""
    problems = read(SET)
    notebook = student_version(problems, answer_key(problems))
    cells = {cell.id: cell for cell in notebook.cells}
    with zipfile.ZipFile(path, "w") as archive:
        for student in range(STUDENTS):
            for e in problems.exercises:
                proof = f"{e.solution}\n\nSo $x_{{{student}}} \\ge 0$."
                if e.written or e.code:
                    cells[cell_id(e.name, "answer")].source = proof if e.written else e.solved
            folder = f"Student {student}_{student + 1}_assignsubmission_file"
            archive.writestr(f"{folder}/hw.ipynb", nbformat.writes(notebook))
            if student % 4 == 0:
                archive.writestr(f"{folder}/scan.pdf", b"%PDF" + os.urandom(2 * 2**20))


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        source, out = Path(name, "class.zip"), Path(name, "results")
        download(source)
        command = ["grade", str(SET), str(source), "--out", str(out)]
        run = f"from lecturelib.cli import main; assert main({command}) == 0"
        peak_megabytes(run)
        again = timed(lambda: peak_megabytes(run))[1]
        yield limit(f"Grade {STUDENTS} unchanged submissions again", again, 2, "s")

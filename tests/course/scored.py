"""Submissions to the classroom's set whose scores are given, for testing the pages alone."""

import io
from types import SimpleNamespace

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.scoring.notebook import Answer, SubmittedCell
from lecturelib.course.grading.scoring.score import Result, Score, Witness
from tests.course.classroom import homework

DOUBTED = Score(
    None,
    "to mark",
    remark="`spread` gave another result when the notebook was saved",
    witnesses=(Witness("Saved output", "0.375", 2), Witness("Fresh run", "<b>0.5</b>", 0)),
    version="w1",
)


def scored(label, spread=None, proof=None, mode=None, wrote=(), **result):
    """An entry whose proof is the cells or texts that it `wrote`. By default all is right."""
    scores = {
        "spread": spread or Score(2, "correct"),
        "a-proof": proof or Score(4, "marked"),
        "mode": mode or Score(3, "correct"),
    }
    problems, key = homework()
    cells = [SubmittedCell(False, c) if isinstance(c, str) else c for c in wrote]
    answers = {
        e.name: Answer(key.question(e, 0), key.solution(e, 0), cells if e.written else ())
        for e in problems.exercises
    }
    file = SimpleNamespace(name=f"{label}.ipynb", digest="0" * 64, size=0, open=io.BytesIO)
    work = Result(scores, file.name, answers=answers, **result)
    return Entry(label, files=[file], result=work)

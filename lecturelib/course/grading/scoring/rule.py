"""The one rule: a score is automatic only when its witnesses agree on the points."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lecturelib.course.grading.scoring.execution import Run
from lecturelib.course.grading.scoring.notebook import SubmittedCell, Work
from lecturelib.course.grading.scoring.score import Score, Witness, to_review

TYPED, SAVED, FRESH = "Typed", "Saved output", "Fresh run"
_SAYS = {
    TYPED: "the typed answer is",
    SAVED: "the saved output has",
    FRESH: "a fresh run gives",
}


@dataclass(frozen=True)
class Evidence:
    """A student's work, the `code` cells that were run for it, and what the run gave."""

    work: Work
    code: Sequence[str]
    run: Run

    def errors_in(self, cells: Sequence[SubmittedCell]) -> list[dict[str, Any]]:
        """What failed in these cells."""
        sources = {cell.source for cell in cells}
        return [error for error in self.run.errors if self.code[error["cell"]] in sources]


def settle(score: Score, witnesses: Sequence[Witness], doubt: str = "") -> Score:
    """Let a score stand, or have it wait. A `doubt` says why a 0 may be unfair."""
    against = [w for w in witnesses if w.points is not None and w.points != score.points]
    if not (against or score.points is None or (doubt and not score.points)):
        return score
    remark = doubt or score.remark
    if score.points is not None and not doubt:
        sides = against[0], next(w for w in witnesses if w.points == score.points)
        remark = ", but ".join(f"{_SAYS[w.source]} `{w.shows}`" for w in sides)
    return replace(to_review(remark, score.text), witnesses=tuple(witnesses))


_VERSIONS = re.compile(
    r"module '[\w.]+' has no attribute|unexpected keyword argument|invalid keyword argument"
    r"|(was|been|is) (removed|deprecated)|no longer supported|NumPy \d|Unable to avoid copy"
    r"|only 0-dimensional arrays|setting an array element with a sequence"
    r"|out of bounds for u?int"
    r"|object has no attribute '(ptp|itemset|newbyteorder|tostring|mT|A|is_integer)'"
)
"""What Python and its libraries say of code that another of their versions accepts."""


def is_local(outcome: Mapping[str, Any]) -> bool:
    """Whether an error is one that the code may not have met on the student's computer."""
    lacking = "ImportError", "ModuleNotFoundError", "FileNotFoundError", "PermissionError"
    kinds = *lacking, "OSError", "EOFError", "Lost"
    return outcome.get("error") in kinds or bool(_VERSIONS.search(outcome.get("detail", "")))


def cell_error(error: Mapping[str, str]) -> str:
    """Describe a statement that failed, in words that a student can read."""
    lines = (line for line in error["code"].split("\n") if not line.startswith("#"))
    code = f"`{line}`" if (line := next(lines, "")) else "A cell"
    if error["error"] == "Lost":
        return f"{code} {error['detail']}"
    return f"{code} raised {error['error']}: {error['detail']}"

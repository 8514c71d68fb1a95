"""Names for an answer. A mark holds for one of them, so these hashes must never change."""

import re

from lecturelib.course.grading.scoring.notebook import Cells, SubmittedCell, Work, digest
from lecturelib.course.grading.scoring.sections import Sections
from lecturelib.course.sets.problem_set import Exercise

_DEFINITION = re.compile(
    r"^(?:(?:def|class) +(\w+)|([\w, ]+)[^\n=(]*=|(?:from|import) (.*))", re.M
)


def answer_hash(exercise: Exercise, work: Work, sections: Sections) -> str:
    """A hash of all that a marker would count as the answer, and of nothing else."""
    own = sections.answer(exercise)
    if exercise.written or not own:  # it may be anywhere in the text or the other files
        cells, files = [*own, *sections.elsewhere], list(work.others)
    else:
        cells, files = _with_helpers(own, sections.own), []
    if not (exercise.written or own):
        cells += [cell for cell in sections.own if exercise.variable in cell.source]
    shown = [as_read(cell, exercise.written) for cell in cells]
    return digest("", [shown, files, {} if exercise.written else work.modules])


def as_read(cell: SubmittedCell, with_output: bool) -> list[object]:
    """A cell's words and pictures. In code, the indentation counts as well."""
    lines = [line.rstrip() for line in cell.source.split("\n") if line.strip()]
    output = (cell.pictures, cell.printed) if with_output or not cell.is_code else ()
    return [lines if cell.is_code else cell.source.split(), *output]


def _with_helpers(cells: Cells, others: Cells) -> list[SubmittedCell]:
    """These cells, and those of the `others` that define a name which they use."""
    found, rest = list(cells), [c for c in others if c.is_code and c not in cells]
    for cell in found:  # it grows
        used = set(re.findall(r"\w+", cell.source))
        for other in list(rest):
            if used & set(re.findall(r"\w+", str(_DEFINITION.findall(other.source)))):
                found.append(other)
                rest.remove(other)
    return found

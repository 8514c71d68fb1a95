"""What scoring gives: a score for each answer, and the result of a submission."""

from dataclasses import dataclass, field

from lecturelib.course.grading.scoring.notebook import Answer, SubmittedCell


@dataclass(frozen=True)
class Witness:
    """One piece of evidence about an answer, and the points that it alone would earn.

    `source` is "Typed", "Saved output" or "Fresh run". `points` is None if it settles nothing.
    """

    source: str
    shows: str
    points: float | None = None


@dataclass(frozen=True)
class Score:
    """The result of one exercise. `points` is None while it waits for a mark."""

    points: float | None
    verdict: str
    """One of: correct, wrong, not attempted, to mark and, once a person has, marked."""
    text: str = ""
    """What the automatic check found. It never gives the right answer or a hidden case."""
    misconception: str | None = None
    """The message of the named mistake that the answer matches."""
    remark: str = ""
    """Why it waits, or waited. The marker and the student read the same words."""
    witnesses: tuple[Witness, ...] = ()
    given: str = ""
    """A wrong answer in a few words that name nobody, by which the report groups it."""
    blank: bool = False
    personal: bool = False
    """Whether it rests on the identifier that the student typed."""
    same: str = ""
    """A hash that identical answers share, or empty."""
    trivial: bool = True
    """Whether it is so short that two students may well write the same."""
    version: str = ""
    """The name of this answer under this key. A mark holds for one version."""
    comment: str = ""
    seen: str = ""
    """Names the marks that it has had. A marker hands this back, to show what they saw."""
    merged: tuple[str, ...] = ()
    """The times of the edits on the marking page that the record holds."""


def to_review(remark: str, text: str = "") -> Score:
    """A score that waits for a marker."""
    return Score(None, "to review", text=text, remark=remark)


@dataclass(frozen=True)
class Result:
    """A student's scores by exercise. `trouble` is the status if grading could not be done.

    `elsewhere` holds what they wrote outside their written answers, and `identifier` what they
    typed to get their numbers. `practice` says that the handout was one for practice.
    """

    scores: dict[str, Score] = field(default_factory=dict)
    file: str = ""
    trouble: str = ""
    remarks: tuple[str, ...] = ()
    cell_errors: tuple[str, ...] = ()
    answers: dict[str, Answer] = field(default_factory=dict)
    elsewhere: tuple[SubmittedCell, ...] = ()
    identifier: str = ""
    practice: bool = False

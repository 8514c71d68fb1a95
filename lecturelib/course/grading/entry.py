"""A line of the gradebook: one piece of work, its authors, and how it stands."""

from dataclasses import dataclass, field

from lecturelib.course.grading.intake.roster import Owners
from lecturelib.course.grading.intake.submissions import File, Submission
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.sets.problem_set import ProblemSet


@dataclass
class Entry:
    """The work of one student or team, or its absence. `page` names its feedback file.

    `labels` are the names that a mark may call it by, and `changed` is the last download that
    changed its work. `hold` is the sentence that says why
    it has no total yet, and `question` is what the instructor is asked.
    """

    label: str
    students: Owners = ()
    submissions: list[Submission] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    result: Result = field(default_factory=Result)
    labels: list[str] = field(default_factory=list)
    changed: int = 0
    page: str = ""
    unmatched: bool = False
    dropped: bool = False
    hold: str = ""
    question: str = ""
    late: str = ""
    deduction: float = 0

    @property
    def authors(self) -> str:
        """Its authors' names, as far as they are known."""
        return (
            ", ".join(student.name for student in self.students if student.name) or self.label
        )

    def ask(self, hold: str, question: str) -> None:
        """Withhold the total until the instructor answers. One question is asked at a time."""
        if not self.hold:
            self.hold, self.question = hold, question

    def points(self, problems: ProblemSet) -> list[float | None]:
        """The points for each exercise, with None for any that is not settled."""
        scores = self.result.scores
        return [scores[e.name].points if e.name in scores else None for e in problems.exercises]

    def earned(self, problems: ProblemSet) -> float | None:
        """The sum, once everything is settled. A partial sum would pass for a grade."""
        settled = [points for points in self.points(problems) if points is not None]
        complete = len(settled) == len(problems.exercises) and not self.hold
        return float(sum(settled)) if complete else None

    def total(self, problems: ProblemSet) -> float | None:
        """That sum, less any penalty for lateness."""
        earned = self.earned(problems)
        return None if earned is None else round(max(earned - self.deduction, 0.0), 5)

    def status(self, problems: ProblemSet) -> str:
        """What the instructor has to do next about this work, if anything."""
        verdicts = {score.verdict for score in self.result.scores.values()}
        if self.hold or self.unmatched or "to decide" in verdicts:
            return "to decide"
        if self.total(problems) is not None:
            return "graded"
        return "to mark" if verdicts else "missing"

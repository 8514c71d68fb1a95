"""Score one submission: run its notebook, and gather each answer with its score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lecturelib.course.answers.personal import PRACTICE
from lecturelib.course.grading.intake.submissions import File
from lecturelib.course.grading.scoring import notebook
from lecturelib.course.grading.scoring.edits import Edition, Edits
from lecturelib.course.grading.scoring.machine import Machine
from lecturelib.course.grading.scoring.notebook import (
    Answer,
    SubmittedCell,
    Work,
    digest,
    squeezed,
)
from lecturelib.course.grading.scoring.process import Stopped
from lecturelib.course.grading.scoring.sandbox import Sandbox
from lecturelib.course.grading.scoring.score import Result, Score, to_review
from lecturelib.course.grading.scoring.sections import Sections
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.problem_set import Exercise, ProblemSet

TRIVIAL = 150
"""Answers with fewer characters of the student's own may well be identical by chance."""


class Scorer:
    """Scores submissions to one set, and keeps finished runs and decisions in `state`.

    `records` and `decisions` are as `Edits` takes them.
    """

    def __init__(
        self,
        problems: ProblemSet,
        sandbox: Sandbox,
        state: Path,
        records: Sequence[Path] = (),
        decisions: Mapping[str, str] | None = None,
    ) -> None:
        self._machine = Machine(sandbox, state / "runs")
        self.problems, self.sandbox, self.stop = problems, sandbox, self._machine.stop
        self._present = Edition(problems, answer_key(problems))
        self._edits = Edits(self._present, records, state, decisions or {})
        self.undecided = self._edits.undecided
        self._found: set[str] = set()

    def warnings(self) -> list[str]:
        """How the set differs from what was handed out, going by the submissions so far."""
        lines = self._edits.warnings()
        absent = [e.label for e in self.problems.exercises if e.name not in self._found]
        if self._found and absent:
            lines.append(
                f"no notebook has {'; '.join(absent)}. Give grade the same choice of exercises "
                "that you gave to release"
            )
        return lines

    def rescales(self, exercise: Exercise) -> bool:
        """Whether a mark that was given out of other points keeps its share."""
        return self._edits.decision(exercise) in ("rescale", "either")

    def rehearse(self) -> None:
        """Refuse to grade a class where the set's own solutions would not get full marks."""
        self._machine.rehearse(self.problems, self._present.key)

    def score(self, files: Sequence[File]) -> Result:
        """Score one student's or team's files."""
        work = notebook.choose(files, self._is_for_this_set)
        releases = self._edits.releases(work)
        sections = self._sections(work)
        exercises = self.problems.exercises
        self._found.update([e.name for e in exercises if sections.has(e)])
        result = Result(
            file=work.file, elsewhere=tuple(sections.elsewhere), identifier=work.identifier
        )
        try:
            ran = self._by_machine(self._present, work, sections)
            scores = ran.scores
            result = replace(result, remarks=ran.remarks, cell_errors=ran.cell_errors)
            for release in releases:
                scores |= self._as_released(release, scores, work, sections)
        except Stopped:
            raise
        except Exception as error:  # no submission may stop the batch
            scores = {e.name: Score(None, "not graded") for e in exercises}
            remark = f"{type(error).__name__}: {error}"
            result = replace(result, trouble="grader failure", remarks=(remark,))
        waiting = self._edits.settle(releases)
        for e in exercises:
            answer = result.answers[e.name] = self._answer(e, releases, work, sections)
            if e.name in waiting:
                score = to_review("edited after release: give --edited")
            elif e.written:
                score = _written(e, answer, work, sections)
            else:
                score = scores[e.name]
            result.scores[e.name] = self._identified(score, e, answer, work, sections)
        return result

    def _sections(self, work: Work) -> Sections:
        editions = [*self._edits.releases(work), self._present]
        return Sections(work.cells, [edition.handout for edition in editions])

    def _is_for_this_set(self, work: Work) -> bool:
        sections = self._sections(work)
        return any(map(sections.has, self.problems.exercises))

    def _by_machine(self, edition: Edition, work: Work, sections: Sections) -> Result:
        exercises = edition.problems.exercises if edition is self._present else ()
        edited = {e.name for e in exercises if self._edits.decision(e) == "regrade"}
        return self._machine.score(
            edition.problems,
            edition.key,
            work,
            sections,
            edited,
            not self._edits.releases(work),
        )

    def _as_released(
        self,
        release: Edition,
        scores: Mapping[str, Score],
        work: Work,
        sections: Sections,
    ) -> dict[str, Score]:
        """Score again what is not yet right, where the released version is accepted too."""
        again = [
            e
            for e in self.problems.exercises
            if self._edits.decision(e) == "either"
            and not e.written
            and scores[e.name].verdict != "correct"
        ]
        old = self._by_machine(release, work, sections).scores if again else {}
        return {
            e.name: replace(score, points=e.points) if score.verdict == "correct" else score
            for e in again
            if (score := old.get(e.name))
        }

    def _answer(
        self, exercise: Exercise, releases: Sequence[Edition], work: Work, sections: Sections
    ) -> Answer:
        """The question as the student had it, and the solution for the same numbers."""
        asked = next((r for r in releases if r.find(exercise.name)), self._present)
        texts = []
        for edition in asked, self._present:
            e = edition.find(exercise.name) or exercise
            version = edition.key.version(e, work.identifier or PRACTICE)
            texts.append((edition.key.question(e, version), edition.key.solution(e, version)))
        (question, solution), (now, corrected) = texts
        if exercise.name not in asked.key.versions or question == now:
            solution = corrected
        return Answer(question, solution, tuple(sections.answer(exercise)))

    def _identified(
        self, score: Score, exercise: Exercise, answer: Answer, work: Work, sections: Sections
    ) -> Score:
        """Name the work that a mark would be for, and the answer that others may share."""
        if exercise.written:
            section = sections.by_name.get(exercise.name)
            old = notebook.fingerprint(section) if section else "absent"
            rest: object = notebook.fingerprint(sections.prose), work.others
            shared = not (work.others or sections.elsewhere)
        else:
            old = notebook.fingerprint(cell for cell in work.cells if cell.is_code)
            rest = notebook.fingerprint(sections.by_name.get(exercise.name, ())), work.modules
            shared = not work.modules
        regradings = self._edits.regradings(exercise)
        own = [(_spaced(c), c.pictures, c.printed * exercise.written) for c in answer.cells]
        stub = exercise.code.stub if exercise.code else ""
        length = sum(len(squeezed(cell.source)) for cell in answer.cells) - len(squeezed(stub))
        # What code does may depend on other cells, so its result must be the same too.
        seen = own and answer.question, own, score.verdict, score.text, score.remark
        return replace(
            score,
            version=digest("w", [old, rest, regradings]),
            old_version="" if regradings else old,
            same=digest("s", seen) if shared and (own or exercise.written) else "",
            trivial=bool(exercise.short) or length < TRIVIAL,
            personal=exercise.name in self._present.key.versions and not exercise.code,
        )


def _written(exercise: Exercise, answer: Answer, work: Work, sections: Sections) -> Score:
    if not exercise.points:
        return Score(0, "not marked")
    if answer.cells:
        return Score(None, "to mark")
    if work.others or sections.elsewhere:
        where = "another file" if work.others else "text elsewhere in the notebook"
        return Score(
            None, "to mark", remark=f"nothing under the question, but there is {where}"
        )
    if exercise.name not in sections.by_name:
        return Score(None, "to mark", remark="exercise not found in the notebook")
    return Score(None, "to mark", text="You gave no answer.", remark="blank", blank=True)


def _spaced(cell: SubmittedCell) -> list[str]:
    """A cell's words. In code, the indentation counts as well."""
    lines = [line.rstrip() for line in cell.source.split("\n") if line.strip()]
    return lines if cell.is_code else cell.source.split()

"""Score the answers that are marked by machine, and cache the runs of their code."""

import hashlib
import json
import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.files import recall, remember
from lecturelib.course.grading.scoring.execution import Run, execute
from lecturelib.course.grading.scoring.judging import cell_error, judge_code, judge_short
from lecturelib.course.grading.scoring.notebook import Work, code_to_run
from lecturelib.course.grading.scoring.process import CRASH
from lecturelib.course.grading.scoring.sandbox import Sandbox
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.grading.scoring.sections import Sections
from lecturelib.course.sets.key import Key
from lecturelib.course.sets.problem_set import ProblemSet


class Machine:
    """Runs notebooks in `sandbox`, and keeps each finished run in the folder `cache`."""

    def __init__(self, sandbox: Sandbox, cache: Path) -> None:
        self.sandbox, self.stop, self._cache = sandbox, threading.Event(), cache

    def score(
        self,
        problems: ProblemSet,
        key: Key,
        work: Work,
        sections: Sections,
        edited: Collection[str] = (),
        unrecorded: bool = False,
    ) -> Result:
        """Score each function, number and choice, and list the statements that failed.

        The student's self-checks of the `edited` exercises were for another key.
        """
        code = code_to_run(work.cells, problems)
        run, scores = self._run(problems, key, code, work.modules), {}
        for e in problems.exercises:
            if e.code:
                cases = key.cases[e.name]
                scores[e.name] = judge_code(e, cases, run, code, work, e.name in edited)
            elif e.short:
                scores[e.name] = judge_short(
                    e, key, run, work, sections.answer(e), unrecorded and e.name not in edited
                )
        # Given code that calls a function which is still blank tells the student nothing new.
        errors = [cell_error(e) for e in run.errors if e["error"] != "NotImplementedError"]
        lost = [cell_error(error) for error in run.errors if error["error"] == "Lost"]
        return Result(scores, remarks=tuple(lost[:3]), cell_errors=tuple(errors[:20]))

    def rehearse(self, problems: ProblemSet, key: Key) -> None:
        """Refuse a set whose own solutions would not get full marks."""
        code = problems.solved_code
        try:
            run = self._run(problems, key, code, {})
        except RuntimeError as error:
            raise CourseError(f"the grader does not work here: {error}") from None
        faults = [cell_error(error) for error in run.errors]
        for e in problems.exercises:
            if cases := key.cases.get(e.name):
                score = judge_code(e, cases, run, code, Work("", ()), regraded=False)
                if score.verdict != "correct":
                    faults.append(f"`{e.variable}` {score.remark or 'is not judged correct'}")
        if faults:
            raise CourseError(
                "the set's own solutions fail under grading, so nothing was graded: "
                f"{'; '.join(faults)}. A set must need no file, network or unseeded "
                "randomness, and must fit within --time-limit and --memory-limit"
            )

    def _run(
        self, problems: ProblemSet, key: Key, code: Sequence[str], modules: Mapping[str, str]
    ) -> Run:
        cases = list(key.cases.values())
        variables = [e.variable for e in problems.exercises if e.short]
        if not (cases or variables):
            return Run()
        essence = [repr(vars(c) | {"accept": None}) for c in cases]
        name = json.dumps([self._conditions, essence, variables, code, modules])
        path = self._cache / f"{hashlib.sha256(name.encode()).hexdigest()}.json"
        if path.exists():
            return Run(**recall(path))
        run = execute(code, modules, cases, variables, self.sandbox, self.stop)
        # A crash may be this machine's fault, so it is tried again next time.
        if CRASH not in (*run.lost.values(), *(error["detail"] for error in run.errors)):
            remember(path, vars(run))
        return run

    @cached_property
    def _conditions(self) -> str:
        return self.sandbox.conditions()

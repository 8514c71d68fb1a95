"""Score the answers that are marked by machine, and cache the runs of their code."""

import functools
import hashlib
import json
import re
import threading
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from lecturelib.course.answers.personal import IDENTIFIER
from lecturelib.course.errors import CourseError
from lecturelib.course.grading.files import recall, remember
from lecturelib.course.grading.scoring.execution import FORMAT, Run, execute
from lecturelib.course.grading.scoring.functions import score_function
from lecturelib.course.grading.scoring.notebook import Work, code_to_run
from lecturelib.course.grading.scoring.process import CRASH
from lecturelib.course.grading.scoring.rule import Evidence, cell_error
from lecturelib.course.grading.scoring.sandbox import PACKAGE, WORKER, Sandbox
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.grading.scoring.sections import Sections
from lecturelib.course.grading.scoring.short_answers import ShortAnswer
from lecturelib.course.sets.key import Key
from lecturelib.course.sets.problem_set import ProblemSet

_UNSEEDED = re.compile(
    r"(default_rng|RandomState)\(\s*\)|random\.(?!default_rng|seed)[a-z]\w*\("
    r"|\.rvs\(|random import"
)


class Machine:
    """Runs notebooks in `sandbox`, and keeps each finished run in the folder `cache`."""

    def __init__(self, sandbox: Sandbox, cache: Path) -> None:
        self.sandbox, self.stop, self._cache = sandbox, threading.Event(), cache
        self._sets: dict[int, tuple[Key, str]] = {}
        self._file_hash = functools.cache(_file_hash)

    def score(
        self,
        problems: ProblemSet,
        key: Key,
        work: Work,
        sections: Sections,
        edited: Collection[str] = (),
    ) -> Result:
        """Score each function, number and choice, and list the statements that failed.

        The student's self-checks of the `edited` exercises were for another key.
        """
        code = code_to_run(work.cells, problems)
        run, scores = self._run(problems, key, code, work.modules), {}
        seen, identifier = Evidence(work, code, run), work.identifier
        # The numbers came from its value, which is 793 for 2027-1234 without quotes.
        identifier = str(run.values.get(IDENTIFIER, {}).get("value", "")).strip() or identifier
        for e in problems.exercises:
            if e.code:
                own, cases = [*sections.answer(e), *sections.strays(e)], key.cases[e.name]
                scores[e.name] = score_function(e, cases, seen, e.name in edited, own)
            elif e.short:
                scores[e.name] = ShortAnswer(e, key, identifier, seen, sections).score()
        # Given code that calls a function which is still blank tells the student nothing new.
        errors = [cell_error(e) for e in run.errors if e["error"] != "NotImplementedError"]
        lost = [cell_error(error) for error in run.errors if error["error"] == "Lost"]
        return Result(
            scores,
            remarks=tuple(lost[:3]),
            cell_errors=tuple(errors[:20]),
            identifier=identifier[:200],
        )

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
                score = score_function(
                    e, cases, Evidence(Work("", ()), code, run), edited=False
                )
                if score.verdict != "correct":
                    faults.append(f"`{e.variable}` {score.remark or 'is not judged correct'}")
        if faults:
            raise CourseError(
                "the set's own solutions fail under grading, so nothing was graded: "
                f"{'; '.join(faults)}. A set must need no network or unseeded "
                "randomness, and must fit within --time-limit and --memory-limit"
            )

    def _run(
        self, problems: ProblemSet, key: Key, code: Sequence[str], modules: Mapping[str, str]
    ) -> Run:
        cases = list(key.cases.values())
        variables = [e.variable for e in problems.exercises if e.short]
        if not (cases or variables):
            return Run()
        variables += [IDENTIFIER] * bool(key.versions)
        if id(key) not in self._sets:  # holding the key keeps its id from being used again
            inputs = [repr(vars(c) | {"accept": None}) for c in cases]
            data = {name: _hash(content) for name, content in problems.data.items()}
            name = json.dumps([FORMAT, self.sandbox.conditions(), inputs, variables, data])
            self._sets[id(key)] = key, _hash(name.encode())
        name = json.dumps([self._sets[id(key)][1], code, modules])
        path = self._cache / f"{_hash(name.encode())}.json"
        if (kept := recall(path)) and kept["library"] == self._library(kept["run"]["imported"]):
            return Run(**kept["run"])
        files = {name: text.encode("latin-1") for name, text in modules.items()}
        files |= problems.data
        run = execute(code, files, cases, variables, self.sandbox, self.stop)
        if variables and _UNSEEDED.search("\n".join([*code, *modules.values()])):
            again = execute(code, files, [], variables, self.sandbox, self.stop).values
            run.unsteady = [
                name for name in variables if again.get(name) != run.values.get(name)
            ]
        # A crash may be this machine's fault, so it is tried again next time.
        if CRASH not in (*run.lost.values(), *(error["detail"] for error in run.errors)):
            remember(path, {"run": vars(run), "library": self._library(run.imported)})
        return run

    def _library(self, imported: Sequence[str]) -> str:
        """A hash of those files of `lecturelib` that a run has used."""
        return _hash("".join(map(self._file_hash, [WORKER, *imported])).encode())


def _file_hash(name: str) -> str:
    return _hash((PACKAGE / name).read_bytes()) if (PACKAGE / name).is_file() else "missing"


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

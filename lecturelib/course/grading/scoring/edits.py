"""Exercises that were edited after their release, and the decision on each."""

import hashlib
import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.files import copy, recall, remember
from lecturelib.course.grading.scoring.notebook import Work, squeezed
from lecturelib.course.grading.scoring.sections import Handout
from lecturelib.course.sets.key import Key, answer_key
from lecturelib.course.sets.parsing import read
from lecturelib.course.sets.problem_set import Exercise, ProblemSet

CHOICES = "rescale", "either", "regrade"
_ANSWERS = "its right answers or test cases"


@dataclass(frozen=True)
class Edition:
    """A set as it was at some time, with its key."""

    problems: ProblemSet
    key: Key

    @cached_property
    def handout(self) -> Handout:
        """What its students received."""
        return Handout(self.problems)

    def find(self, name: str) -> Exercise | None:
        """The exercise with this lasting id."""
        return next((e for e in self.problems.exercises if e.name == name), None)

    def essence(self, exercise: Exercise) -> dict[str, Any]:
        """All that decides an exercise's marks, under the words that name it in a message."""
        key, name = self.key, exercise.name
        answers: Any = None
        if cases := key.cases.get(name):
            pairs = [(case.inputs, case.expected) for case in cases.visible + cases.hidden]
            answers = (
                cases.name,
                pairs,
                cases.rtol,
                cases.atol,
                exercise.code and exercise.code.rule,
            )
        elif target := key.targets.get(name):
            answers = target.kind, [row[0] for row in target.answers], target.rtol, target.atol
        statement = squeezed(key.question(exercise, 0)) if exercise.written else ""
        return {"its points": exercise.points, _ANSWERS: answers, "its statement": statement}


class Edits:
    """Compares the `present` set with its releases, whose records are in `folders`.

    `decisions` gives one of `CHOICES` by an exercise's id or number. Each holds until its
    exercise is edited again. They are kept in `state`, and so are the records that were needed.
    """

    def __init__(
        self,
        present: Edition,
        folders: Sequence[Path],
        state: Path,
        decisions: Mapping[str, str],
    ) -> None:
        self._present, self._copies = present, state / "released"
        found = {p.name: p for f in (self._copies, *folders) for p in f.glob("*.ipynb")}
        self._records = [found[name] for name in sorted(found)]
        self._editions: dict[Path, Edition] = {}
        self._lock = threading.Lock()
        self._due: dict[str, dict[str, None]] = {}
        self._removed: dict[str, None] = {}
        self._decided: dict[str, dict[str, str]] = recall(state / "edits.json")
        self._signatures = {e.name: self._signature(e) for e in present.problems.exercises}
        for name, choice in decisions.items():
            self._decide(name.strip(), choice.strip().lower())
        if decisions:
            remember(state / "edits.json", self._decided)

    def releases(self, work: Work) -> list[Edition]:
        """The recorded releases that a notebook may have come from."""
        if work.stamp:
            paths = [p for p in self._records if p.name.split(".")[-3:-2] == [work.stamp]]
        else:
            name = self._present.problems.name
            paths = [p for p in self._records if p.name.rsplit(".", 3)[0] == name]
        with self._lock:  # a key is drawn with the process's output redirected
            for path in set(paths) - self._editions.keys():
                problems = read(path)
                self._editions[path] = Edition(problems, answer_key(problems))
                with path.open("rb") as stream:
                    copy(stream, self._copies / path.name)
        return [self._editions[path] for path in paths]

    def settle(self, releases: Sequence[Edition]) -> set[str]:
        """The ids of the exercises that wait for a decision, for whoever has these releases."""
        waiting = set()
        for release in releases:
            for old in release.problems.exercises:
                new = self._present.find(old.name)
                if new is None:
                    self._removed[old.title] = None
                    continue
                was, now = release.essence(old), self._present.essence(new)
                changes = [what for what in now if was[what] != now[what]]
                choice = self.decision(new)
                if changes and (not choice or (choice == "rescale" and _ANSWERS in changes)):
                    waiting.add(new.name)
                    if old.points != new.points:
                        changes[0] += f" (from {old.points:g} to {new.points:g})"
                    self._due.setdefault(new.name, {}).update(dict.fromkeys(changes))
        return waiting

    def decision(self, exercise: Exercise) -> str:
        """What the instructor chose for the exercise as it now is, if anything."""
        return self._decided.get(exercise.name, {}).get(self._signatures[exercise.name], "")

    def undecided(self, exercise: Exercise) -> bool:
        """Whether some submission has shown that a decision is due."""
        return exercise.name in self._due

    def regradings(self, exercise: Exercise) -> list[str]:
        """A word for each time that the exercise's marks were set aside."""
        return [s for s, c in self._decided.get(exercise.name, {}).items() if c == "regrade"]

    def warnings(self) -> list[str]:
        """What changed, and what to type."""
        lines = []
        for exercise in filter(self.undecided, self._present.problems.exercises):
            changes, flag = self._due[exercise.name], f"--edited {exercise.number}"
            keep = (
                f"{flag}=either to accept the released version as well"
                if _ANSWERS in changes
                else f"{flag}=rescale to keep each mark's share of the points"
            )
            lines.append(
                f"{exercise.label} has no marks yet, because you changed "
                f"{' and '.join(changes)} after the release. Run again with {keep}, "
                f"or with {flag}=regrade to mark it afresh as it now is"
            )
        return lines + [
            f"“{title}” was released, but is not in this set, and earns no points"
            for title in self._removed
        ]

    def _signature(self, exercise: Exercise) -> str:
        def rounded(text: str) -> float:  # the last digits depend on the machine
            return float(f"{float(text):.6g}")

        essence = json.loads(json.dumps(self._present.essence(exercise)), parse_float=rounded)
        return hashlib.sha256(json.dumps(essence).encode()).hexdigest()[:12]

    def _decide(self, name: str, choice: str) -> None:
        exercises = self._present.problems.exercises
        named = [e for e in exercises if name.lower() in (e.name.lower(), e.number.lower())]
        if not named or choice not in CHOICES:
            raise CourseError(
                f"--edited {name}={choice}: give one of the exercises "
                f"{', '.join(e.number for e in exercises)}, then “=”, "
                f"then {' or '.join(CHOICES)}"
            )
        self._decided.setdefault(named[0].name, {})[self._signatures[named[0].name]] = choice

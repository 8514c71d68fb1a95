"""What the instructor has decided about the exercises that were edited after their release."""

from collections.abc import Mapping

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.record import Record
from lecturelib.course.grading.scoring.notebook import digest, squeezed
from lecturelib.course.grading.scoring.releases import Release
from lecturelib.course.sets.problem_set import Exercise

CHOICES = "rescale", "either", "regrade"


class Edits:
    """The decisions in the record. Each holds until its exercise is edited again."""

    def __init__(self, record: Record, present: Release) -> None:
        self._record, self._present = record, present
        self._decided = {(i["exercise"], i["version"]): i["choice"] for i in record.all("edit")}
        self._due: dict[str, dict[str, None]] = {}
        self.keys = {name: self._key(e) for name, e in present.exercises.items()}
        """By exercise, a hash of what a marker marks against."""

    def decide(self, choices: Mapping[str, str]) -> None:
        """Record one of `CHOICES` for each exercise, which is given by its id or its number."""
        exercises = self._present.problems.exercises
        for text, word in choices.items():
            name, choice = text.strip().lower(), word.strip().lower()
            named = [e for e in exercises if name in (e.name.lower(), e.number.lower())]
            if not named or choice not in CHOICES:
                raise CourseError(
                    f"--edited {text}={word}: give one of the exercises "
                    f"{', '.join(e.number for e in exercises)}, then “=”, "
                    f"then {' or '.join(CHOICES)}"
                )
            if self.decision(named[0]) != choice:
                self.note(named[0].name, self.version(named[0]), choice)

    def note(self, name: str, version: str, choice: str) -> None:
        """Add the decision on one version of an exercise to the record."""
        self._record.add("edit", exercise=name, version=version, choice=choice)
        self._decided[name, version] = choice

    def version(self, exercise: Exercise) -> str:
        """A name for the exercise as it now is."""
        return f"{self.keys[exercise.name]} out of {exercise.points:g}"

    def decision(self, exercise: Exercise) -> str:
        """What the instructor chose for the exercise as it now is, if anything."""
        return str(self._decided.get((exercise.name, self.version(exercise)), ""))

    def keeps(self, exercise: Exercise) -> bool:
        """Whether the marks from before the edit keep their share of the points."""
        return self.decision(exercise) in ("rescale", "either")

    def regrades(self, exercise: Exercise) -> int:
        """How often the exercise's marks were set aside."""
        return sum(
            name == exercise.name and c == "regrade" for (name, _), c in self._decided.items()
        )

    def is_due(self, exercise: Exercise, release: Release) -> bool:
        """Whether an answer to this release of the exercise waits for a decision."""
        changes, choice = release.changes(exercise, self._present), self.decision(exercise)
        is_new_key = any("right answers" in change for change in changes)
        if not changes or (choice and not (choice == "rescale" and is_new_key)):
            return False
        self._due.setdefault(exercise.name, {}).update(dict.fromkeys(changes))
        return True

    def warnings(self) -> list[str]:
        """What changed, and what to type."""
        lines = []
        for name, changes in self._due.items():
            exercise = self._present.exercises[name]
            flag = f"--edited {exercise.number}"
            keep = f"{flag}=rescale to keep each mark's share of the points"
            if any("right answers" in change for change in changes):
                keep = f"{flag}=either to accept the released version as well"
            lines.append(
                f"{exercise.label} waits, because {' and '.join(changes)} changed after the "
                f"release. Run again with {keep}, or with {flag}=regrade to mark it afresh"
            )
        return sorted(lines)

    def _key(self, exercise: Exercise) -> str:
        solution = squeezed(exercise.solution + exercise.solved) if exercise.written else ""
        return digest("", [self._present.answers[exercise.name], solution])[:6]

"""What the markers have said about each answer, and the score that follows from it.

A mark replaces those that its marker had seen, and that marker's own earlier ones. Different
marks that are left over disagree, and the answer waits.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.sheet import checksum
from lecturelib.course.grading.intake.table import letters, plain_id
from lecturelib.course.grading.record import Item, Record
from lecturelib.course.grading.scoring.notebook import digest
from lecturelib.course.grading.scoring.score import Score, Witness
from lecturelib.course.sets.problem_set import Exercise


def owner_code(name: str, exercise: Exercise) -> str:
    """The start of a version's name, which says whose answer it is whatever a row calls it."""
    return digest("w", [plain_id(name), exercise.name])


def same_person(one: str, other: str) -> bool:
    """Whether two markers' names differ only in case, accents or spacing."""
    return letters(one) == letters(other)


class Marks:
    """The marks in the record. `keeps` says whether those for an earlier key still stand.

    A mark is for a `submission`, an `exercise`, an `answer` and a `key`. It sets `points`, a
    `comment` or both, and has `seen` the marks up to the one with that `id`.
    """

    def __init__(self, record: Record, keeps: Callable[[Exercise], bool]) -> None:
        self._record, self._keeps = record, keeps
        self._items: dict[tuple[str, str], list[Item]] = {}
        self._places: dict[str, int] = {}
        self._warnings: list[str] = []
        self._outdated: dict[str, Exercise] = {}
        for item in record.all("mark"):
            self._note(item)

    def add(self, **fields: object) -> None:
        """Add a mark to the record."""
        name = digest("m", [len(self._record.items), fields])
        self._note(self._record.add("mark", **fields, id=name))

    def has(self, name: str) -> bool:
        """Whether the record has the mark with this id."""
        return name in self._places

    def about(self, entry: Entry, exercise: Exercise) -> list[Item]:
        """The marks for every version of an entry's answer, the oldest first."""
        names = set(map(plain_id, entry.labels))
        items = [item for name in names for item in self._items.get((name, exercise.name), ())]
        return sorted(items, key=lambda item: self._places[item["id"]])

    def apply(self, entry: Entry, exercise: Exercise) -> Score:
        """The entry's score once the markers have had their say."""
        score, every = entry.result.scores[exercise.name], self.about(entry, exercise)
        answer, key = score.version.split("-")[-2:]
        items = [item for item in every if item["answer"] == answer]
        comments = [item["comment"] for item in self.standing(items, "comment")]
        score = replace(score, comment="\n\n".join(dict.fromkeys(comments)))
        marks = self.standing(items, "points")
        valid = [item for item in marks if self._holds(item, exercise, key)]
        points = {round(m["points"] * exercise.points / (m["out of"] or 1), 5) for m in valid}
        if len(points) == 1:
            score = replace(score, points=points.pop(), verdict="marked")
            self._report_changes(entry, exercise, items, valid[-1])
        elif valid:
            score = _waiting(score, f"the markers disagree: {_listed(valid)}")
            self._warnings.append(f"{entry.label}, {exercise.name}: {score.remark}")
        elif marks:
            if score.verdict != "to decide" and not self._keeps(exercise):
                self._outdated[exercise.name] = exercise
            given = f"{_listed(marks)}, out of {marks[0]['out of']:g},"
            score = _waiting(
                score, f"the mark {given} was for an earlier version of the exercise"
            )
        elif not any("points" in item for item in items) and (old := self._last(every)):
            score = _waiting(
                score, f"the mark {_listed(old)} may be for another version of this answer"
            )
        shown = f"{score.points:g}" if score.verdict == "marked" else ""
        cells = shown, score.comment, self.markers(entry, exercise)
        return replace(
            score,
            version=f"{owner_code(entry.label, exercise)}-{answer}-{key}",
            seen="-".join([items[-1]["id"], *map(checksum, cells)]) if items else "",
            merged=tuple(item["saved"] for item in items if item["saved"]),
        )

    def summary(self) -> list[str]:
        """The warnings about all the scores that were asked for."""
        return self._warnings + [
            f"{exercise.label} was edited after it was marked. Mark it again or, to keep each "
            f"mark's share of the points, run with --edited {exercise.number}=rescale"
            for exercise in self._outdated.values()
        ]

    def markers(self, entry: Entry, exercise: Exercise) -> str:
        """Who gave the marks that stand on the present answer."""
        answer = entry.result.scores[exercise.name].version.split("-")[-2]
        items = [item for item in self.about(entry, exercise) if item["answer"] == answer]
        return ", ".join(dict.fromkeys(item["by"] for item in self.standing(items, "points")))

    def standing(self, items: Sequence[Item], field: str) -> list[Item]:
        """Those of one answer's marks that fill this field, and that no later one replaced."""
        items = [item for item in items if field in item]
        return [
            item
            for n, item in enumerate(items)
            if item[field] not in (None, "")
            and not any(self._replaces(later, item) for later in items[n + 1 :])
        ]

    def _replaces(self, later: Item, item: Item) -> bool:
        if self._places.get(later["seen"], -1) >= self._places[item["id"]]:
            return True
        is_later = later["run"] > item["run"] or later["saved"] > item["saved"] > ""
        return later["dated"] and is_later and same_person(later["by"], item["by"])

    def _holds(self, item: Item, exercise: Exercise, key: str) -> bool:
        if (item["key"], item["out of"]) == (key, exercise.points):
            return True
        # Points that were lost under a key that was wrong are put to the marker again.
        is_fair = item["key"] == key or exercise.written or item["points"] == item["out of"]
        return bool(is_fair and self._keeps(exercise))

    def _last(self, items: Sequence[Item]) -> list[Item]:
        """The marks that stand on the version that was marked last."""
        answers = [item["answer"] for item in items if "points" in item][-1:]
        return self.standing([item for item in items if item["answer"] in answers], "points")

    def _report_changes(
        self, entry: Entry, exercise: Exercise, items: Sequence[Item], new: Item
    ) -> None:
        before = self.standing([i for i in items if i["run"] < self._record.run], "points")
        others = [i for i in before if i["by"] != new["by"] and i["points"] != new["points"]]
        if others and new["run"] == self._record.run:
            change = f"{new['by']} changed {_listed(others)} to {new['points']:g}"
            self._warnings.append(f"{entry.label}, {exercise.name}: {change}")

    def _note(self, item: Item) -> None:
        self._places[item["id"]] = len(self._places)
        self._items.setdefault((plain_id(item["submission"]), item["exercise"]), []).append(
            item
        )


def _waiting(score: Score, cause: str) -> Score:
    witnesses = score.witnesses
    if score.points is not None:
        witnesses += (Witness("Automatic score", score.text or score.verdict, score.points),)
    verdict = "to decide" if score.verdict == "to decide" else "to mark"
    remark = "; ".join(filter(None, [cause, score.remark]))
    return replace(score, points=None, verdict=verdict, remark=remark, witnesses=witnesses)


def _listed(items: Sequence[Item]) -> str:
    return " and ".join(f"{item['points']:g} ({item['by']})" for item in items)

"""``decisions.csv``, where the instructor settles what the grader will not guess."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.sheet import (
    Row,
    Sheet,
    checksum,
    may_be_mangled,
    outdated,
)
from lecturelib.course.grading.intake.table import number, plain_id
from lecturelib.course.grading.record import Item, Record
from lecturelib.course.grading.scoring.notebook import digest

FIELDS = "student", "grade", "days late", "extension"
_FOR_ONE_VERSION = "grade", "days late"
_PARTS = len(FIELDS) + 3
"""What a row was written from: its name, the downloads, each cell, and a count."""


class Decisions:
    """The decisions in the record, with those that have just been typed into the file."""

    def __init__(self, record: Record) -> None:
        self._record, self._items = record, record.all("decision")
        header = "submission", *FIELDS, "question", "written from"
        self._sheet = Sheet(record.out / "decisions.csv", header, ["submission"])
        self._extra: dict[str, dict[str, str]] = {}
        self._used: set[str] = set()
        self._lapsed: list[Item] = []
        self._shown: dict[tuple[str, str], str] = {}
        self._entered = {item["id"] for item in self._items}
        self._latest: dict[str, dict[str, Item]] = {}
        for item in self._items:
            self._note(item)

    def take_edits(self, labels: Iterable[str], downloads: int) -> None:
        """Add the edited cells to the record.

        A row that was added by hand is about the work in the first `downloads` downloads, or in
        those that the rest of its file knows of.
        """
        names = {
            _code(name): name for name in (*labels, *(i["submission"] for i in self._items))
        }
        rows = [(row, *self._origin(row, names)) for row in self._sheet.rows]
        downloads = min([downloads, *(int(origin[1]) for *_, origin in rows if origin)])
        present = {plain_id(name) for _, name, _ in rows}
        for row in self._sheet.rows:  # a row that was given another name leaves an empty one
            origin = row["written from"].split("-")
            if (name := names.get(origin[0])) and plain_id(name) not in present:
                empty = replace(row, cells=dict.fromkeys(row.cells, ""))
                rows += [(empty, name, origin)] * (len(origin) == _PARTS)
        typed: dict[tuple[str, str], str] = {}
        for row, name, origin in rows:
            self._extra[plain_id(name)] = row.extra
            # With no decision in the record, the file comes from another folder.
            before = origin[2:] if origin and self._items else [checksum("")] * len(FIELDS)
            for field, was in zip(FIELDS, before, strict=False):
                value = (
                    row[field].lower() if row[field].lower() in ("yes", "no") else row[field]
                )
                self._shown.setdefault((plain_id(name), field), value)
                if checksum(value) == was:
                    continue
                if typed.setdefault((plain_id(name), field), value) != value:
                    raise CourseError(
                        f"{row.where}: an earlier row says otherwise under {field}"
                    )
                if value and field in ("days late", "extension") and number(value) is None:
                    raise CourseError(
                        f"{row.where}: “{value}” under {field} is not a number of days"
                    )
                self._enter(name, field, value, origin, int(origin[1]) if origin else downloads)
        self._shown |= typed

    def about(self, names: Iterable[str], field: str, replaced: int = 0) -> list[Item]:
        """What stands under any of these names, for work that download `replaced` brought."""
        found = []
        for name in dict.fromkeys(map(plain_id, names)):
            self._used.add(name)
            item = self._latest.get(name, {}).get(field)
            if (
                item
                and item["value"]
                and field in _FOR_ONE_VERSION
                and item["download"] < replaced
            ):
                self._latest[name][field] = item | {"value": "", "lapsed": True}
                # It is news if the file still shows it.
                self._lapsed += [item] * (self._shown.pop((name, field), "") == item["value"])
            elif item and item["value"]:
                found.append(item)
        return found

    def has_lapsed(self, names: Iterable[str], field: str) -> bool:
        """Whether `about` found that something under these names was for earlier work."""
        return any("lapsed" in self._latest.get(plain_id(n), {}).get(field, {}) for n in names)

    def warnings(self) -> Iterator[str]:
        """Describe what has lapsed, what is about nobody, and what is not graded."""
        for item in self._lapsed:
            yield (
                f"“{item['value']}” under {item['field']} no longer holds for "
                f"{item['submission']}, who has a new notebook. If it does, open "
                f"{self._sheet.path} again and type it into its row"
            )
        differing = [
            item["submission"]
            for name, items in self._latest.items()
            for field, item in items.items()
            if checksum(self._shown.get((name, field), "")) != checksum(item["value"])
        ]
        yield from outdated(self._sheet.path, differing if self._sheet.exists else [])
        dropped = []
        for name, (shown, cells) in self._standing().items():
            if name not in self._used:
                yield f"{self._sheet.path}: there is no submission or student “{shown}”"
            elif cells.get("grade") == "no":
                dropped.append(shown)
        if dropped:
            yield f"not graded, because {self._sheet.path} says no: {', '.join(dropped)}"

    def write(self, questions: Mapping[str, str]) -> list[str]:
        """Write the `questions`, by submission, and the decisions that stand."""
        standing, downloads = self._standing(), len(self._record.all("download"))
        # A row stays once its decision is gone, so that the same one can be typed again.
        decided = [item["submission"] for item in self._record.all("decision")]
        names = {plain_id(n): n for n in (*questions, *decided)}
        asked = {plain_id(name): question for name, question in questions.items()}
        # With the count, a value that is typed a second time is a new edit.
        counts = Counter(map(plain_id, decided))
        rows = []
        for key, name in names.items():
            cells = standing.get(key, ("", {}))[1]
            sums = [checksum(cells.get(field, "")) for field in FIELDS]
            origin = "-".join([_code(name), str(downloads), *sums, str(counts[key])])
            ours = {"submission": name, "question": asked.get(key, ""), "written from": origin}
            rows.append(self._extra.get(key, {}) | cells | ours)
        return self._sheet.rewrite(rows)

    def _origin(self, row: Row, names: Mapping[str, str]) -> tuple[str, list[str]]:
        """Whom a row is about, and what it was written from unless it was added by hand."""
        name, origin = row["submission"], row["written from"].split("-")
        owner = names.get(origin[0], "")
        if owner and _code(name) not in names and may_be_mangled(name, owner):
            name = owner
        is_ours = len(origin) == _PARTS and origin[0] == _code(name) and origin[1].isdecimal()
        return name, origin if is_ours else []

    def _enter(
        self, name: str, field: str, value: str, origin: list[str], download: int
    ) -> None:
        edit = digest("e", [plain_id(name), field, checksum(value), origin])
        if edit not in self._entered:
            cells = {"submission": name, "field": field, "value": value, "download": download}
            self._entered.add(edit)
            self._note(self._record.add("decision", **cells, id=edit))

    def _note(self, item: Item) -> None:
        self._latest.setdefault(plain_id(item["submission"]), {})[item["field"]] = item

    def _standing(self) -> dict[str, tuple[str, dict[str, str]]]:
        """By name: its spelling, and the cells that are filled."""
        return {
            name: (filled[0]["submission"], {item["field"]: item["value"] for item in filled})
            for name, items in self._latest.items()
            if (filled := [item for item in items.values() if item["value"]])
        }


def _code(name: str) -> str:
    return digest("d", plain_id(name))

"""``decisions.csv``, where the instructor settles what the grader will not guess."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.sheet import AGAIN, Row, Sheet, checksum, may_be_mangled
from lecturelib.course.grading.intake.table import number, plain_id
from lecturelib.course.grading.record import Item, Record
from lecturelib.course.grading.scoring.notebook import digest

FIELDS = "student", "grade", "days late", "extension"
_FOR_ONE_VERSION = "grade", "days late"


class Decisions:
    """The decisions in the record, with those that have just been typed into the file."""

    def __init__(self, record: Record) -> None:
        self._record, self._items = record, record.all("decision")
        header = "submission", *FIELDS, "question", "written from"
        self._sheet = Sheet(record.out / "decisions.csv", header, ["submission"])
        self._extra: dict[str, dict[str, str]] = {}
        self._used: set[str] = set()
        self._lapsed: list[Item] = []
        self._repeated: dict[tuple[str, str], tuple[Row, str]] = {}
        self._entered = {item["id"] for item in self._items}
        self._latest: dict[str, dict[str, Item]] = {}
        for item in self._items:
            self._note(item)

    def take_edits(self, labels: Iterable[str], downloads: int) -> None:
        """Add the edited cells to the record.

        A row that was added by hand is about the work in the first `downloads` downloads.
        """
        names = {
            _code(name): name for name in (*labels, *(i["submission"] for i in self._items))
        }
        typed: dict[tuple[str, str], Row] = {}
        for row in self._sheet.rows:
            code, seen, *before = [*row["written from"].split("-"), ""]
            name, owner = row["submission"], names.get(code, "")
            if owner and _code(name) not in names and may_be_mangled(name, owner):
                name = owner
            if code != _code(name) or not seen.isdecimal() or len(before) < len(FIELDS):
                code, seen, before = "", str(downloads), [checksum("")] * len(FIELDS)
            if not self._items:  # the file comes from another folder
                before = [checksum("")] * len(FIELDS)
            self._extra[plain_id(name)] = row.extra
            for field, was in zip(FIELDS, before, strict=False):
                if checksum(row[field]) == was:
                    continue
                other = typed.setdefault((plain_id(name), field), row)
                if other[field] != row[field]:
                    raise CourseError(
                        f"{row.where}: an earlier row says otherwise under {field}"
                    )
                origin = row["written from"] if code else ""
                self._enter(row, name, field, origin, min(int(seen), downloads))

    def about(self, names: Iterable[str], field: str, replaced: int = 0) -> list[Item]:
        """What stands under any of these names, for work that download `replaced` brought."""
        found = []
        for name in dict.fromkeys(map(plain_id, names)):
            self._used.add(name)
            item = self._latest.get(name, {}).get(field)
            if item and field in _FOR_ONE_VERSION and item["download"] < replaced:
                self._lapsed.append(self._latest[name].pop(field) | {"lapsed": replaced})
            elif item and item["value"]:
                found.append(item)
        return found

    def warnings(self) -> Iterator[str]:
        """Describe what has just lapsed, what is about nobody, and what is not graded."""
        runs = [0, *(download["run"] for download in self._record.all("download"))]
        for item in self._lapsed:
            if item["value"] and self._record.run in (item["run"], runs[item["lapsed"]]):
                yield (
                    f"“{item['value']}” under {item['field']} no longer holds for "
                    f"{item['submission']}, who has a new notebook. Write it again if it does"
                )
        for (name, field), (row, value) in self._repeated.items():
            if self._latest[name].get(field, {}).get("value") != value:
                yield f"{row.where}: “{value}” was entered before. {AGAIN}"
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

    def _enter(self, row: Row, name: str, field: str, origin: str, download: int) -> None:
        value = row[field].lower() if row[field].lower() in ("yes", "no") else row[field]
        if value and field in ("days late", "extension") and number(value) is None:
            raise CourseError(f"{row.where}: “{value}” under {field} is not a number of days")
        edit = digest("e", [plain_id(name), field, checksum(value), origin])
        if edit not in self._entered:
            cells = {"submission": name, "field": field, "value": value, "download": download}
            self._entered.add(edit)
            self._note(self._record.add("decision", **cells, id=edit))
        else:
            self._repeated[plain_id(name), field] = row, value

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

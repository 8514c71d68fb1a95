"""A table that the grader writes and a person edits, such as ``marks.csv``.

Each row remembers what its cells held when it was written. So only a real edit enters the
record, and an old copy that is saved over the file undoes nothing.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lecturelib.course.grading.intake.table import Table, number, read_table, write_table
from lecturelib.course.grading.scoring.notebook import digest


@dataclass(frozen=True)
class Row:
    """A row's cells by heading, and those in columns that the instructor has added."""

    where: str
    cells: dict[str, str]
    extra: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]


class Sheet:
    """The rows of a file, if it exists. A column of `header` that it lacks reads as empty."""

    def __init__(self, path: Path, header: Sequence[str], required: Sequence[str]) -> None:
        self.path, self.header = path, header
        self._read = self._state()
        self.exists = self._read is not None
        table = Table(path, list(header), {})
        if path.exists():
            table = read_table(
                path,
                lambda table: all(len(table.columns(name)) == 1 for name in required),
                f"the columns {', '.join(required)}, once each",
            )
        ours = {name: found[0] for name in header if (found := table.columns(name))}
        self._theirs = {
            t: i for i, t in enumerate(table.header) if t and i not in ours.values()
        }
        self.delimiter, self.rows = table.delimiter, []
        for line, record in table.rows.items():
            # The apostrophe only keeps a spreadsheet from taking the text for a formula.
            texts = [re.sub(r"^'(?=\s*[=+\-@])", "", text) for text in record]
            cells = {name: texts[ours[name]] if name in ours else "" for name in header}
            extra = {name: texts[i] for name, i in self._theirs.items()}
            self.rows.append(Row(f"{path}, row {line}", cells, extra))

    def rewrite(self, rows: Iterable[Mapping[str, object]]) -> list[str]:
        """Replace the file, unless it was saved since it was read. Return any warning."""
        if self._state() != self._read:
            return [f"{self.path} was saved during this run. Run again to take in its changes"]
        header = [*self.header, *self._theirs]
        table: list[Sequence[object]] = [
            header,
            *([row.get(name, "") for name in header] for row in rows),
        ]
        write_table(self.path, table, self.delimiter)
        return []

    def _state(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None


def outdated(path: Path, names: Sequence[str]) -> list[str]:
    """The warning for rows that are missing, or that put back what has been changed since."""
    shown = ", ".join([*dict.fromkeys(names)][:10]) + " and others" * (len(set(names)) > 10)
    return [
        f"{path} was an older copy or lacked a row, and that undoes nothing for {shown}. "
        "To change what stands, open the file again and edit or clear the cell"
    ] * bool(names)


def checksum(cell: str) -> str:
    """A few characters that stand for a cell, however a spreadsheet spells or spaces it."""
    value = number(cell.strip())
    return digest("", cell.split() if value is None else value)[:6]


def may_be_mangled(cell: str, name: str) -> bool:
    """Whether a spreadsheet may have made this cell of a name, by rounding or by encoding.

    >>> may_be_mangled("2.027E+11", "202700001234"), may_be_mangled("eda", "ada")
    (True, False)
    """
    return not name.isascii() or (
        name.isdecimal() and len(name) > 11 and number(cell) is not None
    )

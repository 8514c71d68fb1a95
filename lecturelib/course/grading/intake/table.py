"""CSV files as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import functools
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.files import replacing

TABLE_BYTES = 20 * 2**20


@dataclass(frozen=True)
class Table:
    """A header, and rows of its length under the numbers that a spreadsheet shows."""

    path: Path
    header: list[str]
    rows: dict[int, list[str]]
    delimiter: str = ","

    def columns(self, *names: str) -> list[int]:
        """The columns with any of these headings, whatever their case, accents and spacing."""
        wanted = set(map(letters, names))
        return [i for i, title in enumerate(self.header) if letters(title) in wanted]


def words(text: str) -> list[str]:
    """Split text into words, without case or accents.

    >>> words(" José  O'Neil-García_7")
    ['jose', 'o', 'neil', 'garcia', '7']
    """
    split = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in split if not unicodedata.combining(c)))


@functools.cache
def letters(text: str) -> str:
    """The same words, run together."""
    return "".join(words(text))


def plain_id(text: str) -> str:
    """An identifier without what spreadsheets change: case, spacing and leading zeros.

    >>> plain_id("007"), plain_id(" Ada  L")
    ('7', 'ada l')
    """
    tidy = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    return re.sub(r"^0+(?=\d+$)", "", tidy)


def read_table(path: Path, is_header: Callable[[Table], bool], needs: str) -> Table:
    """Read the table under the first row that `is_header` accepts, or say what it `needs`."""
    if path.stat().st_size > TABLE_BYTES:
        raise CourseError(f"{path} is larger than {TABLE_BYTES // 2**20} MB")
    data = path.read_bytes()
    text = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise CourseError(f"{path} is not a CSV file: save it as “CSV UTF-8”")
    candidates = []
    for delimiter in ",;\t":
        for number, line in enumerate(str(text).splitlines()[:20]):
            header = [cell.strip() for cell in next(_reader(line[:50_000], delimiter), [])]
            if is_header(Table(path, header, {})):
                candidates.append((-len(header), number, delimiter, header))
    if not candidates:
        raise CourseError(f"{path} has no header row that names {needs}")
    _, start, delimiter, header = min(candidates)
    body = "".join(str(text).splitlines(keepends=True)[start + 1 :])
    return Table(path, header, _rows(path, body, delimiter, header, start + 1), delimiter)


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    stream = io.StringIO(text, newline="")
    return csv.reader(stream, delimiter=delimiter, skipinitialspace=True)


def _rows(
    path: Path, body: str, delimiter: str, header: list[str], start: int
) -> dict[int, list[str]]:
    rows = {}
    # An unclosed quote would swallow all later rows, and with them this last one.
    try:
        *records, last = _reader(body + "\nend", delimiter)
    except csv.Error:
        last = []
    if last != ["end"]:
        raise CourseError(f'{path}: a cell opens with " and never closes it')
    for number, record in enumerate(records, start + 1):
        cells = [cell.strip() for cell in record]
        if any(cells[len(header) :]):
            raise CourseError(
                f"{path}, row {number} has more cells than the header. "
                f"Put quotes around any value that contains “{delimiter}”"
            )
        if any(cells) and cells != header:
            rows[number] = (cells + [""] * len(header))[: len(header)]
    return rows


def write_table(
    path: Path,
    rows: Iterable[Sequence[object]],
    delimiter: str = ",",
    encoding: str = "utf-8-sig",
) -> None:
    """Write rows, by default with the byte-order mark from which Excel learns the encoding."""
    with replacing(path, encoding) as stream:
        # Quoting all text keeps it in one cell whichever separator the spreadsheet assumes.
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: object) -> object:
    """Keep text from running as a formula, and write 2.0 as 2."""
    if isinstance(cell, str):
        return f"'{cell}" if re.match(r"\s*[=+\-@].", cell, re.S) else cell
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else round(cell, 5)
    return "" if cell is None else cell


def number(cell: str) -> float | None:
    """Read a number that has a decimal point or a decimal comma.

    >>> number("1,5"), number("2."), number("2,5E+00"), number("1/2")
    (1.5, 2.0, 2.5, None)
    """
    found = re.fullmatch(r"\+?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", cell)
    return float(cell.replace(",", ".")) if found else None

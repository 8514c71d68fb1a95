"""Results as plain text, which reads the same in a terminal, a notebook and the book."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

from lecturelib.estimate import Estimate

WIDTH = 72


def name_of(learner: object) -> str:
    """A class or an algorithm, in one line that does not vary from run to run."""
    text = " ".join(getattr(learner, "__name__", repr(learner)).split())
    return text if len(text) <= 60 and " at 0x" not in text else type(learner).__name__


def table(
    title: str,
    rows: Sequence[tuple[str, Mapping[str, float | str]]],
    notes: Iterable[str] = (),
    digits: int = 3,
) -> str:
    """A title, a line for each named row, and each distinct note.

    Numbers get only a few digits, so that the text agrees from one machine to the next.

    >>> print(table("Risks", [("ERM", {"mean": 0.25})], ["A note.", "A note."]))
    Risks
         mean
    ERM  0.25
    A note.
    """

    def cell(value: float | str) -> str:
        if isinstance(value, Estimate):
            return value.text(digits)
        return value if isinstance(value, str) else f"{value + 0.0:.{digits}g}"

    columns = list(dict.fromkeys(column for _, row in rows for column in row))
    cells = [["", *columns]]
    cells += [[name, *(cell(row.get(column, "")) for column in columns)] for name, row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in cells
    ]
    wrapped = [textwrap.fill(note, WIDTH) for note in dict.fromkeys(notes)]
    return "\n".join([title, *lines, *wrapped])

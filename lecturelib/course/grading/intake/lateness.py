"""How late a piece of work is, and what that costs."""

import math
import re
from dataclasses import dataclass
from datetime import datetime

from dateutil.parser import parse

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.table import letters, number

# Moodle's units in English and French, by their first letter.
_DAYS = {"y": 365, "a": 365, "d": 1, "j": 1, "h": 1 / 24, "m": 1 / 1440, "s": 1 / 86400}
_MONTHS = "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre"


def readable_date(date: str) -> str:
    """A date of Moodle's worksheet in a form that its importer reads: English or ISO.

    >>> readable_date("jeudi 5 août 2027, 09:00")
    '2027-08-05 09:00'
    """
    found = re.search(r"(\d+)\s(\w+)\s(\d{4})\D+(\d+)\D+(\d\d)$", date)
    if not found or letters(found[2]) not in _MONTHS.split():
        return date
    month = _MONTHS.split().index(letters(found[2])) + 1
    return f"{found[3]}-{month:02}-{found[1]:0>2} {found[4]}:{found[5]}"


def moment(date: str) -> datetime:
    """The time that such a date stands for. None at all, "-", is the earliest."""
    try:
        time: datetime = parse(readable_date(date), ignoretz=True)
    except (ValueError, OverflowError):
        return datetime.min
    return time


def is_final(status: str) -> bool:
    """Whether a status in Moodle's worksheet is that of work handed in, and not of a draft."""
    return status.casefold().startswith(("submitted", "remis"))


def delay(status: str) -> tuple[str, float]:
    """The delay in such a status, in words and in days. It allows for Moodle's extensions.

    >>> delay("Submitted for grading - 3 days 12 hours late -  - ")
    ('3 days 12 hours', 3.5)
    """
    spans = r"((?:\d+\s[ydhmsaj][a-z]*\s?)+?)"
    found = re.search(rf"{spans}\slate|^.*?En retard de {spans}(?![\w\s]*\w)", status)
    text = (found[1] or found[2]).strip() if found else ""
    return text, sum(int(n) * _DAYS[unit] for n, unit in re.findall(r"(\d+)\s(\w)", text))


@dataclass(frozen=True)
class Penalty:
    """Points, or a percentage of the set's points, taken once or for each day begun."""

    amount: float = 0
    percent: bool = False
    daily: bool = False

    @classmethod
    def parse(cls, text: str) -> "Penalty":
        """Read a rule as the instructor types it.

        >>> Penalty.parse("10%/day").deduction(days=2.1, points=20)
        6.0
        """
        found = re.fullmatch(r"([\d.,]+) *(%?) *(/ *day)?", text.strip())
        if found is None or (amount := number(found[1])) is None:
            raise CourseError(f"write the late penalty as 10%/day, 1/day, 10% or 1, not {text}")
        return cls(amount, bool(found[2]), bool(found[3]))

    def deduction(self, days: float, points: float) -> float:
        """What work that is so many days late loses, of a set worth `points`."""
        times = math.ceil(round(days, 9)) if self.daily else days > 0
        return max(times, 0) * self.amount * (points / 100 if self.percent else 1)

    def __str__(self) -> str:
        unit = "% of the maximum" if self.percent else " point" + "s" * (self.amount != 1)
        return f"{self.amount:g}{unit}" + " for each day or part of a day" * self.daily

"""Numbers that differ by student.

An exercise has a fixed list of versions, and an identifier picks one. The handout holds the
list and not its generator, so a student's numbers do not depend on their version of NumPy.
"""

import hashlib
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lecturelib.course.answers.packing import pack, unpack
from lecturelib.course.errors import CourseError

VERSIONS = 100
IDENTIFIER = "STUDENT_ID"
PRACTICE = "practice"
"""The identifier of the site's pages, which a notebook for practice starts with."""

PLACEHOLDER = re.compile(r"@(?:([A-Za-z]\w*)|\{([A-Za-z]\w*)\})")

Numbers = Mapping[str, Any]


def normalised(identifier: object) -> str:
    """An identifier without what typing or a spreadsheet changes.

    >>> normalised(" 00123 ") == normalised(123), normalised("Ada@Uni.edu")
    (True, 'ada@uni.edu')
    """
    text = "".join(unicodedata.normalize("NFKC", str(identifier)).casefold().split())
    return text.lstrip("0") or text


def version_of(identifier: object, group: str, count: int = VERSIONS) -> int:
    """Which of `count` versions of the exercise called `group` is this student's."""
    if count > 1 and not normalised(identifier):
        raise CourseError(
            f"Type your identifier between the quotes of {IDENTIFIER}, near the top of the "
            "notebook. Run that cell, and then this one again."
        )
    digest = hashlib.sha256(f"{group}:{normalised(identifier)}".encode()).digest()
    return int.from_bytes(digest) % count


def draw(generator: Callable[[np.random.Generator], Numbers]) -> list[Numbers]:
    """Draw every version that a student can get."""
    versions = [generator(np.random.default_rng(seed)) for seed in range(VERSIONS)]
    if not all(isinstance(v, Mapping) and v.keys() == versions[0].keys() for v in versions):
        raise CourseError("`numbers(rng)` must return a dictionary, always with the same names")
    # Python's integers do not overflow in a formula such as 2**n.
    return [
        {k: v.item() if isinstance(v, np.generic) else v for k, v in version.items()}
        for version in versions
    ]


def names_in(text: str) -> list[str]:
    """The names that a text uses as ``@name`` or ``@{name}``."""
    return list(dict.fromkeys(bare or braced for bare, braced in PLACEHOLDER.findall(text)))


def fill(text: str, numbers: Numbers) -> str:
    """Put the numbers into a text.

    >>> fill("$x = (@x)$, @{n}th, a@b", {"x": np.array([0.1 + 0.2, 1 / 3]), "n": 5})
    '$x = (0.3, 0.3333)$, 5th, a@b'
    """
    return PLACEHOLDER.sub(lambda m: typeset(numbers.get(m[1] or m[2], m[0])), text)


def typeset(value: Any) -> str:
    """Write a value in full if `is_exact` holds, and otherwise to four digits."""
    if isinstance(value, str):
        return value
    if np.ndim(value):
        return ", ".join(f"({typeset(v)})" if np.ndim(v) else typeset(v) for v in value)
    if not isinstance(value, float | np.floating):
        return str(value)
    digits = 8 if is_exact(value) else max(4, len(f"{abs(value):.0f}"))
    rounded = float(value) if abs(float(value)) > 1e-14 else 0.0
    return np.format_float_positional(rounded, digits, fractional=False, trim="-")


def is_exact(value: Any) -> bool:
    """Whether eight digits hold the value, so that a statement can show all of it."""
    if np.ndim(value):
        return all(map(is_exact, value))
    if not isinstance(value, float | np.floating):
        return True
    return math.isclose(float(f"{value:.8g}"), value, rel_tol=1e-13, abs_tol=1e-14)


def columns(text: str, versions: Sequence[Numbers]) -> dict[str, list[str]]:
    """What a text shows in each version, without the numbers that only a solution uses."""
    return {name: [typeset(version[name]) for version in versions] for name in names_in(text)}


def pack_text(text: str, group: str, versions: Sequence[Numbers]) -> str:
    """Write a text with all its versions as one word."""
    return pack({"text": text, "group": group, "numbers": columns(text, versions)})


def unpack_text(word: str, identifier: object) -> str:
    """One student's version of what `pack_text` wrote."""
    data = unpack(word)
    version = version_of(identifier, data["group"])
    return fill(data["text"], {name: v[version] for name, v in data["numbers"].items()})

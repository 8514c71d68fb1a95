"""Data as one word in a notebook's cell, so that nobody reads it by accident."""

import base64
import json
import re
import zlib
from typing import Any

from lecturelib.course.errors import CourseError

FORMAT = 2
"""The newest version of the stored formats, stamped on each notebook and each word."""

WORD = re.compile(r'"(\d+:[\w+/=]{20,})"')
_BYTES = 2**22


def pack(data: Any, version: int = FORMAT) -> str:
    """Write JSON data as a word.

    >>> unpack(pack({"n": [3, 4]}))
    {'n': [3, 4]}
    """
    squeezed = zlib.compress(json.dumps(data, separators=(",", ":")).encode(), 9)
    return f"{version}:{base64.b64encode(squeezed).decode()}"


def unpack(word: str) -> Any:
    """Read what `pack` wrote."""
    version, _, data = word.partition(":")
    if version.isdecimal() and int(version) > FORMAT:
        raise CourseError(
            f"This notebook is in format {version}, and this lecturelib reads format "
            f"{FORMAT}. Install the version of lecturelib that your course uses."
        )
    try:
        return json.loads(zlib.decompressobj().decompress(base64.b64decode(data), _BYTES))
    except (ValueError, zlib.error, RecursionError):
        raise CourseError(
            "This cell has been changed. Copy it again from a fresh notebook."
        ) from None

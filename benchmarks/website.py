"""The time to build the site with nothing cached."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row, limit, timed
from lecturelib.authoring.source import copy_book
from tests.site.books import build


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        copy_book(Path(temporary))
        yield limit("Cold build", timed(lambda: build(Path(temporary)))[1], 120, "s")

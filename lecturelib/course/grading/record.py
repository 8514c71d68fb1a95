"""The record of a results folder: all that it was ever told, in order. A run only appends.

``record/log.jsonl`` has one entry to a line, and ``record/files`` has the files that the
entries name, each under its hash.
"""

import contextlib
import fcntl
import getpass
import hashlib
import json
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.files import durable

FORMAT = 3
Item = dict[str, Any]
"""An entry. Each has a `kind`, the number of its `run`, a `time`, and whom it was made `by`."""


class Record:
    """The entries of the results folder `out`. New ones count at once, and last on `commit`."""

    def __init__(self, out: Path) -> None:
        self.out, self._folder = out, out.absolute() / "record"
        self._log = self._folder / "log.jsonl"
        self._saved = self._log.read_bytes().strip() if self._log.exists() else b""
        self.items = [self._parse(*line) for line in enumerate(self._saved.splitlines(), 1)]
        self._committed = len(self.items)
        self._uncommitted_files: list[Path] = []
        self.run = self.items[-1]["run"] + 1 if self.items else 1
        self.user = getpass.getuser()
        if not self.items:
            self.add("format", number=FORMAT)
        if self.last("format").get("number") != FORMAT:
            raise CourseError(f"{out} was written by a newer lecturelib: upgrade this one")

    @property
    def is_new(self) -> bool:
        """Whether nothing has been committed yet."""
        return not self._committed

    def add(self, kind: str, **fields: Any) -> Item:
        """Append an entry."""
        time = datetime.now().astimezone().isoformat(" ", "seconds")
        self.items.append(
            {"kind": kind, "run": self.run, "time": time, "by": self.user} | fields
        )
        return self.items[-1]

    def all(self, *kinds: str) -> list[Item]:
        """The entries of these kinds, the oldest first."""
        return [item for item in self.items if item["kind"] in kinds]

    def last(self, kind: str) -> Item:
        """The newest entry of a kind, or an empty one."""
        return next((item for item in reversed(self.items) if item["kind"] == kind), {})

    def store(self, stream: IO[bytes]) -> str:
        """Keep a file, and return its hash."""
        name: str = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        if not self.path(name).exists():
            stream.seek(0)
            self._uncommitted_files.append(self.path(name))
            with durable(self.path(name)) as target:
                shutil.copyfileobj(stream, target)
        return name

    def path(self, name: str) -> Path:
        """Where the file with this hash is kept."""
        return self._folder / "files" / name

    def commit(self) -> None:
        """Save all the new entries or, after a crash, none of them."""
        lines = [json.dumps(item).encode() for item in self.items[self._committed :]]
        self._uncommitted_files = []  # first: an interrupted commit may yet have happened
        if lines:
            self._saved = b"\n".join([self._saved, *lines]).strip()
            with durable(self._log) as stream:
                stream.write(self._saved + b"\n")
        self._committed = len(self.items)

    def discard(self) -> None:
        """Delete the files that only uncommitted entries name."""
        for path in self._uncommitted_files:
            path.unlink(missing_ok=True)

    def _parse(self, number: int, line: bytes) -> Item:
        with contextlib.suppress(ValueError):
            match item := json.loads(line):
                case {"kind": str(), "run": int()}:
                    return dict(item)
        raise CourseError(f"{self._log}, line {number} is damaged. Restore it from a backup")


@contextlib.contextmanager
def locked(out: Path) -> Iterator[Record]:
    """Open the record of a results folder, and keep other runs out of it meanwhile."""
    (out / "record").mkdir(parents=True, exist_ok=True)
    with (out / "record" / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CourseError(f"another run is writing to {out}. Wait until it ends") from None
        record = Record(out)
        try:
            yield record
        finally:
            record.discard()

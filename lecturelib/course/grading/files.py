"""Write files so that an interruption leaves the old one or the new one, never half of each."""

import contextlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Give the path of a draft that takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)


@contextlib.contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """Open such a draft for text."""
    with (
        drafting(path) as draft,
        draft.open("w", encoding=encoding, errors="replace", newline="") as stream,
    ):
        yield stream


@contextlib.contextmanager
def durable(path: Path) -> Iterator[IO[bytes]]:
    """Open such a draft for bytes, which reach the disk before it takes that place."""
    with drafting(path) as draft, draft.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def copy(stream: IO[bytes], path: Path) -> None:
    """Write what is left of a stream to a file."""
    with drafting(path) as draft, draft.open("wb") as target:
        shutil.copyfileobj(stream, target)


def recall(path: Path) -> Any:
    """What an earlier run gave to `remember`, or an empty dictionary."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def remember(path: Path, value: Any) -> None:
    """Leave plain data for the next run."""
    with replacing(path) as stream:
        stream.write(json.dumps(value))

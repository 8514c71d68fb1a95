"""Data files: find those that a set's code reads, and lay them out for it elsewhere."""

import contextlib
import functools
import os
import sys
import sysconfig
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from lecturelib.course.errors import CourseError
from lecturelib.course.sets.problem_set import ProblemSet

LIMIT = 20_000_000
"""The most bytes in all of a set's data files."""

VISIBLE, HIDDEN = "<problem set>", "<hidden part of the problem set>"
"""The file names under which a set's code is compiled, which tell who opens a file."""

Watcher = Callable[[str, tuple[Any, ...]], None]
_watchers: list[Watcher] = []


@contextlib.contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Pass Python's audit events, such as the opening of a file, to `watcher`."""
    _install_hook()
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


@functools.cache  # a hook cannot be removed
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" or event.startswith("socket."):
            for watcher in _watchers:
                watcher(event, arguments)

    sys.addaudithook(hook)


def caller() -> str | None:
    """`HIDDEN` or `VISIBLE` for the code behind this call. None during an import."""
    files = {frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe())}
    if "<frozen importlib._bootstrap>" in files:
        return None
    return next((name for name in (HIDDEN, VISIBLE) if name in files), None)


def site_packages() -> list[str]:
    """The folders of installed packages."""
    return [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]


def is_installed(path: Path) -> bool:
    """Whether a file belongs to Python, to an installed package or to this library."""
    python = sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "DLLs")
    roots = [*python, *site_packages(), str(Path(__file__).parents[2])]
    return any(path.resolve().is_relative_to(Path(root).resolve()) for root in roots)


@contextlib.contextmanager
def beside_its_data(problems: ProblemSet) -> Iterator[None]:
    """Work in the set's folder and fill in its data, or else in a copy of the data it has."""
    if problems.folder is None:
        with contextlib.ExitStack() as stack:
            if problems.files:
                stack.enter_context(
                    contextlib.chdir(stack.enter_context(copied(problems.files)))
                )
            yield
        return
    folder = problems.folder.resolve()
    read: dict[str, set[str]] = {VISIBLE: set(), HIDDEN: set()}
    written: set[str] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(arguments[0], int) or not (code := caller()):
            return
        path = Path(os.path.abspath(os.fsdecode(arguments[0])))
        if not path.is_relative_to(folder) or is_installed(path):
            return
        name = path.relative_to(folder).as_posix()
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            if name in read[VISIBLE]:
                raise CourseError(f"it overwrites its data file {name}: use another name")
            written.add(name)
        elif name not in written and path.is_file():
            read[code].add(name)

    with contextlib.chdir(folder), watching(note):
        yield
    refuse_large(problems, sum((folder / name).stat().st_size for name in read[VISIBLE]))
    for field, names in ("data", read[VISIBLE]), ("hidden_data", read[HIDDEN] - read[VISIBLE]):
        object.__setattr__(
            problems, field, {n: (folder / n).read_bytes() for n in sorted(names)}
        )


def refuse_large(problems: ProblemSet, size: int) -> None:
    """Refuse data files that hold `size` bytes in all, if that is too many."""
    if size > LIMIT:
        raise CourseError(
            f"{problems.name}: its data files hold {size / 1e6:.1f} MB, and the limit is "
            f"{LIMIT / 1e6:g} MB in all. Use a sample of the data"
        )


@contextlib.contextmanager
def copied(files: Mapping[str, bytes]) -> Iterator[Path]:
    """A temporary folder that holds only these files."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write(files, Path(folder))
        yield Path(folder).resolve()


def write(files: Mapping[str, bytes], folder: Path) -> None:
    """Write files by their paths from `folder`."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

"""The command that starts a worker, inside bubblewrap unless the instructor declines it.

The sandbox starts empty. It is lent the system's libraries, this Python and `lecturelib`, all
read-only, and a small scratch folder.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lecturelib.course.errors import CourseError

PACKAGE = Path(__file__).resolve().parents[3]
WORKER = "course/grading/scoring/worker.py"
MB = 2**20
SCRATCH = 64 * MB
_LIBRARY = Path("/opt/course")
_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")
_SYSTEM = ("/etc/alternatives", "/etc/ld.so.cache", "/usr/share/zoneinfo")
# A worker's time goes into imports. They make hardly any garbage. The worker is loaded by its
# path, so that no other file of the grader runs here.
_START = """\
import gc, importlib.util as util
gc.set_threshold(50_000)
import lecturelib
spec = util.spec_from_file_location("worker", lecturelib.__path__[0] + "/{}")
spec.loader.exec_module(worker := util.module_from_spec(spec))
worker.main({}, {})"""
_ADVICE = """\
Students' code must not run with your rights, so nothing was graded. Either
- on Linux, install bubblewrap 0.8 or later (sudo apt install bubblewrap) and let it create
  user namespaces, which Ubuntu and Docker restrict by default;
- on macOS or Windows, grade inside a Linux virtual machine or WSL 2; or
- for notebooks that you trust, pass --no-sandbox.
The instructor's guide, "Assigning and grading exercises", has the steps."""


@dataclass(frozen=True)
class Limits:
    """Seconds of processor time for each statement or question, and megabytes of memory."""

    seconds: float
    megabytes: int


@dataclass(frozen=True)
class Sandbox:
    """How workers start. `wrapper` is the bubblewrap command, or empty for no sandbox."""

    limits: Limits
    wrapper: tuple[str, ...] = ()

    def command(self) -> list[str]:
        """The command line of a worker."""
        program = _START.format(WORKER, self.limits.megabytes * MB, SCRATCH)
        return [*self.wrapper, sys.executable, "-P", "-c", program]

    def conditions(self) -> str:
        """What every run depends on: the limits, Python and the other installed libraries."""
        names = sorted(path.name for folder in _site_packages() for path in folder.glob("*"))
        installed = [name for name in names if not re.search("lecturelib|__pycache__", name)]
        return repr(
            (self.command()[-4:], self.limits, bool(self.wrapper), sys.version, installed)
        )

    def environment(self, folder: str) -> dict[str, str]:
        """All the variables that a worker gets. `folder` is its home if it has no sandbox."""
        library = _LIBRARY if self.wrapper else PACKAGE.parent
        return {
            "HOME": "/tmp" if self.wrapper else folder,
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "PYTHONPATH": ":".join(map(str, [library, *_site_packages()])),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "MPLBACKEND": "agg",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "PIP_NO_INDEX": "1",
        }


def bubblewrap(limits: Limits, private: Sequence[Path]) -> Sandbox:
    """Make a sandbox that hides `private`, wherever it lies, or explain why there is none."""
    program = shutil.which("bwrap")
    if program is None:
        raise CourseError(f"there is no sandbox: bubblewrap is not installed.\n{_ADVICE}")
    wrapper = (program, *_isolation(), *_files(private), "--")
    trial = subprocess.run(
        [*wrapper, sys.executable, "-c", ""], env={}, capture_output=True, text=True
    )
    if trial.returncode:
        raise CourseError(f"the sandbox does not start: {trial.stderr.strip()}\n{_ADVICE}")
    return Sandbox(limits, wrapper)


def _isolation() -> list[str]:
    return [
        *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
        *("--uid", "65534", "--gid", "65534", "--hostname", "sandbox"),
        *("--die-with-parent", "--new-session"),
    ]


def _files(private: Sequence[Path]) -> Iterator[str]:
    yield from ("--proc", "/proc", "--dev", "/dev")
    for folder in "/tmp", "/dev/shm":
        yield from ("--size", str(SCRATCH), "--tmpfs", folder)

    # Only these parts of a prefix: the prefix itself may be a home or a project folder.
    executable = Path(sys.executable).resolve()
    prefixes = "/", "/usr", sys.base_prefix, executable.parents[1], sys.prefix
    lent = [Path(prefix, part) for prefix in prefixes for part in _PARTS]
    lent += [*map(Path, _SYSTEM), *_site_packages(), Path(_base_executable()).parent]
    mounts = {path: path.resolve() for path in sorted(lent) if path.exists()}
    mounts = {p: real for p, real in mounts.items() if not mounts.keys() & set(p.parents)}
    mounts[_LIBRARY / "lecturelib"] = PACKAGE
    for inside, real in mounts.items():
        yield from ("--ro-bind", str(real), str(inside))

    # A wheel keeps the book, and with it the solutions, inside the package.
    packages = [PACKAGE, *(folder / "lecturelib" for folder in _site_packages())]
    books = [book for package in packages for book in package.glob("*/book")]
    secrets = {path.resolve() for path in [*private, *books, Path.home()]}
    hidden = {
        inside / secret.relative_to(real): secret
        for secret in secrets
        for inside, real in mounts.items()
        if secret.exists() and secret.is_relative_to(real)
    }
    for place, secret in hidden.items():
        if hidden.keys() & set(place.parents):
            continue
        if secret.is_dir():
            yield from ("--tmpfs", str(place), "--remount-ro", str(place))
        else:
            yield from ("--ro-bind", "/dev/null", str(place))
    yield from ("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp")


def _site_packages() -> list[Path]:
    return [p for p in map(Path, sys.path) if p.name in ("site-packages", "dist-packages")]


def _base_executable() -> Path:
    """Where a virtual environment's link leads first, which may be another link."""
    link = Path(sys.executable)
    while link.is_symlink() and link.is_relative_to(sys.prefix):
        link = link.parent / link.readlink()
    return link

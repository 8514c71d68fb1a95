"""Decide which pages to read again.

Sphinx goes by the times of files, and warns only about the pages that it reads. So it would
miss a save during a build, a change in what a notebook imports, and an earlier build's fault.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import is_suppressed_warning

from lecturelib.authoring.source import PACKAGE

Hashes = dict[str, str]
"""The hash of each file's content, by path."""

_NOT_ON_THE_SITE = ("cli.py", "course/commands.py", "course/grading/")


def setup(app: Sphinx) -> None:
    # Sphinx reads every page again when a value registered with "env" changes.
    app.add_config_value("lecturelib_digest", "", "env")
    app.connect("config-inited", _hash_library)
    inputs = Inputs(app)
    logging.getLogger("sphinx").addHandler(inputs)
    app.connect("env-get-outdated", inputs.outdated)
    app.connect("env-before-read-docs", inputs.begin, priority=100)
    app.connect("build-finished", inputs.finish)


def hashes(files: Iterable[Path]) -> Hashes:
    """Hash each file. One that does not exist gets an empty hash."""
    return {
        str(file): hashlib.sha256(file.read_bytes()).hexdigest()[:16] if file.is_file() else ""
        for file in files
    }


def are_current(recorded: Hashes) -> bool:
    """Whether every file still has its recorded hash."""
    return hashes(map(Path, recorded)) == recorded


def _hash_library(app: Sphinx, config: Config) -> None:
    # Scripts and styles count too: Sphinx copies them only when it writes some page.
    files = sorted(
        path
        for kind in ("*.py", "*.js", "*.css")
        for path in PACKAGE.rglob(kind)
        if not path.relative_to(PACKAGE).as_posix().startswith(_NOT_ON_THE_SITE)
    )
    config.lecturelib_digest = hashlib.sha256(repr(hashes(files)).encode()).hexdigest()[:16]


class Inputs(logging.Handler):
    """The files that each page was made from, stored once it is written with no warning."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self.config = app.config
        self.store = Path(app.doctreedir, "inputs.json")
        self.finished: dict[str, Hashes] = {}
        self.reading: dict[str, Hashes] = {}
        self.warnings: list[str] = []

    @staticmethod
    def of(app: Sphinx) -> "Inputs":
        """The inputs of this build."""
        handlers = logging.getLogger("sphinx").handlers
        return next(h for h in handlers if isinstance(h, Inputs) and h.config is app.config)

    def emit(self, record: logging.LogRecord) -> None:
        kind, subtype = getattr(record, "type", ""), getattr(record, "subtype", "")
        if not is_suppressed_warning(kind, subtype, self.config.suppress_warnings):
            self.warnings.append(record.getMessage().replace("\\", "/"))

    def outdated(self, app: Sphinx, env: BuildEnvironment, *_: Any) -> list[str]:
        """The pages that were not finished, or whose inputs have changed since."""
        stored = json.loads(self.store.read_bytes()) if self.store.exists() else {}
        now = hashes({Path(file) for files in stored.values() for file in files})
        self.finished = {
            n: files for n, files in stored.items() if files.items() <= now.items()
        }
        return sorted(env.found_docs - self.finished.keys())

    def begin(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        """Forget the pages that are about to be read, in case the build never ends."""
        self.reading = {name: hashes([Path(env.doc2path(name))]) for name in docnames}
        self.finished = {n: files for n, files in self.finished.items() if n not in docnames}
        self._save(self.finished)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        """Store the pages that no warning names. One that names none may be about any."""
        if error:
            return
        pages = self.finished | self.reading
        faulty: set[str] = set()
        for warning in self.warnings:
            faulty.update([name for name in pages if f"/{name}." in warning] or self.reading)
        self._save({name: files for name, files in pages.items() if name not in faulty})

    def _save(self, pages: dict[str, Hashes]) -> None:
        self.store.parent.mkdir(parents=True, exist_ok=True)
        draft = self.store.with_suffix(".new")
        draft.write_text(json.dumps(pages))
        draft.replace(self.store)

"""One build of the book, in a process that starts before the build is wanted.

Starting Python and Sphinx takes longer than building one page. So the process does its imports,
waits for a line of input, sets Sphinx up, and waits for another. It cannot be used twice,
because Sphinx's themes change global settings.
"""

import gc
import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Builder:
    """It sees the latest text of each page. New code, settings or pages need a new builder."""

    def __init__(self, folder: Path) -> None:
        # With -P, Python imports the same library as `jupyter-book build` would.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        )

    def prepare(self) -> None:
        """Load the settings and what the last build stored."""
        assert self.process.stdin
        with suppress(OSError):  # it has ended, and `build` will say why
            self.process.stdin.write(b"\n")

    def build(self) -> str:
        """Build what has changed. Return the errors, which are empty if there were none."""
        output = self.process.communicate(b"\n")[0].decode(errors="replace")
        if self.process.returncode == 0:
            return ""
        return _COLOUR.sub("", output).strip() or "The build stopped with no message."

    def close(self) -> None:
        """End the process."""
        with self.process:
            self.process.terminate()


def _wait() -> None:
    if not sys.stdin.readline():  # the server has ended
        sys.exit()


def _build(folder: str) -> int:
    # Sphinx loads every page to number the figures, and the collector would scan them often.
    gc.set_threshold(2_000_000)
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # as in cli.py
    from jupyter_book.cli.main import build  # type: ignore[import-untyped]
    from sphinx.application import Sphinx

    import lecturelib.course.sphinxext
    import lecturelib.sphinxext  # noqa: F401

    class WaitingSphinx(Sphinx):
        def build(self, *args: Any, **kwargs: Any) -> None:
            _wait()
            super().build(*args, **kwargs)

    _wait()
    try:
        with patch("jupyter_book.sphinx.Sphinx", WaitingSphinx), redirect_stdout(io.StringIO()):
            build([folder, "--warningiserror", "--keep-going", "-q"], standalone_mode=False)
    except RuntimeError as error:
        if not isinstance(error.__cause__, Exception):  # or else Sphinx has said why
            print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_build(sys.argv[1]))

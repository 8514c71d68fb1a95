"""A progress bar for long runs, shown only in a terminal or a live notebook."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
DELAY = 2.0  # seconds of work before a bar appears


def is_watched() -> bool:
    """Whether output goes to a terminal or to a notebook that a person is running.

    A notebook's front end offers to answer ``input()``. nbval, nbclient and the book's
    build do not, and a bar there would make the stored outputs differ from run to run.
    """
    if os.environ.get("LECTURELIB_NO_PROGRESS"):
        return False
    if kernel := _kernel():
        return bool(getattr(kernel, "_allow_stdin", False))
    return sys.stderr.isatty()


def progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Iterate over ``items``, with a bar once the run has taken a couple of seconds."""
    start = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - start > DELAY and is_watched():
            from tqdm import tqdm

            line = _NotebookLine() if _kernel() else sys.stderr
            yield from tqdm(
                items[done:], description, len(items), leave=False, file=line, initial=done
            )
            return
        yield item


def _kernel() -> object:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)


class _NotebookLine:
    """An output that each write replaces. A widget would reopen as an error once saved."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.output = sys.modules["IPython.display"].DisplayHandle()
        self.output.display({"text/plain": ""}, raw=True)

    def write(self, text: str) -> None:
        self.output.update({"text/plain": text.strip()}, raw=True)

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
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return bool(getattr(shell.kernel, "_allow_stdin", False))  # type: ignore[union-attr]
    return sys.stderr.isatty()


def progress(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Iterate over ``items``, with a bar once the run has taken a couple of seconds."""
    start = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - start > DELAY and is_watched():
            from tqdm.auto import tqdm

            yield from tqdm(items[done:], description, len(items), leave=False, initial=done)
            return
        yield item

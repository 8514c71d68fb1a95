"""Run a notebook's cells under IPython, and save their outputs as Jupyter does."""

import contextlib
import sys
from unittest.mock import patch

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbformat.v4 import new_output
from traitlets.config import Config


class _Shell(InteractiveShell):
    def showtraceback(self, *args, **kwargs):
        """The error is saved with its cell instead."""

    showsyntaxerror = showindentationerror = showtraceback


@contextlib.contextmanager
def kernel():
    """A fresh session. It gives a function that runs the code cells that it is given."""
    main = sys.modules["__main__"]
    shell = _Shell(config=Config(HistoryManager={"enabled": False}))

    def run(*cells):
        for cell in (cell for cell in cells if cell.cell_type == "code" and cell.source):
            cell.execution_count = shell.execution_count
            with capture_output() as seen:
                result = shell.run_cell(cell.source, store_history=True)
            streams = {"stdout": seen.stdout, "stderr": seen.stderr}
            cell.outputs = [
                new_output("stream", name=n, text=t) for n, t in streams.items() if t
            ]
            cell.outputs += [new_output("display_data", data=o.data) for o in seen.outputs]
            if error := result.error_before_exec or result.error_in_exec:
                details = {"ename": type(error).__name__, "evalue": str(error), "traceback": []}
                cell.outputs.append(new_output("error", **details))

    try:
        with patch.object(InteractiveShell, "_instance", shell):
            yield run
    finally:
        sys.modules["__main__"] = main

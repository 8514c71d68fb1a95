"""The process that runs a student's code. It is given inputs, and never expected values.

It answers JSON requests, one to a line, on the socket that is its standard input. The student's
code can take this process over, so the other end trusts nothing that it says.
"""

import ast
import codeop
import contextlib
import copy
import functools
import gc
import inspect
import json
import marshal
import os
import re
import resource
import socket
import sys
import types
from pathlib import Path
from typing import Any

import numpy as np

from lecturelib.course.answers.cases import Outcome, attempt, failure
from lecturelib.course.answers.plain import plain

_MAIN = types.ModuleType("__main__")
_compile = codeop.Compile()  # remembers `from __future__` imports, as a kernel does
_PLACES = 4
_count = 0
"""How many statements have run."""
_places: dict[str, list[dict[str, Any]]] = {}
"""By function, the notebook's names as they were where it was defined or checked."""


@functools.cache
def _ipython() -> Any:
    """Start IPython only for a notebook that needs it: it would double the time of the rest."""
    from IPython.core.interactiveshell import InteractiveShell

    class Shell(InteractiveShell):
        def enable_gui(self, gui: str | None = None) -> None:
            """Let ``%matplotlib inline`` pass."""

    return Shell.instance(user_module=_MAIN)


def start(descriptor: int) -> None:
    """Put the set's data and the student's own modules beside the notebook."""
    with open(descriptor, "rb") as stream:
        files = marshal.loads(stream.read())
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    sys.path.insert(0, os.getcwd())


def split(cell: str) -> list[tuple[str, bool]]:
    """List a cell's statements, each with whether it only defines a name."""
    try:
        tree = ast.parse(cell)
    except SyntaxError:
        # Only a line that may be a magic, a shell command, a prompt or indented needs IPython.
        if not re.search(r"^\s*[%!?>]|= *[%!]|\?\s*$|\A\s*[ \t]\S", cell, re.M):
            raise
        tree = ast.parse(_ipython().transform_cell(cell))
    statements = [(ast.unparse(node), _only_defines(node)) for node in tree.body]
    return [p for p in statements if not p[0].startswith(("course.check(", "course.show("))]


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(node))
    return isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def run(statement: str) -> None:
    """Run one statement of the notebook."""
    global _count
    _count += 1
    getdoc, collects = inspect.getdoc, gc.isenabled()
    if re.match(r"(import|from) scipy\b", statement):
        # A third of this import goes into rewriting docstrings. It sees none, as under -OO.
        inspect.getdoc = lambda object: None
        gc.disable()
    try:
        exec(_compile(statement + "\n", "<notebook>", "exec"), vars(_MAIN))
    finally:
        inspect.getdoc = getdoc
        if collects:
            gc.enable()


def note(functions: list[str], checked: list[str]) -> None:
    """Keep the notebook's names for each function that was just defined, or `checked`."""
    now = vars(_MAIN)
    for name in functions:
        places = _places.setdefault(name, [])
        is_new = not places or places[-1][name] is not now.get(name)
        if callable(now.get(name)) and (is_new or name in checked):
            if not is_new and places[-1]["__statements__"] == _count:
                continue
            places.append({k: _kept(v) for k, v in now.items()} | {"__statements__": _count})
            del places[1:-_PLACES]


def _kept(value: Any) -> Any:
    """Copy a small table, since a later cell may change it in place."""
    is_small = (
        value.size <= 10_000
        if type(value) is np.ndarray
        else type(value) in (list, dict, set) and len(value) <= 10_000
    )
    return copy.copy(value) if is_small else value


def places(name: str) -> list[int]:
    """Where to try a function: where it stands, the latest place first, and at the end (-1)."""
    kept = _places.get(name, [])
    found = [k for k in range(len(kept)) if kept[k]["__statements__"] < _count][::-1]
    at_end = [-1] * callable(vars(_MAIN).get(name))
    return found + at_end if len(found) == len(kept) else at_end + found


def call(name: str, place: int, cases: list[Any]) -> list[Outcome]:
    """Call a function on each case, with the names that the notebook had at one place."""
    names, outcomes = vars(_MAIN), []
    at_end = dict(names)
    if place >= 0:
        names.clear()
        names.update(_places[name][place])
    try:
        for inputs in cases:
            outcomes.append(attempt(names[name], inputs))
            if outcomes[-1].get("error") == "MemoryError":
                raise MemoryError
    finally:
        names.clear()
        names.update(at_end)
    return outcomes


def read(name: str) -> Any:
    """What a variable of the notebook holds: an answer as plain data, and any other as text."""
    return (plain if name.startswith("answer_") else str)(vars(_MAIN)[name])


def imported() -> list[str]:
    """The files of `lecturelib` that have run here, by their paths within the package."""
    ours = [m for name, m in list(sys.modules.items()) if name.split(".")[0] == "lecturelib"]
    root = f"{sys.modules['lecturelib'].__path__[0]}/"
    return [str(m.__file__).removeprefix(root) for m in ours]


def main(memory: int, disk: int) -> None:
    """Limit this process, and serve requests until the socket closes."""
    limits = {
        resource.RLIMIT_AS: memory,
        resource.RLIMIT_FSIZE: disk,
        resource.RLIMIT_NOFILE: 128,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError):  # already lower
            resource.setrlimit(kind, (limit, limit))
    channel = socket.socket(fileno=os.dup(0)).makefile("rw", encoding="ascii")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nowhere, standard)
    vars(_MAIN).update(get_ipython=_ipython, display=lambda *args, **kwargs: None)
    sys.modules["__main__"] = _MAIN

    actions: dict[str, Any] = {
        f.__name__: f for f in (start, split, run, note, places, call, read, imported)
    }
    # Bound now, in case the notebook patches these modules.
    loads, dumps, getpid, me = json.loads, json.dumps, os.getpid, os.getpid()
    for line in channel:
        action, *arguments = loads(line)
        try:
            reply = dumps({"value": actions[action](*arguments)})
        except BaseException as error:
            reply = dumps(failure(error))
        if getpid() != me:  # the notebook forked, and only one process may reply
            os._exit(0)
        channel.write(reply + "\n")
        channel.flush()

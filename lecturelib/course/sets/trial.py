"""Prove that a set can be graded: run it afresh, in a folder that holds only its data files.

This needs no sandbox, since the code is the author's own. The new process watches what that
code opens, and its answers must equal those of the key.
"""

import contextlib
import json
import os
import re
import subprocess
import symtable
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lecturelib.course.answers.cases import attempt
from lecturelib.course.answers.personal import typeset
from lecturelib.course.answers.plain import same
from lecturelib.course.errors import CourseError
from lecturelib.course.sets import data
from lecturelib.course.sets.key import Key, answer_key, run, running
from lecturelib.course.sets.parsing import restore
from lecturelib.course.sets.problem_set import ProblemSet

SECONDS = 10
"""Processor time for a cell, or for all of a function's cases: half of `grade`'s limit."""

_ORDERED_BY_HASH = re.compile(
    r"(?<![\w.])(set|frozenset|hash)\(|\{\s*[\"'][^{}:]*\}|\{[^{}:]* for "
)
_SYSTEM = re.compile(
    r"^/(proc|sys|dev)/|zoneinfo|fontlist|\.egg-info|\.(ttf|ttc|otf|afm)$", re.I
)
_RANDOM = (
    "its answers or numbers change from run to run. Seed each generator where it is used, "
    "draw only from `rng` in `inputs` and `numbers`, and sort a set to fix its order"
)
_PATH = os.pathsep.join([str(Path(__file__).parents[3]), *data.site_packages()])
_START = (
    "import sys; sys.modules['rfc3987_syntax'] = None; "  # which takes a second to load
    "from lecturelib.course.sets.trial import main; main(*sys.argv[1:])"
)


def prove(problems: ProblemSet, key: Key, snapshot: bytes) -> None:
    """Refuse a set that would not give this key, or earn full marks, on another machine."""
    _refuse_missing_names(problems)
    for e in problems.exercises:
        if named := [name for name in problems.hidden_data if name in e.text]:
            raise CourseError(
                f"{problems.name}, “{e.title}”: students would not get {named[0]}, since only "
                "hidden code reads it. Load it in a cell that they get, or do not name it"
            )
    code = [e.code.declaration if e.code else e.short for e in problems.exercises]
    code += [e.group.numbers for e in problems.exercises]
    # Two strings keep their order in every other process, so one more run proves little.
    runs = 8 if _ORDERED_BY_HASH.search("\n".join(code + problems.solved_code)) else 1
    for seed in range(runs):
        with data.copied({"set": snapshot}) as folder:
            environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder))
            environment |= {"PYTHONHASHSEED": str(seed), "PYTHONPATH": _PATH}
            command = [sys.executable, "-P", "-c", _START, problems.name]
            subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True)
            if not (folder / "report").exists():
                raise CourseError(f"{problems.name}: its code stops Python in a clean folder")
            report = json.loads((folder / "report").read_bytes())
        if isinstance(report, str):
            raise CourseError(f"{report} (found by running the set in a clean folder)")
        for e, answers in zip(problems.exercises, report, strict=True):
            if not same(answers, json.loads(json.dumps(_answers(e.name, key))), 1e-9, 1e-13):
                raise CourseError(f"{problems.name}, “{e.title}”: {_RANDOM}")


def _answers(name: str, key: Key) -> list[Any]:
    cases, target = key.cases.get(name), key.targets.get(name)
    return [
        cases and [[case.inputs, case.expected] for case in cases.visible + cases.hidden],
        target and [row[0] for row in target.answers],
        [{k: typeset(v) for k, v in drawn.items()} for drawn in key.versions.get(name, [])],
    ]


def _refuse_missing_names(problems: ProblemSet) -> None:
    """Refuse given code that needs a name which a solution defines and no text asks for."""
    given = _names("\n".join(problems.given_code))
    for e in problems.exercises:
        told = e.text + (e.code.stub if e.code else (e.experiment or ("", ""))[1])
        for name, is_defined in _names(e.solved).items():
            if is_defined and given.get(name) is False and not re.search(rf"\b{name}\b", told):
                raise CourseError(
                    f"{problems.name}, “{e.title}”: given code uses `{name}`, which only this "
                    "solution defines. Define it outside the markers, or ask for it"
                )


def _names(code: str) -> dict[str, bool]:
    """The global names that the code uses, each with whether it also defines it."""
    top = symtable.symtable(re.sub(r"^%.*", "", code, flags=re.M), "", "exec")
    used = [s for table in top.get_children() for s in table.get_symbols() if s.is_global()]
    return {s.get_name(): s.is_assigned() or s.is_imported() for s in used + top.get_symbols()}


def main(name: str) -> None:
    """Try the file `set`, and write its answers, or else its fault, to the file `report`."""
    home, faults, before = Path.cwd().resolve(), [], set(sys.modules)
    problems = restore((home / "set").read_bytes(), name)

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname")
            and data.caller()
        ):
            faults.append("it uses the network. Save the data in a file beside the set")
            raise OSError(faults[-1])
        if event == "open" and not isinstance(arguments[0], int) and data.caller():
            path = Path(os.fsdecode(arguments[0]))
            is_free = path.resolve().is_relative_to(home) or _SYSTEM.search(path.as_posix())
            is_real = path.is_file() or arguments[2] & os.O_CREAT
            if is_real and not (is_free or data.is_installed(path)):
                faults.append(
                    f"it opens {path}. Keep data beside the set, and use a relative path"
                )
                raise OSError(faults[-1])

    report: Any
    try:
        with data.watching(guard):
            key = answer_key(problems)
            with data.beside_its_data(replace(problems, hidden_data={})):
                _solve_as_a_student(problems, key)
        report = [_answers(e.name, key) for e in problems.exercises]
    except CourseError as error:
        report = str(error)
    for module in set(sys.modules) - before:
        file = getattr(sys.modules[module], "__dict__", {}).get("__file__")
        if file and os.path.isabs(file) and not data.is_installed(Path(file)):
            faults.append(f"it imports {file}, which students lack. Copy that code into a cell")
    (home / "report").write_text(json.dumps(f"{name}: {faults[0]}" if faults else report))


def _solve_as_a_student(problems: ProblemSet, key: Key) -> None:
    """Run no hidden code, and then try each function on its cases."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for source in problems.solved_code:
        with _timed(f"{problems.name}, the cell “{' '.join(source.split())[:40]}”"):
            run(source, names)
    for e in problems.exercises:
        if cases := key.cases.get(e.name):
            with _timed(f"{problems.name}, “{e.title}”"):
                # Backwards, so that a generator which was seeded only once gives other numbers.
                for case in (cases.visible + cases.hidden)[::-1]:
                    outcome = attempt(names[e.variable], case.inputs)
                    if "error" in outcome:
                        raise CourseError(f"without the hidden code, {outcome['detail']}")
                    if not cases.is_right(outcome, case):
                        raise CourseError(_RANDOM)


@contextlib.contextmanager
def _timed(place: str) -> Iterator[None]:
    start = time.thread_time()  # not the threads of linear algebra, which wait busily
    with running(place):
        yield
        if time.thread_time() - start > SECONDS:
            raise CourseError(f"it runs for more than {SECONDS} seconds. Use smaller inputs")

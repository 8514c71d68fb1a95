"""Run a notebook's code, then call its functions, so that one failure costs one answer.

Cells run from top to bottom, a statement at a time. An exception costs its statement. After a
hang or a crash, a new worker replays the statements that came back.

A function is tried where it stands in the notebook, and also at the end: a later cell may
define its helper, or reuse the helper's name.
"""

import re
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lecturelib.course.answers.cases import Case, Cases, Outcome
from lecturelib.course.grading.scoring.process import CRASH, WAITING, Lost, Worker, outcome_from
from lecturelib.course.grading.scoring.sandbox import Sandbox

FORMAT = 5
"""Raise this when a change here gives another `Run` for the same code: it empties the cache."""

PATIENCE = 3
"""After this many hangs or crashes outside the answers, only definitions still run."""


@dataclass
class Run:
    """What came back: by function, its outcomes or why it was lost; and the cells' errors.

    A function in neither table was never defined. One that fails a visible case has no hidden
    outcomes, and `elsewhere` has what it raised at its other places. `values` holds the short
    answers. An error has the keys of an outcome, the `cell`'s index and the `code` that failed,
    and `unread` if none of the cell ran. `imported` lists the files of `lecturelib` that ran.
    `unsteady` lists the short answers to which a second run gave another value, and `disputed`
    the functions that pass the visible cases at one place and fail them at another.
    """

    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    elsewhere: dict[str, list[Outcome]] = field(default_factory=dict)
    lost: dict[str, str] = field(default_factory=dict)
    values: dict[str, Outcome] = field(default_factory=dict)
    errors: list[dict[str, Any]] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    unsteady: list[str] = field(default_factory=list)
    disputed: list[str] = field(default_factory=list)


class TooSlow(Exception):
    """The notebook as a whole has outlasted every allowance."""


def execute(
    cells: Sequence[str],
    files: Mapping[str, bytes],
    questions: Sequence[Cases],
    variables: Sequence[str],
    sandbox: Sandbox,
    stop: threading.Event,
) -> Run:
    """Run `cells`, read the `variables`, and call each question's function on its cases."""
    session = _Session(sandbox, stop, files, steps=2 * PATIENCE + 4 * len(questions))
    run = Run()
    try:
        for index, cell in enumerate(cells):
            errors = [{"cell": index} | error for error in session.run_cell(cell)]
            run.errors += errors[:20]
            session.note(
                [q.name for q in questions], re.findall(r"course\.check\(\s*(\w+)", cell)
            )
        run.values = {name: session.outcome("read", name) for name in variables}
        run.imported = session.imported()
        # Feedback quotes what visible cases gave, so all run before any hidden input is sent.
        passed = [_try_visible(session, cases, run) for cases in questions]
        for cases, places in zip(questions, passed, strict=True):
            _try_hidden(session, cases, places, run)
        run.imported = sorted({*run.imported, *session.imported()})
    finally:
        session.close()
    return run


def _try_visible(session: "_Session", cases: Cases, run: Run) -> dict[int, list[Outcome]]:
    """Return the outcomes at the places where all are right. Report one of the others."""
    name, passed, failed, lost = cases.name, {}, [], []
    for place in session.places(name):
        try:
            outcomes = session.call(name, place, cases.visible)
        except Lost as error:
            lost.append(str(error))
            continue
        if all(map(cases.is_right, outcomes, cases.visible)):
            passed[place] = outcomes
        else:
            failed.append(outcomes)
    tried = [o for o in failed if any(x.get("error") != "NotImplementedError" for x in o)]
    run.elsewhere[name] = [o for outcomes in tried[1:] for o in outcomes if "error" in o]
    if passed:
        run.disputed += [name] * bool(failed)
        return passed
    if lost and not tried:
        run.lost[name] = lost[0]
    elif failed:
        run.outcomes[name] = (tried or failed)[0]
    return {}


def _try_hidden(
    session: "_Session", cases: Cases, places: Mapping[int, list[Outcome]], run: Run
) -> None:
    """Report the first place at which the hidden cases pass too, or else the first of all."""
    for place, visible in places.items():
        try:
            hidden = session.call(cases.name, place, cases.hidden)
        except Lost as error:
            if cases.name not in run.outcomes:
                run.lost[cases.name] = str(error)
            continue
        is_right = all(map(cases.is_right, hidden, cases.hidden))
        if is_right or cases.name not in run.outcomes:
            run.outcomes[cases.name] = visible + hidden
            run.lost.pop(cases.name, None)
        if is_right:
            return


class _Session:
    """A notebook's state, which outlives any one worker."""

    def __init__(
        self, sandbox: Sandbox, stop: threading.Event, files: Mapping[str, bytes], steps: int
    ) -> None:
        self._sandbox, self._stop, self._files = sandbox, stop, files
        self._worker: Worker | None = None
        self._history: list[tuple[Any, ...]] = []
        self._losses = 0
        self._deadline = time.monotonic() + 60 + steps * WAITING * sandbox.limits.seconds

    def outcome(self, *request: Any) -> Outcome:
        """Ask, and report a lost worker as an error."""
        try:
            return self._ask(*request)
        except Lost as lost:
            return {"error": "Lost", "detail": str(lost)}

    def run_cell(self, cell: str) -> list[dict[str, Any]]:
        parsed = self.outcome("split", cell)
        if "error" in parsed:
            return [parsed | {"code": cell.strip()[:200], "unread": True}]
        errors = []
        for statement, only_defines in parsed["value"]:
            if self._losses >= PATIENCE and not only_defines:
                continue
            outcome = self.outcome("run", statement)
            if self._worker:
                self._history.append(("run", statement))
            else:
                self._losses += 1
            if "error" in outcome:
                errors.append(outcome | {"code": statement[:80]})
        return errors

    def note(self, functions: list[str], checked: list[str]) -> None:
        if "value" in self.outcome("note", functions, checked):
            self._history.append(("note", functions, checked))

    def places(self, name: str) -> list[int]:
        match self.outcome("places", name):
            case {"value": list(places)} if all(type(place) is int for place in places):
                return places[:10]
        return []

    def imported(self) -> list[str]:
        match self._worker and self.outcome("imported"):
            case {"value": list(paths)}:
                return [
                    path for path in paths[:999] if re.fullmatch(r"\w[\w/]*\.py", str(path))
                ]
        return []

    def call(self, name: str, place: int, cases: Sequence[Case]) -> list[Outcome]:
        match self._ask("call", name, place, [case.inputs for case in cases]):
            case {"value": list(outcomes)} if len(outcomes) == len(cases):
                return [outcome_from(outcome) for outcome in outcomes]
        self.close()
        raise Lost(CRASH)

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def _ask(self, *request: Any) -> Outcome:
        if self._worker is None:
            self._worker = Worker(self._sandbox, self._stop, self._files)
            try:
                for earlier in self._history:
                    self._ask(*earlier)
            except Lost as lost:
                # Not the fault of the request at hand, which must not be blamed for it.
                raise RuntimeError(f"the notebook {lost} when it was run again") from None
        if time.monotonic() > self._deadline:
            raise TooSlow("the notebook takes too long as a whole: raise --time-limit")
        try:
            return self._worker.ask(*request)
        except Lost:
            self._worker = None
            raise

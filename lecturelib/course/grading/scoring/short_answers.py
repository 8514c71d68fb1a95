"""The witnesses of a number or a choice: the typed line, the saved self-check, a fresh run."""

import ast
import contextlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from lecturelib.course.answers.cases import Outcome, Verdict
from lecturelib.course.answers.personal import IDENTIFIER, PRACTICE, fill
from lecturelib.course.answers.plain import show
from lecturelib.course.answers.typed import Typed, parse, typed_lines
from lecturelib.course.grading.scoring.notebook import SubmittedCell
from lecturelib.course.grading.scoring.rule import (
    FRESH,
    SAVED,
    TYPED,
    Evidence,
    cell_error,
    is_local,
    settle,
)
from lecturelib.course.grading.scoring.score import Score, Witness, to_review
from lecturelib.course.grading.scoring.sections import Sections
from lecturelib.course.sets.key import Key
from lecturelib.course.sets.problem_set import Exercise

_REPORT = re.compile(r"^(?:[●✓?] )?Your answer is (\S+?(?:, [A-Z])*)\.(?: |$)", re.M)


def _is_bare(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


class ShortAnswer:
    """One student's answer to one exercise, for the numbers of `identifier`."""

    def __init__(
        self, exercise: Exercise, key: Key, identifier: str, seen: Evidence, sections: Sections
    ) -> None:
        self._exercise, self._seen, self._sections = exercise, seen, sections
        self._name, self._target = exercise.variable, key.targets[exercise.name]
        self._version = key.version(exercise, identifier or PRACTICE)
        self._cells = [cell for cell in seen.work.cells if cell.is_code]
        self._outcome = seen.run.values.get(self._name, {})

    def score(self) -> Score:
        """Gather the witnesses, and apply the rule."""
        if not (lines := self._lines(self._name)):
            return self._without_a_line()
        own = [t for t in lines if not self._host(t)]
        typed, last = (own or lines)[-1], lines[-1]
        errors = self._seen.errors_in([self._cells[typed.cell]])
        failed = [e for e in errors if e["code"].startswith(self._name) or "unread" in e]
        # A line that failed has left an older value, which says nothing about it.
        outcome, error = ({}, cell_error(failed[0])) if failed else (self._outcome, "")
        score = self._scored(self._target.judge(outcome, self._version, typed))
        is_read = not typed.computed and self._target.read(typed.text) is not None
        saved, fresh = (
            self._saved(typed, is_read),
            self._witness(FRESH, outcome.get("value"), error),
        )
        speaks = is_read or fresh.points is None
        witnesses = [Witness(TYPED, typed.text[:200], score.points if speaks else None), *saved]
        witnesses += [replace(fresh, points=None) if typed.misread and typed is last else fresh]
        witnesses += self._rivals(typed, own)
        if (version := self._version_shown()) != self._version:
            points = self._points(self._target.judge(outcome, version, typed))
            witnesses.append(Witness(SAVED, f"the numbers of another {IDENTIFIER}", points))
        doubt = self._doubt_in_the_text(typed, last, failed)
        if not (
            is_read or typed.misread or any(w.points == score.points is not None for w in saved)
        ):
            # No saved output confirms the value, which a failed step may have left behind.
            every, names = self._seen.run.errors, self._names(typed)
            steps = [e for e in every if e["code"].split(" =")[0] in names]
            if causes := failed or steps or errors:
                score = to_review(cell_error(causes[0]))
            doubt = doubt or next(
                (cell_error(e) for e in every if is_local(e) and not causes), ""
            )
        if not (is_read or saved) and score.points is not None:
            if self._name in self._seen.run.unsteady:
                score = to_review("it is random, and no saved self-check shows its value")
            elif any(a.ran_after(b) for a, b in itertools.pairwise(self._sources(typed))):
                doubt = doubt or "the cells that compute it were run in another order"
        return settle(score, witnesses, doubt)

    def _doubt_in_the_text(self, typed: Typed, last: Typed, failed: Sequence[Outcome]) -> str:
        """Why the student may have meant something else than what the line gives."""
        if host := self._host(last):
            return f"`{self._name}` is set under {host.label}"
        for step in (t for name in self._names(typed) for t in self._lines(name)[-1:]):
            if step.misread:
                return f"it uses `{step.text[:80]}`, which Python does not read as on paper"
        if (tree := parse(self._cells[typed.cell].source)) and any(map(_is_bare, tree.body)):
            return "its cell has another value, on a line of its own"
        # The line may go on where Python cannot follow.
        return next((cell_error(e) for e in failed if "unread" in e and not typed.misread), "")

    def _names(self, typed: Typed) -> list[str]:
        return sorted(set(re.findall(r"\w+", typed.text[:500]))) if typed.computed else []

    def _rivals(self, typed: Typed, lines: Sequence[Typed]) -> list[Witness]:
        """A right answer that may be meant in place of the last line."""
        # After a line that Python misreads, an old self-check shows the value before it.
        shown, found = [w.shows for w in self._saved() if not typed.misread], []
        for line in lines[:-1]:
            rival = self._witness(TYPED, line.text)
            ran_last = self._cells[line.cell].ran_after(self._cells[typed.cell])
            found += [rival] * (ran_last or rival.shows in shown)
        for cell in self._sections.answer(self._exercise) if not self._target.options else ():
            words = re.findall(r"\S*\d", cell.source[:500]) if not cell.is_code else []
            found += [self._witness(TYPED, word) for word in words[-1:]]
        return [witness for witness in found if witness.points][:1]

    def _sources(self, typed: Typed) -> list[SubmittedCell]:
        """The cells that were run and set the answer, or a name that its cell uses."""
        own = self._cells[typed.cell]
        names = set(re.findall(r"(?<![\w.])[^\W\d]\w*", own.source[:2000]))
        setting = {own_line.cell for name in names for own_line in self._lines(name)}
        return [self._cells[n] for n in sorted(setting) if self._cells[n].count]

    def _lines(self, name: str) -> list[Typed]:
        return [t for t in typed_lines(name, [c.source for c in self._cells]) if not t.blank]

    def _host(self, line: Typed) -> Exercise | None:
        return self._sections.host(self._cells[line.cell], self._exercise)

    def _points(self, verdict: Verdict) -> float | None:
        return {"correct": self._exercise.points, "wrong": 0}.get(verdict.status)

    def _scored(self, verdict: Verdict) -> Score:
        if (points := self._points(verdict)) is None:
            return to_review(verdict.text or f"`{self._name}` holds no answer")
        return Score(
            points, verdict.status, verdict.text, verdict.misconception, given=verdict.given
        )

    def _witness(self, source: str, value: object, shows: str = "") -> Witness:
        answer = self._target.read(value)
        text = show(value, 80) if answer is None else self._target.typeset(answer)
        verdict = self._target.judge({"value": value}, self._version)
        return Witness(source, shows or text, self._points(verdict))

    def _saved(self, typed: Typed | None = None, is_read: bool = False) -> list[Witness]:
        """What the last self-check that was saved had read."""
        for cell in reversed(self._cells):
            reports = _REPORT.findall(cell.printed)
            if len(reports) != 1 or self._checked(cell) is None:
                continue
            saved = self._witness(SAVED, reports[0])
            fresh = self._witness(FRESH, self._outcome.get("value"))
            if saved.shows == fresh.shows:  # and perhaps Python's own value of a misread line
                return [replace(saved, points=None if is_read else fresh.points)]
            is_outdated = typed and self._cells[typed.cell].ran_after(cell)
            return [] if is_outdated and (is_read or not saved.points) else [saved]
        return []

    def _checked(self, cell: SubmittedCell) -> str | None:
        """What a cell hands to this exercise's self-check, unless that is another answer."""
        is_ours = any(d.get("name") == self._exercise.name for d in cell.packed)
        if not (is_ours or ("course.check(" in cell.source and self._name in cell.source)):
            return None
        tree = parse(cell.source)
        for statement in tree.body if tree else ():
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(_, "check"), [argument, *_])):
                    text = ast.unparse(argument)
                    names = re.findall(r"\banswer_\w+", text)
                    return text if self._name in names or (is_ours and not names) else None
        return cell.source[:200] if is_ours and not tree else None

    def _version_shown(self) -> int:
        """The version that the saved question shows. The identifier may have changed since."""
        versions = [self._version, *range(len(self._target.answers))]
        for cell in self._cells:
            match cell.packed if cell.printed else ():
                case [{"group": self._exercise.group.name, "text": text, "numbers": numbers}]:
                    with contextlib.suppress(
                        StopIteration, TypeError, LookupError, AttributeError
                    ):
                        texts = (
                            fill(text, {n: v[k] for n, v in numbers.items()}) for k in versions
                        )
                        shown = next(
                            k for k, t in zip(versions, texts, strict=True) if t == cell.printed
                        )
                        if shown != self._version:
                            return shown
        return self._version

    def _is_a_name(self, cell: SubmittedCell) -> bool:
        """Whether it is a short text above all the exercises, which lacks the right answer."""
        if len(cell.source) > 100 or cell.pictures or not self._sections.is_on_top(cell):
            return False
        parts = *cell.source.split(), *re.split("[:=\n]", cell.source)
        return not any(self._witness(TYPED, part).points for part in parts)

    def _without_a_line(self) -> Score:
        """Score a blank answer, unless something else in the submission may be the answer."""
        work, name = self._seen.work, self._name
        sections, exercise = self._sections, self._exercise
        cells = {id(c): c for c in (*sections.answer(exercise), *sections.strays(exercise))}
        texts = [cell.source for cell in cells.values() if not self._is_a_name(cell)]
        texts += [t for c in self._cells if (t := self._checked(c)) and name not in t]
        texts += [t.text for t in typed_lines(name, [*work.modules.values()]) if not t.blank]
        for k, text in enumerate(texts):
            texts[k] = next((t.text for t in typed_lines(name, [text]) if not t.blank), text)
        witnesses = [self._witness(TYPED, text, text[:200]) for text in texts[:3]]
        witnesses += self._saved()
        if self._outcome.get("value") not in (None, ""):
            witnesses.append(self._witness(FRESH, self._outcome["value"]))
        if witnesses or len(work.others) > len(work.modules):
            place = "somewhere else" if witnesses else "in another file"
            remark = f"`{name}` is blank, but the answer may be {place}"
            return settle(to_review(remark), witnesses)
        if not self._sections.has(self._exercise):
            return to_review("the notebook does not have this exercise")
        return Score(0, "not attempted", "You gave no answer.", blank=True)

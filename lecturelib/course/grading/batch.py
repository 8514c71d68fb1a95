"""Grade a class into one folder. Each run adds to what the earlier ones were given."""

import filecmp
import itertools
import os
import pickle
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil
from tqdm import tqdm

from lecturelib.course.errors import CourseError
from lecturelib.course.grading.decisions import Decisions
from lecturelib.course.grading.enrolment import enrol
from lecturelib.course.grading.files import recall, remember
from lecturelib.course.grading.first_edition import was_handed_out
from lecturelib.course.grading.intake.lateness import Penalty
from lecturelib.course.grading.intake.roster import Roster
from lecturelib.course.grading.intake.submissions import Submission, find
from lecturelib.course.grading.intake.table import write_table
from lecturelib.course.grading.kept import Kept
from lecturelib.course.grading.marks import Marks
from lecturelib.course.grading.outputs.feedback import write_feedback
from lecturelib.course.grading.outputs.gradebook import (
    Entry,
    changes,
    gradebook,
    identical,
    read_gradebook,
)
from lecturelib.course.grading.outputs.marking_page import MarkingPage
from lecturelib.course.grading.outputs.report import write_report
from lecturelib.course.grading.outputs.uploads import plan_uploads
from lecturelib.course.grading.returned import answer_key, merge, read_returned
from lecturelib.course.grading.scoring.identifiers import check_identifiers
from lecturelib.course.grading.scoring.notebook import Unusable
from lecturelib.course.grading.scoring.process import Stopped
from lecturelib.course.grading.scoring.sandbox import MB, Sandbox
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.grading.scoring.scorer import Scorer
from lecturelib.course.sets.problem_set import ProblemSet

STATE = ".grading"
"""The folder, within the results, of what one run leaves for the next."""


@dataclass
class Report:
    """The gradebook's lines, and what else the instructor should hear about."""

    problems: ProblemSet
    entries: list[Entry]
    warnings: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    identical: int = 0


def grade(
    problems: ProblemSet,
    source: Path,
    out: Path,
    sandbox: Sandbox,
    roster_path: Path | None = None,
    jobs: int | None = None,
    *,
    penalty: Penalty | None = None,
    records: Sequence[Path] = (),
    edited: Mapping[str, str] | None = None,
    earlier: ProblemSet | None = None,
) -> Report:
    """Add the submissions in `source` to those in `out`, and write the results for them all.

    A roster and a penalty hold until a later run gives others. An `earlier` edition of the set
    takes its place if that is what the class had.
    """
    if source.resolve().is_relative_to(out.resolve()):
        raise CourseError("--out must be a folder of its own, apart from the submissions")
    # Every file that the instructor can get wrong is read before the slow part.
    state, kept = out / STATE, Kept(out / STATE)
    roster = kept.roster(roster_path)
    penalty = penalty or Penalty(**recall(state / "penalty.json"))
    users = kept.canvas_users
    if roster and roster.lms == "canvas":
        users |= {student.lms_id for student in roster.students}
    with find(source, [out, roster_path or out], users) as submissions:
        _claim(out, problems)
        if not kept.path.exists():
            _refuse_part_of_an_old_class(out, submissions)
        kept.add(submissions, source)
    if earlier and was_handed_out(earlier, kept.submissions(lambda label: "")):
        problems, records = earlier, ()
    _read_marks(out, problems)
    decisions = Decisions(out / "decisions.csv", kept.replaced.values())
    entries = enrol(kept, roster, decisions, penalty, problems.points)
    report = Report(problems, entries, kept.notes)

    scorer = Scorer(problems, sandbox, state=state, records=records, decisions=edited or {})
    scorer.rehearse()
    with tempfile.TemporaryDirectory(dir=state) as shelf:
        _score_all(report.entries, scorer, Path(shelf), jobs)
        report.warnings += _additions(kept, report.entries, source)
        report.warnings += scorer.warnings() + check_identifiers(report.entries, roster)
        kept.save()
        remember(state / "penalty.json", vars(penalty))
        _ask(out, report.entries, kept)
        report.warnings += decisions.warnings()
        page = _mark(out, report, scorer)
        page.write(
            problems, _with_feedback(out, report.entries, Path(shelf), problems, penalty)
        )
    _write_tables(out, report, problems, roster)
    write_report(out / "report.html", entries, problems)
    return report


def _claim(out: Path, problems: ProblemSet) -> None:
    """Refuse a folder whose files came from elsewhere, or from another set."""
    record = out / STATE / "exercises.json"
    names = [exercise.name for exercise in problems.exercises]
    if record.exists():
        if not set(names) & set(recall(record)):
            raise CourseError(f"{out} holds the grades of another set: choose another --out")
    elif (out / "feedback").exists() and not (out / "marking.html").exists():
        raise CourseError(f"{out} already has a feedback folder: choose another --out")
    remember(record, names)


def _refuse_part_of_an_old_class(out: Path, submissions: Sequence[Submission]) -> None:
    """Format 1 kept no submissions, so those that are not given again would be lost."""
    given = {s.label for s in submissions} | {f.name for s in submissions for f in s.files}
    for label, _, file in read_gradebook(out / STATE / "grades.csv"):
        if file and not given & {label, file} and "anon_" not in file:
            raise CourseError(
                f"{out} was written by a version that kept no submissions, and {file} is not "
                "among these. Grade the earlier download into it first, and then this one. "
                "Or choose another --out, and copy marks.csv there"
            )


def _read_marks(out: Path, problems: ProblemSet) -> tuple[Marks, list[Marks]]:
    worth = recall(out / STATE / "points.json")
    marks = Marks(out / "marks.csv", problems.exercises, worth)
    return marks, read_returned(out / "returned", problems.exercises, worth)


def _score_all(entries: Sequence[Entry], scorer: Scorer, shelf: Path, jobs: int | None) -> None:
    room = psutil.virtual_memory().available // (scorer.sandbox.limits.megabytes * MB)
    with ThreadPoolExecutor(jobs or max(1, min(os.cpu_count() or 1, room))) as pool:
        futures = [pool.submit(_score, e, scorer, shelf) for e in entries if e.submissions]
        try:
            for future in tqdm(as_completed(futures), "Grading", len(futures), disable=None):
                future.result()
        except BaseException:
            scorer.stop.set()
            pool.shutdown(cancel_futures=True)
            raise


def _score(entry: Entry, scorer: Scorer, shelf: Path) -> None:
    try:
        result = scorer.score(entry.files)
    except Unusable as unusable:
        result = Result(trouble=unusable.status, remarks=(str(unusable),))
    except Stopped:
        raise
    except Exception as error:  # no submission may stop the batch
        result = Result(trouble="grader failure", remarks=(f"{type(error).__name__}: {error}",))
    # The answers wait on the disk for the pages, so that memory stays flat.
    (shelf / entry.page).write_bytes(pickle.dumps(result))
    entry.result = replace(result, answers={}, elsewhere=())
    if result.trouble == "several notebooks" and not entry.question:
        notebooks = ", ".join(f.name for f in entry.files if ".ipynb" in f.name.lower())
        entry.question = f"Which notebook counts? Under grade, write one of {notebooks}"


def _additions(kept: Kept, entries: Sequence[Entry], source: Path) -> list[str]:
    """Refuse to mix another homework into the class, and name the work that is replaced."""
    new = [entry for entry in entries if set(entry.names) & {*kept.added, *kept.replaced}]
    # In the download of another homework, a few students may have sent this one by mistake.
    foreign = sum(entry.result.trouble == "no notebook" for entry in new)
    if foreign > max(1, 0.8 * len(new)):
        raise CourseError(
            f"{foreign} of the {len(new)} new notebooks in {source} are not for this set. "
            "Nothing was changed"
        )
    replaced = ", ".join(kept.replaced)
    return [f"new work replaces the earlier submission of {replaced}"] if replaced else []


def _ask(out: Path, entries: Sequence[Entry], kept: Kept) -> None:
    # Read afresh, since it may have been edited during the run.
    decisions = Decisions(out / "decisions.csv", kept.replaced.values())
    for entry in entries:
        if entry.question:
            decisions.ask(entry.label, entry.question)
    decisions.save()


def _mark(out: Path, report: Report, scorer: Scorer) -> MarkingPage:
    """Bring the record of marks up to date, and put them on the scores."""
    problems = scorer.problems
    marks, returned = _read_marks(out, problems)  # afresh too
    merged = recall(out / STATE / "merged.json")
    merge(returned, marks, merged)
    for exercise in problems.exercises:
        for entry in report.entries:
            if scorer.undecided(exercise):
                marks.claim(entry, exercise)
            elif score := marks.apply(entry, exercise, scorer.rescales(exercise)):
                markers = merged.get(answer_key(entry.label, exercise, score.version), {})
                times = tuple(saved for saved, _ in markers.values())
                entry.result.scores[exercise.name] = replace(score, merged=times)
    marks.save()
    remember(out / STATE / "merged.json", merged)
    decided = [exercise for exercise in problems.exercises if not scorer.undecided(exercise)]
    remember(out / STATE / "points.json", {k: sorted(v) for k, v in marks.worth.items()})
    (out / "returned").mkdir(exist_ok=True)
    report.warnings += marks.warnings + marks.unused()
    for stray in out.glob("marks-*.csv"):
        report.warnings.append(
            f"{stray} is not read: a marker's file goes in {out / 'returned'}"
        )
    return MarkingPage(out, decided)


def _with_feedback(
    out: Path, entries: Sequence[Entry], shelf: Path, problems: ProblemSet, penalty: Penalty
) -> Iterator[tuple[Entry, Result]]:
    """Fetch each entry's answers, and write its feedback while they are at hand."""
    pages = {entry.page for entry in entries}
    for old in (out / "feedback").glob("*.html"):
        if old.name not in pages:
            old.unlink()
    for entry in entries:
        work = (
            pickle.loads((shelf / entry.page).read_bytes()) if entry.submissions else Result()
        )
        write_feedback(out / "feedback" / entry.page, entry, work, problems, penalty, False)
        yield entry, work


def _write_tables(
    out: Path, report: Report, problems: ProblemSet, roster: Roster | None
) -> None:
    grades, last = out / "grades.csv", out / STATE / "grades.csv"
    if grades.exists() and not (last.exists() and filecmp.cmp(grades, last, shallow=False)):
        copies = (out / f"grades-edited-{n}.csv" for n in itertools.count(1))
        copy = shutil.copyfile(grades, next(path for path in copies if not path.exists()))
        report.warnings.append(
            f"{grades} had been edited, and is kept as {copy}. Marks go in marks.csv"
        )
    write_table(grades, gradebook(report.entries, problems, roster))
    known = recall(out / STATE / "totals.json") or {  # format 1 had only the gradebook
        label: (total, total is not None) for label, total, _ in read_gradebook(last)
    }
    report.changes, totals = changes(report.entries, problems, known)
    remember(out / STATE / "totals.json", totals)
    shutil.copyfile(grades, last)
    groups = identical(report.entries, problems)
    write_table(out / "identical.csv", [("exercise", "how many", "submissions"), *groups])
    report.identical = len(groups)
    plan = plan_uploads(report.entries, problems, roster, [roster] if roster else [])
    plan.write(out)
    report.warnings += plan.warnings

"""The ``grade`` command. It imports what it needs when it runs."""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lecturelib.course.errors import CourseError

if TYPE_CHECKING:
    from lecturelib.course.grading.batch import Report


def add_grade(subparsers: Any) -> None:
    """Add ``grade``."""
    grade = subparsers.add_parser("grade", help="grade a class, and write feedback")
    grade.add_argument("sets", nargs="+", metavar="SET", help="as it was given to release")
    grade.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder, or a Moodle or Canvas zip; it adds to those of earlier runs",
    )
    grade.add_argument("--out", type=Path, required=True, metavar="DIR")
    grade.add_argument(
        "--roster",
        type=Path,
        help="a class list, Moodle grading worksheet or Canvas gradebook; later runs keep it",
    )
    grade.add_argument(
        "--late-penalty",
        metavar="RULE",
        help="10%%/day, 1/day, 10%% or 1, of the set's points; later runs keep it",
    )
    grade.add_argument(
        "--edited",
        action="append",
        default=[],
        metavar="EXERCISE=CHOICE",
        help="rescale, either or regrade, for an exercise that was changed after its release",
    )
    grade.add_argument(
        "--time-limit",
        type=_positive,
        default=20,
        metavar="SECONDS",
        help="processor time for each statement and each question (default: %(default)s)",
    )
    grade.add_argument(
        "--memory-limit",
        type=_positive,
        default=2048,
        metavar="MB",
        help="memory for each submission (default: %(default)s)",
    )
    grade.add_argument(
        "--jobs", type=_positive, help="submissions at once (default: one a core)"
    )
    grade.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run students' code with your own rights, files and network",
    )
    grade.set_defaults(run=_grade)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def _grade(args: argparse.Namespace) -> int:
    if os.name == "nt":
        raise CourseError(
            "on Windows, grade inside WSL 2: the instructor's guide has the steps"
        )
    from lecturelib.course.grading.batch import grade
    from lecturelib.course.grading.first_edition import first_edition
    from lecturelib.course.grading.intake.lateness import Penalty
    from lecturelib.course.grading.scoring.sandbox import Limits, Sandbox, bubblewrap
    from lecturelib.course.sets.catalogue import select, source_of
    from lecturelib.course.sets.release import record_folders

    problems, records = select(args.sets), record_folders(args.sets)
    penalty = None if args.late_penalty is None else Penalty.parse(args.late_penalty)
    limits = Limits(args.time_limit, args.memory_limit)
    args.out.mkdir(parents=True, exist_ok=True)  # the sandbox can hide only what exists
    private = [*map(source_of, args.sets), args.submissions, args.out, args.roster or args.out]
    private += [folder for folder in records if folder.exists()]
    sandbox = Sandbox(limits) if args.no_sandbox else bubblewrap(limits, private)
    report = grade(
        problems,
        args.submissions,
        args.out,
        sandbox,
        args.roster,
        args.jobs,
        penalty=penalty,
        records=records,
        edited=dict(choice.partition("=")[::2] for choice in args.edited),
        earlier=first_edition(args.sets),
    )
    if report.problems is not problems:
        print(f"The handout is from version 0.1.0, with {report.problems.summary}.")
    _print(report, args.out)
    return int(any(e.status(report.problems) == "grader failure" for e in report.entries))


def _print(report: "Report", out: Path) -> None:
    problems, entries = report.problems, report.entries
    statuses = Counter(e.status(problems) for e in entries for _ in e.students or [None])
    print(f"Wrote {out / 'grades.csv'}, and feedback pages in {out / 'feedback'}")
    for status, count in statuses.most_common():
        print(f"{count:5d}  {status}")
    if report.changes:
        print("Totals that changed in this run:", *report.changes, sep="\n    ")
    if late := sum(bool(entry.late) for entry in entries):
        charged = sum(bool(entry.deduction) for entry in entries)
        print(f"Late submissions: {late}. With a penalty (--late-penalty): {charged}.")
    if report.identical:
        print(f"Groups of identical answers: {report.identical}, in {out / 'identical.csv'}")
    if questions := sum(bool(entry.question) for entry in entries):
        print(f"Questions for you: {questions}, in {out / 'decisions.csv'}")
    if statuses.keys() & {"to mark", "to review", "markers disagree"}:
        print(
            f"Mark in {out / 'marking.html'}, put the file that it saves in "
            f"{out / 'returned'}, and run this command again."
        )
    ready = sum(len(e.students) for e in entries if e.total(problems) is not None)
    uploads = [str(p) for p in (out / "upload.csv", out / "feedback.zip") if p.exists()]
    if ready and uploads:
        print(f"Ready to import, with {ready} finished totals: {' and '.join(uploads)}")
    for warning in report.warnings:
        print(f"Warning: {warning}", file=sys.stderr)

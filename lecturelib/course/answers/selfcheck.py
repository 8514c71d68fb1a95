"""What a student's notebook calls: the self-check, and a statement with their numbers."""

import sys
from typing import Any

from lecturelib.course.answers.cases import Accept, Cases, Verdict, attempt
from lecturelib.course.answers.packing import unpack
from lecturelib.course.answers.personal import unpack_text, version_of
from lecturelib.course.answers.short_answer import Target
from lecturelib.course.errors import CourseError


def check(
    function: Any, cases: str, *, accept: Accept | None = None, student: object = ""
) -> None:
    """Try a function on an exercise's visible cases, or read a short answer, and report.

    ``lecturelib prepare`` and ``release`` write the calls. A failure goes to standard error
    and is not raised: "Run All" carries on, and nbgrader still gives the cell no marks.
    """
    try:
        data = unpack(cases)
        if "target" in data:
            target = Target(**data["target"])
            version = version_of(student, data["group"], len(target.answers) or 1)
            verdict = target.judge(attempt(lambda: function, []), version)
            _report("This answer", verdict, f"✓ {verdict.text} That is correct.")
        else:
            visible = Cases.unpack(cases, accept)
            success = (
                f"✓ {visible.name} is correct on the {len(visible.visible)} visible cases. "
                f"Grading tries {visible.hidden_count} hidden cases as well."
            )
            _report(visible.name, visible.try_out(function), success)
    except CourseError as error:
        print(error, file=sys.stderr)


def show(student: object, statement: str) -> None:
    """Display a question with the numbers of one student. ``release`` writes the calls."""
    from IPython.display import display

    try:
        text = unpack_text(statement, student)
    except CourseError as error:
        print(error, file=sys.stderr)
    else:
        display({"text/markdown": text, "text/plain": text}, raw=True)


def _report(name: str, verdict: Verdict, success: str) -> None:
    if verdict.status == "correct":
        print(success)
    elif verdict.status == "unjudged":
        print(f"● {verdict.text} Your feedback will say whether it is right.")
    elif verdict.status == "not attempted":
        print(f"○ {name} is not attempted yet.", file=sys.stderr)
    else:
        lines = [f"✗ {name} is not right yet.", verdict.text]
        if verdict.misconception:
            lines.append(f"Likely cause: {verdict.misconception}")
        print("\n".join(lines), file=sys.stderr)

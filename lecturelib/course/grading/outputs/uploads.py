"""The files that take totals and feedback back into Moodle or Canvas."""

import html
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from lecturelib.course.grading.files import drafting
from lecturelib.course.grading.intake.roster import Roster
from lecturelib.course.grading.intake.table import letters, number, write_table
from lecturelib.course.grading.outputs.gradebook import Entry, Rows
from lecturelib.course.sets.problem_set import ProblemSet


def write_uploads(
    out: Path, entries: Sequence[Entry], problems: ProblemSet, roster: Roster | None
) -> list[str]:
    """Write them for the students who have a total, and return any warnings."""
    for name in "upload.csv", "feedback.zip":
        (out / name).unlink(missing_ok=True)
    if roster is None or not roster.lms:
        return []
    finished = [e for e in entries if e.students and e.total(problems) is not None]
    warnings: list[str] = []
    if roster.lms == "canvas":
        rows = _canvas(finished, problems, roster, warnings)
    else:
        rows = _moodle(finished, problems, roster)
        _feedback_zip(out, finished, roster, warnings)
    # Some versions of Canvas refuse a byte-order mark.
    write_table(out / "upload.csv", rows, encoding="utf-8")
    return warnings


def _canvas(
    entries: Sequence[Entry], problems: ProblemSet, roster: Roster, warnings: list[str]
) -> Rows:
    """The totals alone: Canvas would make an assignment of every other column."""
    table, title = roster.table, problems.title
    same = [
        i
        for i, heading in enumerate(table.header)
        if letters(re.sub(r"\(\d+\)$", "", heading)) == letters(title)
    ]
    if len(same) == 1:
        title = table.header[same[0]]
        possible = [row[same[0]] for row in table.rows.values() if "Points Possible" in row[0]]
        if possible and number(possible[0]) != problems.points:
            warnings.append(
                f"“{title}” is out of {possible[0]} in Canvas, and this set is out of "
                f"{problems.points:g}. upload.csv is not scaled: change the points in Canvas"
            )
    else:
        warnings.append(
            f"the roster has no one assignment called “{title}”. When you import upload.csv, "
            f"choose one that is out of {problems.points:g}"
        )
    kept = [i for i in roster.identity if i <= table.columns("section")[0]]
    kept = [i for i in kept if i not in table.columns("group", "team")]
    yield [*(table.header[i] for i in kept), title]
    yield ["Points Possible", *[""] * (len(kept) - 1), problems.points]
    for entry in entries:
        yield from ([*(s.row[i] for i in kept), entry.total(problems)] for s in entry.students)


def _moodle(entries: Sequence[Entry], problems: ProblemSet, roster: Roster) -> Rows:
    grade, maximum, modified, comments = map(
        roster.column, ("grade", "maximum", "modified", "comments")
    )
    assert grade is not None and maximum is not None and modified is not None
    kept = [*roster.identity, modified, maximum]
    yield [roster.table.header[i] for i in (*kept, grade, comments) if i is not None]
    for entry in entries:
        share = (entry.total(problems) or 0) / (problems.points or 1)
        for student in entry.students:
            row = [*(student.row[i] for i in kept), share * (number(student.row[maximum]) or 0)]
            if comments is not None:
                # What was typed in Moodle stays, and what an earlier upload put there goes.
                typed = re.split(r"(?:<p>)?Total: [\d.]+ out of", student.row[comments])[0]
                row.append(typed + _summary(entry, problems))
            yield row


def _summary(entry: Entry, problems: ProblemSet) -> str:
    """The points and comments as HTML, which is how Moodle stores a comment."""
    lines = [f"Total: {entry.total(problems):g} out of {problems.points:g}."]
    if entry.deduction:
        lines.append(f"Handed in {entry.late}: a penalty of {entry.deduction:g}.")
    for exercise in problems.exercises:
        score = entry.result.scores[exercise.name]
        # Moodle's filter for mathematics takes $$…$$ and \(…\), but not $…$.
        comment = re.sub(r"(?<![$\\])\$([^$]+)\$(?!\$)", r"\\(\1\\)", score.comment)
        lines.append(f"{exercise.label}: {score.points:g} / {exercise.points:g}. {comment}")
    return "".join(
        f"<p>{html.escape(' '.join(line.split()), quote=False)}</p>" for line in lines
    )


def _feedback_zip(
    out: Path, entries: Sequence[Entry], roster: Roster, warnings: list[str]
) -> None:
    by_team = any(student.team for student in roster.students)
    with (
        drafting(out / "feedback.zip") as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for entry in entries:
            recipients = [(student.name, student.lms_id) for student in entry.students]
            if by_team:
                # Moodle then takes the number for a group's or a participant's, depending on
                # its version. The number in its own download is the one that it means.
                own = [s for s in entry.submissions if s.lms == "moodle" and s.numbers]
                recipients = [(submission.name, submission.numbers[0]) for submission in own]
            if not recipients:
                warnings.append(
                    f"Moodle has no number for {entry.label}, so feedback.zip lacks its page: "
                    f"attach feedback/{entry.page} by hand"
                )
            for name, identifier in recipients:
                # The importer splits the name at underscores, and skips hidden files.
                name = " ".join(re.findall(r"[^\W_]+", name)) or "Participant"
                member = f"{name}_{identifier}_assignsubmission_file_feedback.html"
                archive.write(out / "feedback" / entry.page, member)

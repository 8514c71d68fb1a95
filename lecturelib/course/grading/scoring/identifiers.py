"""Whether each student worked with their own numbers, going by the identifier that they typed.

Moodle's worksheet may lack the student number, and there may be no roster at all. Then an
identifier cannot be confirmed, and is doubted only if it is somebody else's too.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from lecturelib.course.answers.personal import IDENTIFIER, PRACTICE, normalised
from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.roster import Roster
from lecturelib.course.grading.intake.table import letters
from lecturelib.course.grading.scoring.score import Witness, to_review


def check_identifiers(entries: Sequence[Entry], roster: Roster | None) -> list[str]:
    """Hold the answers that may be for another's numbers, and return any warning."""
    personal = [e for e in entries if any(s.personal for s in e.result.scores.values())]
    # A handout for practice invites any identifier.
    personal = [e for e in personal if not (e.result.practice and e.result.identifier)]
    typed = Counter(normalised(entry.result.identifier) for entry in personal)
    others = [entry for entry in personal if not _is_own(entry, roster)]
    # If the class typed what the roster has, then any other identifier is out of place.
    is_listed = roster is not None and 2 * len(others) <= len(personal)
    unconfirmed = 0
    for entry in others:
        text = entry.result.identifier
        if normalised(text) in ("", PRACTICE):
            _hold(entry, "is not filled in, so the numbers shown here are an example")
        elif typed[normalised(text)] > 1:
            _hold(entry, "is the same as in another submission")
        elif is_listed or (roster and roster.called(text)):
            _hold(entry, "is mistyped, or is somebody else's")
        else:
            unconfirmed += 1
    warning = (
        f"{unconfirmed} notebooks have a {IDENTIFIER} that no roster has. It was only checked "
        "that no two have the same one"
    )
    return [warning] if unconfirmed else []


def _is_own(entry: Entry, roster: Roster | None) -> bool:
    """Whether it names an author. A team may have listed its members."""
    typed = entry.result.identifier
    names = [student.lms_id for student in entry.students if roster and roster.lms]
    names += [name for s in entry.submissions for name in (s.name, *s.numbers)]
    return any(
        (roster and set(roster.called(text)) & set(entry.students))
        or (letters(text) and letters(text) in map(letters, names))
        for text in (typed, *re.split(r"""['"]?[,;] *['"]?""", typed.strip("()[]'\"")))
    )


def _hold(entry: Entry, reason: str) -> None:
    scores, remark = entry.result.scores, f"{IDENTIFIER} {reason}"
    for name, score in scores.items():
        if score.personal and score.verdict in ("correct", "wrong"):
            shows = f"{score.verdict} for the numbers of this {IDENTIFIER}"
            witnesses = (Witness("Typed", shows, score.points),)
            held = replace(score, points=None, verdict=to_review("").verdict, same="")
            scores[name] = replace(held, remark=remark, witnesses=witnesses)
        elif score.personal and not score.blank:
            scores[name] = replace(score, remark=f"{remark}. {score.remark}".strip(), same="")

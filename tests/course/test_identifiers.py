"""Numbers that differ by student, with each kind of roster and with none."""

import pytest

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.intake.roster import read_roster
from lecturelib.course.grading.intake.submissions import Submission
from lecturelib.course.grading.scoring.identifiers import check_identifiers
from lecturelib.course.grading.scoring.score import Result, Score
from tests.course.classroom import CANVAS, worksheet

NAMES = "Ann Last", "Bo Other", "Cy Third"
MOODLE = worksheet(*enumerate(NAMES, 11))
EMAILS = "name,email\nAnn Last,al@x.edu\nBo Other,bo@x.edu\nCy Third,ct@x.edu\n"


@pytest.mark.parametrize(
    ("roster", "typed", "points", "warned"),
    [
        (None, "501|502|503", [1, 1, 1], True),
        (None, "501|0501|503", [None, None, 1], True),
        (None, "ann last|Ann Last|", [1, None, None], False),
        (MOODLE, "501|502|practice", [1, 1, None], True),
        (MOODLE, "501|502|Last Ann", [1, 1, None], True),
        (MOODLE, "11|Other Bo|503", [1, 1, None], False),
        (CANVAS, "7|bother|13", [1, 1, 1], False),
        (CANVAS, "007|008|007", [1, 1, None], False),
        (CANVAS, "007|008|0099", [1, 1, None], False),
        (EMAILS, "AL@x.edu|bo|ct", [1, 1, 1], False),
        (CANVAS, "('007', '020')|008|('007', '008')", [1, 1, None], False),
    ],
)
def test_only_a_doubtful_identifier_is_reviewed(course, roster, typed, points, warned):
    roster = roster and read_roster(course.write("roster.csv", roster))
    entries = []
    for n, (name, text) in enumerate(zip(NAMES, typed.split("|"), strict=True)):
        scores = {"own": Score(1, "correct", personal=True), "common": Score(1, "correct")}
        owners = (roster.students[n],) if roster else ()
        result = Result(scores, identifier=text)
        entries.append(Entry(name, owners, [Submission(name)], result=result))
    assert bool(check_identifiers(entries, roster)) == warned
    assert [entry.result.scores["own"].points for entry in entries] == points
    assert all(entry.result.scores["common"].points == 1 for entry in entries)
    for score in (entry.result.scores["own"] for entry in entries):
        assert score.points or [witness.points for witness in score.witnesses] == [1]


def test_a_handout_for_practice_may_keep_its_identifier():
    results = [
        Result({"own": Score(1, "correct", personal=True)}, identifier=text, practice=True)
        for text in ("practice", "practice", "")
    ]
    assert not check_identifiers([Entry("Ann", result=result) for result in results], None)
    assert [result.scores["own"].points for result in results] == [1, 1, None]

"""The report on a class: its counts, its order, and that it names nobody."""

import re
from dataclasses import replace

import pytest
from markupsafe import Markup
from nbformat.v4 import new_markdown_cell

from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.outputs.report import write_report
from lecturelib.course.grading.scoring.score import Score
from tests.course.classroom import homework
from tests.course.scored import DOUBTED, scored


@pytest.fixture
def report(tmp_path):
    def written(entries, problems=None):
        write_report(tmp_path / "report.html", entries, problems or homework()[0])
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return written


def bars(page):
    """The words and the width of each bar: in the overview, and then for each question."""
    row = re.compile(r"<tr>(.*?width: ([\d.]+)%.*?)</tr>", re.S)
    return [
        [
            (Markup(text.replace("<td", " <td")).striptags(), float(w))
            for text, w in row.findall(part)
        ]
        for part in page.split("<section")
    ]


def test_each_question_has_its_scores_and_mistakes_and_the_hardest_is_first(report):
    wrong, named = Score(0, "wrong", given="1 < 2"), Score(0, "wrong", "", "A root.", given="3")
    spreads = [None, named, named, wrong, wrong, Score(0, "not attempted")]
    spreads += [replace(DOUBTED, misconception="A root."), replace(named, points=2)]
    entries = [scored(f"s{n}", s, Score(None, "to mark")) for n, s in enumerate(spreads)]
    overview, spread, proof, _ = bars(report([*entries, Entry("missing")]))
    assert overview == [
        ("Exercise 1: Spread 29% (1 to mark)", 28.6),
        ("Exercise 3: A mode 100%", 100),
        ("Exercise 2: A proof (8 to mark)", 0),
    ]
    assert spread == [
        ("2 points 2", 25),
        ("0 points 4", 50),
        ("0 points, with no answer 1", 12.5),
        ("Not marked yet 1", 12.5),
        ("A root. 2", 25),
        ("1 < 2 2", 25),
    ]
    assert proof[-1] == ("Not marked yet 8", 100)


def test_many_different_scores_are_counted_in_quarters(report):
    entries = [scored(f"s{n}", proof=Score(n / 4, "marked")) for n in range(17)]
    assert [text for text, _ in bars(report(entries))[2]] == [
        "4 points 1",
        "3 to under 4 points 4",
        "2 to under 3 points 4",
        "1 to under 2 points 4",
        "Above 0, under 1 point 3",
        "0 points 1",
    ]


def test_it_shows_nothing_that_one_person_wrote_and_no_solution(report):
    score = Score(
        0, "wrong", "lovelace", remark="lovelace", given="lovelace", comment="lovelace"
    )
    page = report([scored("lovelace", score, wrote=["lovelace"], identifier="lovelace")])
    assert "Return the variance MLE." in page
    assert not re.search("lovelace|secret|<script|http(?!-equiv|://www.w3.org)", page)


def test_personal_numbers_are_shown_by_name(report):
    problems = homework()[0]
    first = replace(
        problems.exercises[0], statement=(new_markdown_cell("Take @n and $@{p}$."),)
    )
    problems = replace(problems, exercises=(first,))
    page = report([scored("ada", Score(2, "correct", personal=True))], problems)
    assert "Take ⟨n⟩" in page and "@" not in page.partition("<main>")[2]


def test_a_class_with_no_submission_has_a_report(report):
    assert "Submissions: 0" in report([Entry("missing")])

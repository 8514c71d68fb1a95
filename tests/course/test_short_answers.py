"""Numbers, choices, parts and personal numbers, from the set that the manual writes out."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

from lecturelib import course
from lecturelib.authoring.source import book_source
from lecturelib.cli import main
from lecturelib.course.answers.packing import WORD, unpack
from lecturelib.course.answers.reading import read_letters, read_number
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.catalogue import select
from lecturelib.course.sets.fields import Fields
from lecturelib.course.sets.handout import source_version, student_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.page import page_version
from lecturelib.course.sets.parsing import parse
from tests.course.classroom import CELLS, cell, save, source

MANUAL = (book_source() / "book/instructors/writing-sets.md").read_text(encoding="utf-8")
EXAMPLE = [
    ("code" if language == "python" else language, text)
    for language, text in re.findall(r"^```(python|markdown)\n(.*?)\n```", MANUAL, re.M | re.S)
]


def example(old="", new=""):
    assert any(old in text for _, text in EXAMPLE)
    return parse(source([(kind, text.replace(old, new)) for kind, text in EXAMPLE]), "hw1")


def handout(**options):
    problems = example()
    return student_version(problems, answer_key(problems), **options)


def worked(notebook, capsys, student, **answers):
    """All that a notebook prints once a student has typed into it."""
    names = {}
    for each in notebook.cells:
        if each.cell_type == "code":
            exec(each.source, names)
            names |= {"STUDENT_ID": student, **answers}
    return "".join(capsys.readouterr())


def coin(printed):
    return tuple(map(int, re.search(r"shows (\d+) heads in (\d+) tosses", printed).groups()))


def test_the_manuals_set_is_numbered_and_survives_preparing():
    problems = example()
    assert [(e.number, e.points, e.written) for e in problems.exercises] == [
        *[("1", 3, True), ("2", 2, False), ("D1", 1, False), ("3a", 1, False), ("3b", 2, True)]
    ]
    once = source_version(problems, answer_key(problems))
    nbformat.validate(once)
    assert "## Exercise 3: A coin (3 points)" in str(once)
    again = parse(nbformat.reads(nbformat.writes(once), 4), "hw1")
    assert source_version(again, answer_key(again)) == once


def test_each_student_is_checked_against_the_numbers_that_they_see(capsys):
    notebook, seen = handout(practice=True), set()
    for student in range(1001, 1013):
        k, n = coin(worked(notebook, capsys, str(student)))
        seen.add((k, n))
        assert coin(worked(notebook, capsys, f" 0{student} ")) == (k, n)
        for answer, reply in (float(f"{k / n:.3g}"), "is correct"), (1 - k / n, "is tails"):
            assert reply in worked(notebook, capsys, student, answer_a_coin_the_estimate=answer)
    assert len(seen) >= 10
    assert "Type your identifier" in worked(notebook, capsys, "")


def test_a_graded_handout_reveals_no_short_answer(capsys):
    notebook = handout()
    replies = {
        worked(notebook, capsys, "ada", answer_unbiased_estimates=letters).replace(shown, "")
        for letters, shown in [("AC", "is A, C."), ("A", "is A."), ("BC", "is B, C.")]
    }
    assert len(replies) == 1
    text = "\n".join(each.source for each in notebook.cells)
    text += str([unpack(word) for word in WORD.findall(text)])
    for secret in (
        "is tails",
        "need not be good",
        "rng",
        "concave",
        "decomposition alone",
        "'AC'",
    ):
        assert secret not in text


def test_the_page_solves_the_numbers_that_it_shows_and_has_no_notes():
    problems = example()
    key = answer_key(problems)
    cells = page_version(problems, key, "", solutions=True, binder=False).cells
    page = str([Fields(problems, key).filled(cell.source) for cell in cells])
    k, n = coin(page)
    assert f"${k} / {n} = {k / n:.4g}$" in page and "decomposition alone" not in page


@pytest.mark.parametrize(
    ("question", "right", "wrong", "unreadable"),
    [
        (
            course.Number(1.0049),
            [1.0, 1.005, [1.0], [[1.0]], "1.0"],
            [1.02, -1.0, 10**400],
            ["one", [1, 0], True],
        ),
        (course.Number(1000), [1000, 1000.0], [1001, 999.9], [float("nan")]),
        (course.Number(0.0), [0, 1e-17, "0"], [1e-4], ["O"]),
        (course.Number(0.5**40), [9.09e-13], [0, 0.5**30, -1e-10], []),
        (course.Number(0.5**60, atol=0), [8.67e-19], [0, 1e-17], []),
        (course.Number(float("inf")), [float("inf"), "inf"], [1e300], ["big"]),
        (course.Number(2.0, rtol=0, atol=0.1), [1.9, 2.1], [2.11], [{}]),
        (course.Choice("B"), ["B", " b) ", ["B"]], ["A", "AB"], ["E", 2, "the second"]),
        (course.Choice(["A", "C"]), ["CA", "a and c", ["A", "C"]], ["A", "ABC"], ["A-C"]),
    ],
)
def test_answers_as_students_type_them(question, right, wrong, unreadable):
    target = question.target("- A. x\n- **B.** y\n- C) z", [{}])
    for status, answers in {"correct": right, "wrong": wrong, "unreadable": unreadable}.items():
        for answer in answers:
            assert target.judge({"value": answer}, 0).status == status, answer


READINGS = json.loads((Path(__file__).parent / "readings.json").read_bytes())


@pytest.mark.parametrize("kind", READINGS)
def test_the_reader_reads_what_has_one_meaning(kind):
    for text, due in READINGS[kind].items():
        if kind == "letters":
            assert read_letters(text, "ABCD") == due, text
        else:
            assert read_number(text, kind == "whole number") == pytest.approx(due, abs=0), text


@pytest.mark.parametrize(
    ("question", "answer", "words", "given"),
    [
        (course.Number(1 / 9), 0.11, "rounded too much", "0.11"),
        (course.Number(-2 / 3), -0.66, "rounded too much", "-0.66"),
        (course.Number(18445), 18400, "give all its digits", "18400"),
        (course.Number(1 / 9), 2 / 9, "not the right one", "0.222"),
        (course.Choice(["A", "C"]), "AD", "D is not right. A right option is missing", "A, D"),
        (course.Choice(["A", "C"]), "A", "is A. A right option is missing", "A"),
        (course.Number(lambda n: 1 / n), 0.11, "rounded too much", "rounded too much"),
        (course.Number(lambda n: 1 / n), 0.222, "not the right one", "twice the right answer"),
    ],
)
def test_a_wrong_answer_gets_its_reason(question, answer, words, given):
    target = question.target("- A. w\n- B. x\n- C. y\n- D. z", [{"n": 9}, {"n": 4}])
    verdict = target.judge({"value": answer}, 0)
    assert (verdict.status, verdict.given) == ("wrong", given) and words in verdict.text


@pytest.mark.parametrize(
    ("declared", "asks"),
    [
        ("np.ceil(18444.2)", "must its answer 18445 be given exactly"),
        ("0.1 + 0.2 - 0.3", "meant to be 0"),
        ("int(np.ceil(18444.2))", ""),
        ("np.ceil(18444.2), rtol=0.005", ""),
        ("0.5**60, atol=0", ""),
        ("0.5**40", ""),
        ("2.0", ""),
    ],
)
def test_prepare_asks_where_a_default_tolerance_may_be_wrong(tmp_path, capsys, declared, asks):
    drill = [
        ("markdown", "## Drill: Size (1 point)\n\nHow many?"),
        ("code", f"question = course.Number({declared})"),
        ("markdown", "**Solution.** Count."),
    ]
    cells = [*CELLS[:2], *drill]
    (target,) = answer_key(parse(source(cells), "hw1")).targets.values()
    assert bool(target.doubt) == bool(asks)
    if asks:
        assert main(["prepare", str(save(source(cells), tmp_path / "hw1.ipynb"))]) == 1
        assert asks in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "lambda k, n: k / n,",
            "lambda k, n: k / (n % 20),",
            "ZeroDivisionError with .*'n': [24]0",
        ),
        ("lambda k, n: k / n,", "lambda k, n: 0.5,", "the answer for most students"),
        ("1 - k / n", "k / n", "mostly gives the right answer"),
        ("dict(n=n,", "dict(n=n / 7,", "@n can be .* round it"),
        ("@k heads", "@m heads", "no value for @m"),
        ('["A", "C"]', '["A", "D"]', "must be one of ABC"),
        ("- B. The", "- A. The", "list its options"),
        ("### Part (2 points)", "### Part (2 pts)", "students would see"),
        ("**Teaching notes.**", "Also, **Teaching notes:**", "last cell must be"),
        ("## Drill:", "## Dril:", "students would see"),
    ],
)
def test_an_authors_slip_is_named(old, new, message):
    with pytest.raises(CourseError, match=message):
        answer_key(example(old, new))


def test_a_lab_has_predictions_and_experiments():
    lab = [
        *CELLS[:2],
        ("markdown", "**Teaching notes.** notesecret"),
        ("markdown", "## Exercise: Noise"),
        ("markdown", "### Part: Predict (0 points)\n\nWhich is larger?"),
        ("markdown", "**Solution.** The first."),
        ("markdown", "### Part: Measure (2 points)"),
        ("code", "x = np.ones(3)\n### BEGIN SOLUTION\nprint(x)  # secret\n### END SOLUTION"),
        ("markdown", "**Solution.** Ones."),
    ]
    problems = parse(source(lab), "lab")
    notebook = student_version(problems, answer_key(problems))
    assert cell(notebook, "noise-measure-experiment").source.endswith("3)\n# YOUR CODE HERE")
    assert "secret" not in str(notebook) and problems.notes == "notesecret"


def test_nbgrader_would_release_no_secret():
    problems = example()
    notebook, resources = source_version(problems, answer_key(problems)), {}
    for step in ClearSolutions, ClearHiddenTests, ClearMarkScheme:
        notebook, resources = step().preprocess(notebook, resources)
    assert not re.search("Choice|Number|rng|concave|frequency|decomposition", str(notebook))


def test_drills_and_parts_can_be_chosen(tmp_path):
    path = save(source(EXAMPLE), tmp_path / "hw1.ipynb")
    chosen = select([f"{path}:3b,D1,2"]).exercises
    assert [(e.number, e.name) for e in chosen] == [
        *[("1b", "a-coin-b"), ("D1", "unbiased-estimates"), ("2", "variance_mle")]
    ]
    assert "A coin shows" in chosen[0].text


def test_a_copy_of_the_book_releases_its_own_set_with_working_links(tmp_path, monkeypatch):
    cells = [("markdown", "# Mine\n\nSee [the chapter](../04-erm.ipynb)."), *CELLS[1:]]
    save(source(cells), tmp_path / "book/exercises/04-erm.ipynb")
    (tmp_path / "book/04-erm.ipynb").touch()
    (tmp_path / "_toc.yml").write_text("root: book/04-erm")
    monkeypatch.chdir(tmp_path / "book")
    monkeypatch.setenv("BOOK_SITE_URL", "https://example.edu/ml")
    monkeypatch.setenv("BOOK_REPO_URL", "https://github.com/ada/notes")
    assert main(["release", "04", "--out", str(tmp_path), "--name", "week1.ipynb"]) == 0
    text = (tmp_path / "week1.ipynb").read_text(encoding="utf-8")
    assert "# Mine" in text and "(https://example.edu/ml/book/04-erm.html)" in text
    assert "pip install --quiet https://github.com/ada/notes/archive/" in text

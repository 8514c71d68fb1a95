"""What a student reads: the reason for each lost point, and their own mathematics."""

import re
from dataclasses import replace

import pytest
from markupsafe import Markup

from lecturelib.course.grading.intake.lateness import Penalty
from lecturelib.course.grading.outputs.feedback import write_feedback
from lecturelib.course.grading.outputs.macros import FORMULA_TOKENS, Macros
from lecturelib.course.grading.outputs.markup import mathml
from lecturelib.course.grading.scoring.notebook import SubmittedCell
from lecturelib.course.grading.scoring.score import Result, Score
from tests.course.classroom import homework
from tests.course.scored import DOUBTED, scored


@pytest.fixture
def feedback(tmp_path):
    def written(entry, solutions=False):
        problems = replace(homework()[0], notes="notesecret")
        write_feedback(tmp_path / "f.html", entry, entry.result, problems, Penalty(), solutions)
        return (tmp_path / "f.html").read_text(encoding="utf-8").partition("<main>")[2]

    return written


@pytest.mark.parametrize("points", [None, 0, 1, 2])
def test_the_cause_that_the_marker_saw_reaches_the_student(feedback, points):
    score = DOUBTED if points is None else replace(DOUBTED, points=points, verdict="marked")
    page = feedback(scored("ada", score))
    assert "<code>spread</code> gave another result" in page and "no comment" not in page
    assert "Saved output" in page and "0.375" in page and "&lt;b&gt;0.5" in page
    assert ("would earn" in page) == (points in (0, 1))


@pytest.mark.parametrize(
    ("scores", "reason"),
    [
        ({"spread": Score(0, "wrong", "It differs.", "You took a *root*.")}, "a <em>root</em>"),
        ({"spread": Score(1, "marked", "It differs.")}, "It differs."),
        ({"spread": Score(1, "marked")}, "left no comment"),
        ({"proof": Score(1, "marked", remark="It is in another file.")}, "left no comment"),
        ({"proof": Score(1, "marked", comment="One case is missing.")}, "One case is missing."),
        ({"proof": Score(0, "marked", blank=True)}, "You gave no answer."),
    ],
)
def test_every_lost_point_has_a_reason_or_says_that_it_has_none(feedback, scores, reason):
    page = feedback(scored("ada", **scores))
    assert reason in page and ("no comment" in page) == ("no comment" in reason)


def test_an_entry_without_a_total_is_told_why(feedback):
    entry = scored("ada")
    entry.result = Result(trouble="You sent <two> notebooks.")
    assert "no grade yet. You sent &lt;two&gt; notebooks." in feedback(entry, solutions=True)


def test_solutions_are_given_only_on_request_and_never_notes_or_cases(feedback):
    entry = scored("ada", Score(0, "wrong", "It differs."))
    assert "secret" not in feedback(entry)
    page = feedback(entry, solutions=True)
    assert set(re.findall(r"(\w+)secret", page)) == {"worked", "code", "proof"}
    assert "987654" not in page


def test_macros_hold_throughout_their_authors_answers_and_nowhere_else(feedback):
    definitions = SubmittedCell(False, r"$\newcommand{\E}{\mathbb E} \def\ge{7}$")
    wrote = r"$\E X$ and `\E`", r"$\renewcommand{\E}{Q} \E$"
    page = feedback(scored("ada", wrote=wrote, elsewhere=(definitions,)))
    assert "𝔼" in page and "<mi>Q</mi>" in page and r"<code>\E</code>" in page
    assert "command" not in page and "≥" in page  # the question keeps its own \ge
    assert "𝔼" not in feedback(scored("bo", wrote=wrote[:1]))


@pytest.mark.parametrize(
    ("formula", "meant"),
    [
        (r"\newcommand{\f}[2]{#2^{#1}} \f{a+{b}}c", "c^{a+{b}}"),
        (r"\newcommand*\n[2][2]{|#2|_#1}\n x \n[1]{y}", "|x|_2 |y|_1"),
        (r"\def\p#1#2{(#1,#2)}\p{\p ab}c", "((a,b),c)"),
        (r"\def\a{\alpha}\def\b#1{#1x}\b\a \ab", r"\alpha x \ab"),
        (r"\DeclareMathOperator*{\m}{min}\m_x", r"\operatorname*{min}_x"),
        (r"\let\e=\epsilon\e", r"\epsilon"),
        (r"\R \def\R{r}\R \\R", r"\mathbb{R} r \\R"),
    ],
)
def test_macros_expand_as_in_tex(formula, meant):
    assert Macros().expand(formula).strip() == meant


@pytest.mark.parametrize(
    "formula",
    [r"\def\a{\a}\a", r"\def\a#1{\a{#1#1}}\a x", r"\def\a#1.{#1}\a x.", r"\newcommand{\a}{x"],
)
def test_a_macro_that_cannot_be_expanded_is_shown_as_it_was_typed(feedback, formula):
    assert f"<code>{formula}</code>" in feedback(scored("ada", wrote=[f"${formula}$"]))


def test_many_uses_of_a_long_macro_are_bounded_together():
    macros = Macros([rf"\def\a{{{'x' * (FORMULA_TOKENS // 3)}}}"])
    lengths = [len(macros.expand(r"\a")) for _ in range(1000)]
    assert lengths[0] == FORMULA_TOKENS // 3 and sum(lengths) < 200_000


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        (r"\mathbb E \mathbb R \mathbb{1}", "𝔼ℝ𝟙"),
        (r"\mathcal H \mathcal{XY} \mathfrak R", "ℋ𝒳𝒴ℜ"),
        (r"\mathbf x \boldsymbol\theta \mathrm d", "𝐱𝜽d"),
        (r"\operatorname*{arg\,min}_x \label{a}", "argminx"),
    ],
)
def test_letters_keep_their_font_without_the_browsers_help(formula, shown):
    assert "".join(Markup(mathml(formula, False)).striptags().split()) == shown


def test_raw_cells_stay_as_typed_and_only_bare_styling_tags_work(feedback):
    raw = SubmittedCell(False, "a*b*c\n  # d", is_raw=True)
    text = "x<sub>1</sub><BR/>n<b>m, `<br>` <sup id=a>2</sup>"
    page = feedback(scored("ada", wrote=[raw, text]))
    assert "<pre>a*b*c\n  # d</pre>" in page
    assert "x<sub>1</sub><br>n&lt;b&gt;m, <code>&lt;br&gt;</code> &lt;sup id=a&gt;" in page

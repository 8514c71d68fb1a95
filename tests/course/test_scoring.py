"""One submission at a time: the code as the student ran it, all their text, and later edits."""

import copy
import io
import json
import re
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lecturelib.course.answers.packing import WORD
from lecturelib.course.answers.personal import unpack_text
from lecturelib.course.errors import CourseError
from lecturelib.course.grading.intake.submissions import File
from lecturelib.course.grading.record import Record
from lecturelib.course.grading.scoring.edits import Edits
from lecturelib.course.grading.scoring.machine import Machine
from lecturelib.course.grading.scoring.releases import Releases
from lecturelib.course.grading.scoring.scorer import Scorer
from lecturelib.course.sets.handout import source_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import parse
from lecturelib.course.sets.release import release
from tests.course.classroom import SPREAD, answered, cell, homework, sandbox, source
from tests.course.test_short_answers import EXAMPLE, coin, example


def files(notebook, **others):
    contents = {"ada/hw1.ipynb": json.dumps(notebook)} | {
        f"ada/{n}": t for n, t in others.items()
    }
    return [
        File(name, len(text.encode()), lambda text=text: io.BytesIO(text.encode()), text)
        for name, text in contents.items()
    ]


def scorer_of(problems, record, stamp="", folders=()):
    releases = Releases(problems, [stamp], record, folders, tuple)
    return Scorer(releases, Edits(record, releases.present), Machine(sandbox(), record.out))


@pytest.fixture(scope="module")
def scorer(tmp_path_factory):
    return scorer_of(homework()[0], Record(tmp_path_factory.mktemp("out")))


USES = "def spread(x):\n    return {}"


@pytest.mark.parametrize(
    ("spread", "later", "points"),
    [
        (f"helper = np.var\n{USES.format('helper(x)')}", "helper = 3", 2),
        (USES.format("sum((x - x.mean()) ** 2) / len(x)"), "sum = len = 0", 2),
        (f"power = [2]\n{USES.format('np.std(x) ** power[0]')}", "power[0] = 3", 2),
        (SPREAD, "spread = spread(np.ones(3))", 2),
        (SPREAD, USES.format("np.var(x) * (x[0] < 99)"), 2),
        (USES.format("0"), SPREAD, 2),
        (USES.format("0"), USES.format("1"), 0),
        (USES.format("np.gone(x)"), "", None),
        (f"var = np.gone\n{USES.format('var(x)')}", "", None),
        (USES.format("np.var(x, interpolation=1)"), "", None),
        (USES.format("x.variance()"), "", 0),
    ],
)
def test_code_is_judged_where_it_stands_and_at_the_end(scorer, spread, later, points):
    scores = scorer.score(files(answered(spread, after=[later]))).scores
    assert (scores["spread"].points, scores["mode"].points) == (points, 3)


def test_a_module_beside_the_notebook_is_imported_and_is_part_of_the_answer(scorer):
    notebook = answered(f"from tools.stats import f\n{USES.format('f(x)')}")
    right, wrong = (
        scorer.score(
            files(notebook, **{"tools/stats (1).py": f"# é\nfrom numpy import {f} as f"})
        )
        for f in ("var", "std")
    )
    assert (right.scores["spread"].points, wrong.scores["spread"].points) == (2, 0)
    assert right.scores["spread"].version != wrong.scores["spread"].version


def test_the_whole_library_is_there_for_code_that_asks(scorer):
    use = "import lecturelib as ll\nassert ll.erm\nfrom numpy import var as f"
    for before, others in (use, {}), ("from mine import f, ll", {"mine.py": use}):
        notebook = answered(USES.format("ll.erm and f(x)"), before=[before])
        assert scorer.score(files(notebook, **others)).scores["spread"].points == 2


def test_feedback_counts_hidden_failures_and_shows_no_internals(scorer):
    notebook = answered(USES.format("np.var(x) + [0][int(x[0] > 99)]"), "def mode(x)\n    pass")
    result = scorer.score(files(notebook))
    assert (
        "fails 1 of the 21 hidden ones: it raised an exception on 1"
        in result.scores["spread"].text
    )
    assert "in the line `def mode(x)`" in result.scores["mode"].text
    assert not re.search("<unknown>|<notebook>", str(result))


def test_a_syntax_error_from_a_newer_python_is_reviewed(scorer):
    notebook = answered("def spread(x) !! pass")
    notebook.metadata.language_info = {"name": "python", "version": "3.99.1"}
    assert scorer.score(files(notebook)).scores["spread"].verdict == "to review"


def test_blank_means_that_there_is_nothing_anywhere(scorer):
    def proof(notebook, **others):
        result = scorer.score(files(notebook, **others))
        return result.scores["a-proof"], [each.source for each in result.elsewhere]

    empty, elsewhere = proof(answered(proof=None))
    assert empty.blank and not elsewhere
    versions = {empty.version}
    for added in new_markdown_cell("Proof of 2."), new_code_cell("# Proof of 2."):
        notebook = answered(proof=None)
        notebook.cells.append(added)
        score, elsewhere = proof(notebook)
        assert elsewhere == [added.source] and not (score.blank or score.same)
        versions.add(score.version)
    for scan in "first", "second":
        score, _ = proof(answered(proof=None), **{"proof.pdf": scan})
        assert not (score.blank or score.same)
        versions.add(score.version)
    assert len(versions) == 5, "a mark must not pass from one of these to another"


def test_a_written_answer_has_its_printout_and_is_compared_by_its_words(scorer):
    notebook = answered()
    code = new_code_cell("print(6 * 7)", outputs=[new_output("stream", text="42\n")])
    notebook.cells.insert(notebook.cells.index(cell(notebook, "a-proof-answer")), code)
    cells = scorer.score(files(notebook)).answers["a-proof"].cells
    assert [each.printed for each in cells] == ["42", ""]
    a, b, c = (
        scorer.score(files(answered(proof=text))).scores["a-proof"].same
        for text in ("So $x > 0$.", "So  $x > 0$.\n", "So $x < 0$.")
    )
    assert a == b != c


class Term:
    """The manual's set, released, answered rightly by Ada, and then perhaps edited."""

    def __init__(self, folder):
        self.folder, problems = folder, parse(source(EXAMPLE), "hw1")
        self.record = Record(folder)
        self.prepared = source_version(problems, answer_key(problems))
        release(problems, folder / "handout.ipynb", folder / "records")
        self.notebook = nbformat.read(folder / "handout.ipynb", 4)
        shown = next(c.source for c in self.notebook.cells if "course.show" in c.source)
        self.k, self.n = coin(unpack_text(WORD.search(shown)[1], "s42"))
        self.type("student", 'STUDENT_ID = "S42"')
        self.type("variance_mle-answer", "def variance_mle(x):\n    return np.var(x)")
        self.type("unbiased-estimates-answer", 'answer_unbiased_estimates = "AC"')
        self.estimate(f"{self.k} / {self.n}")
        self.type("the-bias-of-the-variance-mle-answer", "My proof.")

    def type(self, cell_id, text):
        cell(self.notebook, cell_id).source = text

    def estimate(self, text):
        self.type("a-coin-the-estimate-answer", f"answer_a_coin_the_estimate = {text}")

    def grade(self, *edits, records="records", **decisions):
        edited = copy.deepcopy(self.prepared)
        for old, new in edits:
            assert any(old in each.source for each in edited.cells), old
            for each in edited.cells:
                each.source = each.source.replace(old, new)
        problems, folder = parse(edited, "hw1"), self.folder
        stamp = re.search(r"release (\w+) -->", str(self.notebook))[1]
        self.scorer = scorer_of(problems, self.record, stamp, [folder / records])
        self.scorer.edits.decide(decisions)
        self.result = self.scorer.score(files(self.notebook))
        self.scorer.releases.save()
        return {e.number: self.result.scores[e.name] for e in problems.exercises}


@pytest.fixture
def term(tmp_path):
    return Term(tmp_path)


def points(scores):
    return [scores[number].points for number in ("2", "D1", "3a")]


def test_short_answers_are_recomputed_from_the_typed_identifier(term):
    scores = term.grade()
    assert points(scores) == [2, 1, 1] and scores["3b"].blank and not term.result.elsewhere
    answer = term.result.answers["a-coin-b"]
    assert coin(answer.question) == (term.k, term.n) and f"${term.k} " in answer.solution


def test_blank_answers_are_marked_once_whatever_their_numbers(term):
    first = term.grade()["3b"]
    term.type("student", 'STUDENT_ID = "S43"')
    assert term.grade()["3b"].same == first.same != ""


@pytest.mark.parametrize(
    ("typed", "due"),
    [
        *[("{point}", 1), ("{comma}", 1), ('"{comma}"', 1), ("“{point}”  # heads", 1)],
        *[('{point}"', 1), ("'{k}/{n}'", 1), ("{k},0 / {n}", 1), ("-{comma}", 0)],
        *[("None", 0), ("0.999", 0), ("0,999", 0), ("None\n{point}", None)],
        *[("{point} heads", None), ("25%", 0), ("1,500", None), ("{k} * {n}^-1", 1)],
    ],
)
def test_a_number_as_students_type_it_is_read_or_else_reviewed(term, typed, due):
    point = f"{term.k / term.n:.4f}"
    term.estimate(typed.format(point=point, comma=point.replace(".", ","), **vars(term)))
    assert term.grade()["3a"].points == due


@pytest.mark.parametrize(("typed", "due"), [("A, C", 1), ("“AC”", 1), ("B", 0), ("1, 3", None)])
def test_a_choice_without_its_quotes_is_read(term, typed, due):
    term.type("unbiased-estimates-answer", f"answer_unbiased_estimates = {typed}")
    assert term.grade()["D1"].points == due


def test_a_failed_edge_case_is_named(term):
    term.type("variance_mle-answer", "def variance_mle(x):\n    return np.var(x) or 1")
    assert "It fails on: equal observations." in term.grade()["2"].text


@pytest.mark.parametrize("records", ["records", "lost"])
def test_retitling_changes_nothing(term, records):
    before = term.grade()
    titles = "The bias of the variance MLE", "A coin (", "The estimate", "Unbiased estimates"
    assert term.grade(*((t, f"New {t}") for t in titles), records=records) == before
    assert not term.scorer.warnings()


def test_new_points_wait_for_a_decision_which_is_kept(term):
    before, edit = term.grade(), ("MLE (2 points)", "MLE (6 points)")
    assert points(term.grade(edit)) == [None, 1, 1]
    assert "its points (from 2 to 6)" in term.scorer.warnings()[0]
    assert points(term.grade(edit, variance_mle="rescale")) == [6, 1, 1]
    assert term.grade(edit)["2"].version == before["2"].version and not term.scorer.warnings()
    assert points(term.grade(("MLE (2 points)", "MLE (5 points)"))) == [None, 1, 1]
    with pytest.raises(CourseError, match="rescale or either or regrade"):
        term.grade(edit, variance_mle="scale")


CORRECTIONS = [
    ("return np.mean((x - x.mean()) ** 2)", "return np.sum((x - x.mean()) ** 2)"),
    ('["A", "C"]', '["C"]'),
    ("lambda k, n: k / n,", "lambda k, n: (k + 1) / n,"),
]


def test_a_corrected_solution_zeroes_nobody_unless_the_instructor_says_so(term):
    assert points(term.grade(*CORRECTIONS)) == [None] * 3
    for decision, due in ("rescale", [None] * 3), ("either", [2, 1, 1]), ("regrade", [0] * 3):
        decisions = dict.fromkeys(["2", "d1", "3a"], decision)
        assert points(term.grade(*CORRECTIONS, **decisions)) == due
    term.estimate(f"{term.k + 1} / {term.n}")
    assert term.grade(*CORRECTIONS, **{"3a": "either"})["3a"].points == 1


def test_without_a_record_the_notebook_itself_shows_an_edit(term):
    scores = term.grade(CORRECTIONS[0], ("(20, 60)", "(70, 90)"), records="lost")
    assert points(scores) == [None, 1, None]
    assert points(term.grade(*CORRECTIONS[1:2], records="lost")) == [2, None, 1]
    assert points(term.grade(("@k heads", "@k tails"), records="lost")) == [2, 1, None]
    assert points(term.grade(*CORRECTIONS[1:2], records="lost", d1="regrade")) == [2, 0, 1]


def test_a_record_that_was_used_once_is_not_needed_again(term):
    assert term.grade(CORRECTIONS[1], d1="either")["D1"].points == 1
    assert term.grade(CORRECTIONS[1], records="lost")["D1"].points == 1


def test_a_seal_does_not_cover_an_answer_that_could_be_guessed_from_it():
    drill = example().exercises[2]
    other = replace(drill, short='question = course.Choice("B")')
    assert drill.seal != other.seal
    assert replace(drill, solution="A and C.").seal == replace(other, solution="B.").seal


def test_regrading_sets_a_written_mark_aside(term):
    before, edit = term.grade()["1"], ("Find its expectation", "Find its variance")
    assert term.grade(edit)["1"].verdict == "to decide"
    answer = before.version.partition("-")[0]
    assert term.grade(edit, **{"1": "either"})["1"].version.startswith(answer)
    after = term.grade(edit, **{"1": "regrade"})["1"]
    assert not after.version.startswith(answer)


def test_exercises_that_the_handout_lacked_are_pointed_out(term):
    term.notebook.cells = [c for c in term.notebook.cells if not c.id.startswith("unbiased")]
    assert points(term.grade()) == [2, None, 1]
    assert term.scorer.warnings()[0].startswith("no notebook has Drill 1: Unbiased estimates.")

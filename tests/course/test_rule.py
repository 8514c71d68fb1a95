"""The rule, through `Machine`: notebooks with real saved outputs, and the real sandbox."""

import shutil
from dataclasses import replace

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from lecturelib.course.grading.scoring import machine as machine_module
from lecturelib.course.grading.scoring.machine import Machine
from lecturelib.course.grading.scoring.sandbox import PACKAGE
from lecturelib.course.sets.handout import student_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import parse
from tests.course import careless
from tests.course.classroom import CELLS, SPREAD, cell, sandbox, source
from tests.course.kernel import kernel


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    return Machine(sandbox(seconds=10), tmp_path_factory.mktemp("runs"))


class Notebook:
    """A fresh handout of the careless class's set, or of another."""

    def __init__(self, machine, problems=None):
        self.machine, self.problems = machine, problems or careless.homework()[0]
        self.key = answer_key(problems) if problems else careless.homework()[1]
        self.notebook = student_version(self.problems, self.key)

    def __getitem__(self, cell_id):
        return cell(self.notebook, cell_id)

    def type(self, name, text, *later):
        """Answer an exercise, in which @ is its variable. `later` cells precede its check."""
        first, *later = (t.replace("@", f"answer_{name}") for t in (text, *later))
        self[f"{name}-answer"].source = first
        at = self.notebook.cells.index(self[f"{name}-check"])
        self.notebook.cells[at:at] = map(new_code_cell, later)
        return self

    def run(self):
        with kernel() as run:
            run(new_code_cell(careless.LIBRARY), *self.notebook.cells)
        return self

    def saved(self, name, text):
        self[f"{name}-check"].outputs = [new_output("stream", text=text)]
        return self

    def printed(self, cell_id):
        outputs = self[cell_id].outputs
        return "".join(o.get("text") or o["data"]["text/plain"] for o in outputs)

    def result(self, **others):
        work, sections = careless.read(self.notebook, self.problems, **others)
        return self.machine.score(self.problems, self.key, work, sections)

    def score(self, name, **others):
        return self.result(**others).scores[name]


@pytest.fixture
def work(machine):
    return Notebook(machine)


def votes(score):
    assert score.points is None and score.remark
    return {w.source: w.points for w in score.witnesses if w.points is not None}


@pytest.mark.parametrize(
    ("name", "cells", "told", "points"),
    [
        ("chance", ["@ = 37.5%"], "is 0.375.", 1),
        ("chance", ["@ ≈ 0,375  # rounded"], "is 0.375.", 1),
        ("chance", ["@ = 0.5", "@ = math.sqrt(9/64)"], "is 0.375.", 1),
        ("chance", ["e = 0.125\n@ = 3 * e"], "is 0.375.", 1),
        ("chance", ["@ = 3\n@ /= 8"], "is 0.375.", 1),
        ("chance", ["%time x = 3\n@ = (x /\n  8)"], "is 0.375.", 1),
        ("chance", ["@ = 0.375\nif False:\n    @ = 1"], "is 0.375.", 1),
        ("level", ["@ = 0.5", "@ = 0,05"], "is 0.05.", 1),
        ("level", ["@ = 0.05", "@ = 0,07"], "is 0.07.", 0),
        ("level", ["@ = 0.05", "@ = 3 kg"], "`3 kg` cannot be read", None),
        ("count", ["@ = 2^10"], "is 1024.", 1),
        ("count", ["n = 10\n@ = 2^n"], "^ is not a power", None),
        ("several", ['@ = "A" and "C"'], "is A, C.", 1),
        ("one", ["B = np.eye(2)\n@ = B"], "is B.", 1),
        ("one", ['b = "C"\n@ = b'], "is C.", 0),
        ("one", ['@ = "A" and "B"'], "must be one letter", 0),
        ("one", ['@ = "B" or "C"'], "cannot be read", None),
        ("one", ["b, c = 'BC'\n@ = b or c"], "cannot be read", None),
        ("several", ["@ = 'A'\n'C'"], "", None),
        ("chance", ["@ = 1/8\n    + 2/8"], "", None),
        ("one", ["@ = None"], "not attempted", 0),
    ],
)
def test_the_self_check_and_the_grader_read_alike(work, name, cells, told, points):
    unrun = work.type(name, *cells).score(name)
    score = work.run().score(name)
    assert told in work.printed(f"{name}-check")
    assert unrun.points == score.points == points
    assert points is not None or told in score.remark


@pytest.mark.parametrize(
    ("name", "cells", "shown", "points"),
    [
        ("several", ['@ = "A" and "C"'], "C", 1),
        ("one", ['@ = "B" or "C"'], "B", None),
        ("count", ["@ = 2^10"], "8", 1),
        ("level", ["@ = 0.5", "@ = 0,05"], "0.5", 1),
        ("level", ["@ = 0.05", "@ = 0,07"], "0.05", 0),
    ],
)
def test_an_old_self_check_showed_what_python_made_of_it(work, name, cells, shown, points):
    check = work[f"{name}-check"]
    check.source = check.source.replace(f'globals().get("answer_{name}")', f"answer_{name}")
    text = f"● Your answer is {shown}. Your feedback will say whether it is right.\n"
    assert work.type(name, *cells).saved(name, text).score(name).points == points


def test_an_answer_waits_if_a_fresh_run_differs_from_the_saved_one(work):
    work.type("chance", "x = 0.375", "@ = x").run()["chance-answer"].source = "x = 0.5"
    score = work.score("chance")
    assert votes(score) == {"Saved output": 1, "Fresh run": 0}
    assert "0.375" in score.remark and "0.5" in score.remark


@pytest.mark.parametrize(("older", "meant"), [(0.5, 0.375), (0.375, 0.5)])
def test_a_step_that_fails_here_leaves_no_older_value_to_count(work, older, meant):
    work.type("chance", f"x = {older}", "import at_home", f"x = at_home and {meant}", "@ = x")
    for score in work.score("chance"), work.run().score("chance"):
        assert score.points is None and "at_home" in score.remark


def test_a_step_that_python_misreads_is_no_plain_zero(work):
    score = work.type("count", "x = 2^10\n@ = x").run().score("count")
    assert score.points is None and "2^10" in score.remark


def test_a_letter_that_names_a_matrix_can_disagree_with_the_saved_one(work):
    work.type("one", "B = np.eye(2)\n@ = B").saved("one", "● Your answer is C. Your")
    assert votes(work.score("one")) == {"Typed": 1, "Saved output": 0}


def test_the_marker_sees_the_real_error(work):
    score = work.type("chance", "@ = heads / 8").run().score("chance")
    assert not votes(score) and "NameError: name 'heads' is not defined" in score.remark


def test_a_name_that_is_pasted_under_the_next_exercise_holds_both(work):
    work.type("chance", "@ = 3 / 8").type("level", "answer_chance = 0.05")
    scores = work.result().scores
    assert votes(scores["chance"]) == {"Typed": 1, "Fresh run": 0}
    assert "under Drill 2" in scores["chance"].remark and scores["level"].points is None


def test_a_blank_waits_only_if_the_answer_may_be_somewhere_else(work):
    work.notebook.cells.insert(1, new_markdown_cell("Ada Lovelace, 2027-1234"))
    assert work.score("chance", **{"tools.py": "answer_chance = None"}).blank
    assert votes(work.score("chance", **{"hw.py": "answer_chance = 3/8"})) == {"Typed": 1}
    assert work.score("chance", **{"scan.pdf": "%PDF"}).points is None
    assert work.score("spread", **{"hw.py": SPREAD}).points is None
    check = work["level-check"]
    check.source = check.source.replace('globals().get("answer_level")', "0.05")
    assert votes(work.score("level")) == {"Typed": 1}
    work.notebook.cells.append(new_markdown_cell("My answer to the first is 0.375."))
    assert "0.375" in work.score("chance").witnesses[0].shows


@pytest.mark.parametrize("typed", ['"s1", "s2"', '"sean.o\'neil@example.edu"', "2027-1234"])
def test_an_answer_is_judged_on_the_numbers_that_the_student_saw(work, typed):
    work["student"].source = f"STUDENT_ID = {typed}"
    words = work.run().printed("coin-0-show").split()
    assert work.type("coin", f"@ = {words[3]} / {words[6]}").run().score("coin").points == 1
    work["student"].source = 'STUDENT_ID = "corrected"'
    assert votes(work.score("coin")) == {"Typed": 0, "Saved output": 1, "Fresh run": 0}


def test_a_function_waits_unless_its_failed_self_check_is_older(work):
    work.type("spread", "def spread(x):\n    return 0").run()["spread-answer"].source = SPREAD
    assert votes(work.score("spread")) == {"Saved output": 0, "Fresh run": 2}
    work["spread-answer"].execution_count = 99
    assert work.score("spread").points == 2


def one_function(body, inputs, opening=""):
    question = f"question = course.Question(f, lambda rng: ({inputs},))"
    cells = [
        CELLS[0],
        ("code", f"{opening}\n{CELLS[1][1]}"),
        ("markdown", "## Exercise: F (1 point)\n\nWrite it."),
        ("code", f"def f(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"),
        ("code", f"### BEGIN HIDDEN TESTS\n{question}\n### END HIDDEN TESTS"),
        ("markdown", "**Solution.** So."),
    ]
    return parse(source(cells), "one")


@pytest.mark.parametrize(
    ("columns", "old_check", "points"),
    [
        ("sd=x.std(), mean=x.mean()", "✗ f is not", 1),
        ("sd=x.mean(), mean=x.std()", "✓ f is", 0),
    ],
)
def test_labels_count_whatever_an_old_self_check_said(machine, columns, old_check, points):
    frame = "pd.DataFrame([dict({})])".format
    problems = one_function(
        frame("mean=x.mean(), sd=x.std()"), "rng.random(3)", "import pandas as pd"
    )
    work = Notebook(machine, problems).type("f", f"def f(x):\n    return {frame(columns)}")
    assert work.saved("f", old_check).score("f").points == points


def test_scipy_gives_its_usual_numbers(machine):
    problems = one_function("stats.t.cdf(x, 3)", "rng.random()", "from scipy import stats")
    machine.rehearse(problems, answer_key(problems))


def test_the_sets_data_is_there_and_no_copy_replaces_it(work):
    work.type("chance", '@ = float(open("data/p.txt").read())')
    for content, points in (b"0.375", 1), (b"0.5", 0):
        work.machine = Machine(work.machine.sandbox, work.machine._cache)
        work.problems = replace(work.problems, data={"data/p.txt": content})
        scores = work.result(**{"data/p.txt": "0.375", "p (1).txt": "0.375"}).scores
        assert scores["chance"].points == points and scores["level"].blank


def test_only_an_edit_to_what_ran_empties_the_cache(tmp_path, monkeypatch):
    copy, box, runs = tmp_path / "lecturelib", sandbox(seconds=10), []
    shutil.copytree(PACKAGE, copy)
    execute = machine_module.execute
    monkeypatch.setattr(machine_module, "PACKAGE", copy)
    monkeypatch.setattr(machine_module, "execute", lambda *a: runs.append(1) or execute(*a))

    def runs_after_editing(*patterns):
        for pattern in patterns:
            paths = [
                p for p in copy.glob(pattern) if p.name != "worker.py" or "*" not in pattern
            ]
            assert paths, pattern
            for path in paths:
                path.write_bytes(path.read_bytes() + b"# edited\n")
        runs.clear()
        for code in "", "from lecturelib import risk":
            work = Notebook(Machine(box, tmp_path / "runs"))
            assert work.type("chance", f"{code}\n@ = 3 / 8").score("chance").points == 1
        return len(runs)

    assert runs_after_editing() == 2
    tools = "course/grading", "course/sets", "figures", "sphinxext", "authoring"
    assert runs_after_editing("cli.py", *(f"{tool}/**/*.py" for tool in tools)) == 0
    assert runs_after_editing("risks.py") == 1
    assert runs_after_editing("course/answers/plain.py") == 2
    assert runs_after_editing("course/grading/scoring/worker.py") == 2


def test_a_careless_class_gets_no_wrong_score_and_few_answers_wait(machine):
    """The benchmark plays 120 students. These are its first 40."""
    marks = careless.play(machine, [careless.Student(number) for number in range(40)])
    assert not [mark for mark in marks if mark[2].points not in (None, mark[1])]
    waiting = [score for _, _, score in marks if score.points is None]
    assert 0 < len(waiting) <= 0.05 * len(marks)
    assert all(score.remark and score.witnesses for score in waiting)
    assert all(score.given for _, _, score in marks if score.verdict == "wrong")


def test_a_random_answer_waits_unless_a_saved_self_check_confirms_it(work):
    work.type("chance", "@ = 0.375 + np.random.default_rng().random() / 1e6")
    assert "it is random" in work.score("chance").remark
    assert work.run().score("chance").points == 1


@pytest.mark.parametrize(
    ("cells", "counts", "points"),
    [
        (["@ = 0.375", "@ = 0.5"], [2, 1], None),
        (["@ = 0.375", "@ = 0.5"], [1, 2], 0),
        (["x = 0.375", "x = 0.5", "@ = x"], [2, 1, 3], None),
        (["x = 0.375", "x = 0.5", "@ = x"], [1, 2, 3], 0),
    ],
)
def test_the_order_of_running_counts_without_a_self_check(work, cells, counts, points):
    at = work.type("chance", *cells).notebook.cells.index(work["chance-answer"])
    for each, count in zip(work.notebook.cells[at:], counts, strict=False):
        each.execution_count = count
    assert work.score("chance").points == points


def test_a_checked_answer_or_a_correction_in_words_is_not_overruled_in_silence(work):
    work.type("chance", "@ = 0.375").type("level", "@ = 0.5").run()
    at = work.notebook.cells.index(work["chance-check"]) + 1
    work.notebook.cells.insert(at, new_code_cell("answer_chance = 0.1", execution_count=99))
    at = work.notebook.cells.index(work["level-check"]) + 1
    work.notebook.cells.insert(at, new_markdown_cell("Correction: it is 0.05."))
    assert [work.score(name).points for name in ("chance", "level")] == [None, None]


def test_a_function_under_another_name_waits_beside_its_blank(machine):
    work = Notebook(machine, parse(source(CELLS), "hw1"))
    work["spread-answer"].source += "\n" + SPREAD.replace("spread", "variance")
    assert "`variance` may be meant" in work.score("spread").remark
    assert work.score("mode").points == 0


@pytest.mark.parametrize(("body", "points"), [("return 0", None), ("return np.var(x)", 2)])
def test_a_later_import_does_not_answer_for_the_student(machine, body, points):
    work = Notebook(machine, parse(source(CELLS), "hw1"))
    work["spread-answer"].source = f"def spread(x):\n    {body}"
    work.notebook.cells.append(new_code_cell("from numpy import var as spread"))
    assert work.score("spread").points == points

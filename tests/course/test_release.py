import socket

import nbformat
import pytest
from nbformat.v4 import new_output
from nbgrader.api import Gradebook

from lecturelib.cli import main
from lecturelib.course.errors import CourseError
from lecturelib.course.sets import data, trial
from lecturelib.course.sets.catalogue import select
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.leaks import refuse_leaks
from lecturelib.course.sets.parsing import parse, restore
from lecturelib.course.sets.release import record_folders, snapshot
from tests.course.classroom import CELLS, MODE, SPREAD, cell, run_nbgrader, save, source


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    path = save(source(), tmp_path_factory.mktemp("set") / "hw1.ipynb")
    assert main(["prepare", str(path)]) == 0
    return path


def test_preparing_changes_neither_the_exercises_nor_the_hidden_cases(prepared):
    before, after = parse(source(), "hw1"), select([str(prepared)])
    for old, new in zip(before.exercises, after.exercises, strict=True):
        assert (old.code, old.hint, old.solution) == (new.code, new.hint, new.solution)
    assert answer_key(before).cases["spread"] == answer_key(after).cases["spread"]


def test_a_release_leaks_nothing(prepared, tmp_path):
    notebook = nbformat.read(prepared, as_version=4)
    notebook.metadata.widgets = {"state": "metadatasecret"}
    notebook.cells[1].outputs = [new_output("stream", text="outputsecret")]
    notebook.cells[0].attachments = {"unused.png": {"image/png": "picturesecret"}}
    save(notebook, tmp_path / "hw1.ipynb")
    assert main(["release", str(tmp_path / "hw1.ipynb"), "--out", str(tmp_path / "out")]) == 0
    text = (tmp_path / "out" / "hw1.ipynb").read_text(encoding="utf-8")
    assert "secret" not in text and "987654" not in text and "bincount" not in text
    released = nbformat.reads(text, as_version=4)
    nbformat.validate(released)
    assert released.metadata.lecturelib.format == 2
    assert "Binder keeps no files" in text


def test_a_release_overwrites_only_an_untouched_release(prepared, tmp_path, capsys):
    command = ["release", str(prepared), "--out", str(tmp_path)]
    assert main(command) == main(command) == 0
    worked_on = nbformat.read(tmp_path / "hw1.ipynb", as_version=4)
    cell(worked_on, "spread-answer").source = SPREAD
    save(worked_on, tmp_path / "hw1.ipynb")
    assert main(command) == 1
    assert main(["release", str(prepared), "--out", str(prepared.parent)]) == 1
    assert "codesecret" in prepared.read_text(encoding="utf-8")
    assert main(["release", str(tmp_path / "hw1.ipynb"), "--out", str(tmp_path)]) == 1
    assert "is a student's version" in capsys.readouterr().err


def test_exercises_from_several_sets_are_renumbered(prepared, tmp_path):
    assert main(["release", f"{prepared}:3", "1:1-2", "--out", str(tmp_path)]) == 0
    text = (tmp_path / "homework.ipynb").read_text(encoding="utf-8")
    assert "Exercise 1: A mode" in text and "Exercise 3: A linear classifier" in text
    assert "spread" not in text


def test_bad_choices_are_explained(prepared, tmp_path):
    for name, value in ("a", 1), ("b", 2):
        cells = [
            CELLS[0],
            ("code", f"RATE = {value}"),
            (CELLS[7][0], f"## Exercise: {name} (1 point)"),
            CELLS[9],
        ]
        save(source(cells), tmp_path / f"{name}.ipynb")
    for choices, message in [
        ([f"{prepared}:4"], "has exercises 1, 2, 3, and not 4"),
        ([f"{prepared}:1,1"], "two exercises are called"),
        (["99"], "neither a file nor"),
        ([str(tmp_path / "a.ipynb"), str(tmp_path / "b.ipynb")], "both define `RATE`"),
    ]:
        with pytest.raises(CourseError, match=message):
            select(choices)


@pytest.mark.parametrize(
    ("index", "old", "new"),
    [
        (2, " (2 points)", ""),
        (4, "### END SOLUTION", ""),
        (4, "BEGIN SOLUTION", "begin solution"),
        (4, "SOLUTION", "ANSWER"),
        (5, "HIDDEN TESTS", "HIDDEN TEST"),
        (5, "HIDDEN TESTS", ""),
        (6, "**Solution.**", "Solution:"),
        (7, "## Exercise", "## Question"),
        (8, "Two cases.", "Two cases.\n\n**Solution.** Obvious."),
        (12, "def as_frequent", "### BEGIN HIDDEN TESTS\ndef as_frequent"),
    ],
)
def test_a_slip_that_could_leak_a_solution_is_refused(index, old, new):
    cells = list(CELLS)
    cells[index] = cells[index][0], cells[index][1].replace(old, new)
    with pytest.raises(CourseError, match=r"hw1, exercise \d"):
        parse(source(cells), "hw1")


def test_a_solution_continued_in_a_second_cell_is_refused():
    with pytest.raises(CourseError, match="exercise 2"):
        parse(source([*CELLS[:10], ("markdown", "And so on."), *CELLS[10:]]), "hw1")


def drill(*before, answer="0.375", text="Find the chance."):
    return [
        *CELLS[:2],
        ("markdown", f"## Drill: A chance (1 point)\n\n{text}"),
        *before,
        ("code", f"question = course.Number({answer})"),
        ("markdown", "**Solution.** Count."),
    ]


def function(body, before="", inputs="rng.random()"):
    return [
        *CELLS[:2],
        ("code", before),
        ("markdown", "## Exercise: A function (1 point)\n\nWrite `f`."),
        ("code", f"def f(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"),
        (
            "code",
            f"### BEGIN HIDDEN TESTS\nquestion = course.Question(f, lambda rng: ({inputs},))\n"
            "### END HIDDEN TESTS",
        ),
        ("markdown", "**Solution.** So."),
    ]


LABELS = """\
**Solution 1.** x|**Solution (sketch).** x|### Solution|**Answer.** x|### Teaching notes
*Solution:* x|> __Model answer__|Answer: 3/8|<b>Ans.</b> x|**Solution to part a.** x|SOLUTIONS
<details><summary>Solution</summary>x</details>|:::{dropdown} Solution|```{solution} one
Take care. (Answer: 3/8)|Take care **Answer:** x|The answer is $3/8$.|- B. Two (correct)
**Note to TAs:** x|**Instructor's notes** x|**Marking scheme.** x|**Lösung:** x|**Proof.** x
<!-- 3/8 -->|[//]: # (3/8)|% it is 3/8|TODO check|1. Worked solution - x|\\textbf{Solution} x"""
LEAKS = [
    *(drill(("markdown", text)) for line in LABELS.split("\n") for text in line.split("|")),
    *(drill(("code", code)) for code in ("p = 3/8", "3 / 8", "print('p', 3/8)", "# Answer: x")),
    drill(("code", "p = 3/8"), answer="p"),
    drill(("code", "p = 3/8"), answer="p", text="Find `p`."),
    drill(("code", "a, b = 3, 8"), answer="a / b"),
    drill(("code", "def right():\n    return 3 / 8"), answer="right"),
    drill(("raw", "3/8")),
    drill(("markdown", "**Hint.** Count.\n\nAnswer: 3/8")),
    drill(("markdown", "**Teaching notes.** One."), ("markdown", "Most say 1/2.")),
    [CELLS[0], ("markdown", "**Teaching notes.** One."), ("markdown", "Two."), *CELLS[1:]],
    function("2 * x", "def f(x):\n    return x + x"),
]


def checked(cells, **metadata):
    notebook = source([(kind.replace("raw", "markdown"), text) for kind, text in cells])
    for each, (kind, _) in zip(notebook.cells, cells, strict=True):
        each.cell_type = kind
    notebook.cells[3].metadata.update(metadata)
    problems = parse(notebook, "hw1")
    return problems, answer_key(problems)


@pytest.mark.parametrize("cells", LEAKS)
def test_a_doubtful_cell_can_be_graded_but_not_handed_out(cells):
    problems, key = checked(cells)
    with pytest.raises(CourseError, match="students would see"):
        refuse_leaks(problems, key)


def test_a_cell_tagged_as_a_solution_is_not_handed_out():
    with pytest.raises(CourseError, match="marked “solution”"):
        refuse_leaks(*checked(drill(("markdown", "Three in eight.")), tags=["solution"]))


@pytest.mark.parametrize(
    "cells",
    [
        drill(text="Answer in one line. Give your **answer** as a fraction."),
        drill(text="**Answer all parts.** Solutions of this equation are positive."),
        drill(("code", "n = 8  # the solution of least norm"), answer="3 / n", text="Use `n`."),
        drill(("code", "x = np.arange(4) / 4\nprint(x)"), answer="x.std()"),
    ],
)
def test_an_ordinary_statement_is_handed_out(cells):
    refuse_leaks(*checked(cells))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (drill(("markdown", "### Solution")), "students would see"),
        (function("x", "np.loadtxt('HERE/rents.csv')"), "use a relative path"),
        (function("x", "np.loadtxt('../outside.csv')"), "outside.csv"),
        (function("x", "np.loadtxt('absent.csv')"), "absent.csv not found"),
        (function("x", "open('hw1.ipynb').close()"), "never goes out as data"),
        (function("x", "np.savetxt('rents.csv', np.loadtxt('rents.csv'))"), "overwrites"),
        (function("x", "import sys\nsys.path += ['HERE']\nimport mine"), "students lack"),
        (function("x", "import socket\nsocket.create_connection(SERVER).close()"), "network"),
        (function("x + np.random.rand() / 1e7"), "from run to run"),
        (function("x + np.random.rand()", "np.random.seed(0)"), "from run to run"),
        (function("x", inputs="np.random.rand()"), "from run to run"),
        (function("x + len(list({'a', 'bb'})[0])"), "from run to run"),
        (drill(answer="np.random.rand(10**6).mean()"), "from run to run"),
        (
            drill(answer="np.loadtxt('rents.csv').mean()", text="See rents.csv."),
            "would not get",
        ),
        (function("x", "raise ValueError('two\\nlines')"), "ValueError: two lines"),
        (function("x", "raise SystemExit"), "SystemExit"),
        (function("x", "x = ("), "SyntaxError"),
        (
            [
                *CELLS[:2],
                CELLS[7],
                ("code", "### BEGIN SOLUTION\nroot = 2\n### END SOLUTION"),
                CELLS[9],
                *drill(("code", "print(root)"))[2:],
            ],
            "only this solution defines",
        ),
    ],
)
def test_a_set_that_cannot_be_graded_is_refused_in_a_line(cells, cause, tmp_path, capsys):
    here = tmp_path / "set"
    data.write({"set/rents.csv": b"1\n2", "outside.csv": b"1", "set/mine.py": b""}, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        fill = {"HERE": here.as_posix(), "SERVER": str(server.getsockname())}
        for word, value in fill.items():
            cells = [(kind, text.replace(word, value)) for kind, text in cells]
        path = save(source(cells), here / "hw1.ipynb")
        assert main(["release", str(path), "--out", str(tmp_path / "out")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists() and not (here / ".released").exists()
    assert (here / "rents.csv").read_bytes() == b"1\n2"


def test_a_slow_solution_is_refused(monkeypatch):
    monkeypatch.setattr(trial, "SECONDS", -1)
    with pytest.raises(CourseError, match="runs for more than"):
        trial._solve_as_a_student(*checked(function("x")))


@pytest.mark.parametrize("code", ["1 / 0", "%no_such_magic", "# Solution: x"])
def test_prepare_leaves_a_set_that_it_refuses_as_it_was(code, tmp_path, capsys):
    path = save(source(function("x", code)), tmp_path / "hw1.ipynb")
    before = path.read_bytes()
    assert main(["prepare", str(path)]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1 and path.read_bytes() == before


@pytest.fixture
def with_data(tmp_path):
    files = {"rents.csv": b"1\n2", "more/2024.csv": b"10", "test.csv": b"5", "other.csv": b"0"}
    data.write(files, tmp_path / "my set")
    cells = function(
        "x + rents.sum() + load(f'more/{2000 + 24}.csv')",
        "def load(name):\n    return np.loadtxt(name)\n\nrents = load('rents.csv')",
        "rng.random() * load('test.csv')",
    )
    return save(source(cells), tmp_path / "my set/hw1.ipynb")


def test_data_goes_with_the_handout_and_into_the_record(with_data, tmp_path):
    out = tmp_path / "out"
    assert main(["prepare", str(with_data)]) == 0
    assert main(["release", str(with_data), "--out", str(out)]) == 0
    assert {p.name for p in out.rglob("*.*")} == {"hw1.ipynb", "rents.csv", "2024.csv"}
    assert "`more/2024.csv`, `rents.csv`" in (out / "hw1.ipynb").read_text(encoding="utf-8")
    (record,) = record_folders([str(with_data)])[0].iterdir()
    content = record.read_bytes()
    with_data.parent.rename(tmp_path / "gone")
    problems = restore(content, "hw1")
    key = answer_key(problems)
    assert problems.data == {"rents.csv": b"1\n2", "more/2024.csv": b"10"}
    assert key.cases["f"].try_out(lambda x: x + 13).status == "correct"
    assert snapshot(problems, key) == content


def test_a_release_replaces_only_data_that_it_wrote(with_data, tmp_path):
    command, copy = ["release", str(with_data), "--out", str(tmp_path)], tmp_path / "rents.csv"
    assert main(command) == 0
    with_data.with_name("rents.csv").write_text("3")
    assert main(command) == 0 and copy.read_text() == "3"
    copy.write_text("mine")
    assert main(command) == 1 and copy.read_text() == "mine"


def test_data_has_a_limit(with_data, monkeypatch):
    monkeypatch.setattr(data, "LIMIT", 4)
    with pytest.raises(CourseError, match="the limit is"):
        answer_key(select([str(with_data)]))


def test_combined_sets_bring_their_data(with_data, prepared):
    problems = select([f"{prepared}:1", f"{with_data}:1"])
    assert answer_key(problems).cases["f"].try_out(lambda x: x + 13).status == "correct"
    assert set(problems.data) == {"rents.csv", "more/2024.csv"}


def test_each_combined_part_keeps_its_conventions_and_no_time():
    problems = select(["13:D1-2,1 14:D1, 2"])
    text = " ".join(each.source for each in problems.opening)
    assert problems.title == "Homework: Margins and norms; Regularisation and optimisation"
    order = "Drill 2, Exercise 1.", "Chapter 13", "the factor $1/n$", "Drill 3, Exercise 2."
    places = [text.index(words) for words in (*order, "Chapter 14", "The ridge penalty")]
    assert places == sorted(places) and "hours" not in text


@pytest.mark.parametrize(
    ("choice", "has_time"), [("13", True), ("13:1-3", False), ("lab04:1", False)]
)
def test_only_a_whole_set_states_its_time(choice, has_time):
    assert ("hours" in select([choice]).opening[0].source) == has_time
    assert "two minutes for each point" in select(["final:1"]).opening[0].source


def test_real_nbgrader_gives_full_marks_and_none(prepared, tmp_path):
    save(nbformat.read(prepared, as_version=4), tmp_path / "source/hw/hw1.ipynb")
    run_nbgrader(tmp_path, "generate_assignment", "hw")
    released = tmp_path / "release/hw/hw1.ipynb"
    assert "secret" not in released.read_text(encoding="utf-8")
    notebook = nbformat.read(released, as_version=4)
    save(notebook, tmp_path / "submitted/blank/hw/hw1.ipynb")
    cell(notebook, "spread-answer").source = SPREAD
    cell(notebook, "mode-answer").source = MODE
    save(notebook, tmp_path / "submitted/solved/hw/hw1.ipynb")
    run_nbgrader(tmp_path, "autograde", "hw")
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as gradebook:
        solved, blank = (gradebook.find_submission("hw", name) for name in ("solved", "blank"))
        assert (solved.code_score, solved.max_code_score, blank.score) == (5, 5, 0)

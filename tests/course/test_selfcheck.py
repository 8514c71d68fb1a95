import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from lecturelib import course
from lecturelib.course.answers.plain import decode, encode, plain, same
from lecturelib.course.errors import CourseError
from tests.course.classroom import homework


@pytest.fixture
def check(capsys):
    def run(name, function):
        cases = homework()[1].cases[name]
        assert course.check(function, cases.pack(), accept=cases.accept) is None
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "function",
    [
        np.var,
        lambda x: np.var(x.astype(np.float32)),
        lambda x: np.mean(x**2) - np.mean(x) ** 2,
        lambda x: np.var(x, keepdims=True),
        lambda x: Fraction(np.var(x)),
        lambda x: np.var(np.subtract(x, x.mean(), out=x)),
    ],
)
def test_every_right_answer_is_accepted(check, function):
    out, err = check("spread", function)
    assert "is correct" in out and "21 hidden cases" in out and not err


def test_another_minimiser_is_accepted(check):
    def last_mode(x):
        return max(sorted(x, reverse=True), key=list(x).count)

    cases = homework()[1].cases["mode"]
    assert any(last_mode(*decode(case.inputs)) != case.expected for case in cases.visible)
    assert "is correct" in check("mode", last_mode).out


@pytest.mark.parametrize("answer", [None, np.nan, "two", [1, 2], [[1], []], {}, print, 10**400])
def test_a_malformed_answer_is_wrong_and_not_a_traceback(check, answer):
    for name in "spread", "mode":
        assert "not right yet" in check(name, lambda x: answer).err


def test_a_failure_shows_the_input_both_values_and_the_misconception(check):
    (x,) = decode(homework()[1].cases["spread"].visible[0].inputs)
    err = check("spread", lambda x: sum((x - x.mean()) ** 2) / (len(x) - 1)).err
    for part in "x = array(", f"{x.var():.10g}", f"{x.var(ddof=1):.10g}", "divide by n - 1":
        assert part in err


def test_an_unknown_mistake_gets_no_diagnosis(check):
    assert "Likely cause" not in check("spread", np.mean).err
    assert "ZeroDivisionError" in check("spread", lambda x: 1 / 0).err


def test_a_damaged_or_newer_check_says_so(capsys):
    word = homework()[1].cases["spread"].pack()
    course.check(np.var, word[:-20])
    course.check(np.var, "9" + word)
    err = capsys.readouterr().err
    assert "has been changed" in err and "format 91" in err


@pytest.mark.parametrize(
    ("answer", "expected", "agree"),
    [
        (pd.Series([1.0, 2.0]), [1, 2], True),
        ((n for n in (True, False)), [1, 0], True),
        ({2.0: np.int8(1)}, {2: 1}, True),
        (np.inf, np.inf, True),
        (np.ones((2, 1)), [1.0, 1.0], False),
        (1.0, [1.0, 1.0], False),
        ([1.0], [1.0, 1.0], False),
        (2**70 + 1, 2**70, False),
        (1000001.0, 10**6, False),
        (np.nan, 1.0, False),
    ],
)
def test_comparison(answer, expected, agree):
    assert same(plain(answer), plain(expected), 1e-5, 1e-7) is agree


def test_inputs_keep_their_types():
    array, pair = decode(encode([np.zeros((0, 2), dtype=np.int8), ({1: "a"}, None)]))
    assert (array.shape, array.dtype, pair) == ((0, 2), np.int8, ({1: "a"}, None))


def draw_floats(rng):
    return (rng.random(3),)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (course.Question(np.sum, lambda rng: rng.random(3)), "tuple of arguments"),
        (course.Question(np.sum, lambda rng: (rng.integers(3),)), "different inputs"),
        (course.Question(np.size, draw_floats), "always answering 3"),
        (course.Question(np.sum, draw_floats, {sum: "Not wrong."}), "no input tells"),
        (course.Question(np.sum, draw_floats, accept=lambda *_: False), "rejects the solution"),
    ],
)
def test_a_question_that_would_grade_badly_is_refused(question, message):
    with pytest.raises(CourseError, match=message):
        question.draw(secret=0)


def test_only_the_hidden_cases_depend_on_the_secret():
    one, other = (course.Question(np.sum, draw_floats).draw(secret) for secret in (1, 2))
    assert one.pack() == other.pack()
    assert not any(case in other.hidden for case in one.hidden)


def test_a_student_needs_no_grader():
    code = "import sys, lecturelib.course; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nbformat", "nbclient", "nbgrader", "jinja2", "psutil"} & set(loaded)

import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from lecturelib import course
from lecturelib.course.answers.cases import Cases
from lecturelib.course.answers.packing import pack, unpack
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
        lambda x: np.var(x).reshape(1, 1),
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
        (0, 0.5**40, False),
        (0.5**30, 0.5**40, False),
        (1 - (1 - 1e-12), 1e-12, True),
        (0, 0.1 + 0.2 - 0.3, True),
        (1e-12, 0.0, True),
    ],
)
def test_comparison(answer, expected, agree):
    assert same(plain(answer), plain(expected), 1e-5, 1e-7) is agree


def summary(x):
    return pd.DataFrame({"mean": [x.mean()], "sd": [x.std()]})


def counts(x):
    return pd.Series(x).value_counts()


def swapped(x):
    return summary(x).set_axis(["sd", "mean"], axis=1)


def draw_counts(rng):
    return (rng.integers(1, 5, 9),)


@pytest.mark.parametrize(
    ("reference", "function", "given"),
    [
        (summary, lambda x: summary(x)[["sd", "mean"]], ""),
        (summary, lambda x: summary(x).set_axis(["all"]), ""),
        (summary, lambda x: summary(x).to_numpy(), ""),
        (summary, swapped, "wrong values"),
        (summary, lambda x: summary(x)["mean"], "wrong labels"),
        (summary, lambda x: 2 * summary(x), "twice the right answer"),
        (counts, lambda x: counts(x).sort_index(), ""),
        (counts, lambda x: counts(x).sort_index().to_dict(), ""),
        (counts, lambda x: counts(x).rename(lambda k: k + 1), "wrong labels"),
        (lambda x: counts(x).to_dict(), counts, ""),
        (lambda x: (x[0], counts(x)), lambda x: [x[0], counts(x).sort_index()], ""),
        (
            lambda x: {"n": counts(x)},
            lambda x: {"n": counts(x).add_prefix("k")},
            "wrong labels",
        ),
        (np.sort, lambda x: pd.Series(x).sort_values(), ""),
        (np.sort, lambda x: np.sort(x)[:, None], "wrong shape"),
        (np.sort, lambda x: x.sorted(), "raised AttributeError"),
    ],
)
def test_pandas_answers_go_by_their_labels(reference, function, given):
    cases = course.Question(reference, draw_counts).draw(0)
    for judge in cases, Cases.unpack(cases.pack()):
        verdict = judge.try_out(function)
        assert (verdict.status, verdict.given) == ("wrong" if given else "correct", given)


def test_a_named_mistake_can_make_labels_or_their_order_matter():
    question = course.Question(summary, draw_counts, {swapped: "Swapped."})
    assert question.draw(0).try_out(swapped).misconception == "Swapped."
    assert question.draw(0).try_out(lambda x: summary(x)[["sd", "mean"]]).status == "correct"
    ranking = course.Question(
        lambda x: pd.Series(x).sort_values(), draw_floats, {pd.Series: "Sort."}
    )
    cases = Cases.unpack(ranking.draw(0).pack())
    assert cases.try_out(pd.Series).misconception == "Sort."
    assert cases.try_out(ranking.reference).status == "correct"


def test_an_old_handout_has_no_labels_and_goes_by_position():
    data = unpack(course.Question(summary, draw_counts).draw(0).pack())
    for case in data["visible"]:
        del case["labels"]
    assert Cases.unpack(pack(data, 1)).try_out(summary).status == "correct"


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
    assert not {"nbformat", "nbclient", "nbgrader", "jinja2", "psutil", "pandas"} & set(loaded)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: counts(x).to_numpy(),
        lambda x: np.unique(x, return_counts=True)[1],
        lambda x: counts(x).to_frame(),
        lambda x: pd.DataFrame(x).value_counts(),
    ],
)
def test_right_counts_without_their_labels_are_for_a_person_to_judge(function):
    cases = course.Question(counts, draw_counts).draw(secret=1)
    assert cases.try_out(function).status == "unclear"

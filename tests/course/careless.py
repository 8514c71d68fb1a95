"""A class of careless students, with real saved outputs and known right marks.

Each knows the answer, errs or gives up, and then has at most one habit for that answer. The
shares below are assumptions, and were not measured on a real class. The right mark is that of
the answer that the student meant to hand in, with one exception that no marker could see: where
cells ran out of order and the outputs were then cleared, it goes by the notebook as it stands.
"""

import copy
import functools
import io
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor

from nbformat.v4 import new_code_cell, new_markdown_cell

from lecturelib.course.grading.intake.submissions import File
from lecturelib.course.grading.scoring.notebook import choose
from lecturelib.course.grading.scoring.sections import Handout, Sections
from lecturelib.course.sets.handout import student_version
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.parsing import parse
from tests.course.classroom import CELLS, cell, source
from tests.course.kernel import kernel

KNOWLEDGE = {"right": 70, "wrong": 23, "blank": 7}
SHORT_HABITS = {
    "none": 52,
    "works it out in steps": 14,
    "types it as on paper": 18,
    "corrects it, and runs both cells": 6,
    "corrects it, and runs only that cell": 3,
    "deletes the self-check": 2,
    "corrects it, and runs nothing": 1,
    "adds words": 1,
    "runs cells out of order": 0.7,
    "uses a library that the grader lacks": 0.7,
    "answers in a text cell": 0.6,
    "pastes the name of the last answer": 0.5,
    "simulates without a seed": 0.5,
}
"""The percentage of numbers and choices that are typed with each habit."""
CODE_HABITS = {
    "none": 76,
    "defines its helper later": 6,
    "leaves a failing cell below": 8,
    "corrects it, and runs only that cell": 4,
    "deletes the self-check": 3,
    "corrects it, and runs nothing": 1,
    "uses a library that the grader lacks": 1,
    "renames it": 1,
}
NOTEBOOK_HABITS = {
    "none": 60,
    "clears all outputs": 12,
    "imports what the grader lacks, and does not use it": 12,
    "adds their name in a text cell": 14,
    "corrects their identifier at the end": 2,
}

OPTIONS = "\n\n- A. One.\n- B. Two.\n- C. Three.\n- D. Four."


def _drill(title, question, text="Find it."):
    return [
        ("markdown", f"## Drill: {title} (1 point)\n\n{text}"),
        ("code", f"question = course.{question}"),
        ("markdown", "**Solution.** Work it out."),
    ]


SET = [
    *CELLS[:2],
    *_drill("Chance", "Number(3 / 8)"),
    *_drill("Level", "Number(1 / 20)"),
    *_drill("Count", "Number(2**10)"),
    *_drill("One", 'Choice("B")', f"Choose one.{OPTIONS}"),
    *_drill("Several", 'Choice(["A", "C"])', f"Choose all that apply.{OPTIONS}"),
    *_drill(
        "Coin",
        "Number(lambda k, n: k / n)\n\n"
        "def numbers(rng):\n    return dict(n=rng.integers(30, 90), k=rng.integers(3, 14))",
        "A coin shows @k heads in @n tosses.",
    ),
    *CELLS[2:7],
    *CELLS[10:],
]
FUNCTIONS = {
    "spread": (["np.var(x)", "np.mean(x**2) - x.mean() ** 2"], ["x.var(ddof=1)", "x.varr()"]),
    "mode": (["np.bincount(x).argmax()", "max(x, key=list(x).count)"], ["x.max()", "None"]),
}
LIBRARY = "import sys, numpy; sys.modules['at_home'] = numpy"
"""What makes a library importable in the student's own session only."""


@functools.cache
def homework():
    problems = parse(source(SET), "careless")
    return problems, answer_key(problems)


@functools.cache
def _handout():
    return student_version(*homework())


def read(notebook, problems, **others):
    """A notebook and the files beside it, as `Machine.score` takes them."""
    contents = {"hw.ipynb": json.dumps(notebook)} | others
    files = [
        File(name, len(text.encode()), lambda text=text: io.BytesIO(text.encode()), text)
        for name, text in contents.items()
    ]
    work = choose(files, lambda _: True, problems.data)
    return work, Sections(work.cells, [Handout(problems)])


class Student:
    """Works through the handout. `due` has the right marks, and `habits` what they did."""

    def __init__(self, number, handout=None):
        self._rng, self.due, self.habits = random.Random(number), {}, {}
        self.notebook = notebook = copy.deepcopy(handout or _handout())
        habit, identifier = self._draw(NOTEBOOK_HABITS), f'STUDENT_ID = "s{number}"'
        cell(notebook, "student").source = identifier
        self._clears = habit.startswith("clears")
        if habit.startswith("imports"):
            notebook.cells.insert(2, new_code_cell("import at_home"))
        if habit.startswith("adds"):
            notebook.cells.insert(1, new_markdown_cell(f"Name: Student {number}"))
        with kernel() as self._run:
            self._run(new_code_cell(LIBRARY), *notebook.cells[: self._at("student") + 1])
            self._run(cell(notebook, "coin-0-show"))
            self._last = None
            for exercise in homework()[0].exercises:
                level = self._draw(KNOWLEDGE)
                self.due[exercise.name] = exercise.points * (level == "right")
                self.habits[exercise.name] = "leaves it blank"
                if level == "blank":
                    self._run(*self._cells(exercise))
                else:
                    (self._function if exercise.code else self._short)(
                        exercise, level == "right"
                    )
        if habit.startswith("corrects"):
            cell(notebook, "student").source = identifier.replace('"s', '"u')
            self.habits["coin"] = habit
        if self._clears:
            for each in notebook.cells:
                if each.cell_type == "code":
                    each.outputs, each.execution_count = [], None

    def _draw(self, shares):
        return self._rng.choices(list(shares), list(shares.values()))[0]

    def _at(self, cell_id):
        return next(k for k, each in enumerate(self.notebook.cells) if each.id == cell_id)

    def _cells(self, exercise):
        return [cell(self.notebook, f"{exercise.name}-{role}") for role in ("answer", "check")]

    def _add(self, cell_id, *cells):
        at = self._at(cell_id)
        self.notebook.cells[at:at] = cells
        return cells

    def _enter(self, exercise, habit, final, first):
        """Type the `final` text. A student who corrects it has checked `first` before."""
        answer, check = self._cells(exercise)
        self.habits[exercise.name] = habit
        if habit.startswith("corrects"):
            answer.source = first
            self._run(answer, check)
        answer.source = final
        if not habit.endswith("nothing"):
            self._run(*[answer] if habit.endswith("only that cell") else [answer, check])
        if habit.startswith("deletes"):
            del self.notebook.cells[self._at(check.id)]

    def _function(self, exercise, is_right):
        habit, name = self._draw(CODE_HABITS), exercise.variable
        right, wrong = map(self._rng.choice, FUNCTIONS[name])
        meant, other = (right, wrong) if is_right else (wrong, right)
        final, first = (f"def {name}(x):\n    return {body}" for body in (meant, other))
        if "helper" in habit:
            final = f"def {name}(x):\n    return {name}_helper(x)"
            helper = new_code_cell(f"{name}_helper = lambda x: {meant}")
            self._run(*self._add(f"{name}-check", helper))
        elif "failing" in habit:
            self._add(f"{name}-check", new_code_cell(f"{name}(my_data)"))
        elif "library" in habit:
            final = f"import at_home\n{final.replace('return ', 'return at_home and ')}"
        elif "renames" in habit:
            final = final.replace(name, "my_function", 1)
        self._enter(exercise, habit, final, first)

    def _short(self, exercise, is_right):
        habit, name = self._draw(SHORT_HABITS), exercise.variable
        right, wrong = self._forms(exercise.name)
        forms, others = (right, wrong) if is_right else (wrong, right)
        text, other, answer_id = forms[0], others[0], f"{exercise.name}-answer"
        final = f"{name} = {text}"
        if "steps" in habit:
            final = f"step = {text}\n{name} = step"
        elif "paper" in habit:
            final = f"{name} = {self._rng.choice(forms[1:])}"
        elif "words" in habit:
            final += " I think"
        elif "order" in habit:
            meant, left = self._add(
                answer_id, *(new_code_cell(f"x = {t}") for t in (text, other))
            )
            self._run(left, meant)
            final = f"{name} = x"
            if self._clears:
                self.due[exercise.name] = exercise.points * (not is_right)
        elif "library" in habit:
            final = f"x = {other}\nimport at_home\nx = at_home and {text}\n{name} = x"
        elif "text cell" in habit:
            self.notebook.cells.append(new_markdown_cell(f"{exercise.title}: {text}"))
            final = f"{name} = None"
        elif "pastes" in habit and self._last:
            final = f"{self._last} = {text}"
        elif "simulates" in habit and '"' not in text and not self._clears:
            final = f"{name} = {text} * np.random.normal(1, 0.002)"
            if exercise.name == "count":
                final = f"{name} = round({text} + np.random.normal(0, 0.2))"
        self._enter(exercise, habit, final, f"{name} = {other}")
        self._last = name

    def _forms(self, name):
        """A right and a wrong answer: each in Python first, and then as on paper."""
        if name == "count":
            return ["1024", "2^10", "1,024", '"1024"'], ["512", "2^9", "“512”"]
        if name == "one":
            return ['"B"', "B", "b", "“B”", '"(b)"'], ['"D"', "D", "'d'"]
        if name == "several":
            right = ['"AC"', "A, C", '"A" and "C"', '"c, a"', '["A", "C"]', '"A", "C"']
            return right, ['"AD"', '"A" and "D"', "A"]
        k, n = {"chance": (3, 8), "level": (1, 20)}.get(name) or map(
            int,
            re.findall(
                r"\d+", cell(self.notebook, "coin-0-show").outputs[0].data["text/plain"]
            ),
        )

        def written(k):
            decimal = f"{k / n:.4g}"
            python = self._rng.choice([decimal, f"{k}/{n}"])
            paper = [decimal.replace(".", ","), f"{100 * k / n:.4g}%", f"≈{decimal}"]
            return [python, *paper, f'"{k}/{n}"', f"math.sqrt({k * k}/{n * n})"]

        return written(k), written(self._rng.choice([n - k, 2 * k]))


def play(machine, students):
    """For every answer: the student's habit, the right mark, and the machine's score."""
    problems, key = homework()

    def score(student):
        return machine.score(problems, key, *read(student.notebook, problems)).scores

    with ThreadPoolExecutor(2) as pool:
        return [
            (student.habits[name], student.due[name], each)
            for student, scores in zip(students, pool.map(score, students), strict=True)
            for name, each in scores.items()
        ]

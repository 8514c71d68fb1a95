"""Imports run one way, so that each part of the library can be read without those above it."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import lecturelib

PACKAGE = Path(lecturelib.__file__).parent
FILES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))
LAYERS = [
    "checks errors progress shortcuts",
    "_numerics",
    "estimate",
    "tables losses",
    "predictors",
    "laws",
    "risks",
    "batches",
    "sweeps",
    "classes",
    "learners likelihood",
    "theory",
    "figures",
    "experiments",
    "__init__",
    "authoring course sphinxext cli __main__",
]
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer.split()}
TOOLS = len(LAYERS) - 1  # these call each other


def imported(path):
    for node in ast.walk(ast.parse((PACKAGE / path).read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def layer(parts):
    """The name that `LAYERS` has for a module. Those of `_support` stand at several heights."""
    parts = [part.removesuffix(".py") for part in parts if part != "_support"]
    return parts[0] if parts and parts[0] in HEIGHT else "__init__"


@pytest.mark.parametrize("home", sorted({layer(path.parts) for path in FILES}))
def test_a_layer_imports_only_from_below(home):
    for path in FILES:
        for name in imported(path) if layer(path.parts) == home else ():
            package, *parts = name.split(".")
            part = layer(parts)
            if package != "lecturelib":
                continue
            below = HEIGHT[part] < HEIGHT[home]
            assert below or part == home or HEIGHT[home] == TOOLS, f"{path} imports {name}"


def test_no_imports_form_a_circle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    modules = {
        ".".join(["lecturelib", *path.with_suffix("").parts]).removesuffix(".__init__"): path
        for path in FILES
    }
    graph = {
        module: {n if n in modules else n.rpartition(".")[0] for n in imported(path)}
        for module, path in modules.items()
    }
    graphlib.TopologicalSorter(graph).prepare()  # its CycleError lists the circle


def test_the_mathematics_loads_no_plotting_library():
    code = "import sys; from lecturelib import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "ipywidgets"} & set(loaded)


def test_every_module_has_a_layer():
    assert {path.name for path in FILES if layer(path.parts) == "__init__"} == {"__init__.py"}


def test_the_course_imports_one_way():
    order = ["errors", "answers", "sets", "grading"]
    for path in FILES:
        if path.parts[0] == "course" and path.parts[1] in order:
            later = [
                f"lecturelib.course.{name}" for name in order[order.index(path.parts[1]) + 1 :]
            ]
            assert not [name for name in imported(path) if name.startswith(tuple(later))], path


def test_experiments_name_no_particular_class_or_learner():
    allowed = ("classes.hypothesis.", "learners.learner.", "learners.adapter.")
    for path in FILES:
        for name in imported(path) if path.parts[0] == "experiments" else ():
            name = name.removeprefix("lecturelib.")
            assert not name.startswith(("classes", "learners")) or name.startswith(allowed)

"""The package imports each of its names at first use, and behaves as if it had them all."""

import ast
import inspect
import pickle
import subprocess
import sys

import pytest

import lecturelib as ll


def fresh(code, given=b""):
    """The words that a new Python prints."""
    run = subprocess.run([sys.executable, "-c", code], input=given, capture_output=True)
    assert not run.returncode, run.stderr.decode()
    return run.stdout.decode().split()


def test_the_course_imports_only_numpy_and_itself():
    loaded = fresh(
        "import sys, numpy.random; before = set(sys.modules)\n"
        "import lecturelib; from lecturelib import course\n"
        "assert not hasattr(lecturelib, '__wrapped__') and 'decompose' in dir(lecturelib)\n"
        "print(*set(sys.modules) - before)"
    )
    others = {name for name in loaded if not name.startswith("lecturelib.course")}
    packages = {name.split(".")[0] for name in others - {"lecturelib"}}
    assert "lecturelib.course" in loaded
    assert packages <= {"numpy", *sys.stdlib_module_names}


def test_a_star_import_gives_the_names_that_type_checkers_see():
    block = next(n for n in ast.parse(inspect.getsource(ll)).body if isinstance(n, ast.If))
    typed = [alias.name for statement in block.body for alias in statement.names]
    given = fresh("from lecturelib import *; print(*(n for n in dir() if n[0] != '_'))")
    assert given == sorted(typed) == sorted(ll.__all__)


def test_a_new_process_finds_sources_submodules_and_pickled_objects():
    code = (
        "import inspect, pickle, sys, lecturelib as ll\n"
        "print(pickle.load(sys.stdin.buffer) == ll.Polynomials(3), ll.risks.risk is ll.risk,"
        " 'def decompose' in inspect.getsource(ll.decompose))"
    )
    assert fresh(code, pickle.dumps(ll.Polynomials(3))) == ["True"] * 3


def test_a_misspelt_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="'lecturelib' has no attribute 'decompos'"):
        _ = ll.decompos

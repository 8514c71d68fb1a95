import io
import subprocess
import sys

import nbformat
import pytest
from jupyter_client.manager import run_kernel

import lecturelib as ll
from lecturelib._support import progress

# With no delay, every run counts as a long one.
CODE = """
import lecturelib as ll, lecturelib._support.progress
lecturelib._support.progress.DELAY = -1
P = ll.NoisyLabels(ll.Threshold(0.3), flip=0.1)
found = ll.decompose(ll.Thresholds(), ll.ZeroOneLoss(), P, n=10, repeats=20, rng=0)
print(found.repeats)
"""
LAW = ll.NoisyLabels(ll.Threshold(0.3), flip=0.1)
SETTINGS = {"n": 10, "repeats": 20, "rng": 0}
RUNS = [
    lambda: ll.decompose(ll.Thresholds(), ll.ZeroOneLoss(), LAW, **SETTINGS),
    lambda: ll.bias_variance(ll.Linear(), LAW, **SETTINGS),
    lambda: ll.uniform_deviation(ll.Thresholds(), LAW, **SETTINGS),
]


@pytest.fixture(autouse=True)
def bars_allowed(monkeypatch):
    monkeypatch.delenv("LECTURELIB_NO_PROGRESS", raising=False)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(
    ("terminal", "delay", "shown"), [(True, -1, True), (True, 1e9, False), (False, -1, False)]
)
def test_a_bar_shows_for_a_long_run_in_a_terminal(run, terminal, delay, shown, monkeypatch):
    expected, stream = repr(run()), io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "DELAY", delay)
    assert repr(run()) == expected
    assert bool(stream.getvalue()) == shown


def test_a_bar_shows_in_a_notebook_only_if_a_person_runs_it():
    def outputs(client, allow_stdin):
        messages = []
        client.execute_interactive(CODE, allow_stdin=allow_stdin, output_hook=messages.append)
        return [each["content"]["data"] for each in messages if "data" in each["content"]]

    with run_kernel() as client:
        assert outputs(client, allow_stdin=False) == []
        shown = outputs(client, allow_stdin=True)
    assert any("%|" in each["text/plain"] for each in shown)
    # What is saved with the notebook is neither a widget nor the last state of the bar.
    assert all(list(each) == ["text/plain"] for each in shown)
    assert shown[-1] == {"text/plain": ""}


def test_strict_nbval_sees_no_bar(tmp_path):
    printed = nbformat.v4.new_output("stream", name="stdout", text="20\n")
    cell = nbformat.v4.new_code_cell(CODE, execution_count=1, outputs=[printed])
    # nbval ignores a display that is updated, so ask as well whether the bar was ever loaded.
    check = "import sys\nassert 'tqdm' not in sys.modules"
    cells = [cell, nbformat.v4.new_code_cell(check, execution_count=2)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "run.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "run.ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout

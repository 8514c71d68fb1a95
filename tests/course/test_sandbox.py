"""The guards, tried only against files and a loopback server that the tests make."""

import shutil
import socket
import sys
import threading

import psutil
import pytest

from lecturelib.cli import main
from lecturelib.course.grading.scoring import sandbox as sandbox_module
from lecturelib.course.grading.scoring.process import MEMORY, PROCESSES, TIME, Lost, Worker
from lecturelib.course.grading.scoring.sandbox import PACKAGE, Limits, Sandbox
from tests.course.classroom import answered, rows, sandbox, save, source


def errors(box, *statements):
    worker = Worker(box, threading.Event(), {})
    try:
        return [worker.ask("run", statement).get("error") for statement in statements]
    finally:
        worker.close()


def reading(path):
    return f"assert 'secret' in open({str(path)!r}).read()"


def test_files_and_network_are_out_of_reach(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    names = "home/.netrc", "hw1.ipynb", "submissions/bob.ipynb", "out/grades.csv"
    files = [save("secret", tmp_path / name) for name in names]
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()}, 2)"
        attempts = [*map(reading, files), connect]
        assert not any(errors(Sandbox(Limits(5, 600)), *attempts)), (
            "they work without a sandbox"
        )
        assert all(errors(sandbox(), *attempts))


def test_secrets_inside_a_lent_folder_are_hidden(tmp_path, monkeypatch):
    """Among them the solutions that a wheel installs within the package."""
    packages = tmp_path / "site-packages"
    installed = packages / "lecturelib"
    shutil.copytree(PACKAGE, installed)
    monkeypatch.setattr(sandbox_module, "PACKAGE", installed)
    monkeypatch.syspath_prepend(packages)
    solutions = "lecturelib/_book/book/exercises/01.ipynb"
    names = "ordinary.txt", solutions, "hw1.ipynb", "out/grades.csv"
    files = [*(save("secret", packages / name) for name in names), f"/opt/course/{solutions}"]
    box = sandbox(private=[packages / "hw1.ipynb", packages / "out"])
    ordinary, *secrets = errors(box, *map(reading, files))
    assert ordinary is None and all(secrets)
    assert errors(box, f"open({str(files[0])!r}, 'w')") == ["OSError"]


def test_the_environment_is_not_passed_on(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    everywhere = (
        "[open(p).read() for p in glob.glob('/proc/[0-9]*/environ') if os.access(p, 4)]"
    )
    look = f"assert 'COURSE_TOKEN' not in str([os.environ, {everywhere}])"
    assert errors(sandbox(), "import glob, os", look) == [None, None]


def test_scratch_space_is_small_and_not_shared():
    fill = "for n in range(9): open(f'/tmp/{n}', 'wb').write(bytes(10**7))"
    elsewhere = "open('/new', 'w')", "open('/dev/new', 'w')"
    assert errors(sandbox(), fill, *elsewhere) == ["OSError"] * 3
    assert errors(sandbox(), "open('/tmp/0')") == ["FileNotFoundError"]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("time.sleep(600)", TIME),
        ("[subprocess.Popen(['sleep', '600']) for _ in range(40)]; time.sleep(600)", PROCESSES),
        ("os.fork(); os.fork(); held = b'x' * 200_000_000; time.sleep(600)", MEMORY),
    ],
)
def test_limits_cover_waiting_and_child_processes(statement, reason):
    worker = Worker(sandbox(seconds=0.3 if reason == TIME else 10), threading.Event(), {})
    family = psutil.Process().children(recursive=True)
    inside = [process for process in family if "worker.main(" in " ".join(process.cmdline())]
    with pytest.raises(Lost, match=reason):
        worker.ask("run", f"import os, subprocess, time; {statement}")
    _, alive = psutil.wait_procs(inside, timeout=3)
    assert inside and not [p for p in alive if p.status() != psutil.STATUS_ZOMBIE]


def test_without_a_sandbox_grading_stops_unless_told(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    marker = tmp_path / "ran"
    save(answered(before=[f"open({str(marker)!r}, 'w')"]), tmp_path / "in/ada.ipynb")
    problem_set = save(source(), tmp_path / "hw1.ipynb")
    command = ["grade", str(problem_set), str(tmp_path / "in"), "--out", str(tmp_path / "out")]
    assert main(command) == 1
    assert "bubblewrap is not installed" in capsys.readouterr().err

    refusing = tmp_path / "bwrap"
    refusing.write_text(f"#!{sys.executable}\nraise SystemExit('No permissions')")
    refusing.chmod(0o755)
    assert main(command) == 1
    assert "does not start: No permissions" in capsys.readouterr().err
    assert not marker.exists()

    assert main([*command, "--no-sandbox"]) == 0
    assert marker.exists() and rows(tmp_path / "out/grades.csv")[0]["spread"] == "2"

"""One running worker, watched from outside."""

import contextlib
import json
import marshal
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping
from typing import Any

import psutil

from lecturelib.course.answers.cases import Outcome
from lecturelib.course.grading.scoring.sandbox import MB, Sandbox

REPLY_LIMIT = 4 * MB
PROCESS_LIMIT = 32
WAITING = 5
"""Code that waits, or shares a busy machine, gets this many times its limit on the clock."""

TIME, MEMORY, CRASH = "ran out of time", "ran out of memory", "crashed Python"
OUTPUT, PROCESSES = "returned too much data", "started too many processes"


class Lost(Exception):
    """The student's code cost the worker its life. The message is one of those above."""


class Stopped(Exception):
    """The instructor interrupted the grading."""


class Worker:
    """A worker process. Failure to start is the grader's fault, and raises `RuntimeError`."""

    def __init__(
        self, sandbox: Sandbox, stop: threading.Event, files: Mapping[str, bytes]
    ) -> None:
        self._limits, self._stop = sandbox.limits, stop
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._socket, theirs = socket.socketpair()
        with theirs, tempfile.TemporaryFile("w+") as errors, tempfile.TemporaryFile() as box:
            marshal.dump(dict(files), box)
            box.seek(0)
            self._process = subprocess.Popen(
                sandbox.command(),
                env=sandbox.environment(self._folder.name),
                cwd=self._folder.name,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=[box.fileno()],
                start_new_session=True,
            )
            theirs.close()
            try:
                self.ask("start", box.fileno(), seconds=60)
            except Lost as lost:
                errors.seek(0)
                raise RuntimeError(f"Python {lost} at start: {errors.read()[-500:]}") from None

    def ask(self, *request: Any, seconds: float | None = None) -> Outcome:
        """Send a request and return its outcome. After any exception the worker is closed."""
        try:
            reply = self._exchange(json.dumps(request), seconds or self._limits.seconds)
            if reply.get("error") == "MemoryError":
                raise Lost(MEMORY)
        except BaseException:
            self.close()
            raise
        return reply

    def close(self) -> None:
        """End the worker, and whatever it started."""
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._socket.close()
        self._folder.cleanup()

    def _exchange(self, request: str, seconds: float) -> Outcome:
        deadline = time.monotonic() + WAITING * seconds
        next_look, allowance = time.monotonic() + 0.05, None
        received = bytearray()
        try:
            self._socket.settimeout(WAITING * seconds)
            self._socket.sendall(request.encode() + b"\n")
            self._socket.settimeout(0.05)
            while not received.endswith(b"\n"):
                with contextlib.suppress(TimeoutError):
                    chunk = self._socket.recv(2**16)
                    if not chunk:
                        raise Lost(CRASH)
                    received += chunk
                if self._stop.is_set():
                    raise Stopped
                if len(received) > REPLY_LIMIT:
                    raise Lost(OUTPUT)
                if time.monotonic() > next_look:
                    used = self._look()
                    allowance = allowance or used + seconds
                    if used > allowance or time.monotonic() > deadline:
                        raise Lost(TIME)
                    next_look = time.monotonic() + 0.1
            return outcome_from(json.loads(received))
        except (OSError, ValueError, RecursionError):
            raise Lost(CRASH) from None

    def _look(self) -> float:
        """Hold all the worker's processes to the limits, and return their processor time."""
        seconds = memory = 0.0
        with contextlib.suppress(psutil.Error):
            first = psutil.Process(self._process.pid)
            family = [first, *first.children(recursive=True)]
            if len(family) > PROCESS_LIMIT:
                raise Lost(PROCESSES)
            for process in family:
                seconds += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
        if memory > self._limits.megabytes * MB:
            raise Lost(MEMORY)
        return seconds


def outcome_from(data: Any) -> Outcome:
    """Accept data from a worker only in the form of an outcome."""
    match data:
        case {"value": value}:
            return {"value": value} | ({"labels": data["labels"]} if "labels" in data else {})
        case {"error": str(kind), "detail": str(detail)}:
            return {"error": kind[:40], "detail": detail[:300]}
    raise Lost(CRASH)

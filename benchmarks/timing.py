"""How a benchmark measures, and the row that it reports."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


@dataclass(frozen=True)
class Row:
    """One line of the table, with the figures already formatted."""

    work: str
    ours: str
    against: str
    result: str
    target: str
    met: bool

    def __str__(self) -> str:
        cells = self.work, self.ours, self.against, self.result, self.target
        return f"| {' | '.join(cells)} | {'yes' if self.met else '**missed**'} |"


def timed(work: Callable[[], Result], clock=time.perf_counter) -> tuple[Result, float]:
    """The result and the time of one run, by default on the wall clock."""
    start = clock()
    return work(), clock() - start


def seconds(work: Callable[[], object], budget: float = 0.5) -> float:
    """The best processor time of as many runs as fit in the budget, with at least one."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 1000:
        times.append(timed(work, time.process_time)[1])
    return min(times)


def duration(value: float) -> str:
    """A time in seconds or milliseconds, to three digits."""
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def ratio(work: str, ours: float, peer: str, theirs: float, target: float = 2) -> Row:
    """Compare two times for the same work."""
    speed = theirs / ours
    shown = f"{speed:,.0f}x" if speed >= 10 else f"{speed:.{1 if speed >= 0.1 else 2}f}x"
    against = f"{peer}: {duration(theirs)}"
    return Row(work, duration(ours), against, shown, f"{target:,g}x", speed >= target)


def race(
    work: str,
    ours: Callable[[], Any],
    peer: str,
    theirs: Callable[[], Any],
    target: float = 2,
    **tolerances: float,
) -> Row:
    """Time two computations of the same numbers, having checked that they agree."""
    np.testing.assert_allclose(ours(), theirs(), **tolerances)
    return ratio(work, seconds(ours), peer, seconds(theirs), target)


def limit(work: str, value: float, most: float, unit: str) -> Row:
    """Compare a measurement with its ceiling."""
    return Row(work, f"{value:.3g} {unit}", "", "", f"under {most:g} {unit}", value < most)


def peak_megabytes(code: str) -> float:
    """The peak resident memory of a fresh Python process that runs the code, on Linux."""
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", f"{code}\n{report}"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return int(output.split()[-1]) / 1024

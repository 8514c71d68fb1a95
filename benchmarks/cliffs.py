"""Look for ordinary calls that are slow, on inputs that nobody has tuned for.

    python -m benchmarks.cliffs [seed] [part of a case's name]

Each case draws a size, a dimension, ties and a scale, and races the obvious alternative:
scikit-learn where it has the method, and otherwise SciPy or a plain loop.
"""

import secrets
import sys
import tracemalloc
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchmarks.cases import CASES, Draw
from benchmarks.timing import Row, duration, seconds

ROUNDS = 3  # each draws n from its own third of the range
FIXED_COST = 1e-3  # seconds; a call that takes less is no cliff, whatever its ratio
SMALL = 32  # megabytes; blocks of a fixed size can take this much


@dataclass(frozen=True)
class Race:
    work: str
    ours: float
    theirs: float
    megabytes: float
    #: The peak memory, over that for half as many points. It is 1 if the peak is small.
    growth: float

    @property
    def speed(self) -> float:
        return self.theirs / self.ours


def peak(work) -> float:
    """The most megabytes that Python and NumPy hold at once during the work."""
    tracemalloc.start()
    work()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / 1e6


def races(seed: int, only: str = "") -> Iterator[Race]:
    for name, (case, largest) in CASES.items():
        for turn in range(ROUNDS) if only in name else ():
            key = [seed, turn, zlib.crc32(name.encode())]
            share = (turn + np.random.default_rng(key).random()) / ROUNDS
            draw = Draw(int(30 * (largest / 30) ** share), key)
            with warnings.catch_warnings(action="ignore"):  # loose tolerances draw complaints
                ours, theirs = case(draw)
                # Twice, so that one pause of the process is not taken for a cliff.
                times = np.min(
                    [[seconds(ours, 0.01), seconds(theirs, 0.01)] for _ in range(2)], axis=0
                )
                most = peak(ours)
                half = peak(case(Draw(draw.n // 2, key))[0]) if most > SMALL else most
            yield Race(f"{name}, {draw}", *times, most, most / half)


def summary(found: list[Race], seed: int) -> Iterator[Row]:
    waited = [race for race in found if race.ours > FIXED_COST]
    worst = min(waited or found, key=lambda race: race.speed)
    work = f"{len(found)} random calls, seed {seed}"
    median = np.median([race.speed for race in found])
    yield Row(f"{work}: the median", "", "", f"{median:.1f}x", "2x", median >= 2)
    times = duration(worst.ours), duration(worst.theirs)
    yield Row(
        f"The worst: {worst.work}", *times, f"{worst.speed:.2f}x", "0.5x", worst.speed >= 0.5
    )
    # A kernel fit holds its n × n Gram matrix, as scikit-learn's KernelRidge does.
    linear = [race for race in found if "kernel" not in race.work] or found
    most = max(linear, key=lambda race: (race.growth, race.megabytes))
    cells = f"{most.megabytes:.0f} MB", "half as many points", f"{most.growth:.1f}x the memory"
    yield Row(f"Steepest memory: {most.work}", *cells, "about 2x", most.growth <= 2.5)


def rows() -> Iterator[Row]:
    seed = secrets.randbelow(10**6)
    print(f"The cliffs have the seed {seed}.", file=sys.stderr)
    yield from summary(list(races(seed)), seed)


if __name__ == "__main__":
    seed, found = int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(10**6), []
    print(f"Seed {seed}")
    for race in races(seed, *sys.argv[2:]):
        found.append(race)
        times = f"{duration(race.ours):>9} against {duration(race.theirs):>9}"
        print(f"{race.speed:7.2f}x {times} {race.megabytes:5.0f} MB  {race.work}", flush=True)
    print(*summary(found, seed), sep="\n")

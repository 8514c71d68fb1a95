"""Run the benchmarks, or those named, and print one Markdown table."""

import importlib
import sys

# `coverage` tests the error bars and times nothing, so it runs only when it is named.
USUAL = "cliffs fitting experiments risks explorers grading marking website"

print("| Work | lecturelib | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or USUAL.split():
    for row in importlib.import_module(f"benchmarks.{name}").rows():
        print(row, flush=True)

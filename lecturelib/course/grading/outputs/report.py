"""How the class did on each question. The page names nobody, and runs no script."""

import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lecturelib.course.answers.personal import fill, names_in
from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.outputs.markup import write_page
from lecturelib.course.grading.scoring.score import Score
from lecturelib.course.sets.problem_set import Exercise, ProblemSet


def write_report(path: Path, entries: Sequence[Entry], problems: ProblemSet) -> None:
    """Write the page. A team is one entry, so it counts once."""
    scores = [entry.result.scores for entry in entries if entry.result.scores]
    questions = [
        _question(e, [own[e.name] for own in scores if e.name in own])
        for e in problems.exercises
        if e.points
    ]
    write_page(path, "report.html", problems=problems, questions=questions, count=len(scores))


def _question(exercise: Exercise, scores: Sequence[Score]) -> dict[str, Any]:
    worth, points = exercise.points, sorted(s.points for s in scores if s.points is not None)
    short = [s for s in scores if s.points is not None and s.points < worth]
    blank = sum(s.points == 0 and (s.blank or s.verdict == "not attempted") for s in short)
    # What only one student gave is not common, and may show who they are.
    given = Counter(s.given for s in short if s.given and not s.misconception)
    is_personal = exercise.group.numbers or any(s.personal for s in scores)
    names = names_in(exercise.text) if is_personal else []
    return {
        "exercise": exercise,
        "statement": fill(exercise.text, {n: f"⟨{n.replace('_', '‐')}⟩" for n in names}),
        "personal": bool(names),
        "mean": statistics.fmean(points) / worth if points else None,
        "unmarked": len(scores) - len(points),
        "blank": blank,
        "scores": _histogram(points[blank:], worth),
        "mistakes": Counter(s.misconception for s in short if s.misconception).most_common(),
        "unforeseen": [(answer, n) for answer, n in given.most_common(5) if n > 1],
    }


def _histogram(points: Sequence[float], worth: float) -> list[tuple[str, int]]:
    """Count each score, from full to none. Many different partial scores go into quarters."""
    partial = [p for p in reversed(points) if 0 < p < worth]
    labels = [f"{p:g}" for p in partial]
    if len(set(labels)) > 7:
        lows = [worth * (4 * p // worth) / 4 for p in partial]
        labels = [f"{f'{p:g} to' if p else 'Above 0,'} under {p + worth / 4:g}" for p in lows]
    return [
        (f"{worth:g}", points.count(worth)),
        *Counter(labels).items(),
        ("0", points.count(0)),
    ]

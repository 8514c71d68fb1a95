"""The declaration of a coding question, from which all its cases are drawn."""

import inspect
import itertools
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lecturelib.course.answers.cases import Accept, Case, Cases, attempt
from lecturelib.course.answers.plain import ATOL, as_arrays, decode, encode, has_nan, show
from lecturelib.course.errors import CourseError

VISIBLE = 4
HIDDEN = 20
DRAWS = 500


@dataclass(frozen=True)
class Question:
    """A function to write, how to draw its inputs, and how it typically goes wrong.

    Parameters
    ----------
    reference
        The solution.
    inputs
        ``inputs(rng)`` returns one tuple of arguments, drawn with a NumPy generator.
    mistakes
        Wrong implementations, each with the message for a student whose answers match it.
        A pandas answer is compared by its labels, in any order, unless a mistake differs from
        the reference in its order alone.
    accept
        ``accept(answer, expected, *inputs)`` says whether an answer that differs from the
        reference's is right too. Lists of numbers reach it as arrays. Students can read it.
    examples, edge_cases
        Tuples of arguments that are always tried: the first visibly, the second hidden.
        Edge cases in a dictionary have names, which feedback gives when they fail.
    rtol, atol
        The tolerances for floats. Where the reference returns an integer, none applies. The
        default `atol` never allows more than 1% of a number that is not zero.

    Examples
    --------
    >>> question = Question(np.mean, lambda rng: (rng.random(5),), {np.median: "Not that."})
    >>> question.draw(secret=1).try_out(np.median).misconception
    'Not that.'
    """

    reference: Callable[..., Any]
    inputs: Callable[[np.random.Generator], tuple[Any, ...]]
    mistakes: Mapping[Callable[..., Any], str] = field(default_factory=dict)
    accept: Accept | None = None
    examples: Sequence[tuple[Any, ...]] = ()
    edge_cases: Sequence[tuple[Any, ...]] | Mapping[str, tuple[Any, ...]] = ()
    rtol: float = 1e-5
    atol: float = ATOL

    def draw(self, secret: int) -> Cases:
        """Draw the visible cases from a public seed, and the hidden ones from `secret`."""
        name = self.reference.__name__
        cases = Cases(
            name=name,
            parameters=list(inspect.signature(self.reference).parameters),
            visible=[],
            hidden=[],
            hidden_count=0,
            messages=list(self.mistakes.values()),
            rtol=self.rtol,
            atol=self.atol,
            accept=self.accept,
        )
        visible = self._visible(cases, zlib.crc32(name.encode()))
        for k in range(len(self.mistakes)):
            if all(cases.is_right(case.mistaken[k], case) for case in visible):
                cases = replace(cases, ordered=True)
        fresh = self._stream(secret, exclude=visible)
        edges = self.edge_cases
        if isinstance(edges, Mapping):
            cases, edges = replace(cases, edges=list(edges)), list(edges.values())
        hidden = [*map(self._case, edges), *itertools.islice(fresh, HIDDEN)]
        if len(hidden) < HIDDEN:
            raise CourseError(
                f"its generator must give at least {HIDDEN + len(visible)} different inputs, "
                "so that the hidden cases differ from the visible ones"
            )
        for constant in visible:
            if all(cases.is_right(constant.solved, case) for case in hidden):
                raise CourseError(
                    f"always answering {show(constant.expected)} would pass the hidden cases: "
                    "vary the inputs more, or tighten `accept`, `rtol` or `atol`"
                )
        return replace(cases, visible=visible, hidden=hidden, hidden_count=len(hidden))

    def _visible(self, cases: Cases, seed: int, labelled: bool = False) -> list[Case]:
        """Take a few cases, and more until any two implementations differ on one of them.

        Labels count only if the values alone do not tell two implementations apart.
        """
        names = [function.__name__ for function in (self.reference, *self.mistakes)]
        confused = set(itertools.combinations(range(len(names)), 2))
        chosen: list[Case] = []
        examples = [self._case(arguments) for arguments in self.examples]
        wanted = max(VISIBLE, len(examples))
        for case in itertools.chain(examples, self._stream(seed, exclude=examples)):
            outcomes = [case.solved, *case.mistaken]
            if not labelled:
                outcomes = [outcome | {"labels": None} for outcome in outcomes]
            told = {
                (i, j)
                for i, j in confused
                if not cases.is_alike(outcomes[i], outcomes[j], case)
            }
            if told or len(chosen) < wanted:
                chosen.append(case)
                confused -= told
            if len(chosen) >= wanted and not confused:
                break
        if confused and not labelled and any(case.labels for case in chosen):
            return self._visible(replace(cases, ordered=True), seed, labelled=True)
        if confused:
            i, j = min(confused)
            raise CourseError(
                f"no input tells `{names[j]}` from `{names[i]}`: change the generator, "
                "or add an input on which they differ to `examples`"
            )
        return chosen

    def _stream(self, seed: int, exclude: Sequence[Case]) -> Iterator[Case]:
        rng = np.random.default_rng(seed)
        seen = [case.inputs for case in exclude]
        for _ in range(DRAWS):
            case = self._case(self.inputs(rng))
            if case.inputs not in seen:
                seen.append(case.inputs)
                yield case

    def _case(self, arguments: object) -> Case:
        if not isinstance(arguments, tuple):
            raise CourseError("inputs must be a tuple of arguments: write `(x,)` for just one")
        inputs = encode(list(arguments))
        outcome = attempt(self.reference, inputs)
        expected = outcome.get("value")
        if expected is None or has_nan(expected):
            raise CourseError(f"the solution gives {outcome} on {show(arguments)}")
        if self.accept and not self.accept(
            as_arrays(expected), as_arrays(expected), *decode(inputs)
        ):
            raise CourseError(f"`accept` rejects the solution's answer on {show(arguments)}")
        mistaken = [attempt(wrong, inputs) for wrong in self.mistakes]
        return Case(inputs, expected, mistaken, outcome.get("labels"))

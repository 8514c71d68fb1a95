"""One version of a set as a page of HTML: the paper, or its solutions."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from markupsafe import Markup

from lecturelib.authoring.addresses import Addresses
from lecturelib.authoring.mathjax import mathjax_script
from lecturelib.course.answers import personal
from lecturelib.course.sets.handout import portable, posed
from lecturelib.course.sets.key import Key
from lecturelib.course.sets.markup import JINJA, markdown_parser, tex
from lecturelib.course.sets.problem_set import Cell, Exercise, ProblemSet, sources

_MARKDOWN = markdown_parser(tex, trusted=True)
_TEMPLATE = Path(__file__).with_name("paper.html")
_FITTING = Path(__file__).resolve().parents[3] / "sphinxext" / "static" / "formulas.js"
_FORMS = {"letter": "one letter", "letters": "all the right letters"}


@dataclass(frozen=True)
class Paper:
    """The paper with this `number`. `versions` says which numbers each exercise shows."""

    problems: ProblemSet
    key: Key
    number: int
    versions: dict[str, int]

    @classmethod
    def numbered(cls, problems: ProblemSet, key: Key, number: int) -> Self:
        """Give paper k the kth different statement of each exercise, while there are any.

        The answers play no part, so a corrected solution still fits the papers in print.
        """
        versions: dict[str, int] = {}
        for parts in problems.groups:
            text = "\n".join(part.text for part in parts)
            drawn = key.versions.get(parts[0].name)
            first: dict[tuple[str, ...], int] = {}
            shown = personal.columns(text, drawn).values() if drawn else []
            for index, values in enumerate(zip(*shown, strict=True)):
                first.setdefault(values, index)
            different = list(first.values()) or [0]
            versions |= {part.name: different[(number - 1) % len(different)] for part in parts}
        return cls(problems, key, number, versions)

    @property
    def version(self) -> str:
        """What tells it from the other papers, if they can differ."""
        return f"Version {self.number}" if self.key.versions else ""

    @property
    def code(self) -> str:
        """A name for its questions, which only the solutions to those questions share."""
        exercises = self.problems.exercises
        asked = [(self.key.question(e, self.versions[e.name]), e.points) for e in exercises]
        return hashlib.sha256(repr(asked).encode()).hexdigest()[:6]

    def html(self, solutions: bool) -> str:
        """The page. It is built afresh, so it holds only what is named here."""
        problems = self.problems
        needs_code = problems.solved_code != sources(problems.opening, "code")
        cells = [c for c in problems.opening if needs_code or c.cell_type == "markdown"]
        opening = "\n\n".join(map(_markdown, cells)).replace(f"# {problems.title}", "", 1)
        return JINJA.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
            paper=self,
            solutions=solutions,
            title=_render(f"# {problems.title}"),
            opening=_render(opening),
            exercises=[self._exercise(*each, solutions) for each in posed(problems)],
            mathjax=mathjax_script("tex-chtml-full.js").as_uri(),
            fitting=_FITTING.as_uri(),
        )

    def _exercise(
        self, exercise: Exercise, stem: list[Cell], own: list[Cell], solutions: bool
    ) -> dict[str, object]:
        version = self.versions[exercise.name]

        def filled(cells: list[Cell]) -> Markup:
            for cell in cells:
                if cell.cell_type == "markdown":
                    cell.source = self.key.fill(cell.source, exercise, version)
            return _render("\n\n".join(map(_markdown, cells)))

        # A part may open a page, far from its exercise's heading.
        own[0].source = re.sub(r"\A### Part \w", f"### Part {exercise.number}", own[0].source)
        posing = {"stem": filled(stem), "text": filled(own), "label": exercise.label}
        if solutions:
            return posing | {"solution": _render(self.key.solution(exercise, version))}
        code, experiment = exercise.code, exercise.experiment
        stub = code.stub if code else experiment[1] if experiment else ""
        target = self.key.targets.get(exercise.name)
        return posing | {
            "stub": re.sub(r"\n *raise NotImplementedError\(\)", "", stub),
            "lines": 0 if target and target.options else _lines(exercise),
            "form": target and _FORMS.get(target.kind, target.form),
            "hint": _render(exercise.hint),
        }


def _lines(exercise: Exercise) -> int:
    """The room for an answer. Points have no fixed scale, so the solution is the guide."""
    symbols = len(re.sub(r"\\[A-Za-z]+|@\w+", "x", exercise.solution))
    written = round(symbols / 45) + exercise.solution.count("$$") // 2
    typed = exercise.solved.count("\n")
    return min(max(typed + (2 if exercise.code else written), 4), 22)


def _markdown(cell: Cell) -> str:
    """A cell as Markdown that holds its own pictures."""
    if cell.cell_type == "code":
        return f"````python\n{cell.source}\n````"
    text: str = cell.source
    for name, formats in sorted(cell.get("attachments", {}).items(), reverse=True):
        kind, content = next(iter(formats.items()))
        address = f"data:{kind};base64,{''.join(content.split())}"
        text = text.replace(f"attachment:{name}", address)
    return text


def _render(text: str) -> Markup:
    return Markup(_MARKDOWN.render(portable(text, Addresses())))

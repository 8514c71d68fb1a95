"""Refuse a set in which a cell that students get may be meant as a solution or a note.

These rules apply on the way to a handout, and never to reading: a set that was once released
must stay fit for grading.
"""

import re

from lecturelib.course.errors import CourseError
from lecturelib.course.sets.key import Key
from lecturelib.course.sets.problem_set import AFTER_NOTES, Cell, Exercise, ProblemSet, sources

_STAFF = "(?:teach(?:er|ing)|instructor|lecturer|tutor|assistant|TA|(?:grad|mark)(?:er|ing))"
_WORDS = rf"""(?:(?:model|sample|worked|suggested|reference|correct|right|expected|official
    |final|full|short|alternative|another|possible|example|my|our|{_STAFF}['’]?s?)[ ])?
    (?:solutions?|sol'?n?|answers?|ans|(?:muster)?lösung(?:en)?|antwort|soluci[oó]n|soluzione
    |solução|corrigé|réponse|respuesta|oplossing)(?:[ ](?:sketch|outline|idea|key|notes?))?
    |sketch[ ]of[ ](?:the[ ]|a[ ])?(?:solution|proof)|proof(?:[ ]sketch)?|rubric
    |(?:mark|marking|grading)[ ](?:scheme|guide|key|rubric|criteria)
    |(?:{_STAFF}['’]?s?['’]?|private|internal|staff)[ -](?:notes?|only|comments?|remarks?)
    |(?:notes?[ ](?:to|for)|for)[ ](?:the[ ])?(?:{_STAFF}s?|staff|self)(?:[ ]only)?"""
# What may come between such words and the end of their label: "1", "(sketch)", "to part a".
_WHICH = r"""(?:[ ](?:(?:to|of|for)[ ])?(?:the[ ])?(?:exercise|part|question|drill|problem))?
    (?:[ ](?:(?:to|of|for)[ ])?(?:\d+[a-z]?|[a-z]\b))?(?:[ ]?(?:to[ ])?\([^)\n]*\))?"""
_LABEL = rf"(?:{_WORDS}){_WHICH}[ ]*(?:[.:!=*_<}}\]—–]|-[ ]|$)"
_IN_TEXT = re.compile(
    rf"""(?:^(?:[^\w\n<]|_|<[^>\n]*>|\{{[\w:]+\}}|\\\w+\{{|\w[.)])*?|[.?!][ ]+[(*_]*){_LABEL}
    |(?:\*\*|__|<b>|<strong>|\()(?:{_WORDS}){_WHICH}[*_]*:
    |^\W*the[ ](?:correct[ ])?(?:answer|solution)[ ]is[ $*]+(?:-?\d|\\.?frac|(?-i:[A-Z])\b)
    |^[-*][ ].*(?:\((?:correct|right)\)|[✓✔✅]|\[x\])|(?-i:\b(?:TODO|FIXME)\b)
    |do[ ]not[ ](?:hand[ ]out|release)|<!--|^\[.*\]:[ ]*(?:\#|<>)[ ]|^%[ ]|display:[ ]*none""",
    re.I | re.M | re.X,
)
_IN_CODE = re.compile(
    rf"(?:\#[^\w\n]*|^[ ]*[\"']{{3}})(?:(?:begin|start)[ _])?(?:{_LABEL})", re.I | re.M | re.X
)
_TAGS = re.compile(
    r"solution|answer|note|teach|instructor|private|hidden|(remove|hide).cell", re.I
)
_NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")


def refuse_leaks(problems: ProblemSet, key: Key) -> None:
    """Raise an error that names the first doubtful cell."""
    doubts = [("the opening", _in_cell(cell)) for cell in problems.opening]
    for e in problems.exercises:
        found = [*map(_in_cell, [*e.group.stem, *e.statement]), _label(_IN_TEXT, e.hint)]
        stub = e.code.stub + "\n" + e.code.rule if e.code else (e.experiment or ("", ""))[1]
        found += [_label(_IN_CODE, stub), _copied(e, problems), _given_away(e, key)]
        doubts += [(f"“{e.title}”", doubt) for doubt in found]
    for place, doubt in doubts:
        if doubt:
            raise CourseError(f"{problems.name}, {place}: students would see {doubt}")
    for name in problems.data:
        if name.lower().endswith((".ipynb", ".py")):
            raise CourseError(f"{problems.name} reads {name}, but code never goes out as data")


def _label(pattern: re.Pattern[str], text: str) -> str:
    if not (found := pattern.search(text)):
        return ""
    return (
        f"“{found[0].strip()[:60]}”, which looks like a solution or a note. Move it into the "
        "cell that starts with **Solution.** or **Teaching notes.**, or word it differently"
    )


def _in_cell(cell: Cell) -> str:
    metadata, start = cell.metadata, f"the cell “{' '.join(cell.source.split())[:40]}”"
    roles = [role for role, is_set in metadata.get("nbgrader", {}).items() if is_set is True]
    marks = [*metadata.get("tags", []), *roles, metadata.get("slideshow", {}).get("slide_type")]
    if mark := next(filter(_TAGS.search, map(str, marks)), None):
        return f"{start}, which is marked “{mark}”. Delete the cell, or that mark"
    if cell.cell_type == "raw":
        return f"{start}, which is a raw cell. Delete it, or make it Markdown"
    if metadata.get(AFTER_NOTES):
        return f"{start}, which follows teaching notes. Join it to them, or put it before them"
    return _label(_IN_CODE if cell.cell_type == "code" else _IN_TEXT, cell.source)


def _copied(exercise: Exercise, problems: ProblemSet) -> str:
    given, code = "\n".join(problems.given_code), exercise.code
    if code and re.search(rf"^def {code.function}\(", given, re.M):
        return f"another cell that defines `{code.function}`. Delete it"
    if len(exercise.solution) > 40 and exercise.solution in exercise.text + exercise.hint:
        return "a copy of the solution. Delete it"
    return ""


def _given_away(exercise: Exercise, key: Key) -> str:
    """Whether the code that students get holds a number or a choice, or works towards it."""
    if not exercise.short:
        return ""
    target, (names, printed) = key.targets[exercise.name], key.given[exercise.name]
    own = "\n".join(sources([*exercise.group.stem, *exercise.statement], "code"))
    advice = "Move that code into the cell of the `question`, which stays hidden"

    def is_answer(value: object) -> bool:
        read = target.read(value)
        return read is not None and all(target.agree(read, row[0]) for row in target.answers)

    for name, value in names.items():
        is_used = re.search(rf"(?<![\w.]){name}\b", re.sub(r"\".*?\"|#.*", "", exercise.short))
        is_own = re.search(rf"^(def {name}\(|([\w, ]+, *)?{name}\b[\w, :]*=)", own, re.M)
        is_named = re.search(rf"`{name}\b", exercise.text)
        by_chance = is_named and isinstance(value, int)
        if (is_used or (is_own and not by_chance)) and is_answer(value):
            return f"the answer, as the value of `{name}`. {advice}"
        if is_own and is_used and not is_named and not isinstance(value, list):
            return f"`{name}`, which gives the answer. {advice}, or name `{name}` in the text"
    numbers = _NUMBER.findall(printed)
    if len(numbers) <= 3 and any(map(is_answer, [*map(float, numbers), printed.strip()])):
        return f"the answer, in the output of a cell. {advice}"
    return ""

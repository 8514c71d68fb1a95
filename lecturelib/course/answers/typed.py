"""Find what a student typed after ``name =``, even in a cell that Python cannot read."""

import ast
import contextlib
import functools
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

_LONGEST = 100_000
_LOCK = threading.Lock()  # the parser of Python 3.11 is not safe in threads
warnings.filterwarnings("ignore", module="<typed>")


@dataclass(frozen=True)
class Typed:
    """The text that one line gives to a name, and the index of its cell.

    It is `computed` if its value depends on other code. It is `misread` if Python gives it no
    value, or not the one that a person reads: ``37.5%``, ``2^10`` or ``"A" and "C"``.
    """

    text: str
    computed: bool = False
    misread: bool = False
    cell: int = 0

    @property
    def blank(self) -> bool:
        """Whether it gives no answer at all."""
        return self.text in ("", "None", '""', "''")


def parse(source: str) -> ast.Module | None:
    """The syntax tree of a student's text, or None if it is not Python."""
    try:
        with _LOCK:
            return ast.parse(source, "<typed>") if len(source) <= _LONGEST else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def literal(text: str) -> str:
    """A typed constant as `str` writes it. Any other text only loses its quotes.

    >>> literal('"o\\'neil"'), literal("12, 13"), literal("“s1”")
    ("o'neil", '(12, 13)', 's1')
    """
    match parse(text):
        case ast.Module([ast.Expr(value)]):
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                return str(ast.literal_eval(value))
    return text.strip("\"'“”‘’")


def typed_lines(name: str, cells: Sequence[str]) -> list[Typed]:
    """Every line of the cells that sets `name`, in order.

    >>> lines = typed_lines("x", ["e = 2\\nx = 3 * e", "x = 0,05  # five percent"])
    >>> [(line.text, line.computed, line.misread) for line in lines]
    [('3 * e', True, False), ('0,05', False, True)]
    """

    def setting(name: str) -> Iterator[Typed]:
        for index, cell in enumerate(cells):
            for line in _assignments(cell).get(name, ()) if name in cell else ():
                yield replace(line, cell=index)

    @functools.cache
    def is_set(word: str) -> bool:
        return any(setting(word))

    def uses_names(text: str) -> bool:
        unquoted = re.sub(r"""(?<![fF])("[^"]*"|'[^']*')""", "", text[:500])
        return any(map(is_set, re.findall(r"(?<![\w.])[^\W\d]\w*", unquoted)))

    return [replace(t, computed=t.computed or uses_names(t.text)) for t in setting(name)]


@functools.lru_cache(maxsize=1024)  # most cells are the same in every notebook
def _assignments(cell: str) -> dict[str, list[Typed]]:
    found: dict[str, list[Typed]] = {}
    tree = parse(cell)
    for name, typed in _in_tree(tree, cell) if tree else _line_by_line(cell):
        found.setdefault(name, []).append(typed)
    return found


def _in_tree(tree: ast.Module, source: str) -> Iterator[tuple[str, Typed]]:
    lines = source.encode(errors="replace").splitlines(keepends=True)

    def text_of(node: ast.expr | ast.stmt) -> str:
        own = lines[node.lineno - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        return b"".join(own)[node.col_offset :].decode(errors="replace")

    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                yield name, Typed(text_of(value), misread=any(map(_misleads, ast.walk(value))))
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield name, Typed(name, computed=True)
            case _:
                whole = Typed(text_of(statement), computed=True)
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        yield node.id, whole


def _misleads(node: ast.AST) -> bool:
    if isinstance(node, ast.BoolOp):
        return {type(part) for part in node.values} in ({ast.Constant}, {ast.Name})
    return isinstance(node, ast.BitXor)


def _line_by_line(cell: str) -> Iterator[tuple[str, Typed]]:
    in_block = False
    for line in cell.split("\n"):
        code = line.partition("#")[0].strip()
        in_block = (in_block and not line[:1].strip()) or code.endswith(":")
        if tree := parse(line.strip()):
            found = list(_in_tree(tree, line.strip()))
        else:
            name, *rest = re.split("[=≈＝]", code, maxsplit=1)
            # A bracket that stays open may close on a later line, so that it is Python.
            is_open = code.count("(") + code.count("[") > code.count(")") + code.count("]")
            found = [(name.strip(), Typed(t.strip(), is_open, not is_open)) for t in rest]
        for name, typed in found:
            yield name, replace(typed, computed=typed.computed or in_block)

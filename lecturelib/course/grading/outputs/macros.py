"""Expand the TeX macros that a student defines, so that they and the marker see one formula."""

import contextlib
import re
from collections import deque
from collections.abc import Sequence

FORMULA_TOKENS, AUTHOR_TOKENS = 5_000, 200_000
"""How much macros may add to one formula, and to all of them. They can expand without end."""

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|#\d|.", re.S)
_DEFINER = re.compile(r"\\([gex]?def|let|(new|renew|provide)command|DeclareMathOperator)\b")
_KATEX = r"""bm=\boldsymbol bold=\mathbf R=\mathbb{R} N=\mathbb{N} Z=\mathbb{Z} Reals=\mathbb{R}
argmin=\operatorname*{arg\,min} argmax=\operatorname*{arg\,max} lang=\langle rang=\rangle
empty=\emptyset infin=\infty isin=\in rarr=\rightarrow larr=\leftarrow Rarr=\Rightarrow
Larr=\Leftarrow sub=\subset sube=\subseteq exist=\exists plusmn=\pm llbracket=[\![
rrbracket=]\!]"""  # These need no definition in JupyterLab with MyST.
_BUILT_IN = {f"\\{k}": (0, _TOKEN.findall(v)) for k, v in re.findall(r"(\w+)=(\S+)", _KATEX)}


class Macros:
    """One author's macros. Each starts as the first of the `texts` to define it has it."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self._known, self._room = dict(_BUILT_IN), AUTHOR_TOKENS
        self._defaults: dict[str, list[str] | None] = {}
        for text in filter(_DEFINER.search, reversed(texts)):
            rest = deque(_TOKEN.findall(text))
            while rest:
                if _DEFINER.match(token := rest.popleft()):
                    with contextlib.suppress(ValueError, IndexError):
                        self._define(token, rest)

    def expand(self, formula: str) -> str:
        """The formula without macros, or as it is if that cannot be done."""
        rest, done, floor = deque(_TOKEN.findall(formula)), [""], self._room - FORMULA_TOKENS
        with contextlib.suppress(ValueError, IndexError):
            while rest:
                if (token := rest.popleft()) in self._known:
                    self._call(token, rest, max(floor, 0))
                elif _DEFINER.match(token):
                    self._define(token, rest)
                else:  # a letter must not lengthen the name of the command before it
                    done.append(" " * (token.isalpha() and done[-1][1:].isalpha()))
                    done.append(token)
            return "".join(done)
        return formula

    def _call(self, name: str, rest: deque[str], floor: int) -> None:
        (count, body), default = self._known[name], self._defaults.get(name)
        first = [] if default is None else [_optional(rest) or default]
        arguments = first + [_argument(rest) for _ in range(count - len(first))]
        values = {f"#{n}": argument for n, argument in enumerate(arguments, 1)}
        for token in reversed(body):
            rest.extendleft(reversed(value := values.get(token, [token])))
            self._room -= len(value) + 1
            if self._room < floor:
                raise ValueError("the expansion is too long")

    def _define(self, command: str, rest: deque[str]) -> None:
        star = "*" * _skip(rest, "*")
        name, count = "".join(_argument(rest)).strip(), int("".join(_optional(rest) or "0"))
        default = _optional(rest)
        while _skip(rest, f"#{count + 1}"):
            count += 1
        _skip(rest, "=")
        if not name.startswith("\\") or (command.endswith("def") and rest[0] != "{"):
            raise ValueError("not a definition with plain arguments")
        body = _argument(rest)
        if command == r"\DeclareMathOperator":
            body = [r"\operatorname", *star, "{", *body, "}"]
        self._known[name], self._defaults[name] = (count, body), default


def _skip(rest: deque[str], token: str) -> bool:
    """Take this token if it comes next."""
    while rest and rest[0].isspace():
        rest.popleft()
    return bool(rest and rest[0] == token and rest.popleft())


def _until(rest: deque[str], closing: str) -> list[str]:
    tokens, depth = [], 0
    while (token := rest.popleft()) != closing or depth:
        depth += (token == "{") - (token == "}")
        tokens.append(token)
    return tokens


def _argument(rest: deque[str]) -> list[str]:
    return _until(rest, "}") if _skip(rest, "{") else [rest.popleft()]


def _optional(rest: deque[str]) -> list[str] | None:
    return _until(rest, "]") if _skip(rest, "[") else None

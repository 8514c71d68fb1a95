"""Read a number or a choice as a marker does at a glance. What has two meanings is not read.

The self-check and the grader share this reader. It runs none of the text that it is given.
"""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from lecturelib.course.answers.typed import parse

_LONGEST = 200
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SIGNS = str.maketrans("−–×·⋅÷\N{NO-BREAK SPACE}", "--***/ ", "\"'`´“”„‘’«»$")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}((?:,\d{3})+)(?![\d,])(\.\d)?")
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e, "inf": math.inf}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log2", "log10", "ceil", "floor")},
    **dict.fromkeys(("log", "ln"), lambda x: math.log(x)),
    "abs": abs,
    "factorial": lambda n: math.factorial(_small(n)),
    "comb": lambda n, k: math.comb(_small(n), k),
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda a, b: a**b if abs(a) < 2**64 and abs(b) <= 2000 else math.pow(a, b),
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def read_letters(text: str, options: str) -> str | None:
    """The options that a text names, in alphabetical order.

    >>> read_letters('"c" and "a"', "ABC"), read_letters('"B" or "C"', "ABC")
    ('AC', None)
    """
    filler = r"\b(AND|OPTIONS?)\b|[\s,;.&+()\[\]{}]"
    letters = set(re.sub(filler, "", _tidy(text).upper()))
    return "".join(sorted(letters)) if letters and letters <= set(options) else None


def read_number(text: str, whole: bool = False) -> float | None:
    """The value of a number or a formula. 1,500 has two meanings, unless it must be `whole`.

    >>> [read_number(text) for text in ("3/8", "0,375", "≈ 37.5%", "sqrt(9/64)", "1,500")]
    [0.375, 0.375, 0.375, 0.375, None]
    """
    if len(text) > _LONGEST:
        return None
    sides = re.split("[=≈]", _tidy(text).lstrip("=≈~ ").rstrip(".; "))
    try:
        first, *others = (_value(_as_python(side.strip(), whole)) for side in sides)
        # In 1/3 = 0.333 the formula counts, if the other side is its value.
        agree = all(math.isclose(first, other, rel_tol=5e-3) for other in others)
    except (ValueError, TypeError, LookupError, ArithmeticError):
        return None
    return first if agree and type(first) in (int, float) and first == first else None


def _tidy(text: str) -> str:
    return text.translate(_FULL_WIDTH).translate(_SIGNS).strip()


def _as_python(text: str, whole: bool) -> ast.expr:
    def ungrouped(found: re.Match[str]) -> str:
        if not (whole or found[2] or len(found[1]) > 4):
            raise ValueError("the comma may be a decimal point")
        return found[0].replace(",", "")

    if not re.search(r"\w\(|\[", text):  # there, a comma may separate two numbers
        text = re.sub(r"(?<=\d),(?=\d)", ".", _THOUSANDS.sub(ungrouped, text))
    text = re.sub(r"^([-+]?[\d.]+) *%$", r"\1e-2", text)
    text = re.sub(r"√ *([\d.]+)", r"sqrt(\1)", text).replace("√", "sqrt")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda power: f"^({power[0].translate(_RAISED)})", text)
    match parse(text.replace("^", "**")):
        case ast.Module([ast.Expr(expression)]):
            return expression
    raise ValueError("not a formula")


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right):
            value = _OPERATORS[type(sign)](_value(left), _value(right))
            float(value)  # refuses what is complex, or too large to print
            return value
        case ast.Call(function, arguments, []):
            return _FUNCTIONS[_name(function)](*map(_value, arguments))
    return _CONSTANTS[_name(node)]


def _name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("math" | "np" | "numpy"), name):
            return name
    raise ValueError("not a name")


def _small(n: int) -> int:
    if n > 1000:
        raise OverflowError
    return n

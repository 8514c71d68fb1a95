"""Markdown and notebook cells as HTML. Whatever a student wrote stays text."""

import functools
import html
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from jinja2 import PackageLoader
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from lecturelib.course.grading.scoring.notebook import SubmittedCell
from lecturelib.course.sets.markup import JINJA, markdown_parser

ANSWER_CHARACTERS = 50_000
FORMULA_CHARACTERS = 3_000
TEMPLATES = JINJA.overlay(loader=PackageLoader("lecturelib.course.grading.outputs"))

_PASTED = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")
_IMG = re.compile(
    r"""<img\b[^<>]{0,300}?\bsrc=["']?([^"'<>]{1,500}?)["'\s][^<>]{0,300}>""", re.I
)


@functools.lru_cache(maxsize=4096)
def mathml(formula: str, display: bool) -> str:
    """A formula that a browser sets with no script, or its source if it cannot be converted."""
    source = f"<code>{html.escape(formula)}</code>"
    # A few definitions can expand without end.
    if len(formula) > FORMULA_CHARACTERS or re.search(r"\\(g?def|(re)?new[ce]|Decl)", formula):
        return source
    formula = re.sub(r"\\(begin|end)\{(aligned|gather\*?|gathered)\}", r"\\\1{align*}", formula)
    formula = re.sub(r"\\[bB]igg?[lr]?(?=\\[{}])", "", formula)  # it would print the backslash
    formula = re.sub(r"\\(begin|end)\{equation\*?\}", "", formula)
    try:
        tree = convert_to_element(formula, display="block" if display else "inline")
    except Exception:  # the converter has no one kind of error for bad input
        return source
    for element in tree.iter():
        element.text = element.text and html.unescape(element.text)
        element.attrib = {k: v for k, v in element.items() if k not in ("href", "style")}
    return tostring(tree, encoding="unicode")


class Markdown:
    """Renders untrusted text, with `formula` to write its mathematics."""

    def __init__(self, formula: Callable[[str, bool], str]) -> None:
        self._parser = markdown_parser(formula)
        self._parser.add_render_rule("image", _image)
        self.text = functools.lru_cache(maxsize=256)(self._text)

    def cells(
        self,
        cells: Sequence[SubmittedCell],
        embedded: Callable[[str], str] = str,
        linked: Callable[[str], str] = lambda name: "",
    ) -> Markup:
        """Render what a student wrote, with its pictures and printed output.

        `embedded` gives the address of a picture from its ``data:`` URL, and `linked` that of
        one beside the notebook from its name.
        """
        parts, room = [], ANSWER_CHARACTERS
        for cell in cells:
            pictures, source = list(cell.pictures), cell.source
            if not cell.is_code:
                pictures += _PASTED.findall(source)
                source = _IMG.sub(r"![](<\1>)", _PASTED.sub("attachment:", source))
            text, room = source[: max(room, 0)], room - len(source)
            parts.append(
                f"<pre>{html.escape(text)}</pre>"
                if cell.is_code
                else self._parser.render(text, {"linked": linked})
            )
            if cell.printed.strip():
                parts.append(f'<pre class="printed">{html.escape(cell.printed)}</pre>')
            parts += [picture(embedded(url)) for url in pictures]
        if room < 0:
            parts.append('<p class="waiting">This is only the start: the rest is too long.</p>')
        return Markup("\n".join(parts))

    def _text(self, text: str) -> Markup:
        return Markup(self._parser.render(text))


def picture(address: str) -> str:
    """An element that shows a picture, and runs nothing that is in it."""
    return f'<img alt="Submitted picture" src="{html.escape(address)}">'


def _image(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    target = unquote(tokens[index].attrs["src"])
    if target.startswith("attachment:"):  # it follows the cell
        return ""
    if "linked" in env and (address := env["linked"](target)):
        return picture(address)
    return f'<span class="waiting">[a link to the picture {html.escape(target)}]</span>'

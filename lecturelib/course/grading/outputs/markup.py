"""Markdown and notebook cells as HTML. Whatever a student wrote stays text."""

import contextlib
import functools
import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

from jinja2 import PackageLoader
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from lecturelib.course.grading.files import replacing
from lecturelib.course.grading.outputs.macros import Macros
from lecturelib.course.grading.scoring.notebook import SubmittedCell
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.sets.markup import JINJA, markdown_parser

ANSWER_CHARACTERS = 50_000
FORMULA_CHARACTERS = 3_000
TEMPLATES = JINJA.overlay(loader=PackageLoader("lecturelib.course.grading.outputs"))
TEMPLATES.filters["with_code"] = lambda text: Markup(
    re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text))
)

_PASTED = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")
_TAG = re.compile(r"&lt;(su[bp]|[biu]|em|strong)&gt;(.{0,500}?)&lt;/\1&gt;")
_IMG = re.compile(
    r"""<img\b[^<>]{0,300}?\bsrc=["']?([^"'<>]{1,500}?)["'\s][^<>]{0,300}>""", re.I
)


@functools.lru_cache(maxsize=4096)
def mathml(formula: str, display: bool) -> str:
    """A formula that a browser sets with no script, or its source if it cannot be converted."""
    source = f"<code>{html.escape(formula)}</code>" if formula.strip() else ""
    # The converter sets no bound on a definition that `Macros` has left.
    if len(formula) > FORMULA_CHARACTERS or re.search(r"\\(g?def|(re)?new[ce]|Decl)", formula):
        return source
    formula = re.sub(r"\\(begin|end)\{(aligned|gather\*?|gathered)\}", r"\\\1{align*}", formula)
    formula = re.sub(r"\\[bB]igg?[lr]?(?=\\[{}])", "", formula)  # it would print the backslash
    formula = re.sub(r"\\(begin|end)\{equation\*?\}|\\label\{[^{}]*\}", "", formula)
    formula = re.sub(r"(\\operatorname\*?\{\w+)\\[, ]", r"\1", formula)  # it takes one word
    try:
        tree = convert_to_element(formula, display="block" if display else "inline")
    except Exception:  # the converter has no one kind of error for bad input
        return source
    for element in tree.iter():
        text, font = html.unescape(element.text or ""), element.get("mathvariant", "normal")
        element.text = text if font == "normal" else "".join(_styled(c, font) for c in text)
        element.attrib = {k: v for k, v in element.items() if k not in ("href", "style")}
    return tostring(tree, encoding="unicode")


def _styled(letter: str, font: str) -> str:
    """Unicode's own character for a letter in a font, since Chromium ignores `mathvariant`."""
    name = re.sub("(LATIN|GREEK|LETTER|LUNATE) ", "", unicodedata.name(letter, ""))
    font = font.replace("bold-", "bold ").replace("-italic", " italic")
    for prefix in f"mathematical {font}", font.replace("fraktur", "black-letter"):
        with contextlib.suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return letter


def macros_of(work: Result) -> Macros:
    """What a student defined anywhere in their text."""
    cells = [*work.elsewhere, *(c for answer in work.answers.values() for c in answer.cells)]
    return Macros([c.source[:ANSWER_CHARACTERS] for c in cells if not (c.is_code or c.is_raw)])


class Markdown:
    """Renders untrusted text, with `formula` to write its mathematics."""

    def __init__(self, formula: Callable[[str, bool], str]) -> None:
        self._parser = markdown_parser(formula)
        self._parser.add_render_rule("image", _image)
        self._parser.add_render_rule("text", _text)
        self.text = functools.lru_cache(4096)(lambda text: self._render(text, Macros()))

    def cells(
        self,
        cells: Sequence[SubmittedCell],
        macros: Macros,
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
            if is_markdown := not (cell.is_code or cell.is_raw):
                pictures += _PASTED.findall(source)
                source = _IMG.sub(r"![](<\1>)", _PASTED.sub("attachment:", source))
            text, room = source[: max(room, 0)], room - len(source)
            plain = f"<pre>{html.escape(text)}</pre>"
            parts.append(self._render(text, macros, linked=linked) if is_markdown else plain)
            if cell.printed.strip():
                parts.append(f'<pre class="printed">{html.escape(cell.printed)}</pre>')
            parts += [picture(embedded(url)) for url in pictures]
        if room < 0:
            parts.append('<p class="waiting">This is only the start: the rest is too long.</p>')
        return Markup("\n".join(parts))

    def _render(self, text: str, macros: Macros, **env: Any) -> Markup:
        blocks = self._parser.parse(text, env)
        for token in (token for block in blocks for token in block.children or [block]):
            if "math" in token.type and "\\" in token.content:
                token.content = macros.expand(token.content)
        return Markup(self._parser.renderer.render(blocks, self._parser.options, env))


def write_page(path: Path, template: str, **values: Any) -> None:
    """Write a page piece by piece. Unless it is given a `markdown`, it needs no script."""
    with replacing(path) as stream:
        stream.writelines(TEMPLATES.get_template(template).generate(_PLAIN | values))


def picture(address: str) -> str:
    """An element that shows a picture, and runs nothing that is in it."""
    return f'<img alt="Submitted picture" src="{html.escape(address)}">'


def _text(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """Text, with the few tags that only style it. They must be closed, and bare."""
    text = html.escape(tokens[index].content, quote=False)
    return _TAG.sub(r"<\1>\2</\1>", re.sub("&lt;/?br ?/?&gt;", "<br>", text, flags=re.I))


def _image(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    target = unquote(tokens[index].attrs["src"])
    if target.startswith("attachment:"):  # it follows the cell
        return ""
    if "linked" in env and (address := env["linked"](target)):
        return picture(address)
    return f'<span class="waiting">[a link to the picture {html.escape(target)}]</span>'


_PLAIN = {"markdown": Markdown(mathml)}

"""The API reference: every public name, under the name by which the book calls it."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import lecturelib
import lecturelib.figures

_LITERAL_OR_BAR = re.compile(r"(``.*?``|`.*?`|\\.)|\|")

# A dotted name that starts with ll or fg, as Pygments marks it up.
_DOTTED = re.compile(
    r'(?<!\.</span>)<span class="n">(ll|fg)</span>'
    r'(?:<span class="o">\.</span><span class="n">\w+</span>)+'
)
# An earlier copy of the book lists the library by modules that it no longer has.
_EARLIER = {
    "learning": "classes",
    "fitting": "learners _support",
    "batches": "_support.batches",
    "failures": "_support.errors",
    "combinatorics": "theory.counting theory.dimension theory.complexity",
}
_ALIASES = {"ll": "lecturelib", "fg": "lecturelib.figures"}


def setup(app: Sphinx) -> None:
    app.add_directive("public-names", PublicNames)
    app.connect("autodoc-process-docstring", _escape_bars)
    app.connect("html-page-context", _link_code)


def public_names() -> Iterator[tuple[str, Any]]:
    """The functions and classes reached as `lecturelib.NAME`, with NAME perhaps dotted."""
    for prefix, package in ("", lecturelib), ("figures.", lecturelib.figures):
        members = [(prefix + name, getattr(package, name)) for name in package.__all__]
        yield from sorted((m for m in members if callable(m[1])), key=lambda m: m[1].__module__)


class PublicNames(SphinxDirective):
    """Document the public names of the given submodules, unless the page has them already."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        homes = " ".join(_EARLIER.get(home, home) for home in self.arguments[0].split())
        listed = self.env.temp_data.setdefault("public_names", set())
        chosen = {
            name: value
            for home in homes.split()
            for name, value in public_names()
            if f"{value.__module__}.".startswith(f"lecturelib.{home}.") and name not in listed
        }
        listed.update(chosen)
        lines = [".. currentmodule:: lecturelib", ""]
        lines += [", ".join(f":py:obj:`{name}`" for name in chosen), ""]
        for name, value in chosen.items():
            if inspect.isclass(value):
                lines += [f".. autoclass:: lecturelib::{name}", "   :members:", ""]
                lines += [f"   {line}" for line in _inherited(value)]
            else:
                lines += [f".. autofunction:: lecturelib::{name}", ""]
        return self.parse_text_to_nodes("\n".join(lines))


def _inherited(cls: type) -> list[str]:
    """Link to each method that a public base describes, and describe those of private bases."""
    public = {value: name for name, value in public_names() if inspect.isclass(value)}
    owners = {
        name: base
        for base in reversed(cls.__mro__)
        if base.__module__.startswith("lecturelib")
        for name, member in vars(base).items()
        if (inspect.isroutine(member) or isinstance(member, property))
        and member.__doc__
        and not name.startswith("_")
    }
    links, entries = [], []
    for name, base in sorted(owners.items()):
        if base in public and base is not cls:
            links.append(f":py:obj:`~lecturelib.{public[base]}.{name}`")
        elif base is not cls:
            kind = "method" if callable(getattr(cls, name)) else "attribute"
            entries += [f".. auto{kind}:: {name}", ""]
    return [f"**Inherited:** {', '.join(links)}.", ""] * bool(links) + entries


def _link_code(app: Sphinx, page: str, _: str, context: dict[str, Any], __: Any) -> None:
    """Link the library's names in code to their entries."""
    entries = app.env.domaindata["py"]["objects"]

    def link(match: re.Match[str]) -> str:
        names = [_ALIASES[match[1]], *re.findall(r">(\w+)<", match[0])[1:]]
        # A method that has no entry of its own leads to its class.
        for length in range(len(names), 1, -1):
            if entry := entries.get(".".join(names[:length])):
                address = app.builder.get_relative_uri(page, entry.docname)
                # Code is full of such links, which must not lengthen the way by keyboard.
                return (
                    f'<a class="ll-api" href="{address}#{entry.node_id}" tabindex="-1">'
                    f"{match[0]}</a>"
                )
        return match[0]

    if "body" in context:
        context["body"] = _DOTTED.sub(link, context["body"])


def _escape_bars(app: Sphinx, kind: str, name: str, _: Any, __: Any, lines: list[str]) -> None:
    """In a docstring's prose, |x| is an absolute value and not one of RST's substitutions."""
    in_example = in_block = False
    for index, line in enumerate(lines):
        in_example = line.lstrip().startswith(">>>") or (in_example and bool(line))
        in_block = in_block and (not line or line.startswith(" "))
        if not (in_example or in_block):
            lines[index] = _LITERAL_OR_BAR.sub(lambda match: match[1] or r"\|", line)
            in_block = line.endswith("::")

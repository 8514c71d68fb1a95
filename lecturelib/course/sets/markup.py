"""Markdown with mathematics as HTML, for papers and for the grader's pages."""

import html
from collections.abc import Callable

from jinja2 import Environment, StrictUndefined
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

JINJA = Environment(
    autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
JINJA.filters["number"] = lambda value: f"{value:g}"


def tex(formula: str, display: bool) -> str:
    """A formula for MathJax to set."""
    return (r"\[{}\]" if display else r"\({}\)").format(html.escape(formula))


def markdown_parser(formula: Callable[[str, bool], str], trusted: bool = False) -> MarkdownIt:
    """A parser that has `formula` write the mathematics, and shows a link as its address.

    Only an instructor's text is `trusted`, which lets it keep its HTML.
    """
    parser = (
        MarkdownIt("commonmark", {"html": trusted})
        .enable("table")
        .disable(["autolink", "reference"])
        .use(
            dollarmath_plugin,
            allow_labels=False,
            double_inline=True,
            renderer=lambda text, options: formula(text, options["display_mode"]),
        )
        .use(amsmath_plugin, renderer=lambda text: formula(text, True))
    )
    parser.add_render_rule(
        "link_open", lambda _, tokens, n, *rest: _link(tokens[n].attrs["href"])
    )
    parser.add_render_rule("link_close", lambda *_: "")
    return parser


def _link(address: str) -> str:
    return f"<code>{html.escape(address)}</code> " if address.startswith("http") else ""

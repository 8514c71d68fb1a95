"""The HTML file of a deck."""

import posixpath
import re
from html import escape
from urllib.parse import urlsplit

from bs4 import BeautifulSoup

from lecturelib.sphinxext.decks.alignment import widen_formulas
from lecturelib.sphinxext.decks.outline import Slide, lecture
from lecturelib.sphinxext.decks.sentences import words

_DRAWING = re.compile(r"<svg viewBox=.*?</svg>", re.DOTALL)
_SHEETS = ("pygments.css", "deck.css")
_SCRIPTS = (
    "reveal/dist/reveal.js",
    "reveal/plugin/notes/notes.js",
    "explorer.js",
    "deck-fit.js",
    "deck.js",
    "mathjax-menu.js",
    "mathjax/tex-chtml-full.js",
)
_KEYS = "→ next &emsp; F full screen &emsp; S notes &emsp; O overview &emsp; Ctrl+P handout"


def deck_html(body: str, chapter: str, book: str) -> str:
    """The deck for a page's `body`. `chapter` is the page's address, seen from the deck."""
    # The drawings are most of a page, and parsing them would be most of the time.
    drawings: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        drawings.append(re.sub(r' style="[^"]*"', "", match[0], count=1))
        return f"<svg>{len(drawings) - 1}</svg>"

    article = BeautifulSoup(_DRAWING.sub(set_aside, body), "html.parser")
    _adapt(article, chapter)
    heading = article.select_one("h1")
    name = heading.decode_contents() if heading else ""
    front = (
        f'<p class="book">{escape(book)}</p>'
        f'<p><a href="{escape(chapter)}" target="_blank">Read the chapter</a></p>'
        f'<p class="keys">{_KEYS}</p>'
    )
    slides = "\n".join(map(_section, [Slide("title", name, "", [front]), *lecture(article)]))
    slides = re.sub(r"<svg>(\d+)</svg>", lambda match: drawings[int(match[1])], slides)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{words(name)}: slides</title><link rel="icon" href="data:,">'
        # Its own rules for paper would undo the layout of the slides.
        '<link rel="stylesheet" media="screen" href="../_static/reveal/dist/reveal.css">'
        + "".join(f'<link rel="stylesheet" href="../_static/{each}">' for each in _SHEETS)
        + "".join(f'<script defer src="../_static/{each}"></script>' for each in _SCRIPTS)
        + "</head><body><noscript>The slides need JavaScript.</noscript>"
        + f'<div class="reveal"><div class="slides">\n{slides}\n</div></div></body></html>\n'
    )


def _adapt(article: BeautifulSoup, chapter: str) -> None:
    """Remove what serves only the page, and make its addresses work from the deck."""
    for clutter in [*article.find_all("a", class_="headerlink"), *article.find_all("script")]:
        clutter.decompose()
    widen_formulas(article)
    for element in article.find_all(True):
        element.attrs.pop("id", None)
        if element.name in ("figure", "figcaption", "div"):
            element.attrs.pop("style", None)
        if element.name == "a":
            element["target"] = "_blank"  # so that a stray click does not end the lecture
        if element.name == "ol":  # its items may come apart
            first = int(str(element.get("start", "1")))
            for number, item in enumerate(element.find_all("li", recursive=False), first):
                item["value"] = str(number)
        for name in element.attrs.keys() & {"href", "src", "data-frames"}:
            address = str(element[name])
            if address.startswith("#"):
                element[name] = chapter + address
            elif not urlsplit(address).scheme and not address.startswith("/"):
                element[name] = posixpath.join(posixpath.dirname(chapter), address)


def _section(slide: Slide) -> str:
    steps = "".join(f'<div class="step">{step}</div>' for step in slide.steps)
    steps = re.sub(r"(</?)section\b", r"\1div", steps)  # reveal.js would take it for a slide
    place = slide.section if slide.section != slide.heading else ""
    return (
        f'<section class="{slide.kind}"><h2>{slide.heading}</h2><div class="body">{steps}</div>'
        f"<footer><span>{place}</span></footer>"
        f"<template>{''.join(slide.notes)}</template></section>"
    )

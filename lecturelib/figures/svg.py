"""Turn matplotlib artists into SVG that can sit inside a page and follow its theme."""

import io
import re
from collections.abc import Iterable

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG

from lecturelib.figures.colours import INK, PAPER
from lecturelib.figures.panel import CANVAS, LEFT, RIGHT

_SEPARATOR = "lecturelib-cut"
_PAGE_COLOUR = (
    "var(--pst-color-background,"
    "var(--colab-primary-surface-color,var(--jp-layout-color0,white)))"
)
_UNUSED = re.compile(r'<!--.*?-->|(?<=<g) id="[\w.]+_\d+"|</svg>', re.DOTALL)
_COORDINATES = re.compile(r' [dxy]="[^"]*"')
_EXCESS_DIGITS = re.compile(r"(?<=\.\d\d)\d+")


def render(artists: Iterable[Artist], prefix: str) -> list[str]:
    """Draw artists in order, as pieces of SVG that are valid once joined.

    There is a piece for each artist and a last one for the clip paths, so that an explorer
    can store once what several of its states share. Every id starts with `prefix`.
    """
    buffer = io.StringIO()
    # Text as outlines looks the same everywhere; a fixed salt makes equal artists equal text.
    with mpl.rc_context({"svg.fonttype": "path", "svg.hashsalt": "lecturelib"}):
        renderer = RendererSVG(CANVAS, CANVAS, buffer, image_dpi=144)
        for artist in artists:
            _write_separator(renderer)
            artist.draw(renderer)
        _write_separator(renderer)
        renderer.finalize()
    _header, *pieces = buffer.getvalue().split(f'<g id="{_SEPARATOR}"/>')
    return [_tidy(piece, prefix) for piece in pieces]


def _write_separator(renderer: RendererSVG) -> None:
    renderer.open_group(_SEPARATOR, gid=_SEPARATOR)
    renderer.close_group(_SEPARATOR)


def _tidy(piece: str, prefix: str) -> str:
    piece = " ".join(_UNUSED.sub("", piece).split()).replace("> <", "><")
    piece = _COORDINATES.sub(lambda match: _EXCESS_DIGITS.sub("", match[0]), piece)
    for old, new in (
        (f": {INK}", ": currentColor"),
        (f": {PAPER}", f": {_PAGE_COLOUR}"),
        (' id="', f' id="{prefix}'),
        ('xlink:href="#', f'href="#{prefix}'),
        ("url(#", f"url(#{prefix}"),
    ):
        piece = piece.replace(old, new)
    return piece


def view_box(ax: Axes) -> str:
    """The region to show: the panel, grown to hold its title, legend and labels."""
    figure = ax.figure
    tight = figure.get_tightbbox().transformed(figure.dpi_scale_trans).padded(2)
    left, right = min(tight.x0, LEFT), max(tight.x1, RIGHT)
    top = max(tight.y1, ax.bbox.y1 + 8)
    # SVG measures y downwards from the top of the figure.
    box = (left, CANVAS - top, right - left, top - tight.y0)
    return " ".join(f"{number:.1f}" for number in box)

"""A static figure: panels, a caption and alt text."""

import re
import secrets
import sys
from collections.abc import Sequence
from html import escape
from typing import Any

from IPython.display import display
from matplotlib.axes import Axes

from lecturelib.figures import svg
from lecturelib.figures.panel import add_legend

# JupyterLab has no stylesheet of ours, so the layout travels with the figure.
_ROW = "display:flex;flex-wrap:wrap;gap:.5em 1em;justify-content:center;align-items:flex-start"
_PANEL = (
    "flex:1 1 300px;min-width:0;max-width:480px;height:auto;"
    "fill:currentColor;stroke-linejoin:round"
)
_CAPTION = "max-width:46em;margin:.5em auto 0;text-align:left;line-height:1.45"


class Figure:
    """Panels side by side, or stacked on a narrow screen. End a cell with it.

    `caption` says the point of the figure, and may hold `$math$`. `alt` says in plain words
    what is drawn, for a reader who cannot see it.
    """

    def __init__(self, *panels: Axes, caption: str, alt: str) -> None:
        check_description(panels, caption, alt)
        self.panels, self.caption, self.alt = panels, caption, " ".join(alt.split())
        # Ids are shared by a whole page, and JupyterLab is one page for all its notebooks.
        self._id = f"f{secrets.token_hex(4)}"
        self._backdrops = [self._backdrop(index) for index in range(len(panels))]

    def _backdrop(self, index: int) -> str:
        ax = self.panels[index]
        add_legend(ax)
        drawing = "".join(svg.render([ax.figure], f"{self._id}-{index}-"))
        return f'<svg viewBox="{svg.view_box(ax)}" style="{_PANEL}">{drawing}'

    def _picture(self, overlays: Sequence[str]) -> str:
        panels = "".join(
            f'{backdrop}<g class="ll-moving">{overlay}</g></svg>'
            for backdrop, overlay in zip(self._backdrops, overlays, strict=True)
        )
        return (
            f'<div class="ll-picture" role="img" aria-label="{escape(self.alt)}" '
            f'style="{_ROW}">{panels}</div>'
        )

    def _caption(self) -> str:
        text = re.sub(
            r"\$([^$]+)\$", r'<span class="math">\\(\1\\)</span>', escape(self.caption)
        )
        return f'<figcaption style="{_CAPTION}">{text}</figcaption>'

    def _figure_html(self, body: str, captioned: bool = True) -> str:
        caption = self._caption() if captioned else ""
        return f'<figure class="ll-figure" style="margin:.5em 0">{body}{caption}</figure>'

    def _mime_bundle(self, captioned: bool) -> dict[str, Any]:
        return {
            "text/html": self._figure_html(self._picture([""] * len(self.panels)), captioned)
        }

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self._mime_bundle(captioned=True)

    def _ipython_display_(self) -> None:
        """Colab sets formulas in Markdown but not in HTML, so there the caption is apart."""
        if "google.colab" not in sys.modules:
            raise NotImplementedError  # which sends IPython on to `_repr_mimebundle_`
        display(self._mime_bundle(captioned=False), {"text/markdown": self.caption}, raw=True)

    def __repr__(self) -> str:
        # This is all that a committed notebook keeps, so it must not vary between runs.
        return f"<{type(self).__name__}: {self.alt}>"


def check_description(panels: Sequence[Axes], caption: str, alt: str) -> None:
    """Refuse a figure that has no panel of ours, no caption or no alt text."""
    if not panels or not all(isinstance(ax, Axes) and ax.figure.dpi == 72 for ax in panels):
        raise TypeError("Pass one or more panels, each made by lecturelib.figures.axes().")
    if not caption.strip() or not alt.strip():
        raise ValueError("A figure needs a caption (its point) and alt text (what is drawn).")
    if "$" in alt:
        raise ValueError("Alt text is read aloud, so write its mathematics in words.")

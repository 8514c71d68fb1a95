"""The controls of an explorer, and how a value is written beside one."""

import json
import math
from collections.abc import Iterable, Mapping
from html import escape
from numbers import Integral, Real
from typing import Any

import ipywidgets
import numpy as np


def as_text(value: object) -> str:
    """Write a value for a reader: integers in full, other numbers to four digits.

    >>> as_text(20000), as_text(-1 / 3), as_text("hinge")
    ('20000', '−0.3333', 'hinge')
    """
    if isinstance(value, Integral):
        return str(value).replace("-", "−")
    if isinstance(value, Real):
        return f"{float(value) + 0.0:.4g}".replace("-", "−").replace("inf", "∞")
    return str(value)


class Slider:
    """A slider over numbers, over strings, or over a dictionary of named choices.

    It opens at `start`, which is one of the numbers or names, and by default the first.
    `label` is plain text.

    >>> Slider("degree p", range(10), start=3).start
    3
    >>> Slider("noise", {"low": 0.1, "high": 1.0}).values
    [0.1, 1.0]
    """

    def __init__(
        self, label: str, values: Iterable[Any], start: float | str | None = None
    ) -> None:
        if "$" in label:
            raise ValueError(f"Slider labels are plain text: write {label!r} with Unicode.")
        keys = [key.item() if isinstance(key, np.generic) else key for key in values]
        if all(isinstance(key, float) for key in keys) and min(keys, default=0) < 0:
            # np.linspace and np.arange often miss zero by a rounding error.
            keys = [0.0 if math.isclose(key - min(keys), -min(keys)) else key for key in keys]
        self.label = label
        self.names = [as_text(key) for key in keys]
        self.values = list(values.values()) if isinstance(values, Mapping) else keys
        if len(keys) < 2 or len(set(self.names)) < len(keys):
            raise ValueError(
                f"The slider {label!r} needs two or more values that all read differently, "
                f"but has {self.names}."
            )
        opening = self.names[0] if start is None else as_text(start)
        if opening not in self.names:
            raise ValueError(f"start={start!r} is not among the values {self.names}.")
        #: The index of the opening position.
        self.start = self.names.index(opening)

    def html(self) -> str:
        """The control on the site. The page's script switches it on."""
        return (
            f"<label><span>{escape(self.label)}</span>"
            f'<input type="range" min="0" max="{len(self.names) - 1}" value="{self.start}" '
            f'aria-label="{escape(self.label)}" data-names="{escape(json.dumps(self.names))}" '
            'autocomplete="off" disabled>'
            f'<span class="ll-value">{escape(self.names[self.start])}</span></label>'
        )

    def widget(self) -> tuple[ipywidgets.Widget, ipywidgets.SelectionSlider]:
        """The control in a notebook: what is shown, and what holds the position as `index`."""
        slider = ipywidgets.SelectionSlider(
            options=self.names,
            index=self.start,
            description=self.label,
            style={"description_width": "11em"},
            layout={"width": "min(98%, 38em)", "margin": "2px auto"},
        )
        return slider, slider


class Samples(Slider):
    """A *New sample* button, which gives `draw` each of a few seeds in turn.

    The explorer opens with the first seed, and returns to it after the last.

    >>> Samples([11, 0, 1]).names
    ['Sample 1 of 3', 'Sample 2 of 3', 'Sample 3 of 3']
    """

    def __init__(self, seeds: Iterable[int]) -> None:
        super().__init__("New sample", seeds)
        count = len(self.values)
        self.names = [f"Sample {number + 1} of {count}" for number in range(count)]

    def html(self) -> str:
        return (
            '<div class="ll-samples" hidden><button type="button" value="0" '
            f'data-names="{escape(json.dumps(self.names))}">{self.label}</button>'
            f'<span aria-live="polite">{self.names[0]}</span></div>'
        )

    def widget(self) -> tuple[ipywidgets.Widget, ipywidgets.SelectionSlider]:
        _, position = super().widget()
        button = ipywidgets.Button(description=self.label)
        shown = ipywidgets.Label(position.value)

        def advance(_: object) -> None:
            index = (position.index + 1) % len(self.names)
            shown.value = self.names[index]
            position.index = index

        button.on_click(advance)
        return ipywidgets.HBox([button, shown], layout={"justify_content": "center"}), position

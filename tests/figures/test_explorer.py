import json
import re
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

from lecturelib import figures as fg
from lecturelib.figures.explorer import STATIC_VARIABLE

GRID = np.linspace(0, 1, 9)


@pytest.fixture(autouse=True)
def live_by_default(monkeypatch):
    monkeypatch.delenv(STATIC_VARIABLE, raising=False)


def explore(draw, **sliders):
    ax = fg.axes("x", "y", xlim=(0, 1), ylim=(0, 4))
    sliders = sliders or {"a": fg.Slider("a", [1, 2, 3])}
    return fg.Explorer(draw, ax, caption="A point.", alt="A drawing.", **sliders)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax, a: ax.plot(GRID, a * GRID),
        lambda ax, a: ax.scatter(GRID, a * GRID, c=GRID),
        lambda ax, a: ax.fill_between(GRID, a * GRID, hatch="//"),
        lambda ax, a: ax.bar([0.2, 0.6], [a, 1], width=0.1, label="bars"),
        lambda ax, a: ax.errorbar([0.5], [a], yerr=0.2, label="mean"),
        lambda ax, a: ax.annotate(f"$a = {a}$", (0.5, 1), (0.2, 2), arrowprops={}),
        lambda ax, a: ax.contour(GRID, GRID, np.outer(GRID, GRID), [a / 4]),
        lambda ax, a: ax.axvline(a / 4),
    ],
)
def test_any_artist_moves_and_leaves_nothing_behind(draw):
    explorer = explore(lambda ax, a: draw(ax, a) and None)
    children = explorer.panels[0].get_children()
    drawings = ["".join(explorer.frame(state).pieces[0]) for state in explorer.states()]
    assert len(set(drawings)) == 3
    assert explorer.panels[0].get_children() == children
    for drawing in drawings:
        ElementTree.fromstring(f"<g>{drawing}</g>")
        used = re.findall(r'(?:href="|url\()#([^")]+)', drawing)
        assert set(used) <= set(re.findall(r' id="([^"]+)"', drawing))


def test_a_moving_line_lands_where_a_still_one_does():
    def draw(ax, a):
        ax.plot(GRID, a * GRID**2, color=fg.BOUND)

    def path(text):
        return re.search(rf'd="([^"]+)"[^>]*{fg.BOUND}', text)[1]

    ax = fg.axes("x", "y", xlim=(0, 1), ylim=(0, 4))
    draw(ax, 3)
    still = fg.Figure(ax, caption="A point.", alt="A drawing.")._repr_mimebundle_()
    assert path(explore(draw).frame((2,)).pieces[0][0]) == path(still["text/html"])


def test_the_site_and_the_widget_show_the_same_in_every_state(monkeypatch):
    def draw(ax, a, b):
        ax.plot(GRID, a * GRID + b)
        return {"sum </script>": a + b}

    monkeypatch.setenv(STATIC_VARIABLE, "1")
    explorer = explore(
        draw, a=fg.Slider("a", [1, 2, 3]), b=fg.Slider("b", {"low": 0.25, "high": 0.5}, "high")
    )
    page = explorer._repr_mimebundle_()["text/html"]
    assert "<b>1.5</b>" in page.split("<script")[0]
    table = json.loads(re.search(r'"ll-frames">(.*?)</script>', page)[1])
    picture, a, b, readout, _ = explorer.widget().children
    totals = [1.25, 1.5, 2.25, 2.5, 3.25, 3.5]
    for state, parts, total in zip(explorer.states(), table["frames"], totals, strict=True):
        a.index, b.index = state
        drawing, numbers = ("".join(table["pieces"][i] for i in part) for part in parts)
        assert drawing in picture.value and numbers in readout.value
        assert numbers == f"<span>sum &lt;/script&gt;: <b>{total}</b></span>"


@pytest.mark.parametrize("order", [("a", "seed"), ("seed", "a")])
def test_each_sample_has_its_own_table_and_the_button_visits_them_in_turn(monkeypatch, order):
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    controls = {"a": fg.Slider("a", [1, 2], start=2), "seed": fg.Samples([70, 30, 50])}
    explorer = explore(
        lambda ax, a, seed: {"sum": seed + a}, **{name: controls[name] for name in order}
    )
    page = explorer._repr_mimebundle_()["text/html"]
    stored = [
        [re.search(r"\d+", table["pieces"][frame[-1][0]])[0] for frame in table["frames"]]
        for table in map(json.loads, re.findall(r'"ll-frames">(.*?)</script>', page))
    ]
    assert stored == [["71", "72"], ["31", "32"], ["51", "52"]]
    _, *views, readout, _ = explorer.widget().children
    button, shown = views[order.index("seed")].children
    for number, total in [(1, 72), (2, 32), (3, 52), (1, 72)]:
        assert shown.value == f"Sample {number} of 3" and f"<b>{total}</b>" in readout.value
        button.click()


def test_two_buttons_or_a_repeated_seed_are_refused():
    with pytest.raises(ValueError, match="one New sample button"):
        explore(lambda ax, a, b: None, a=fg.Samples([0, 1]), b=fg.Samples([0, 1]))
    with pytest.raises(ValueError, match="differently"):
        fg.Samples([3, 3])


def test_an_error_in_any_state_fails_the_build_and_shows_in_the_widget(monkeypatch):
    def draw(ax, a):
        return {"ratio": 1 / (3 - a)}

    _, slider, readout, _ = explore(draw).widget().children
    with pytest.raises(ZeroDivisionError):
        slider.index = 2
    assert "ZeroDivisionError" in readout.value
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    with pytest.raises(ZeroDivisionError, match="sliders were at a=3"):
        explore(draw)


def test_later_cells_may_reuse_names():
    notebook = {}
    exec("k = 10\nscale = lambda a: k * a\ndraw = lambda ax, a: {'v': scale(a) + k}", notebook)
    explorer = explore(notebook["draw"])
    notebook["k"] = -1
    assert explorer.frame((1,)).readout == {"v": "30"}


def test_unseeded_randomness_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="Seed"):
        explore(lambda ax, a: {"noise": rng.random()})


@pytest.mark.parametrize(
    "change",
    [
        lambda ax, a: ax.set_ylim(0, a),
        lambda ax, a: ax.set_title(f"a = {a}"),
        lambda ax, a: ax.plot([], [], label=f"a = {a}"),
    ],
)
def test_a_frame_that_the_backdrop_would_misdescribe_is_refused(change):
    explorer = explore(lambda ax, a: change(ax, a) and None)
    with pytest.raises(ValueError, match="only once"):
        explorer.frame((1,))


def test_too_many_states_for_the_site_are_refused(monkeypatch):
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    with pytest.raises(ValueError, match="1001 combinations"):
        explore(lambda ax, a: None, a=fg.Slider("a", range(1001)))


def test_slider_values_survive_rounding():
    slider = fg.Slider("t", np.arange(-0.3, 0.35, 0.1), start=0.1)
    assert slider.names == ["−0.3", "−0.2", "−0.1", "0", "0.1", "0.2", "0.3"]
    assert slider.start == 4
    assert fg.Slider("ridge", [0.0, 1e-14, 1.0]).values == [0.0, 1e-14, 1.0]


@pytest.mark.parametrize("arguments", [([1],), ([1, 1],), ([1, 2], 3)])
def test_a_useless_slider_is_refused(arguments):
    with pytest.raises(ValueError, match="values"):
        fg.Slider("a", *arguments)


@pytest.mark.parametrize("in_colab", [False, True])
def test_colab_gets_the_caption_as_markdown_and_jupyter_within_the_widget(
    monkeypatch, in_colab
):
    shown = []
    monkeypatch.setattr(
        "lecturelib.figures.figure.display", lambda *each, raw: shown.extend(each)
    )
    if in_colab:
        monkeypatch.setitem(sys.modules, "google.colab", object())
    data, _ = DisplayFormatter().format(explore(lambda ax, a: None))
    widget, *rest = shown or [data]
    assert "model_id" in widget["application/vnd.jupyter.widget-view+json"]
    assert rest == [{"text/markdown": "A point."}] * in_colab

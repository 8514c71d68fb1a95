"""Marking in a browser, from a file and with no server, and the feedback that results."""

import base64
import csv
import io
import shutil
from dataclasses import replace

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from PIL import Image
from playwright.sync_api import expect

from lecturelib import figures as fg
from lecturelib.course.grading.outputs.marking_page import MarkingPage
from lecturelib.course.grading.scoring.notebook import SubmittedCell
from lecturelib.course.grading.scoring.score import Score, Witness
from tests.course.classroom import answered, cell, homework, pick
from tests.course.scored import DOUBTED, scored
from tests.site.conftest import browser, chromium_path, new_page  # noqa: F401

pytestmark = pytest.mark.site


@pytest.fixture
def visit(new_page):  # noqa: F811
    """Open a marking page in a browser profile of its own."""
    errors = []

    def opened(folder):
        page = new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder / "marking.html").as_uri())
        page.wait_for_function("() => formulasReady")
        return page

    yield opened
    assert not errors


def go(page, name):
    page.select_option("#which", page.locator("#which option", has_text=name).inner_text())


def save(page, course, marker):
    page.fill("#marker", marker)
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(course.out / "returned" / download.value.suggested_filename)


def page_for(folder, *entries):
    problems = homework()[0]
    works = [(entry, entry.result) for entry in entries]
    MarkingPage(folder, list(problems.exercises)).write(problems, works)
    return folder


def saved(page):
    """Save, and return each mark and comment by student and exercise."""
    page.fill("#marker", "Ann")
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
    return {(r["student"], r["exercise"]): (r["mark"], r["comment"]) for r in rows}


def png():
    stream = io.BytesIO()
    Image.new("RGB", (7, 5)).save(stream, "png")
    return stream.getvalue()


def test_a_class_is_marked_by_keyboard_and_nothing_typed_is_lost(course, browser):  # noqa: F811
    for name, proof in {"ada": "One.", "bo": "Two.", "cy": "Two.", "di": None}.items():
        course.hand_in(name, proof=proof)
    course.grade()
    context = browser.new_context()
    page = context.new_page()
    page.goto((course.out / "marking.html").as_uri())
    expect(page.locator("#which option")).to_have_count(3)
    expect(page.locator("#right")).to_contain_text("proofsecret")
    go(page, "ada")
    page.keyboard.type("5\n")
    expect(page.locator("#work h2")).to_have_text("ada")  # 5 out of 4 is not accepted
    page.keyboard.type('2,5 =Why is $x^2$ "positive"?')
    page.reload()
    expect(page.locator("#mark")).to_have_value("2,5")
    page.close()
    page = context.new_page()
    page.goto((course.out / "marking.html").as_uri())
    expect(page.locator("#comment")).to_have_value('=Why is $x^2$ "positive"?')
    page.keyboard.press("Enter")
    for _ in range(2):
        page.keyboard.type("0\n" if "Blank" in page.inner_text("#work") else "a\n")
    expect(page.locator("#progress")).to_have_text("4 not saved to a file yet")
    save(page, course, "Ann")
    assert pick(course.grade(), "a-proof") == [("2.5",), ("2.5",), ("2.5",), ("0",)]
    page.reload()
    expect(page.locator("#progress")).to_be_empty()
    course.hand_in("late", proof="Two.")
    course.grade()
    page.reload()
    go(page, "bo and 2 more")
    page.keyboard.press("Enter")
    save(page, course, "Ann")
    assert course.grade()[-1]["a-proof"] == "2.5" and not course.report.warnings
    page.check("#hide")
    assert not {"ada", "bo", "cy", "di"} & set(page.inner_text("body").replace(";", "").split())

    page.goto((course.out / "feedback/cy.html").as_uri())
    expect(page.locator(".comment")).to_contain_text("=Why is")
    expect(page.locator(".comment math msup")).to_be_visible()
    for text in "Show that", "Two.":
        expect(page.get_by_text(text)).to_be_visible()
    context.close()


def test_two_markers_who_disagree_are_reported_and_then_settled(course, visit):
    course.hand_in("ada", spread="WRONG")
    course.grade()
    away = course.root / "assistant"
    shutil.copytree(course.out / "marking_files", away / "marking_files")
    shutil.copy(course.out / "marking.html", away)
    ann, bob = visit(course.out), visit(away)
    for page, marker, mark in (ann, "Ann", "3"), (bob, "Bob", "1"):
        page.keyboard.type(mark)
        save(page, course, marker)
    assert pick(course.grade(), "total", "status") == [("", "to mark")]
    ann.reload()
    expect(ann.locator("#work")).to_contain_text("3 (Ann) and 1 (Bob)")
    ann.keyboard.type("2")
    ann.keyboard.press("ArrowUp")  # and overrule the automatic score above it
    ann.keyboard.type("2")
    save(ann, course, "Ann")
    assert pick(course.grade(), "a-proof", "total") == [("2", "7")]
    assert course.report.warnings == ["ada, a-proof: Ann changed 1 (Bob) to 2"]
    assert "returned" not in course.feedback("ada") and course.grade()[0]["total"] == "7"


def test_the_marker_sees_all_of_the_work_and_none_of_it_runs(course, visit):
    attack = (
        "<script>document.title = 'ran'</script><img src=x onerror=\"document.title='ran'\">"
    )
    pasted = f"![](data:image/png;base64,{base64.b64encode(png()).decode()})"
    notebook = answered(proof=f"![](scans/Page%201.png) {pasted} {attack}")
    printing = new_code_cell("print(6 * 7)", outputs=[new_output("stream", text="42\n")])
    notebook.cells.insert(notebook.cells.index(cell(notebook, "a-proof-answer")) + 1, printing)
    notebook.cells.insert(notebook.cells.index(printing), new_raw_cell("a*b*c"))
    notebook.cells.append(new_markdown_cell("The second case, typed at the end."))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="7" height="5">{attack[:39]}</svg>'
    files = {"Page 1.png": png(), "proof.pdf": "%PDF-1.7", "a.html": f"Typed.{attack}"}
    files |= {"hw1.ipynb": notebook, "b.svg": svg, "c.pdf": attack, "d.xhtml": attack}
    course.zip({f"ada/{name}": content for name, content in files.items()} | {"bo.pdf": "%PDF"})
    course.grade()
    page = visit(course.out)
    page.select_option("#exercise", index=1)
    go(page, "ada")
    expect(page.locator("#work .printed")).to_have_text("42")
    for text in "typed at the end", "Typed.", "<script>", "a*b*c":
        expect(page.locator("#work")).to_contain_text(text)
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [7] * 3
    links = dict(page.evaluate("[...document.links].map((a) => [a.text, a.href])"))
    assert page.title() != "ran" and links.keys() == files.keys() - {"hw1.ipynb"}
    go(page, "bo")
    expect(page.get_by_role("link", name="bo.pdf")).to_be_visible()
    assert links["proof.pdf"].endswith(".pdf")
    for name in "a.html", "b.svg", "c.pdf", "d.xhtml":
        page.goto(links[name])
        assert page.evaluate("document.contentType") == "text/plain"


def test_the_marker_sees_the_books_own_figures_and_the_opening_notes(course, visit):
    course.problems = replace(course.problems, notes="Give half marks for a sketch.")
    panels = [fg.axes(xlabel="x", ylabel="y") for _ in range(2)]
    for ax in panels:
        ax.plot([0, 1], [0, 1], "o-", label="risk")
    bundle = fg.Figure(*panels, caption="A line.", alt="A line.")._repr_mimebundle_()
    notebook = answered()
    plot = new_code_cell("plot()", outputs=[new_output("execute_result", data=bundle)])
    notebook.cells.insert(notebook.cells.index(cell(notebook, "a-proof-answer")), plot)
    course.zip({"ada.ipynb": notebook})
    course.grade()
    page = visit(course.out)
    expect(page.locator("#right")).to_contain_text("half marks for a sketch")
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    shown = "[...document.images].map((image) => image.naturalWidth > 0 && image.width > 200)"
    assert page.evaluate(shown) == [True, True]
    assert "half marks" not in course.feedback("ada")


def test_mathematics_renders_as_in_jupyterlab_and_macros_stay_with_their_author(course, visit):
    notebook = answered(proof=r"$\def\E{\mathbb{E}} \bm{x} \coloneqq \color{blue} \E \mine \R$")
    notebook.cells.insert(1, new_markdown_cell(r"$\newcommand{\mine}{y} \def\alpha{7}$"))
    course.zip({"ada.ipynb": notebook, "bo.ipynb": answered(proof=r"$\alpha \mine$")})
    course.grade()
    page = visit(course.out)
    unknown = page.locator("#work [data-mml-node=merror], #work g[fill=red]")
    go(page, "ada")
    expect(page.locator("#work g[fill=blue]")).to_be_visible()
    expect(unknown).to_have_count(0)
    go(page, "bo")
    expect(unknown).to_have_count(1)
    expect(page.locator("#work [data-c='1D6FC']")).to_have_count(1)  # still an alpha


WAITING = Score(None, "to mark", version="w1")


def test_one_key_settles_a_doubted_answer_and_moves_on(tmp_path, visit):
    partial = replace(DOUBTED, witnesses=(Witness("Typed", "7", 1.5), Witness("Fresh run", "")))
    entries = scored("ada", DOUBTED), scored("bo", DOUBTED), scored("cy", mode=partial)
    page = visit(page_for(tmp_path, *entries))
    go(page, "ada")
    expect(page.locator("#work")).to_contain_text("spread gave another result")
    expect(page.locator(".witnesses pre")).to_have_text(["0.375", "<b>0.5</b>"])
    expect(page.locator("#choices button")).to_contain_text(
        ["2 (Saved output)", "0 (Fresh run)"]
    )
    page.keyboard.type("/")
    page.keyboard.press("Escape")  # that was a slip
    page.keyboard.type("*/=")
    expect(page.locator("#save")).to_be_focused()
    assert saved(page) == {
        ("ada", "spread"): ("2", ""),
        ("bo", "spread"): ("0", ""),
        ("cy", "mode"): ("1.5", ""),
    }
    expect(page.locator("#alert")).to_be_empty()


def test_words_and_too_many_points_in_the_mark_box_are_named_and_do_nothing(tmp_path, visit):
    given = Score(1, "marked", comment="Why?")
    page = visit(page_for(tmp_path, scored("ada", DOUBTED), scored("bo", given)))
    for typed, fault in (
        ("bad/*", "Words go"),
        ("-1", "from 0 to 2"),
        ("2.5", "more than the maximum, which is 2"),
    ):
        page.keyboard.type(f"{typed}\n")
        expect(page.locator("#worth")).to_contain_text(fault)
        expect(page.locator("#mark")).to_have_value(typed)
        expect(page.locator("#comment")).to_have_value("")
    page.keyboard.type("0.5a\n")
    assert saved(page) == {("ada", "spread"): ("0.5", "Why?")}


def test_saving_points_out_the_points_that_are_lost_for_no_reason(tmp_path, visit):
    wrong, blank = Score(0, "wrong", "It differs."), replace(WAITING, blank=True)
    page = visit(page_for(tmp_path, scored("ada", wrong, WAITING), scored("bo", proof=blank)))
    for exercise, name in (0, "ada"), (0, "bo"), (1, "bo"), (1, "ada"):
        page.select_option("#exercise", index=exercise)
        go(page, name)
        page.keyboard.type("1")
    assert len(saved(page)) == 4
    expect(page.locator("#alert")).to_contain_text("no reason: 2.")
    for _ in range(2):
        page.click("#alert button")
        page.keyboard.type("See me.")
    commented = {answer for answer, (_, comment) in saved(page).items() if comment}
    assert commented == {("bo", "spread"), ("ada", "a-proof")}
    expect(page.locator("#alert")).to_be_empty()


@pytest.mark.parametrize("identifier", ["s1", "max.o'neil+1@example.edu", "7"])
def test_hidden_names_are_hidden_wherever_the_work_has_them(tmp_path, visit, identifier):
    remark = f"STUDENT_ID is “{identifier}” in Max Noël.ipynb"
    code = SubmittedCell(True, 'STUDENT_ID = "a", "x99"\nmax(7)', printed="/home/Noël/hw")
    elsewhere = (SubmittedCell(False, "By MAX NOËL."),)
    score = replace(DOUBTED, remark=remark)
    entry = scored("Max Noël", score, wrote=[code], elsewhere=elsewhere, identifier=identifier)
    page = visit(page_for(tmp_path, entry))
    expect(page.locator("#work")).to_contain_text(remark)
    page.check("#hide")
    page.click("#work summary")
    expect(page.locator("#work")).to_contain_text("max(7)")
    text = page.inner_text("body")
    assert not [n for n in ("Max", "MAX", "Noël", "x99", f"“{identifier}") if n in text]


@pytest.mark.parametrize("later", [WAITING, Score(0, "wrong")])
def test_what_was_typed_outlives_the_page_and_is_offered_again(tmp_path, visit, later):
    page = visit(page_for(tmp_path, scored("ada b", proof=WAITING)))
    page.keyboard.type("3 Nearly.")
    page_for(tmp_path, scored("ada b", proof=WAITING), scored("late"))
    page.reload()
    expect(page.locator("#mark")).to_have_value("3")
    page_for(tmp_path, scored("ada b", proof=replace(later, version="w2")))
    page.reload()
    page.select_option("#exercise", index=1)
    expect(page.locator("#choices")).to_contain_text("3 out of 4. Nearly.")
    assert saved(page) == {}
    page.focus("#mark")
    page.keyboard.type("=")
    assert saved(page) == {("ada b", "a-proof"): ("3", "Nearly.")}


def test_a_choice_stored_by_mathjaxs_menu_does_not_cost_the_formulas(course, visit):
    course.hand_in("ada")
    course.grade()
    page = visit(course.out)
    stored = '{"renderer": "CHTML", "explorer": true}'
    page.evaluate("text => localStorage.setItem('MathJax-Menu-Settings', text)", stored)
    page.reload()
    expect(page.locator("#work mjx-container svg")).to_be_visible()

"""Papers and their solutions, read back from the PDFs."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from pypdf import PdfReader

from lecturelib.cli import main
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.paper.layout import Paper
from lecturelib.course.sets.parsing import parse
from tests.course.classroom import save, source
from tests.site.conftest import chromium_path  # noqa: F401

needs_browser = pytest.mark.usefixtures("chromium_path")
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5Er"
    "kJggg=="
)
PRODUCT = """def numbers(rng):
    return dict(a=rng.integers(101, 104), b=rng.integers(211, 213), unseen=rng.random())

question = course.Number(lambda a, b: a * b)"""


def homework(statement="", product=PRODUCT):
    notebook = source()
    notebook.cells += [
        new_markdown_cell(
            f"## Drill: A product (1 point)\n\nMultiply @a by @b. {statement}\n\n"
            "![A dot](attachment:dot.png)\n\n"
            ":::{dropdown} Remark\nFolded words, and $\\frac{1}{2}$.\n:::",
            attachments={"dot.png": {"image/png": PIXEL}},
        ),
        new_code_cell(product),
        new_markdown_cell("**Solution.** The product is @answer."),
        new_markdown_cell("**Teaching notes.** notesecret"),
    ]
    return notebook


def release(folder, *options, notebook=None):
    path = save(notebook or homework(), folder / "hw1.ipynb")
    with ThreadPoolExecutor() as thread:  # one thread cannot run Playwright twice
        return thread.submit(main, ["release", str(path), *map(str, options)]).result()


def pages(path):
    return [
        " ".join(page.extract_text().split()) for page in PdfReader(path, strict=True).pages
    ]


def pdfs(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.pdf"))


@pytest.fixture(scope="module")
def printed(chromium_path, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("a course")
    assert (
        release(folder, "--out", folder / "out", "--pdf", "--solutions", "--versions", 2) == 0
    )
    return folder


def test_the_solutions_are_kept_apart_and_say_so_on_every_page(printed):
    assert pdfs(printed) == [
        "out-solutions/SOLUTIONS-hw1-v1.pdf",
        "out-solutions/SOLUTIONS-hw1-v2.pdf",
        "out/hw1-v1.pdf",
        "out/hw1-v2.pdf",
    ]
    key = pages(printed / "out-solutions/SOLUTIONS-hw1-v1.pdf")
    assert all("SOLUTIONS. Do not hand out" in page for page in key)
    text = " ".join(key)
    assert set(re.findall("[a-z]*secret", text)) == {
        "workedsecret",
        "codesecret",
        "proofsecret",
    }
    assert not re.search("987654|You divide|Student number", text)


def test_the_paper_poses_everything_and_gives_nothing_away(printed):
    path = printed / "out/hw1-v1.pdf"
    *questions, hints = pages(path)
    text = " ".join(questions)
    for words in "Student number", "def spread(x):", "Folded words", "Answer: a whole number":
        assert words in text
    assert "Centre" in hints and "Centre" not in text
    assert not re.search(r"secret|SOLUTION|bincount|987654|product is|[\\$@]", text + hints)
    assert any(page.images for page in PdfReader(path).pages)


def test_each_version_has_its_own_numbers_and_its_own_key(printed):
    seen = set()
    for version in 1, 2:
        paper = pages(printed / f"out/hw1-v{version}.pdf")
        key = pages(printed / f"out-solutions/SOLUTIONS-hw1-v{version}.pdf")
        a, b = map(int, re.search(r"Multiply (\d+) by (\d+)", " ".join(paper)).groups())
        assert f"The product is {a * b}." in " ".join(key)
        (code,) = {
            re.search(rf"Version {version} · Code (\w+)", page)[1] for page in paper + key
        }
        seen |= {(a, b), code}
    assert len(seen) == 4


def papers(notebook, count):
    problems = parse(notebook, "hw1")
    key = answer_key(problems)
    return [Paper.numbered(problems, key, k) for k in range(1, count + 1)]


def test_a_statement_repeats_only_when_all_have_been_used():
    codes = [paper.code for paper in papers(homework(), 7)]
    assert len(set(codes[:6])) == 6 and codes[6] == codes[0]


def test_a_corrected_answer_keeps_the_papers_and_a_new_question_does_not():
    def codes(notebook):
        return {paper.code for paper in papers(notebook, 3)}

    assert codes(homework(product=PRODUCT.replace("a * b", "a + b"))) == codes(homework())
    assert not codes(homework("Then add 1.")) & codes(homework())


@needs_browser
def test_only_an_untouched_pdf_is_replaced(tmp_path, capsys):
    (tmp_path / "out").mkdir()
    with chdir(tmp_path / "out"):
        for _ in range(2):
            assert release(tmp_path, "--out", ".", "--solutions") == 0
        assert pdfs(tmp_path) == ["out-solutions/SOLUTIONS-hw1.pdf"]
        path = tmp_path / pdfs(tmp_path)[0]
        annotated = path.read_bytes() + b"% an annotation\n"
        path.write_bytes(annotated)
        assert release(tmp_path, "--out", ".", "--solutions") == 1
    assert "holds somebody's work" in capsys.readouterr().err
    assert path.read_bytes() == annotated


@needs_browser
@pytest.mark.parametrize(
    ("statement", "options", "message"),
    [
        (r"$\nosuch x$", ["--pdf"], r"Drill 1: A product: Undefined control sequence \nosuch"),
        ("![A plot](plot.png)", ["--pdf"], "attach the picture plot.png"),
        ("", ["--pdf", "--versions", "0"], "from 1 to 100"),
        ("", ["--versions", "2"], "needs --pdf"),
        (None, ["--pdf", "--versions", "2"], "no numbers that differ"),
    ],
)
def test_what_cannot_be_printed_is_refused(tmp_path, capsys, statement, options, message):
    notebook = source() if statement is None else homework(statement)
    assert release(tmp_path, "--out", tmp_path / "out", *options, notebook=notebook) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["hw1.ipynb"]

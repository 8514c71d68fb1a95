"""Deleting lines from the table of contents is all that it takes to choose chapters."""

import re
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from lecturelib.authoring.edition import Edition
from tests.site.books import FILES, ROOT, build, write_notebook

TOC = """\
format: jb-book
root: book/home
parts:
  - {caption: Chapters, numbered: 1, chapters: [%s]}
  - {caption: Notes, chapters: [{glob: book/notes/*}]}
"""
THEOREM = ":::{prf:theorem}\n:label: thm-%d\n\n$$\n1 = 1\n$$ (eq-%d)\n:::\n\n"
LINKS = "See [Chapter 2](02-c.ipynb#thm-2), [](03-c.ipynb#thm-3) and [](03-c.ipynb#eq-3)."


def toc(*names):
    return TOC % ", ".join(f"{{file: book/{name}}}" for name in names)


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book/notes").mkdir(parents=True)
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "book/home.md").write_text("# Home\n\n[Notes 2](notes/02-c.md)")
    (tmp_path / "book/mine.md").write_text("# Mine")
    for k in (1, 2, 3):
        write_notebook(tmp_path / f"book/0{k}-c.ipynb", f"# C{k}\n\n{THEOREM % (k, k)}{LINKS}")
        (tmp_path / f"book/notes/0{k}-c.md").write_text(f"# Notes {k}")
    return tmp_path


@pytest.mark.site
def test_a_dropped_chapter_leaves_every_number_and_link_right(book):
    def text(page, selector="article"):
        soup = BeautifulSoup(
            (book / f"_build/html/book/{page}.html").read_text(), "html.parser"
        )
        return " ".join(soup.select_one(selector).text.split())

    (book / "_toc.yml").write_text(toc("01-c", "02-c", "03-c"))
    build(book)
    assert "See Chapter 2, Theorem 3.1 and (3.1)." in text("01-c")
    (book / "_build/html/_sources/book/02-c.0123456789ab.js").touch()  # as a set's key is named
    (book / "_toc.yml").write_text(toc("01-c", "mine", "03-c"))
    build(book)
    assert "See Chapter 2 (not in this edition), Theorem 3.1 and (3.1)." in text("01-c")
    assert re.match(r"3\. C3.*Theorem 3\.1.*\(3\.1\)", text("03-c"))
    assert text("01-c", "nav.bd-docs-nav").endswith("1. C1 4. Mine 3. C3 Notes Notes 1 Notes 3")
    assert "Notes 2 (not in this edition)" in text("home")
    assert (
        "(not in this edition)" in (book / "_build/html/_sources/book/01-c.ipynb").read_text()
    )
    assert not list((book / "_build/html").rglob("02-c.*"))


def test_a_deleted_chapter_is_unlinked_but_a_misspelt_one_is_not(book):
    (book / "_toc.yml").write_text(toc("01-c", "03-c.ipynb"))
    (book / "book/02-c.ipynb").unlink()
    found = Edition.of(book).unlink(
        "[two](../02-c.ipynb), [three](../03-x.ipynb)", "book/notes/a.md"
    )
    assert found == "two (not in this edition), [three](../03-x.ipynb)"


def test_the_seven_week_edition_runs_the_tests_of_its_own_chapters_only(tmp_path):
    for name in ("book", "tests/chapters"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / name)
    for test in (tmp_path / "tests/chapters").glob("test_*.py"):
        test.write_text("def test_it(): ...")  # only their names matter here
    lectures = [page[5:-6] for page in FILES if re.fullmatch(r"book/0\d-.*", page)]
    (tmp_path / "_toc.yml").write_text(toc(*lectures).replace("notes", "exercises"))
    command = [sys.executable, "-m", "pytest", "--collect-only", "-qq", "--nbval"]
    done = subprocess.run(
        [*command, "book", "tests"], cwd=tmp_path, capture_output=True, text=True
    )
    for pattern in (
        r"^book/(\d+)",
        r"^book/exercises/(\d+)",
        r"^tests/chapters/test_(\d+|case)",
    ):
        assert re.findall(pattern, done.stdout, re.M) == [name[:2] for name in lectures]

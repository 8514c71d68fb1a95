"""`lecturelib serve`, as an author sees it in the browser."""

import shutil

import pytest
from playwright.sync_api import expect

from lecturelib.cli import main
from tests.site.books import ROOT, build, served, write_book, write_notebook


@pytest.mark.site
def test_the_page_follows_each_save_and_recovers_from_each_fault(new_page, tmp_path):
    def shows(text, where="article"):
        expect(page.locator(where).first).to_contain_text(text, timeout=90_000)

    library = shutil.copytree(ROOT / "lecturelib", tmp_path / "library/lecturelib")
    (library / "answer.py").write_text("VALUE = 6")
    code = "from lecturelib.answer import VALUE\nprint(VALUE * 7000)"
    book = write_book(tmp_path / "a book", "# Home", "# Chapter\n\nFirst words.", code)
    chapter, page, notice = book / "chapter.ipynb", new_page(), "#ll-build-status"
    with served(book, PYTHONPATH=str(library.parent)) as address:
        assert address.startswith("http://127.0.0.1:")
        page.goto(f"{address}chapter.html")  # before it exists
        shows("42000")
        write_notebook(chapter, "# Chapter\n\nSecond words.", code)
        shows("Second words.")

        write_notebook(chapter, "# Chapter", "raise ValueError('<b>' + 'wrong')")
        shows("ValueError: <b>wrong", notice)
        write_notebook(chapter, "# Chapter", code.replace("7000", "8000"))
        shows("48000")
        expect(page.locator(notice)).to_be_hidden(timeout=90_000)

        source = (library / "sphinxext/links.py").read_text()
        (library / "sphinxext/links.py").write_text("def (")
        shows("SyntaxError", notice)
        (library / "answer.py").write_text("VALUE = 11")
        (library / "sphinxext/links.py").write_text(source)
        shows("88000")

        # A fault on one page is still reported after another page is saved.
        (book / "home.md").write_text("# Home\n\n[gone](chapter.ipynb#thm-gone)")
        shows("thm-gone", notice)
        write_notebook(chapter, "# Chapter\n\nThird words.", code.replace("7000", "8000"))
        shows("Third words.")
        shows("thm-gone", notice)
    assert "thm-gone" in build(book, check=False, PYTHONPATH=str(library.parent)).stderr
    built = [path for path in (book / "_build").rglob("*") if path.is_file()]
    assert not [path for path in built if b"build-status" in path.read_bytes()]


def test_a_folder_with_no_book_is_refused(tmp_path, capsys):
    assert main(["serve", str(tmp_path)]) == 1
    assert "has no _toc.yml" in capsys.readouterr().err

"""Print a set's papers and their solutions, and decide where each file goes."""

import hashlib
import re
import tempfile
from pathlib import Path

from markupsafe import Markup
from playwright.sync_api import Page

from lecturelib.authoring.browser import chromium, visit
from lecturelib.course.answers.personal import VERSIONS
from lecturelib.course.errors import CourseError
from lecturelib.course.sets.key import answer_key
from lecturelib.course.sets.paper.layout import Paper
from lecturelib.course.sets.problem_set import ProblemSet

_MARGIN = Markup(
    '<div style="display: flex; justify-content: space-between; gap: 2em; width: 100%; '
    'margin: 4mm 20mm; font: 8pt sans-serif"><span>{}</span><span>{}</span></div>'
)
_PAGE = Markup('Page <span class="pageNumber"></span> of <span class="totalPages"></span>')
_FAULT = """() => {
    const place = (element) => element.closest("section")?.dataset.label ?? "the opening";
    for (const formula of MathJax.startup.document.math) {
        const error = formula.typesetRoot.querySelector("[data-mjx-error]");
        if (error) return `${place(error)}: ${error.dataset.mjxError}, in $${formula.math}$`;
    }
    const lost = [...document.images].find((image) => !image.naturalWidth);
    return lost && `${place(lost)}: attach the picture ${lost.getAttribute("src")} to its cell`;
}"""
_SEAL = re.compile(rb"%lecturelib [0-9a-f]{64}\n")


def print_papers(
    problems: ProblemSet, notebook: Path, count: int, papers: bool, solutions: bool
) -> dict[Path, bytes]:
    """The PDFs that go with the handout `notebook`, by their paths. It writes none of them.

    Solutions go outside the handout's folder, since that may be uploaded or printed whole.
    """
    key = answer_key(problems)
    if not 1 <= count <= VERSIONS:
        raise CourseError(f"--versions must be from 1 to {VERSIONS}")
    if count > 1 and not key.versions:
        raise CourseError(f"{problems.name} has no numbers that differ: leave out --versions")
    folder = notebook.parent
    if folder.name in ("", ".."):
        folder = folder.resolve()
    private = folder.parent / f"{folder.name}-solutions"
    wanted = {}
    for number in range(1, count + 1):
        paper = Paper.numbered(problems, key, number)
        version = f"-v{number:0{len(str(count))}}" if count > 1 else ""
        name = f"{notebook.stem}{version}.pdf"
        if papers:
            wanted[notebook.with_name(name)] = paper, False
        if solutions:
            wanted[private / f"SOLUTIONS-{name}"] = paper, True
    for path in wanted:
        if path.exists() and not _is_untouched(path.read_bytes()):
            raise CourseError(
                f"{path} exists and holds somebody's work. "
                "Move it, or give another folder to --out"
            )
    with chromium() as browser:
        page = browser.new_page(offline=True)
        return {path: _sealed(_print(page, *each)) for path, each in wanted.items()}


def _print(page: Page, paper: Paper, solutions: bool) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        document = Path(folder, "paper.html")
        document.write_text(paper.html(solutions), encoding="utf-8")
        visit(page, document.as_uri())
    if fault := page.evaluate(_FAULT):
        raise CourseError(f"{paper.problems.name} cannot be printed. In {fault}")
    page.evaluate("fitFormulas(0)")
    names = filter(None, (paper.problems.title, paper.version, f"Code {paper.code}"))
    warning = Markup("<b>SOLUTIONS. Do not hand out with the paper.</b>")
    return page.pdf(
        prefer_css_page_size=True,
        print_background=True,
        tagged=True,
        display_header_footer=True,
        header_template=_MARGIN.format(warning if solutions else "", ""),
        footer_template=_MARGIN.format(" · ".join(names), _PAGE),
    )


def _sealed(pdf: bytes) -> bytes:
    """Add the file's own digest as a comment, at a place where it moves no object."""
    body, word, end = pdf.rpartition(b"startxref")
    return body + f"%lecturelib {hashlib.sha256(pdf).hexdigest()}\n".encode() + word + end


def _is_untouched(pdf: bytes) -> bool:
    """Whether this command wrote the file, and nobody has annotated it since."""
    return _sealed(_SEAL.sub(b"", pdf)) == pdf

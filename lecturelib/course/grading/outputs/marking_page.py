"""The page on which answers are marked. It holds them as data, and shows one at a time.

Students' files are copied into a folder beside it, under names that say nothing of their owner
and with endings under which a browser runs nothing.
"""

import base64
import contextlib
import hashlib
import io
import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from markupsafe import Markup

from lecturelib.authoring.mathjax import mathjax_script
from lecturelib.course.grading.entry import Entry
from lecturelib.course.grading.files import copy
from lecturelib.course.grading.intake.submissions import File
from lecturelib.course.grading.outputs import markup
from lecturelib.course.grading.outputs.feedback import has_cause
from lecturelib.course.grading.scoring.notebook import Answer, data_url, digest
from lecturelib.course.grading.scoring.score import Result
from lecturelib.course.sets.markup import tex
from lecturelib.course.sets.problem_set import Exercise, ProblemSet

FOLDER = "marking_files"
_PICTURES = ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".avif"
_DOCUMENTS = ".pdf", ".docx", ".odt", ".xlsx", ".pptx", ".heic", ".tif", ".tiff", ".zip"
_FIELDS = "version", "seen", "merged", "points", "verdict", "comment", "blank"
_SVG_BYTES = 2**20
_MARKDOWN = markup.Markdown(tex)


class MarkingPage:
    """Writes ``marking.html`` into the folder `out`, for the `exercises` that can be marked."""

    def __init__(self, out: Path, exercises: list[Exercise]) -> None:
        self._out, self._exercises = out, exercises
        self._texts: dict[str, int] = {}
        self._copies = {"mathjax.js"}
        self._cause: Any = vars(markup.TEMPLATES.get_template("cause.html").module)["cause"]

    def write(self, problems: ProblemSet, works: Iterable[tuple[Entry, Result]]) -> None:
        """Write the page, taking one piece of work into memory at a time."""
        script = mathjax_script("tex-svg-full.js")
        (self._out / FOLDER).mkdir(exist_ok=True)
        shutil.copyfile(script, self._out / FOLDER / "mathjax.js")
        exercises = [
            {"name": e.name, "label": e.label, "points": e.points, "written": e.written}
            | {"notes": _MARKDOWN.text(f"{e.notes}\n\n{problems.notes}")}
            for e in self._exercises
        ]
        markup.write_page(
            self._out / "marking.html",
            "marking.html",
            problems=problems,
            exercises=exercises,
            works=(self._work(e, work) for e, work in works if e.files and e.result.scores),
            texts=self._texts,  # complete once the works have been written
            nonce=secrets.token_hex(16),
        )
        for old in (self._out / FOLDER).iterdir():
            if old.name not in self._copies and len(old.stem) == 64:
                old.unlink()

    def _work(self, entry: Entry, work: Result) -> dict[str, Any]:
        files = [self._file(file, file.name == work.file) for file in entry.files]

        def linked(target: str) -> str:
            name = target.replace("\\", "/").rpartition("/")[2].casefold()
            found = [f for f in files if f["picture"] and f["name"].casefold() == name]
            if len(found) != 1:
                return ""
            found[0]["linked"] = True
            return str(found[0]["picture"])

        macros, answers = markup.macros_of(work), {}
        elsewhere = _MARKDOWN.cells(work.elsewhere, macros, self._embed, linked)
        for e in self._exercises:
            score = entry.result.scores[e.name]
            answer = work.answers.get(e.name) or Answer(e.text, e.solution, ())
            answers[e.name] = {field: getattr(score, field) for field in _FIELDS} | {
                "same": score.same if e.written else "",
                "cause": self._cause(score, _MARKDOWN),
                "explained": has_cause(score, e),
                "witnesses": [(w.source, w.points) for w in score.witnesses],
                "question": self._text(answer.question),
                "solution": self._text(answer.solution),
                "html": _MARKDOWN.cells(answer.cells, macros, self._embed, linked),
            }
        names = [*entry.labels, entry.authors, work.identifier, *(f["name"] for f in files)]
        names += [name for student in entry.students for name in student.ids]
        return {
            "label": entry.label,
            "authors": entry.authors,
            "names": sorted(set(names) - {""}),
            "words": re.findall(r"[^\W\d_]{2,}", entry.authors),
            "alias": digest("", entry.label)[:4].upper(),
            "elsewhere": elsewhere,
            "files": files,
            "answers": answers,
        }

    def _text(self, markdown: str) -> int:
        """The number of a text that many answers share."""
        return self._texts.setdefault(_MARKDOWN.text(markdown), len(self._texts))

    def _file(self, file: File, is_graded: bool) -> dict[str, Any]:
        path = PurePosixPath(file.name)
        kind = path.suffix.lower()
        shown = {"name": path.name, "kind": kind, "graded": is_graded, "picture": ""}
        try:
            stream = file.open()
        except OSError as error:
            return shown | {"error": str(error)}
        with stream:
            start = stream.read(_SVG_BYTES)
            is_safe = kind in _PICTURES + _DOCUMENTS and (
                kind != ".pdf" or b"%PDF" in start[:1024]
            )
            name = file.digest + (kind if is_safe else ".txt")
            if self._is_new(name):
                stream.seek(0)
                copy(stream, self._out / FOLDER / name)
        shown["address"] = f"{FOLDER}/{name}"
        if kind in _PICTURES:
            shown["picture"] = shown["address"]
        elif kind == ".svg" and file.size <= _SVG_BYTES:
            shown["picture"] = data_url("image/svg+xml", start)
        elif kind in (".html", ".htm"):  # as Moodle and Canvas deliver text typed into them
            shown["text"] = Markup(
                start[: markup.ANSWER_CHARACTERS].decode(errors="replace")
            ).striptags()
        return shown

    def _embed(self, url: str) -> str:
        """Move a picture out of the page, which then opens quickly however many there are."""
        header, _, encoded = url.partition(",")
        kind = "." + header.removeprefix("data:image/").removesuffix(";base64")
        with contextlib.suppress(ValueError):
            content = base64.b64decode(encoded)
            name = hashlib.sha256(content).hexdigest() + kind
            if kind in _PICTURES:
                if self._is_new(name):
                    copy(io.BytesIO(content), self._out / FOLDER / name)
                return f"{FOLDER}/{name}"
        return url

    def _is_new(self, name: str) -> bool:
        self._copies.add(name)
        return not (self._out / FOLDER / name).exists()

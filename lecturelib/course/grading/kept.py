"""The class so far: the roster, and every submission that a results folder was given."""

import hashlib
import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lecturelib.course.grading.files import copy, recall, remember
from lecturelib.course.grading.intake.roster import Roster, read_roster
from lecturelib.course.grading.intake.submissions import (
    UNREADABLE,
    File,
    Submission,
    refuse,
    unzipped,
)
from lecturelib.course.grading.intake.table import plain_id

Version = dict[str, Any]
"""One hand-in: its `source`, whether it is `late`, and its `files`. Each of those is a name,
a size, the hash under which it is stored, and the reason if it could not be read."""


class Kept:
    """An index of submissions, each with its versions in the order in which they came."""

    def __init__(self, state: Path) -> None:
        self.path, self._folder = state / "class.json", state / "files"
        self._index: dict[str, dict[str, Any]] = recall(self.path)
        # The labels under which notebooks have just come to a class that already existed.
        self.added: list[str] = []
        self.replaced: dict[str, Submission] = {}
        self.notes: list[str] = []
        self._roster, self._new_roster = state / "roster.csv", b""
        self._rosters: list[str] = list(recall(state / "rosters.json"))

    def add(self, submissions: Sequence[Submission], source: Path) -> None:
        """Take in what is new. An old download, given again, undoes no later one."""
        place = str(source.resolve())
        gone = {k for k, r in self._index.items() if r["versions"][-1]["source"] == place}
        gone -= {plain_id(submission.label) for submission in submissions}
        for submission in submissions:
            files = [self._store(f) for file in submission.files for f in unzipped(file)]
            new = {"source": place, "late": submission.late, "files": files}
            key = plain_id(submission.label)
            if key in self._index:
                self._update(self._index[key]["versions"], new, submission)
                continue
            for old in sorted(gone):
                if _content(self._index[old]["versions"][-1]) == _content(new):
                    self.notes.append(
                        f"{old} is gone, and its files are now {submission.label}"
                    )
                    gone.remove(old)
                    del self._index[old]
                    break
            if _has_notebook(new) and self.path.exists():
                self.added.append(submission.label)
            owner = submission.name, submission.lms, submission.numbers
            self._index[key] = {"owner": owner, "versions": [new]}
        if gone and source.is_dir():
            self.notes.append(
                f"no longer in {source}, but still graded: {', '.join(sorted(gone))}. "
                "To drop one, write no under grade in decisions.csv"
            )

    def roster(self, path: Path | None) -> Roster | None:
        """Take in the roster at `path`, or else give the last one.

        Like an old download, an old worksheet that is given again undoes no later one. It would
        say that late work is on time, or is not there.
        """
        last = read_roster(self._roster) if self._roster.exists() else None
        if path is None:
            return last
        roster, content = read_roster(path), path.read_bytes()
        name = f"{path.name} {hashlib.sha256(content).hexdigest()}"
        # Moodle numbers the participants afresh for each assignment.
        numbers = [{s.lms_id for s in r.students} for r in (roster, last) if r]
        is_same = last and roster.lms == last.lms == "moodle" and numbers[0] & numbers[1]
        if is_same and name in self._rosters[:-1]:
            self.notes.append(
                f"a later worksheet has replaced {path}, and still counts. "
                "To go back to it, give it another name"
            )
            return last
        self._rosters = [*(n for n in self._rosters if n != name), name]
        self._new_roster = content
        return roster

    def submissions(self, wanted: Callable[[str], str]) -> list[Submission]:
        """The latest version of each, or that from the download `wanted` for its label."""
        found = []
        for record in self._index.values():
            name, lms, numbers = record["owner"]
            owner = Submission(name, lms, tuple(numbers))
            versions = record["versions"]
            chosen = [v for v in versions if Path(v["source"]).name == wanted(owner.label)]
            version = (chosen or versions)[-1]
            files = [self._file(*file) for file in version["files"]]
            found.append(replace(owner, late=version["late"], files=files))
        return sorted(found, key=lambda submission: submission.label.casefold())

    @property
    def downloads(self) -> set[str]:
        """The names of the zips and folders that have been given."""
        return {Path(v["source"]).name for r in self._index.values() for v in r["versions"]}

    @property
    def canvas_users(self) -> set[str]:
        """The numbers under which Canvas has delivered work."""
        owners = [record["owner"] for record in self._index.values()]
        return {numbers[-1] for _, lms, numbers in owners if lms == "canvas"}

    def save(self) -> None:
        """Make the additions last."""
        remember(self.path, self._index)
        if self._new_roster:
            copy(io.BytesIO(self._new_roster), self._roster)
            remember(self._roster.with_name("rosters.json"), self._rosters)

    def _update(self, versions: list[Version], new: Version, submission: Submission) -> None:
        same_source = [v for v in versions if v["source"] == new["source"]]
        last = versions[-1]
        if _content(new) in map(_content, same_source[-1:] or versions):
            return
        new["given"] = _content(new)
        if _has_notebook(new):
            self.replaced[submission.label] = submission
        else:  # a forgotten page of a proof adds to the notebook
            names = {name for name, *_ in new["files"]}
            new["files"] += [file for file in last["files"] if file[0] not in names]
        versions.append(new)

    def _store(self, file: File) -> list[Any]:
        try:
            with file.open() as stream:
                digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        except UNREADABLE as error:
            return [file.name, 0, "", str(error)]
        if not (self._folder / digest).exists():
            with file.open() as stream:
                copy(stream, self._folder / digest)
        return [file.name, file.size, digest, ""]

    def _file(self, name: str, size: int, digest: str, error: str) -> File:
        if not digest:
            return File(name, size, partial(refuse, error))
        return File(name, size, lambda: (self._folder / digest).open("rb"), digest)


def _has_notebook(version: Version) -> bool:
    return any(".ipynb" in name.lower() for name, *_ in version["files"])


def _content(version: Version) -> Any:
    """What was handed in, whatever the files were called."""
    hashes = sorted(digest for _, _, digest, _ in version["files"])
    return version.get("given") or [version["late"], *hashes]

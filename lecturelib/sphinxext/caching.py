"""Execute the notebooks side by side, and again whenever code that they imported changes."""

import hashlib
import json
import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from jupyter_cache import get_cache  # type: ignore[import-untyped]
from jupyter_cache.base import CacheBundleIn  # type: ignore[import-untyped]
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util.display import status_iterator

from lecturelib.authoring.refresh import execute
from lecturelib.authoring.source import PACKAGE
from lecturelib.sphinxext.outdated import Hashes, Inputs, are_current, hashes

# The last cell of a run. It lists the files imported from the library and from any other
# place but Python's own folders, whose packages are known by their versions.
_LIST_IMPORTS = """exec('''
import json, site, sys, sysconfig
installed = (sysconfig.get_path("stdlib"), *site.getsitepackages())
files = {n: getattr(m, "__dict__", {}).get("__file__") for n, m in list(sys.modules.items())}
print(json.dumps([
    file for name, file in files.items()
    if file and (name.split(".")[0] == "lecturelib" or not file.startswith(installed))
]))''', {})"""
_OTHER_PROCESSES = re.compile(
    r"^\s*(!|%%)|subprocess|multiprocessing|ProcessPool|joblib|n_jobs", re.M
)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _choose_cache)
    app.connect("env-before-read-docs", _fill_cache)


def _choose_cache(app: Sphinx, config: Config) -> None:
    """Start afresh when a package is installed, or an import may find another file."""
    packages = {info.name for folder in sys.path for info in Path(folder).glob("*.dist-info")}
    setting = sorted(packages), sys.version, PACKAGE, app.srcdir, os.environ.get("PYTHONPATH")
    name = hashlib.sha256(repr(setting).encode()).hexdigest()[:16]
    cache = app.outdir.parent / ".jupyter_cache" / name
    for old in cache.parent.glob("*/"):
        if old != cache:
            shutil.rmtree(old)
    config.nb_execution_cache_path = str(cache)


def current_run(cache: Any, notebook: NotebookNode) -> Any:
    """The cache's record of this code, or None if it has none or an imported file changed."""
    try:
        record = cache.match_cache_notebook(notebook)
    except KeyError:
        return None
    return record if are_current(record.data["imports"]) else None


def _fill_cache(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Run the notebooks that MyST-NB is about to run, which it would do one at a time."""
    config, inputs = app.config, Inputs.of(app)
    cache = get_cache(config.nb_execution_cache_path)
    for record in cache.list_cache_records():
        if "imports" not in record.data:  # MyST-NB ran it, so its imports are unknown
            cache.remove_cache(record.pk)
    waiting = {}
    for name in docnames:
        path = Path(env.doc2path(name))
        if path.suffix != ".ipynb" or any(map(path.match, config.nb_execution_excludepatterns)):
            continue
        # Other extensions may replace a source, as the one for problem sets does.
        source = [path.read_text(encoding="utf-8")]
        app.emit("source-read", name, source)
        notebook = nbformat.reads(source[0], as_version=4)
        settings = notebook.metadata.get("mystnb", {})
        if settings.get("execution_mode", config.nb_execution_mode) != "cache":
            continue
        if record := current_run(cache, notebook):
            inputs.reading[name] |= record.data["imports"]
        else:
            waiting[name] = notebook
    for notebook in waiting.values():
        with suppress(KeyError):  # if the run fails, MyST-NB must not find the older one
            cache.remove_cache(cache.match_cache_notebook(notebook).pk)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        runs = pool.map(lambda each: _run(each, config.nb_execution_timeout), waiting.values())
        progress = status_iterator(waiting, "executing... ", length=len(waiting))
        for name, imports in zip(progress, runs, strict=True):
            if imports is None:
                del inputs.reading[name]
                continue  # MyST-NB will run it again, and report the error in its own way
            inputs.reading[name] |= imports
            bundle = CacheBundleIn(waiting[name], env.doc2path(name), data={"imports": imports})
            cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _run(notebook: NotebookNode, timeout: int) -> Hashes | None:
    """Fill in the outputs, and return the files that were imported, or None if a cell fails."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    start = time.time()
    notebook.cells.append(nbformat.v4.new_code_cell(_LIST_IMPORTS))
    try:
        execute(notebook, timeout)
    except CellExecutionError:
        return None
    files = [Path(file) for file in json.loads(notebook.cells.pop().outputs[-1].text)]
    if _OTHER_PROCESSES.search(code):  # what they import cannot be seen
        files += PACKAGE.rglob("*.py")
    # A file saved during the run may differ from the one that ran, so it gets no valid hash.
    saved = [file for file in files if file.is_file() and file.stat().st_mtime >= start]
    return hashes(files) | dict.fromkeys(map(str, saved), "saved during the run")

"""Running the chapters side by side, and only those whose code or library has changed.

MyST-NB looks for each notebook's outputs in a cache, by the notebook's code. That cache is named
after everything else that an output depends on, so it cannot go stale, and is filled here.
"""

import os
import shutil
import sys
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from hashlib import sha256
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path
from typing import Any

from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from nbclient import execute
from sphinx.application import Sphinx
from sphinx.config import Config

from lecture_book.chapters import for_the_book
from lecture_book.homework import HANDOUTS, MASTERS


def fingerprint(*folders: object) -> str:
    """It changes with the name or the content of any file in these folders."""
    digest = sha256()
    for path in sorted(path for folder in folders for path in Path(str(folder)).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()


def name_the_cache(app: Sphinx, config: Config) -> None:
    packages = sorted(f"{each.name}=={each.version}" for each in distributions())
    machine = [sys.version, os.getenv("NPY_DISABLE_CPU_FEATURES"), *packages]
    sources = fingerprint(files("lecture_lib"), Path(__file__).parents[1] / "site_outputs")
    name = sha256(f"{sources} {machine}".encode()).hexdigest()[:16]
    cache = Path(app.doctreedir).with_name("outputs") / name
    for old in set(cache.parent.glob("*")) - {cache}:
        shutil.rmtree(old)
    config.nb_execution_cache_path = str(cache)
    # A change in any of these makes Sphinx read every page again.
    homework = Path(app.srcdir, MASTERS), Path(app.srcdir, HANDOUTS)
    config.book_sources = name + fingerprint(
        files("course_tools"), files("lecture_book"), *homework
    )


class Runner:
    """Starts all the notebooks that the cache lacks, and waits for each when its turn comes."""

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor()
        self.running: dict[str, Future[Any]] = {}

    def start(self, app: Sphinx, env: Any, pages: list[str]) -> None:
        if app.config.nb_execution_mode != "cache":
            return
        cache = get_cache(app.config.nb_execution_cache_path)
        for page in pages:
            if (path := Path(env.doc2path(page))).suffix == ".ipynb":
                notebook = for_the_book(path)
                with suppress(KeyError):
                    cache.match_cache_notebook(notebook)
                    continue
                # Recorded times would change the cells, by which the cache knows a notebook.
                options: dict[str, Any] = {"record_timing": False, "coalesce_streams": True}
                options["timeout"] = app.config.nb_execution_timeout
                self.running[page] = self.pool.submit(
                    execute, notebook, str(path.parent), **options
                )

    def collect(self, app: Sphinx, page: str, source: list[str]) -> None:
        if run := self.running.pop(page, None):
            bundle = CacheBundleIn(run.result(), str(app.env.doc2path(page)))
            cache = get_cache(app.config.nb_execution_cache_path)
            cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)

    def stop(self, app: Sphinx, error: Exception | None) -> None:
        self.pool.shutdown(cancel_futures=True)


def write_on_every_core(app: Sphinx, env: Any) -> None:
    """Reading stays in this process, which holds the running notebooks."""
    app.parallel = os.cpu_count() or 1


def setup(app: Sphinx) -> None:
    runner = Runner()
    app.add_config_value("book_sources", "", "env")
    app.connect("config-inited", name_the_cache)
    app.connect("env-before-read-docs", runner.start)
    app.connect("source-read", runner.collect)
    app.connect("env-updated", write_on_every_core)
    app.connect("build-finished", runner.stop)

"""The one setting that publishing needs, the chapters' install cell, and the workflow."""

import ast
import asyncio
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from IPython.core.inputtransformer2 import TransformerManager

from course_tools.chapters import chapters, notebooks
from course_tools.releasing.wheel import BROWSER_INSTALL_CODE

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow
URL = "https://github.com/owner/name"
CHAPTER = "notebooks/01-small.ipynb"


def create_minimal_book(book_directory, url):
    """Create a one-chapter book with the project's configuration, extension and scripts."""
    for name in ["book/_ext", "book/_static", "book/scripts"]:
        shutil.copytree(ROOT / name, book_directory / name)
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))
    config["repository"] = {"url": url, "branch": "main"}
    config["execute"]["execute_notebooks"] = "off"
    (book_directory / "_config.yml").write_text(yaml.safe_dump(config))
    (book_directory / "_toc.yml").write_text(f"format: jb-book\nroot: {CHAPTER}\n")
    (book_directory / "notebooks").mkdir()
    notebook = nbformat.read(chapters()[0], 4)
    notebook.cells = [nbformat.v4.new_markdown_cell("# Small"), nbformat.v4.new_code_cell("1")]
    nbformat.write(notebook, book_directory / CHAPTER)
    return write_install_cells(book_directory)


def write_install_cells(book_directory):
    command = [sys.executable, book_directory / "book" / "scripts" / "install_cell.py"]
    return subprocess.run(command, capture_output=True, text=True)


def build_and_list_external_links(book_directory):
    """Build the book, and list the links in its chapter's header that leave the site."""
    subprocess.run(
        [Path(sys.executable).with_name("jupyter-book"), "build", book_directory], check=True
    )
    html = (book_directory / "_build" / "html" / CHAPTER).with_suffix(".html").read_text("utf-8")
    links = BeautifulSoup(html, "html.parser").select(".bd-header-article a[href^=http]")
    return {link["href"] for link in links}


def run_install_cell(book_directory):
    """Run the cell, and return the magic commands that it invoked."""
    cell = TransformerManager().transform_cell(
        nbformat.read(book_directory / CHAPTER, 4).cells[1].source
    )
    magic_commands = []
    shell = SimpleNamespace(run_line_magic=lambda *words: magic_commands.append(" ".join(words)))
    code = compile(cell, "cell", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    asyncio.run(eval(code, {"get_ipython": lambda: shell}))
    return magic_commands


@pytest.mark.exhaustive
def test_without_a_url_nothing_links_to_a_repository(tmp_path):
    create_minimal_book(tmp_path, "").check_returncode()
    assert build_and_list_external_links(tmp_path) == set()


def test_the_url_turns_on_the_colab_binder_and_edit_links(tmp_path):
    create_minimal_book(tmp_path, URL).check_returncode()
    assert build_and_list_external_links(tmp_path) == {
        URL,
        f"{URL}/edit/main/{CHAPTER}",
        f"https://colab.research.google.com/github/owner/name/blob/main/{CHAPTER}",
        f"https://mybinder.org/v2/gh/owner/name/main?urlpath=lab/tree/{CHAPTER}",
    }


def test_the_cell_installs_from_the_repository_on_colab_and_nowhere_else(tmp_path, monkeypatch):
    create_minimal_book(tmp_path, f"{URL}/")
    assert run_install_cell(tmp_path) == []
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    assert run_install_cell(tmp_path) == [f"pip install --quiet --no-deps git+{URL}@main"]


def test_the_cell_explains_a_missing_library(tmp_path, monkeypatch):
    create_minimal_book(tmp_path, URL)
    monkeypatch.setitem(sys.modules, "lecture_lib", None)
    with pytest.raises(ModuleNotFoundError, match="not by name"):
        run_install_cell(tmp_path)


def test_writing_the_cell_is_idempotent(tmp_path):
    assert "01-small.ipynb" in create_minimal_book(tmp_path, URL).stdout
    before = (tmp_path / CHAPTER).read_bytes()
    assert write_install_cells(tmp_path).stdout == ""
    assert (tmp_path / CHAPTER).read_bytes() == before


@pytest.mark.parametrize(
    "url", ["git@github.com:owner/name.git", f"{URL}.git", f"{URL}/tree/main", f"{URL} # ours"]
)
def test_a_url_that_would_give_broken_links_is_refused(tmp_path, url):
    process = create_minimal_book(tmp_path, url)
    assert process.returncode == 1
    assert f"repository.url in _config.yml is {url!r}" in process.stderr
    assert len(nbformat.read(tmp_path / CHAPTER, 4).cells) == 2


def test_every_notebook_has_the_current_install_cell():
    for path in notebooks():
        first_cell = next(cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")
        assert BROWSER_INSTALL_CODE in first_cell.source, path


def test_the_pages_name_the_wheel_of_the_version_in_pyproject():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    pages = [ROOT / "README.md", *ROOT.glob("book/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    assert set(re.findall(r"lecture_lib-([\d.]+)-py3", text)) == {version}


def test_actionlint_accepts_the_workflow(tool):
    (workflow,) = ROOT.glob(".github/workflows/*.yml")
    subprocess.run([tool("actionlint/bin/actionlint"), workflow], check=True)

"""Keep the cell that installs the library, in a browser or on Colab, the same in every chapter.

Colab opens a chapter straight from the repository, so the cell has to be stored in each.
"""

import re
import sys
from pathlib import Path

import nbformat
import yaml

from course_tools.chapters import notebooks
from course_tools.releasing.wheel import BROWSER_INSTALL_CODE

ROOT = Path(__file__).parents[2]
TAG = "install"

HEADING = "# Run this first. In {environments}, it installs the book's library.\n"
# Colab has every dependency, and shows widgets only with its own version of ipywidgets.
COLAB_INSTALL_CODE = """\
elif "google.colab" in sys.modules:
    %pip install --quiet --no-deps git+{url}@{branch}
"""
LOCAL_CHECK = """\
elif not find_spec("lecture_lib"):
    raise ModuleNotFoundError(
        "This chapter needs lecture_lib. Install it as the book's page on running the "
        "chapters says, and not by name: the name on PyPI is not this project's."
    )"""


def build_cell_source() -> str:
    repository = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))["repository"]
    url, branch = repository["url"], repository["branch"]
    if url and not re.fullmatch(r"https://github\.com/[\w-]+/[\w.-]+(?<!\.git)/?", url):
        sys.exit(
            f"repository.url in _config.yml is {url!r}, but it must be empty or have the form "
            "https://github.com/owner/name, without .git. Colab opens notebooks from GitHub only."
        )
    if not re.fullmatch(r"[\w./-]+", str(branch)):
        sys.exit(f"repository.branch in _config.yml is {branch!r}. Use letters, digits and ./_-")
    colab = COLAB_INSTALL_CODE.format(url=url.rstrip("/"), branch=branch) if url else ""
    environments = "a browser or on Colab" if url else "a browser"
    return HEADING.format(environments=environments) + BROWSER_INSTALL_CODE + colab + LOCAL_CHECK


def update_install_cell(notebook: nbformat.NotebookNode) -> bool:
    """Make the install cell the first code cell, and return whether anything changed."""
    index, first_cell = next(
        (k, cell) for k, cell in enumerate(notebook.cells) if cell.cell_type == "code"
    )
    if TAG not in first_cell.metadata.get("tags", []):
        metadata = {"tags": [TAG, "remove-cell"], "jupyter": {"source_hidden": True}}
        first_cell = nbformat.v4.new_code_cell(metadata=metadata)
        notebook.cells.insert(index, first_cell)
    old_source, first_cell.source = first_cell.source, build_cell_source()
    return bool(old_source != first_cell.source)


if __name__ == "__main__":
    for path in notebooks(ROOT / "notebooks"):
        chapter = nbformat.read(path, as_version=4)
        if update_install_cell(chapter):
            nbformat.write(chapter, path)
            print(f"Rewrote the install cell of {path.name}. Commit it before you publish.")

"""A second build runs only what has changed, and is never stale."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

ROOT = Path(__file__).parents[2]
CODE = "import uuid, lecture_lib as ll\nprint(f'ran {uuid.uuid4().hex} with {ll.checks.LARGEST}')"
METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}

pytestmark = pytest.mark.slow


def write_notebook(path, text, code=CODE):
    cells = [new_markdown_cell(f"# Title\n\n{text}"), new_code_cell(code)]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), path)


@pytest.mark.exhaustive
def test_only_a_change_in_the_code_or_the_library_runs_a_chapter_again(tmp_path):
    for name in ["book/_ext", "book/_static", "lecture_lib"]:
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: a\nchapters:\n- file: b\n")

    def run_make():
        command = ["make", "--file", ROOT / "Makefile", "pages"]
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "LECTURE_LIB_STRICT": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    def build_and_read_outputs():
        assert (process := run_make()).returncode == 0, process.stderr
        assert "Executing notebook" not in process.stdout  # MyST-NB found it in the cache
        pages = [(tmp_path / f"_build/html/{name}.html").read_text("utf-8") for name in "ab"]
        return [re.search(r"ran (\w{32}) with (\S+)", page).groups() for page in pages]

    write_notebook(tmp_path / "a.ipynb", "One.")
    write_notebook(tmp_path / "b.ipynb", "Two.", f"{CODE}\n1")
    a, b = build_and_read_outputs()

    write_notebook(tmp_path / "a.ipynb", "Reworded.")
    write_notebook(tmp_path / "b.ipynb", "Two.", f"{CODE}\n2")
    same, rerun = build_and_read_outputs()
    assert (same, rerun != b) == (a, True)
    assert "Reworded." in (tmp_path / "_build/html/a.html").read_text("utf-8")

    checks = tmp_path / "lecture_lib" / "checks.py"
    checks.write_text(checks.read_text("utf-8").replace("= 1e100", "= 1e99"), "utf-8")
    assert [value for _, value in build_and_read_outputs()] == ["1e+99", "1e+99"]

    write_notebook(
        tmp_path / "a.ipynb", "One.", "import lecture_lib as ll\nll.check('it', 2, '<', 1)"
    )
    assert "2 < 1 is false" in run_make().stderr

    write_notebook(tmp_path / "a.ipynb", "{nonsense}`role`")
    assert [run_make().returncode, run_make().returncode] == [2, 2]  # the warning recurs


def test_refreshing_keeps_the_ids_of_cells_that_have_moved(tmp_path):
    cells = [new_markdown_cell("New", id="added"), new_code_cell("1 + 1", id="cell-0")]
    nbformat.write(new_notebook(cells=cells), path := tmp_path / "a.ipynb")
    subprocess.run([sys.executable, ROOT / "book/scripts/refresh.py", path], check=True)
    cells = nbformat.read(path, 4).cells
    assert [cell.id for cell in cells] == ["added", "cell-0"]
    assert cells[1].outputs[0].data["text/plain"] == "2"

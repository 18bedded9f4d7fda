"""The commands that an author waits for, in a new clone. Usage: workflow.py [COMMIT ...]

Each commit is timed in turn, so that two can be compared in one run. It needs `make tools`.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import print_heading, print_row

ROOT = Path(__file__).parents[2]


def time_make_target(clone, target, *options):
    if f"\n{target}:" not in (clone / "Makefile").read_text("utf-8"):
        return ""
    start_time = time.perf_counter()
    environment = os.environ | {"CI": "true", "MAKEFLAGS": ""}
    process = subprocess.run(
        ["make", *options, target], cwd=clone, env=environment, capture_output=True
    )
    if process.returncode:
        sys.exit((process.stdout[-5000:] + process.stderr[-2000:]).decode(errors="replace"))
    return f"{time.perf_counter() - start_time:.0f}"


def edit_notebook(path, cell_type):
    notebook = json.loads(path.read_text("utf-8"))
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == cell_type]
    cells[1]["source"].append("\n\n# Edited" if cell_type == "code" else " Edited.")
    path.write_text(json.dumps(notebook), "utf-8")


def measure_commit(commit, clone):
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    shutil.copytree(ROOT / ".tools", clone / ".tools", symlinks=True)
    subprocess.run(["make", ".venv/installed"], cwd=clone, capture_output=True, check=True)
    yield "`make test`, from cold", time_make_target(clone, "test")
    yield "the exhaustive tests", time_make_target(clone, "test-full", "--assume-old=test")
    yield "`make quick`", time_make_target(clone, "quick")
    shutil.rmtree(clone / "_build")
    yield "`make book`, from cold", time_make_target(clone, "book")
    for name, cell_type in [("04-exp3", "markdown"), ("04-exp3", "code"), ("06-rates", "code")]:
        edit_notebook(clone / "notebooks" / f"{name}.ipynb", cell_type)
        yield (
            f"`make book`, after editing the {cell_type} of {name}",
            time_make_target(clone, "book"),
        )


if __name__ == "__main__":
    for commit in sys.argv[1:] or ["HEAD"]:
        print_heading(f"Working on the book at {commit}", "command", "seconds")
        with TemporaryDirectory() as directory:
            for cells in measure_commit(commit, Path(directory, "clone")):
                print_row(*cells)

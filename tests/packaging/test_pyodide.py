"""The library's doctests and the homework's self-check, on the 32-bit Python of a browser."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from homework import kit

from course_tools.formats.assignment import Assignment
from course_tools.releasing import wheel
from course_tools.releasing.release import release
from lecture_lib.results import Result

ROOT = Path(__file__).parents[2]
#: These need matplotlib or ipywidgets, which this Pyodide lacks.
EXCLUDED_MODULES = (
    r"show\.(?!text|check_display)|widgets\.(display|explorer|game|practice|proof_editor\.widget)"
)
DOCTESTS = """
import doctest, importlib, sys
sys.dont_write_bytecode = True
sys.path.insert(0, "/checkout")
import lecture_lib as ll
ll.results.Result.to_dataframe.__doc__ = None  # its example needs pandas
modules = map(importlib.import_module, {module_names})
failed, tried = map(sum, zip(*(doctest.testmod(m, extraglobs=dict(ll=ll)) for m in modules)))
print(sys.maxsize.bit_length() + 1, "bits,", failed, "failed of", tried)
"""
SELF_CHECK = """
import json, os, pathlib, sys
sys.path[:0] = ["", "/checkout/library"]
for notebook in sorted(pathlib.Path("/checkout").glob("*/student/cells.json")):
    os.chdir(notebook.parent)
    sys.path_importer_cache.clear()
    names = {}
    for cell in json.loads(notebook.read_text()):
        exec(cell, names)
"""


@pytest.fixture
def run_in_pyodide(tool, require):
    """``run_in_pyodide(directory, code)`` mounts the directory at /checkout and returns stdout."""
    node = require(shutil.which("node"), "There is no `node` on PATH.")
    script = Path(__file__).with_name("run_in_pyodide.mjs")

    def run_in_pyodide(directory, code):
        process = subprocess.run(
            [node, script, tool("pyodide"), directory, code], capture_output=True
        )
        return (process.stdout + process.stderr[-2000:]).decode()

    return run_in_pyodide


def test_every_doctest_passes(run_in_pyodide):
    example_counts = {}
    for path in ROOT.glob("lecture_lib/**/*.py"):
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        count = path.read_text("utf-8").count(">>> ")
        if count and not re.search(EXCLUDED_MODULES, name):
            example_counts[name] = count
    example_counts["lecture_lib.results"] -= Result.to_dataframe.__doc__.count(">>> ")
    output = run_in_pyodide(ROOT, DOCTESTS.format(module_names=list(example_counts)))
    assert f"32 bits, 0 failed of {sum(example_counts.values())}\n" in output, output


@pytest.mark.exhaustive
def test_every_stub_fails_its_self_check_and_every_model_answer_passes(run_in_pyodide, tmp_path):
    if not kit.MASTERS:
        pytest.skip("The masters are kept elsewhere.")
    expected = []
    for master in kit.MASTERS:
        release(master, out := tmp_path / master.stem)
        ZipFile(out / "student" / wheel.NAME).extractall(tmp_path / "library")
        handout_cells = Assignment.load(out / "autograder").cells
        cells = [
            cell.source
            for cell in handout_cells
            if cell.role == "setup" or "SelfCheck" in cell.source
        ]
        solved = nbformat.read(out / "autograder" / master.name, 4).cells
        for stub in (
            cell for cell in handout_cells if cell.role == "stub" and "def " in cell.source
        ):
            (answer,) = (c.source for c in solved if c.source.startswith(stub.source[:30]))
            check = f"grader.check({stub.question!r})"
            cells += [stub.source, check, answer, check]
            expected += [(stub.question, "not yet"), (stub.question, "the public tests pass")]
        (out / "student" / "cells.json").write_text(json.dumps(cells))
    output = run_in_pyodide(tmp_path, SELF_CHECK)
    assert re.findall(r"^(\w+): ([a-z ]+)\.", output, re.MULTILINE) == expected, output
    assert output.count("returns nothing yet") == len(expected) / 2 >= 3 * len(kit.MASTERS)

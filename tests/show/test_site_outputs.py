"""The outputs of a kernel that starts as the book's build starts it."""

from pathlib import Path

import pytest
from nbclient import execute
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from lecture_lib.show.environment import STATIC_VARIABLE

EXPECTED_HTML = {
    "import lecture_lib as ll; figure, axes = ll.figures.canvas('Blank.'); figure": "<svg",
    "ll.explore(lambda _: figure, 'k', [1, 2])": '<input type="range"',
    "ll.play([[0, 1]] * 2)": "data-deals",
    "ll.practice(5)": "data-practice",
    "ll.break_the_proof('Theorem 9')": "<form",
}


@pytest.mark.slow
def test_kernel_renders_static_outputs_and_a_rendering_error_fails_the_notebook(monkeypatch):
    startup_path = Path(__file__).parents[2] / "book/_ext/kernel_startup.py"
    monkeypatch.setenv("PYTHONSTARTUP", str(startup_path))
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    sources = [*EXPECTED_HTML, "axes.set_xlabel('$^$'); figure"]
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    with pytest.raises(CellExecutionError, match="set_xlabel"):
        execute(notebook)
    for cell in notebook.cells[:-1]:
        (output,) = cell.outputs
        assert EXPECTED_HTML[cell.source] in output.data["text/html"]

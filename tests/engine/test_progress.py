import io
import sys

import nbformat
import pytest
from fixtures import TABLE_A
from nbclient import NotebookClient

import lecture_lib as ll


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    "work",
    [
        lambda: ll.simulate(ll.Uniform(), TABLE_A),
        lambda: ll.sweep({1: (ll.Uniform(), TABLE_A)}),
        pytest.param(
            lambda: ll.simulate(ll.Uniform(), TABLE_A, backend="numba"), marks=pytest.mark.slow
        ),
        lambda: ll.exact(ll.Uniform(), TABLE_A),
    ],
)
@pytest.mark.parametrize(
    ("stream", "delay", "is_shown"),
    [(Terminal, 0, True), (Terminal, 1e9, False), (io.StringIO, 0, False)],
)
def test_only_long_work_in_a_terminal_shows_a_bar(monkeypatch, work, stream, delay, is_shown):
    monkeypatch.setattr("lecture_lib.engine.progress.DELAY_SECONDS", delay)
    monkeypatch.setattr(sys, "stderr", stream())
    work()
    written = sys.stderr.getvalue()
    assert ("%|" in written) == is_shown
    assert written.rstrip("\r").split("\r")[-1].strip() == ""  # erased at the end


def test_a_notebook_shows_a_bar_and_stores_none_of_it():
    updates = []

    class RecordingClient(NotebookClient):
        def process_message(self, message, *rest):
            updates.append(str(message["content"].get("data")))
            return super().process_message(message, *rest)

    code = "import lecture_lib as ll; ll.engine.progress.DELAY_SECONDS = 0\n"
    code += "ll.simulate(ll.Uniform(), [[0, 1]] * 9);"
    notebook = RecordingClient(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    ).execute()
    assert any("%|" in update for update in updates)
    assert [output.data for output in notebook.cells[0].outputs] == [{}]

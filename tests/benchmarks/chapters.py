"""Each chapter in a new kernel, as the site's build runs it, and its slowest live redraw."""

import os
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from timing import print_heading, print_row

from lecture_lib.show.environment import STATIC_VARIABLE

REDRAW = """
import gc, timeit
from lecture_lib.widgets.explorer import Explorer

def time_redraws(slider):
    for index in [*range(len(slider.options))] * 2:
        yield timeit.timeit(lambda: setattr(slider, "index", index), number=1)

explorers = [each for each in gc.get_objects() if type(each) is Explorer]
print(max(max(time_redraws(each.widget.children[0])) for each in explorers))
"""

if __name__ == "__main__":
    os.environ[STATIC_VARIABLE] = "1"
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).parents[2] / "book/_ext/kernel_startup.py")
    print_heading("Chapters", "chapter", "seconds", "slowest redraw, ms")
    for path in sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells.append(probe := nbformat.v4.new_code_cell(REDRAW))
        starts = [time.perf_counter()]
        NotebookClient(
            notebook, on_cell_start=lambda log=starts, **_: log.append(time.perf_counter())
        ).execute()
        print_row(
            path.stem, f"{starts[-1] - starts[0]:.1f}", f"{float(probe.outputs[0].text) * 1e3:.0f}"
        )

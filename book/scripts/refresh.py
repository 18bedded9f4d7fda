"""Run notebooks and store their outputs, which nbval later compares with a new run."""

import os
import sys
from base64 import b64decode
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import install_cell
import nbformat
from nbclient import NotebookClient

from course_tools.chapters import PATTERN
from lecture_lib.show.environment import STRICT_VARIABLE

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
COLLAPSED_TAGS = {"claim", "hide-input", "remove-input", "remove-cell"}
README_CAPTION, README_IMAGE = "**Figure 6.2.**", Path(__file__).parents[1] / "rates.png"
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def refresh_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    os.environ[STRICT_VARIABLE] = "1"  # a false check stops the run, and nothing is stored
    if path.match(PATTERN):
        install_cell.update_install_cell(notebook)
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata = {"kernelspec": KERNELSPEC, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        # A widget view needs a live kernel, and a closed progress bar is an empty output.
        for output in cell.outputs:
            data = output.get("data", {})
            data.pop(WIDGET_MIME_TYPE, None)
            # A figure's PNG shows everywhere, and its SVG would double the file.
            if "image/png" in data or "still-" in data.get("text/html", ""):
                data.pop("text/html", None)
        cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
        # Each front end folds cells by metadata of its own.
        tags = set(cell.metadata.get("tags", []))
        for key in ("jupyter", "cellView"):
            cell.metadata.pop(key, None)
        if tags & COLLAPSED_TAGS:
            cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")
    nbformat.write(notebook, path)
    for cell, caption in pairwise(notebook.cells):
        if caption.source.startswith(README_CAPTION):
            README_IMAGE.write_bytes(b64decode(cell.outputs[0].data["image/png"]))


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]]
    with ProcessPoolExecutor() as pool:
        for path, _ in zip(paths, pool.map(refresh_outputs, paths), strict=True):
            print(path, flush=True)

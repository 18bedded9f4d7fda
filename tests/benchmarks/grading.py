"""Time ``lecture-lib grade`` on a Canvas class of 120, and its marking page.

Usage: grading.py [MASTER]

Each submission is the master's solution, made distinct. One in four leaves a question unanswered,
one in ten has a syntax error, and one in twenty has an endless loop. A key's time runs from its
press until the next frame has been drawn, with a key every 100 ms.
"""

import csv
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_code_cell
from playwright.sync_api import sync_playwright

from course_tools.formats.assignment import LABELLED, Assignment

COMMAND = Path(sys.executable).with_name("lecture-lib")
MASTER = Path(__file__).parents[2] / "notebooks" / "homework" / "hw3.ipynb"
CLASS = 120
STOPWATCH = """() => {
  window.times = [];
  addEventListener("keydown", ({timeStamp}) => requestAnimationFrame(
    () => setTimeout(() => times.push(performance.now() - timeStamp))
  ), true);
}"""


def write_submissions(out, name, directory):
    solved = nbformat.read(out / "autograder" / name, 4).cells
    answers = [cell.source for cell in solved if "# BEGIN SOLUTION" in cell.source]
    models = {each.name: each.solution for each in Assignment.load(out / "autograder").questions}
    for student in range(CLASS):
        notebook = nbformat.read(out / "student" / name, 4)
        stubs = [c for c in notebook.cells if "otter_answer_cell" in c.metadata.get("tags", [])]
        code = [cell for cell in stubs if cell.cell_type == "code"]
        for cell, answer in list(zip(code, answers, strict=True))[student % 4 == 0 :]:
            cell.source = f"{answer}\n# student {student}"
        for cell in stubs:
            if cell.cell_type == "markdown":
                model = models[LABELLED.search(cell.source)[1]].partition("**Rubric")[0]
                cell.source += model.replace(". ", rf", so $\mathbf E[X]\le{student}$. ", 3)
        if student % 10 == 1:
            notebook.cells.append(new_code_cell("def broken(:"))
        if student % 20 == 2:
            notebook.cells.append(new_code_cell("while True: pass"))
        nbformat.write(notebook, directory / f"student_{1000 + student}_{5000 + student}_{name}")


def time_marking(page):
    """Mark the last question for the whole class, with a comment on one answer in four."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(offline=True)
        begun = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".shown mjx-container")
        print(f"the page shows its first formula after {time.perf_counter() - begun:.1f} s")
        tab.keyboard.type("Marker\n")
        tab.locator("#questions button").last.click()
        tab.evaluate(STOPWATCH)
        parts = tab.locator("#parts input:visible").count()
        for student in range(CLASS):
            keys = "f" if student % 4 else "1\n" * parts + f"See step {student}.\n"
            tab.keyboard.type(keys, delay=100)
        times = sorted(tab.evaluate("times"))
        print(
            f"{len(times)} keys, to {tab.locator('#questions button').last.inner_text()}: "
            f"median {statistics.median(times):.0f} ms, "
            f"99th percentile {times[int(0.99 * len(times))]:.0f} ms, slowest {times[-1]:.0f} ms"
        )


def main(master):
    with TemporaryDirectory() as temporary:
        out, directory, results = (Path(temporary, name) for name in ("out", "in", "results"))
        subprocess.run([COMMAND, "release", master, out], check=True, stdout=subprocess.DEVNULL)
        directory.mkdir()
        write_submissions(out, master.name, directory)
        for label in ("first run", "second run"):
            begun = time.perf_counter()
            command = [COMMAND, "grade", out, directory, results, "--jobs=2"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            print(f"{label}: {CLASS} submissions in {time.perf_counter() - begun:.1f} s, 2 jobs")
        with (results / "grades.csv").open(encoding="utf-8-sig") as sheet:
            print("totals:", dict(Counter(row["total"] for row in csv.DictReader(sheet))))
        time_marking(results / "answers.html")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else MASTER)

"""`make pdf`, on the outputs that the site was built from."""

import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

from course_tools.chapters import notebooks

ROOT = Path(__file__).parents[2]
CELLS = [cell for path in notebooks() for cell in nbformat.read(path, 4).cells]

pytestmark = pytest.mark.exhaustive


@pytest.fixture(scope="module")
def pdf(site, require):
    for program in ["latexmk", "kpsewhich", "pdftotext"]:
        require(shutil.which(program), f"There is no `{program}` on PATH: see book/running.md.")
    for file in ["adjustbox.sty", "luaotfload.sty", "FreeSerif.otf", "DejaVuSans.ttf"]:
        path = subprocess.run(["kpsewhich", file], capture_output=True).stdout
        require(path, f"TeX lacks {file}: see book/running.md.")
    subprocess.run(
        ["make", "--assume-old=book", "--assume-old=.venv/installed", "pdf"], cwd=ROOT, check=True
    )
    return site.parent / "latex" / "book.pdf"


@pytest.fixture(scope="module")
def text(pdf):
    return subprocess.check_output(["pdftotext", "-raw", pdf, "-"], encoding="utf-8")


def test_no_glyph_is_missing(pdf, text):
    assert "Missing character" not in pdf.with_suffix(".log").read_text("utf-8", "replace")
    assert re.search(r"✓ Proposition 8: [\d.]+ ≤ [\d.]+", text)
    assert re.search(r"E\[Reg\] = 0, and E\[R̂\] = 1", text)
    assert re.search(r"η +expected regret +bound\s+[\d.]+ +[\d.]+ ± ", text)


def test_no_box_overflows_into_the_margin(pdf):
    log = pdf.with_suffix(".log").read_text("utf-8", "replace")
    overfull = re.findall(r"Overfull \\[hv]box \(([\d.]+)pt(.*)", log)
    assert [(points, location) for points, location in overfull if float(points) > 10] == []


def test_every_reference_resolves(pdf):
    log = pdf.with_suffix(".log").read_text("utf-8", "replace").replace("\n", "")
    assert re.findall(r"reference `([^']*)'", log) == []


def test_every_figure_and_explorer_is_a_vector_drawing(pdf, text):
    outputs = [output for cell in CELLS for output in cell.get("outputs", [])]
    image_count = sum("image/png" in output.get("data", {}) for output in outputs)
    included = re.findall(r"includegraphics.*\.pdf}", pdf.with_suffix(".tex").read_text("utf-8"))
    assert len(included) == image_count + 1 > 1  # and the welcome page's
    assert " image " not in subprocess.check_output(["pdfimages", "-list", pdf], text=True)
    assert "share of uniform play γ" in text


def test_every_solution_has_a_heading(text):
    solution_count = sum(cell.source.startswith("[Solution to") for cell in CELLS)
    assert len(re.findall(r"^\s*Solution$", text, re.MULTILINE)) == solution_count > 0


def test_the_algorithm_is_printed_and_the_plotting_code_is_not(text):
    assert "class PlainExp3" in text
    assert any("def draw_step_size" in cell.source for cell in CELLS)
    assert "def draw_step_size" not in text
    assert "piplite" not in text

"""What every chapter must have, read from the stored notebooks."""

import ast
import re
from base64 import b64decode
from itertools import pairwise
from pathlib import Path
from symtable import symtable

import nbformat
import pytest
from chapters import notebook_mutation
from tiers import select_core_chapters

import lecture_lib as ll
from course_tools.chapters import chapters, notebooks
from lecture_lib.widgets.problems import PROBLEM_KINDS

ROOT = Path(__file__).parents[2]
COLLAPSED_TAGS = {"claim", "hide-input", "remove-input", "remove-cell"}


def read_cells(path):
    return nbformat.read(path, as_version=4).cells


@pytest.fixture(params=chapters(), ids=lambda path: path.stem)
def chapter(request):
    return request.param


@pytest.fixture(params=notebooks(), ids=lambda path: f"{path.parent.name}/{path.stem}")
def notebook(request):
    """A chapter, or a chapter's solutions."""
    return request.param


def get_solutions_path(chapter):
    return chapter.parent / "solutions" / chapter.name


def get_tags(cell):
    return set(cell.metadata.get("tags", []))


def join_markdown(cells):
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_every_chapter_is_in_the_table_of_contents():
    listed = re.findall(r"notebooks/(\S+)", (ROOT / "_toc.yml").read_text(encoding="utf-8"))
    assert listed == [path.stem for path in chapters()] != []


def test_nbval_compares_every_cell(notebook):
    # nbval passes a cell that was stored unrun, or that carries one of its markers.
    code = [cell for cell in read_cells(notebook) if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not re.search("(?i)nbval|raises-exception", str([(c.source, get_tags(c)) for c in code]))


def test_checks_have_cells_of_their_own_and_nothing_asserts(notebook):
    for cell in notebook_mutation.read_code_cells(notebook):
        nodes = list(ast.walk(ast.parse(cell.source)))
        assert not any(isinstance(node, ast.Assert | ast.Raise) for node in nodes), cell.source
        calls = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == "ll.check"]
        kinds = {"claim" if "claim=True" in ast.unparse(call) else "step" for call in calls}
        assert kinds == get_tags(cell) & {"claim", "step"}, cell.source
        if kinds:
            assert len(get_tags(cell)) == 1, cell.source
            lines = "".join(output.get("text", "?") for output in cell.outputs).splitlines()
            assert {line[:2] for line in lines} == {"✓ "}, cell.source
            assert len(lines) <= 6, cell.source


def test_a_lesson_shows_its_result(notebook):
    for cell in notebook_mutation.read_code_cells(notebook):
        if not get_tags(cell) and re.search(r"ll\.(simulate|sweep|exact|ledgers)", cell.source):
            defines = isinstance(ast.parse(cell.source).body[-1], ast.FunctionDef | ast.ClassDef)
            assert cell.outputs or defines, cell.source


def test_visible_cells_are_short_and_the_others_are_folded(notebook):
    for cell in read_cells(notebook):
        assert ("jupyter" in cell.metadata) == bool(get_tags(cell) & COLLAPSED_TAGS), cell.source
        if cell.cell_type == "code" and not get_tags(cell) & COLLAPSED_TAGS:
            assert len([line for line in cell.source.splitlines() if line]) <= 17, cell.source


def test_five_exercises_each_with_a_cell_to_work_in_and_a_link(chapter):
    number = int(chapter.name[:2])
    cells = read_cells(chapter)[: -2 if number in PROBLEM_KINDS else None]
    answers = {
        cell.id: cell.source.replace("](../", "](")
        for cell in read_cells(get_solutions_path(chapter))
    }
    assert "<details" not in join_markdown(cells)
    for k in range(1, 6):
        question, work, link = cells[3 * k - 18 :][:3]
        assert question.source.startswith(f"> **Exercise {number}.{k}")
        assert question.source == answers[f"exercise-{number}-{k}"]
        assert (get_tags(work), ast.parse(work.source).body) == ({"work"}, [])
        assert link.source.endswith(f"(solutions/{chapter.name}#cell-id=exercise-{number}-{k})")


@pytest.mark.parametrize("number", range(1, 7))
def test_the_first_six_chapters_end_with_practice(number):
    heading, cell = read_cells(chapters()[number - 1])[-2:]
    assert heading.source.startswith("## Practice\n")
    assert (cell.source, get_tags(cell)) == (f"ll.practice({number})", {"remove-input"})
    (still,) = cell.outputs
    assert still.data["text/markdown"] == ll.practice(number)._repr_markdown_()


@pytest.mark.slow
@pytest.mark.parametrize("chapter", select_core_chapters("02-estimator"))
def test_each_solution_has_a_check_and_needs_only_the_imports(chapter):
    groups = [[]]
    for cell in read_cells(get_solutions_path(chapter)):
        if cell.id.startswith("exercise-"):
            groups.append([])
        elif cell.cell_type == "code" and "install" not in get_tags(cell):
            groups[-1].append(cell)
    (imports,), *exercises = groups
    assert {type(line) for line in ast.parse(imports.source).body} <= {ast.Import, ast.ImportFrom}
    for cells in exercises:
        run = notebook_mutation.ChapterRun()
        for cell in [imports, *cells]:
            run.execute_cell(ast.parse(cell.source), cell.id)
        assert {holds for _, _, holds, _ in run.check_results} == {True}


def test_each_link_names_a_cell_that_opens_with_its_target(notebook):
    links = re.findall(
        r"\]\(([^)\s]*(?:\.ipynb|\.md|#)[^)\s]*)\)", join_markdown(read_cells(notebook))
    )
    assert links
    for link in links:
        file, _, anchor = link.partition("#cell-id=")
        target = (notebook.parent / file).resolve()
        assert target in notebooks(), link
        if anchor:
            (first_line,) = (
                cell.source.split("\n")[0] for cell in read_cells(target) if cell.id == anchor
            )
            assert "-".join(re.findall(r"\w+", first_line.lower())).startswith(anchor), link


def test_an_explorer_an_invitation_and_a_summary(chapter):
    cells = read_cells(chapter)
    assert any("ll.explore(" in cell.source for cell in cells if cell.cell_type == "code")
    assert "> **Predict.**" in join_markdown(cells)
    assert join_markdown(cells).count("**Try it.**") >= 3
    assert "## What to remember" in join_markdown(cells)


def find_global_names(scope):
    names = {item.get_name() for item in scope.get_symbols() if item.is_global()}
    return names.union(*map(find_global_names, scope.get_children()))


def test_no_later_cell_rebinds_a_name_that_a_live_slider_reads(chapter):
    reads, needed = {}, set()
    for cell in notebook_mutation.read_code_cells(chapter):
        scope = symtable(cell.source, cell.id, "exec")
        assigned = {item.get_name() for item in scope.get_symbols() if item.is_assigned()}
        assert assigned & needed == set(), cell.source
        reads |= {item.get_name(): find_global_names(item) for item in scope.get_children()}
        pending = re.findall(r"ll\.explore\(\s*(\w+)", cell.source)
        while pending:
            needed.add(name := pending.pop())
            pending += reads.get(name, set()) - needed
    assert needed


def test_every_figure_has_a_numbered_caption(chapter):
    captions = [
        after.source
        for cell, after in pairwise(read_cells(chapter))
        if any("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
    ]
    starts = [caption.split("** ")[0].split("**\n")[0] for caption in captions]
    assert starts == [f"**Figure {int(chapter.name[:2])}.{k + 1}." for k in range(len(captions))]


def test_no_figure_or_table_shows_a_name_from_the_code(notebook):
    for cell in notebook_mutation.read_code_cells(notebook):
        for output in cell.outputs:
            shown = output.get("text") or output.get("data", {}).get("text/plain", "")
            assert not re.search(r"black_box|full_feedback", shown), shown


def test_the_readme_has_the_figure_of_chapter_6():
    (cell,) = (
        a for a, b in pairwise(read_cells(chapters()[5])) if b.source.startswith("**Figure 6.2.")
    )
    assert (ROOT / "book/rates.png").read_bytes() == b64decode(cell.outputs[0].data["image/png"])


def test_the_map_has_every_number_of_both_lectures():
    rows = re.findall(
        r"^\| (.+?) \|.*\]\(", (ROOT / "book/map.md").read_text("utf-8"), re.MULTILINE
    )
    statements = "Definition 1, Definition 2, Remark 3, Proposition 4, Algorithm 1, Remark 5, "
    statements += "Theorem 6, Remark 7, Proposition 8, Theorem 9, Lemma 20.1, Theorem 20.2, "
    statements += "Corollary 20.3"
    equations = [*map(str, range(1, 17)), "K1", "K2"]
    assert set(rows) >= {*statements.split(", "), *(f"({label})" for label in equations)}
    book = join_markdown(cell for path in chapters() for cell in read_cells(path))
    assert set(re.findall(r"\\tag\{(K?\d+)[ab]?\}", book)) == set(equations)


def test_the_reference_has_every_public_name():
    reference = (ROOT / "book/api.md").read_text(encoding="utf-8")
    assert {name.split(".")[-1] for name in re.findall(r":: ([\w.]+)", reference)} >= set(
        ll.__all__
    )

"""Chapters and handouts from earlier releases run on the current library.

Both released commits have the version 0.1.0. Never regenerate these archives:

f051373.zip   that commit's eleven chapters (code cells only) and four handouts
b41fc88.zip   that commit's fourteen chapters and their solutions (code cells only), and five
              handouts without their wheel
format-2.zip  two small assignments from before handouts had a wheel, each with a correct answer
"""

import re
import shutil
from pathlib import Path
from pkgutil import resolve_name
from zipfile import ZipFile

import nbformat
import pytest
from homework import kit
from nbclient import NotebookClient
from tiers import select_core

from course_tools.releasing import wheel
from course_tools.releasing.release import release

DIRECTORY = Path(__file__).parent
COMMITS = ["f051373", "b41fc88"]
NOTEBOOKS = [
    f"{commit}/{name}"
    for commit in COMMITS
    for name in ZipFile(DIRECTORY / f"{commit}.zip").namelist()
    if name.endswith(".ipynb")
]
CHAPTERS = [name for name in NOTEBOOKS if "/chapters/" in name]
HANDOUTS = [name for name in NOTEBOOKS if "/handouts/" in name]
#: The one upgrade step, for the solution of Exercise 1.3: a learner's own generator is now seeded
#: from the ``seed`` of ``simulate`` or ``defeat``, so the learner's seed has to be passed there.
UPGRADE_EDITS = {
    "f051373/chapters/01-feedback.ipynb": {
        "Seeded(1), arms=3, horizon=900)": "Seeded(1), arms=3, horizon=900, seed=1)",
        "Seeded(seed), trap, runs=1)": "Seeded(seed), trap, runs=1, seed=seed)",
    },
    # Its other calls already share seed=0 with defeat, or pass a different seed on purpose.
    "b41fc88/chapters/solutions/01-feedback.ipynb": {
        "Seeded(n, secret), trap, runs=1, seed=0)": "Seeded(n, secret), trap, runs=1, seed=secret)",
    },
}
DOCUMENTED_PATHS = """
adversaries anytime.inverse_squares bounds checks.rate convex course.hints.compare
course.hints.keeps_input course.selfcheck.SelfCheck ledgers lotteries.Lottery lotteries.Mixture
lotteries.Weights protocol.Learner results.Result results.Trace results.Truth show.figures
stepping.Step sweeps.Slope zero_sum
"""


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """A directory with each commit's archive extracted under the commit's name."""
    directory = tmp_path_factory.mktemp("releases")
    for commit in COMMITS:
        shutil.unpack_archive(DIRECTORY / f"{commit}.zip", directory / commit)
    return directory


def run_notebook(path):
    """Run a notebook with otter unavailable, as students have it, and return what it prints."""
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(0, kit.cell("__import__('sys').modules['otter'] = None"))
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.get("text", "") for output in outputs)


@pytest.mark.slow
@pytest.mark.parametrize("name", select_core(CHAPTERS, "b41fc88/chapters/02-estimator.ipynb"))
def test_a_copied_chapter_runs_and_its_checks_hold(releases, name):
    path = releases / name
    for old, new in UPGRADE_EDITS.get(name, {}).items():
        text = path.read_text("utf-8")
        assert text.count(old) == 1
        path.write_text(text.replace(old, new), "utf-8")
    output = run_notebook(path)
    assert output
    assert "✗" not in output


@pytest.mark.slow
@pytest.mark.parametrize("name", select_core(HANDOUTS, "b41fc88/handouts/hw2/hw2.ipynb"))
def test_a_handout_runs_and_its_self_check_rejects_each_stub(releases, name):
    questions = list((releases / name).parent.glob("tests/*.py"))
    assert run_notebook(releases / name).count("returns nothing yet") == len(questions) > 0


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("archive", "submission"),
    [
        ("homework/format-1.zip", "submissions/ada.ipynb"),
        ("released/b41fc88-course.zip", "in/ann_1_10_w.ipynb"),
    ],
)
def test_a_solved_handout_passes_its_self_check(archive, submission, tmp_path):
    shutil.unpack_archive(DIRECTORY.parent / archive, tmp_path)
    solved = shutil.copy(tmp_path / submission, tmp_path / "out" / "student")
    assert "weights: the public tests pass" in run_notebook(Path(solved))


@pytest.mark.exhaustive
@pytest.mark.parametrize(("test_format", "total"), [("functions", "6"), ("doctests", "2")])
def test_a_handout_with_no_wheel_passes_its_self_check_and_is_graded(
    test_format, total, tmp_path, require_confinement
):
    shutil.unpack_archive(DIRECTORY / "format-2.zip", tmp_path)
    release_directory = tmp_path / test_format
    solved = Path(shutil.copy(release_directory / "solved.ipynb", release_directory / "student"))
    assert "the public tests pass" in run_notebook(solved)
    rows = kit.graded(release_directory, tmp_path, {"a.ipynb": solved.read_bytes()})
    assert rows["a.ipynb"]["total"] == total


@pytest.mark.exhaustive
@pytest.mark.parametrize("master", kit.MASTERS, ids=lambda path: path.stem)
def test_an_untouched_handout_is_blank_to_the_current_release(
    releases, master, tmp_path, require_confinement
):
    release(master, tmp_path / "out")
    paths = {
        commit: releases / commit / "handouts" / master.stem / master.name for commit in COMMITS
    }
    files = {
        f"{commit}.ipynb": path.read_bytes() for commit, path in paths.items() if path.exists()
    }
    rows = kit.graded(tmp_path / "out", tmp_path, files)
    assert {(row["status"][:5], row["total"]) for row in rows.values()} == {("blank", "")}


@pytest.mark.parametrize("path", DOCUMENTED_PATHS.split())
def test_a_documented_path_is_the_definition_and_not_an_alias(path):
    target = resolve_name(f"lecture_lib.{path}")
    assert f"lecture_lib.{path}".startswith(getattr(target, "__module__", target.__name__))


def test_the_site_serves_the_current_wheel_under_every_name_that_a_notebook_requests(
    site, releases
):
    paths = [*(releases / name for name in NOTEBOOKS), *site.glob("lite/files/**/*.ipynb")]
    pattern = re.compile(r"/(lecture_lib-[\w.-]+\.whl)")
    names = {name for path in paths for name in pattern.findall(path.read_text("utf-8"))}
    assert names == {"lecture_lib-0.1.0-py3-none-any.whl", "lecture_lib-0-py3-none-any.whl"}
    for name in names:
        assert (site / "lite" / name).read_bytes() == (site / "lite" / wheel.NAME).read_bytes()

"""A course that commit b41fc88 released and graded continues under the current release.

b41fc88-course.zip has the example assignment's release directory (out/), three submissions (in/),
and their results, with one mark from the marking page and one typed in grades.csv. It omits
generated HTML and the zips in out/. Never regenerate it.
"""

import shutil
from pathlib import Path

import nbformat
import pytest
from homework import kit, systems

from course_tools.releasing.release import release

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("require_confinement")]
ARCHIVE = Path(__file__).with_name("b41fc88-course.zip")
LEGACY_WHEEL_NAME = "lecture_lib-0.1.0-py3-none-any.whl"


@pytest.fixture(params=["old release", "released again", "new directory"])
def course(request, tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    if request.param == "new directory":
        shutil.rmtree(tmp_path / "out")
    if request.param != "old release":
        release(kit.write_master(kit.EXAMPLE, tmp_path / "w.ipynb"), tmp_path / "out")
    return systems.Course(tmp_path / "out", tmp_path)


def read_without_metadata(path):
    cells = nbformat.read(path, 4).cells
    return {"cells": [{"cell_type": cell.cell_type, "source": cell.source} for cell in cells]}


def read_marks(course):
    columns = "status", "weights", "rate", "why", "total", "comment", "notes"
    return {name: kit.marks(row, *columns) for name, row in kit.read_grades(course.results).items()}


def test_stored_marks_are_kept_and_old_handouts_are_graded_as_before(course):
    expected = read_marks(course)
    assert [marks[4] for marks in expected.values()] == ["7.5", "5", ""]
    course.grade()
    assert read_marks(course) == expected
    assert "Say why." in kit.said(course.results, "ann_1_10_w.ipynb")

    # The same handouts from an editor that drops metadata, one of them zipped with its wheel.
    solved, _, blank = map(read_without_metadata, sorted(course.source.iterdir()))
    wheel = (course.folder / LEGACY_WHEEL_NAME).read_bytes()
    files = {"a.zip": kit.zipped({"w.ipynb": solved, LEGACY_WHEEL_NAME: wheel}), "b.ipynb": blank}
    rows = kit.graded(course.out, course.folder / "later", files)
    assert [kit.marks(row, "status", "total", "notes") for row in rows.values()] == [
        ["graded", "6", ""],
        ["blank: the notebook holds no answers", "", ""],
    ]
    assert "only copy" not in (course.folder / "later/results/answers.html").read_text("utf-8")


def test_a_current_handout_without_metadata_is_blank_to_the_old_release(tmp_path):
    """The site releases its handouts again at each build, while the instructor keeps out/."""
    shutil.unpack_archive(ARCHIVE, tmp_path)
    release(kit.write_master(kit.EXAMPLE, tmp_path / "w.ipynb"), tmp_path / "new")
    files = {"a.ipynb": read_without_metadata(tmp_path / "new" / "student" / "w.ipynb")}
    rows = kit.graded(tmp_path / "out", tmp_path / "later", files)
    assert rows["a.ipynb"]["status"] == "blank: the notebook holds no answers"

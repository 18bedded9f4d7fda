from functools import cache

import pytest
from homework import kit

from course_tools.formats.assignment import Assignment
from course_tools.releasing.release import release


@pytest.fixture(scope="session", autouse=True)
def _all_need_confinement(require_confinement):
    pass


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """``released(master)`` is the folder into which that master has been released."""

    @cache
    def released(master):
        out = tmp_path_factory.mktemp("released")
        release(master, out)
        return out

    return released


@pytest.fixture(scope="session")
def out(released, tmp_path_factory):
    """The example assignment, released."""
    return released(kit.write_master(kit.EXAMPLE, tmp_path_factory.mktemp("master") / "w.ipynb"))


@pytest.fixture(scope="session")
def assignment(out):
    return Assignment.load(out / "autograder")

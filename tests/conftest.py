"""Shared fixtures: the built site, a built wheel, and optional tools."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from course_tools.runner import confinement

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def require():
    """``require(value, message)`` returns a truthy value. Otherwise it skips, or fails in CI."""

    def require_value(value, message):
        if not value:
            (pytest.fail if os.getenv("CI") else pytest.skip)(message)
        return value

    return require_value


@pytest.fixture(scope="session")
def site(require):
    """The output directory of the built site."""
    directory = ROOT / "_build" / "html"
    require((directory / "index.html").exists(), "The site is not built: run `make book`.")
    return directory


@pytest.fixture(scope="session")
def tool(require):
    """``tool(name)`` is the path of a tool that ``make tools`` installs."""

    def get_tool_path(name):
        path = ROOT / ".tools" / name
        require(path.exists(), f"There is no .tools/{name}: run `make tools`.")
        return path

    return get_tool_path


@pytest.fixture(scope="session")
def require_confinement(require):
    """Grading needs Landlock and seccomp."""
    require(not confinement.obstacle(), f"This system cannot confine: {confinement.obstacle()}.")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """A wheel built from the working tree via an sdist, which is in the same directory."""
    directory = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", directory, ROOT]
    subprocess.run(build, check=True)
    (path,) = directory.glob("*.whl")
    return path

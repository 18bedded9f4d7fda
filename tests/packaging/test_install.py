"""Installing the package as a student would, in a new environment outside the checkout.

These tests download the dependencies with pip.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from chapters.notebook_mutation import read_code_cells
from homework import kit

from course_tools.chapters import FOLDER, chapters, notebooks
from course_tools.formats.assignment import PACKAGES
from course_tools.releasing import wheel as release_wheel
from course_tools.releasing.release import release

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow
METADATA_FILES = ["RECORD", "WHEEL", "METADATA"]
EXECUTE = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"


class VirtualEnvironment:
    """A working directory that contains an empty virtual environment."""

    def __init__(self, directory):
        self.directory, self.bin = directory, directory / "env" / "bin"
        venv.create(directory / "env", symlinks=True)

    def run_command(self, *command):
        environment = os.environ | {"PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}"}
        environment.pop("PYTHONPATH", None)
        process = subprocess.run(
            command, cwd=self.directory, env=environment, capture_output=True, text=True
        )
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    def run_pip(self, *arguments):
        return self.run_command(
            sys.executable, "-m", "pip", "--python", self.bin / "python", *arguments
        )

    def install_packages(self, *requirements):
        self.run_pip("install", "--no-compile", "-c", ROOT / "requirements.txt", *requirements)

    def link_host_packages(self):
        """Add the host's site-packages, but not the checkout, to sys.path, to avoid downloads."""
        (packages,) = (self.directory / "env").glob("lib/*/site-packages")
        (packages / "host.pth").write_text(sysconfig.get_path("purelib"))

    def copy_and_run_chapters(self, names):
        self.run_command(self.bin / "lecture-lib", "notebooks", "my bandits")
        copies = self.directory / "my bandits"
        assert {path.relative_to(copies): path.read_bytes() for path in copies.rglob("*.*")} == {
            path.relative_to(FOLDER): path.read_bytes() for path in notebooks()
        }
        for name in names:
            self.run_command(self.bin / "python", "-c", EXECUTE, copies / name)

        (copies / names[0]).write_text("my own work")
        assert names[0] in self.run_command(self.bin / "lecture-lib", "notebooks", "my bandits")
        assert (copies / names[0]).read_text() == "my own work"


@pytest.mark.exhaustive
def test_a_handouts_wheel_is_a_small_install_that_runs_the_chapters_and_the_self_check(tmp_path):
    student_env, out = VirtualEnvironment(tmp_path), tmp_path / "out"
    release(kit.write_master(kit.EXAMPLE, tmp_path / "w.ipynb"), out)
    shutil.unpack_archive(out / "warmup.zip", tmp_path)
    student_env.install_packages(tmp_path / "warmup" / release_wheel.NAME)
    names = {
        package["name"].lower()
        for package in json.loads(student_env.run_pip("list", "--format=json"))
    }
    assert "numpy" in names
    assert not {name for name in names if "sphinx" in name or "otter" in name}
    trees = [ast.parse(cell.source) for path in notebooks() for cell in read_code_cells(path)]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    imports = {ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)}
    student_env.run_command(
        student_env.bin / "python", "-c", "\n".join([*imports, "from lecture_lib import *"])
    )
    student_env.install_packages("ipykernel", "nbclient")  # the part of Jupyter that runs notebooks
    # Between them these two use the game, the sliders, the figures, pandas and the data.
    student_env.copy_and_run_chapters(["01-feedback.ipynb", "07-forecasters.ipynb"])

    kit.lay_out(tmp_path / "warmup", {"w.ipynb": kit.solve(out)})
    statement = "print(nbclient.execute(nbformat.read('warmup/w.ipynb', 4), cwd='warmup'))"
    output = student_env.run_command(
        student_env.bin / "python", "-c", f"import nbclient, nbformat; {statement}"
    )
    assert "weights: the public tests pass" in output


def test_release_gives_the_wheel_that_the_build_gives_even_when_installed_from_one(wheel, tmp_path):
    instructor_env = VirtualEnvironment(tmp_path)
    instructor_env.install_packages("--no-deps", wheel)
    instructor_env.link_host_packages()
    instructor_env.run_command(instructor_env.bin / "lecture-lib", "new", "week.ipynb")
    instructor_env.run_command(instructor_env.bin / "lecture-lib", "release", "week.ipynb", "out")

    def read_wheel(path):
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        record, _, metadata = (
            files.pop(f"{release_wheel.STEM}.dist-info/{name}") for name in METADATA_FILES
        )
        lines = {line for line in record.splitlines() if b".dist-info/" not in line}
        # The README follows the fields, and in a checkout is as old as the installation.
        return files, lines, metadata.partition(b"\n\n")[0]

    release_wheel.write(tmp_path)
    assert read_wheel(tmp_path / "out" / "student" / wheel.name) == read_wheel(wheel)
    assert read_wheel(tmp_path / wheel.name)[:2] == read_wheel(wheel)[:2]


def test_pip_upgrades_from_0_1_0_without_force_reinstall(tmp_path):
    """The archive's wheel has b41fc88's metadata and file names, with the modules emptied."""
    with zipfile.ZipFile(ROOT / "tests/released/b41fc88-course.zip") as archive:
        old_wheel = archive.extract("lecture_lib-0.1.0-py3-none-any.whl", tmp_path)
    student_env = VirtualEnvironment(tmp_path)
    release_wheel.write(tmp_path)
    student_env.install_packages("--no-deps", old_wheel)
    student_env.install_packages("--no-deps", release_wheel.NAME)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    assert [path.stem for path in packages.glob("*.dist-info")] == [release_wheel.STEM]
    files = (path for name in PACKAGES for path in (packages / name).rglob("*") if path.is_file())
    installed = {path.relative_to(packages).as_posix(): path.read_bytes() for path in files}
    assert installed == release_wheel.contents()


@pytest.mark.exhaustive
def test_from_a_git_url_the_chapters_are_the_same_and_run(tmp_path, require):
    require(shutil.which("git"), "There is no `git` on PATH.")
    student_env, repository = VirtualEnvironment(tmp_path), tmp_path / "repository"
    # A new repository, so that the test sees uncommitted work too.
    student_env.run_command("git", "init", repository)
    git = ["git", f"--git-dir={repository / '.git'}", f"--work-tree={ROOT}"]
    student_env.run_command(*git, "add", "--all")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    student_env.run_command(
        *git, *author, "commit", "--no-gpg-sign", "--no-verify", "--message=Snapshot"
    )
    student_env.install_packages("--no-deps", f"git+{repository.as_uri()}")
    student_env.link_host_packages()
    student_env.copy_and_run_chapters([chapters()[0].name])


@pytest.mark.parametrize("kind", ["wheel", "sdist"])
def test_a_distribution_holds_the_chapters_and_the_data_and_no_homework(wheel, kind):
    if kind == "wheel":
        with zipfile.ZipFile(wheel) as archive:
            paths = list(map(Path, archive.namelist()))
    else:
        with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as archive:
            paths = list(map(Path, archive.getnames()))
    packed = {path.parts[-2:] for path in paths if path.suffix == ".ipynb"}
    assert packed == {path.parts[-2:] for path in notebooks()}
    assert len(packed) == 2 * len(chapters())
    sources = (path for name in PACKAGES for path in (ROOT / name).rglob("*"))
    data = {path.name for path in sources if path.is_file() and path.suffix != ".pyc"}
    assert {"seattle-temp-max.csv", "open-bandit-LICENSE.txt", "marking.js"} <= data
    assert data <= {path.name for path in paths}
    assert not [path for path in paths if "tests" in path.parts]

"""Add JupyterLite to the built site, with the chapters, the handouts and the library's wheel."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from course_tools.chapters import notebooks
from course_tools.releasing import wheel

ROOT = Path(__file__).resolve().parents[2]
OUTPUT_DIRECTORY = ROOT / "_build" / "html" / "lite"
# The zips that the page on homework offers. The masters are never read here.
HANDOUT_DIRECTORY = ROOT / "_build" / ".doctrees" / "handouts"
# An allowlist, so that other installed JupyterLab extensions are not published.
EXTENSIONS = ["@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager"]
# Notebooks that were saved in a browser under 0.1.0 request this file, and get the current release.
LEGACY_WHEEL_NAME = "lecture_lib-0.1.0-py3-none-any.whl"


def build_jupyterlite(work_directory: Path) -> None:
    # The prose pages are included so that they can be read in JupyterLite.
    for path in [*notebooks(ROOT / "notebooks"), *ROOT.glob("book/*.md")]:
        destination = work_directory / "files" / path.relative_to(ROOT)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, destination)
    for handout in sorted(HANDOUT_DIRECTORY.iterdir()):
        with ZipFile(handout) as archive:
            names = [name for name in archive.namelist() if not name.endswith(".whl")]
            archive.extractall(work_directory / "files" / "homework", names)
    # The browser holds the only copy of a student's work, and autosave defaults to 120 s.
    document_settings = {"defaultViewers": {"markdown": "Markdown Preview"}, "autosaveInterval": 10}
    write_json(
        work_directory / "overrides.json",
        {"@jupyterlab/docmanager-extension:plugin": document_settings},
    )
    extension_directory = Path(sys.prefix, "share", "jupyter", "labextensions")
    options = {
        "apps": ["lab"],
        "federated_extensions": [str(extension_directory / name) for name in EXTENSIONS],
        "ignore_sys_prefix": ["federated_extensions"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": str(OUTPUT_DIRECTORY),
    }
    write_json(work_directory / "jupyter_lite_config.json", {"LiteBuildConfig": options})
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    process = subprocess.run(command, cwd=work_directory, capture_output=True, text=True)
    if process.returncode:  # the log is long, so print it only on failure
        sys.exit(process.stdout + process.stderr)
    for name in [wheel.NAME, wheel.UNVERSIONED_NAME, LEGACY_WHEEL_NAME]:
        (OUTPUT_DIRECTORY / name).write_bytes(wheel.build_wheel())


def write_json(path: Path, settings: object) -> None:
    path.write_text(json.dumps(settings), "utf-8")


if __name__ == "__main__":
    if not HANDOUT_DIRECTORY.is_dir():
        sys.exit("JupyterLite takes the homework from the built pages. Build them first.")
    with TemporaryDirectory() as directory:
        build_jupyterlite(Path(directory))
    print(f"JupyterLite is in {OUTPUT_DIRECTORY}")

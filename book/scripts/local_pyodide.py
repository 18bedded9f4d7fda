"""Assemble a Pyodide in .tools/pyodide, so that JupyterLite can be tested without the network.

Readers get Pyodide's own distribution. Its npm package holds the runtime and the list of
packages only, so the packages here come from PyPI. That has no WebAssembly builds of matplotlib,
pandas or Pillow. Empty stub wheels replace them, so no test in the browser can draw a figure.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from jupyterlite_pyodide_kernel.addons.piplite import write_wheel_index
from packaging.utils import canonicalize_name, parse_wheel_filename

TOOLS_DIRECTORY = Path(__file__).parents[2] / ".tools"
OUTPUT_DIRECTORY = TOOLS_DIRECTORY / "pyodide"
REQUIRED_PACKAGES = ["ipython", "jedi", "micropip", "numpy", "tqdm"]
STUBBED_PACKAGES = ["matplotlib", "pandas", "pillow"]
# A reader's browser gets these from PyPI.
WIDGET_PACKAGES = ["comm", "ipywidgets", "jupyterlab-widgets"]


def resolve_dependencies(names: list[str], packages: dict[str, Any]) -> set[str]:
    """Return ``names`` and their transitive dependencies, as ``packages`` lists them."""
    canonical_names: set[str] = set(map(canonicalize_name, names))
    return canonical_names.union(
        *(resolve_dependencies(packages[name]["depends"], packages) for name in canonical_names)
    )


def download_wheels(
    requirements: list[str], output_directory: Path, lock_info: dict[str, str]
) -> None:
    platform = f"--platform=pyemscripten_{lock_info['abi_version']}_wasm32"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--no-deps",
        f"--dest={output_directory}",
    ]
    subprocess.run(
        [*pip, platform, f"--python-version={lock_info['python']}", *requirements], check=True
    )


def write_stub_wheel(name: str, version: str) -> None:
    with zipfile.ZipFile(OUTPUT_DIRECTORY / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", metadata)


def assemble_pyodide() -> None:
    shutil.rmtree(OUTPUT_DIRECTORY, ignore_errors=True)
    shutil.copytree(TOOLS_DIRECTORY / "node_modules" / "pyodide", OUTPUT_DIRECTORY)
    lock = json.loads((OUTPUT_DIRECTORY / "pyodide-lock.json").read_text("utf-8"))
    upstream_packages = lock["packages"]
    # PyPI's WebAssembly builds of NumPy begin at a later version than Pyodide's own.
    pinned = [
        f"{name}=={upstream_packages[name]['version']}"
        for name in resolve_dependencies(REQUIRED_PACKAGES, upstream_packages) - {"numpy"}
    ]
    download_wheels(["numpy", *pinned], OUTPUT_DIRECTORY, lock["info"])
    for name in STUBBED_PACKAGES:
        write_stub_wheel(name, upstream_packages[name]["version"])
        upstream_packages[name]["depends"] = []
    lock["packages"] = {}
    for path in OUTPUT_DIRECTORY.glob("*.whl"):
        name, version, *_ = parse_wheel_filename(path.name)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        file = {"file_name": path.name, "version": str(version), "sha256": digest}
        lock["packages"][name] = upstream_packages[name] | file
    (OUTPUT_DIRECTORY / "pyodide-lock.json").write_text(json.dumps(lock), "utf-8")
    download_wheels(WIDGET_PACKAGES, OUTPUT_DIRECTORY / "pypi", lock["info"])
    write_wheel_index(OUTPUT_DIRECTORY / "pypi")


if __name__ == "__main__":
    assemble_pyodide()

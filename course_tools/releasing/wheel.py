"""The wheel that students install, packed from this installation.

An instructor who installed a wheel has no checkout to build one from, and pip does not keep the
file. But the packages and their metadata are all there, and a wheel is only a zip of them.
"""

import csv
import re
from base64 import urlsafe_b64encode
from functools import cache
from hashlib import sha256
from importlib.metadata import distribution
from importlib.resources import files
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from course_tools import chapters
from course_tools.formats.assignment import PACKAGES
from course_tools.formats.file_names import LITTER

INSTALLED = distribution("lecture-lib")
STEM = f"lecture_lib-{INSTALLED.version}"
NAME = f"{STEM}-py3-none-any.whl"
#: The name that install cells request from the site. A saved notebook outlives its release, so the
#: version is a placeholder: micropip requires one, but does not compare it with the metadata.
UNVERSIONED_NAME = "lecture_lib-0-py3-none-any.whl"
WHEEL = "Wheel-Version: 1.0\nGenerator: lecture-lib\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
MASTER = re.compile(rb"# ?begin\s+(question|solution)", re.IGNORECASE)
#: The start of a notebook's install cell. The name lecture-lib on PyPI is not this project's, so it
#: installs by address only.
BROWSER_INSTALL_CODE = f"""\
import sys
from importlib.util import find_spec

if sys.platform == "emscripten":
    import js
    import piplite

    # The site serves its current release under this name.
    await piplite.install(
        js.location.href.rpartition("/extensions/")[0]
        + "/{UNVERSIONED_NAME}"
    )
"""


def write(output_directory: Path) -> None:
    (output_directory / NAME).write_bytes(build_wheel())


def contents() -> dict[str, bytes]:
    """The two packages, and the chapters with their solutions. Never a master."""
    paths = {
        f"{package}/{path.relative_to(root).as_posix()}": path
        for package in PACKAGES
        for root in [Path(str(files(package)))]
        for path in root.rglob("*")
        if path.is_file()
    }
    for path in chapters.notebooks(chapters.FOLDER):
        paths[f"course_tools/notebooks/{path.relative_to(chapters.FOLDER).as_posix()}"] = path
    found = {name: paths[name].read_bytes() for name in sorted(paths) if not LITTER.search(name)}
    for name, data in found.items():
        if name.endswith(".ipynb") and MASTER.search(data):
            raise ValueError(
                f"{paths[name]} holds solutions, and would go to students in the library's wheel. "
                "Move it to a folder of its own, such as notebooks/homework."
            )
    return found


@cache
def build_wheel() -> bytes:
    info, entries = f"{STEM}.dist-info", contents()
    for name in ("METADATA", "entry_points.txt"):
        entries[f"{info}/{name}"] = str(INSTALLED.read_text(name)).encode()
    entries[f"{info}/WHEEL"] = WHEEL.encode()
    rows = csv.writer(record := StringIO(), lineterminator="\n")
    for name, data in entries.items():
        digest = urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
        rows.writerow([name, f"sha256={digest}", len(data)])
    rows.writerow([f"{info}/RECORD", "", ""])
    entries[f"{info}/RECORD"] = record.getvalue().encode()
    with ZipFile(wheel := BytesIO(), "w") as archive:
        for name, data in entries.items():
            entry = ZipInfo(name)  # with no date, so that the same files give the same wheel
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return wheel.getvalue()

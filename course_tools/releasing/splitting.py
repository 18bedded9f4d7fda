"""Having otter split a master into its two copies, with the files that its settings name."""

import re
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat.v4 import new_markdown_cell, new_notebook, new_raw_cell

from course_tools.formats.assignment import PLACEHOLDER, Assignment
from course_tools.formats.file_names import LITTER
from course_tools.releasing import otter_bridge, settings
from course_tools.releasing.master import Master
from lecture_lib.course import otter_tests

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SECRET = re.compile(rb"# ?(BEGIN SOLUTION|SOLUTION|HIDDEN)\b")


def configure(master: Master, home: Path) -> None:
    """Take in the master's file of settings, and refuse any that cannot be honoured."""
    try:
        if name := master.config.pop("config_file", None):
            master.config = settings.parse(read_text(home, name)) | master.config
        otter_bridge.check_settings(deepcopy(master.config))
    except ValueError as error:
        master.refuse(master.config_cell, str(error))
        master.config = {}
    if master.config.get("plugins"):
        fault = "plugins do not run here, and could change the marks. Remove 'plugins'"
        master.problems.add(master.config_cell, fault)


def read_text(home: Path, name: object) -> str:
    if not (home / str(name)).is_file():
        raise ValueError(f"its file {name} is not in the master's folder")
    return (home / str(name)).read_text("utf-8-sig")


def seeding(master: Master) -> str:
    """What otter's grader would run before each cell."""
    seed, generate = (master.config.get(key) for key in ("seed", "generate"))
    grading = generate if isinstance(generate, dict) else {}
    variable, value = grading.get("seed_variable"), grading.get("seed")
    if isinstance(seed, dict) and seed.get("variable"):
        variable, value = seed["variable"], seed.get("autograder_value")
    if value is None:
        if seeded := [cell for cell in master.cells if re.search(r"# SEED\s*$", cell.source, re.M)]:
            fault = (
                "it has a '# SEED' line, but the settings have no seed. Add 'generate: {seed: 1}'"
            )
            master.problems.add(seeded[0].metadata["number"], fault)
        return ""
    if not (isinstance(value, int) and 0 <= value < 2**32 and str(variable).isidentifier()):
        master.refuse(master.config_cell, "a seed needs a whole number, and a variable's name")
    if variable:
        return f"{variable} = {value}"
    return f"__import__('numpy').random.seed({value}); __import__('random').seed({value})"


@dataclass
class Files:
    """What the master's settings name. Each file is under its path from the master's folder."""

    shared: dict[str, bytes]
    private: dict[str, bytes]  #: For the grader alone.
    students_own: dict[str, bytes]  #: The solutions' version of what students are to write.
    requirements: list[str]  #: Packages for Gradescope.

    @classmethod
    def of(cls, master: Master, home: Path) -> "Files":
        wanted, packages = master.config.get("requirements") or [], list[Any]()
        with master.problems.of(master.config_cell):
            packages = wanted if isinstance(wanted, list) else read_text(home, wanted).splitlines()
        keys = "files", "autograder_files", "student_files"
        shared, private, students_own = (listed(master, home, key) for key in keys)
        return cls(shared, private, students_own, list(map(str, packages)))


def listed(master: Master, home: Path, key: str) -> dict[str, bytes]:
    names, found = master.config.get(key) or [], {}
    for name in map(str, names if isinstance(names, list) else [names]):
        source = (home / name).resolve()
        if not source.exists() or home.resolve() not in source.parents:
            master.refuse(master.config_cell, f"its file {name} is not in the master's folder")
            continue
        for file in source.rglob("*") if source.is_dir() else [source]:
            path = file.relative_to(home.resolve()).as_posix()
            if file.is_file() and not LITTER.search(path):
                found[path] = file.read_bytes()
                if key == "files" and SECRET.search(found[path]):
                    fault = f"{path} is among its files, and holds solutions or tests"
                    master.problems.add(master.config_cell, fault)
    return found


def split(master: Master, assignment: Assignment, name: str, stage: Path) -> None:
    """Write otter's ``student`` and ``autograder`` folders in ``stage``."""
    # Exporting and PDFs need programs that a student may not have, and the rest is done here.
    kept = master.config.keys() & {"seed", "strip_solutions_from_all_cells"}
    config = {
        **{key: master.config[key] for key in kept},
        "tests": {"ok_format": master.uses_doctests, "files": True},
        **dict.fromkeys(["init_cell", "export_cell", "check_all_cell"], False),
    }
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{yaml.safe_dump(config)}")]
    blocks = iter(zip(master.questions, assignment.questions, strict=True))
    for cell in deepcopy(master.cells):
        if (cell.cell_type, cell.source) == ("raw", "# begin question"):
            block, question = next(blocks)
            cell.source += "\n" + yaml.safe_dump(block.config | {"manual": question.written})
        elif (cell.cell_type, cell.source) == ("raw", "# end question") and question.written:
            cells += answer_cell(block.cells)
        cells.append(cell)
    save(cells, stage / name)
    try:
        otter_bridge.assign(stage / name, stage)
    except ValueError as error:
        master.refuse(0, str(error))
    else:
        check_test_files(master, assignment)


def check_test_files(master: Master, assignment: Assignment) -> None:
    """otter pastes a test's settings into Python as they are."""
    for question, block in zip(assignment.questions, master.questions, strict=True):
        try:
            if question.cases:
                otter_tests.load_cases(assignment.tests(question.name))
        except SyntaxError as error:
            fault = f"otter cannot write the line {(error.text or '').strip()!r} of its tests"
            master.refuse(block.number, f"{fault}. Take quotes and backslashes out of messages")
        except Exception as error:
            master.refuse(block.number, f"otter cannot load its tests: {error}")


def answer_cell(parts: dict[str, list[Any]]) -> list[Any]:
    """A place for the answer, if otter would give a written question none."""
    if parts.get("solution") or "prompt" in parts:
        return []
    return [new_markdown_cell(PLACEHOLDER, metadata={"tags": ["otter_answer_cell"]})]


def save(cells: list[Any], path: Path, **metadata: str) -> None:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    # JupyterLite's kernel has another name. Without the language, it would ask which to start.
    python = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    nbformat.write(new_notebook(cells=cells, metadata={**python, **metadata}), path)


def lay_out(files: dict[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)

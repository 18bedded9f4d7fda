"""Finishing the student copy that otter writes."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_tools.formats.assignment import (
    LABEL,
    STAMP,
    Assignment,
    HandoutCell,
    Question,
    checksum,
)
from course_tools.releasing import numbering, wheel
from course_tools.releasing.master import Master
from course_tools.releasing.splitting import save

PDF_MARKS = re.compile(r"<!-- (BEGIN|END) QUESTION -->\s*")
WARNING = (
    "Each question is tested by itself. But if one answer calls an earlier one, a bug in the "
    "earlier one costs both questions."
)
WHERE = """\
**On the book's site, your browser holds the only copy of your work.** Clearing its data, or \
closing a private window, erases it. Whenever you stop, and before you hand in, choose \
*File > Save Notebook* and then *File > Download*.

**On your own computer,** first install the library, whose wheel is in the assignment's zip. In \
the unzipped folder, with Python 3.11 or later, run `{command}`."""
INSTALL = """\
# Run this first. In a browser, it installs the book's library.
{browser}elif not find_spec("lecture_lib"):
    raise ModuleNotFoundError(
        "This notebook needs lecture_lib. Install the wheel from the assignment's zip, "
        "with the pip command in the text above this cell."
    )"""


def finish(path: Path, master: Master, assignment: Assignment) -> None:
    """Rewrite the student copy, and give the assignment its title and cells."""
    cells = with_self_check(read_cells(path, master, assignment.questions), assignment)
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    if heading := re.search(r"^# +(.+)", prose, re.MULTILINE):
        assignment.title = heading[1]
    assignment.cells = list(map(describe, cells))
    save(cells, path, title=assignment.title)


def read_cells(path: Path, master: Master, questions: list[Question]) -> list[Any]:
    """The cells of otter's student copy, tidied, numbered and labelled.

    Each cell's metadata says what it is to the grader.
    """
    uncut = {(cell.metadata["number"], cell.source) for cell in master.cells}
    numbers = {each.name: (k, each.points) for k, each in enumerate(questions, start=1)}
    cells, question, headed, labelled = [], "", set[str](), set[str]()
    for cell in nbformat.read(path, as_version=4).cells:
        cell.source = PDF_MARKS.sub("", cell.source)
        is_code, is_prose = cell.cell_type == "code", cell.cell_type == "markdown"
        if not (cell.source.strip() or is_code):
            continue
        number, tags = cell.metadata.pop("number", None), cell.metadata.get("tags", [])
        if number:  # the cells that otter adds belong to the question before them
            question = cell.metadata.pop("question", "")
        part, is_answer = cell.metadata.pop("part", ""), "otter_answer_cell" in tags
        if question and question not in headed:
            headed.add(question)
            heading, prompt = numbering.announce(cell.source * is_prose, *numbers[question])
            cell.source = prompt or cell.source
            if heading:
                label = "" if is_prose else f"{LABEL.format(question)}\n\n"
                cells.append(stamped(new_markdown_cell(label + heading), "other", question))
        if is_prose and question and (is_answer or question not in labelled):
            cell.source = f"{LABEL.format(question)}\n\n{cell.source}"
        role = "other"
        if is_code and ("otter_ignore" in tags or not number):
            role = "skip"
        elif is_answer and not (is_code and part == "solution" and (number, cell.source) in uncut):
            role = "stub"
        elif is_code and not headed:
            role = "setup"
        if is_code and number:  # otter locks an experiment that students are asked to change
            cell.metadata.pop("editable", None)
        labelled.add(question)
        cells.append(stamped(cell, role, question))
    return cells


def stamped(cell: Any, role: str, question: str) -> Any:
    """With this, any later release can tell whether the student has changed the cell."""
    cell.metadata[STAMP] = {"role": role, "question": question, "checksum": checksum(cell.source)}
    return cell


def describe(cell: Any) -> HandoutCell:
    return HandoutCell(cell.source, cell.metadata[STAMP]["role"], cell.metadata[STAMP]["question"])


def opening(assignment: Assignment) -> str:
    """The cell that starts the self-check. It also says which assignment a notebook is."""
    free = [question.name for question in assignment.questions if question.may_use_library]
    arguments = f'"{assignment.name}"' + (f", may_use_library={free}" if free else "")
    return f"from lecture_lib.course.selfcheck import SelfCheck\n\ngrader = SelfCheck({arguments})"


def with_self_check(cells: list[Any], assignment: Assignment) -> list[Any]:
    command = f'python -m pip install "{wheel.NAME}[lab]"'
    install = INSTALL.format(browser=wheel.BROWSER_INSTALL_CODE)
    added = [
        stamped(new_markdown_cell(WHERE.format(command=command)), "other", ""),
        stamped(new_code_cell(install, metadata={"jupyter": {"source_hidden": True}}), "skip", ""),
        stamped(new_code_cell(opening(assignment)), "skip", ""),
    ]
    if sum(bool(question.cases) for question in assignment.questions) > 1:
        added.insert(0, stamped(new_markdown_cell(WARNING), "other", ""))
    first = next(
        k for k, cell in enumerate(cells) if cell.cell_type == "code" or describe(cell).question
    )
    return [*cells[:first], *added, *cells[first:]]

"""Telling a student's work from the cells that they were given, in this release or an earlier one.

Cells are recognised by their text, since editors drop metadata and students move cells about.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import cast

from course_tools.formats.assignment import (
    LABEL,
    LABELLED,
    PLACEHOLDER,
    Assignment,
    Role,
    checksum,
    get_installation_role,
)
from course_tools.formats.records import Ungradable
from course_tools.grading import cells
from course_tools.grading.cells import Cell
from course_tools.runner.program import Check, Code, Program

SELF_CHECK = re.compile(r"SelfCheck\(\s*['\"](.+?)['\"]")
CHECK = re.compile(r"^[ \t]*grader\.check\(\s*['\"]([\w.-]+)['\"]", re.MULTILINE)
DEFINITION = re.compile(r"^ {0,4}(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
BLANK = "blank: the notebook holds no answers"
ELSEWHERE = ""  #: Stands for the question, when text was typed under no written question.


@dataclass
class Work:
    program: Program
    answers: dict[str, list[Cell]]  #: By written question.
    prose: list[str]  #: Every Markdown cell, since any may define a macro.
    misplaced: dict[str, Cell]  #: By coding question, an answer that is not in a code cell.
    recognised: bool  #: Whether it holds any of the assignment's questions.
    attempted: bool  #: False if all that differs from the handout may be the instructor's doing.


def read(data: bytes, assignment: Assignment, files: dict[str, bytes]) -> Work:
    notebook = [cell for cell in cells.parse(data) if cell.source.strip()]
    made_for = SELF_CHECK.findall(
        "\n".join(cell.source for cell in notebook if cell.kind == "code")
    )
    if made_for and assignment.name not in made_for:
        raise Ungradable(f"wrong assignment: {made_for[0][:40]}, not {assignment.name}")

    placed = place(notebook, assignment)
    own = [(cell, question) for cell, role, question in placed if not role and typed(cell).source]
    if not own:
        raise Ungradable(BLANK)
    written = {question.name for question in assignment.questions if question.written}
    answers = defaultdict[str, dict[str, Cell]](dict)
    for cell, question in own:
        if question in written or cell.kind != "code":
            found = answers[question if question in written else ELSEWHERE]
            found.setdefault(repr([cell.source, cell.attachments, cell.outputs]), typed(cell))
    return Work(
        Program(parts(placed, assignment), coding(assignment), files),
        {question: list(found.values()) for question, found in answers.items()},
        [cell.source for cell in notebook if cell.kind == "markdown"],
        misplaced([cell for cell, _ in own], assignment),
        any(question for _, _, question in placed),
        any(
            (question or cell.kind == "code") and (cell.stamp or not cell.locked)
            for cell, question in own
        ),
    )


def place(notebook: list[Cell], assignment: Assignment) -> list[tuple[Cell, Role | None, str]]:
    """Each cell, its role if the student left it as it was given, and the question it is under."""
    given, names = assignment.given(), labels(notebook, assignment)
    question, placed = ELSEWHERE, list[tuple[Cell, Role | None, str]]()
    for cell in notebook:
        renamed = LABELLED.sub(lambda label: LABEL.format(names.get(label[1])), cell.source)
        digest, stamp = checksum(cell.source), cell.stamp
        known = given.get(digest) or given.get(checksum(renamed))
        role, under = known or (get_installation_role(cell.source), "")
        if stamp.get("checksum") == digest:  # this tells apart two stubs that read alike
            role, under = cast(Role, stamp.get("role")), names.get(stamp.get("question", ""), "")
        if label := LABELLED.search(cell.source):
            question = names.get(label[1], ELSEWHERE)
        elif role and not (role == "stub" and question):
            question = under
        placed.append((cell, role, question))
    return placed


def labels(notebook: list[Cell], assignment: Assignment) -> dict[str, str]:
    """The question that each name stands for. One that is new to us is known by its prompt."""

    def unlabelled(source: str) -> str:
        return checksum(LABELLED.sub("", source))

    names = assignment.names()
    found = [(label[1], cell) for cell in notebook if (label := LABELLED.search(cell.source))]
    for name, cell in found:
        taken = {names.get(other) for other, _ in found}
        for prompt in assignment.cells if name not in names else []:
            is_free = prompt.role == "other" and prompt.question not in taken | {""}
            if is_free and unlabelled(prompt.source) == unlabelled(cell.source):
                names.setdefault(name, prompt.question)
    return names


def typed(cell: Cell) -> Cell:
    """The cell without what the handout put in it."""
    source = LABELLED.sub("", cell.source).replace(PLACEHOLDER, "")
    return replace(cell, source=source.lstrip("\r\n").rstrip())


def coding(assignment: Assignment) -> list[str]:
    return [each.name for each in assignment.questions if each.cases and not each.written]


def parts(
    placed: list[tuple[Cell, Role | None, str]], assignment: Assignment
) -> list[Code | Check]:
    """The code to run, with each question's tests after its last check, or else its last cell."""
    setup = [cell.source for cell in assignment.cells if cell.role == "setup"]
    skipped = [cell.source for cell in assignment.cells if cell.role == "skip"]
    openings = filter(SELF_CHECK.search, skipped)
    names, current = assignment.names(), set(map(checksum, setup))
    old_setup, stubs, body = list[Code](), list[Code](), list[Code]()
    ends, checks = dict[str, int](), dict[str, int]()
    for cell, role, question in placed:
        if cell.kind != "code":
            continue
        code = Code(f"cell {cell.number}", cell.source)
        if role == "setup" and checksum(cell.source) not in current:
            old_setup.append(code)
        elif role == "stub":  # a spare copy must not undo the answer above it, so these go first
            stubs.append(code)
        elif role not in ("setup", "skip"):
            body.append(code)
        ends[question] = len(body)
        checks |= {names.get(name, question): len(body) for name in CHECK.findall(cell.source)}

    given = [Code("the set-up" + f" ({k})" * (k > 1), text) for k, text in enumerate(setup, 1)]
    program: list[Code | Check] = [Code("the self-check", text) for text in openings]
    program += [*old_setup, *given, *stubs]
    places = {name: (ends | checks).get(name) for name in coding(assignment)}
    for number, code in enumerate(body, start=1):
        program += [code, *(Check(name) for name in places if places[name] == number)]
    return program


def misplaced(own: list[Cell], assignment: Assignment) -> dict[str, Cell]:
    """Cells of text that define a name which a question's stub defines."""

    def defined(source: str) -> set[str]:
        return {function or variable for function, variable in DEFINITION.findall(source)}

    stubs = [cell for cell in assignment.cells if cell.role == "stub"]
    texts = [(cell, defined(cell.source)) for cell in own if cell.kind != "code"]
    return {
        stub.question: cell
        for stub in stubs
        for cell, names in texts
        if stub.question in coding(assignment) and names & defined(stub.source)
    }

"""Running a master as the grader will: the solutions must get full marks, and no stub may."""

import ast
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat

from course_tools.formats.assignment import MEGABYTES, SECONDS, Assignment
from course_tools.releasing import handout
from course_tools.releasing.master import Master
from course_tools.runner import confinement, scoring
from course_tools.runner.limits import Limits
from course_tools.runner.program import Check, Code, Program
from course_tools.runner.supervisor import Run
from lecture_lib.course.test_results import CaseResult

PATIENCE = 60.0  # seconds for a step of the solutions, when the author has set no limit
HEADROOM = 3  # how many times as slow as the master a student's code or the grader's day may be


def program(path: Path, assignment: Assignment, files: dict[str, bytes]) -> Program:
    """One of otter's two copies, with each question tested after its last cell."""
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if "number" in cell.metadata]
    tested = [question.name for question in assignment.questions if question.cases]
    last = {cell.metadata.get("question"): cell for cell in cells}
    parts: list[Code | Check] = [Code("the self-check", handout.opening(assignment))]
    for cell in cells:
        if cell.cell_type == "code" and "otter_ignore" not in cell.metadata.get("tags", []):
            parts.append(Code(f"cell {cell.metadata.number}", cell.source))
        parts += [Check(name) for name in tested if last.get(name) is cell]
    return Program(parts, tested, files)


def solve(
    assignment: Assignment,
    solutions: Program,
    seconds: float | None,
    megabytes: int | None,
    private: list[Path],
) -> Run:
    """Run the solutions, and give the assignment limits that they keep with room to spare."""
    limits = Limits(seconds or PATIENCE, megabytes or MEGABYTES)
    try:  # the box shows whether the solutions need something that a submission will not have
        run = Run(assignment, solutions, limits, confinement.readable(private), for_author=True)
        run.finish()
    except confinement.Unavailable:  # the code is the author's own
        run = Run(assignment, solutions, limits, None, for_author=True).finish()
    steps = [time for step, time in run.seconds.items() if step not in run.stopped]
    needed = HEADROOM * max([*steps, sum(steps) / 30])
    assignment.seconds = seconds or SECONDS * max(1, math.ceil(needed / SECONDS))
    assignment.megabytes = limits.megabytes
    return run


def judge(solved: Run, stubs: Program, master: Master) -> list[str]:
    """Add to the master's problems what would cost marks. Return the failures that would not."""
    assignment, failed, harmless = solved.assignment, bool(solved.stopped), []
    limits = replace(solved.limits, seconds=assignment.seconds)
    blank = Run(assignment, stubs, limits, solved.readable).finish()
    for question, block in zip(assignment.questions, master.questions, strict=True):
        verdicts = scoring.verdicts(solved, question)
        question.may_use_library = any(verdict.library_use for verdict in verdicts)
        for verdict, points, cell in zip(
            verdicts, question.cases, block.code("tests"), strict=True
        ):
            if not verdict.passed:
                fault = f"the solution of {question.name} fails its own test{locate(verdict, cell)}"
                if points or question.all_or_nothing:
                    failed = True
                    master.problems.add(cell.metadata["number"], fault)
                else:
                    harmless.append(f"For no points, in cell {cell.metadata['number']}, {fault}")
        is_solved = verdicts and all(each.passed for each in scoring.verdicts(blank, question))
        if is_solved and block.code("solution") and question.points and not question.written:
            master.problems.add(
                block.code("solution")[0].metadata["number"],
                f"the student copy already passes every test of {question.name}, and so gets its "
                "points for nothing. Look for a missing marker, or add a test that the stub fails",
            )
    notes = [f"In the solutions, {note}" for note in scoring.notes(solved)]
    for note in notes if failed else []:
        master.problems.add(0, note)
    if solved.stopped:
        master.problems.add(0, "To allow more time or memory, give --seconds or --megabytes")
    return harmless + notes


def locate(verdict: CaseResult, cell: Any) -> str:
    """otter rewrites a test, so its line in the master is found by what it says."""
    statement, _, outcome = verdict.hint.rpartition("\n")
    for node in ast.walk(ast.parse(cell.source)):
        if statement and isinstance(node, ast.stmt) and ast.unparse(node)[:400] == statement:
            line = cell.source.splitlines()[node.lineno - 1].strip()
            return f" in line {node.lineno}, `{line}`: {outcome}"
    return f": {' '.join(verdict.hint.split())}"

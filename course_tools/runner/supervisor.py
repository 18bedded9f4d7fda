"""Running a notebook within its limits.

A step that overruns or crashes is ended with its whole process, and the notebook starts again
without that step. Processes are forked from a server that has done the slow imports once.
"""

import json
import multiprocessing
import os
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock
from typing import Any
from unittest.mock import patch

import matplotlib

from course_tools.formats.assignment import PACKAGES, Assignment
from course_tools.formats.records import Ungradable
from course_tools.runner import confinement
from course_tools.runner.limits import Limits
from course_tools.runner.processes import TICK, Meter, end_all
from course_tools.runner.program import Check, Code, Program
from lecture_lib.course.test_results import CaseResult

CONTEXT = multiprocessing.get_context("forkserver")
STARTING = Lock()  # multiprocessing's book-keeping is not safe among threads
MESSAGE_BYTES = 100_000


def environment(home: str) -> dict[str, str]:
    """All the environment variables that a submission gets."""
    return {
        **dict.fromkeys(["HOME", "TMPDIR"], home),
        **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "USER": "student",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MPLBACKEND": "Agg",
        **dict.fromkeys(["PIP_NO_INDEX", "PIP_DRY_RUN"], "1"),  # even if it is unconfined
    }


@cache
def start_server() -> TemporaryDirectory[str]:
    """Start the server, with none of the instructor's variables. The cache keeps its folder."""
    home = TemporaryDirectory(prefix="lecture-lib-")
    imports = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONSAFEPATH": "1"}
    imports["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # listing the fonts afresh takes seconds
    CONTEXT.set_forkserver_preload(["course_tools.runner.preload"])
    with patch.dict(os.environ, environment(home.name) | imports, clear=True):
        forkserver.ensure_running()
    return home


@dataclass
class Orders:
    """All that a worker is told at its start. It gets each question's tests when it asks."""

    parts: list[Code | Check]
    questions: list[str]
    before_each_cell: str
    skip: set[str]
    folder: Path
    environment: dict[str, str]
    limits: Limits
    readable: list[Path] | None
    for_author: bool


def enter(pipe: Connection, orders: Orders) -> None:
    """Only the server pays for importing IPython."""
    from course_tools.runner import worker

    worker.main(pipe, orders)


@dataclass
class Run:
    """One notebook's run. Steps are cells, statements, and test cases such as ``estimate/0``."""

    assignment: Assignment
    program: Program
    limits: Limits
    readable: list[Path] | None  #: What it may read beyond its folder, or None if unconfined.
    cancelled: Event = field(default_factory=Event)
    for_author: bool = False  #: Whether a failed test is quoted, in place of a hint.

    #: By step: first where the notebook checks the question, and then at its end.
    verdicts: tuple[dict[str, CaseResult], dict[str, CaseResult]] = field(
        default_factory=lambda: ({}, {})
    )
    errors: dict[str, str] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)  #: Why each ended step was ended.
    missing: set[str] = field(default_factory=set)  #: The modules that it could not import.
    seconds: dict[str, float] = field(default_factory=dict)  #: The longest that each step took.
    spent: float = 0  #: Their sum.
    peak: int = 0  #: The most memory that it used, in bytes.
    at_end: bool = False

    def finish(self) -> "Run":
        deadline = time.monotonic() + self.limits.deadline
        while not self.attempt(deadline):
            pass
        return self

    def attempt(self, deadline: float) -> bool:
        with TemporaryDirectory(prefix="lecture-lib-", ignore_cleanup_errors=True) as home:
            self.furnish(folder := Path(home, "notebook"))
            orders = Orders(
                self.program.parts,
                self.program.questions,
                self.assignment.before_each_cell,
                set(self.stopped),
                folder,
                environment(home),
                self.limits,
                self.readable,
                self.for_author,
            )
            ours, theirs = CONTEXT.Pipe()
            worker = CONTEXT.Process(target=enter, args=(theirs, orders))
            with STARTING, theirs:
                start_server()
                worker.start()
            assert worker.pid
            try:
                with ours:
                    return self.watch(ours, worker.pid, deadline)
            finally:
                end_all(worker.pid, home)
                with STARTING:
                    worker.join()

    def furnish(self, folder: Path) -> None:
        """Lay out the student's files, and over them the assignment's."""
        folder.mkdir()
        if (files := self.assignment.folder / "files").is_dir():
            packages = shutil.ignore_patterns(*PACKAGES)
            shutil.copytree(files, folder, ignore=packages, dirs_exist_ok=True)
        for name, data in self.program.files.items():
            with suppress(
                OSError, ValueError
            ):  # the name is taken, or is none that a file can have
                if (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with path.open("xb") as file:
                        file.write(data)

    def watch(self, pipe: Connection, pid: int, deadline: float) -> bool:
        """Follow the worker until it is done, or else record the step that must be left out."""
        step, used, cause, meter = "", 0.0, "", Meter(pid)
        while not cause:
            if self.cancelled.is_set():
                raise KeyboardInterrupt
            seconds, memory = meter.read()
            self.charge(step, used := used + seconds)
            try:
                if pipe.poll(TICK):
                    # The worker may be several steps ahead by now, so take its own reading.
                    kind, name, value, size = json.loads(pipe.recv_bytes(MESSAGE_BYTES))
                    memory = max(int(size), memory if name == step else 0)
                    if kind == "done":
                        return True
                    if kind == "unconfined" and not step:
                        raise confinement.Unavailable(value)
                    if kind == "begin":
                        step, used = str(name), 0
                    self.receive(pipe, kind, str(name), value)
                elif step and used > self.limits.seconds:
                    cause = f"it ran for more than {self.limits.seconds:g} s"
            except (EOFError, OSError, ValueError, TypeError, LookupError):
                cause = "it made Python exit or crash"
            self.peak = max(self.peak, memory)
            if memory > self.limits.megabytes * 10**6:
                cause = f"it used more than {self.limits.megabytes} MB of memory"
            if self.spent > self.limits.total_seconds:
                raise Ungradable(f"out of time: over {self.limits.total_seconds:g} s in all")
            if time.monotonic() > deadline:
                raise Ungradable(f"out of time: over {self.limits.deadline:g} s in all")
        if not step:
            raise OSError(f"the grader could not start a submission: {cause}.")
        if step in self.stopped:
            raise Ungradable(f"damaged: {cause}")
        self.stopped[step] = cause
        self.verdicts[self.at_end].pop(step, None)
        self.charge(step, self.limits.seconds / 10)  # so that restarts cannot go on for ever
        return False

    def charge(self, step: str, seconds: float) -> None:
        """A step counts once towards the total, however often restarts repeat it."""
        if step and seconds > (before := self.seconds.get(step, 0)):
            self.seconds[step], self.spent = seconds, self.spent + seconds - before

    def receive(self, pipe: Connection, kind: str, step: str, value: Any) -> None:
        if kind == "end":
            self.errors[step] = str(value)
        elif kind == "missing" and value:
            self.missing.add(str(value).partition(".")[0])
        elif kind == "verdict":
            passed, hint, borrowed = value
            self.verdicts[self.at_end][step] = CaseResult(bool(passed), str(hint), str(borrowed))
        elif kind in ("check", "recheck"):
            self.at_end = kind == "recheck"
            pipe.send_bytes(json.dumps(self.tests_due(step)).encode())

    def tests_due(self, name: str) -> tuple[str, list[int]]:
        """A question's test file, and which of its cases to run now."""
        question = {each.name: each for each in self.assignment.questions}[name]
        steps = [f"{name}/{number}" for number in range(len(question.cases))]
        first = [self.verdicts[0].get(step, CaseResult(False)) for step in steps]
        if all(
            each.passed and (question.may_use_library or not each.library_use) for each in first
        ):
            return "", []
        done = self.verdicts[self.at_end]
        return self.assignment.tests(name), [k for k, step in enumerate(steps) if step not in done]

"""The process in which a notebook runs. It announces each step before it takes it."""

import asyncio
import json
import multiprocessing
import os
import random
import resource
import signal
import sys
import tempfile
from dataclasses import astuple, dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import Any

import numpy as np

from course_tools.runner import confinement, diagnosis
from course_tools.runner.limits import FILE_BYTES
from course_tools.runner.program import Check
from course_tools.runner.shell import SETTINGS, Shell
from course_tools.runner.supervisor import Orders
from lecture_lib.course import otter_tests

RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass
class Worker:
    pipe: Connection
    orders: Orders
    pid: int

    def report(self, kind: str, step: str = "", value: Any = None) -> None:
        if os.getpid() != self.pid:  # the notebook has forked, and the copy has run on
            os._exit(0)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT
        self.pipe.send_bytes(json.dumps([kind, step, value, memory]).encode())

    def begin(self, step: str) -> bool:
        if step not in self.orders.skip:
            self.report("begin", step)
        return step not in self.orders.skip

    def end(self, step: str, error: BaseException | None) -> None:
        if isinstance(error, ModuleNotFoundError):
            self.report("missing", step, error.name)
        self.report("end", step, "" if error is None else describe(error))

    async def run(self) -> None:
        shell = Shell.instance(config=SETTINGS)
        shell.begin, shell.end, shell.postponed = self.begin, self.end, []
        for part in self.orders.parts:
            if isinstance(part, Check):
                self.test(part.question, shell.user_ns, "check")
            else:
                exec(self.orders.before_each_cell, shell.user_ns)
                await shell.run(part.name, part.source)
        await shell.retry()
        for question in self.orders.questions:
            self.test(question, shell.user_ns, "recheck")
        self.report("done")
        signal.pause()  # stay, so that any children can be found and ended

    def test(self, question: str, namespace: dict[str, Any], kind: str) -> None:
        self.report(kind, question)
        source, wanted = json.loads(self.pipe.recv_bytes())

        def explain(error: BaseException, case: otter_tests.Case) -> str:
            if isinstance(cause := otter_tests.unwrap_error(error), ModuleNotFoundError):
                self.report("missing", step, cause.name)
            if self.orders.for_author:
                return diagnosis.explain(error, source)
            return otter_tests.format_hint(error, case, namespace)

        for number, case in enumerate(otter_tests.load_cases(source) if wanted else []):
            if number in wanted and self.begin(step := f"{question}/{number}"):
                self.report(
                    "verdict", step, astuple(otter_tests.run_case(case, namespace, explain))
                )


def main(pipe: Connection, orders: Orders) -> None:
    worker = Worker(pipe, orders, os.getpid())
    move_in(orders)
    if orders.readable is not None:
        try:
            confinement.confine(Path(orders.environment["HOME"]), orders.readable)
        except Exception as error:
            worker.report("unconfined", value=str(error))
            return
    Thread(target=end_with_grader, daemon=True).start()  # a thread that came first would be free
    asyncio.run(worker.run())


def move_in(orders: Orders) -> None:
    """Make this process like a new kernel's, in the notebook's folder."""
    os.setsid()
    os.environ.clear()
    os.environ.update(orders.environment)
    os.chdir(orders.folder)
    tempfile.tempdir, sys.argv, sys.dont_write_bytecode = os.environ["TMPDIR"], [""], True
    sys.path.insert(0, "")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_BYTES, FILE_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A loop inside C code blocks end_with_grader, and would outlive a grader that was killed.
    resource.setrlimit(resource.RLIMIT_CPU, (int(orders.limits.total_seconds) + 5,) * 2)
    # Only a forked pool can see the functions that a notebook defines.
    multiprocessing.set_start_method("fork", force=True)
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 - so that answers which use the global state repeat


def end_with_grader() -> None:
    if grader := multiprocessing.parent_process():
        grader.join()
        os.killpg(0, signal.SIGKILL)


def describe(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__} in line {error.lineno}: {error.msg}"
    if isinstance(error, EOFError):
        return "it waited for input(), and nobody types during grading"
    return f"{type(error).__name__}: {error}".removesuffix(": ")[:200]

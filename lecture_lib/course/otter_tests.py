"""Reading and running the test files that otter writes, without otter.

A result is safe to show to a student: it never quotes a hidden test.
"""

import ast
import doctest
import inspect
import linecache
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from textwrap import dedent
from types import FrameType
from typing import Any

import numpy as np

from lecture_lib.course.hints import Hint
from lecture_lib.course.test_results import CaseResult

TEST_FILE = "<test>"
DEFAULT_HINT = "The result is not right."
NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]*)\))")


@dataclass
class Case:
    body: str | Callable[..., None]  #: A doctest, or a function of the student's names.
    hidden: bool
    failure_message: str | None


def make_case_decorator(
    hidden: bool = False, failure_message: str | None = None, **_: object
) -> Callable[[Callable[..., None]], Case]:
    """Replaces ``test_case``, the decorator that a test file imports from otter."""
    return lambda function: Case(function, hidden, failure_message)


def load_cases(source: str) -> list[Case]:
    """Return the cases in the text of a test file, in either of otter's formats."""
    tree, names = ast.parse(source, TEST_FILE), dict[str, Any](test_case=make_case_decorator)
    tree.body = [node for node in tree.body if getattr(node, "module", "") != "otter.test_files"]
    exec(compile(tree, TEST_FILE, "exec"), names)
    if not names["OK_FORMAT"]:
        return [item for item in names.values() if isinstance(item, Case)]
    return [
        Case(dedent(item["code"]), item.get("hidden", True), item.get("failure_message"))
        for item in names["test"]["suites"][0]["cases"]
    ]


class ScalarOutputChecker(doctest.OutputChecker):
    """Treats the repr of a NumPy scalar, such as ``np.True_``, as that of the Python value."""

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        want, got = (NUMPY_SCALAR.sub(r"\1\2", text) for text in (want, got))
        return super().check_output(want, got, optionflags)


def run_case(
    case: Case,
    namespace: dict[str, Any],
    format_error: Callable[[BaseException, Case], str] | None = None,
) -> CaseResult:
    """Run one test case on a student's ``namespace``.

    ``format_error(error, case)`` gives the hint for a failure, in place of ``format_hint``.
    """
    if isinstance(case.body, str):
        names = re.findall(r"(?<![\w.])\w+", case.body)
    else:
        names = list(inspect.signature(case.body).parameters)
        if missing := [name for name in names if name != "env" and name not in namespace]:
            hint = f"{missing[0]} is not defined. Does its cell run without error?"
            return CaseResult(False, hint)

    library_uses = [name for name in names if is_library_object(namespace.get(name))]
    passed, hint = True, ""
    try:
        with np.errstate(all="ignore"), trace_library_calls(namespace, library_uses):
            if isinstance(case.body, str):
                test = doctest.DocTestParser().get_doctest(case.body, namespace, "test", None, 0)
                runner = doctest.DebugRunner(ScalarOutputChecker(), verbose=False)
                runner.run(test, clear_globs=False)
            else:
                case.body(**{key: namespace if key == "env" else namespace[key] for key in names})
    except (Exception, SystemExit) as error:
        passed = False
        hint = format_error(error, case) if format_error else format_hint(error, case, namespace)
    return CaseResult(passed, hint[:1000], library_uses[0] if library_uses else "")


def unwrap_error(error: BaseException) -> BaseException:
    """Return the exception that doctest wrapped in ``error``, or else ``error``."""
    return error.exc_info[1] if isinstance(error, doctest.UnexpectedException) else error


def format_hint(error: BaseException, case: Case, namespace: dict[str, Any]) -> str:
    """Return the test's message, or else the error and the student's line that led to it."""
    prefix = ""
    if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException) and not case.hidden:
        prefix = f"Tried: {error.example.source}"
    error = unwrap_error(error)
    frames = list(traceback.walk_tb(error.__traceback__))
    raised_in = frames[-1][0].f_code.co_filename
    # A hidden test's inputs and expected values can be in an error's message.
    if isinstance(error, doctest.DocTestFailure):
        expected, got = (text.strip() or "nothing" for text in (error.example.want, error.got))
        hint = "" if case.hidden else f"Expected {expected}, but got {got}."
    elif isinstance(error, Hint) or (isinstance(error, AssertionError) and raised_in == TEST_FILE):
        hint = str(error)
    elif isinstance(error, AssertionError) and raised_in.startswith("<doctest"):
        hint = "" if case.hidden else str(error)
    else:
        detail = "." if case.hidden else f": {error}"
        hint = f"The test stopped with {type(error).__name__}{detail}"
        student_frames = [(frame, line) for frame, line in frames if frame.f_globals is namespace]
        if student_frames:
            frame, line = student_frames[-1]
            hint += f"\nYour line: {linecache.getline(frame.f_code.co_filename, line).strip()}"
    return prefix + (" ".join(filter(None, [case.failure_message, hint])) or DEFAULT_HINT)


def is_library_module(module: object) -> bool:
    return re.match(r"lecture_lib\.(?!course\.)", str(module)) is not None


def is_library_object(value: Any) -> bool:
    """Return whether ``value`` is a library function or class, or is derived from one."""
    value = getattr(value, "func", value)  # functools.partial
    candidates = [value, *inspect.getmro(value if isinstance(value, type) else type(value))]
    return any(is_library_module(getattr(item, "__module__", None)) for item in candidates)


def is_local_module(file: str) -> bool:
    """Return whether ``file`` is in the notebook's directory."""
    directory = os.path.dirname(file)
    return os.path.isdir(directory) and os.path.samefile(directory, os.curdir)


@contextmanager
def trace_library_calls(namespace: dict[str, Any], calls: list[str]) -> Iterator[None]:
    """Append to ``calls`` the first library function that the student's own code calls."""

    def record_call(frame: FrameType, event: str, argument: Any) -> None:
        module, caller = frame.f_globals.get("__name__"), frame.f_back
        if calls or caller is None or not is_library_module(module):
            return
        if is_library_module(caller.f_globals.get("__name__")):  # avoids a slow stat call
            return
        if caller.f_globals is namespace or is_local_module(caller.f_code.co_filename):
            calls.append(f"{module}.{frame.f_code.co_name}")

    previous_trace = sys.gettrace()
    sys.settrace(record_call)
    try:
        yield
    finally:
        sys.settrace(previous_trace)

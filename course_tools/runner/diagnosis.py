"""Why a test failed, for its author. Unlike a hint, this quotes the test and its values."""

import ast
import doctest
import traceback
from contextlib import suppress
from typing import Any

from lecture_lib.course import otter_tests
from lecture_lib.course.hints import Hint


def explain(error: BaseException, test_file: str) -> str:
    """The statement that failed, and on a last line what was expected and what came."""
    if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
        statement, names = ast.parse(error.example.source).body[0], error.test.globs
    else:
        frames = traceback.walk_tb(error.__traceback__)
        frame, line = [at for at in frames if at[0].f_code.co_filename == otter_tests.TEST_FILE][-1]
        statements = (node for node in ast.walk(ast.parse(test_file)) if isinstance(node, ast.stmt))
        statement = [node for node in statements if node.lineno == line][-1]
        names = frame.f_globals | frame.f_locals

    cause = otter_tests.unwrap_error(error)
    if isinstance(cause, doctest.DocTestFailure):
        wanted, got = cause.example.want.strip(), cause.got.strip() or "nothing"
        outcome = f"expected {wanted}, got {got}" + operands(statement, names)
        if not wanted:
            outcome = f"expected nothing, got {got}. Run the test's cell, and save the master"
    elif isinstance(cause, Hint) and cause.mismatch:
        outcome = "for the arguments {}, expected {}, got {}".format(*cause.mismatch)
    elif isinstance(cause, AssertionError) and isinstance(statement, ast.Assert):
        outcome = "expected true, got false" + operands(statement, names)
    else:
        outcome = f"it raised {type(cause).__name__}: {cause}"
    return f"{ast.unparse(statement)[:400]}\n{' '.join(outcome.split())[:500]}"


def operands(statement: ast.stmt, names: dict[str, Any]) -> str:
    """The values that a condition compares, worked out a second time."""
    condition = getattr(statement, "test", getattr(statement, "value", None))
    values = []
    for part in parts(condition):
        with suppress(Exception):
            text = ast.unparse(part)
            if (value := repr(eval(text, names))) != text and text != "...":
                values.append(f"{text} is {value}")
    return f", since {' and '.join(values)}" if values else ""


def parts(condition: ast.expr | None) -> list[ast.expr]:
    match condition:
        case ast.Compare(left=left, comparators=others):
            return [left, *others]
        case ast.BoolOp(values=values):
            return [part for value in values for part in parts(value)]
        case ast.UnaryOp(operand=operand):
            return parts(operand)
        case ast.Call(args=[], func=ast.Attribute(value=array)):  # (a == b).all()
            return parts(array)
        case ast.Call(args=arguments):
            return arguments
    return []

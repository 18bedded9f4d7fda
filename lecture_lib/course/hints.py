"""Assertions for homework tests, which compare a function with examples and give hints."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from lecture_lib.shapes import Array

TOLERANCE = 1e-6
NOT_FINITE_HINT = (
    "Your result is not finite. Look for a division by 0, the logarithm or root of a negative "
    "number, or an overflow. To normalise exponentials, first subtract the largest exponent."
)
INTEGER_ARRAY_HINT = (
    "An array of integers cannot hold your fractions. Make the array that you write into with "
    "dtype=float, as in np.array(values, dtype=float)."
)


class Hint(AssertionError):
    """A failed test's message to the student."""

    def __init__(self, message: str, mismatch: tuple[Any, Any, Any] | None = None) -> None:
        super().__init__(message)
        self.mismatch = mismatch  #: For the test's author: (arguments, expected, actual).


def numbers(function: Callable[..., Any], *arguments: Any) -> Array:
    """Return ``function``'s result as finite floats. It gets copies, with lists as arrays.

    >>> numbers(lambda x: 2 * x, [1, 2])
    array([2., 4.])
    """
    try:
        result = function(*_copy_arguments(arguments))
    except ArithmeticError:
        raise Hint(NOT_FINITE_HINT) from None
    except TypeError as error:
        if re.match(r"Cannot cast ufunc .*float.* to .*int", str(error)):
            raise Hint(INTEGER_ARRAY_HINT) from None
        raise
    if result is None or result is ...:
        raise Hint("Your code returns nothing yet. Replace the dots, and end with a return.")
    try:
        values = np.array(result, dtype=float)
    except (TypeError, ValueError):
        raise Hint("Your result should be numbers, laid out as in the question.") from None
    if not np.isfinite(values).all():
        raise Hint(NOT_FINITE_HINT)
    return values


def compare(
    function: Callable[..., Any],
    examples: Sequence[tuple[Sequence[Any], Any]],
    otherwise: str,
    slips: Mapping[str, Any] | None = None,
) -> None:
    """Raise a hint unless ``function`` gives the right result for each ``(arguments, result)``.

    ``slips`` maps a hint to what a known mistake gives on the first example. Any other wrong
    result gets the hint ``otherwise``.

    >>> compare(lambda x: x + x, [([3], 9), ([4], 16)], "Not yet.", {"Is that a square?": 6})
    Traceback (most recent call last):
    lecture_lib.course.hints.Hint: Is that a square?
    """
    results = [numbers(function, *arguments) for arguments, _ in examples]
    expected = [np.asarray(result, dtype=float) for _, result in examples]
    cases = zip((arguments for arguments, _ in examples), expected, results, strict=True)
    mismatch = next((case for case in cases if not _is_close(case[2], case[1])), None)
    if not mismatch:
        return
    for hint, mistake in (slips or {}).items():
        if _is_close(results[0], np.asarray(mistake)):
            raise Hint(hint, mismatch)
    if len(results) > 1 and all(np.array_equal(results[0], other) for other in results):
        hint = "Your result is the same whatever the arguments. Does your code use them?"
        raise Hint(hint, mismatch)
    for result, target in zip(results, expected, strict=True):
        if result.shape != target.shape:
            hint = f"Your result has shape {result.shape}, and should have {target.shape}."
            raise Hint(hint, mismatch)
    _, target, result = mismatch
    is_truncated = result.any() and np.array_equal(result, np.trunc(target))
    raise Hint(INTEGER_ARRAY_HINT if is_truncated else otherwise, mismatch)


def keeps_input(function: Callable[..., Any], *arguments: Any) -> None:
    """Raise a hint if ``function`` changes an array that it is given.

    >>> keeps_input(sorted, [2, 1])
    """
    copies = _copy_arguments(arguments)
    function(*copies)
    for before, after in zip(arguments, copies, strict=True):
        if isinstance(after, np.ndarray) and not np.array_equal(before, after):
            raise Hint(
                "Your code changes an array that it was given. Work on a copy, from .copy()."
            )


def _copy_arguments(arguments: Sequence[Any]) -> list[Any]:
    return [np.array(item) if isinstance(item, list) else deepcopy(item) for item in arguments]


def _is_close(result: Array, expected: Array) -> bool:
    return result.shape == expected.shape and np.allclose(result, expected, TOLERANCE, TOLERANCE)

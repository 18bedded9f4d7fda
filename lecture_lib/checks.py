"""Validation of parameters. Each validator returns the value in its working form, or raises."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lecture_lib.shapes import Array, PerRun

#: A larger rate could overflow when multiplied by an estimate.
LARGEST = 1e100
#: How far from 1 a sum of probabilities may be. It allows for normalising in single precision.
SUM_TOLERANCE = 1e-6


def count(name: str, value: object, least: int = 1) -> int:
    """Return ``value`` as an integer of at least ``least``. The float ``1e5`` is accepted."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} is {value!r}, but it must be a whole number.")
    if int(value) < least:
        raise ValueError(f"{name} is {value}, but it must be at least {least}.")
    return int(value)


def within(name: str, value: ArrayLike, low: float, high: float, rule: str) -> PerRun:
    """Return ``value`` as a float in ``[low, high]``, or as an array of one for each run."""
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "iuf" or numbers.ndim > 1 or numbers.size == 0:
        raise TypeError(f"{name} is {value!r}, but it must be a number, or one for each run.")
    numbers = numbers.astype(float)
    is_invalid = ~((low <= numbers) & (numbers <= high))
    if is_invalid.any():
        raise ValueError(f"{name} is {numbers[is_invalid][0]:g}, but {rule}")
    return numbers.item() if numbers.ndim == 0 else numbers


def fraction(name: str, value: ArrayLike) -> PerRun:
    """Validate a number in [0, 1]."""
    return within(name, value, 0, 1, "it must lie in [0, 1]. Write 10% as 0.1.")


def positive(name: str, value: ArrayLike, advice: str = "") -> PerRun:
    """Validate a number above 0. ``advice`` ends the error message."""
    rule = f"it must be positive and at most {LARGEST:g}. {advice}".strip()
    return within(name, value, np.finfo(float).tiny, LARGEST, rule)


def rate(name: str, value: ArrayLike) -> PerRun:
    """Validate a learning rate η."""
    advice = "Kesselheim's notes print eta = ln(1 - gamma); the sign must be -ln(1 - gamma)."
    return positive(name, value, advice)


def game_size(arms: object, horizon: object) -> tuple[int, int]:
    """Validate the number of arms, two or more, and the number of rounds."""
    return count("arms", arms, least=2), count("horizon", horizon)


def describe_distribution_rule(x: Array) -> str:
    """Return the rule that the invalid distribution ``x`` breaks, with its remedy."""
    if np.isfinite(x).all():
        return "probabilities must be non-negative and sum to 1. Divide the weights by their sum."
    return (
        "probabilities must be finite. They are not if a weight overflows to infinity, or if all "
        "the weights underflow to 0. Keep total losses in place of weights, and subtract the "
        "least total before you exponentiate."
    )


def copy_without_repeats(values: NDArray[Any]) -> Array:
    """Return a read-only copy as floats, in which an axis that is broadcast has length 1."""
    distinct = values[tuple(slice(None if stride else 1) for stride in values.strides)]
    copy = distinct.astype(float, order="C")
    copy.flags.writeable = False
    return copy

"""Parsing the numbers and loss tables that a reader types."""

import re

import numpy as np

from lecture_lib import checks
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.shapes import Array

#: Within these limits an edit is evaluated at once, and rounding error never breaks a link.
MAX_ARMS, MAX_ROUNDS, MAX_SEQUENCES, MAX_LOSS = 6, 12, 4096, 100
NUMBER = re.compile(r"(?a)([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)(?:/([1-9]\d{0,8}))?")


def parse_numbers(name: str, line: str) -> list[float]:
    """Parse decimals or fractions, separated by spaces or commas. Brackets are ignored.

    >>> parse_numbers("x", "[1/4, 0.75]")
    [0.25, 0.75]
    """
    line = re.sub(r"[][()]", "", line).replace("−", "-").strip().rstrip(",")
    # If spaces separate the numbers, a comma inside one is a decimal comma, which is rejected.
    tokens = re.split(r"[,;]?\s+|;" if re.search(r"[\s;]", line) else ",", line)
    values = []
    for token in tokens:
        if not (match := NUMBER.fullmatch(token)):
            found = repr(token[:20]) if token else "an empty entry"
            raise ValueError(f"{name} has {found} in place of a number, such as 0.25 or 1/4.")
        values.append(float(match[1]) / int(match[2] or 1))
    return values


def parse_scalar(name: str, text: str, low: float, high: float) -> float:
    value, *extra = parse_numbers(name, text)
    if extra:
        raise ValueError(f"{name} must be one number. Write a decimal with a point, as in 0.25.")
    rule = f"here it must lie between {low:g} and {high:g}."
    return float(checks.within(name, value, low, high, rule))


def parse_table(text: str) -> Array:
    """Parse a ``(rounds, arms)`` table of losses that has one round on each line."""
    lines = [line for line in text.splitlines() if line.strip("[] \t")]
    rows = [parse_numbers(f"Round {t}", line) for t, line in enumerate(lines, 1)]
    for t, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or not 2 <= len(row) <= MAX_ARMS:
            raise ValueError(
                f"Round {t} has {len(row)} loss{'es' * (len(row) > 1)}, but every round needs one "
                f"for each arm, and here there can be 2 to {MAX_ARMS} arms."
            )
    losses, _ = read_table(rows, bounded=False)
    T, n = losses.shape
    limit = max(rounds for rounds in range(MAX_ROUNDS + 1) if n**rounds <= MAX_SEQUENCES)
    if limit < T:
        raise ValueError(f"There are {T} rounds, but with {n} arms the limit here is {limit}.")
    if np.abs(losses).max() > MAX_LOSS:
        raise ValueError(f"Here a loss must lie between {-MAX_LOSS} and {MAX_LOSS}.")
    return losses

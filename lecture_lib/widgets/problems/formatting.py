"""Sampling numbers that suit calculation by hand, and formatting them as TeX."""

import re
from collections.abc import Iterable
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from lecture_lib.shapes import Array

#: Probabilities that are easy to divide by.
DIVISORS = [0.05, 0.1, 0.2, 0.25, 0.4, 0.5, 0.8]
#: A formula in a text, and the punctuation that must stay on its line.
FORMULA_PATTERN = re.compile(r"\$(.+?)\$([,.:?]?)")


def sample_tenths(rng: Random, *shape: int) -> Array:
    """Sample multiples of 0.1 from 0.1 to 0.9."""
    return np.reshape([rng.randint(1, 9) / 10 for _ in range(np.prod(shape))], shape)


def sample_distribution(rng: Random, arms: int, parts: int = 10) -> Array:
    """Sample positive multiples of ``1 / parts`` that sum to 1."""
    return np.asarray(np.diff([0, *sorted(rng.sample(range(1, parts), arms - 1)), parts]) / parts)


def format_rounded(value: float, decimals: int) -> str:
    """Round half away from 0, as is usual by hand."""
    return f"{value * (1 + 1e-12):z,.{decimals}f}".replace("-", "−")


def to_tex(value: Any) -> str:
    """Format a rational number exactly, as a decimal if that is short, or a vector of them."""
    if np.ndim(value):
        return f"({','.join(map(to_tex, value))})"
    fraction = Fraction(float(value)).limit_denominator(100_000)
    if 100_000 % fraction.denominator == 0:
        return f"{float(fraction):,.5f}".rstrip("0").rstrip(".").replace(",", "{,}")
    return rf"{'-' * (fraction < 0)}\frac{{{abs(fraction.numerator)}}}{{{fraction.denominator}}}"


def format_result(value: float, decimals: int) -> str:
    """Format the end of a calculation: "= value" if it is exact, and else "≈ rounded value"."""
    if abs(round(value, decimals) - value) < 1e-9:
        return f" ={to_tex(value)}"
    return r" \approx" + format_rounded(value, decimals).replace(",", "{,}")


def split_formula(formula: str) -> list[str]:
    """Split at the allowed line breaks, each a space before an operator, and rejoin short parts."""
    parts: list[str] = []
    for part in re.split(r" (?=[-+=]|\\[lg]e|\\approx)", formula):
        if parts and len(parts[-1] + part) <= 28:
            part = parts.pop() + part
        parts.append(part)
    return parts


def format_sum(values: Iterable[Any]) -> str:
    return " +".join(map(to_tex, values))


def format_dot(left: Iterable[Any], right: Iterable[Any]) -> str:
    return " +".join(rf"{to_tex(a)}\times{to_tex(b)}" for a, b in zip(left, right, strict=True))


def format_list(items: Iterable[object]) -> str:
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}"


def format_losses(losses: Array) -> str:
    return format_list(rf"$\ell_{t}={to_tex(row)}$" for t, row in enumerate(losses, 1))

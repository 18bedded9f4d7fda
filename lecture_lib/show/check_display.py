"""``check``: print both sides of a proof step or a claim, and whether the relation holds."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib.ledgers.ledger import ROUNDING_TOLERANCE
from lecture_lib.results import Result
from lecture_lib.sampling import Sampled, compute_margin, mean
from lecture_lib.shapes import Array
from lecture_lib.show.environment import STRICT_VARIABLE
from lecture_lib.sweeps import Slope

#: A smaller ``within`` only allows for rounding, and is not printed.
MIN_PRINTED_TOLERANCE = 1e-6
RELATION_SIGNS = {"=": "=", "!=": "≠", "<=": "≤", "<": "<", ">=": "≥", ">": ">"}


def check(
    label: str, left: Any, relation: str, right: Any, *, claim: bool = False, within: ArrayLike = 0
) -> None:
    """Print both sides of ``left relation right``, and whether it holds.

    The relation is one of ``=``, ``!=``, ``<=``, ``<``, ``>=`` and ``>``. A side is a number, an
    array, or a sampled value: a ``Result``, a ``Slope``, a ``mean``, or a list of these. Every
    entry that is not masked must pass. Text, and lists of text, take only ``=`` and ``!=``.

    The margin is rounding, plus ``within``, plus four standard errors of the difference, for which
    the sides count as independent. For small samples Student's t widens it to the same confidence.
    ``=``, ``<=`` and ``>=`` hold unless they miss by more than the margin. ``!=``, ``<`` and ``>``
    hold only if they clear it.

    A check is a step of a proof, true for any valid numbers. With ``claim``, it is something that
    the text says about its own numbers, and ``label`` completes "The text says that".

    >>> ll.check("(16b)", 5.62, "<=", 15)
    ✓ (16b): 5.62 ≤ 15
    >>> ll.check("the coin is fair", ll.mean([0, 1, 1, 0, 1]), "=", 0.5, claim=True)
    ✓ the coin is fair: 0.60 ± 0.24 ≈ 0.5
    """
    holds, sides = evaluate_relation(left, relation, right, within)
    if holds:
        line = f"✓ {label}: {sides}"
    elif claim:
        line = f"✗ The text says that {label}, but these numbers do not show it: {sides}."
    else:
        line = f"✗ {label}: {sides}, so look for a hypothesis that has been dropped."
    if not holds and os.getenv(STRICT_VARIABLE):
        raise AssertionError(line)
    print(line)


def evaluate_relation(
    left: Any, relation: str, right: Any, within: ArrayLike = 0
) -> tuple[bool, str]:
    """Return whether ``left relation right`` holds, and the text that shows both sides."""
    sign = RELATION_SIGNS.get(relation, relation)
    if sign not in RELATION_SIGNS.values():
        choices = ", ".join(RELATION_SIGNS)
        raise ValueError(f"relation is {relation!r}, but it must be one of {choices}.")
    if not (_is_text(left) and _is_text(right)):
        return _compare_numbers(left, sign, right, within)
    if sign not in "=≠":
        raise ValueError(f"relation is {relation!r}, but text and empty lists take only = and !=.")
    left, right = (s if isinstance(s, str) else "; ".join(s) or "none" for s in (left, right))
    holds = (left == right) == (sign == "=")
    return holds, f"{left} {sign} {right}" + " is false" * (not holds)


def _compare_numbers(left: Any, sign: str, right: Any, within: ArrayLike) -> tuple[bool, str]:
    operands = np.array(np.broadcast_arrays(*map(_stack_fields, (left, right, within))))
    is_masked = operands[..., -1].any(axis=0)
    unmasked = operands[:, ~is_masked, :-1].swapaxes(1, 2)  # (operands, fields, entries)
    (a, a_error, _), (b, b_error, _), (tolerance, _, _) = unmasked
    if not a.size:
        raise ValueError("left or right is empty or fully masked, so there is nothing to check.")
    magnitude = np.nan_to_num(np.maximum(abs(a), abs(b)), posinf=0)
    fixed_margin = ROUNDING_TOLERANCE * np.maximum(1, magnitude) + tolerance
    sampling_margin = compute_margin(Sampled(*unmasked[0]), Sampled(*unmasked[1]))
    sampling_margin[np.isinf(a) | np.isinf(b)] = 0
    gap = np.subtract(a, b, out=np.zeros(a.shape), where=a != b)  # equal infinities differ by 0
    slack = {"=": -abs(gap), "≠": abs(gap), "≤": -gap, "<": -gap}.get(sign, gap)
    # A single sample has an infinite margin, which neither excuses a miss nor establishes a gap.
    if sign in "=≤≥":
        slack = slack + fixed_margin + np.nan_to_num(sampling_margin, posinf=0)
    else:
        slack = slack - fixed_margin - sampling_margin
    holds = bool((slack > 0).all())

    is_short_vector = is_masked.ndim == 1 and 1 < a.size < 5
    if holds and sign == "=" and is_short_vector and not (sampling_margin + tolerance).any():
        vectors = (", ".join(_format_value(v, 0).replace(",", "") for v in s) for s in (a, b))
        return True, "({}) = ({})".format(*vectors)

    # Show the entry nearest to failing. In an exact equality that is arbitrary: show the largest.
    is_exact = sign == "=" and not sampling_margin.any() and tolerance.max() < MIN_PRINTED_TOLERANCE
    priority = -magnitude if is_exact else slack.round(9)
    index = np.argmin(priority if holds else slack)
    margin = sampling_margin[index]
    texts = _format_value(a[index], a_error[index]), _format_value(b[index], b_error[index])
    if not holds and texts[0] == texts[1] and not margin:
        texts = f"{a[index]:z.13g}", f"{b[index]:z.13g}"
    prints_tolerance = tolerance[index] >= MIN_PRINTED_TOLERANCE
    is_approximate = sign == "=" and (prints_tolerance or "±" in "".join(texts))
    sides = f"{texts[0]} {'≈' if is_approximate else sign} {texts[1]}"
    if prints_tolerance:
        sides += f"{' to within' if sign in '=≤≥' else ' by more than'} {tolerance[index]:.3g}"
    if holds:
        more = a.size - 1
        return True, sides + f", and likewise in {more:,} more case{'s' * (more > 1)}" * (more > 0)
    is_inconclusive = sign in "≠<>" and margin and slack[index] >= -2 * margin
    sides += " is too close to call" if is_inconclusive else " is false"
    return False, sides + f" (the worst of {a.size:,} cases)" * (a.size > 1)


def _is_text(side: object) -> bool:
    items = side if isinstance(side, list | tuple) else [side]
    return all(isinstance(item, str) for item in items)


def _stack_fields(side: Any) -> Array:
    """Return each entry's value, standard error, degrees of freedom and mask, on a last axis."""
    if isinstance(side, list | tuple) and side:
        return np.array([_stack_fields(item) for item in side])
    if isinstance(side, Result):
        side = mean(side.regret)
    elif not isinstance(side, Sampled | Slope):
        side = Sampled(side, 0)
    fields = side.value, side.standard_error, side.freedom, np.ma.getmask(side.value)
    return np.stack(np.broadcast_arrays(*(np.asarray(field, float) for field in fields)), axis=-1)


def _format_value(value: float, error: float) -> str:
    if not ROUNDING_TOLERANCE * max(1, abs(value)) < error < np.inf:
        return f"{0 if abs(value) <= ROUNDING_TOLERANCE else value:,.6g}"
    decimals = max(0, 1 - int(np.floor(np.log10(error))))
    return f"{value:z,.{decimals}f} ± {error:,.{decimals}f}"

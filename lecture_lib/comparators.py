"""The losses of comparators other than the best arm: sequences of arms, and experts."""

from typing import Any

import numpy as np

from lecture_lib import checks
from lecture_lib.shapes import Array


def compute_best_sequence_totals(losses: Array, switches: int) -> Array:
    """Return ``best_total`` after each round: ``(..., rounds, arms)`` to ``(..., rounds)``."""
    switches = checks.count("switches", switches, least=0)
    if switches and switches >= np.count_nonzero(np.diff(losses.argmin(axis=-1)), axis=-1).max():
        return np.asarray(losses.min(axis=-1).cumsum(axis=-1))  # every round's best arm
    totals = np.ascontiguousarray(np.moveaxis(losses, -1, 0)).cumsum(axis=-1)  # arms first
    best, ending = totals.min(axis=0), np.empty(totals.shape)
    for _ in range(switches):
        # Follow the best sequence with one switch fewer up to some round u, and then arm i up to
        # round t. That costs best[u] - totals[i, u] + totals[i, t], so keep the best u so far.
        np.subtract(best, totals, out=ending)
        np.fmin.accumulate(ending, axis=-1, out=ending)
        ending += totals
        ending.min(axis=0, out=best)
    return np.asarray(best)


def compute_expert_losses(losses: Array, advice: Array) -> Array:
    """Return ``⟨advice, losses⟩``: ``(..., rounds, arms)`` to ``(..., rounds, experts)``."""
    horizon, arms = losses.shape[-2:]
    validate_advice_size(advice, arms, horizon)
    return np.asarray(np.einsum("tji,...ti->...tj", advice[:horizon], losses))


def read_advice(advice: Any) -> Array:
    """Return a read-only ``(rounds, experts, arms)`` copy of the advice, having validated it.

    >>> ll.comparators.read_advice([[[True, False], [0.5, 0.5]]]).shape
    (1, 2, 2)
    """
    layout = (
        "it must be numbers in the shape (rounds, experts, arms), with at least one round, one "
        "expert and two arms. If choices[t, j] is expert j's arm, pass np.eye(arms)[choices]; "
        "to repeat one round's advice, np.tile(advice, (rounds, 1, 1))."
    )
    try:
        cells = np.asarray(advice)
    except ValueError:
        raise ValueError(f"advice is ragged, but {layout}") from None
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"advice holds something that is not a number, but {layout}")
    if cells.ndim != 3 or cells.size == 0 or cells.shape[2] < 2:
        raise ValueError(f"advice has shape {cells.shape}, but {layout}")
    shape, cells = cells.shape, checks.copy_without_repeats(cells)
    cells = np.broadcast_to(cells, (*cells.shape[:2], shape[2]))
    with np.errstate(invalid="ignore"):  # ∞ − ∞ is NaN, and so is refused
        sum_error = abs(np.einsum("tji->tj", cells) - 1)
    if not (cells.min() >= 0 and sum_error.max() <= checks.SUM_TOLERANCE):
        t, j = np.argwhere(~((cells.min(axis=2) >= 0) & (sum_error <= checks.SUM_TOLERANCE)))[0]
        rule = checks.describe_distribution_rule(cells[t, j])
        raise ValueError(
            f"advice[{t}, {j}] is {cells[t, j]}, but an expert's {rule} "
            "The axes are (rounds, experts, arms)."
        )
    # A ledger would notice single precision, and exact would divide by the tiniest probability.
    if sum_error.max() > 1e-14 or ((cells > 0) & (cells < 1e-50)).any():
        cells = np.where(cells < 1e-50, 0, cells / cells.sum(axis=2, keepdims=True))
    return np.broadcast_to(cells, shape)


def validate_advice_size(advice: Array, arms: int, horizon: int) -> None:
    """Refuse advice that is about other arms, or that ends before the game does."""
    if advice.shape[2] != arms:
        raise ValueError(
            f"advice has shape {advice.shape}, and so is about {advice.shape[2]} arms, but the "
            f"game has {arms}. The axes are (rounds, experts, arms)."
        )
    if len(advice) < horizon:
        raise ValueError(
            f"advice ends after round {len(advice):,}, but the game goes on to round {horizon:,}. "
            "Give advice for every round, or shorten the game."
        )

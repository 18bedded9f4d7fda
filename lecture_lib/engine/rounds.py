"""The two halves of a round, which every game loop calls, and the validation before the first."""

from typing import Any

import numpy as np

from lecture_lib import checks
from lecture_lib.lotteries import Distribution, Draw, Lottery, Mixture
from lecture_lib.protocol import Learner
from lecture_lib.shapes import Array, PerRun, Shape


def is_built_in(player: object) -> bool:
    """Return whether this package defines the player's class. A user's subclass is not built in."""
    return type(player).__module__.startswith("lecture_lib.")


def validate_learner(learner: Learner, arms: int, horizon: int, runs: int = 1) -> None:
    """Refuse a learner whose parameters are for another number of runs, or for another game."""
    for name in learner.per_run:
        if np.shape(value := getattr(learner, name)) not in [(), (runs,)]:
            raise ValueError(
                f"{name} holds {len(value)} values, but runs is {runs}. Give one number, or one "
                "for each run; to compare several settings, use sweep."
            )
    learner.check_game(arms, horizon)


def get_validated_distribution(learner: Learner, state: Any, shape: Shape) -> Distribution:
    """Call ``learner.play``, and validate the result unless the learner is built in."""
    x: Any = learner.play(state)
    if is_built_in(learner) and not isinstance(x, np.ndarray):
        return x  # type: ignore[no-any-return]
    if isinstance(x, Mixture) and not (isinstance(x.gamma, float) and 0 <= x.gamma <= 1):
        checks.fraction("The gamma of mixed(gamma)", x.gamma)
    lottery = x.lottery if isinstance(x, Mixture) else x
    if not isinstance(lottery, np.ndarray | Lottery) or lottery.shape != shape:
        actual = (
            f"the shape {lottery.shape}" if hasattr(lottery, "shape") else f"a {type(x).__name__}"
        )
        raise ValueError(
            f"{type(learner).__name__}.play returned {actual}, but it must return an array of the "
            f"shape {shape} that start was given: a row for each arm, and a column for each run."
        )
    if isinstance(lottery, Lottery):
        weights, total = lottery.weights, lottery.total
        if not (_get_min(weights) >= 0 and _get_min(total) > 0 and _get_max(total) < np.inf):
            raise ValueError(
                f"{type(learner).__name__}.play returned a Lottery whose weights are negative, not "
                "finite, or all 0 in some run. To prevent overflow and underflow, subtract the "
                "least total before you exponentiate."
            )
        return x  # type: ignore[no-any-return]
    lottery = Lottery(x)
    if not (_get_min(x) >= 0 and _get_max(abs(lottery.total - 1.0)) <= checks.SUM_TOLERANCE):
        runs = x.reshape(len(x), -1).T
        is_valid = (runs >= 0).all(axis=1) & (abs(runs.sum(axis=1) - 1) <= checks.SUM_TOLERANCE)
        invalid = runs[is_valid.argmin()]
        raise ValueError(
            f"{type(learner).__name__}.play returned {invalid} for one run, but "
            f"{checks.describe_distribution_rule(invalid)} In a batch, reduce over the arms: "
            "totals.min(axis=0), and w / w.sum(axis=0)."
        )
    return lottery


def apply_feedback(learner: Learner, state: Any, draw: Draw, losses: Array) -> PerRun:
    """Call ``learner.update`` with the part of ``losses`` that it may see, and return its cost."""
    feedback = cost = losses[draw.arm] if losses.ndim == 1 else losses.ravel()[draw.flat_index]
    if learner.full_feedback:
        feedback = losses[:, None] if losses.ndim < len(draw.shape) else losses
    result: object = learner.update(state, draw, +feedback)  # a copy, which it may change
    if result is not None and result is not state:
        raise TypeError(
            f"{type(learner).__name__}.update returned a new state, which would be lost. "
            "Change the state in place, as in totals += draw.only(estimate), and return nothing."
        )
    return cost


# On small arrays these take a third of the time of min and max. Both return NaN if there is one.
def _get_min(values: Array) -> float:
    return values.item(values.argmin())


def _get_max(values: Array) -> float:
    return values.item(values.argmax())

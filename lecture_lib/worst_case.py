"""A search over small loss tables for the largest value of an objective."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from numbers import Real

import numpy as np

from lecture_lib import checks
from lecture_lib.engine.progress import track_progress
from lecture_lib.shapes import Array

MAX_ENTRIES = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class WorstCase:
    """The result of ``find_worst_case``. The true maximum is at least ``value``."""

    losses: Array  #: ``(horizon, arms)``: the table with the largest value that was found.
    value: float  #: ``objective(losses)``.
    is_exhaustive: bool  #: Whether every table of 0 and 1 was tried. The interior never is.

    def __repr__(self) -> str:
        count = f"all {2**self.losses.size:,}" if self.is_exhaustive else "only some"
        return (
            f"The largest value found is {self.value:.6g}, at these losses (rounds × arms):\n"
            f"{np.array2string(self.losses, precision=4, suppress_small=True)}\n"
            f"The search was {'' if self.is_exhaustive else 'not '}exhaustive over the tables of "
            f"0 and 1: it tried {count} of them.\nIt only sampled the tables with entries between "
            "0 and 1.\nA larger value may exist: not finding one is not a proof."
        )


def find_worst_case(
    objective: Callable[[Array], float], arms: int, horizon: int, budget: int = 5000, seed: int = 0
) -> WorstCase:
    """Search the ``(horizon, arms)`` tables in [0, 1] for the largest ``objective(losses)``.

    The search evaluates every table of 0 and 1 if there are at most ``budget`` of them, and
    otherwise ``budget`` of them, by local search from several starting points. It then evaluates
    ``budget`` more tables, by local search in the interior. ``seed`` determines the search.

    ``objective`` must be deterministic, since a search would maximise its noise too. It may
    return ``-inf`` to exclude a table.

    >>> worst = ll.find_worst_case(lambda losses: ll.exact(ll.Uniform(), losses).regret, 2, 3, 100)
    >>> worst.value, worst.losses.tolist(), worst.is_exhaustive
    (1.5, [[0.0, 1.0], [0.0, 1.0], [0.0, 1.0]], True)
    """
    if not callable(objective):
        raise TypeError(f"objective is {objective!r}, but it must be a function of a loss table.")
    arms, horizon = checks.game_size(arms, horizon)
    if arms * horizon > MAX_ENTRIES:
        raise ValueError(f"arms × horizon is {arms * horizon:,}, but the limit is {MAX_ENTRIES:,}.")
    budget, shape = checks.count("budget", budget, least=16), (horizon, arms)
    rng = np.random.default_rng(checks.count("seed", seed, least=0))
    is_exhaustive = 2 ** (arms * horizon) <= budget
    best_losses, best_value = np.zeros(shape), -math.inf

    def evaluate_table(losses: Array) -> float:
        nonlocal best_losses, best_value
        value = _validate_value(objective(losses.copy()), losses)
        # Rounding error alone does not displace an earlier table, such as one of 0 and 1.
        if value > best_value and not math.isclose(value, best_value, rel_tol=1e-12):
            best_losses, best_value = losses, value
        advance(horizon)
        return value

    def search_locally(starts: list[Array], is_binary: bool) -> None:
        """Spend half of ``budget`` on the four ``starts``, and the rest on the best table."""
        for start in starts:
            _climb_hill(evaluate_table, start, budget // 8, is_binary, rng)
        _climb_hill(evaluate_table, best_losses, budget - 4 * (budget // 8), is_binary, rng)

    with track_progress((budget + min(budget, 2 ** (arms * horizon))) * horizon) as advance:
        if is_exhaustive:
            for entries in product([0.0, 1.0], repeat=arms * horizon):
                evaluate_table(np.reshape(entries, shape))
        else:
            random_tables = rng.random((2, *shape)).round()
            search_locally([np.zeros(shape), np.ones(shape), *random_tables], is_binary=True)
        random_tables = rng.random((2, *shape))
        search_locally([best_losses, np.full(shape, 0.5), *random_tables], is_binary=False)
    return WorstCase(best_losses, best_value, is_exhaustive)


def _climb_hill(
    evaluate: Callable[[Array], float],
    losses: Array,
    count: int,
    is_binary: bool,
    rng: np.random.Generator,
) -> None:
    """Evaluate ``count`` tables, each a random change to the best one so far in this call."""
    value, step_sizes, path = evaluate(losses), np.full(5, 0.3), deque([losses], maxlen=50)
    arms = losses.shape[1]
    for _ in range(count - 1):
        candidate = losses
        while np.array_equal(candidate, losses):
            move, (t, arm) = rng.integers(5), rng.integers(losses.shape)
            rounds = slice(t, None, rng.choice([1, -1]) * rng.integers(1, arms + 1))
            # One entry, one round, an arm or a row over evenly spaced rounds, or the whole table.
            index = [(t, arm), t, (rounds, arm), rounds, ...][move]
            size = [None, arms, None, arms, losses.shape][move]
            candidate = losses.copy()
            if is_binary:
                candidate[index] = rng.integers(2, size=size)
            else:
                step_size = step_sizes[move] if rng.random() < 0.8 else 0.5
                candidate[index] += rng.normal(0, step_size, size)
                if move == 4:  # continue the recent path, which follows a ridge of the objective
                    candidate += rng.random() * (losses - path[rng.integers(len(path))])
                candidate = candidate.clip(0, 1)
        new_value = evaluate(candidate)
        # The one-fifth success rule of evolution strategies.
        step_sizes[move] = np.clip(step_sizes[move] * (2 if new_value > value else 0.87), 1e-9, 1)
        if new_value >= value:  # accepting ties lets the search cross a plateau
            losses, value = candidate, new_value
            path.append(losses)


def _validate_value(value: object, losses: Array) -> float:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real):
        raise TypeError(f"objective returned {value!r}, but it must return one real number.")
    if math.isnan(value):
        raise ValueError(f"objective returned NaN. Return -inf to exclude these losses:\n{losses}")
    return float(value)

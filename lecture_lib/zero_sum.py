"""Two learners in a zero-sum game, each of which is the other's adversary."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.engine.adapters import adapt_learner, start_player
from lecture_lib.engine.batches import validate_batch
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.engine.progress import track_progress
from lecture_lib.engine.random_streams import RandomStreams
from lecture_lib.engine.rounds import apply_feedback, get_validated_distribution
from lecture_lib.engine.run_isolation import validate_isolation
from lecture_lib.lotteries import Draw
from lecture_lib.protocol import Learner
from lecture_lib.results import Trace
from lecture_lib.shapes import Array


@dataclass(frozen=True, eq=False)
class Side:
    """The outcome for one of the two players."""

    average: Array  #: ``(runs, arms)``: the fraction of the rounds in which each arm was drawn.
    regret: Array  #: ``(runs,)``: its cost less its best arm's, against the other's draws.
    trace: Trace | None  #: The full record, if it was asked for.


def play(
    row: object,
    column: object,
    losses: Any,
    horizon: int,
    runs: int = 100,
    seed: int = 0,
    *,
    trace: bool = False,
) -> tuple[Side, Side]:
    """Play ``runs`` independent matches, and return the row player's side and the column player's.

    In each round they draw a row ``i`` and a column ``j`` at the same time. The row player pays
    ``losses[i, j]``, and the column player 1 less that. The learners are any that ``simulate``
    takes, and a bandit learner sees only what it pays.

    >>> losses = [[0.5, 0.25], [1, 0.75]]
    >>> row, column = ll.zero_sum.play(ll.Greedy(), ll.Greedy(), losses, horizon=10, runs=1)
    >>> row.average, column.average
    (array([[0.9, 0.1]]), array([[0.8, 0.2]]))
    """
    matrix = _read_matrix(losses)
    horizon, runs = checks.count("horizon", horizon), checks.count("runs", runs)
    seeds = np.random.SeedSequence(checks.count("seed", seed, least=0))
    rng = np.random.default_rng(seeds)
    first = _Player(row, matrix, horizon, runs, trace)
    if column is row and isinstance(row, Learner):
        column = copy(row)  # it may assign to itself
    second = _Player(column, 1 - matrix.T, horizon, runs, trace)
    with RandomStreams(seeds) as streams, track_progress(horizon) as advance:
        for player in (first, second):
            player.state = start_player(player.learner, player.pulls.shape, streams)
        for t in range(horizon):
            i, j = first.draw_arms(1 - rng.random(runs)), second.draw_arms(1 - rng.random(runs))
            first.end_round(t, i, j)
            second.end_round(t, j, i)
            advance(1)
    return first.get_side(), second.get_side()


def duality_gap(losses: Any, x: ArrayLike, y: ArrayLike) -> Array:
    """``max_j (xᵀA)_j - min_i (Ay)_i`` for the matrix ``A`` of losses: 0 at an equilibrium.

    The distributions have shapes ``(..., rows)`` and ``(..., columns)``, and the gap ``(...)``.

    >>> float(ll.zero_sum.duality_gap([[1, 0], [0, 1]], [0.75, 0.25], [0.5, 0.5]))
    0.25
    """
    matrix = _read_matrix(losses)
    x, y = np.asarray(x), np.asarray(y)
    for name, strategy, arms in zip("xy", (x, y), matrix.shape, strict=True):
        has_arms = strategy.shape[-1:] == (arms,)
        if not (has_arms and strategy.min() >= 0 and np.allclose(strategy.sum(axis=-1), 1)):
            raise ValueError(f"{name} must be a distribution: {arms} numbers ≥ 0 that sum to 1.")
    return np.asarray((x @ matrix).max(axis=-1) - (y @ matrix.T).min(axis=-1))


class _Player:
    """A learner whose arm ``i`` loses ``matrix[i, j]`` when its opponent draws ``j``."""

    state: Any

    def __init__(
        self, learner: object, matrix: Array, horizon: int, runs: int, trace: bool
    ) -> None:
        self.learner, self.matrix, self.horizon = adapt_learner(learner), matrix, horizon
        arms = len(matrix)
        validate_batch(self.learner, arms, horizon, runs, trace)
        validate_isolation(self.learner, arms, horizon, runs)
        self.trace = Trace.create_empty(np.full(runs, 1 / runs), horizon, arms) if trace else None
        self.pulls, self.regrets = np.zeros((2, arms, runs))

    def draw_arms(self, uniform: Array) -> Draw:
        self.distribution = get_validated_distribution(self.learner, self.state, self.pulls.shape)
        return self.distribution.draw_arms(uniform)

    def end_round(self, t: int, draw: Draw, opponent_draw: Draw) -> None:
        losses = self.matrix[:, opponent_draw.arm]
        if self.trace:
            self.trace.write_round(t, self.distribution.probabilities(), draw.arm, losses)
        self.pulls += draw.only(1)
        self.regrets += apply_feedback(self.learner, self.state, draw, losses) - losses

    def get_side(self) -> Side:
        return Side(self.pulls.T / self.horizon, self.regrets.max(axis=0), self.trace)


def _read_matrix(losses: Any) -> Array:
    matrix, _ = read_table(losses)
    checks.count("The number of rows in losses", len(matrix), least=2)
    return matrix

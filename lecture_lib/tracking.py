"""Exp3.S, which competes with the best sequence of arms. Chapter 13 proves its bound."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import bounds, checks
from lecture_lib.comparators import compute_best_sequence_totals
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Draw, Lottery, Weights
from lecture_lib.protocol import Adversary, Learner, LossSequence
from lecture_lib.shapes import PerRun, Shape


@dataclass(frozen=True)
class Exp3S(Learner):
    """Exp3.S (Auer et al., 2002), for losses: EXP3's update, and then ``x ← (1 - α) x + α / n``.

    >>> import numpy as np
    >>> ll.Stepper(ll.Exp3S(eta=np.log(2), alpha=0.5), arms=2).step(arm=0, loss=1).next_x
    array([0.35, 0.65])
    """

    eta: PerRun
    alpha: PerRun
    per_run: ClassVar = {"eta": checks.rate, "alpha": checks.fraction}

    def start(self, shape: Shape) -> Weights:
        return Weights.equal(shape)

    def play(self, weights: Weights) -> Lottery:
        return weights

    def update(self, weights: Weights, draw: Draw, loss: PerRun) -> None:
        weights.shrink(draw, self.eta * importance_weight(loss, draw.chance))
        weights.share(self.alpha)

    @classmethod
    def tuned(cls, arms: int, horizon: int, switches: int) -> "Exp3S":
        """The tuning of Corollary 13.7: ``α = S / (T - 1)`` and ``η = √(D / (nT))``.

        Here ``D = (S + 1) ln n + S ln(eT / S)``, and ``bound`` is then at most ``2 √(nTD)``.

        >>> ll.Exp3S.tuned(arms=2, horizon=10_001, switches=3).alpha
        0.0003
        """
        n, T = checks.game_size(arms, horizon)
        S = min(checks.count("switches", switches, least=0), T - 1)
        log_prior_cost = (S + 1) * math.log(n) + (S and S * math.log(math.e * T / S))
        return cls(eta=math.sqrt(log_prior_cost / (n * T)), alpha=S and S / (T - 1))

    def bound(self, arms: ArrayLike, horizon: ArrayLike, switches: int) -> PerRun:
        """Theorem 13.6, against at most S switches. It is infinite if α rules out such a sequence.

        ``((S + 1) ln n - S ln α - (T - 1 - S) ln(1 - α)) / η + ηnT``

        >>> round(ll.Exp3S.tuned(2, 10_000, 3).bound(arms=2, horizon=10_000, switches=3))
        1552
        """
        n, T = bounds.validate_size(arms, horizon)
        S = np.minimum(checks.count("switches", switches, least=0), T - 1)
        stays = T - 1 - S
        with np.errstate(divide="ignore"):  # a factor of 0 costs nothing if its power is 0
            log_switching = S * np.log(np.where(S > 0, self.alpha, 1))
            log_staying = stays * np.log1p(-np.where(stays > 0, self.alpha, 0))
        return ((S + 1) * np.log(n) - log_switching - log_staying) / self.eta + self.eta * n * T


def best_total(losses: Any, switches: int = 0) -> float:
    """The least total loss of a sequence of arms that changes arm at most ``switches`` times.

    ``losses`` is a ``(rounds, arms)`` table of any numbers whose sizes add up to at most 10⁹ in
    each column. The time is proportional to its size, times ``switches + 1``.

    >>> [ll.best_total([[0, 1], [1, 0], [1, 0], [0, 1]], switches) for switches in range(3)]
    [2.0, 1.0, 0.0]
    """
    if not isinstance(losses, Adversary):
        losses = LossSequence(*read_table(losses, bounded=False))
    if not isinstance(losses, LossSequence):
        raise TypeError(
            f"losses is a {type(losses).__name__} adversary, whose losses differ from run to run. "
            "Pass one table: its table(seed), or trace.losses[run] of a result."
        )
    # The method subtracts running totals, in which a huge loss would round the others away.
    if (abs(losses.table) / 1e9).sum(axis=0).max() > 1:
        raise ValueError(
            "The sizes of one arm's losses add up to more than 1e9, where rounding would spoil "
            "the answer. Rescale them, or exclude an arm with a smaller number."
        )
    return float(compute_best_sequence_totals(losses.table, switches)[-1])

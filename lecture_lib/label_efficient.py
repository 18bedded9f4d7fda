"""Label-efficient prediction, in which observing the losses has a cost. See chapter 14."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import bounds, checks
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Draw, Lottery
from lecture_lib.protocol import Learner
from lecture_lib.shapes import Array, PerRun, Shape

LOOK_COLUMN_REMEDY = "Add the look's cost as a last column: np.c_[losses, np.ones(len(losses))]."


@dataclass(frozen=True)
class Looker(Learner):
    """Algorithm 14.1. The table's last column is the look, and the other ``n`` are the arms.

    It looks with probability γ, and otherwise draws an arm from exponential weights. A look
    estimates every arm's loss as ``loss / γ``, and any other round estimates 0.

    >>> round(ll.exact(ll.Looker(eta=1, gamma=0.5), [[0, 1, 1]]).regret, 2)
    0.75
    """

    eta: PerRun
    gamma: PerRun
    #: The ``n``, which ``tuned`` sets. Without it, the look must cost at least as much as any arm.
    arms: int | None = field(default=None, kw_only=True, repr=False, compare=False)
    per_run: ClassVar = {"eta": checks.rate, "gamma": checks.fraction}
    full_feedback = True

    def check_game(self, arms: int, horizon: int) -> None:
        if self.arms is not None and arms != self.arms + 1:
            raise ValueError(
                f"The game has {arms} columns, but this Looker is tuned for {self.arms} arms and "
                f"so needs {self.arms + 1}. {LOOK_COLUMN_REMEDY}"
            )

    def check_losses(self, means: Array) -> None:
        if self.arms is None and (means[:, -1:] < means).any():
            raise ValueError(
                "The last column is below an arm's loss, so it does not seem to be the look. "
                f"{LOOK_COLUMN_REMEDY} For a cheap look, give Looker arms={means.shape[1] - 1}."
            )

    def start(self, shape: Shape) -> Array:
        return np.zeros(shape)[:-1]

    def play(self, totals: Array) -> Lottery:
        w = np.exp(-self.eta * (totals - totals.min(axis=0)))
        W = w.sum(axis=0)
        return Lottery(np.concatenate([(1 - self.gamma) * w, [self.gamma * W]]))

    def update(self, totals: Array, draw: Draw, losses: Array) -> None:
        looked = draw.arm == len(totals)
        totals += importance_weight(looked * losses[:-1], draw.chance)

    @classmethod
    def tuned(cls, arms: int, horizon: int) -> "Looker":
        """``γ = min(1, (ln n / T)^(1/3))`` and ``η = γ²``. The look is not an arm.

        >>> round(ll.Looker.tuned(arms=2, horizon=10_000).gamma, 4)
        0.0411
        """
        n, T = checks.game_size(arms, horizon)
        gamma = min(1.0, (math.log(n) / T) ** (1 / 3))
        return cls(eta=gamma**2, gamma=gamma, arms=n)

    @staticmethod
    def bound(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
        """Theorem 14.2, for ``Looker.tuned``: ``3 (ln n)^(1/3) T^(2/3)``.

        >>> round(ll.Looker.bound(arms=2, horizon=10_000))
        1232
        """
        n, T = bounds.validate_size(arms, horizon)
        return 3 * np.cbrt(np.log(n) * T**2)

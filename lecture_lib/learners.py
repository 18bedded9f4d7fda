"""EXP3, the multiplicative weights update that it is built on, and three baselines."""

import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from lecture_lib import checks
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Distribution, Draw, Lottery, Weights
from lecture_lib.protocol import Learner
from lecture_lib.shapes import Array, PerRun, Shape


@dataclass(frozen=True)
class Exp3(Learner):
    """EXP3: Algorithm 1 of Lazarsfeld's lecture, with the γ and ρ of Kesselheim's.

    It plays ``q = (1 - γ) w / sum(w) + γ / n``, estimates the drawn arm's loss as ``loss / q``,
    and multiplies that arm's weight by ``exp(-(η / ρ) · estimate)``.

    >>> ll.Exp3(eta=0.3)
    Exp3(eta=0.3, gamma=0.0, rho=1.0)
    """

    eta: PerRun
    gamma: PerRun = 0.0
    rho: PerRun = 1.0
    per_run: ClassVar = {"eta": checks.rate, "gamma": checks.fraction, "rho": checks.positive}

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.positive("eta / rho", self.eta / self.rho)

    def start(self, shape: Shape) -> Weights:
        return Weights.equal(shape)

    def play(self, weights: Weights) -> Distribution:
        return weights.mixed(self.gamma)

    def update(self, weights: Weights, draw: Draw, loss: PerRun) -> None:
        estimate = importance_weight(loss, draw.chance)
        weights.shrink(draw, self.eta / self.rho * estimate)

    @classmethod
    def unmixed(cls, arms: int, horizon: int) -> "Exp3":
        """The tuning of Theorem 6: ``η = √(ln n / (nT))``, ``γ = 0``, ``ρ = 1``.

        >>> round(ll.Exp3.unmixed(arms=5, horizon=10_000).eta, 5)
        0.00567
        """
        n, T = checks.game_size(arms, horizon)
        return cls(eta=math.sqrt(math.log(n) / (n * T)))

    @classmethod
    def mixed(cls, arms: int, horizon: int) -> "Exp3":
        """The tuning of Corollary 20.3: ``η = √(ln n / (nT))``, ``γ = nη``, ``ρ = 1``.

        >>> round(ll.Exp3.mixed(arms=5, horizon=10_000).gamma, 4)
        0.0284
        """
        n, T = _validate_mixing_horizon("mixed", arms, horizon)
        eta = cls.unmixed(n, T).eta
        return cls(eta=eta, gamma=n * eta)

    @classmethod
    def black_box(cls, arms: int, horizon: int) -> "Exp3":
        """Kesselheim's first tuning: ``γ = (n ln n / T)^(1/3)``, ``η = -ln(1 - γ)``, ``ρ = n / γ``.

        >>> round(ll.Exp3.black_box(arms=5, horizon=10_000).gamma, 4)
        0.093
        """
        n, T = _validate_mixing_horizon("black_box", arms, horizon)
        gamma = (n * math.log(n) / T) ** (1 / 3)
        return cls(eta=-math.log1p(-gamma), gamma=gamma, rho=n / gamma)


def _validate_mixing_horizon(tuning: str, arms: int, horizon: int) -> tuple[int, int]:
    """Validate that a tuning with mixing has γ < 1, which holds exactly when T > n ln n."""
    n, T = checks.game_size(arms, horizon)
    min_horizon = math.floor(n * math.log(n)) + 1
    if min_horizon > T:
        raise ValueError(
            f"horizon is {T}, but with {n} arms the {tuning} tuning needs at least {min_horizon} "
            "rounds, or its gamma exceeds 1. Play longer, or use Exp3.unmixed."
        )
    return n, T


class _FullFeedbackLearner(Learner):
    """A learner with full feedback, whose state is each arm's total loss."""

    full_feedback = True

    def start(self, shape: Shape) -> Array:
        return np.zeros(shape)

    def update(self, totals: Array, draw: Draw, losses: Array) -> None:
        totals += losses


@dataclass(frozen=True)
class MWU(_FullFeedbackLearner):
    """Multiplicative weights with full feedback: ``x(i) ∝ exp(-η · total loss of i)``.

    >>> import math
    >>> ll.MWU(eta=math.log(2)).iterates([[1, 0], [1, 0], [0, 0]]).round(2)
    array([[0.5 , 0.5 ],
           [0.33, 0.67],
           [0.2 , 0.8 ]])
    """

    eta: PerRun
    per_run: ClassVar = {"eta": checks.rate}

    def play(self, totals: Array) -> Lottery:
        excess = totals - totals.min(axis=0)  # the same ratios, and a weight of 1 for the leader
        return Lottery(np.exp(-self.eta * excess))

    def iterates(self, losses: Any) -> Array:
        """``x_1, ..., x_T`` on a table of any finite numbers: ``(rounds, arms)``."""
        if np.ndim(self.eta):
            raise ValueError("iterates follows a single run, so eta must be a single number.")
        table, _ = read_table(losses, bounded=False)
        totals = np.zeros(table.shape)
        totals[1:] = table[:-1].cumsum(axis=0)
        return self.play(totals.T).probabilities().T

    @classmethod
    def tuned(cls, arms: int, horizon: int) -> "MWU":
        """``η = √(ln n / T)``, which gives the full-feedback bound of Remark 7."""
        n, T = checks.game_size(arms, horizon)
        return cls(eta=math.sqrt(math.log(n) / T))


@dataclass(frozen=True)
class FollowTheLeader(_FullFeedbackLearner):
    """With full feedback, play the arm whose total loss is least. Ties go to the first."""

    def play(self, totals: Array) -> Lottery:
        return select_lowest(totals)


@dataclass(frozen=True)
class Greedy(Learner):
    """Try each arm once, then play the arm whose observed mean loss is least."""

    def start(self, shape: Shape) -> SimpleNamespace:
        return SimpleNamespace(paid=np.zeros(shape), pulls=np.zeros(shape))

    def play(self, state: SimpleNamespace) -> Lottery:
        untried = np.full(state.pulls.shape, -np.inf)
        return select_lowest(np.divide(state.paid, state.pulls, out=untried, where=state.pulls > 0))

    def update(self, state: SimpleNamespace, draw: Draw, loss: PerRun) -> None:
        state.paid += draw.only(loss)
        state.pulls += draw.only(1)


@dataclass(frozen=True)
class Uniform(Learner):
    """Play every arm with probability ``1 / n``, and learn nothing."""

    def start(self, shape: Shape) -> Weights:
        return Weights.equal(shape)

    def play(self, weights: Weights) -> Lottery:
        return weights

    def update(self, weights: Weights, draw: Draw, loss: PerRun) -> None:
        pass


def select_lowest(values: Array) -> Lottery:
    """Return a point mass on each run's first arm of lowest value."""
    return Lottery(np.equal.outer(np.arange(len(values)), values.argmin(axis=0)))

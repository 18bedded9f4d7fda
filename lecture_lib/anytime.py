"""Learners that need not be told the horizon. Chapters 10 and 12 prove their bounds."""

import math
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import bounds, checks
from lecture_lib.estimators import importance_weight
from lecture_lib.learners import Exp3, Greedy, select_lowest
from lecture_lib.lotteries import Distribution, Draw, Lottery, Weights
from lecture_lib.protocol import Learner
from lecture_lib.shapes import Array, PerRun, Shape


@dataclass(frozen=True)
class Doubling(Learner):
    """The doubling trick: a fresh ``Exp3.unmixed`` for 1 round, then for 2, 4, 8 and so on.

    >>> ll.Stepper(ll.Doubling(), arms=2).step(arm=0, loss=1).next_x  # the first epoch is over
    array([0.5, 0.5])
    """

    def start(self, shape: Shape) -> SimpleNamespace:
        exp3 = Exp3.unmixed(shape[0], 1)
        return SimpleNamespace(exp3=exp3, weights=exp3.start(shape), length=1, round_count=0)

    def play(self, epoch: SimpleNamespace) -> Distribution:
        exp3: Exp3 = epoch.exp3
        return exp3.play(epoch.weights)

    def update(self, epoch: SimpleNamespace, draw: Draw, loss: PerRun) -> None:
        epoch.exp3.update(epoch.weights, draw, loss)
        epoch.round_count += 1
        if epoch.round_count == epoch.length:
            epoch.length, epoch.round_count = 2 * epoch.length, 0
            epoch.exp3 = Exp3.unmixed(draw.shape[0], epoch.length)
            epoch.weights = epoch.exp3.start(draw.shape)

    @staticmethod
    def bound(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
        """Theorem 10.4's expected regret on losses fixed in advance: ``(2 + √2) · 2 √(nT ln n)``.

        >>> round(ll.Doubling.bound(arms=2, horizon=10_000))
        804
        """
        return (2 + math.sqrt(2)) * bounds.unmixed(arms, horizon)


class _EstimatingLearner(Learner):
    """A learner whose state is the coming round ``t`` and each arm's total estimated loss."""

    def start(self, shape: Shape) -> SimpleNamespace:
        return SimpleNamespace(t=1, totals=np.zeros(shape))

    def update(self, state: SimpleNamespace, draw: Draw, loss: PerRun) -> None:
        state.totals += draw.only(importance_weight(loss, draw.chance))
        state.t += 1


@dataclass(frozen=True)
class AnytimeExp3(_EstimatingLearner):
    """EXP3 with the decreasing learning rate ``η_t = √(ln n / (nt))``.

    It plays ``x_t(i) ∝ exp(-η_t · total estimate)``.

    >>> ll.Stepper(ll.AnytimeExp3(), arms=2).step(arm=0, loss=1).next_x.round(3)
    array([0.303, 0.697])
    """

    def play(self, state: SimpleNamespace) -> Lottery:
        n = len(state.totals)
        eta = math.sqrt(math.log(n) / (n * state.t))
        return Weights(-eta * state.totals)

    @staticmethod
    def bound(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
        """Theorem 12.2's expected regret on losses fixed in advance: ``3 √(nT ln n)``.

        >>> round(ll.AnytimeExp3.bound(arms=2, horizon=10_000))
        353
        """
        n, T = bounds.validate_size(arms, horizon)
        return 3 * np.sqrt(n * T * np.log(n))


@dataclass(frozen=True)
class TsallisINF(_EstimatingLearner):
    """Tsallis-INF (Zimmert and Seldin, 2021): ``x_t(i) = 1 / (z + η_t · total estimate)²``.

    Here ``η_t = 1 / √t``, and ``z`` makes the probabilities sum to 1. This is Algorithm 12.4.
    On independent losses with one best arm, Theorem 12.7 bounds its pseudo-regret by
    ``6 + 25 (1 + ln T) Σ 1 / gap``.

    >>> ll.Stepper(ll.TsallisINF(), arms=2).step(arm=0, loss=1).next_x.round(3)
    array([0.159, 0.841])
    """

    def play(self, state: SimpleNamespace) -> Lottery:
        excess = state.totals - state.totals.min(axis=0)
        return Lottery(inverse_squares(excess / math.sqrt(state.t)))

    @staticmethod
    def bound(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
        """Theorem 12.5's expected regret on losses fixed in advance: ``4 √(nT)``.

        >>> round(ll.TsallisINF.bound(arms=2, horizon=10_000))
        566
        """
        n, T = bounds.validate_size(arms, horizon)
        return 4 * np.sqrt(n * T)


def inverse_squares(behind: Array) -> Array:
    """``1 / (z + behind)²``, with the ``z ≥ 1`` that makes each run's sum 1 to within 1e-12.

    Each run's least entry of ``behind`` must be 0. This is Newton's method on ``h(z) = 1``, where
    ``h = sum^(-1/2)`` is concave, increasing and nearly straight. It starts with ``h(1) ≤ 1``, so
    it never overshoots. A step multiplies ``z`` by at least ``√sum``, and the root is at most
    ``√n``, so the loop ends. Convergence is quadratic. Exercise 12.4 derives the step.

    >>> import numpy as np
    >>> ll.anytime.inverse_squares(np.array([0, 5 / 12]))
    array([0.64, 0.36])
    """
    z = 1.0
    while True:
        root = 1 / (z + behind)
        x = root * root
        total = x.sum(axis=0)
        if not (total > 1 + 1e-12).any():
            return x
        z += total * (np.sqrt(total) - 1) / (x * root).sum(axis=0)


@dataclass(frozen=True)
class UCB(Greedy):
    """UCB1 (Auer, Cesa-Bianchi and Fischer, 2002), on losses. It is deterministic.

    It tries each arm once, and then plays the arm with the least
    ``mean loss - √(2 ln(rounds played) / pulls)``. Ties go to the first. This is Algorithm 10.5.

    >>> ll.simulate(ll.UCB(), [[0, 1]] * 8, runs=1, trace=True).trace.arm
    array([[0, 1, 0, 0, 0, 0, 1, 0]])
    """

    def play(self, state: SimpleNamespace) -> Lottery:
        if not state.pulls.all():
            return select_lowest(state.pulls)
        confidence_radius = np.sqrt(2 * np.log(state.pulls.sum(axis=0)) / state.pulls)
        return select_lowest(state.paid / state.pulls - confidence_radius)

    @staticmethod
    def bound(means: ArrayLike, horizon: ArrayLike) -> PerRun:
        """Theorem 10.7's pseudo-regret on independent losses with these means, and on no others.

        It is ``Σ 8 ln T / gap + (1 + π²/3) gap``, over the arms whose mean is above the least.

        >>> round(ll.UCB.bound(means=[0.25, 0.75], horizon=10_000))
        150
        """
        mean = checks.fraction("means", means)
        _, T = bounds.validate_size(np.size(mean), horizon)
        gaps = mean[mean > mean.min()] - mean.min()
        return 8 * np.log(T) * (1 / gaps).sum() + (1 + math.pi**2 / 3) * gaps.sum()

"""Exp4, which competes with the best expert. Chapter 13 proves its bound."""

import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.comparators import read_advice, validate_advice_size
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Draw, Lottery, Weights
from lecture_lib.protocol import Learner
from lecture_lib.shapes import Array, PerRun, Shape

LOG_FLOOR = math.log(Weights.FLOOR)


@dataclass
class ExpertWeights:
    """Exponential weights on experts, all of which may change in a round: ``(experts, runs)``.

    As in ``Weights``, the logarithms are authoritative, and no weight is quite 0.
    """

    logs: Array
    weights: Array
    is_one_hot: bool  # if so, every expert always recommends a single arm
    max_decrease: float = 0.0  # of a logarithm, since the weights were last recomputed from them

    @classmethod
    def create_equal(cls, advice: Array, shape: Shape) -> "ExpertWeights":
        """Return weight 1 for every expert."""
        rounds, experts, _ = advice.shape
        logs = np.zeros((experts, *shape[1:]))
        is_large = logs.size > 1000  # or else the shortcut in shrink costs more than it saves
        return cls(logs, np.exp(logs), is_large and np.count_nonzero(advice) == rounds * experts)

    def blend(self, advice: Array) -> Lottery:
        """Return the weighted mean of one round's advice, ``(experts, arms)``."""
        # Not a matrix product, whose last bit, and so a long game's draws, depend on the processor.
        return Lottery(np.einsum("ji,j...->i...", advice, self.weights))

    def shrink(self, arm_advice: Array, exponent: PerRun) -> None:
        """Multiply each expert's weight by ``exp(-arm_advice · exponent)``."""
        self.logs -= arm_advice * exponent
        self.max_decrease += exponent.max() if self.is_one_hot and exponent.min() >= 0 else math.inf
        if self.max_decrease < 50:
            # With advice of 0 or 1, one exponential serves all of a run's experts.
            factors = 1 - arm_advice
            self.weights *= np.maximum(factors, np.exp(-exponent), out=factors)
        else:
            self.logs -= self.logs.max(axis=0)
            np.exp(np.maximum(self.logs, LOG_FLOOR, out=self.weights), out=self.weights)
            self.max_decrease = 0.0


@dataclass(frozen=True, eq=False, repr=False)
class Exp4(Learner):
    """Exp4 (Auer et al., 2002), for losses and without mixing: exponential weights on experts.

    ``advice[t, j]`` is the distribution over the arms that expert ``j`` recommends in round ``t``.
    The learner plays the experts' weighted mean, charges each expert ``⟨its advice, estimates⟩``,
    and multiplies its weight by ``exp(-η · charge)``. The advice may be longer than the game.

    >>> advice = [[[1, 0], [0.5, 0.5]]] * 10  # 10 rounds, 2 experts, 2 arms
    >>> ll.Stepper(ll.Exp4(eta=0.1, advice=advice), arms=2).x
    array([0.75, 0.25])
    """

    eta: PerRun
    advice: Any
    per_run: ClassVar = {"eta": checks.rate}

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self)["advice"] = read_advice(self.advice)  # it is frozen

    def check_game(self, arms: int, horizon: int) -> None:
        validate_advice_size(self.advice, arms, horizon)

    def count_weights(self, arms: int) -> int:
        return int(max(arms, self.advice.shape[1]))

    def start(self, shape: Shape) -> SimpleNamespace:
        return SimpleNamespace(t=0, experts=ExpertWeights.create_equal(self.advice, shape))

    def play(self, state: SimpleNamespace) -> Lottery:
        experts: ExpertWeights = state.experts
        return experts.blend(self.advice[state.t])

    def update(self, state: SimpleNamespace, draw: Draw, loss: PerRun) -> None:
        estimate = importance_weight(loss, draw.chance)
        arm_advice = self.advice[state.t].take(draw.arm, axis=1)
        state.experts.shrink(arm_advice, self.eta * estimate)
        state.t += 1

    @classmethod
    def tuned(cls, advice: ArrayLike) -> "Exp4":
        """The tuning of Theorem 13.2, for a game as long as the advice: ``η = √(ln N / (nT))``.

        >>> round(ll.Exp4.tuned([[[1, 0], [0, 1], [0.5, 0.5]]] * 100).eta, 4)
        0.0741
        """
        T, N, n = (advice := read_advice(advice)).shape
        checks.count("The number of experts to tune for", N, least=2)
        return cls(math.sqrt(math.log(N) / (n * T)), advice)

    def bound(self) -> PerRun:
        """Theorem 13.2, against the best expert: ``ln N / η + ηnT``, where T is the advice's.

        >>> round(ll.Exp4.tuned([[[1, 0], [0, 1], [0.5, 0.5]]] * 100).bound())
        30
        """
        T, N, n = self.advice.shape
        return math.log(N) / self.eta + self.eta * n * T

    def __repr__(self) -> str:
        size = "{} rounds × {} experts × {} arms".format(*self.advice.shape)
        return f"{type(self).__name__}(eta={self.eta}, advice of {size})"

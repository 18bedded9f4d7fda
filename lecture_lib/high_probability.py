"""Two learners that bias the estimator, and so keep the regret small in nearly every run.

Each has a ``bound`` that its random regret exceeds with probability at most ``delta``, against
any adversary. At ``delta = 1/e`` it also bounds the expected regret (Corollary 9.3).
"""

import math
from dataclasses import dataclass
from types import SimpleNamespace
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import bounds, checks
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Distribution, Draw, Weights
from lecture_lib.protocol import Learner
from lecture_lib.shapes import PerRun, Shape


@dataclass(frozen=True)
class Exp3IX(Learner):
    """Exp3-IX (Neu, 2015): EXP3 without mixing, on the estimate ``loss / (x + γ)``.

    >>> ll.Exp3IX(eta=0.01, gamma=0.005)
    Exp3IX(eta=0.01, gamma=0.005)
    """

    eta: PerRun
    gamma: PerRun
    per_run: ClassVar = {"eta": checks.rate, "gamma": checks.fraction}

    def start(self, shape: Shape) -> Weights:
        return Weights.equal(shape)

    def play(self, weights: Weights) -> Distribution:
        return weights

    def update(self, weights: Weights, draw: Draw, loss: PerRun) -> None:
        estimate = importance_weight(loss, draw.chance + self.gamma)
        weights.shrink(draw, self.eta * estimate)

    @classmethod
    def tuned(cls, arms: int, horizon: int) -> "Exp3IX":
        """The tuning of Theorem 8.4: ``γ = √(ln n / (nT))`` and ``η = 2γ``.

        >>> round(ll.Exp3IX.tuned(arms=2, horizon=10_000).gamma, 5)
        0.00589
        """
        n, T = checks.game_size(arms, horizon)
        gamma = math.sqrt(math.log(n) / (n * T))
        return cls(eta=2 * gamma, gamma=gamma)

    def bound(self, arms: ArrayLike, horizon: ArrayLike, delta: ArrayLike) -> PerRun:
        """Theorem 8.4: ``ln n / η + (η + γ) nT + (1 + (η + γ) n) ln(n / δ) / (2γ)``.

        >>> round(ll.Exp3IX.tuned(2, 10_000).bound(arms=2, horizon=10_000, delta=0.01))
        878
        """
        n, T = bounds.validate_size(arms, horizon)
        eta, gamma = self.eta, checks.positive("gamma", self.gamma, "The bound needs a bias.")
        overestimate = _compute_log_term(n, delta) / (2 * gamma)
        return np.log(n) / eta + overestimate + (eta + gamma) * n * (T + overestimate)


@dataclass(frozen=True)
class Exp3P(Learner):
    """Exp3.P (Auer et al., 2002), in the form that Bubeck and Cesa-Bianchi (2012) give it.

    It plays ``q = (1 - γ) w / sum(w) + γ / n`` and multiplies every arm's weight by
    ``exp(η (gain + β) / q)``. The gain is ``1 - loss`` for the drawn arm, and 0 for the others.

    >>> ll.Exp3P(eta=0.01, gamma=0.03, beta=0.01)
    Exp3P(eta=0.01, gamma=0.03, beta=0.01)
    """

    eta: PerRun
    gamma: PerRun
    beta: PerRun
    per_run: ClassVar = {"eta": checks.rate, "gamma": checks.fraction, "beta": checks.fraction}

    def start(self, shape: Shape) -> SimpleNamespace:
        return SimpleNamespace(weights=Weights.equal(shape))

    def play(self, state: SimpleNamespace) -> Distribution:
        weights: Weights = state.weights
        return weights.mixed(self.gamma)

    def update(self, state: SimpleNamespace, draw: Draw, loss: PerRun) -> None:
        q = self.play(state).probabilities()
        gains = importance_weight(draw.only(1 - loss) + self.beta, q)
        state.weights = Weights(state.weights.logs + self.eta * gains)

    @classmethod
    def tuned(cls, arms: int, horizon: int) -> "Exp3P":
        """The tuning of Theorem 8.6: ``β = √(ln n / (nT))``, ``η = 0.95 β``, ``γ = 1.05 nβ``.

        >>> round(ll.Exp3P.tuned(arms=2, horizon=10_000).gamma, 4)
        0.0124
        """
        n, T = checks.game_size(arms, horizon)
        max_beta = min(0.5 / (1.05 * n), 1.05 / 0.95 - 1)  # the two hypotheses of the bound
        min_horizon = math.ceil(math.log(n) / (n * max_beta**2))
        if min_horizon > T:
            raise ValueError(
                f"horizon is {T}, but with {n} arms the tuning of Exp3.P needs at least "
                f"{min_horizon} rounds, or its bound does not apply. Play longer, or use "
                "Exp3IX.tuned."
            )
        beta = math.sqrt(math.log(n) / (n * T))
        return cls(eta=0.95 * beta, gamma=1.05 * n * beta, beta=beta)

    def bound(self, arms: ArrayLike, horizon: ArrayLike, delta: ArrayLike) -> PerRun:
        """Theorem 8.6: ``ln n / η + ln(n / δ) / β + γT + (β + (1 + β) η) nT``.

        >>> round(ll.Exp3P.tuned(2, 10_000).bound(arms=2, horizon=10_000, delta=0.01))
        1378
        """
        n, T = bounds.validate_size(arms, horizon)
        eta, gamma = self.eta, self.gamma
        beta = checks.positive("beta", self.beta, "The bound needs a bias.")
        if np.any((gamma < (1 + beta) * n * eta) | (gamma > 0.5)):
            raise ValueError(
                f"{self} has no bound when arms is {arms!r}: it needs (1 + beta) * arms * eta ≤ "
                "gamma ≤ 1/2. Exp3P.tuned chooses such parameters."
            )
        per_round = gamma + (beta + (1 + beta) * eta) * n
        return np.log(n) / eta + _compute_log_term(n, delta) / beta + per_round * T


def _compute_log_term(n: PerRun, delta: ArrayLike) -> PerRun:
    """Return ``ln(n / δ)``, from a union bound over the n arms."""
    return np.log(n) - np.log(checks.positive("delta", checks.fraction("delta", delta)))

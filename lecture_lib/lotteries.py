"""Distributions over arms that are quick to draw from, and weights that cannot overflow.

The learners state their rules in terms of these classes. The care about speed and floating point
is kept here, so that the rules read as they do in the lectures.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np

from lecture_lib import single_run
from lecture_lib.shapes import Array, PerRun, Shape


@dataclass(slots=True)
class Draw:
    """The arm that each run drew, and the probability ``chance`` that it had.

    >>> import numpy as np
    >>> draw = ll.Draw.of(np.array([0.25, 0.75]), arm=0)
    >>> draw.only(0.5 / draw.chance)
    array([2., 0.])
    """

    arm: PerRun  #: ``(runs,)``: the drawn arm, counted from 0.
    chance: PerRun  #: ``(runs,)``: the probability that it had.
    flat_index: PerRun  # of the arm, in a flattened array of the batch's shape
    shape: Shape

    @classmethod
    def of(cls, x: Array, arm: PerRun) -> "Draw":
        """The draw in which the distributions ``x`` gave ``arm``."""
        flat_index = arm if x.ndim == 1 else arm * x.shape[1] + np.arange(x.shape[1])
        return cls(arm, x.ravel()[flat_index], flat_index, x.shape)

    def only(self, value: PerRun) -> Array:
        """An array of the batch's shape: ``value`` at each run's drawn arm, and 0 elsewhere."""
        values = np.zeros(self.shape)
        values.ravel()[self.flat_index] = value
        return values


class Distribution(Protocol):
    """What a learner plays in one round: a distribution over the arms for each run."""

    def probabilities(self) -> Array:
        """The probabilities, in the batch's shape."""

    def draw_arms(self, uniform: PerRun) -> Draw:
        """Map one uniform number in (0, 1] for each run to an arm."""


class Lottery:
    """Each arm with probability proportional to its weight.

    >>> import numpy as np
    >>> ll.Lottery(np.array([1.0, 0.0, 3.0])).probabilities()
    array([0.25, 0.  , 0.75])
    """

    def __init__(self, weights: Array) -> None:
        self.weights = np.ascontiguousarray(weights, dtype=float)
        self.shape = shape = weights.shape
        self._flat_weights, self._sums = self.weights.ravel(), np.empty(shape)
        self.total = self._sums[-1, ...]  # a view, even for a single run
        # On a wide batch, adding row to row is several times faster than NumPy's accumulate.
        self._row_additions = []
        if self.total.size >= 50:
            sums = list(self._sums)
            self._row_additions = list(zip(sums, self.weights[1:], sums[1:], strict=False))
        self._accumulate_weights()

    def probabilities(self) -> Array:
        """The probabilities, in the batch's shape."""
        return np.asarray(self.weights / self.total)

    def mixed(self, gamma: PerRun) -> Distribution:
        """The distribution ``q = (1 - γ) p + γ / n``, where ``p`` is this one."""
        return self if isinstance(gamma, float) and gamma == 0 else Mixture(self, gamma)

    def draw_arms(self, uniform: PerRun, gamma: PerRun = 0.0) -> Draw:
        """Do ``single_run.draw_arm`` for every run."""
        if len(self.shape) == 1:
            index, chance = single_run.draw_arm(self.weights, self._sums, gamma, uniform)
            return Draw(index, chance, index, self.shape)
        if is_unmixed := isinstance(gamma, float) and gamma == 0:
            arm = self._find_arms(uniform * self.total)
        else:
            arm = self._find_arms((uniform - gamma) / (1 - gamma + single_run.TINY) * self.total)
            if len(exploring := (uniform < gamma).nonzero()[0]):
                rate = gamma if isinstance(gamma, float) else np.resize(gamma, len(arm))[exploring]
                arm[exploring] = uniform[exploring] / rate * float(self.shape[0])
        run_indices, run_count = _get_run_indices(self.shape[1])
        flat_index = arm * run_count + run_indices
        p = self._flat_weights[flat_index] / self.total
        return Draw(arm, p if is_unmixed else Mixture(self, gamma).mix(p), flat_index, self.shape)

    def _accumulate_weights(self) -> None:
        if self._row_additions:
            self._sums[0] = self.weights[0]
            for previous_sum, weight, next_sum in self._row_additions:
                np.add(previous_sum, weight, next_sum)
        else:
            single_run.accumulate_weights(self.weights, self._sums)

    def _find_arms(self, target: Array) -> PerRun:
        """Return each run's first arm whose cumulative sum reaches ``target``."""
        if self.shape[0] == 2:  # with so few rows, reducing costs more than comparing
            return (self._sums[0] < target).astype(np.intp)
        if self.shape[0] == 3:
            return np.add(self._sums[0] < target, self._sums[1] < target, dtype=np.intp)
        below = (self._sums[:-1] < target).view(np.uint8)
        return np.add.reduce(below, 0, np.uint8 if len(below) < 256 else np.intp).astype(np.intp)


@lru_cache(maxsize=4)
def _get_run_indices(runs: int) -> tuple[PerRun, PerRun]:
    """Return the indices, and their count as an array, which NumPy multiplies by faster."""
    return np.arange(runs), np.array(runs, np.intp)


@dataclass(slots=True)
class Mixture:
    """With probability γ a uniformly random arm, and otherwise the lottery's."""

    lottery: Lottery
    gamma: PerRun

    def mix(self, p: PerRun) -> PerRun:
        return (1 - self.gamma) * p + self.gamma / self.lottery.shape[0]

    def probabilities(self) -> Array:
        return np.asarray(self.mix(self.lottery.probabilities()))

    def draw_arms(self, uniform: PerRun) -> Draw:
        return self.lottery.draw_arms(uniform, self.gamma)


class Weights(Lottery):
    """Exponential weights, of which one for each run changes in a round.

    The logarithms are authoritative, and the weights a cache for drawing. So an arm whose weight
    underflows is not forgotten, and returns when the other weights have fallen as far.

    >>> import numpy as np
    >>> weights = ll.Weights.equal((2,))
    >>> weights.shrink(ll.Draw.of(weights.probabilities(), arm=0), np.log(3))
    >>> weights.probabilities()
    array([0.25, 0.75])
    """

    #: No probability is reported below this. An exponential weight is never 0, and an exact
    #: expectation needs the rarest draws: probability x times an estimate of 1/x is still 1.
    FLOOR = 1e-100

    def __init__(self, logs: Array) -> None:
        self.logs = np.ascontiguousarray(logs - logs.max(axis=0))
        self._flat_logs = self.logs.ravel()
        super().__init__(np.exp(self.logs))

    @classmethod
    def equal(cls, shape: Shape) -> "Weights":
        """Weight 1 for every arm."""
        return cls(np.zeros(shape))

    def probabilities(self) -> Array:
        return np.maximum(super().probabilities(), self.FLOOR)

    def shrink(self, draw: Draw, exponent: PerRun) -> None:
        """Multiply the drawn arm's weight by ``exp(-exponent)``."""
        if len(self.shape) == 1:
            single_run.shrink_weight(self.logs, self.weights, self._sums, draw.arm, exponent)
            return
        self._flat_logs[draw.flat_index] = logs = self._flat_logs[draw.flat_index] - exponent
        max_log, min_total = single_run.MAX_LOG_WEIGHT, single_run.MIN_TOTAL_WEIGHT
        is_bounded = logs.item(logs.argmax()) < max_log  # a third of the time of max
        self._flat_weights[draw.flat_index] = np.exp(logs if is_bounded else logs.clip(max=max_log))
        self._accumulate_weights()
        if not (is_bounded and self.total.item(self.total.argmin()) > min_total):
            # Rescale only the runs that need it, so that no run's rounding depends on another's.
            needs_rescaling = (logs >= max_log) | (self.total <= min_total)
            self.logs -= needs_rescaling * self.logs.max(axis=0)
            np.exp(self.logs, out=self.weights, where=needs_rescaling)
            self._accumulate_weights()

    def share(self, alpha: PerRun) -> None:
        """Take a fraction α of every arm's weight, and divide it evenly among the arms."""
        even_part = self.total[()] * (alpha / self.shape[0])
        self.weights *= 1 - alpha
        self.weights += even_part
        np.log(self.weights, out=self.logs, where=self.weights > single_run.MIN_PRECISE_WEIGHT)
        self._accumulate_weights()

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return type(self), (self.logs,)  # a default copy would detach the views from their arrays

    def select_runs(self, indices: PerRun) -> "Weights":
        """Return a new batch, whose run ``k`` is a copy of run ``indices[k]``."""
        return Weights(self.logs.take(indices, axis=1))

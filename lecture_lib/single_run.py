"""Drawing an arm and shrinking its weight in one run, whose arrays have the shape ``(arms,)``.

``lotteries`` calls these for a single run, and the compiled backend compiles them for every run.
They round exactly as the batch operations of ``lotteries`` do, so that all three draw alike.
"""

import math

import numpy as np

from lecture_lib.shapes import Array

#: A run's weights are rescaled when a logarithm reaches the first, or their sum the second.
MAX_LOG_WEIGHT, MIN_TOTAL_WEIGHT = 70.0, 1e-30
#: A smaller weight has lost precision, so its logarithm is not recomputed from it.
MIN_PRECISE_WEIGHT = 1e-300
#: Added to ``1 - γ``, so that γ = 1 does not divide by 0. It changes no other γ.
TINY = 1e-200


def accumulate_weights(weights: Array, sums: Array) -> None:
    """Write the cumulative sums of ``weights`` to ``sums``."""
    np.add.accumulate(weights, out=sums)


def find_arm(sums: Array, target: float) -> int:
    """Return the first arm whose cumulative sum reaches ``target``."""
    return int(sums.searchsorted(target))


def draw_arm(weights: Array, sums: Array, gamma: float, uniform: float) -> tuple[int, float]:
    """Map ``uniform`` in (0, 1] to an arm of ``(1 - γ) p + γ / n``, and return its probability too.

    The part of the interval below γ is stretched over the arms, and the rest over the weights.
    """
    arms, total = len(weights), sums[-1]
    if uniform < gamma:
        arm = int(uniform / gamma * arms)
    else:
        arm = find_arm(sums, (uniform - gamma) / (1 - gamma + TINY) * total)
    return arm, (1 - gamma) * (weights[arm] / total) + gamma / arms


def shrink_weight(logs: Array, weights: Array, sums: Array, arm: int, exponent: float) -> None:
    """Multiply the weight of ``arm`` by ``exp(-exponent)``, and rescale if necessary."""
    logs[arm] = log = logs[arm] - exponent
    if log < MAX_LOG_WEIGHT:
        weights[arm] = math.exp(log)
        accumulate_weights(weights, sums)
        if sums[-1] > MIN_TOTAL_WEIGHT:
            return
    largest = -math.inf
    for index in range(len(logs)):
        largest = max(largest, logs[index])
    for index in range(len(logs)):
        logs[index] -= largest
        weights[index] = math.exp(logs[index])
    accumulate_weights(weights, sums)

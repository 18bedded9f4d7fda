"""A batch of runs: its limits, and the random inputs that both backends play on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecture_lib.engine.random_streams import derive_seeds
from lecture_lib.engine.rounds import validate_learner
from lecture_lib.protocol import Adversary, Learner, LossSequence, Oblivious
from lecture_lib.results import validate_trace_size
from lecture_lib.shapes import Array, Shape

CHECKPOINT_COUNT = 100
#: Numbers generated at a time: enough to be quick, and few enough to stay in the cache.
BLOCK_SIZE = 2**15
#: The most runs × (weights + checkpoints) in one batch: 800 MB for one number each.
BATCH_LIMIT = 100_000_000


@dataclass(frozen=True)
class Batch:
    """Independent runs of one game."""

    learner: Learner
    adversary: Adversary
    runs: int
    seeds: np.random.SeedSequence
    is_traced: bool = False

    def generate_blocks(self, shape: Shape, max_rounds: int) -> Iterator[tuple[range, Array, Any]]:
        """Yield consecutive rounds, a number in [0, 1) for each round and run, and the losses.

        A block has at most ``max_rounds`` rounds, and the streams do not depend on its length. An
        adaptive adversary's losses are ``None``.
        """
        adversary, arms = self.adversary, self.adversary.arms
        # Separate streams, so that learners compared under one seed meet the same random losses.
        draw_rng, loss_rng = (
            np.random.Generator(np.random.SFC64(derive_seeds(self.seeds, key))) for key in (0, 1)
        )
        width = max(self.runs, arms) if isinstance(adversary, LossSequence) else self.runs * arms
        length = max(1, min(BLOCK_SIZE // width, max_rounds))
        for start in range(0, adversary.horizon, length):
            rounds = range(start, min(start + length, adversary.horizon))
            losses: Any = repeat(None)
            if isinstance(adversary, Oblivious):
                losses = adversary.generate_losses(rounds, shape, loss_rng)
            yield rounds, draw_rng.random((len(rounds), *shape[1:])), losses


def validate_batch(
    learner: Learner,
    arms: int,
    horizon: int,
    runs: int,
    is_traced: bool = False,
    means: Array | None = None,
) -> None:
    """Refuse a batch that does not fit the learner, or the memory. ``means`` is the adversary's."""
    validate_learner(learner, arms, horizon, runs)
    if means is not None:
        learner.check_losses(means)
    weight_count = learner.count_weights(arms)
    if runs > (max_runs := BATCH_LIMIT // (weight_count + min(horizon, CHECKPOINT_COUNT))):
        raise ValueError(
            f"runs is {runs:,}, which is past the limit of {max_runs:,} for a learner that keeps "
            f"{weight_count:,} weights in each. Make several calls with different seeds."
        )
    if is_traced:
        validate_trace_size(runs, horizon, arms)


def compute_checkpoints(horizon: int) -> NDArray[np.int64]:
    """Return the rounds after which the regret is recorded: evenly spaced, up to the last."""
    count = min(horizon, CHECKPOINT_COUNT)
    return np.arange(1, count + 1, dtype=np.int64) * horizon // count

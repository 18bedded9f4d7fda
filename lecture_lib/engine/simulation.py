"""Playing the game many times over, by sampling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lecture_lib import checks
from lecture_lib.engine.adapters import adapt_adversary, adapt_learner, start_player
from lecture_lib.engine.backends import select_backends
from lecture_lib.engine.batches import Batch, compute_checkpoints, validate_batch
from lecture_lib.engine.progress import track_progress
from lecture_lib.engine.random_streams import RandomStreams
from lecture_lib.engine.rounds import apply_feedback, get_validated_distribution
from lecture_lib.engine.run_isolation import validate_isolation
from lecture_lib.protocol import Adaptive, LossSequence
from lecture_lib.results import Result, Trace
from lecture_lib.shapes import Array

#: The progress bar advances once a block, which must be often even for a slow learner.
MAX_BLOCK_ROUNDS = 128


def simulate(
    learner: object,
    adversary: Any,
    runs: int = 100,
    seed: int = 0,
    *,
    trace: bool = False,
    backend: str = "auto",
) -> Result:
    """Play ``runs`` independent games of Definition 1.

    ``learner`` is one of the library's, or a plain object with ``distribution()`` and
    ``update(arm, loss)``. ``adversary`` is a ``(rounds, arms)`` array-like or DataFrame, one of
    the library's, or a plain object with ``arms``, ``horizon`` and ``losses(t, x)``. For a plain
    object you may pass a factory that makes one. The same seed gives the same result, with or
    without the full ``trace``.

    ``backend`` is ``"numpy"``, ``"numba"``, or ``"auto"``, which compiles when that saves time.

    >>> ll.simulate(ll.Greedy(), [[0.0, 1.0]] * 10, runs=3).regret
    array([1., 1., 1.])
    """
    runs = checks.count("runs", runs)
    seeds = np.random.SeedSequence(checks.count("seed", seed, least=0))
    learner, adversary = adapt_learner(learner), adapt_adversary(adversary)
    validate_batch(learner, adversary.arms, adversary.horizon, runs, trace, adversary.means)
    batch = Batch(learner, adversary, runs, seeds, trace)
    (backend,) = select_backends([batch], backend)
    with track_progress(adversary.horizon) as advance:
        return play_batch(batch, backend, advance)


def play_batch(
    batch: Batch, backend: str, advance: Callable[[int], None] = lambda rounds: None
) -> Result:
    """Play a validated batch on ``"numpy"`` or ``"numba"``, and report progress to ``advance``."""
    adversary, runs = batch.adversary, batch.runs
    arms, horizon, best = adversary.arms, adversary.horizon, adversary.find_best_arms(runs)
    trace = Trace.create_empty(np.full(runs, 1 / runs), horizon, arms) if batch.is_traced else None
    checkpoints = compute_checkpoints(horizon)
    curves = np.empty((len(checkpoints), runs))
    if backend == "numba":
        from lecture_lib.engine.compiled import play_compiled

        cost, totals = play_compiled(batch, curves, trace, advance)
    else:
        cost, totals = _play_with_numpy(batch, curves, trace, advance)
    by_run = np.broadcast_to(totals.T, (runs, arms))
    table = adversary.table if isinstance(adversary, LossSequence) else None
    names = list(adversary.names)
    return Result(cost, by_run, checkpoints, curves.T, names, trace, best=best, table=table)


def _play_with_numpy(
    batch: Batch, curves: Array, trace: Trace | None, advance: Callable[[int], None]
) -> tuple[Array, Array]:
    """Fill ``curves`` and ``trace``, and return each run's cost and each arm's total loss."""
    learner, adversary, runs = batch.learner, batch.adversary, batch.runs
    for player in (learner, adversary):
        validate_isolation(player, adversary.arms, adversary.horizon, runs)
    shape = (adversary.arms, runs) if runs > 1 else (adversary.arms,)  # scalars are much faster
    cost = np.zeros(shape[1:])[()]
    totals = np.zeros(shape[:1] if isinstance(adversary, LossSequence) else shape)
    curve_after = dict(zip(compute_checkpoints(adversary.horizon).tolist(), curves, strict=True))
    respond = adversary.respond if isinstance(adversary, Adaptive) else None

    with RandomStreams(batch.seeds) as streams:
        state = start_player(learner, shape, streams)
        adversary_state = start_player(adversary, shape, streams)
        for rounds, randoms, block in batch.generate_blocks(shape, MAX_BLOCK_ROUNDS):
            uniforms = 1 - randoms if runs > 1 else (1 - randoms).tolist()
            for t, uniform, losses in zip(rounds, uniforms, block, strict=False):
                distribution = get_validated_distribution(learner, state, shape)
                if respond:
                    losses = respond(adversary_state, t, distribution.probabilities())
                draw = distribution.draw_arms(uniform)
                if trace:
                    trace.write_round(t, distribution.probabilities(), draw.arm, losses)
                cost += apply_feedback(learner, state, draw, losses)
                totals += losses
                if t + 1 in curve_after:
                    curve_after[t + 1][:] = cost - totals.min(axis=0)
            advance(len(rounds))
    return np.atleast_1d(cost), totals

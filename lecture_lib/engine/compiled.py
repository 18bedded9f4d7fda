"""The compiled backend: a learner's own ``play`` and ``update``, compiled by Numba for one run.

Each run is one record, which holds the learner's parameters and stands in for ``self``. The
methods of ``Weights`` are overloaded with the functions of ``single_run``. The random numbers are
those of the NumPy backend, so a seed gives the same draws on either, with any number of threads.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from itertools import pairwise
from threading import Event
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types
from numba.extending import overload, overload_method, register_jitable

from lecture_lib import single_run
from lecture_lib.engine.backends import KERNELS, get_kernel_key
from lecture_lib.engine.batches import Batch, compute_checkpoints
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Weights
from lecture_lib.protocol import Learner, LossSequence
from lecture_lib.results import Trace
from lecture_lib.shapes import Array

#: Inlined, and with no check for division by zero, a rule needs no reference counting.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "forceinline": True}
#: The most rounds × runs × arms in a block. Ctrl+C and the progress bar act between blocks.
MAX_BLOCK_WEIGHTS = 2**25
#: With fewer, a thread would mostly wait for the latency of ``exp``.
MIN_RUNS_PER_THREAD = 8
#: Beyond this, the time is that of generating the random numbers.
MAX_THREADS = 8
PROBABILITY_FLOOR = Weights.FLOOR


class RunWeights(NamedTuple):
    """One run's ``Weights``, mixed with a fraction ``gamma`` of uniform play."""

    logs: Array
    weights: Array
    sums: Array
    gamma: float


class RunDraw(NamedTuple):
    """One run's ``Draw``."""

    arm: int
    chance: float


def accumulate_weights(weights: Array, sums: Array) -> None:
    total = 0.0
    for arm in range(len(weights)):
        sums[arm] = total = total + weights[arm]


def find_arm(sums: Array, target: float) -> int:
    arm = 0
    for index in range(len(sums) - 1):  # counting has no branch to mispredict
        arm += sums[index] < target
    return arm


def mix_weights(self: RunWeights, gamma: float) -> RunWeights:
    return RunWeights(self.logs, self.weights, self.sums, gamma)


def shrink_weight(self: RunWeights, draw: RunDraw, exponent: float) -> None:
    single_run.shrink_weight(self.logs, self.weights, self.sums, draw.arm, exponent)


def share_weights(self: RunWeights, alpha: float) -> None:
    even_part = self.sums[-1] * (alpha / len(self.weights))
    for arm in range(len(self.weights)):
        self.weights[arm] = weight = self.weights[arm] * (1 - alpha) + even_part
        if weight > single_run.MIN_PRECISE_WEIGHT:
            self.logs[arm] = math.log(weight)
    single_run.accumulate_weights(self.weights, self.sums)


def _register_overload(
    decorator: Callable[..., Any], target: tuple[Any, ...], implementation: Any
) -> None:
    """Overload ``target`` for all argument types. Numba reads the signature that ``wraps`` sets."""
    decorator(*target, jit_options=OPTIONS)(wraps(implementation)(lambda *_: implementation))


for function in (importance_weight, single_run.draw_arm, single_run.shrink_weight):
    register_jitable(**OPTIONS)(function)
_register_overload(overload, (single_run.accumulate_weights,), accumulate_weights)
_register_overload(overload, (single_run.find_arm,), find_arm)
_register_overload(overload_method, (types.NamedTuple, "mixed"), mix_weights)
_register_overload(overload_method, (types.NamedTuple, "shrink"), shrink_weight)
_register_overload(overload_method, (types.NamedTuple, "share"), share_weights)


def create_kernel(learner: Learner) -> Any:
    """Return a function that plays one block of rounds for one thread's runs."""
    play, update = (numba.njit(**OPTIONS)(f) for f in (type(learner).play, type(learner).update))

    def play_block(
        records: Any,
        totals: Array,  # (arms, 1) on a table, or else (arms, this thread's runs)
        first_run: int,
        first_round: int,
        randoms: Array,
        losses: Array,  # (rounds, arms, 1) on a table, or else (rounds, arms, all runs)
        checkpoints: Any,
        curves: Array,
        trace_x: Array,  # (horizon, arms, all runs), or empty
        trace_arm: Any,
    ) -> None:
        stride = int(losses.shape[2] > 1)  # from a run to its column of the losses
        checkpoint = 0
        for step in range(len(randoms)):
            t, own_randoms = first_round + step, randoms[step, first_run:]
            # In two loops the processor overlaps the runs' divisions and exponentials.
            for index in range(len(records)):
                run = records[index]
                x = play(run, RunWeights(run.logs, run.weights, run.sums, 0.0))
                uniform = 1 - own_randoms[index]
                run.arm, run.chance = single_run.draw_arm(x.weights, x.sums, x.gamma, uniform)
                run.loss = losses[step, run.arm, np.uint64(stride * (first_run + index))]
                run.cost += run.loss
            for index in range(len(records) if len(trace_x) else 0):
                run = records[index]
                x = play(run, RunWeights(run.logs, run.weights, run.sums, 0.0))
                trace_arm[t, first_run + index] = run.arm
                for arm in range(len(x.weights)):
                    p = max(x.weights[arm] / x.sums[-1], PROBABILITY_FLOOR)
                    q = (1 - x.gamma) * p + x.gamma / len(x.weights)
                    trace_x[t, arm, first_run + index] = q
            for index in range(len(records)):
                run = records[index]
                state = RunWeights(run.logs, run.weights, run.sums, 0.0)
                update(run, state, RunDraw(run.arm, run.chance), run.loss)
            for index in range(totals.shape[1]):
                for arm in range(len(totals)):
                    totals[arm, index] += losses[step, arm, np.uint64(stride * first_run + index)]
            while checkpoints[checkpoint] <= t:
                checkpoint += 1
            for index in range(len(records) if checkpoints[checkpoint] == t + 1 else 0):
                least = math.inf
                for arm in range(len(totals)):
                    least = min(least, totals[arm, stride * index])
                curves[checkpoint, first_run + index] = records[index].cost - least

    return numba.njit(nogil=True, error_model="numpy")(play_block)


def create_records(learner: Learner, arms: int, runs: int) -> Any:
    """Return each run's parameters and initial state. The record's type fixes ``arms``."""
    scalars = [(name, float) for name in (*learner.per_run, "cost", "chance", "loss")]
    vectors = [(name, float, (arms,)) for name in ("logs", "weights", "sums")]
    records = np.zeros(runs, [*scalars, ("arm", np.uint64), *vectors])
    for name in learner.per_run:
        records[name] = getattr(learner, name)
    state = learner.start((arms,))
    records["logs"], records["weights"] = state.logs, state.weights
    records["sums"] = state.weights.cumsum()
    return records


def play_compiled(
    batch: Batch, curves: Array, trace: Trace | None, advance: Callable[[int], None]
) -> tuple[Array, Array]:
    """Fill ``curves`` and ``trace``, and return each run's cost and each arm's total loss."""
    arms, runs = batch.adversary.arms, batch.runs
    key, is_table = get_kernel_key(batch), isinstance(batch.adversary, LossSequence)
    kernel = KERNELS.get(key) or KERNELS.setdefault(key, create_kernel(batch.learner))
    all_records = create_records(batch.learner, arms, runs)
    checkpoints = compute_checkpoints(batch.adversary.horizon)
    trace = trace or Trace.create_empty(np.empty(runs), 0, arms)
    outputs = curves, trace.x.transpose(1, 2, 0), trace.arm.T
    is_interrupted = Event()

    def play_runs(start: int, stop: int) -> tuple[Array, Array]:
        # Each thread generates all the random numbers, which costs less than waiting for another.
        records = all_records[start:stop].copy()  # so that no two threads share a cache line
        totals = np.zeros((arms, 1 if is_table else stop - start))
        max_rounds = MAX_BLOCK_WEIGHTS // (runs * arms)
        for rounds, randoms, block in batch.generate_blocks((arms, runs), max_rounds):
            losses = np.ascontiguousarray(block).reshape(len(rounds), arms, -1)
            losses.flags.writeable = False  # as a table is, so that one kernel serves both
            kernel(records, totals, start, rounds.start, randoms, losses, checkpoints, *outputs)
            if start == 0:
                advance(len(rounds))
                if batch.is_traced:
                    trace.losses[:, rounds.start : rounds.stop] = losses.transpose(2, 0, 1)
            if is_interrupted.is_set():
                break
        return records["cost"], totals

    max_threads = min(numba.config.NUMBA_NUM_THREADS, MAX_THREADS)  # type: ignore[attr-defined]
    thread_count = max(1, min(max_threads, runs // MIN_RUNS_PER_THREAD))
    first, *others = pairwise(runs * index // thread_count for index in range(thread_count + 1))
    with ThreadPoolExecutor(thread_count) as executor:
        try:
            futures = [executor.submit(play_runs, *bounds) for bounds in others]
            costs, totals = zip(
                play_runs(*first), *(each.result() for each in futures), strict=True
            )
        finally:
            is_interrupted.set()
    return np.concatenate(costs), totals[0] if is_table else np.hstack(totals)

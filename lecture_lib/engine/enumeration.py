"""Exact expectations, from playing the game on every possible sequence of draws."""

import math
from collections import deque
from copy import copy
from enum import Enum
from types import ModuleType
from typing import Any, cast

import numpy as np

from lecture_lib.engine.adapters import (
    Plain,
    PlainRuns,
    adapt_adversary,
    adapt_learner,
    start_player,
)
from lecture_lib.engine.batches import BATCH_LIMIT, validate_batch
from lecture_lib.engine.progress import track_progress
from lecture_lib.engine.random_streams import RandomStreams
from lecture_lib.engine.rounds import apply_feedback, get_validated_distribution
from lecture_lib.engine.run_isolation import RANDOMNESS_ERROR, validate_for_exact
from lecture_lib.engine.snapshots import get_attributes
from lecture_lib.estimators import importance_weight
from lecture_lib.lotteries import Draw
from lecture_lib.protocol import Adaptive, Adversary, Learner, LossSequence
from lecture_lib.results import Trace, Truth, validate_trace_size
from lecture_lib.shapes import PerRun

#: The most sequences × arms that ``exact`` accepts: 22 rounds of 2 arms, or 13 of 3.
LIMIT = 2**23
#: The same for a plain learner or adversary, of which each sequence needs an object.
PLAIN_LIMIT = 2**17


def exact(learner: object, adversary: Any, *, trace: bool = False) -> Truth:
    """Expectations over all ``n^T`` sequences of draws, each weighted by its probability.

    The arguments are those of ``simulate``, but neither player may draw random numbers itself.

    >>> truth = ll.exact(ll.Exp3(eta=0.5), [[1, 1]])
    >>> truth.regret, truth.estimated_regret
    (0.0, 1.0)
    """
    players = adapt_learner(learner), adapt_adversary(adversary)
    _validate_game(*players, trace)
    with RandomStreams(np.random.SeedSequence(0)) as streams:
        truth = _enumerate_draws(*players, trace, streams)
        if streams.was_rng_used():  # on a sequence that no probe took
            raise TypeError(RANDOMNESS_ERROR)
    return truth


def _enumerate_draws(
    learner: Learner, adversary: Adversary, is_traced: bool, streams: RandomStreams
) -> Truth:
    shape = (adversary.arms, 1)
    state, adversary_state = (start_player(each, shape, streams) for each in (learner, adversary))
    for runs in (state, adversary_state):
        if isinstance(runs, PlainRuns):
            runs.calls = []
    probability, cost, estimated_cost = np.ones(1), np.zeros(1), np.zeros(1)
    totals, estimated_totals = np.zeros(shape), np.zeros(shape)
    history = []

    with track_progress(adversary.horizon) as advance:
        for t in range(adversary.horizon):
            x = get_validated_distribution(learner, state, totals.shape).probabilities()
            if isinstance(adversary, LossSequence):
                losses = np.broadcast_to(adversary.table[t, :, None], x.shape)
            else:
                losses = cast(Adaptive, adversary).respond(adversary_state, t, x)

            # Each sequence so far gets one child for every arm that it could draw.
            parents, arm = np.nonzero(x.T)
            if is_traced:
                history.append((x, losses, parents, arm))
            losses, draw = select_runs(losses, parents), Draw.of(select_runs(x, parents), arm)
            if t + 1 < adversary.horizon:
                state, adversary_state = select_runs((state, adversary_state), parents)
                apply_feedback(learner, state, draw, losses)

            paid = losses.ravel()[draw.flat_index]
            estimate = importance_weight(paid, draw.chance)
            probability = probability[parents] * draw.chance
            cost = cost[parents] + paid
            estimated_cost = estimated_cost[parents] + draw.chance * estimate
            totals = select_runs(totals, parents) + losses
            estimated_totals = select_runs(estimated_totals, parents) + draw.only(estimate)
            advance(1)

    def compute_expectation(values: PerRun) -> PerRun:
        return (probability * values).sum(axis=-1)

    return Truth(
        regret=float(compute_expectation(cost - totals.min(axis=0))),
        pseudo_regret=float(compute_expectation(cost - totals).max()),
        estimated_regret=float(compute_expectation(estimated_cost - estimated_totals.min(axis=0))),
        cost=float(compute_expectation(cost)),
        trace=_build_trace(history, probability) if is_traced else None,
    )


def select_runs(state: Any, indices: PerRun) -> Any:
    """Return a state whose run ``k`` is a copy of run ``indices[k]`` of ``state``."""
    if isinstance(state, Learner | Enum | ModuleType) or callable(state):  # nothing learnt
        return state
    if hasattr(state, "select_runs"):
        return state.select_runs(indices)
    if isinstance(state, np.ndarray):
        if state.shape[-1:] != (indices[-1] + 1,):
            raise ValueError(
                f"The state holds an array of shape {state.shape}, but exact needs the runs along "
                "the last axis. Build it from start's shape, or keep a constant on the learner."
            )
        return state.take(indices, axis=-1)
    if isinstance(state, tuple):
        return getattr(state, "_make", tuple)([select_runs(part, indices) for part in state])
    if isinstance(state, dict | list | deque):
        state = copy(state)
        for key in state if isinstance(state, dict) else range(len(state)):
            state[key] = select_runs(state[key], indices)
    elif attributes := get_attributes(state):
        state = copy(state)
        for name, value in attributes.items():  # object's __setattr__ serves a frozen dataclass too
            object.__setattr__(state, name, select_runs(value, indices))
    return state


def _build_trace(history: list[tuple[Any, ...]], probability: PerRun) -> Trace:
    """Follow each complete sequence back through its ancestors."""
    trace = Trace.create_empty(probability, len(history), len(history[0][0]))
    child = np.arange(len(probability))
    for t, (x, losses, parents, arm) in reversed(list(enumerate(history))):
        parent = parents[child]
        trace.write_round(t, x.take(parent, axis=1), arm[child], losses.take(parent, axis=1))
        child = parent
    return trace


def _validate_game(learner: Learner, adversary: Adversary, is_traced: bool) -> None:
    if not isinstance(adversary, LossSequence | Adaptive):
        raise TypeError(
            f"exact cannot average over the random losses of a {type(adversary).__name__} "
            "adversary. Fix one sequence with its table(seed), or use simulate."
        )
    n, T, weight_count = adversary.arms, adversary.horizon, learner.count_weights(adversary.arms)
    validate_batch(learner, n, T, runs=1, means=adversary.means)
    is_plain = isinstance(learner, Plain) or isinstance(adversary, Plain)
    max_sequences = min((PLAIN_LIMIT if is_plain else LIMIT) // n, BATCH_LIMIT * n // weight_count)
    if (max_horizon := math.floor(math.log2(max(1, max_sequences)) / math.log2(n) + 1e-9)) < T:
        raise ValueError(
            f"{n} arms and {T:,} rounds make {n}^{T} sequences of draws. With {weight_count:,} "
            f"weights for each{' and a plain class' * is_plain}, the limit of exact is "
            f"{max_horizon} rounds. Shorten the game, or use simulate."
        )
    if is_traced:
        validate_trace_size(n**T, T, n)
    for player in (learner, adversary):
        validate_for_exact(player, n, T, select_runs)

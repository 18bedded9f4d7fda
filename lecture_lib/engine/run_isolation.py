"""Testing by behaviour that the runs of a user's learner or adversary are independent.

Before the game, the player plays probes: short games on scripted inputs, in which one run is
observed. That run must behave the same alone, beside runs that get the opposite losses (a *mixed*
probe), and alone again.
"""

import math
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from io import StringIO
from typing import Any

import numpy as np

from lecture_lib.engine.adapters import Plain, has_user_code, start_player
from lecture_lib.engine.random_streams import RandomStreams
from lecture_lib.engine.rounds import apply_feedback, get_validated_distribution
from lecture_lib.engine.snapshots import Snapshot
from lecture_lib.lotteries import Lottery
from lecture_lib.protocol import Adaptive, Learner
from lecture_lib.shapes import Array, Shape

PROBE_ROUNDS = 32
#: A plain class's state may show only late, so its probes take a fixed fraction of the game's time.
MIN_PLAIN_PROBE_ROUNDS, MAX_PLAIN_PROBE_ROUNDS = 200, 10_000
#: Enough for the other runs' losses to outweigh the observed run's in a shared total.
PROBE_RUNS = 4
#: How many numbers of a ``Learner``'s state are observed.
STATE_VALUE_COUNT = 1000
#: Chance alone keeps one number's difference through this many seeds with probability ≤ 4^-20.
CONFIRMATION_SEEDS = 20
#: Fewer independent runs could all draw alike by chance.
MIN_RUNS_TO_DIFFER = 20
#: Random tie-breaking may agree in two probes, so ``exact`` repeats the probe this often.
EXACT_REPEATS = 12
SHARED_STATE_REMEDY = (
    "Keep what it learns on self, and create it in __init__ (for a Learner, in start), never on "
    "the class or in an outside variable."
)
INDEXING_REMEDY = (
    "Its arrays have a column for each run: sum and minimise over axis=0, and write totals += "
    "draw.only(value), since totals[draw.arm] selects whole rows."
)
RANDOMNESS_ERROR = (
    "exact cannot average over random numbers that your learner or adversary draws itself. Return "
    "the probabilities and leave the drawing to the library, draw before the game, or use simulate."
)


@dataclass
class Probe:
    """What the observed run did. Whatever was not observed is NaN."""

    outputs: Array  # (rounds, arms): a learner's distributions, or an adversary's losses
    state_values: Array
    do_runs_differ: bool = False
    was_rng_used: bool = False
    was_shared_rng_used: bool = False
    has_duplicate_streams: bool = False


def validate_isolation(player: Any, arms: int, horizon: int, runs: int, repeats: int = 1) -> None:
    """Refuse a player that is not repeatable, or whose runs influence each other."""
    if not has_user_code(player) or not isinstance(player, Learner | Adaptive):
        return
    is_plain, rounds = isinstance(player, Plain), PROBE_ROUNDS
    name = type(player.prototype if isinstance(player, Plain) else player).__name__
    if is_plain:
        rounds = min(max(horizon * runs // 100, MIN_PLAIN_PROBE_ROUNDS), MAX_PLAIN_PROBE_ROUNDS)
    play = partial(play_probe, player, rounds=min(rounds, horizon))
    # A Learner may have a parameter for each run, so its batch keeps its width, with equal inputs.
    shape = (arms,) if is_plain or runs == 1 else (arms, runs)
    uniform, mixed = play(shape), play((arms, PROBE_RUNS) if is_plain else shape, is_mixed=True)
    for _ in range(repeats):
        if not np.allclose(play(shape).outputs, uniform.outputs, 1e-9, 0, equal_nan=True):
            raise ValueError(
                f"{name} played differently twice on the same inputs and seed. Either its runs "
                f"share state, or the seed cannot reach its random numbers. {SHARED_STATE_REMEDY} "
                "In __init__ draw from np.random, and during play from a generator kept on self."
            )
    if mixed.has_duplicate_streams:
        raise ValueError(
            f"{name} seeds a random generator during play, so every run draws the same numbers. "
            "Create the generator in __init__, and each run gets a stream of its own."
        )
    if runs == 1:
        return
    if is_plain:
        if mixed.was_shared_rng_used:  # the other runs have taken some of its random numbers
            play = partial(play, rounds=min(PROBE_ROUNDS, horizon), reseeds_calls=True)
            uniform, mixed = play(shape), play((arms, PROBE_RUNS), is_mixed=True)
        is_dependent = _find_differences(mixed.outputs, uniform.outputs).any()
    elif mixed.was_rng_used:
        if runs >= MIN_RUNS_TO_DIFFER and _has_common_randomness(partial(play, shape)):
            raise ValueError(
                f"{name} draws one random number for all runs, so they are not independent. Draw "
                "one for each run, as in rng.random(totals.shape[1:])."
            )
        is_dependent = _does_random_state_depend_on_others(partial(play, shape, forces_draws=True))
    else:
        is_dependent = _does_run_depend_on_others(mixed, uniform, play((arms, 1)))
    if is_dependent:
        raise ValueError(
            f"A run of {name} plays differently beside other runs than alone, so the runs would "
            f"learn from each other. {SHARED_STATE_REMEDY if is_plain else INDEXING_REMEDY}"
        )


def validate_for_exact(
    player: Any, arms: int, horizon: int, copy_state: Callable[..., Any]
) -> None:
    """Also refuse a player that is random, or whose state ``copy_state`` does not preserve."""
    if not has_user_code(player) or not isinstance(player, Learner | Adaptive):
        return
    play = partial(play_probe, player, (arms, PROBE_RUNS), horizon, is_mixed=True)
    if (original := play()).was_rng_used:
        raise TypeError(RANDOMNESS_ERROR)
    validate_isolation(player, arms, horizon, PROBE_RUNS, EXACT_REPEATS)
    copied = original if isinstance(player, Plain) else play(copy_state=copy_state)
    if _find_differences(copied.outputs, original.outputs).any():
        raise ValueError(
            f"{type(player).__name__} plays differently once its state has been copied, as exact "
            "must do. Keep no array view and no function in the state."
        )


def play_probe(
    player: Learner | Adaptive,
    shape: Shape,
    rounds: int,
    *,
    seed: int = 0,
    is_mixed: bool = False,
    forces_draws: bool = False,  # so that the arms do not depend on the learner
    reseeds_calls: bool = False,  # so that the first run's random numbers ignore the other runs
    copy_state: Callable[..., Any] = lambda state, indices: state,
) -> Probe:
    """Play one probe. An exception only ends it, since the real game's losses may not cause it."""
    arms, runs = shape[0], math.prod(shape[1:])
    # Plain objects get their streams in order, so the first has the same in a batch of any size.
    observed = 0 if isinstance(player, Plain) else runs // 2
    is_opposite = is_mixed & (np.arange(runs) != observed).reshape(shape[1:])
    script, other_rng = np.random.default_rng(0).spawn(2)
    means = np.r_[0.2, np.full(arms - 1, 0.8)]
    probe = Probe(np.full((rounds, arms), np.nan), np.full(STATE_VALUE_COUNT, np.nan))
    snapshot = Snapshot(None)
    with RandomStreams(np.random.SeedSequence(seed)) as streams:
        reseed = streams.reseed_shared if reseeds_calls else lambda key: None
        with redirect_stdout(StringIO()), np.errstate(all="ignore"), suppress(Exception):
            state = start_player(player, shape, streams)
            for t in range(rounds):
                state = copy_state(state, np.arange(runs))
                losses = np.not_equal.outer(script.random(arms) < means, is_opposite).astype(float)
                losses = np.maximum(losses, t % 3 == 0)  # so that even a short probe has losses
                reseed(2 * t)
                if isinstance(player, Learner):
                    distribution = get_validated_distribution(player, state, shape)
                    output = distribution.probabilities()
                    uniforms = np.where(is_opposite, other_rng.random(shape[1:]), script.random())
                    source = Lottery(np.ones(shape)) if forces_draws else distribution
                    reseed(2 * t + 1)
                    apply_feedback(player, state, source.draw_arms(1 - uniforms), losses)
                else:
                    weights = (losses + script.random()) ** 4
                    output = player.respond(state, t, weights / weights.sum(axis=0))
                by_run = output.reshape(arms, runs)
                probe.outputs[t] = by_run[:, observed]
                probe.do_runs_differ = probe.do_runs_differ or (by_run != by_run[:, :1]).any()
            snapshot = Snapshot(state.objects if isinstance(player, Plain) else state)
        probe.was_rng_used = streams.was_rng_used()
        probe.was_shared_rng_used = streams.was_rng_used(shared_only=True)
        probe.has_duplicate_streams = streams.has_duplicate_streams(snapshot.generators)
    if not isinstance(player, Plain):
        arrays = [each for each in snapshot.arrays.values() if each.shape[-1:] == (runs,)]
        values = np.concatenate([[], *(each[..., observed].ravel() for each in arrays)])
        probe.state_values[: len(values)] = values[:STATE_VALUE_COUNT]
    return probe


def _does_run_depend_on_others(mixed: Probe, uniform: Probe, alone: Probe) -> bool:
    """Compare a deterministic ``Learner``'s probes."""
    # A solver that stops when all runs have converged changes each run a little.
    movement = np.nan_to_num(abs(uniform.outputs - uniform.outputs[0])).max()
    if _find_differences(
        np.array([uniform.outputs, alone.outputs]), mixed.outputs, movement / 100
    ).any():
        return True
    # The state may have an arbitrary scale, so it counts only if play has not yet revealed it.
    state_differences = _find_differences(mixed.state_values, uniform.state_values)
    return bool(not mixed.do_runs_differ and state_differences.any())


def _does_random_state_depend_on_others(play: Callable[..., Probe]) -> bool:
    """Compare a random ``Learner``'s states, in the numbers on which the seed has no effect."""
    expected, is_different = play().state_values, np.ones(STATE_VALUE_COUNT, bool)
    for seed in range(1, CONFIRMATION_SEEDS + 1):
        is_different &= _find_differences(play(seed=seed, is_mixed=True).state_values, expected)
        if not is_different.any():
            return False
        is_different &= play(seed=seed).state_values == expected
    return bool(is_different.any())


def _has_common_randomness(play: Callable[..., Probe]) -> bool:
    """Return whether runs with equal inputs all play alike, and yet depend on the seed."""
    if (first := play()).do_runs_differ or (second := play(seed=1)).do_runs_differ:
        return False
    return bool(_find_differences(first.outputs, second.outputs).any())


def _find_differences(actual: Array, expected: Array, tolerance: float = 0) -> Any:
    """Return where both were observed, and differ by more than ``tolerance`` and rounding."""
    is_close = np.isclose(actual, expected, 1e-6, 1e-9 + tolerance)
    return ~(is_close | np.isnan(actual) | np.isnan(expected))

"""EXP3 in lecture_lib against river, SMPyBandits, and loops written by hand in NumPy and JAX.

Each implementation draws its random numbers inside the timed call, and returns the regrets.
"""

import importlib.metadata
import importlib.util
import os
import platform
import sys
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from river import bandit
from timing import measure_seconds, print_heading, print_row

import lecture_lib as ll

jax.config.update("jax_enable_x64", True)
ETA, GAMMA = 0.005, 0.05
rng = np.random.default_rng(0)


def prepare_library(losses, runs, gamma, backend="numba"):
    return lambda: ll.simulate(ll.Exp3(ETA, gamma), losses, runs, backend=backend).regret


def prepare_numpy_loop(losses, runs, gamma):
    def play_game():
        draw_rng, arms, run_indices = np.random.default_rng(0), losses.shape[1], np.arange(runs)
        totals, cost = np.zeros((runs, arms)), np.zeros(runs)
        for loss in losses:
            w = np.exp(-ETA * (totals - totals.min(axis=1, keepdims=True)))
            q = (1 - gamma) * w / w.sum(axis=1, keepdims=True) + gamma / arms
            arm = (q.cumsum(axis=1)[:, :-1] < draw_rng.random((runs, 1))).sum(axis=1)
            totals[run_indices, arm] += loss[arm] / q[run_indices, arm]
            cost += loss[arm]
        return cost - losses.sum(axis=0).min()

    return play_game


def prepare_jax_loop(losses, runs, gamma):
    rounds, arms = losses.shape

    def play_run(uniforms, table):
        def play_round(carry, inputs):
            (totals, cost), (uniform, loss) = carry, inputs
            q = (1 - gamma) * jax.nn.softmax(-ETA * totals) + gamma / arms
            arm = jnp.sum(jnp.cumsum(q)[:-1] < uniform)
            return (totals.at[arm].add(loss[arm] / q[arm]), cost + loss[arm]), None

        (_, cost), _ = jax.lax.scan(play_round, (jnp.zeros(arms), 0.0), (uniforms, table))
        return cost - table.sum(axis=0).min()

    @jax.jit
    def play_batch(key, table):
        uniforms = jax.random.uniform(key, (rounds, runs))
        return jax.vmap(play_run, in_axes=(1, None))(uniforms, table)

    return lambda: np.asarray(play_batch(jax.random.key(0), losses))


def prepare_river(losses):
    rewards, arms = (1 - losses).tolist(), list(range(losses.shape[1]))

    def play_game():
        policy = bandit.Exp3(gamma=GAMMA, seed=0)
        for reward in rewards:
            arm = policy.pull(arms)
            policy.update(arm, reward[arm])

    return play_game


def prepare_smpybandits(losses):
    # The package's __init__ fails on current SciPy. Its policies also load as single modules.
    sys.path.append(str(Path(importlib.util.find_spec("SMPyBandits").origin).parent / "Policies"))
    policy_class, rewards = importlib.import_module("Exp3").Exp3, (1 - losses).tolist()

    def play_game():
        policy = policy_class(losses.shape[1], gamma=GAMMA)
        policy.startGame()
        for reward in rewards:
            arm = policy.choice()
            policy.getReward(arm, reward[arm])

    return play_game


def compare_with_libraries():
    losses = rng.random((5000, 10))
    river, smpybandits = (
        measure_seconds(prepare(losses)) / len(losses)
        for prepare in (prepare_river, prepare_smpybandits)
    )
    columns = "compiled, ns", "river ÷ compiled", "SMPyBandits ÷ compiled", "river ÷ NumPy backend"
    print_heading(f"Ten arms, γ = {GAMMA}", "runs", *columns)
    for runs in (1, 100, 1000, 10_000):
        table = losses[: 10**7 // runs]
        compiled, numpy = (
            measure_seconds(prepare_library(table, runs, GAMMA, backend)) / (runs * len(table))
            for backend in ("numba", "numpy")
        )
        ratios = (
            f"{river / compiled:,.0f}",
            f"{smpybandits / compiled:,.0f}",
            f"{river / numpy:.1f}",
        )
        print_row(f"{runs:,}", f"{compiled * 1e9:,.0f}", *ratios)


def measure_nanoseconds(preparers, losses, runs, gamma):
    """Return each implementation's time for one round of one run."""
    calls = [prepare(losses, runs, gamma) for prepare in preparers]
    expected, *others = (call() for call in calls)
    for actual in others:  # a ratio means nothing unless both play the same game
        error = np.hypot(ll.standard_error(actual), ll.standard_error(expected))
        assert abs(actual.mean() - expected.mean()) < 5 * error
    return [measure_seconds(call) / (runs * len(losses)) * 1e9 for call in calls]


def compare_with_loops():
    columns = "compiled, ns", "JAX ÷ compiled", f"the same, γ = {GAMMA}", "NumPy backend, ns"
    print_heading("Loops written by hand", "runs", "arms", *columns, "NumPy loop ÷ NumPy backend")
    compiled_pair = prepare_library, prepare_jax_loop
    numpy_pair = partial(prepare_library, backend="numpy"), prepare_numpy_loop
    for runs, horizon in [(1, 100_000), (100, 10_000), (1000, 5000), (10_000, 500)]:
        for arms in (2, 3, 10, 100):
            losses = rng.random((horizon, arms))
            unmixed, mixed = (
                measure_nanoseconds(compiled_pair, losses, runs, g) for g in (0, GAMMA)
            )
            numpy = measure_nanoseconds(numpy_pair, losses[: horizon // 10], runs, 0.0)
            ratios = [f"{theirs / ours:.1f}" for ours, theirs in (unmixed, mixed, numpy)]
            cells = f"{unmixed[0]:.0f}", *ratios[:2], f"{numpy[0]:,.0f}", ratios[2]
            print_row(f"{runs:,}", arms, *cells)


if __name__ == "__main__":
    names = ["numpy", "numba", "jax", "river", "SMPyBandits"]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},")
    print(", ".join(f"{name} {importlib.metadata.version(name)}" for name in names))
    compare_with_libraries()
    compare_with_loops()

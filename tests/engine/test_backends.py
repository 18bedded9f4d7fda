"""The compiled backend must give the NumPy backend's results, and be chosen when it saves time."""

import _thread
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numba
import numpy as np
import pytest
from fixtures import COMPILED_LEARNERS, LEARNERS, TABLE_A, BatchExp3, Grudge, PlainExp3

import lecture_lib as ll
from lecture_lib.engine import backends, batches
from lecture_lib.engine.adapters import adapt_adversary
from lecture_lib.engine.batches import Batch

pytestmark = pytest.mark.slow
RANDOM_TABLE = np.random.default_rng(0).random((400, 3))
ADVERSARIES = {
    "table": RANDOM_TABLE,
    "constant": ll.adversaries.constant([0.25, 0.75, 0.75], 150),
    "one round": TABLE_A[:1],
    "negative losses": ll.adversaries.Table(-RANDOM_TABLE, bounded=False),
    "Bernoulli": ll.adversaries.Bernoulli([0.3, 0.5, 0.6], 333),
    "Bernoulli by round": ll.adversaries.Bernoulli(means_by_round=RANDOM_TABLE),
}


def assert_identical(actual, expected):
    for name in ("cost", "totals", "curves", "pseudo_regrets"):
        assert np.array_equal(getattr(actual, name), getattr(expected, name)), name
    for name in ("x", "arm", "losses") if expected.trace else ():
        assert np.array_equal(getattr(actual.trace, name), getattr(expected.trace, name)), name


def assert_backends_agree(*game, **options):
    expected = ll.simulate(*game, **options, backend="numpy")
    assert_identical(ll.simulate(*game, **options, backend="numba"), expected)


@pytest.mark.parametrize("runs", [1, 3, 70])
@pytest.mark.parametrize("adversary", ADVERSARIES.values(), ids=ADVERSARIES)
@pytest.mark.parametrize("name", COMPILED_LEARNERS)
def test_both_backends_give_the_same_bits(name, adversary, runs):
    assert_backends_agree(LEARNERS[name], adversary, runs, seed=5, trace=True)


@pytest.mark.parametrize("thread_count", [1, 2, 3, 7])
@pytest.mark.parametrize("block_size", [1, 1000, 2**17])
def test_threads_and_blocks_do_not_change_the_result(monkeypatch, thread_count, block_size):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", thread_count)
    monkeypatch.setattr(batches, "BLOCK_SIZE", block_size)
    rng = np.random.default_rng(1)
    learner = ll.Exp3(10 ** rng.uniform(-2, 3, 61), rng.choice([0, 0.1, 1], 61))
    by_run = ll.adversaries.Bernoulli(means_by_run=rng.random((61, 3)), horizon=150)
    for adversary in (RANDOM_TABLE, by_run):
        assert_backends_agree(learner, adversary, runs=61)


def test_a_sweep_is_the_same_on_both_backends():
    games = {
        (eta, name): (ll.Exp3(eta), adversary)
        for eta in (0.01, 3.0)
        for name, adversary in ADVERSARIES.items()
    }
    actual = ll.sweep(games, runs=20, backend="numba")
    for label, expected in ll.sweep(games, runs=20, backend="numpy").items():
        assert_identical(actual[label], expected)


def test_the_learners_own_rule_is_compiled(monkeypatch):
    def update_without_importance_weight(self, weights, draw, loss):
        weights.shrink(draw, self.eta * loss)

    before = ll.simulate(ll.Exp3(0.3), RANDOM_TABLE, backend="numba")
    monkeypatch.setattr(ll.Exp3, "update", update_without_importance_weight)
    assert_backends_agree(ll.Exp3(0.3), RANDOM_TABLE)
    assert ll.simulate(ll.Exp3(0.3), RANDOM_TABLE, backend="numba").cost[0] != before.cost[0]


@pytest.mark.parametrize("adversary", [ll.adversaries.constant, ll.adversaries.Bernoulli])
def test_memory_does_not_grow_with_the_rounds(adversary):
    peaks = []
    for horizon in (10, 10**5, 10**6):  # the first call compiles
        tracemalloc.start(1) if horizon > 10 else None
        ll.simulate(ll.Exp3(0.01), adversary([0.2, 0.5, 0.7], horizon), 10, backend="numba")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 10**6  # less than one byte for each added round


def test_a_keyboard_interrupt_stops_an_endless_game():
    batch = Batch(
        ll.Exp3(0.1), ll.adversaries.Bernoulli([0.5] * 3, 10**12), 100, np.random.SeedSequence(0)
    )
    reported_rounds = []

    def advance(rounds):
        reported_rounds.append(rounds)
        if len(reported_rounds) == 3:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        ll.engine.simulation.play_batch(batch, "numba", advance)
    assert len(reported_rounds) <= 4


def select_for(games, runs=100, **options):
    seeds = np.random.SeedSequence(0)
    candidates = [Batch(learner, adapt_adversary(each), runs, seeds) for learner, each in games]
    return backends.select_backends(candidates, "auto", **options)


def create_game(horizon):
    return ll.Exp3(0.1), ll.adversaries.constant([0, 1, 1], horizon)


def test_auto_compiles_large_work_and_reuses_a_kernel(monkeypatch):
    monkeypatch.setattr(backends, "KERNELS", {})
    assert select_for([create_game(10**4)]) == ["numpy"]
    assert select_for([create_game(10**6)]) == ["numba"]
    assert select_for([create_game(10**4)] * 100) == ["numba"] * 100
    assert select_for([(ll.UCB(), create_game(10**6)[1])]) == ["numpy"]
    backends.KERNELS[ll.Exp3.play, ll.Exp3.update, 3] = "compiled"
    assert select_for([create_game(10)]) == ["numba"]
    assert select_for([create_game(10)], is_local=False) == ["numpy"]
    monkeypatch.setattr(backends, "_is_exp_identical", lambda: False)
    assert select_for([create_game(10), (ll.Uniform(), create_game(10**7)[1])]) == [
        "numpy",
        "numba",
    ]


def test_without_numba_auto_uses_numpy_and_an_explicit_request_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert select_for([create_game(10**7)]) == ["numpy"]
    with pytest.raises(ModuleNotFoundError, match=r"extra \[fast\]"):
        ll.simulate(*create_game(10), backend="numba")


def test_small_work_does_not_import_numba():
    code = "import sys, lecture_lib as ll; ll.simulate(ll.Exp3(0.1), [[0, 1]] * 100)\n"
    subprocess.run([sys.executable, "-c", code + "assert 'numba' not in sys.modules"], check=True)


class Exp3Subclass(ll.Exp3):
    pass


@pytest.mark.parametrize(
    "game",
    [
        *((replace(LEARNERS[name]), TABLE_A) for name in LEARNERS if name not in COMPILED_LEARNERS),
        *((each, TABLE_A) for each in (PlainExp3(3, 0.1), BatchExp3(0.1), Exp3Subclass(0.1))),
        *((ll.Exp3(0.1), each) for each in (Grudge(3, 5), ll.adversaries.Spoiler(3, 5))),
    ],
)
def test_numba_refuses_a_game_that_it_cannot_compile(game):
    with pytest.raises(ValueError, match="Use backend='auto' for any other game"):
        ll.simulate(*game, backend="numba")

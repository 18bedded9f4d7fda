from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from distributed import Client, LocalCluster
from fixtures import LEARNERS, TABLE_A, Grudge, PlainExp3, Thompson, agrees_with

import lecture_lib as ll


def test_games_that_share_a_batch_keep_their_own_parameters():
    learners = [*LEARNERS.values(), ll.Exp3(3), ll.Exp3(0.3, 1), ll.MWU(5), ll.Exp3IX(2, 0)]
    results = ll.sweep(dict(enumerate((each, TABLE_A) for each in learners)), runs=20_000)
    assert list(results) == list(range(len(learners)))
    for learner, result in zip(learners, results.values(), strict=True):
        assert agrees_with(result, ll.exact(learner, TABLE_A).regret, rounding=1e-12), learner


def test_bernoulli_games_that_share_a_batch_keep_their_own_means():
    means = [(0, 1), (1, 0), (1, 1)]
    results = ll.sweep({m: (ll.Uniform(), ll.adversaries.Bernoulli(m, 10)) for m in means}, runs=3)
    for mean, result in results.items():
        assert result.totals.tolist() == [[10 * mean[0], 10 * mean[1]]] * 3


@pytest.mark.slow
def test_dask_workers_compile_and_receive_classes_that_cannot_be_imported():
    class LocalExp3(PlainExp3):
        pass

    with open_dask_executor(1) as executor:
        compiled = ll.sweep({0: (ll.Exp3(0.3), TABLE_A)}, executor=executor, backend="numba")
        local = ll.sweep({0: (lambda: LocalExp3(3, 0.3), TABLE_A)}, executor=executor)
    expected = ll.sweep({0: (ll.Exp3(0.3), TABLE_A)}, backend="numpy")[0].curves
    assert np.array_equal(compiled[0].curves, expected)
    assert np.array_equal(local[0].curves, expected)


def test_plain_learners_are_not_confused_with_each_other():
    games = {eta: (PlainExp3(3, eta), TABLE_A) for eta in (0.01, 1.0)}
    for eta, result in ll.sweep(games, runs=5000).items():
        assert agrees_with(result, ll.exact(ll.Exp3(eta), TABLE_A).regret)


def test_identical_games_are_independent():
    a, b = ll.sweep({k: (ll.Exp3(0.3), TABLE_A) for k in "ab"}).values()
    assert not np.array_equal(a.regret, b.regret)


@contextmanager
def open_dask_executor(worker_count):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=worker_count, **options) as cluster, Client(cluster) as client:
        yield client.get_executor()


@pytest.mark.parametrize(
    "open_executor",
    [
        ThreadPoolExecutor,
        ProcessPoolExecutor,
        pytest.param(open_dask_executor, marks=pytest.mark.slow),
    ],
)
def test_an_executor_does_not_change_the_numbers(open_executor):
    adversaries = [TABLE_A, ll.adversaries.Bernoulli([0.2, 0.5, 0.7], 50), Grudge(3, 20)]
    learners = [ll.Exp3(0.1), ll.Exp3(0.2, 0.1), ll.Greedy(), ll.Uniform(), Thompson(3)]
    games = dict(enumerate((each, other) for each in learners for other in adversaries))
    with open_executor(2) as executor:
        parallel = ll.sweep(games, runs=20, seed=3, executor=executor)
        assert ll.sweep({}, executor=executor) == {}
    for label, result in ll.sweep(games, runs=20, seed=3).items():
        assert np.array_equal(result.curves, parallel[label].curves)


@pytest.mark.parametrize(("runs", "trials"), [(3, 2000), (10, 4000), (100, 1000)])
def test_the_interval_of_a_slope_covers_the_truth_95_times_in_100(runs, trials):
    # Uniform play on (0, 1) has the expected regret T / 2, so the true slope is 1.
    horizons = [16, 32, 64]
    tables = {T: ll.adversaries.constant([0, 1], T) for T in horizons}
    games = {(k, T): (ll.Uniform(), tables[T]) for k in range(trials) for T in horizons}
    results = ll.sweep(games, runs)
    slopes = [ll.fit_slope(horizons, [results[k, T] for T in horizons]) for k in range(trials)]
    covered = np.mean([low < 1 < high for low, high in (slope.interval for slope in slopes)])
    assert covered == pytest.approx(0.95, abs=4 * np.sqrt(0.95 * 0.05 / trials))


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (2, 4.303), (9, 2.262), (1e9, 1.960)])
def test_the_interval_is_students(freedom, t):
    assert ll.sweeps.Slope(0, 1, freedom).interval == pytest.approx((-t, t), abs=0.0005)


def test_one_run_gives_a_slope_and_an_unbounded_interval():
    horizons = [10, 100, 1000]
    results = [ll.simulate(ll.Greedy(), [[0, 1]] * T, runs=1) for T in horizons]
    assert str(ll.fit_slope(horizons, results)) == "0.000 [-inf, inf]"

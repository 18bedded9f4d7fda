"""Every NumPy warning is an error here, as in the whole suite."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from fixtures import COMPILED_LEARNERS, LEARNERS, create_advice, fit_to_game

import lecture_lib as ll


def assert_distributions(x, axis):
    assert x.min() >= 0
    assert np.allclose(x.sum(axis=axis), 1, rtol=0, atol=1e-12)


def assert_stays_finite(learner, adversary, runs):
    """Check the end of a game too long to trace, where any earlier NaN or infinity would remain."""
    states = []

    class StateRecorder(ll.Learner):
        full_feedback = learner.full_feedback
        play, update = staticmethod(learner.play), staticmethod(learner.update)

        def start(self, shape):
            states.append(learner.start(shape))
            return states[-1]

    result = ll.simulate(StateRecorder(), adversary, runs)
    assert np.isfinite(result.curves).all()
    assert_distributions(learner.play(states[-1]).probabilities(), axis=0)
    return result


def assert_stays_finite_on_backend(backend, learner, adversary, runs):
    """The compiled state is not visible, so the compiled game must equal the checked one."""
    expected = assert_stays_finite(learner, adversary, runs).curves
    if backend == "numba":
        assert np.array_equal(
            ll.simulate(learner, adversary, runs, backend=backend).curves, expected
        )


def create_corner_learner(learner, arms, horizon):
    """The learner at every corner of its parameters, one for each run, and the number of runs."""
    ranges = {
        "eta": [1e-9, 1, 1e6],
        "gamma": [0, 0.1, 1],
        "beta": [0, 1],
        "alpha": [0, 1e-300, 0.1, 1],
    }
    learner = fit_to_game(learner, arms, horizon + 1)  # assert_stays_finite looks one round ahead
    names = [name for name in learner.per_run if name in ranges]
    grid = list(product(*(ranges[name] for name in names)))
    return replace(learner, **dict(zip(names, zip(*grid, strict=True), strict=True))), len(grid)


NAMES = [name for name in LEARNERS if name != "Exp3 with mixing"]
BACKENDS = ["numpy", pytest.param("numba", marks=pytest.mark.slow)]
NAMES_AND_BACKENDS = [(name, "numpy") for name in NAMES] + [
    pytest.param(name, "numba", marks=pytest.mark.slow)
    for name in NAMES
    if name in COMPILED_LEARNERS
]


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_a_million_rounds(name):
    learner, runs = create_corner_learner(LEARNERS[name], 2, 10**6)
    phases = ll.adversaries.switching([[0, 1], [1, 1], [0.9, 0.1], [0, 0]], 10**6)
    backend = "numba" if name in COMPILED_LEARNERS else "numpy"
    assert_stays_finite_on_backend(backend, learner, phases, runs)


@pytest.mark.parametrize(("name", "backend"), NAMES_AND_BACKENDS)
@pytest.mark.parametrize(("arms", "horizon"), [(2, 1500), (3000, 60)])
@pytest.mark.parametrize("fill", [0, 1, "varied"])
def test_every_round_is_a_distribution(name, backend, arms, horizon, fill):
    learner, runs = create_corner_learner(LEARNERS[name], arms, horizon)
    means = np.linspace(0, 1, arms) if fill == "varied" else np.full(arms, fill)
    adversary = ll.adversaries.Bernoulli(means, horizon)
    result = ll.simulate(learner, adversary, runs, trace=True, backend=backend)
    assert_distributions(result.trace.x, axis=2)
    assert np.isfinite(result.trace.estimates).all()
    assert fill == "varied" or not result.regret.any()


@pytest.mark.parametrize("eta", [1e-9, 1, 1e6])
@pytest.mark.parametrize("gamma", [0, 0.1, 1])
@pytest.mark.parametrize("learner_class", [ll.Exp3, ll.Exp3S])
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_single_run_at_the_corners(backend, learner_class, eta, gamma):
    assert_stays_finite_on_backend(backend, learner_class(eta, gamma), np.ones((3000, 2)), runs=1)


@pytest.mark.parametrize("eta", [1e-9, 1, 1e6])
@pytest.mark.parametrize("name", ["Exp3", "Exp3S", "Exp4"])
def test_exact_at_the_corners(name, eta):
    truth = ll.exact(replace(fit_to_game(LEARNERS[name], 2, 12), eta=eta), np.ones((12, 2)))
    assert truth.cost == pytest.approx(12, abs=1e-12)
    assert math.isfinite(truth.estimated_regret)


def test_a_weight_below_the_smallest_float_recovers_exactly():
    # With γ = 1 every estimate is 2, so a draw at loss 1 moves a log-weight by exactly 2η = 100.
    learner = ll.Exp3(eta=50, gamma=1)
    weights = learner.start((2,))
    for arm in [0] * 20 + [1] * 19:
        learner.update(weights, ll.lotteries.Draw.of(np.full(2, 0.5), arm), 1.0)
        if arm == 0 and weights.logs[0] < -800:
            assert weights.weights[0] == 0
    assert weights.probabilities()[0] == pytest.approx(math.exp(-100), rel=1e-9, abs=0)


@pytest.mark.parametrize("runs", [1, 120])
@pytest.mark.parametrize("backend", BACKENDS)
def test_an_arm_whose_weight_underflowed_recovers(backend, runs):
    losses = ll.adversaries.switching([[1, 0], [0, 1], [0, 1], [0, 1]], 4000)
    trace = ll.simulate(ll.Exp3(eta=2, gamma=0.5), losses, runs, trace=True, backend=backend).trace
    totals = (trace.estimates.cumsum(axis=1) - trace.estimates)[0]
    log_odds = 2 * (totals[:, 0] - totals[:, 1])
    assert log_odds.max() > 800  # exp(-800) is 0 in floating point
    assert trace.x[0, :, 0] == pytest.approx(
        0.25 + 0.5 * np.exp(-np.logaddexp(0, log_odds)), abs=1e-8
    )
    assert trace.x[:, -1, 0] == pytest.approx(0.75)


@pytest.mark.parametrize("runs", [1, 120])
@pytest.mark.parametrize("backend", BACKENDS)
def test_negative_losses_do_not_overflow(backend, runs):
    gains = ll.adversaries.Table(np.tile([-1.0, -5.0], (500, 1)), bounded=False)
    assert_stays_finite_on_backend(backend, ll.Exp3(eta=1000, gamma=0.1), gains, runs)
    assert_stays_finite_on_backend(backend, ll.Exp3S(eta=1000, alpha=0.1), gains, runs)
    assert_stays_finite(ll.Exp4(eta=1000, advice=create_advice(2, 501)), gains, runs)

import numpy as np
import pytest
from fixtures import (
    LEARNERS,
    TABLE_A,
    Grudge,
    PlainExp3,
    agrees_with,
    compute_regret_by_brute_force,
    fit_to_game,
)

import lecture_lib as ll


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("adversary", [TABLE_A, ll.adversaries.Threshold(0.41, 7)])
def test_sampling_agrees_with_enumeration(name, adversary):
    learner = fit_to_game(LEARNERS[name], getattr(adversary, "arms", 3), horizon=7)
    truth = ll.exact(learner, adversary)
    assert agrees_with(ll.simulate(learner, adversary, 20_000), truth.regret, rounding=1e-12)


@pytest.mark.parametrize("learner", [ll.Exp3(0.4, 0.1), PlainExp3(3, 0.4, 0.1)])
def test_an_adversary_with_a_memory_is_replayed_on_each_sequence(learner):
    expected = compute_regret_by_brute_force(lambda: PlainExp3(3, 0.4, 0.1), lambda: Grudge(3, 5))
    assert ll.exact(learner, Grudge(3, 5)).regret == pytest.approx(expected, abs=1e-12)


def test_the_trace_lists_each_sequence_once_with_its_probability():
    trace = ll.exact(ll.Exp3(0.3, 0.1), TABLE_A, trace=True).trace
    assert len({tuple(arms) for arms in trace.arm}) == 3**5
    probabilities = np.take_along_axis(trace.x, trace.arm[..., None], axis=2)
    assert trace.probability == pytest.approx(probabilities.prod(axis=(1, 2)))
    assert trace.probability.sum() == pytest.approx(1, abs=1e-12)


def test_the_estimates_are_unbiased_even_when_a_weight_underflows():
    trace = ll.exact(ll.Exp3(eta=500), TABLE_A, trace=True).trace
    assert trace.expect(trace.estimates) == pytest.approx(np.array(TABLE_A), abs=1e-12)


def test_a_deterministic_learner_has_one_sequence():
    assert ll.exact(ll.Greedy(), TABLE_A, trace=True).trace.arm.tolist() == [[0, 1, 2, 1, 0]]


def test_the_stated_limit_is_reached():
    truth = ll.exact(ll.Uniform(), ll.adversaries.constant([0, 1], 22))
    assert truth.regret == pytest.approx(11, abs=1e-12)

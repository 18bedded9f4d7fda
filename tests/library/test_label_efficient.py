"""Label-efficient prediction: the learner pays 1 to query a round's losses."""

import math
from itertools import product

import numpy as np
import pytest
from fixtures import TABLE_A

import lecture_lib as ll


@pytest.mark.parametrize(("eta", "gamma"), [(0.3, 0.2), (4, 0.9), (1, 1), (1, 0)])
def test_the_cost_matches_enumeration_of_the_query_rounds(eta, gamma):
    expected = 0.0
    for queries in product([False, True], repeat=len(TABLE_A)):
        weights, cost = np.ones(3), 0.0
        probability = math.prod(gamma if is_query else 1 - gamma for is_query in queries)
        for is_query, row in zip(queries, np.array(TABLE_A), strict=True):
            cost += 1 if is_query else weights @ row / weights.sum()
            if is_query and probability:
                weights *= np.exp(-eta * row / gamma)
        expected += probability * cost
    truth = ll.exact(ll.Looker(eta, gamma), np.c_[TABLE_A, np.ones(5)])
    assert truth.cost == pytest.approx(expected, abs=1e-12)


def test_unqueried_losses_do_not_affect_the_distributions():
    losses = np.c_[np.random.default_rng(0).random((200, 3)), np.ones(200)]
    trace = ll.simulate(ll.Looker(0.3, 0.2), losses, runs=1, trace=True).trace
    is_unqueried = trace.arm[0] < 3
    losses[is_unqueried, :3] = 1 - losses[is_unqueried, :3]
    second_trace = ll.simulate(ll.Looker(0.3, 0.2), losses, runs=1, trace=True).trace
    assert 0 < is_unqueried.sum() < 200
    assert np.array_equal(second_trace.x, trace.x)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("log_horizon", "reference"), [(10, 148), (12, 385), (14, 982), (16, 2489)]
)
def test_reference_values_on_constant_losses(log_horizon, reference):
    losses = ll.adversaries.constant([0.25, 0.75, 1], 2**log_horizon)
    result = ll.simulate(ll.Looker.tuned(2, 2**log_horizon), losses, runs=200)
    # The reference is rounded, and is assigned the simulation's standard error.
    assert abs(result.expected_regret - reference) <= 4 * 2**0.5 * result.standard_error + 0.5
    assert result.expected_regret < ll.Looker.bound(2, 2**log_horizon)


def test_a_short_horizon_gives_a_query_rate_of_one():
    assert ll.Looker.tuned(arms=100, horizon=4) == ll.Looker(eta=1, gamma=1)


@pytest.mark.parametrize("run_game", [ll.simulate, ll.exact, lambda *game: ll.sweep({0: game})])
def test_a_table_without_a_query_column_is_rejected(run_game):
    with pytest.raises(ValueError, match="has 3 columns, but this Looker is tuned for 3 arms"):
        run_game(ll.Looker.tuned(arms=3, horizon=5), TABLE_A)

import numpy as np
import pytest
from fixtures import LEARNERS

import lecture_lib as ll
from lecture_lib.adversaries import Bernoulli

TWO_PHASES = ll.adversaries.switching([[0.1, 0.9], [0.1, 0.9], [0.8, 0.3]], 99)


@pytest.mark.parametrize("name", ["FollowTheLeader", "Greedy", "UCB"])
def test_defeat_makes_a_deterministic_learner_pay_every_round(name):
    result = ll.simulate(LEARNERS[name], ll.adversaries.defeat(LEARNERS[name], 4, 100), runs=2)
    assert result.cost.tolist() == [100, 100]
    assert result.regret.min() >= 75


def test_switching_by_period():
    table = ll.adversaries.switching([[0, 1], [1, 0]], horizon=7, period=2)
    assert table[:, 0].tolist() == [0, 0, 1, 1, 0, 0, 1]


def test_means_by_round_change_over_time_and_determine_the_best_arm():
    result = ll.simulate(ll.Uniform(), Bernoulli(means_by_round=TWO_PHASES), runs=99, trace=True)
    for phase in (slice(66), slice(66, None)):
        samples = result.trace.losses[:, phase].reshape(-1, 2)
        assert (
            abs(samples.mean(axis=0) - TWO_PHASES[phase][0]) < 4 * ll.standard_error(samples)
        ).all()
    expected = (66 * 0.8 - 33 * 0.5) / 2
    assert abs(result.pseudo_regret - expected) < 4 * result.pseudo_standard_error


def test_a_sweep_keeps_means_by_round_apart():
    tables = {"early": [[1, 0], [0, 0]], "late": [[0, 0], [1, 1]]}
    games = {key: (ll.Uniform(), Bernoulli(means_by_round=rows)) for key, rows in tables.items()}
    totals = [result.totals.tolist() for result in ll.sweep(games, runs=2).values()]
    assert totals == [[[1, 0]] * 2, [[1, 1]] * 2]


@pytest.mark.parametrize(
    "means", [TWO_PHASES, [[0, 1], [1, 0]] * 50, np.random.default_rng(0).random((100, 5))]
)
def test_rows_that_could_be_rounds_or_runs_are_refused(means):
    with pytest.raises(ValueError, match="a row could be a round or a run"):
        Bernoulli(means, horizon=len(means))


def test_the_lower_bounds_games_are_read_by_run():
    means = np.tile(1 - np.eye(5), (2, 1))
    assert (
        ll.simulate(ll.Uniform(), Bernoulli(means, 10), 10).totals.tolist() == (10 * means).tolist()
    )

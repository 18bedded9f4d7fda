import pickle
import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from fixtures import LEARNERS, TABLE_A, Grudge, PlainExp3

import lecture_lib as ll

BERNOULLI = ll.adversaries.Bernoulli([0.3, 0.5, 0.6], 150)
BINARY_TABLE = BERNOULLI.table(seed=0)


@pytest.mark.parametrize("runs", [1, 3, 120])
@pytest.mark.parametrize("name", LEARNERS)
def test_the_stepper_replays_a_trace(name, runs):
    trace = ll.simulate(LEARNERS[name], BERNOULLI, runs, trace=True).trace
    stepper = ll.Stepper(LEARNERS[name], 3)
    replay = [stepper.step(*row) for row in zip(trace.arm[-1], trace.losses[-1], strict=True)]
    assert np.allclose([step.x for step in replay], trace.x[-1], rtol=1e-7, atol=1e-12)
    assert np.allclose([step.estimate for step in replay], trace.estimates[-1])


@pytest.mark.parametrize("runs", [1, 3, 120])
@pytest.mark.parametrize("adversary", [BINARY_TABLE, BERNOULLI, Grudge(3, 150)])
def test_a_result_agrees_with_its_trace(adversary, runs):
    result = ll.simulate(ll.Exp3(0.1, 0.1), adversary, runs, trace=True)
    cost, totals = result.trace.paid.cumsum(axis=1), result.trace.losses.cumsum(axis=1)
    assert result.rounds[-1] == 150
    assert np.allclose(result.curves, (cost - totals.min(axis=2))[:, result.rounds - 1])
    assert result.regret.shape == (runs,)
    assert np.allclose(result.totals, totals[:, -1])
    assert np.array_equal(ll.simulate(ll.Exp3(0.1, 0.1), adversary, runs).regret, result.regret)


@pytest.mark.parametrize("runs", [1, 120])
def test_a_plain_learner_makes_the_same_draws_and_is_left_unchanged(runs):
    learner = PlainExp3(3, 0.05)
    assert np.array_equal(
        ll.simulate(learner, BERNOULLI, runs).regret,
        ll.simulate(ll.Exp3(0.05), BERNOULLI, runs).regret,
    )
    assert learner.w == [1, 1, 1]


def test_the_estimate_divides_by_q_and_every_arm_gets_its_minimum_probability():
    trace = ll.simulate(ll.Exp3(0.7, 0.3, 2), BINARY_TABLE, runs=2, trace=True).trace
    reference = PlainExp3(3, 0.7, 0.3, 2)
    for x, arm, loss in zip(trace.x[0], trace.arm[0], trace.paid[0], strict=True):
        assert x == pytest.approx(reference.distribution(), rel=1e-10)
        reference.update(arm, loss)
    assert trace.x.min() == pytest.approx(0.1)


def test_a_plain_learner_sees_only_its_own_loss_and_an_adversary_only_the_distribution():
    calls = []

    class Learner:
        def distribution(self):
            return [0, 1]

        def update(self, *arguments):
            calls.append(arguments)

    class Adversary:
        arms, horizon = 2, 1

        def losses(self, t, x):
            calls.append((t, x.tolist()))
            x[:] = [1, 0]  # tampering must not reach the draw
            return [0.25, 0.75]

    ll.simulate(Learner(), Adversary(), runs=1)
    assert calls[-2:] == [(0, [0, 1]), (1, 0.75)]  # the probes come first


def test_a_plain_learner_may_ask_for_full_feedback():
    class Leader:
        full_feedback, totals = True, 0

        def distribution(self):
            return np.eye(3)[np.argmin(self.totals)]

        def update(self, arm, losses):
            self.totals = self.totals + losses

    for adversary in (BINARY_TABLE, BERNOULLI):
        expected = ll.simulate(ll.FollowTheLeader(), adversary, runs=4).regret
        assert np.array_equal(ll.simulate(Leader(), adversary, runs=4).regret, expected)


def test_negative_regret_stays_negative():
    losses = ll.adversaries.switching([[0, 1], [1, 0]], 1000)
    result = ll.simulate(ll.Exp3(0.1), losses, runs=200)
    assert result.regret.min() < 0
    assert np.allclose(result.regret, result.cost - 500)


def test_identical_arms_have_expected_regret_but_no_pseudo_regret():
    result = ll.simulate(ll.Exp3(0.05), ll.adversaries.Bernoulli([0.5] * 3, 400), runs=4000)
    assert result.expected_regret > 4 * result.standard_error
    assert (
        abs(result.pseudo_regret) < 4 * result.pseudo_standard_error < result.expected_regret / 10
    )


def test_each_run_is_compared_with_its_own_best_arm():
    adversary = ll.adversaries.Bernoulli([[0, 1], [1, 0]], 10)
    result = ll.simulate(ll.Greedy(), adversary, runs=2)
    assert result.pseudo_regrets.tolist() == [1, 1]
    games = {m: (ll.Greedy(), ll.adversaries.Bernoulli(m, 10)) for m in [(0, 1), (1, 0)]}
    assert [each.pseudo_regret for each in ll.sweep(games).values()] == [1, 1]


def copy_read_only(table):
    table = table.copy()
    table.flags.writeable = False
    return table


@pytest.mark.parametrize(
    "table",
    [
        BINARY_TABLE.tolist(),
        tuple(map(tuple, BINARY_TABLE)),
        *(BINARY_TABLE.astype(dtype) for dtype in (int, np.uint8, bool, np.float32, object)),
        np.asfortranarray(BINARY_TABLE),
        np.ma.masked_array(BINARY_TABLE),
        copy_read_only(BINARY_TABLE),
        pd.DataFrame(BINARY_TABLE, index=pd.date_range("2020-01-01", periods=150)),
        pd.DataFrame(BINARY_TABLE).astype({0: bool, 1: "Int64", 2: "Float32"}),
        pd.DataFrame(BINARY_TABLE, columns=["losses", "horizon", "arms"]),
    ],
)
def test_every_kind_of_table_gives_the_same_result_and_is_not_modified(table):
    before = np.array(table, dtype=float)
    for learner in (ll.Exp3(0.1), ll.MWU(0.1)):
        assert np.array_equal(
            ll.simulate(learner, table).regret, ll.simulate(learner, BINARY_TABLE).regret
        )
    assert np.array_equal(np.array(table, dtype=float), before)


def test_columns_name_the_arms():
    frame = pd.DataFrame(TABLE_A, columns=["a", "b", "c"])
    assert ll.simulate(ll.Uniform(), frame).names == ["a", "b", "c"]


def test_the_seed_alone_decides_and_no_global_state_changes():
    def serialise_state():
        return pickle.dumps((random.getstate(), np.random.get_state(), LEARNERS))  # noqa: NPY002

    before = serialise_state()
    first, repeated, other = (
        ll.simulate(LEARNERS["Exp3"], BERNOULLI, seed=s).regret for s in (1, 1, 2)
    )
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other)
    assert serialise_state() == before


def test_learners_under_one_seed_face_the_same_random_losses():
    greedy, uniform = (ll.simulate(each, BERNOULLI) for each in (ll.Greedy(), ll.Uniform()))
    assert np.array_equal(greedy.totals, uniform.totals)


def test_a_batch_holds_different_parameters():
    etas, gammas = [0.01, 0.3, 2.0], [0.0, 0.2, 1.0]
    batched = ll.simulate(ll.Exp3(etas, gammas), BINARY_TABLE, runs=3).regret
    for run, learner in enumerate(map(ll.Exp3, etas, gammas)):
        assert batched[run] == ll.simulate(learner, BINARY_TABLE, runs=3).regret[run]


def test_memory_does_not_grow_with_runs_times_rounds():
    tracemalloc.start()
    ll.simulate(ll.Exp3(0.01), ll.adversaries.Bernoulli([0.5] * 10, 5000), runs=1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 5000  # one byte for each round played

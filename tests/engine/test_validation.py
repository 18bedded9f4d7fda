import re

import numpy as np
import pandas as pd
import pytest
from fixtures import TABLE_A, BatchExp3, Grudge, PlainExp3

import lecture_lib as ll

EXP3 = ll.Exp3(0.1)


def expect_error(message):
    return pytest.raises((TypeError, ValueError), match=re.escape(message))


def create_exp4(expert_count):
    return ll.Exp4(0.1, np.broadcast_to([0.5, 0.5], (22, expert_count, 2)))


def create_frame(column):
    return pd.DataFrame({"naive": [0.1, 0.2], "ewma": column})


@pytest.mark.parametrize("play", [ll.simulate, ll.exact])
@pytest.mark.parametrize(
    ("losses", "message"),
    [
        (
            create_frame([0.5, 1.7]),
            "losses[1, 'ewma'] is 1.7, but losses must lie in [0, 1]. Rescale",
        ),
        ([[0, 0], [-0.1, 0]], "losses[1, 0] is -0.1"),
        (create_frame([np.nan, 0]), "losses[0, 'ewma'] is nan, but every loss must be finite"),
        ([[0, np.inf]], "losses[0, 1] is inf"),
        (np.ma.masked_equal([[0, 0.5]], 0.5), "losses[0, 1] is nan"),
        (create_frame(pd.array([0.5, None], dtype="Float64")), "losses[1, 'ewma'] is <NA>"),
        ([[0, None]], "losses[0, 1] is None"),
        (create_frame(pd.to_datetime(["2020-01-01"] * 2)), "losses[0, 'ewma'] is 2020-01-01"),
        (np.zeros((1, 2), "timedelta64[ns]"), "a loss must be a number"),
        (create_frame(["0,5", "0,7"]), "losses[0, 'ewma'] is '0,5', but a loss must be a number"),
        ([[0.5, "0.5"]], "losses[0, 1] is '0.5'"),
        ([[0.5, 1j]], "a loss must be a number"),
        ([[0, 1], [0, 1], [0]], "ragged: row 2 has 1 entries and row 0 has 2"),
        ([], "empty"),
        (create_frame([0, 0]).iloc[:0], "empty"),
        ([0.1, 0.2], "two-dimensional"),
        (pd.Series([0.1, 0.2]), "two-dimensional"),
        (np.zeros((2, 2, 2)), "two-dimensional"),
        ([[0.1], [0.2]], "at least two arms"),
        ("losses.csv", "pandas DataFrame"),
        ({"a": [0], "b": [1]}, "pandas DataFrame"),
        (Grudge, "Pass an instance: Grudge(...)"),
        (Grudge(1, 5), "arms is 1, but it must be at least 2"),
    ],
)
def test_invalid_losses_are_refused(play, losses, message):
    with expect_error(message):
        play(EXP3, losses)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ll.Exp3(np.log(0.9)), "the sign must be -ln(1 - gamma)"),
        (lambda: ll.Exp3(0), "eta is 0, but it must be positive"),
        (lambda: ll.MWU(np.nan), "eta is nan"),
        (lambda: ll.Exp3([0.1, np.inf]), "eta is inf"),
        (lambda: ll.Exp3("0.1"), "must be a number"),
        (lambda: ll.Exp3(0.1, 1.5), "gamma is 1.5, but it must lie in [0, 1]"),
        (lambda: ll.Exp3(0.1, -0.1), "gamma is -0.1"),
        (lambda: ll.Exp3(0.1, 0, 0), "rho is 0"),
        (lambda: ll.Exp3(1e99, 0, 1e-99), "eta / rho"),
        (lambda: ll.Exp3.mixed(10, 23), "at least 24 rounds"),
        (lambda: ll.Exp3.black_box(10, 23), "at least 24 rounds"),
        (lambda: ll.Exp3.unmixed(1, 100), "arms is 1"),
        (lambda: ll.Exp3.unmixed(2, 10.5), "whole number"),
        (lambda: ll.bounds.unmixed(1, 100), "at least 2"),
        (lambda: ll.simulate(EXP3, TABLE_A, runs=0), "runs is 0"),
        (lambda: ll.simulate(EXP3, TABLE_A, runs=10**9), "past the limit"),
        (lambda: ll.simulate(EXP3, TABLE_A, seed=None), "seed is None"),
        (lambda: ll.simulate(ll.Exp3([0.1, 0.2]), TABLE_A), "2 values, but runs is 100"),
        (
            lambda: ll.simulate(EXP3, ll.adversaries.Bernoulli(TABLE_A, 9)),
            "5 rows, but runs is 100",
        ),
        (lambda: ll.adversaries.Bernoulli([0, 1], 2, means_by_round=TABLE_A), "exactly one of"),
        (
            lambda: ll.adversaries.Bernoulli(means_by_round=TABLE_A, horizon=9),
            "5 rows, but horizon",
        ),
        (lambda: ll.adversaries.Bernoulli(means_by_round=[0, 1]), "two-dimensional"),
        (lambda: ll.adversaries.Bernoulli([0, 1]), "horizon is None"),
        (lambda: ll.simulate(EXP3, TABLE_A, backend="jax"), "backend is 'jax'"),
        (lambda: ll.sweep({}, backend=None), "backend is None"),
        (
            lambda: ll.exact(create_exp4(4096), np.zeros((22, 2))),
            "4,096 weights for each, the limit",
        ),
        (lambda: ll.simulate(create_exp4(10**5), [[0, 1]], 10**4), "limit of 999 for a learner"),
        (lambda: ll.sweep({0: (create_exp4(10**5), [[0, 1]])}, 10**4), "keeps 100,000 weights"),
        (lambda: ll.simulate(ll.Looker(0.1, 0.1), [[0.75, 0.75, 0.25]]), "give Looker arms=2"),
        (lambda: ll.exact(ll.Looker(0.1, 0.1), TABLE_A), "does not seem to be the look"),
        (lambda: ll.simulate(ll.Exp3, TABLE_A), "Pass an instance"),
        (lambda: ll.simulate(TABLE_A, EXP3), "has no distribution or update"),
        (lambda: ll.simulate(EXP3, Grudge(2, 10**9), trace=True), "limit of 20,000,000"),
        (lambda: ll.exact(EXP3, np.zeros((23, 2))), "the limit of exact is 22 rounds"),
        (lambda: ll.exact(EXP3, np.zeros((10**6, 3))), "the limit of exact is 13 rounds"),
        (lambda: ll.exact(EXP3, Grudge(2, 17)), "the limit of exact is 16 rounds"),
        (lambda: ll.exact(EXP3, np.zeros((20, 2)), trace=True), "limit of 20,000,000"),
        (lambda: ll.exact(EXP3, ll.adversaries.Bernoulli([0, 1], 2)), "table(seed)"),
        (lambda: ll.adversaries.defeat(EXP3, 2, 5), "not deterministic"),
        (lambda: ll.adversaries.Bernoulli([0.5, 1.2], 5), "1.2"),
        (lambda: ll.adversaries.Threshold(2, 5), "level is 2"),
        (lambda: ll.Stepper(EXP3, 2).step(2, 0.5), "arms count from 0"),
        (lambda: ll.Stepper(EXP3, 2).step(0, 1.5), "loss is 1.5"),
        (lambda: ll.Stepper(ll.MWU(1), 2).step(0, 0.5), "one for each of 2 arms"),
        (lambda: ll.Stepper(ll.Greedy(), 2).step(1, 0.5), "probability 0"),
        (lambda: ll.estimate([0.5, 0.6], 0, 1), "sum to 1"),
        (lambda: ll.estimate([0.5, 0.5], 0, np.nan), "finite"),
        (lambda: ll.ledgers.theorem_6(ll.Greedy(), TABLE_A), "attribute eta"),
        (lambda: ll.ledgers.theorem_9(1, [[-1000, 0]]), "floating point"),
        (lambda: ll.fit_slope([10], [ll.simulate(EXP3, TABLE_A)]), "two different sizes"),
        (lambda: ll.sweep({"a": EXP3}), "a pair (learner, adversary)"),
    ],
)
def test_invalid_arguments_are_refused(call, message):
    with expect_error(message):
        call()


@pytest.mark.parametrize("tuning", [ll.Exp3.mixed, ll.Exp3.black_box])
def test_the_shortest_horizon_that_the_error_names_works(tuning):
    assert 0.9 < tuning(10, 24).gamma < 1


INVALID_VECTORS = [
    [1, 1, 1.5],
    [-0.5, 0.5, 1],
    [np.nan, 0, 1],
    [0.5, 0.5],
    None,
    1,
    "abc",
    [1, [0], 0],
]


@pytest.mark.parametrize("play", [ll.simulate, ll.exact])
@pytest.mark.parametrize("vector", [*INVALID_VECTORS, [0.3, 0.3, 0.3]])
def test_a_plain_learner_must_return_a_distribution(play, vector):
    class Custom(PlainExp3):
        rounds = 0

        def distribution(self):
            return vector if self.rounds == 2 else super().distribution()

        def update(self, arm, loss):
            self.rounds += 1

    with expect_error(f"In round 3 (t = 2), Custom.distribution() returned {vector!r}"):
        play(Custom(3, 0.1), TABLE_A)


@pytest.mark.parametrize("play", [ll.simulate, ll.exact])
@pytest.mark.parametrize("vector", INVALID_VECTORS)
def test_a_plain_adversary_must_return_losses_in_range(play, vector):
    class Custom(Grudge):
        def losses(self, t, x):
            return vector if t == 2 else super().losses(t, x)

    with expect_error(f"In round 3 (t = 2), Custom.losses(t, x) returned {vector!r}"):
        play(EXP3, Custom(3, 5))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("is_batched", [False, True])
def test_overflow_and_underflow_are_named(sign, is_batched):
    def compute_unstable_softmax(totals):
        weights = np.exp(sign * 1000 * totals)
        return weights / weights.sum(axis=0)

    class Plain:
        totals = np.zeros(2)

        def distribution(self):
            return compute_unstable_softmax(self.totals)

        def update(self, arm, loss):
            self.totals = self.totals + loss

    class Batched(BatchExp3):
        play = staticmethod(compute_unstable_softmax)

    with pytest.raises(
        ValueError, match=r"overflows.*underflow.*subtract the least total"
    ) as error:
        ll.simulate(Batched(1) if is_batched else Plain(), np.ones((5, 2)))
    assert "Divide the weights" not in str(error.value)

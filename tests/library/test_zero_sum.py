"""Two learners in a zero-sum game."""

import math

import numpy as np
import pytest
from fixtures import PlainExp3

import lecture_lib as ll
from lecture_lib.zero_sum import duality_gap, play

GAME = [[1, 0], [0.25, 0.5]]  # its unique equilibrium is (0.2, 0.8) against (0.4, 0.6)
RECTANGULAR_GAME = np.random.default_rng(0).random((3, 4))
UNIFORM = ll.Uniform()


def test_a_game_by_hand():
    # Both try arm 0, then arm 1. The row player has then paid (1, 0.5), and stays on row 1. The
    # column player has paid (0, 0.5) and returns to column 0, where 0.75 a round brings its mean
    # to 0.375, 0.5 (a tie, which column 0 wins) and 0.5625. So it ends with column 1.
    row, column = play(ll.Greedy(), ll.Greedy(), GAME, horizon=6, runs=1, trace=True)
    assert row.trace.arm.tolist() == [[0, 1, 1, 1, 1, 1]]
    assert column.trace.arm.tolist() == [[0, 1, 0, 0, 0, 1]]
    assert row.trace.paid.tolist() == [[1, 0.5, 0.25, 0.25, 0.25, 0.5]]
    assert column.trace.paid.tolist() == [[0, 0.5, 0.75, 0.75, 0.75, 0.5]]
    assert row.average[0] == pytest.approx([1 / 6, 5 / 6])
    assert column.average[0] == pytest.approx([4 / 6, 2 / 6])
    assert (row.regret[0], column.regret[0]) == (2.75 - 2, 3.25 - 3.5)


def test_the_duality_gap_by_hand():
    assert duality_gap(GAME, [0.2, 0.8], [0.4, 0.6]) == pytest.approx(0)
    assert duality_gap(GAME, [[1, 0], [0.5, 0.5]], [0.5, 0.5]).tolist() == [0.625, 0.25]


@pytest.mark.parametrize("runs", [1, 3])
def test_each_player_observes_only_its_own_arm_and_loss(runs):
    row, column = play(
        ll.Exp3(0.1), ll.Exp3(0.2), RECTANGULAR_GAME, horizon=50, runs=runs, trace=True
    )
    for run in range(runs):
        first, second = PlainExp3(3, 0.1), PlainExp3(4, 0.2)
        for t, (i, j) in enumerate(zip(row.trace.arm[run], column.trace.arm[run], strict=True)):
            np.testing.assert_allclose(row.trace.x[run, t], first.distribution(), rtol=1e-9)
            np.testing.assert_allclose(column.trace.x[run, t], second.distribution(), rtol=1e-9)
            first.update(i, RECTANGULAR_GAME[i, j])
            second.update(j, 1 - RECTANGULAR_GAME[i, j])


def test_plain_classes_match_the_library_and_are_not_modified():
    first = PlainExp3(3, 0.1)
    plain = play(first, PlainExp3(4, 0.2), RECTANGULAR_GAME, horizon=50, runs=4)
    library = play(ll.Exp3(0.1), ll.Exp3(0.2), RECTANGULAR_GAME, horizon=50, runs=4)
    for actual, expected in zip(plain, library, strict=True):
        np.testing.assert_array_equal(actual.average, expected.average)
    assert first.w == [1, 1, 1]


@pytest.mark.parametrize(
    "learner",
    [ll.Exp3(0.1, 0.2), ll.Exp3IX(0.1, 0.05), ll.Exp3P(0.1, 0.2, 0.1), ll.MWU(0.1), ll.Greedy()],
    ids=repr,
)
def test_the_duality_gap_is_the_sum_of_the_average_regrets(learner):
    row, column = play(learner, learner, RECTANGULAR_GAME, horizon=80, runs=20)
    gap = duality_gap(RECTANGULAR_GAME, row.average, column.average)
    np.testing.assert_allclose(gap, (row.regret + column.regret) / 80, atol=1e-12)


def test_the_two_draws_are_independent():
    row, column = play(UNIFORM, UNIFORM, GAME, horizon=10, runs=1000, trace=True)
    is_same_arm = (row.trace.arm == column.trace.arm).ravel()
    assert abs(is_same_arm.mean() - 0.5) < 4 * ll.standard_error(is_same_arm)


def test_the_average_play_of_exp3_ix_satisfies_its_bound():
    horizon, learner = 20_000, ll.Exp3IX.tuned(2, 20_000)
    row, column = play(learner, learner, GAME, horizon)
    gap = duality_gap(GAME, row.average, column.average)
    bound = 2 * learner.bound(2, horizon, 1 / math.e) / horizon
    assert gap.mean() + 4 * ll.standard_error(gap) < bound < duality_gap(GAME, [0.5] * 2, [0.5] * 2)


def test_the_result_depends_on_the_seed_and_not_on_tracing():
    def compute_regrets(**options):
        return play(ll.Exp3(0.1), UNIFORM, RECTANGULAR_GAME, 30, **options)[0].regret.tolist()

    assert compute_regrets(seed=1) == compute_regrets(seed=1, trace=True) != compute_regrets(seed=2)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"losses": [[1, -1], [-1, 1]]}, ValueError, r"losses\[0, 1\] is -1.*\[0, 1\]"),
        ({"losses": [[0, 1]]}, ValueError, "number of rows in losses is 1"),
        ({"losses": [[0], [1]]}, ValueError, "one column"),
        ({"horizon": 0}, ValueError, "horizon is 0"),
        ({"runs": 2.5}, TypeError, r"runs is 2\.5"),
        ({"runs": 10**9}, ValueError, "past the limit"),
        ({"seed": -1}, ValueError, "seed is -1"),
        ({"horizon": 10**9, "trace": True}, ValueError, "past the limit"),
        ({"row": ll.Exp3}, TypeError, "Pass an instance"),
        ({"column": ll.Exp3([0.1, 0.2])}, ValueError, "eta holds 2 values"),
        ({"column": PlainExp3(3, 0.1)}, ValueError, "must return 2 numbers"),
    ],
)
def test_an_invalid_game_is_rejected(change, error, message):
    with pytest.raises(error, match=message):
        play(**{"row": UNIFORM, "column": UNIFORM, "losses": GAME, "horizon": 5, **change})


@pytest.mark.parametrize("y", [[1], [2, 3], [1.5, -0.5], [math.nan, 1], 1])
def test_the_duality_gap_requires_distributions(y):
    with pytest.raises(ValueError, match="y must be a distribution: 2 numbers"):
        duality_gap(GAME, [0.5, 0.5], y)

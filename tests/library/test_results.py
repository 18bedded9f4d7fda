import pickle

import numpy as np
import pandas as pd
import pytest
from fixtures import TABLE_A

import lecture_lib as ll


class FairLosses(ll.adversaries.Bernoulli):
    """The library does not know a subclass's means, so the runs must choose the best arm."""

    def generate_losses(self, *arguments):
        return super().generate_losses(*arguments)


@pytest.mark.parametrize("adversary_class", [ll.adversaries.Bernoulli, FairLosses])
@pytest.mark.parametrize(("arms", "runs"), [(2, 5), (10, 20)])
def test_pseudo_regret_on_tied_arms_is_unbiased_and_has_its_stated_error(
    adversary_class, arms, runs
):
    adversary, trials = adversary_class([0.5] * arms, 20), 1000
    results = ll.sweep(dict.fromkeys(range(trials), (ll.Uniform(), adversary)), runs).values()
    estimates = np.array([result.pseudo_regret for result in results])
    assert abs(estimates.mean()) < 4 * ll.standard_error(estimates)
    excess = estimates**2 - [result.pseudo_standard_error**2 for result in results]
    assert abs(excess.mean()) < 4 * ll.standard_error(excess)


def test_a_subclass_of_bernoulli_with_other_losses_is_not_judged_by_the_means():
    class Rewards(ll.adversaries.Bernoulli):
        def generate_losses(self, *arguments):
            return 1 - super().generate_losses(*arguments)

    assert ll.simulate(ll.Greedy(), Rewards([0, 1], 10)).pseudo_regret == 1


@pytest.mark.parametrize("runs", [1, 2, 3, 100])
def test_on_a_table_pseudo_regret_is_regret(runs):
    result = ll.simulate(ll.Exp3(0.3), TABLE_A, runs)
    assert np.array_equal(result.pseudo_regrets, result.regret)


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame, np.ma.masked_array])
def test_a_result_keeps_its_own_copy_of_the_table(convert):
    table = convert(ll.adversaries.switching([[0, 1], [1, 0]], 200))
    result = ll.simulate(ll.Exp3(0.1), table)
    expected = result.against(switches=1).regret
    getattr(table, "iloc", table)[::2] = 0.5
    assert np.array_equal(result.against(switches=1).regret, expected)
    assert not result.table.flags.writeable


@pytest.mark.parametrize(
    "create_game",
    [
        lambda rows: (ll.Exp4.tuned(rows[:, None].repeat(2, axis=1)), TABLE_A),
        lambda rows: (ll.Exp4(0.3, rows[:, None]), TABLE_A),
        lambda rows: (ll.Exp4(0.3, np.broadcast_to(rows, (5, 5, 3))), TABLE_A),
        lambda rows: (ll.Exp3(rows[:, 0]), TABLE_A),
        lambda rows: (ll.Exp3(0.3), ll.adversaries.Table(rows)),
        lambda rows: (ll.Exp3(0.3), ll.adversaries.constant(rows[0], 5)),
        lambda rows: (ll.Exp3(0.3), ll.adversaries.Watcher(rows)),
        lambda rows: (ll.Exp3(0.3), ll.adversaries.Bernoulli(rows[0], 5)),
        lambda rows: (ll.Exp3(0.3), ll.adversaries.Bernoulli(means_by_round=rows)),
        lambda rows: (ll.Exp3(0.3), ll.adversaries.Bernoulli(means_by_run=rows, horizon=9)),
    ],
)
def test_players_keep_their_own_copies_of_their_arguments(create_game):
    rows = np.tile([0.75, 0.125, 0.125], (5, 1))
    game = create_game(rows)
    expected = ll.simulate(*game, runs=5).curves
    rows[:] = [0.001, 0, 0.999]
    assert np.array_equal(ll.simulate(*game, runs=5).curves, expected)


def test_the_dataframe_has_a_row_for_each_run():
    losses = pd.DataFrame(TABLE_A, columns=["cost", "b", "c"])
    result = ll.simulate(ll.Exp3(0.3), losses, runs=7).against(switches=1)
    frame = result.to_dataframe()
    assert frame.index.name == "run"
    assert frame["regret"].tolist() == result.regret.tolist()
    assert frame["pseudo_regret"].tolist() == result.pseudo_regrets.tolist()
    assert frame["cost"].tolist() == result.cost.tolist()
    assert frame["total of b"].tolist() == pytest.approx([3.4] * 7)


def test_a_pickled_result_is_complete():
    result = ll.simulate(ll.Exp3(0.3), TABLE_A, trace=True)
    loaded = pickle.loads(pickle.dumps(result))
    assert loaded.to_dataframe().equals(result.to_dataframe())
    assert np.array_equal(loaded.trace.estimates, result.trace.estimates)
    assert np.array_equal(loaded.against(switches=2).curves, result.against(switches=2).curves)

"""Runs that share state are refused, and classes whose runs are independent are not."""

# ruff: noqa: NPY002 - students use the global generator

import enum
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from fixtures import (
    LEARNERS,
    TABLE_A,
    BatchExp3,
    PlainExp3,
    Thompson,
    agrees_with,
    fit_to_game,
)

import lecture_lib as ll

LOSSES = ll.adversaries.constant([0.25, 0.75], 300)
ENTRY_POINTS = {
    "simulate": lambda learner: ll.simulate(learner, LOSSES),
    "one run": lambda learner: ll.simulate(learner, LOSSES, runs=1),
    "exact": lambda learner: ll.exact(learner, LOSSES[:5]),
    "sweep": lambda learner: ll.sweep({0: (learner, LOSSES)}),
    "defeat": lambda learner: ll.adversaries.defeat(learner, 2, 5),
    "zero-sum": lambda learner: ll.zero_sum.play(learner, ll.UCB(), np.eye(2), 5),
}


def compute_softmax(totals):
    weights = np.exp(-0.05 * (totals - totals.min(axis=0)))
    return weights / weights.sum(axis=0)


def create_learner_class(get_totals):
    class Exp3OnTotals:
        totals = np.zeros(2)

        def distribution(self):
            return compute_softmax(np.array([get_totals(self)[arm] for arm in range(2)]))

        def update(self, arm, loss):
            get_totals(self)[arm] += loss / self.distribution()[arm]

    return Exp3OnTotals


@pytest.mark.parametrize("play", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
@pytest.mark.parametrize("location", ["class", "dict", "list", "object"])
def test_shared_totals_are_refused_on_every_attempt(play, location):
    outside = {"dict": {0: 0, 1: 0}, "list": [0, 0], "object": PlainExp3(2, 1).w}
    learner_class = create_learner_class(lambda self: outside.get(location, self.totals))
    learner_class.__module__ = "random"  # the name of its module is no excuse
    for _ in range(3):
        with pytest.raises(ValueError, match=r"Exp3OnTotals played differently twice.*on self"):
            play(learner_class())


def test_shared_totals_that_the_factory_resets_are_refused():
    class ResetsClassAttribute(create_learner_class(lambda self: self.totals)):
        def __init__(self):
            self.totals[:] = 0

    with pytest.raises(ValueError, match=r"beside other runs than alone.*on self"):
        ll.simulate(ResetsClassAttribute, LOSSES)


def test_a_shared_temporary_variable_is_refused():
    class SharesLastDistribution(PlainExp3):
        def distribution(self):
            SharesLastDistribution.x = super().distribution()
            return self.x

        def update(self, arm, loss):
            self.w[arm] *= np.exp(-self.eta * loss / self.x[arm])

    with pytest.raises(ValueError, match="beside other runs than alone"):
        ll.simulate(SharesLastDistribution(2, 0.05), LOSSES)


def test_shared_state_that_shows_only_late_is_refused_on_every_attempt():
    class ExploreThenCommit:
        totals, t = np.zeros(2), 0

        def distribution(self):
            return np.eye(2)[self.t % 2 if self.t < 200 else self.totals.argmin()]

        def update(self, arm, loss):
            self.totals[arm] += loss * (self.t < 200)
            self.t += 1

    for _ in range(3):
        with pytest.raises(ValueError, match=r"ExploreThenCommit .*on self"):
            ll.simulate(ExploreThenCommit(), LOSSES)


@pytest.mark.parametrize("rng", [np.random, np.random.default_rng()])
def test_a_random_learner_with_shared_counts_is_refused(rng):
    class SharedThompson(Thompson):
        counts = np.ones((2, 2))

        def __init__(self):
            self.rng = rng

    with pytest.raises(ValueError, match=r"SharedThompson .*on self"):
        ll.simulate(SharedThompson(), LOSSES)


@pytest.mark.parametrize("play", [ll.simulate, ll.exact])
def test_an_adversary_with_shared_state_is_refused(play):
    class SharedMemory:
        arms, horizon, totals = 2, 10, np.zeros(2)

        def losses(self, t, x):
            self.totals += x
            return self.totals / self.totals.sum()

    with pytest.raises(ValueError, match="SharedMemory played differently twice"):
        play(ll.Exp3(0.1), SharedMemory())


def add_to_rows(totals, draw, values):
    totals[draw.arm] += values


def add_to_first_runs_arm(totals, draw, values):
    totals[draw.arm[0]] += values


def add_mean_over_runs(totals, draw, values):
    totals += draw.only(values.mean())


def add_to_drawn_arms(totals, draw, values):
    totals[draw.arm, np.arange(totals.shape[1])] += values


def create_batch_learner(rule, add_values):
    """Each rule keeps every arm's total loss and number of pulls."""

    class BatchLearner(ll.Learner):
        def start(self, shape):
            return SimpleNamespace(losses=np.zeros(shape), pulls=np.zeros(shape), t=0)

        def play(self, state):
            if rule == "softmax":
                return compute_softmax(state.losses)
            if rule == "Thompson":
                scores = np.random.beta(1 + state.losses, 1 + state.pulls - state.losses)
            else:
                scores = state.losses if state.t >= 100 else np.roll(state.first, state.t, axis=0)
            return ll.learners.select_lowest(scores)

        def update(self, state, draw, loss):
            add_values(state.losses, draw, loss)
            add_values(state.pulls, draw, np.ones(loss.shape))
            state.t += 1

    class WithFirstArm(BatchLearner):
        def start(self, shape):
            first = np.multiply.outer(np.arange(shape[0]), np.ones(shape[1:]))
            return SimpleNamespace(**vars(super().start(shape)), first=first)

    return WithFirstArm()


RULES = ["softmax", "Thompson", "explore then commit"]


@pytest.mark.parametrize("runs", [2, 3, 100])
@pytest.mark.parametrize("add_values", [add_to_rows, add_to_first_runs_arm, add_mean_over_runs])
@pytest.mark.parametrize("rule", RULES[:2])
def test_wrong_indexing_in_a_batch_learner_is_refused(rule, add_values, runs):
    with pytest.raises(ValueError, match=r"beside other runs than alone.*draw\.only"):
        ll.simulate(create_batch_learner(rule, add_values), LOSSES, runs)


def test_mixing_runs_is_refused_although_it_shows_in_play_only_late():
    with pytest.raises(ValueError, match="beside other runs than alone"):
        ll.simulate(create_batch_learner(RULES[2], add_mean_over_runs), LOSSES)


@pytest.mark.parametrize("runs", [2, 3, 4, 100])
@pytest.mark.parametrize("rule", RULES)
def test_right_indexing_in_a_batch_learner_is_accepted(rule, runs):
    result = ll.simulate(create_batch_learner(rule, add_to_drawn_arms), LOSSES, runs)
    assert result.expected_regret < 75  # that of uniform play


def test_a_batch_learner_that_learns_on_itself_is_refused():
    class LearnsOnSelf(BatchExp3):
        def __init__(self):
            self.eta, self.mean_loss = 0.1, np.zeros(1)

        def update(self, totals, draw, loss):
            self.mean_loss += 0.01 * loss.mean()
            super().update(totals, draw, loss - self.mean_loss)

    with pytest.raises(ValueError, match="for a Learner, in start"):
        ll.simulate(LearnsOnSelf(), LOSSES)


@pytest.mark.parametrize(
    "create_state",
    [
        lambda totals: SimpleNamespace(written=totals[0], read=totals[0][:]),
        lambda totals: SimpleNamespace(written=(row := totals[0]), read=lambda: row),
    ],
    ids=["view", "closure"],
)
def test_exact_refuses_a_batch_state_that_copying_would_disconnect(create_state):
    class Aliased(BatchExp3):
        def start(self, shape):
            return create_state(np.zeros((2, *shape)))

        def play(self, state):
            return super().play(state.read() if callable(state.read) else state.read)

        def update(self, state, draw, loss):
            super().update(state.written, draw, loss)

    expected = ll.simulate(ll.Exp3(0.3), TABLE_A).regret
    assert np.array_equal(ll.simulate(Aliased(0.3), TABLE_A).regret, expected)
    with pytest.raises(ValueError, match="no array view and no function in the state"):
        ll.exact(Aliased(0.3), TABLE_A)


@pytest.mark.parametrize("eta", [1e-6, 0.3, 5, 1e3])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_subclass_of_each_built_in_learner_is_accepted(name, eta):
    built_in = fit_to_game(LEARNERS[name], 3, 40)
    parameters = vars(built_in) | ({"eta": eta} if "eta" in built_in.per_run else {})
    subclass = type("Subclass", (type(built_in),), {"__module__": __name__})
    losses = np.tile(TABLE_A, (8, 1))
    for runs in (1, 3, 300):
        expected = ll.simulate(type(built_in)(**parameters), losses, runs).curves
        assert np.array_equal(ll.simulate(subclass(**parameters), losses, runs).curves, expected)
    assert ll.exact(subclass(**parameters), TABLE_A) == ll.exact(
        type(built_in)(**parameters), TABLE_A
    )


def test_a_harmless_reduction_over_all_runs_is_accepted():
    class ShiftsAllRuns(BatchExp3):
        def update(self, totals, draw, loss):
            super().update(totals, draw, loss)
            totals -= totals.min()

    expected = ll.simulate(ll.Exp3(0.05), LOSSES).regret
    assert np.array_equal(ll.simulate(ShiftsAllRuns(0.05), LOSSES).regret, expected)


def test_constants_and_initial_values_on_the_class_are_accepted():
    class RebindsTotals:
        totals, units = np.zeros(2), np.eye(2)

        def distribution(self):
            return compute_softmax(self.totals)

        def update(self, arm, loss):
            self.totals = self.totals + self.units[arm] * loss / self.distribution()[arm]

    expected = ll.simulate(ll.Exp3(0.05), LOSSES).regret
    assert np.array_equal(ll.simulate(RebindsTotals(), LOSSES).regret, expected)


def test_logs_caches_counters_and_frames_are_not_state():
    log, cache, Flag = [], {}, enum.Flag("Flag", "A B")

    class Logging(PlainExp3):
        frame, call_count = pd.DataFrame(LOSSES), 0

        def update(self, arm, loss):
            log.append((Flag.A | Flag.B, loss))
            cache[arm] = self.frame.iloc[0, arm]
            Logging.call_count += 1
            super().update(arm, loss)

    result = ll.simulate(Logging(2, 0.1), LOSSES, runs=3)
    assert np.array_equal(result.regret, ll.simulate(ll.Exp3(0.1), LOSSES, runs=3).regret)
    assert sum(loss for _, loss in log[-3 * 300 :]) == result.cost.sum()


def test_only_the_real_game_prints(capsys):
    class Printing(PlainExp3):
        def update(self, arm, loss):
            print(loss)

    ll.simulate(Printing(2, 0.1), [[0.5, 0.5]] * 2, runs=1)
    assert capsys.readouterr().out == "0.5\n0.5\n"


def test_a_learner_that_fails_only_on_the_probes_losses_is_accepted():
    class NeedsSmallLosses(PlainExp3):
        def update(self, arm, loss):
            super().update(arm, -np.log(1 - loss))

    result = ll.simulate(NeedsSmallLosses(3, 0.3), np.minimum(TABLE_A, 0.9), runs=2000)
    truth = ll.exact(NeedsSmallLosses(3, 0.3), np.minimum(TABLE_A, 0.9))
    assert agrees_with(result, truth.regret)


def test_a_sum_over_all_runs_is_refused():
    class WideUCB(ll.UCB):
        def play(self, state):
            pulls = state.pulls + 1
            radius = np.sqrt(2 * np.log(pulls.sum()) / pulls)
            return ll.learners.select_lowest(state.paid / pulls - radius)

    with pytest.raises(ValueError, match=r"beside other runs than alone.*axis=0"):
        ll.simulate(WideUCB(), LOSSES)


def test_a_solver_that_stops_when_all_runs_have_converged_is_accepted():
    class RoughTsallis(ll.TsallisINF):
        def play(self, state):
            excess, z = (state.totals - state.totals.min(axis=0)) / np.sqrt(state.t), 1.0
            while abs((x := (z + excess) ** -2).sum(axis=0) - 1).max() > 1e-4:
                z += (x.sum(axis=0) - 1) / (2 * (x**1.5).sum(axis=0))
            return x / x.sum(axis=0)

    expected = ll.simulate(ll.TsallisINF(), LOSSES, seed=1)
    result = ll.simulate(RoughTsallis(), LOSSES)
    assert agrees_with(result, expected.expected_regret, expected.standard_error)


def test_a_parameter_for_each_run_needs_no_declaration():
    etas = np.array([0.01, 0.1, 1])
    expected = ll.simulate(ll.Exp3(etas), TABLE_A, runs=3).regret
    assert np.array_equal(ll.simulate(BatchExp3(etas), TABLE_A, runs=3).regret, expected)


def test_shared_counts_are_refused_although_the_factory_resets_them_and_play_is_random():
    class ResetsCounts(Thompson):
        def __init__(self):
            self.rng, ResetsCounts.counts = np.random, np.ones((2, 2))

    with pytest.raises(ValueError, match="beside other runs than alone"):
        ll.simulate(ResetsCounts, LOSSES)


def test_one_random_number_for_the_whole_batch_is_refused():
    class ExploresTogether(BatchExp3):
        def play(self, totals):
            return super().play(totals * (np.random.random() < 0.7))

    with pytest.raises(ValueError, match="one random number for all runs"):
        ll.simulate(ExploresTogether(0.3), LOSSES)

"""Exp4, Exp3.S and their comparators, against reference implementations and enumeration."""

import math
import re
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from fixtures import TABLE_A, Grudge, agrees_with, create_advice

import lecture_lib as ll

ADVICE_A = [[(1, 0, 0), (0, 0.5, 0.5), np.eye(3)[t % 3]] for t in range(5)]
EXP4 = ll.Exp4(0.3, ADVICE_A)


class ReferenceExp4:
    def __init__(self, eta, advice):
        self.eta, self.advice = eta, np.array(advice, float).tolist()
        self.t, self.w = 0, [1.0] * len(advice[0])

    def distribution(self):
        by_arm = zip(*self.advice[self.t], strict=True)
        return [
            sum(w * a for w, a in zip(self.w, arm, strict=True)) / sum(self.w) for arm in by_arm
        ]

    def update(self, arm, loss):
        estimate = loss / self.distribution()[arm]
        for j, advice in enumerate(self.advice[self.t]):
            self.w[j] *= math.exp(-self.eta * advice[arm] * estimate)
        self.t += 1


class ReferenceExp3S:
    def __init__(self, arms, eta, alpha):
        self.eta, self.alpha, self.x = eta, alpha, [1 / arms] * arms

    def distribution(self):
        return self.x

    def update(self, arm, loss):
        v = list(self.x)
        v[arm] *= math.exp(-self.eta * loss / v[arm])
        self.x = [(1 - self.alpha) * each / sum(v) + self.alpha / len(v) for each in v]


def compute_best_total_by_enumeration(losses, switches):
    return min(
        sum(row[arm] for row, arm in zip(losses, arms, strict=True))
        for arms in product(range(len(losses[0])), repeat=len(losses))
        if sum(a != b for a, b in pairwise(arms)) <= switches
    )


def generate_small_game(seed):
    """Losses and advice with ties, zeros and arms that no expert recommends."""
    rng = np.random.default_rng(seed)
    T, N, n = rng.integers([1, 1, 2], [7, 6, 4])
    stochastic, one_hot = rng.dirichlet(np.ones(n), (T, N)), np.eye(n)[rng.integers(n, size=(T, N))]
    return rng.random((T, n)).round(seed % 3), np.where(
        rng.random((T, N, 1)) < 0.7, one_hot, stochastic
    )


def assert_same_trace(first, second, losses, runs):
    a, b = (ll.simulate(each, losses, runs, trace=True).trace for each in (first, second))
    assert np.array_equal(a.arm, b.arm)
    assert np.allclose(a.x, b.x, rtol=1e-7, atol=1e-30)


@pytest.mark.parametrize("runs", [1, 3, 60])
@pytest.mark.parametrize("is_deterministic", [False, True])
def test_exp4_matches_the_reference_implementation(runs, is_deterministic):
    rng = np.random.default_rng(runs)
    advice = rng.dirichlet(np.ones(3), (90, 20))
    advice = np.eye(3)[advice.argmax(axis=2)] if is_deterministic else advice
    assert_same_trace(ll.Exp4(0.2, advice), ReferenceExp4(0.2, advice), rng.random((80, 3)), runs)


@pytest.mark.parametrize("eta", [0.1, 30, 1e6])
@pytest.mark.parametrize("sign", [1, -1])
def test_weights_of_many_deterministic_experts_match_their_logarithms(eta, sign):
    rng = np.random.default_rng(0)
    advice = np.eye(3)[rng.integers(3, size=(200, 40))]
    expert_weights = ll.experts.ExpertWeights.create_equal(advice, (3, 30))
    assert expert_weights.is_one_hot
    total_losses = np.zeros((40, 30))
    for row in advice:
        drawn_advice, exponent = row[:, rng.integers(3, size=30)], sign * eta * rng.random(30)
        expert_weights.shrink(drawn_advice, exponent)
        total_losses += drawn_advice * exponent
        expected = np.exp(total_losses.min(axis=0) - total_losses)
        assert np.allclose(
            expert_weights.weights / expert_weights.weights.max(axis=0), expected, 1e-6, 1e-70
        )
        assert expert_weights.weights.min() > 0


@pytest.mark.parametrize("runs", [1, 3, 60])
@pytest.mark.parametrize("alpha", [0, 0.01, 1])
def test_exp3s_matches_the_reference_implementation(runs, alpha):
    assert_same_trace(ll.Exp3S(0.1, alpha), ReferenceExp3S(3, 0.1, alpha), Grudge(3, 80), runs)


def test_exp3_is_a_special_case_of_exp4_and_exp3s():
    losses, arms = np.random.default_rng(0).random((60, 3)), np.tile(np.eye(3), (60, 1, 1))
    assert_same_trace(ll.Exp3(0.1), ll.Exp4(0.1, arms), losses, 5)
    assert_same_trace(ll.Exp3(0.1), ll.Exp3S(0.1, 0), losses, 5)


@pytest.mark.parametrize("learner", [ll.Exp3S(1, 0), ll.Exp4(1, np.tile(np.eye(2), (3, 1, 1)))])
def test_a_weight_that_underflows_can_recover(learner):
    state = learner.start((2,))
    for arm, probability in [(0, 1 / 1000), (1, 1 / 1001)]:
        learner.update(state, ll.Draw.of(np.full(2, probability), arm), 1.0)
    assert learner.play(state).probabilities()[1] == pytest.approx(1 / (1 + math.e))


def test_exp3s_is_exp4_on_all_sequences_with_a_prior():
    # With two arms and α = 1/2, no switch is three times as likely as a switch: list it thrice.
    increments = list(product([0, 1], *[[0, 0, 0, 1]] * 4))
    advice = np.eye(2)[np.cumsum(increments, axis=1).T % 2]
    losses = np.array(TABLE_A)[:, :2]
    first, second = ll.Exp3S(0.7, 0.5), ll.Exp4(0.7, advice)
    a, b = (ll.exact(each, losses, trace=True).trace.x for each in (first, second))
    assert a == pytest.approx(b, abs=1e-12)


@pytest.mark.parametrize("seed", range(25))
def test_best_total_matches_enumeration(seed):
    losses = generate_small_game(seed)[0] - seed % 2
    for switches in [*range(len(losses) + 1), 10**30]:
        assert ll.best_total(losses, switches) == pytest.approx(
            compute_best_total_by_enumeration(losses, switches)
        )


def test_best_total_accepts_long_arrays_data_frames_and_tables():
    losses = ll.adversaries.switching(1 - np.eye(3), 120_000, period=10_000)
    assert [ll.best_total(losses, S) for S in (0, 10, 11)] == [80_000, 10_000, 0]
    for table in (pd.DataFrame(TABLE_A), ll.adversaries.Table(TABLE_A)):
        assert ll.best_total(table, 2) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(25))
def test_the_ledger_holds_with_the_expected_regret_and_bound(seed):
    (losses, advice), eta = generate_small_game(seed), [0.01, 0.5, 3, 1e3][seed % 4]
    learner = ll.Exp4(eta, advice)
    ledger = ll.ledgers.exp4(learner, losses)
    best = (advice * losses[:, None]).sum(axis=(0, 2)).min()
    assert ledger.holds
    assert ledger.regret == pytest.approx(ll.exact(learner, losses).cost - best)
    assert ledger.bound == pytest.approx(learner.bound())


def test_the_ledger_names_the_link_that_breaks():
    class NoUpdate(ReferenceExp4):
        def update(self, arm, loss):
            self.t += 1

    scaled_losses = ll.adversaries.Table(3 * np.array(TABLE_A), bounded=False)
    assert ll.ledgers.exp4(ReferenceExp4(0.3, ADVICE_A), TABLE_A).holds
    assert "cost" in ll.ledgers.exp4(NoUpdate(0.3, ADVICE_A), TABLE_A).broken
    assert ll.ledgers.exp4(EXP4, scaled_losses).broken == ["squares"]
    assert ll.ledgers.exp4(ll.Exp4(0.3, create_advice(3, 5)), Grudge(3, 5)).broken == ["regret"]


def test_the_ledger_holds_for_single_precision_and_subnormal_advice():
    single_precision = np.random.default_rng(0).dirichlet(np.ones(3), (5, 4)).astype(np.float32)
    for advice in (single_precision, np.tile([[1, 1e-320, 0], [0, 0, 1]], (5, 1, 1))):
        assert ll.ledgers.exp4(ll.Exp4(0.3, advice), TABLE_A).holds


@pytest.mark.parametrize(("n", "T", "S"), [(2, 1, 0), (2, 2, 5), (3, 100, 0), (5, 10_000, 7)])
def test_the_tuned_bounds_match_their_closed_forms(n, T, S):
    switch_count = min(S, T - 1)
    complexity = (switch_count + 1) * math.log(n) + switch_count * (
        1 + math.log(T / max(switch_count, 1))
    )
    bound = ll.Exp3S.tuned(n, T, S).bound(n, T, S)
    assert math.sqrt(n * T * complexity) < bound <= 2 * math.sqrt(n * T * complexity) + 1e-9
    assert ll.Exp3S.tuned(n, T, 0).bound(n, T, 0) == pytest.approx(ll.bounds.unmixed(n, T))
    tuned = ll.Exp4.tuned(create_advice(n, T))
    assert tuned.bound() == pytest.approx(2 * math.sqrt(n * T * math.log(4)))


def test_the_bound_of_exp3s_uses_the_log_prior_of_the_comparator():
    prior = 1 / 3 * (0.1 / 3) ** 2 * 0.9**7
    assert ll.Exp3S(0.5, 0.1).bound(3, 10, 2) == pytest.approx(-math.log(prior) / 0.5 + 15)
    assert ll.Exp3S(0.5, [0, 1]).bound(3, 10, 2).tolist() == [math.inf] * 2


def test_exp3s_satisfies_a_bound_that_exp3_exceeds():
    losses, tuned = ll.adversaries.switching(1 - np.eye(3), 3000), ll.Exp3S.tuned(3, 3000, 2)
    exp3s, exp3 = (
        ll.simulate(each, losses, 30).against(switches=2)
        for each in (tuned, ll.Exp3.unmixed(3, 3000))
    )
    assert exp3s.regret.max() < tuned.bound(3, 3000, 2) < exp3.regret.min()


@pytest.mark.parametrize("runs", [1, 4])
@pytest.mark.parametrize("game", [TABLE_A, ll.adversaries.Bernoulli([0.5] * 3, 5), Grudge(3, 5)])
def test_a_curve_uses_the_best_comparator_of_each_prefix(game, runs):
    result = ll.simulate(ll.Exp3(0.3), game, runs, trace=True)
    costs, tables = result.trace.paid.cumsum(axis=1), result.trace.losses
    for S in range(3):
        best = [
            [compute_best_total_by_enumeration(table[: t + 1], S) for t in range(5)]
            for table in tables
        ]
        assert result.against(switches=S).curves == pytest.approx(costs - best)
    experts = (tables[:, :, None] * np.array(ADVICE_A)).sum(axis=3).cumsum(axis=1).min(axis=2)
    against_experts = result.against(switches=2).against(advice=ADVICE_A)
    assert against_experts.curves == pytest.approx(costs - experts)
    assert against_experts.against().curves == pytest.approx(result.curves)
    assert repr(against_experts).endswith("against the best expert)")
    assert repr(against_experts.against()) == repr(result)


def test_a_sweep_over_learning_rates_shares_a_batch_and_keeps_the_table():
    advice = np.array(ADVICE_A)
    learners = {eta: ll.Exp4(eta, advice) for eta in (0.1, 3)}
    results = ll.sweep({eta: (each, TABLE_A) for eta, each in learners.items()}, runs=5000)
    assert results[0.1].cost.base is results[3].cost.base
    for eta, result in results.items():
        assert agrees_with(
            result.against(advice=advice), ll.ledgers.exp4(learners[eta], TABLE_A).regret
        )


def test_figures_name_the_comparator():
    result = ll.simulate(EXP4, TABLE_A)
    expert, sequence = result.against(advice=ADVICE_A), result.against(switches=2)
    axes = ll.figures.regret_curves({"Exp4": sequence}).axes[0]
    assert axes.get_ylabel() == "mean regret against the best 2-switch sequence"
    assert axes.lines[0].get_ydata()[-1] == pytest.approx(result.cost.mean() - 1)
    assert "the best expert" in ll.figures.histogram({"Exp4": expert}).axes[0].get_xlabel()
    assert "different" in ll.figures.scaling([1, 2], {"": [result, expert]}).axes[0].get_ylabel()


def test_a_stepper_plays_the_last_round_of_the_advice_and_no_more():
    stepper = ll.Stepper(EXP4, 3)
    steps = [stepper.step(0, 0.5) for _ in range(5)]
    assert [step.next_x is None for step in steps] == [False] * 4 + [True]
    assert repr(steps[-1]).endswith("next      none")
    with pytest.raises(ValueError, match="ends after round 5, but the game goes on to round 6"):
        stepper.step(0, 0.5)


@pytest.mark.parametrize(
    "run_game",
    [
        lambda n, T: ll.simulate(EXP4, np.ones((T, n))),
        lambda n, T: ll.sweep({0: (EXP4, np.ones((T, n)))}),
        lambda n, T: ll.exact(EXP4, np.ones((T, n))),
        lambda n, T: ll.ledgers.exp4(ReferenceExp4(0.3, ADVICE_A), np.ones((T, n))),
        lambda n, T: ll.simulate(ll.Uniform(), np.ones((T, n))).against(advice=ADVICE_A),
        lambda n, T: ll.zero_sum.play(EXP4, ll.Uniform(), np.eye(n), T),
        lambda n, T: ll.adversaries.defeat(EXP4, n, T),
    ],
)
def test_advice_of_the_wrong_size_is_rejected(run_game):
    with pytest.raises(ValueError, match="ends after round 5, but the game goes on to round 9"):
        run_game(3, 9)
    with pytest.raises(ValueError, match="about 3 arms, but the game has 2"):
        run_game(2, 5)


STOCHASTIC_LOSSES = ll.adversaries.Bernoulli([0.5] * 3, 5)
INVALID_CALLS = [
    (lambda: ll.Exp4(0.1, np.eye(3)), "shape (3, 3), but it must be numbers in the shape"),
    (lambda: ll.Exp4(0.1, np.ones((4, 3, 1))), "two arms"),
    (lambda: ll.Exp4(0.1, np.ones((4, 0, 2))), "shape (4, 0, 2)"),
    (lambda: ll.Exp4(0.1, [[[1, 0], [1]]]), "ragged"),
    (lambda: ll.Exp4(0.1, [[["1", "0"]]]), "not a number"),
    (lambda: ll.Exp4(0.1, None), "not a number"),
    (lambda: ll.Exp4(0.1, [[[1, 0], [1, 1]]]), "advice[0, 1] is [1. 1.], but"),
    (lambda: ll.Exp4(0.1, [[[1, 0]], [[2, -1]]]), "advice[1, 0] is [ 2. -1.], but"),
    (lambda: ll.Exp4(0.1, [[[np.nan, 1]]]), "advice[0, 0] is [nan"),
    (lambda: ll.Exp4(0.1, [[[np.inf, -np.inf]]]), "advice[0, 0] is [ inf"),
    (lambda: ll.Exp4(0, ADVICE_A), "eta is 0"),
    (lambda: ll.Exp4.tuned([[[1, 0]]]), "experts to tune for is 1"),
    (lambda: ll.Stepper(EXP4, 2), "about 3 arms"),
    (lambda: ll.Exp3S(0.1, 1.5), "alpha is 1.5"),
    (lambda: ll.Exp3S.tuned(2, 10, -1), "switches is -1"),
    (lambda: ll.best_total(TABLE_A, -1), "switches is -1"),
    (lambda: ll.best_total(TABLE_A, 1.5), "switches is 1.5, but it must be a whole number"),
    (lambda: ll.best_total([[0, np.nan]]), "losses[0, 1] is nan"),
    (lambda: ll.best_total([[1e17, 1], [1, 3], [5, 1], [1, 2]], 1), "more than 1e9"),
    (lambda: ll.best_total(STOCHASTIC_LOSSES), "table(seed)"),
    (lambda: ll.simulate(EXP4, STOCHASTIC_LOSSES).against(switches=1), "trace=True"),
    (lambda: ll.simulate(EXP4, TABLE_A).against(switches=1, advice=ADVICE_A), "not both"),
    (lambda: ll.ledgers.exp4(ll.Exp3(0.1), TABLE_A), "the attribute advice"),
    (lambda: ll.ledgers.exp4(ll.Exp4(1, np.ones((16, 99, 2)) / 2), [[0, 1]] * 16), "99 experts"),
]


@pytest.mark.parametrize(
    ("call", "message"), INVALID_CALLS, ids=[message for _, message in INVALID_CALLS]
)
def test_invalid_input_is_rejected(call, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        call()

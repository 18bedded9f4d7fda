"""The anytime learners: worked examples, reference implementations and regret bounds."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_lib as ll
from lecture_lib.anytime import inverse_squares

RANDOMISED = [ll.Doubling(), ll.AnytimeExp3(), ll.TsallisINF()]
LEARNERS = [*RANDOMISED, ll.UCB()]


def compute_distributions(learner, arms, rounds):
    """x_1, x_2, ... when the given (arm, loss) pairs are drawn."""
    stepper = ll.Stepper(learner, arms)
    return np.array([stepper.x, *(stepper.step(arm, loss).next_x for arm, loss in rounds)])


def test_doubling_by_hand():
    # Epochs begin in rounds 1, 2, 4 and 8, with η = √(ln 2 / (2 · length)).
    rounds = [(0, 1), (0, 1), (1, 1), (1, 0.5), (0, 0), (0, 0), (0, 1)]
    second = 1 / (1 + math.exp(math.sqrt(math.log(2) / 4) * 2))
    third = 1 / (1 + math.exp(-math.sqrt(math.log(2) / 8) * 1))
    expected = [0.5, 0.5, second, 0.5, third, third, third, 0.5]
    assert compute_distributions(ll.Doubling(), 2, rounds)[:, 0] == pytest.approx(expected)


def test_decreasing_learning_rate_by_hand():
    # The totals are (2, 0) twice, and the new learning rate applies to the old estimate too.
    second, third = (1 / (1 + math.exp(2 * math.sqrt(math.log(2) / (2 * t)))) for t in (2, 3))
    x = compute_distributions(ll.AnytimeExp3(), 2, [(0, 1), (1, 0)])
    assert x[:, 0] == pytest.approx([0.5, second, third])


def test_tsallis_by_hand():
    # In round 4, η · totals is (0, 5/12), and z = 5/4. By round 9 the totals are (5/4 + 5/6, 5/6),
    # so η · totals differ by 5/12 the other way.
    rounds = [(0, 0), (1, 0), (1, 5 / 12), (0, 0.64)]
    stepper = ll.Stepper(ll.TsallisINF(), 2)
    x = [stepper.step(arm, loss).next_x for arm, loss in rounds]
    assert np.array(x[:3]) == pytest.approx(np.array([[0.5, 0.5], [0.5, 0.5], [0.64, 0.36]]))
    for estimate in (13 / 12, 0, 0, 0):
        stepper.step(0, estimate * stepper.x[0])
    assert stepper.x == pytest.approx([0.36, 0.64])


def test_ucb_by_hand():
    # Arm 1 returns after t rounds once 1 - √(2 ln t) < -√(2 ln t / (t - 1)).
    # At t = 5 that is -0.794 against -0.897, and at t = 6 it is -0.893 against -0.847.
    trace = ll.simulate(ll.UCB(), [[0, 1]] * 8, runs=1, trace=True).trace
    assert trace.arm.tolist() == [[0, 1, 0, 0, 0, 0, 1, 0]]


class ReferenceLearner:
    """Stores the history, from which a subclass recomputes its distribution in every round."""

    def __init__(self, arms):
        self.n, self.history = arms, []

    def update(self, arm, loss):
        self.history.append((arm, loss, self.distribution()[arm]))

    def compute_totals(self, start_round=0):
        rounds = self.history[start_round:]
        return [sum(loss / p for arm, loss, p in rounds if arm == i) for i in range(self.n)]

    def compute_softmax(self, horizon, start_round=0):
        eta = math.sqrt(math.log(self.n) / (self.n * horizon))
        weights = [math.exp(-eta * total) for total in self.compute_totals(start_round)]
        return [weight / sum(weights) for weight in weights]


class ReferenceDoubling(ReferenceLearner):
    def distribution(self):
        epoch_start = 2 ** ((len(self.history) + 1).bit_length() - 1)
        return self.compute_softmax(epoch_start, start_round=epoch_start - 1)


class ReferenceAnytimeExp3(ReferenceLearner):
    def distribution(self):
        return self.compute_softmax(len(self.history) + 1)


class ReferenceTsallisINF(ReferenceLearner):
    """In Zimmert and Seldin's scale, with η = 2 / √t, and normalised by bisection."""

    def distribution(self):
        eta, totals = 2 / math.sqrt(len(self.history) + 1), self.compute_totals()
        low, high = min(totals) - 1e4, min(totals)
        for _ in range(70):
            multiplier = (low + high) / 2
            x = [4 / (eta * (total - multiplier)) ** 2 for total in totals]
            low, high = (low, multiplier) if sum(x) > 1 else (multiplier, high)
        return x


class ReferenceUCB(ReferenceLearner):
    """In terms of rewards, as in the original paper."""

    def compute_index(self, i):
        rewards = [1 - loss for arm, loss, _ in self.history if arm == i]
        if not rewards:
            return math.inf
        confidence_radius = math.sqrt(2 * math.log(len(self.history)) / len(rewards))
        return sum(rewards) / len(rewards) + confidence_radius

    def distribution(self):
        return np.eye(self.n)[max(range(self.n), key=self.compute_index)]


REFERENCE_PAIRS = list(
    zip(
        LEARNERS,
        [ReferenceDoubling, ReferenceAnytimeExp3, ReferenceTsallisINF, ReferenceUCB],
        strict=True,
    )
)


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize(("learner", "reference"), REFERENCE_PAIRS, ids=str)
def test_simulate_matches_the_reference_implementation(learner, reference, runs):
    losses = np.random.default_rng(0).random((150, 4)) * [0.3, 1, 0.8, 1]
    actual, expected = (
        ll.simulate(each, losses, runs, trace=True) for each in (learner, reference(4))
    )
    assert (actual.trace.arm == expected.trace.arm).all()
    np.testing.assert_allclose(actual.trace.x, expected.trace.x, rtol=1e-8)


@pytest.mark.parametrize(("learner", "reference"), REFERENCE_PAIRS, ids=str)
def test_exact_matches_the_reference_implementation(learner, reference):
    losses = np.random.default_rng(1).random((8, 2))
    actual, expected = ll.exact(learner, losses), ll.exact(reference(2), losses)
    assert actual.regret == pytest.approx(expected.regret, rel=1e-9)
    assert actual.estimated_regret == pytest.approx(expected.estimated_regret, rel=1e-9)


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
def test_a_sweep_agrees_with_exact(learner):
    losses = np.random.default_rng(2).random((9, 3))
    expected = ll.exact(learner, losses).regret
    for result in ll.sweep(dict.fromkeys("ab", (learner, losses)), runs=4000).values():
        assert abs(result.expected_regret - expected) < 4 * result.standard_error + 1e-12


@pytest.mark.parametrize("learner", RANDOMISED, ids=str)
@pytest.mark.parametrize(
    "losses",
    [
        ll.adversaries.constant([0, 1, 1], 4000),
        ll.adversaries.constant([0.8, 1, 1], 4000),
        ll.adversaries.switching([[0, 1, 1], [1, 0, 1], [1, 0, 1]], 4000),
    ],
    ids=["wide gap", "narrow gap", "switch"],
)
def test_regret_is_within_the_bound_at_every_checkpoint(learner, losses):
    result = ll.simulate(learner, losses, runs=50)
    upper_limit = result.curves.mean(axis=0) + 4 * ll.standard_error(result.curves)
    assert (upper_limit < learner.bound(3, result.rounds)).all()


@pytest.mark.parametrize("learner", RANDOMISED, ids=str)
def test_the_bounds_rule_out_uniform_play(learner):
    assert learner.bound(3, 4000) < 4000 * 2 / 3  # its regret on the wide gap


def test_ucb_is_within_its_bound_on_stochastic_losses():
    means = [0.2, 0.2, 0.6, 0.9]
    result = ll.simulate(ll.UCB(), ll.adversaries.Bernoulli(means, 5000), runs=50)
    bound = ll.UCB.bound(means, 5000)
    assert bound == pytest.approx(8 * math.log(5000) * (1 / 0.4 + 1 / 0.7) + 4.28987 * 1.1)
    assert result.pseudo_regret + 4 * result.standard_error < bound


def test_tsallis_is_within_its_logarithmic_bound_on_stochastic_losses():
    result = ll.simulate(ll.TsallisINF(), ll.adversaries.Bernoulli([0.1, 0.9], 2000), runs=50)
    bound = 6 + 25 * (1 + math.log(2000)) / 0.8
    assert result.pseudo_regret + 4 * result.pseudo_standard_error < bound < 2000 * 0.8 / 2


def compute_tsallis_potential(totals, eta):
    """The minimum of the regularised objective, from its concave dual, by bisection."""
    low, high = min(totals) - 1e3 / eta, min(totals)
    for _ in range(80):
        multiplier = (low + high) / 2
        exceeds_one = sum((eta * (total - multiplier)) ** -2 for total in totals) > 1
        low, high = (low, multiplier) if exceeds_one else (multiplier, high)
    return multiplier + 2 / eta - sum(1 / (eta**2 * (total - multiplier)) for total in totals)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.floats(0, 3000), st.floats(0, 1)), min_size=2, max_size=5),
    st.integers(4, 10_000),
)
def test_tsallis_stability_term_is_within_its_bounds(arms, t):
    """Lemma 12.6 and its step (12.15), with independently computed potentials."""
    (totals, losses), eta = np.transpose(arms), t**-0.5
    x = inverse_squares(eta * (totals - totals.min()))
    next_potentials = [
        compute_tsallis_potential(totals + estimate, eta) for estimate in np.diag(losses / x)
    ]
    stability = x @ (losses - next_potentials + compute_tsallis_potential(totals, eta))
    assert -1e-9 <= stability <= eta * np.sqrt(x) @ (1 - x**2) + 1e-9
    assert stability <= 3 * eta * (np.sqrt(x).sum() - np.sqrt(x.max())) + 1e-9


def test_randomised_learners_have_low_regret_on_the_worst_case_for_ucb():
    losses = ll.adversaries.defeat(ll.UCB(), arms=2, horizon=2000)
    assert (ll.simulate(ll.UCB(), losses, runs=2).regret == 1000).all()
    for learner in [*RANDOMISED, ll.Exp3.unmixed(2, 2000)]:
        result = ll.simulate(learner, losses, runs=50)
        assert result.expected_regret + 4 * result.standard_error < ll.bounds.unmixed(2, 2000)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(0, 1e150), min_size=1, max_size=6), st.sampled_from([1, 7, 2000]))
def test_normalisation_solves_its_equation(values, copies):
    gaps = np.array([0, *values * copies])
    x = inverse_squares(gaps)
    z = x[0] ** -0.5
    assert x.sum() == pytest.approx(1, abs=2e-12)
    np.testing.assert_allclose(x, 1 / (z + gaps) ** 2, rtol=1e-12)


def test_normalisation_is_independent_across_runs():
    gaps = np.array([[0, 0, 5, 0], [0, 1e9, 0, 0.3], [0, 2, 1, 40]])
    expected = np.transpose([inverse_squares(run) for run in gaps.T])
    np.testing.assert_allclose(inverse_squares(gaps), expected, rtol=1e-11)


@pytest.mark.parametrize("arms", [2, 10, 1000, 100_000])
def test_normalisation_converges_in_few_iterations(arms):
    class CountingArray(np.ndarray):
        iteration_count = 0

        def __radd__(self, z):
            CountingArray.iteration_count += 1
            return z + self.view(np.ndarray)

    for scale in np.geomspace(1e-3, 1e4, 29):
        for shape in (np.ones(arms - 1), np.arange(1, arms)):
            CountingArray.iteration_count = 0
            inverse_squares(np.r_[0, scale * shape].view(CountingArray))
            assert 1 <= CountingArray.iteration_count <= 12


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
@pytest.mark.parametrize("loss", [0, 1])
def test_distributions_sum_to_one_with_thousands_of_arms(learner, loss):
    losses = ll.adversaries.constant([loss] * 3000, 40)
    x = ll.simulate(learner, losses, runs=2, trace=True).trace.x
    np.testing.assert_allclose(x.sum(axis=-1), 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ll.Doubling.bound(1, 10), "arms is 1"),
        (lambda: ll.AnytimeExp3.bound(2, 0), "horizon is 0"),
        (lambda: ll.TsallisINF.bound(2, -1), "horizon is -1"),
        (lambda: ll.UCB.bound([0.5, 1.5], 10), "means is 1.5"),
        (lambda: ll.UCB.bound([0.5], 10), "at least 2"),
    ],
)
def test_bounds_reject_invalid_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()

"""Exp3-IX and Exp3.P, and the games on which EXP3's regret has a heavy tail."""

import math

import numpy as np
import pytest

import lecture_lib as ll

for_each_learner_class = pytest.mark.parametrize("learner_class", [ll.Exp3IX, ll.Exp3P])


class ReferenceExp3IX:
    def __init__(self, arms, eta, gamma):
        self.eta, self.gamma, self.w = eta, gamma, [1.0] * arms

    def distribution(self):
        return [w / sum(self.w) for w in self.w]

    def update(self, arm, loss):
        self.w[arm] *= math.exp(-self.eta * loss / (self.distribution()[arm] + self.gamma))


class ReferenceExp3P:
    def __init__(self, arms, eta, gamma, beta):
        self.eta, self.gamma, self.beta, self.gains = eta, gamma, beta, [0.0] * arms

    def distribution(self):
        w = [math.exp(self.eta * gain) for gain in self.gains]
        return [(1 - self.gamma) * weight / sum(w) + self.gamma / len(w) for weight in w]

    def update(self, arm, loss):
        for i, q in enumerate(self.distribution()):
            self.gains[i] += ((1 - loss) * (i == arm) + self.beta) / q


REFERENCE_CLASSES = {ll.Exp3IX: ReferenceExp3IX, ll.Exp3P: ReferenceExp3P}
LEARNERS = [ll.Exp3IX(eta=0.2, gamma=0.07), ll.Exp3P(eta=0.05, gamma=0.3, beta=0.1)]


def test_exp3_ix_by_hand():
    stepper = ll.Stepper(ll.Exp3IX(eta=math.log(2), gamma=0.25), arms=2)
    # The estimate is 0.75 / (1/2 + 1/4) = 1, so the weights become (1/2, 1).
    assert stepper.step(0, 0.75).next_x == pytest.approx([1 / 3, 2 / 3])
    # (7/12) / (1/3 + 1/4) = 1 again: (1/4, 1).
    assert stepper.step(0, 7 / 12).next_x == pytest.approx([1 / 5, 4 / 5])
    # 0.525 / (4/5 + 1/4) = 1/2: (1/4, 1/√2).
    assert stepper.step(1, 0.525).next_x[0] == pytest.approx(1 / (1 + 2 * math.sqrt(2)))


def test_exp3_p_by_hand():
    stepper = ll.Stepper(ll.Exp3P(eta=math.log(2), gamma=0.5, beta=0.1), arms=2)
    # The gains are (0 + 0.1, 1 + 0.1) / (1/2), which differ by 2: p = (1/5, 4/5).
    assert stepper.step(1, 0).next_x == pytest.approx([0.35, 0.65])
    # No gain at all, so the bias alone moves the weights, towards the rarer arm.
    odds = 2 ** (0.1 / 0.35 - 0.1 / 0.65) / 4
    assert stepper.step(1, 1).next_x[0] == pytest.approx(0.5 * odds / (1 + odds) + 0.25)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("runs", [1, 3, 120])
def test_distributions_match_the_reference_implementation(learner, runs):
    losses = np.random.default_rng(0).random((60, 4))
    trace = ll.simulate(learner, losses, runs, trace=True).trace
    for xs, arms in zip(trace.x, trace.arm, strict=True):
        reference = REFERENCE_CLASSES[type(learner)](4, **vars(learner))
        for x, arm, row in zip(xs, arms, losses, strict=True):
            np.testing.assert_allclose(x, reference.distribution(), rtol=1e-9)
            reference.update(arm, row[arm])


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
def test_exact_regret_matches_the_reference_implementation(learner):
    adversary = ll.adversaries.Threshold(level=0.47, horizon=8)
    reference = ll.exact(REFERENCE_CLASSES[type(learner)](2, **vars(learner)), adversary)
    actual = ll.exact(learner, adversary)
    assert actual.regret == pytest.approx(reference.regret, abs=1e-12)
    assert actual.pseudo_regret == pytest.approx(reference.pseudo_regret, abs=1e-12)


@for_each_learner_class
def test_a_sweep_gives_each_run_its_own_parameters(learner_class):
    losses = ll.adversaries.constant([0.1, 0.9], 12)
    learners = [learner_class.tuned(2, horizon) for horizon in (32, 3200)]
    results = ll.sweep({each: (each, losses) for each in learners}, runs=20_000)
    for learner, result in results.items():
        error = result.expected_regret - ll.exact(learner, losses).regret
        assert abs(error) < 4 * result.standard_error


def test_exp3_ix_without_bias_is_exp3():
    losses = np.random.default_rng(0).random((7, 3))
    assert ll.exact(ll.Exp3IX(0.4, gamma=0), losses) == ll.exact(ll.Exp3(0.4), losses)


@for_each_learner_class
@pytest.mark.parametrize(
    "adversary",
    [
        ll.adversaries.Bernoulli([0.2, 0.8, 0.8, 0.8], 4000),
        ll.adversaries.Table(ll.adversaries.switching([[0, 0.5], [1, 0]], 4000)),
        ll.adversaries.Threshold(level=0.001, horizon=4000),
        ll.adversaries.Threshold(level=0.03, horizon=4000),
        ll.adversaries.Ambush(4000),
    ],
    ids=["stochastic", "two phases", "low threshold", "high threshold", "ambush"],
)
def test_regret_satisfies_the_high_probability_bound(learner_class, adversary):
    size = adversary.arms, adversary.horizon
    learner = learner_class.tuned(*size)
    result = ll.simulate(learner, adversary, runs=500)
    for delta in (0.5, 0.1, 0.01):
        assert (result.regret > learner.bound(*size, delta)).mean() <= delta
    assert result.expected_regret + 4 * result.standard_error < learner.bound(*size, 1 / math.e)


def test_exp3_violates_the_bound_of_exp3_ix():
    adversary = ll.adversaries.Threshold(level=0.001, horizon=4000)
    result = ll.simulate(ll.Exp3.unmixed(2, 4000), adversary, runs=500)
    exceeds_bound = result.regret > ll.Exp3IX.tuned(2, 4000).bound(2, 4000, delta=0.01)
    assert exceeds_bound.mean() - 4 * ll.standard_error(exceeds_bound) > 0.01


@pytest.mark.parametrize(("n", "T"), [(2, 1000), (7, 50_000)])
def test_the_tuned_bounds_have_their_closed_forms(n, T):
    delta = np.array([1, 0.1, 1e-6])
    root, tail = math.sqrt(n * T * math.log(n)), math.sqrt(n * T / math.log(n)) * -np.log(delta)
    ix = 4 * root + tail / 2 + 1.5 * n * np.log(n / delta)
    p = (4 + 1 / 0.95) * root + 0.95 * math.log(n) + tail
    assert ll.Exp3IX.tuned(n, T).bound(n, T, delta) == pytest.approx(ix)
    assert ll.Exp3P.tuned(n, T).bound(n, T, delta) == pytest.approx(p)


def is_mean_within_margin(samples, reference, error):
    """Whether the mean is within four combined standard errors of a reference value."""
    return abs(np.mean(samples) - reference) <= 4 * math.hypot(ll.standard_error(samples), error)


# The following reference values come from an independent implementation. One without a standard
# error is assigned that of the simulation, plus half a unit in its last digit.


@pytest.mark.slow
@pytest.mark.parametrize(
    ("horizon", "regret", "error", "pseudo_regret", "ix_regret"),
    [
        (10**4, 259, 4, 127.4, 80.6),
        pytest.param(10**5, 1670, 44, 400.5, 247.7, marks=pytest.mark.exhaustive),
    ],
)
def test_reference_values_for_the_threshold_adversary(
    horizon, regret, error, pseudo_regret, ix_regret
):
    learner = ll.Exp3.unmixed(2, horizon)
    adversary = ll.adversaries.Threshold(learner.eta / 2, horizon)
    result = ll.simulate(learner, adversary, runs=1500)
    assert is_mean_within_margin(result.regret, regret, error)
    pseudo_regrets = result.cost - result.totals[:, result.totals.mean(axis=0).argmin()]
    assert pseudo_regrets.mean() == pytest.approx(result.pseudo_regret)
    assert is_mean_within_margin(
        pseudo_regrets, pseudo_regret, ll.standard_error(pseudo_regrets) + 0.05
    )

    ix = ll.simulate(ll.Exp3IX.tuned(2, horizon), adversary, runs=300)
    assert is_mean_within_margin(ix.regret, ix_regret, ix.standard_error + 0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tuning", "mean", "error", "deviation", "tail"),
    [
        (ll.Exp3.unmixed, -466, 9, 914, 0.079),
        (ll.Exp3.mixed, 142, 4, 368, 0),
        (ll.Exp3IX.tuned, -1714, 1, 62, 0),
    ],
)
def test_reference_values_for_the_two_phase_table(tuning, mean, error, deviation, tail):
    horizon = runs = 10_000  # as many runs as the reference had, so the standard errors match
    losses = ll.adversaries.switching([[0, 0.5], [1, 0]], horizon)
    regret = ll.simulate(tuning(2, horizon), losses, runs).regret
    squares, is_in_tail = (regret - regret.mean()) ** 2, regret >= horizon / 4
    assert is_mean_within_margin(regret, mean, error)
    assert is_mean_within_margin(squares, deviation**2, ll.standard_error(squares))
    assert is_mean_within_margin(is_in_tail, tail, ll.standard_error(is_in_tail))


def compute_waiting_times(ambush):
    """The mean waiting time 1 / x(1) after each draw of arm 1 in the first phase, up to 4T."""
    stepper = ll.Stepper(ll.Exp3.unmixed(2, ambush.horizon), arms=2)
    waiting_times = [2.0]
    while waiting_times[-1] < 3.999 * ambush.horizon:
        waiting_times.append(1 / stepper.step(1, ambush.alpha).next_x[1])
    return np.array(waiting_times)


def compute_trigger_probability(ambush):
    """The exact probability that the Markov chain of log-odds passes its last state by T/2."""
    transition_probability = 1 / compute_waiting_times(ambush)
    occupancy = np.eye(len(transition_probability))[0]
    for _ in range(ambush.horizon // 2):
        flow = occupancy * transition_probability
        occupancy -= flow
        occupancy[1:] += flow[:-1]
    return 1 - occupancy.sum()


@pytest.mark.parametrize("horizon", [4, 5, 101, 10_000, 100_000])
def test_the_ambush_makes_the_last_waiting_time_four_times_the_horizon(horizon):
    ambush = ll.adversaries.Ambush(horizon)
    assert 0.25 <= ambush.alpha <= 0.5
    assert compute_waiting_times(ambush)[-1] == pytest.approx(4 * horizon, rel=1e-6)


def test_the_ambush_triggers_once_and_separately_for_each_run():
    # With eta = 10, one draw of arm 1 triggers the ambush, and x(1) then recovers at once.
    ambush = ll.adversaries.Ambush(6)
    trace = ll.exact(ll.Exp3(eta=10), ambush, trace=True).trace
    is_triggered = trace.arm[:, :3].any(axis=1)
    assert trace.expect(is_triggered) == pytest.approx(7 / 8)
    assert (trace.losses[:, :3] == [0, ambush.alpha]).all()
    assert (trace.losses[is_triggered, 3:] == [1, 0]).all()
    assert not trace.losses[~is_triggered, 3:].any()


@pytest.mark.slow
def test_reference_value_for_the_ambush():
    ambush = ll.adversaries.Ambush(10_000)
    result = ll.simulate(ll.Exp3.unmixed(2, 10_000), ambush, runs=4000)
    assert is_mean_within_margin(result.regret, 197, 7)
    assert is_mean_within_margin(result.totals[:, 0] > 0, compute_trigger_probability(ambush), 0)


@pytest.mark.slow
def test_the_lower_bound_of_theorem_9_2_at_its_minimum_horizon():
    T = 100_000
    lower_bound = (1 - math.exp(-1 / 8)) * (
        1 - 8 * math.log(4 * T) / (ll.Exp3.unmixed(2, T).eta * T)
    )
    assert compute_trigger_probability(ll.adversaries.Ambush(T)) >= lower_bound
    assert lower_bound * (T / 4 - 1 / 8) >= T / 80 > ll.bounds.unmixed(2, T)


@pytest.mark.parametrize(("arms", "min_horizon"), [(2, 32), (5, 36), (10, 102)])
def test_the_error_for_a_short_horizon_gives_the_minimum_for_exp3_p(arms, min_horizon):
    with pytest.raises(ValueError, match=f"at least {min_horizon} rounds"):
        ll.Exp3P.tuned(arms, min_horizon - 1)
    assert ll.Exp3P.tuned(arms, min_horizon).bound(arms, min_horizon, 0.1) > 0

    beta = math.sqrt(math.log(arms) / (arms * (min_horizon - 1)))
    with pytest.raises(ValueError, match="has no bound"):
        ll.Exp3P(0.95 * beta, 1.05 * arms * beta, beta).bound(arms, min_horizon - 1, 0.1)


def test_exp3_ix_can_be_tuned_for_one_round():
    assert ll.exact(ll.Exp3IX.tuned(2, 1), [[0, 1]]).regret == 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ll.adversaries.Ambush(3), "horizon is 3, but it must be at least 4"),
        (lambda: ll.adversaries.Ambush(10**30), "at most 1e8 rounds"),
        (lambda: ll.Exp3IX(eta=0, gamma=0.1), "eta is 0"),
        (lambda: ll.Exp3IX(eta=0.1, gamma=-0.1), "gamma is -0.1"),
        (lambda: ll.Exp3P(eta=math.nan, gamma=0.1, beta=0.1), "eta is nan"),
        (lambda: ll.Exp3P(eta=0.1, gamma=10, beta=0.1), "gamma is 10"),
        (lambda: ll.Exp3P(eta=0.1, gamma=0.1, beta=2), "beta is 2"),
        (lambda: ll.Exp3IX(eta=0.1, gamma=0).bound(2, 100, 0.1), "needs a bias"),
        (lambda: ll.Exp3P(eta=0.1, gamma=0.4, beta=0).bound(2, 100, 0.1), "needs a bias"),
    ],
)
def test_invalid_parameters_are_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@for_each_learner_class
def test_invalid_game_sizes_and_confidence_levels_are_rejected(learner_class):
    with pytest.raises(ValueError, match="arms is 1"):
        learner_class.tuned(1, 100)
    with pytest.raises(TypeError, match=r"horizon is 99\.5"):
        learner_class.tuned(2, 99.5)
    for delta in (0, -0.1, 95, math.nan):
        with pytest.raises(ValueError, match=f"delta is {delta}"):
            learner_class.tuned(2, 100).bound(2, 100, delta)

"""The numbers in the masters' written answers, parsed from their text and recomputed.

A sampled quantity is allowed four standard errors, plus the rounding of the stated number.
"""

import re
from fractions import Fraction
from functools import cache
from itertools import groupby, product
from types import SimpleNamespace

import numpy as np
import pytest
from homework import kit

import lecture_lib as ll
from course_tools.releasing import master

pytestmark = pytest.mark.skipif(not kit.MASTERS, reason="The masters are kept elsewhere.")
NUMBER_PATTERN = r"(-?\d+(?:,\d{3})*(?:[./]\d+)?|\\frac\d\d)"


@cache
def read_solution(homework, question):
    blocks = master.read(kit.ROOT / "notebooks" / "homework" / f"{homework}.ipynb").questions
    (block,) = (block for block in blocks if block.config["name"] == question)
    return block.cells["solution"][0].source


def parse_numbers(homework, question, template):
    """Find ``template`` in a model answer, and return the number at each ``#`` in it."""
    pattern = NUMBER_PATTERN.join(map(re.escape, template.split("#")))
    match = re.search(pattern, read_solution(homework, question))
    assert match, f"The model answer to {question} in {homework} does not contain {template!r}."
    texts = [re.sub(r"\\frac(\d)", r"\1/", text).replace(",", "") for text in match.groups()]
    return [int(text) if text.isdigit() else float(Fraction(text)) for text in texts]


def load_function(homework, question, name):
    """Return the function ``name`` from the model answer to a coding question."""
    exec(read_solution(homework, question), namespace := {"np": np})
    return namespace[name]


def is_mean_above(samples, threshold):
    return np.mean(samples) - threshold > 4 * ll.standard_error(samples)


def is_mean_near(samples, expected, rounding=0.0, expected_error=0.0):
    """``expected_error`` is the standard error of ``expected``, if that was sampled too."""
    margin = 4 * np.hypot(ll.standard_error(samples), expected_error)
    return abs(np.mean(samples) - expected) <= margin + rounding


def square_deviations(samples):
    """Return samples whose mean is the variance of ``samples``."""
    return (samples - samples.mean()) ** 2


def is_deviation_near(samples, expected, rounding):
    variance_rounding = (expected + rounding) ** 2 - expected**2
    return is_mean_near(square_deviations(samples), expected**2, variance_rounding)


def softmax(scores):
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)


@cache
def simulate_exp3(losses, horizon, runs, baseline=0.0, seed=0):
    """Tuned, unmixed EXP3 on constant ``losses``, without the library. Arm 0 must be optimal."""
    rng, losses, columns = np.random.default_rng(seed), np.array(losses), np.arange(runs)
    eta = np.sqrt(np.log(len(losses)) / (len(losses) * horizon))
    totals, regret = np.zeros((len(losses), runs)), np.zeros(runs)
    for _ in range(horizon):
        x = softmax(-eta * totals)
        arm = (x[:-1].cumsum(axis=0) < rng.random(runs)).sum(axis=0)
        totals[arm, columns] += (losses[arm] - baseline) / x[arm, columns]
        regret += losses[arm] - losses[0]
    return SimpleNamespace(eta=eta, totals=totals + baseline * horizon, regret=regret)


# Homework 1


def simulate_dear_game(baseline):
    return simulate_exp3((0.7, 0.9, 0.9, 0.9, 0.9), 2000, 1000, baseline)


def test_hw1_5a_the_librarys_exp3_on_shifted_losses_matches_the_shifted_estimator():
    shifted = ll.adversaries.Table(np.tile([-0.1, 0.1, 0.1], (100, 1)), bounded=False)
    result = ll.simulate(ll.Exp3.unmixed(3, 100), shifted, runs=1000, seed=1)
    regret = simulate_exp3((0.7, 0.9, 0.9), 100, 1000, baseline=0.8).regret
    assert is_mean_near(regret, result.expected_regret, expected_error=result.standard_error)


@pytest.mark.slow
def test_hw1_5b_the_baseline_that_minimises_the_regrets_variance():
    dear, cheap = parse_numbers("hw1", "experiment", "least at # in the dear game and # in")
    (shift,) = parse_numbers("hw1", "experiment", "the cheap ones plus #")
    (regret,) = parse_numbers("hw1", "experiment", r"\ln5/\eta\approx#")
    assert (dear - cheap, shift) == pytest.approx((0.7 - 0.1, 0.7 - 0.1))
    game = simulate_dear_game(dear)
    for baseline in (0.6, 0.8, 0.9):
        variance = square_deviations(simulate_dear_game(baseline).regret)
        assert is_mean_above(variance - square_deviations(game.regret), 0)
    assert round(np.log(5) / game.eta) == regret
    assert is_mean_near(game.regret, regret, rounding=1)


@pytest.mark.slow
def test_hw1_5b_the_standard_deviations_of_the_estimates_and_of_the_regret():
    template = (
        "about # at $c=#$, and of # at $c=#$. Yet the regret's is # at the first, and about #"
    )
    numbers = parse_numbers("hw1", "experiment", template)
    first_gap, first_baseline, second_gap, second_baseline, first_regret, second_regret = numbers
    first, second = simulate_dear_game(first_baseline), simulate_dear_game(second_baseline)
    assert is_deviation_near(first.totals[1] - first.totals[0], first_gap, rounding=5)
    assert is_deviation_near(second.totals[1] - second.totals[0], second_gap, rounding=0.5)
    assert is_deviation_near(first.regret, first_regret, rounding=0.05)
    assert is_deviation_near(second.regret, second_regret, rounding=0.5)


@pytest.mark.slow
def test_hw1_5c_the_mean_regret_at_two_baselines():
    numbers = parse_numbers("hw1", "experiment", "from about # at $c=#$ to about # at $c=#$")
    for mean, baseline in (numbers[:2], numbers[2:]):
        assert is_mean_near(simulate_dear_game(baseline).regret, mean, rounding=0.5)


def test_hw1_6_the_baselines_that_reduce_the_variance_and_the_second_moment():
    (factor,) = parse_numbers("hw1", "proof", r"when $0<b(i)<#\ell(i)$")
    best, term_bound = parse_numbers("hw1", "proof", "With $b(i)=#$, each term is at most $#$")
    shifted_estimate = load_function("hw1", "estimate", "shifted_estimate")

    def list_estimates(x, losses, baseline):
        return np.array([shifted_estimate(x, arm, losses[arm], baseline) for arm in range(4)])

    rng = np.random.default_rng(0)
    for _ in range(50):
        x, losses, baseline = rng.dirichlet(np.ones(4)), rng.random(4), rng.uniform(-0.5, 1.5, 4)
        shifted, plain = (
            x @ (list_estimates(x, losses, b) - losses) ** 2 for b in (baseline, np.zeros(4))
        )
        assert ((shifted < plain) == ((baseline > 0) & (baseline < factor * losses))).all()
        estimates = list_estimates(x, losses.round(), np.full(4, best))
        assert x @ (estimates - best) ** 2 @ x == pytest.approx(4 * term_bound)


# Homework 2


def test_hw2_5_the_regret_with_copied_arms():
    template = "At $k=#$ these are # and #, and at $k=#$ they are # and #. All are within # of"
    *numbers, tolerance = parse_numbers("hw2", "experiment", template)
    for k, *stated in (numbers[:3], numbers[3:]):
        for (good_count, bad_count), expected in zip([(k, 1), (1, k)], stated, strict=True):
            assert round(np.log((k + 1) / good_count) / 0.1, 2) == expected
            losses = np.tile([0.25] * good_count + [0.75] * bad_count, (2000, 1))
            regret = (ll.MWU(eta=0.1).iterates(losses) * losses).sum() - 500
            assert abs(regret - expected) < tolerance


def test_hw2_6_the_constant_holds_and_is_tight():
    (divisor,) = parse_numbers("hw2", "sharper", r"+\frac{\eta^2}#\sum_t")
    mwu_with_prior = load_function("hw2", "prior", "mwu_with_prior")

    def compute_bound_ratio(losses, eta, prior):
        x = mwu_with_prior(losses, eta, prior)
        regrets = (x * losses).sum() - losses.sum(axis=0)
        return (regrets + np.log(prior) / eta).max() / (eta / divisor * (x * losses**2).sum())

    rng = np.random.default_rng(0)
    for eta in np.geomspace(0.01, 10, 30):
        losses, prior = rng.exponential(size=(50, 3)), rng.dirichlet(np.ones(3))
        assert compute_bound_ratio(losses, eta, prior) <= 1
    losses, prior = np.tile([0.0, 1.0], (2000, 1)), np.array([0.999, 0.001])
    assert 0.99 < compute_bound_ratio(losses, 0.01, prior) <= 1


# Homework 3


def test_hw3_4b_the_range_of_the_estimated_gap_in_the_experiments_runs():
    (gap,) = parse_numbers("hw3", "experiment", r"$\Delta T=#$ apart")
    extremes = parse_numbers("hw3", "experiment", "ranges from about # to about #")
    losses = ll.adversaries.constant([0.5, 0.9, 0.9], 400)
    result = ll.simulate(ll.Exp3.unmixed(3, 400), losses, runs=1000, trace=True)
    totals = result.trace.estimates.sum(axis=1)
    estimated_gap = totals[:, 1] - totals[:, 0]
    assert losses[:, 1].sum() - losses[:, 0].sum() == pytest.approx(gap)
    assert [estimated_gap.min(), estimated_gap.max()] == pytest.approx(extremes, rel=0.2)


@pytest.mark.slow
def test_hw3_4c_the_slack_doubles_when_the_horizon_quadruples():
    stated = parse_numbers("hw3", "experiment", "it does, from about # to about #")
    for horizon, expected in zip((400, 1600), stated, strict=True):
        totals = simulate_exp3((0.5,) * 3, horizon, 2000).totals
        assert is_mean_near(totals[0] - totals.min(axis=0), expected, rounding=0.5)


def test_hw3_5b_the_one_round_counterexample():
    n, eta, entry = parse_numbers(
        "hw3",
        "referee",
        r"Take $n=#$, $\eta=#$, $T=1$ and all losses 0. Whichever arm is drawn has $z=#$",
    )
    regret, upper_bound = parse_numbers(
        "hw3", "referee", r"=#$. The right side is $\ln20+100/20<#$"
    )
    x, z = np.full(n, 1 / n), -n / 2 * np.eye(n)[0]
    assert (z[0], x @ z - z.min()) == pytest.approx((entry, regret))
    assert ll.bounds.theorem_9(eta, [x], [z]) < upper_bound < regret


@pytest.mark.exhaustive
def test_hw3_5b_the_claimed_bound_fails_because_a_few_runs_are_trapped():
    loss, exponent = parse_numbers("hw3", "referee", "always lose 0 and $#$, with $T=10^#$")
    template = "The claimed bound is #, and a simulation puts the expected regret at about #"
    claimed_bound, expected_regret = parse_numbers("hw3", "referee", template)
    (trapped_percent,) = parse_numbers("hw3", "referee", "in about #% of the runs")
    horizon, runs, rng = 10**exponent, 6000, np.random.default_rng(1)
    assert round(np.sqrt(2 * horizon * np.log(2))) == claimed_bound
    eta = np.sqrt(2 * np.log(2) / horizon)
    regret, is_trapped = np.zeros(runs), np.zeros(runs, dtype=bool)
    active_runs, log_odds = np.arange(runs), np.zeros(runs)  # ln(x(0) / x(1))
    for remaining_rounds in reversed(range(horizon)):
        odds = np.exp(log_odds)
        drew_worse = np.flatnonzero(rng.random(len(active_runs)) * (1 + odds) < 1)
        step = (1 + 1 / odds) / 2
        step[drew_worse] = (loss - 1 / 2) * (1 + odds[drew_worse])
        log_odds += eta * step
        regret[active_runs[drew_worse]] += loss
        # Each draw of the likelier arm adds at least η/4 to |log_odds|. From 20, the probability
        # that the other arm is ever drawn is at most about 4 exp(-20) / η, or 2 in a million.
        if (is_decided := abs(log_odds) > 20).any():
            is_trapped[active_runs[log_odds < -20]] = True
            regret[active_runs[log_odds < -20]] += remaining_rounds * loss
            active_runs, log_odds = active_runs[~is_decided], log_odds[~is_decided]
            if not len(active_runs):
                break
    assert is_mean_above(regret, claimed_bound)
    assert is_mean_above(-regret[~is_trapped], -claimed_bound)
    assert is_mean_near(is_trapped, trapped_percent / 100, rounding=0.005)
    assert is_mean_near(regret, expected_regret, rounding=50)


def test_hw3_5c_subtracting_the_least_loss_keeps_step_4_in_every_run():
    losses, least_loss = np.random.default_rng(0).uniform(0.6, 1, (6, 3)), 0.6
    for eta in (0.1, 1.0, 10.0):
        trace = ll.exact(ll.Exp3(eta), losses - least_loss, trace=True).trace
        z = trace.estimates
        second_moment = (trace.paid[:, :, None] * z).sum(axis=(1, 2))
        regret = trace.paid.sum(axis=1) - z.sum(axis=1).min(axis=1)
        assert (regret <= np.log(3) / eta + eta * second_moment).all()
        assert trace.expect(second_moment) == pytest.approx(((losses - least_loss) ** 2).sum())


# Homework 4

HORIZONS = 4 ** np.arange(4, 9)


def compute_commit_regret(gap, m, horizon):
    """The exact pseudo-regret of explore-then-commit, when ties go to the better arm."""
    up, down = (0.5 + gap / 2) ** 2, (0.5 - gap / 2) ** 2
    distribution = np.ones(1)
    for _ in range(m):
        distribution = np.convolve(distribution, [down, 1 - up - down, up])
    return gap * (m + (horizon - 2 * m) * distribution[:m].sum())


def fit_slope(gaps, trial_counts):
    regrets = list(map(compute_commit_regret, gaps, trial_counts.round().astype(int), HORIZONS))
    return np.polyfit(np.log(HORIZONS), np.log(regrets), 1)[0]


def test_hw4_5a_and_5b_the_slopes_of_explore_then_commit():
    (gap,) = parse_numbers("hw4", "experiment", "With a gap of # the")
    expected = parse_numbers("hw4", "experiment", "those of $m$: about $#$ and $#$")
    expected += parse_numbers("hw4", "experiment", "The slope is $#$")
    slopes = [fit_slope([gap] * 5, m) for m in (HORIZONS**0.5, HORIZONS ** (2 / 3) / 2)]
    slopes.append(fit_slope(HORIZONS**-0.25 / 2, HORIZONS**0.5))
    assert slopes == pytest.approx(expected, abs=0.015)


@pytest.mark.slow
def test_hw4_5b_and_5c_exp3_ends_ahead_and_under_its_bound():
    horizon, gap = 4**8, 1 / 32
    adversary = ll.adversaries.Bernoulli([0.5 - gap / 2, 0.5 + gap / 2], horizon)
    regrets = ll.simulate(ll.Exp3.unmixed(2, horizon), adversary, runs=50, seed=0).pseudo_regrets
    assert is_mean_above(compute_commit_regret(gap, 256, horizon) - regrets, 0)
    assert is_mean_above(ll.bounds.unmixed(2, horizon) - regrets, 0)


def test_hw4_6b_and_6c_the_constants_of_the_tuned_bounds():
    def compute_bound(gap, m, horizon):
        (divisor,) = parse_numbers("hw4", "proof", r"at most $e^{-m\Delta^2/#}$")
        bound = gap * (m + horizon * np.exp(-m * gap**2 / divisor))
        assert compute_commit_regret(gap, m, horizon) <= bound
        return bound

    factor, offset = parse_numbers("hw4", "proof", r"\le#\,T^{2/3}+#")
    for horizon, gap in product((8, 9, 100, 1000), np.geomspace(0.001, 1, 30)):
        m = int(np.ceil(horizon ** (2 / 3) / 2))
        assert compute_bound(gap, m, horizon) <= factor * horizon ** (2 / 3) + offset

    (scale,) = parse_numbers("hw4", "proof", r"m=\lceil#\ln T/\Delta^2\rceil")
    log_factor, gap_factor = parse_numbers("hw4", "proof", r"at most $#\ln T/\Delta+#\Delta$")
    for horizon, gap in product((10**3, 10**6), (0.2, 0.5, 0.9)):
        m = int(np.ceil(scale * np.log(horizon) / gap**2))
        stated = log_factor * np.log(horizon) / gap + gap_factor * gap
        assert compute_bound(gap, m, horizon) <= stated


def test_hw4_6d_updating_escapes_a_rising_loss_but_only_exploring_finds_a_falling_one():
    ramp = np.interp(np.arange(2000), [100, 150], [0, 1])
    rising, falling = np.c_[ramp, 0 * ramp], np.c_[0.5 + 0 * ramp, 1 - ramp]
    bound = ll.bounds.unmixed(2, 2000)
    assert ll.simulate(ll.Greedy(), rising, runs=2).expected_regret < bound
    assert ll.simulate(ll.Greedy(), falling, runs=2).expected_regret > 5 * bound
    for losses in (rising, falling):
        regret = ll.simulate(ll.Exp3.unmixed(2, 2000), losses, seed=0).regret
        assert is_mean_above(bound - regret, 0)


# Homework 5

ADVICE = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, 0.5]])
TUNED_GAMMA = np.sqrt(np.log(3) / 8000)


def compute_h4_bound(eta, gamma, arms, experts, horizon, delta):
    margin = np.log((experts + 1) / delta) / (2 * gamma)
    return np.log(experts) / eta + (eta + gamma) * arms * horizon + (1 + eta + gamma) * margin


def simulate_exp4_ix(first_losses, second_losses, gamma, runs):
    """The experiment's regrets on two phases of 2,000 rounds, without the library."""
    rng, losses = np.random.default_rng(0), np.repeat([first_losses, second_losses], 2000, axis=0)
    totals, cost = np.zeros((3, runs)), np.zeros(runs)
    for row in losses:
        x = ADVICE.T @ softmax(-2 * TUNED_GAMMA * totals)
        arm = (rng.random(runs) < x[1]).astype(int)
        totals += ADVICE[:, arm] * row[arm] / (np.choose(arm, x) + gamma)
        cost += row[arm]
    return cost - (ADVICE @ losses.sum(axis=0)).min()


@pytest.mark.slow
def test_hw5_5a_only_the_bias_removes_the_tail():
    template = "about $#$, but about one run in ten passes the bound, and the worst has a regret"
    mean, divisor = parse_numbers("hw5", "experiment", f"{template} of about $T/#$")
    plain, biased = (simulate_exp4_ix((0, 0.499), (1, 0), g, 1000) for g in (0, TUNED_GAMMA))
    bound = compute_h4_bound(2 * TUNED_GAMMA, TUNED_GAMMA, 2, 3, 4000, 0.01)
    assert is_mean_near(plain, mean, expected_error=ll.standard_error(plain))
    assert is_mean_near(plain > bound, 0.1, expected_error=0.01)
    assert plain.max() == pytest.approx(4000 / divisor, rel=0.1)
    assert biased.max() < 0


@pytest.mark.slow
def test_hw5_5b_the_mean_regret_grows_with_the_bias():
    template = r"from about # at $\gamma=0$ to # at $\gamma_0$, and # at $#\gamma_0$"
    *means, largest_multiple = parse_numbers("hw5", "experiment", template)
    for multiple, mean in zip((0, 1, largest_multiple), means, strict=True):
        regret = simulate_exp4_ix((0, 0.5), (0, 0.5), multiple * TUNED_GAMMA, 200)
        assert is_mean_near(regret, mean, rounding=0.5)


def test_hw5_5c_the_probability_of_seeing_no_failure():
    template = r"$#^{#}\approx#\cdot10^{#}$"
    success, runs, mantissa, exponent = parse_numbers("hw5", "experiment", template)
    assert round(success**runs / 10**exponent) == mantissa
    (odds,) = parse_numbers("hw5", "experiment", "A probability of 1 in #, which")
    (percent,) = parse_numbers("hw5", "experiment", "the same result #% of the time")
    assert round(100 * (1 - 1 / odds) ** runs) == percent


def test_hw5_6c_the_counterexample_with_weights_that_depend_on_the_draw():
    (gamma,) = parse_numbers("hw5", "lemma", r"and $\gamma=#$")
    estimate, divisor = parse_numbers("hw5", "lemma", "estimate is $#$, so the sum is $T/#$")
    right_side, horizon = parse_numbers("hw5", "lemma", r"right side is #, and any $T\ge#$")
    ix_estimates = load_function("hw5", "estimates", "ix_estimates")
    x, arms = np.full((horizon, 2), 0.5), np.arange(horizon) % 2
    estimates = ix_estimates(x, arms, np.ones(horizon), gamma).sum(axis=1)
    assert estimates == pytest.approx(estimate)
    assert (estimates - 1).sum() == pytest.approx(horizon / divisor)
    assert horizon / divisor > right_side == 1 / (2 * gamma)


@pytest.mark.parametrize(("n", "horizon"), [(2, 1), (2, 10), (3, 7)])
def test_hw5_4_and_7c_against_an_enumeration_of_the_comparators(n, horizon):
    patient_total = load_function("hw5", "patient", "patient_total")
    losses = np.random.default_rng(0).random((horizon, n))
    for stay in range(1, horizon + 1):
        comparators = [
            arms
            for arms in product(range(n), repeat=horizon)
            if min(len(list(segment)) for _, segment in groupby(arms)) >= stay
        ]
        least_total = losses[np.arange(horizon), comparators].sum(axis=1).min()
        assert patient_total(losses, stay) == pytest.approx(least_total)
        assert len(comparators) <= (n * horizon) ** (horizon // stay)


def test_hw5_7c_the_constants_of_the_tuned_bound():
    template = r"#\sqrt{nTK}+#K+\Big(#\sqrt{\frac{nT}K}+#\Big)\ln\frac#\delta"
    a, b, c, d, numerator = parse_numbers("hw5", "proof", template)
    for n, T, delta in product((2, 5), (16, 400), (0.5, 1e-6)):
        K = np.sqrt(T) * np.log(n * T)
        gamma, confidence = np.sqrt(K / (n * T)), np.log(numerator / delta)
        stated = a * np.sqrt(n * T * K) + b * K + (c * np.sqrt(n * T / K) + d) * confidence
        # Halving δ is equivalent to replacing N + 1 by 2N.
        expected = compute_h4_bound(2 * gamma, gamma, n, np.exp(K), T, delta / 2)
        assert stated == pytest.approx(expected)

"""Values from an independent implementation, for the first seven chapters and chapter 13."""

import math
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from fixtures import TABLE_A, agrees_with

import lecture_lib as ll

TUNINGS = ["black_box", "mixed", "unmixed"]
HORIZONS = [2**10, 2**12, 2**14, 2**16, 2**18]
REGIMES = {
    "black_box": [(227.7, 0.3), (630.5, 0.7), (1667.9, 1.4), (4333.1, 2.1), (11128, 4)],
    "mixed": [(126.1, 0.4), (256.0, 0.5), (511.4, 0.9), (1022.1, 1.3), (2043.3, 1.8)],
    "unmixed": [(102.3, 0.4), (198.7, 0.5), (386.1, 0.8), (758.3, 1.1), (1497.5, 1.5)],
}
REFERENCE_RUNS = 200


def sweep_tunings(adversaries, arms, runs):
    """Each tuning's results on ``{(horizon, case): adversary}``."""
    games = {
        (name, *key): (getattr(ll.Exp3, name)(arms, key[0]), adversary)
        for name in TUNINGS
        for key, adversary in adversaries.items()
    }
    return ll.sweep(games, runs=runs)


def assert_slope(results, expected, rounding):
    slope = ll.fit_slope(HORIZONS, results)
    reference_error = slope.standard_error * math.sqrt(len(results[0].cost) / REFERENCE_RUNS)
    margin = 4 * math.hypot(slope.standard_error, reference_error) + rounding
    assert slope.value == pytest.approx(expected, abs=margin)


def make_stochastic_losses(arms, gap, horizon):
    return ll.adversaries.Bernoulli([(1 - gap) / 2] + [(1 + gap) / 2] * (arms - 1), horizon)


@pytest.mark.parametrize(
    ("losses", "parameters", "regret", "estimated_regret"),
    [
        ([(1, 1)], (0.5, 0, 1), 0, 1),
        (TABLE_A, (0.3, 0, 1), 1.045440647897, 1.782186379749),
        (TABLE_A, (0.05, 0.15, 1), 1.062886455104, 1.891159840615),
        (TABLE_A, (0.5, 0.3, 10), 1.063553120348, 1.895715626692),
    ],
)
def test_exact_regrets_on_small_tables(losses, parameters, regret, estimated_regret):
    truth = ll.exact(ll.Exp3(*parameters), losses)
    assert truth.regret == pytest.approx(regret, abs=1e-12)
    assert truth.estimated_regret == pytest.approx(estimated_regret, abs=1e-12)


def test_exact_costs_and_totals_for_stronger_comparators():
    advice = [[(1, 0, 0), (0, 0.5, 0.5), np.eye(3)[t % 3]] for t in range(5)]
    costs = [ll.exact(each, TABLE_A).cost for each in (ll.Exp3S(0.3, 0.1), ll.Exp4(0.3, advice))]
    assert costs == pytest.approx([2.651944909570, 2.065292705324], abs=1e-12)
    assert [ll.best_total(TABLE_A, S) for S in range(3)] == pytest.approx([1.6, 1.6, 1], abs=1e-12)


def assert_regimes(horizons):
    """Compare the regrets on constant losses with ``REGIMES``, and return the results."""
    tables = {(T,): ll.adversaries.constant([0.25] + [0.75] * 4, T) for T in horizons}
    results = sweep_tunings(tables, 5, REFERENCE_RUNS)
    for (name, T), result in results.items():
        assert agrees_with(result, *REGIMES[name][HORIZONS.index(T)]), (name, T)
    return results


@pytest.mark.slow
def test_regrets_on_constant_losses_at_short_horizons():
    assert_regimes(HORIZONS[:3])


@pytest.mark.slow
@pytest.mark.exhaustive
def test_regrets_and_slopes_on_constant_losses():
    results = assert_regimes(HORIZONS)
    for name, slope in zip(TUNINGS, [0.700, 0.502, 0.484], strict=True):
        assert_slope([results[name, T] for T in HORIZONS], slope, rounding=0.0005)


@pytest.mark.slow
@pytest.mark.exhaustive
def test_slopes_with_ten_arms_and_a_fixed_gap():
    results = sweep_tunings(
        {(T,): make_stochastic_losses(10, 0.1, T) for T in HORIZONS}, 10, runs=100
    )
    for name, slope in zip(TUNINGS, [0.89, 0.62, 0.62], strict=True):
        assert_slope([results[name, T] for T in HORIZONS], slope, rounding=0.005)


@pytest.fixture(scope="module")
def results_by_gap():
    adversaries = {
        (T, case): make_stochastic_losses(5, gap, T)
        for T in HORIZONS
        for case, gap in [("shrinking", math.sqrt(5 / T)), *((k, 2.0**-k) for k in range(5))]
    }
    return sweep_tunings(adversaries, 5, runs=50)


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize("name", TUNINGS)
def test_slopes_with_a_shrinking_gap_are_about_one_half(results_by_gap, name):
    assert_slope([results_by_gap[name, T, "shrinking"] for T in HORIZONS], 0.5, rounding=0.05)


@pytest.mark.slow
@pytest.mark.exhaustive
@pytest.mark.parametrize(("name", "slope"), list(zip(TUNINGS, [0.69, 0.50, 0.50], strict=True)))
def test_slopes_of_the_worst_gap(results_by_gap, name, slope):
    worst = [
        max(
            (results_by_gap[name, T, k] for k in range(5)),
            key=lambda result: result.expected_regret,
        )
        for T in HORIZONS
    ]
    assert_slope(worst, slope, rounding=0.005)


def test_regrets_on_the_seattle_forecasts():
    temperatures = pd.read_csv(files("lecture_lib") / "data/seattle-temp-max.csv")[
        "temp_max"
    ].to_numpy()
    forecasts = [
        [temperatures[max(0, day - window) : day].mean() for window in (1, 7, 30, day)]
        for day in range(1, len(temperatures))
    ]
    losses = np.minimum(abs(np.array(forecasts) - temperatures[1:, None]) / 10, 1)
    assert losses.shape == (1460, 4)
    assert losses.mean(axis=0) == pytest.approx([0.222, 0.274, 0.304, 0.554], abs=0.0005)
    assert agrees_with(ll.simulate(ll.Uniform(), losses, runs=2000), 169.8, rounding=0.05)
    for name, reference in zip(TUNINGS, [(109.3, 0.1), (73.9, 0.2), (68.5, 0.2)], strict=True):
        assert agrees_with(ll.simulate(getattr(ll.Exp3, name)(4, 1460), losses, 2000), *reference)

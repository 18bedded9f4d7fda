"""The search for a worst case, on objectives whose maxima are known."""

import math
import re

import numpy as np
import pytest

import lecture_lib as ll


def record_tables(arms, horizon, **options):
    """Return the result of a search for the largest sum, and every table that it evaluated."""
    tables = []

    def compute_sum(losses):
        tables.append(losses)
        return losses.sum()

    return ll.find_worst_case(compute_sum, arms, horizon, **options), np.array(tables)


def test_an_exhaustive_search_evaluates_every_binary_table_and_then_the_budget():
    worst, tables = record_tables(3, 2, budget=64)
    assert worst.is_exhaustive
    assert tables.shape == (64 + 64, 2, 3)
    assert set(tables[:64].ravel()) == {0, 1}
    assert len(np.unique(tables[:64], axis=0)) == 64
    assert ((tables >= 0) & (tables <= 1)).all()
    assert ((tables[64:] > 0) & (tables[64:] < 1)).any()
    assert "was exhaustive over the tables of 0 and 1: it tried all 64 of them" in str(worst)


def test_a_smaller_budget_is_kept_and_is_reported_as_not_exhaustive():
    worst, tables = record_tables(3, 2, budget=63)
    assert not worst.is_exhaustive
    assert len(tables) == 2 * 63
    assert set(tables[:63].ravel()) == {0, 1}
    assert "was not exhaustive" in str(worst)


@pytest.mark.parametrize("horizon", [2, 50])
def test_a_failed_search_is_never_called_a_proof(horizon):
    text = str(ll.find_worst_case(lambda losses: 0, 2, horizon, budget=16))
    assert "only sampled the tables with entries between 0 and 1" in text
    assert text.endswith("not finding one is not a proof.")


def test_an_isolated_binary_counterexample_is_found():
    target = [[1, 0], [0, 0], [1, 1], [0, 1]]
    worst = ll.find_worst_case(lambda losses: (losses == target).all(), 2, 4, budget=256)
    assert (worst.value, worst.losses.tolist()) == (1, target)


@pytest.mark.parametrize(("arms", "horizon"), [(2, 1), (3, 3), (4, 5)])
def test_an_interior_maximum_is_found(arms, horizon):
    target = np.random.default_rng(0).random((horizon, arms))
    worst = ll.find_worst_case(lambda losses: -((losses - target) ** 2).sum(), arms, horizon)
    np.testing.assert_allclose(worst.losses, target, atol=1e-2)
    assert worst.value == -((worst.losses - target) ** 2).sum()


def test_the_search_leaves_a_local_maximum_at_a_binary_table():
    def compute_two_peaks(losses):
        return max(1 - losses.sum(), 2 - 5 * np.linalg.norm(losses - 0.7))

    assert ll.find_worst_case(compute_two_peaks, 2, 2, 1000).value == pytest.approx(2, abs=1e-3)


def test_the_worst_regret_of_uniform_play_is_found_without_enumeration():
    def compute_regret(losses):
        return losses.mean(axis=1).sum() - losses.sum(axis=0).min()

    worst = ll.find_worst_case(compute_regret, arms=4, horizon=15, budget=2000)
    assert not worst.is_exhaustive
    assert worst.value == 15 * (1 - 1 / 4)


def test_minus_infinity_excludes_a_table():
    worst = ll.find_worst_case(lambda L: L.sum() if L.sum() <= 1.5 else -math.inf, 2, 2, 1000)
    assert 1.499 < worst.value <= 1.5


def test_the_seed_determines_the_search():
    first, again, other = (record_tables(2, 9, budget=40, seed=seed)[1] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_objective_may_modify_its_argument():
    def overwrite_losses(losses):
        losses -= 0.3
        return -abs(losses).sum()

    actual = ll.find_worst_case(overwrite_losses, 2, 2, budget=100)
    expected = ll.find_worst_case(lambda losses: -abs(losses - 0.3).sum(), 2, 2, budget=100)
    assert np.array_equal(actual.losses, expected.losses)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"objective": 3}, TypeError, "objective is 3"),
        ({"arms": 1}, ValueError, "arms is 1"),
        ({"horizon": 2.5}, TypeError, "horizon is 2.5"),
        ({"horizon": 10**12}, ValueError, "the limit is 100,000"),
        ({"budget": 0}, ValueError, "budget is 0"),
        ({"seed": -1}, ValueError, "seed is -1"),
        ({"objective": lambda losses: math.nan}, ValueError, "returned NaN"),
        ({"objective": lambda losses: None}, TypeError, "returned None"),
        ({"objective": lambda losses: "1"}, TypeError, "returned '1'"),
        ({"objective": lambda losses: losses[0]}, TypeError, "returned array("),
        ({"objective": lambda losses: ll.exact(ll.Uniform(), losses)}, TypeError, "returned Truth"),
    ],
)
def test_invalid_input_is_rejected(change, error, message):
    with pytest.raises(error, match=re.escape(message)):
        ll.find_worst_case(**{"objective": np.sum, "arms": 2, "horizon": 2, **change})

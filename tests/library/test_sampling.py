"""Sample means, Student's t quantiles, and the false-alarm rate of the sampling margin."""

import math

import numpy as np
import pytest

import lecture_lib as ll
from lecture_lib.sampling import MARGIN_CONFIDENCE, compute_margin, compute_t_quantile


@pytest.mark.parametrize("confidence", [0.5, 0.95, MARGIN_CONFIDENCE])
def test_t_quantile_matches_closed_forms(confidence):
    alpha = 1 - confidence**2
    expected = {
        1: math.tan(math.pi * confidence / 2),
        2: confidence * math.sqrt(2 / alpha),
        4: 2 * math.sqrt(math.cos(math.acos(math.sqrt(alpha)) / 3) / math.sqrt(alpha) - 1),
    }
    actual = {freedom: compute_t_quantile(freedom, confidence) for freedom in expected}
    assert actual == pytest.approx(expected, rel=1e-5)


def test_margin_is_four_standard_errors_if_they_are_exact():
    margin = compute_margin(ll.Sampled([0, 0, 0], [3, 0, np.inf]), ll.Sampled(0, [4, 0, 1]))
    assert margin == pytest.approx([20, 0, np.inf], rel=1e-5)


@pytest.mark.parametrize("scale", [0.1, 1, 10])
def test_a_small_sample_compared_with_a_large_one_gives_no_more_false_alarms(scale):
    rng = np.random.default_rng(0)
    small, large = ll.mean(rng.normal(size=(3, 10**5))), ll.mean(rng.normal(0, scale, (30, 10**5)))
    alarm_count = (abs(small.value - large.value) > compute_margin(small, large)).sum()
    assert alarm_count <= 6.3 + 4 * math.sqrt(6.3)  # a Poisson count, at the nominal rate


@pytest.mark.parametrize("sample_count", [2, 3, 10])
def test_false_alarm_rate_does_not_depend_on_sample_count(sample_count):
    means = ll.mean(np.random.default_rng(0).normal(size=(sample_count, 1_000_000)))
    alarm_count = (abs(means.value) > compute_margin(means)).sum()
    assert alarm_count == pytest.approx(63, abs=32)  # four standard deviations of a Poisson count


def test_masked_entries_are_ignored():
    samples = np.ma.masked_equal([[1, 5, -9], [3, -9, -9], [-9, -9, -9]], -9)
    assert ll.mean(samples[:, 0]) == ll.Sampled(2, 1, freedom=1)
    np.testing.assert_allclose(ll.mean(samples).value, [2, 5, np.nan])
    np.testing.assert_allclose(ll.standard_error(samples), [1, np.inf, np.inf])
    assert ll.mean(np.ma.masked_invalid([1, np.nan, 3, np.inf])) == ll.Sampled(2, 1, freedom=1)

"""The regret bounds agree with the tunings that they are stated for."""

import math

import numpy as np
import pytest

import lecture_lib as ll
from lecture_lib import bounds

SIZES = [(2, 100), (5, 10_000), (100, 10**6)]


@pytest.mark.parametrize(("n", "T"), SIZES)
def test_each_tuning_gives_its_stated_bound(n, T):
    unmixed, mixed, black_box = ll.Exp3.unmixed(n, T), ll.Exp3.mixed(n, T), ll.Exp3.black_box(n, T)
    assert bounds.theorem_6(n, T, unmixed.eta) == pytest.approx(bounds.unmixed(n, T))
    assert bounds.theorem_20_2(n, T, mixed.eta, mixed.gamma) == pytest.approx(bounds.mixed(n, T))
    assert bounds.black_box_at(n, T, black_box.gamma) == pytest.approx(bounds.black_box(n, T))
    assert (
        bounds.equation_12(ll.MWU.tuned(n, T).eta, np.ones((100, n)))
        <= bounds.full_feedback(n, T) + 1e-9
    )
    assert (math.exp(-black_box.eta), black_box.rho) == pytest.approx(
        (1 - black_box.gamma, n / black_box.gamma)
    )


@pytest.mark.parametrize("n", [2, 5, 100])
@pytest.mark.parametrize(("name", "constant"), [("unmixed", 4), ("mixed", 9), ("black_box", 27)])
def test_first_useful_horizon_matches_its_closed_form(n, name, constant):
    expected = math.floor(constant * n * math.log(n)) + 1
    assert bounds.first_useful_horizon(getattr(bounds, name), n) == expected


def test_a_bound_that_is_not_sublinear_is_rejected():
    with pytest.raises(ValueError, match="must be sublinear"):
        bounds.first_useful_horizon(lambda n, T: 2.0 * T, 2)


def test_a_one_element_list_keeps_its_shape_in_a_bound_and_is_a_scalar_in_a_learner():
    assert bounds.unmixed(2, [100]).shape == bounds.theorem_6(2, 100, [0.1]).shape == (1,)
    assert ll.Exp3([0.1]) == ll.Exp3(0.1)

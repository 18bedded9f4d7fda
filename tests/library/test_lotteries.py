import numpy as np
import pytest

from lecture_lib.lotteries import Lottery

GRID = 4000
EXTREMES = [2.0**-53, 0.25, 0.5, 1 - 2.0**-53, 1.0]


@pytest.mark.parametrize("gamma", [0.0, 0.3, 1.0])
@pytest.mark.parametrize("arms", [2, 7, 256, 257, 300])
def test_each_arm_gets_its_fraction_of_the_uniform_numbers(arms, gamma):
    weights = np.arange(1.0, arms + 1)
    q = (1 - gamma) * weights / weights.sum() + gamma / arms
    uniforms = (np.arange(GRID) + 0.5) / GRID
    draw = Lottery(np.tile(weights[:, None], GRID)).mixed(gamma).draw_arms(uniforms)
    # An arm owns at most two intervals, and each holds its fraction of the grid to within a point.
    assert np.bincount(draw.arm, minlength=arms) == pytest.approx(GRID * q, abs=2)
    assert draw.chance == pytest.approx(q[draw.arm])
    assert [Lottery(weights).mixed(gamma).draw_arms(u).arm for u in uniforms[::40]] == list(
        draw.arm[::40]
    )


@pytest.mark.parametrize("batch", [(), (2,), (128,)])
@pytest.mark.parametrize("uniform", EXTREMES)
def test_an_arm_of_probability_zero_is_never_drawn(uniform, batch):
    weights = np.multiply.outer([0, 0.1, 0, 0.1, 0.2, 0], np.ones(batch))
    for gamma in (0.0, np.zeros(batch)):
        draw = Lottery(weights).mixed(gamma).draw_arms(np.full(batch, uniform))
        assert np.isin(draw.arm, [1, 3, 4]).all()


@pytest.mark.parametrize("gamma", [1e-300, 2.0**-53, 0.25, 0.5, 1 - 2.0**-53, 1.0])
def test_mixing_draws_a_valid_arm_at_the_edges(gamma):
    uniforms = np.array([*EXTREMES, max(np.nextafter(gamma, 0), EXTREMES[0])])
    for arms in (2, 3, 10, 49):
        draw = Lottery(np.ones((arms, len(uniforms)))).mixed(gamma).draw_arms(uniforms)
        assert np.isin(draw.arm, range(arms)).all()

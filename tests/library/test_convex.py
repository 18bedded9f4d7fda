"""Convex losses on the ball: worked examples, reference implementations, bounds and extremes."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lecture_lib as ll
from lecture_lib.convex import (
    BanditDescent,
    GradientDescent,
    Losses,
    bowls,
    length,
    one_point,
    simulate,
    sphere,
)


def make_linear_losses(slopes):
    """f_t(x) = (1 + ⟨a_t, x⟩) / 2."""
    a = np.array(slopes, dtype=float)
    best = -a.sum(axis=0) / np.linalg.norm(a.sum(axis=0))
    return Losses(lambda t, x: (1 + x @ a[t]) / 2, lambda t, x: a[t] / 2, best, len(a), 0.5)


def generate_targets(rounds, dimension):
    return 0.3 * np.eye(dimension)[0] + 0.7 * sphere(np.random.default_rng(7), (rounds, dimension))


def test_gradient_descent_by_hand():
    # Steps of 0.75 to the left: the second is projected onto the ball.
    result = simulate(
        GradientDescent(eta=1.5), make_linear_losses([[1, 0]] * 3), runs=1, trace=True
    )
    assert result.played[0].tolist() == [[0, 0], [-0.75, 0], [-1, 0]]
    assert result.curves.tolist() == [[0.5, 0.625, 0.625]]


def test_bandit_descent_by_hand():
    learner, y = BanditDescent(eta=0.5, delta=0.5), np.zeros(2)
    y = learner.update(y, np.array([0.6, 0.8]), 0.5)  # to (-0.6, -0.8), projected to radius 0.5
    assert y == pytest.approx([-0.3, -0.4])
    y = learner.update(y, np.array([0.0, -1.0]), 0.25)  # the estimate is (0, -1)
    assert y == pytest.approx([-0.3, 0.1])


def project_gradient_step(y, gradient, eta, radius):
    unprojected = [a - eta * g for a, g in zip(y, gradient, strict=True)]
    norm = math.hypot(*unprojected)
    return unprojected if norm <= radius else [a * radius / norm for a in unprojected]


def compute_reference_regret(points, targets):
    best = [sum(column) / len(targets) for column in zip(*targets, strict=True)]
    pairs = zip(points, targets, strict=True)
    return sum(math.dist(x, a) ** 2 - math.dist(best, a) ** 2 for x, a in pairs) / 4


def test_gradient_descent_matches_the_reference_implementation():
    targets, points = generate_targets(250, 3), [[0, 0, 0]]
    for a in targets[:-1]:
        points.append(project_gradient_step(points[-1], (points[-1] - a) / 2, eta=3, radius=1))
    result = simulate(GradientDescent(eta=3), bowls(targets), runs=2, trace=True)
    np.testing.assert_allclose(result.played, [points] * 2, atol=1e-12)
    assert result.regret == pytest.approx([compute_reference_regret(points, targets)] * 2)


def test_bandit_descent_matches_the_reference_implementation():
    targets = generate_targets(250, 3)
    result = simulate(BanditDescent(eta=0.05, delta=0.3), bowls(targets), runs=3, trace=True)
    for played, centres, regret in zip(result.played, result.centres, result.regret, strict=True):
        y = [0, 0, 0]
        for x, centre, a in zip(played, centres, targets, strict=True):
            assert centre == pytest.approx(y, abs=1e-9)
            assert math.dist(x, y) == pytest.approx(0.3)
            estimate = 3 / 0.3 * math.dist(x, a) ** 2 / 4 * (x - centre) / 0.3
            y = project_gradient_step(y, estimate, eta=0.05, radius=0.7)
        assert regret == pytest.approx(compute_reference_regret(played, targets))


@pytest.mark.parametrize("dimension", [1, 2, 7])
def test_the_estimate_is_unbiased_for_the_smoothed_function_only(dimension):
    y, u = 0.5 * np.eye(dimension)[0], sphere(np.random.default_rng(0), (100_000, dimension))
    samples = one_point(length(y + 0.5 * u) ** 4, u, 0.5)
    mean, margin = samples.mean(axis=0), 4 * ll.standard_error(samples)
    assert (abs(mean - 2 * y) < margin).all()  # 4 (‖y‖² + δ²) y
    assert abs(mean[0] - 0.5) > margin[0]  # 4 ‖y‖² y


def test_directions_are_uniform():
    # Archimedes: on the sphere in three dimensions, a projection is uniform on [-1, 1].
    projections = sphere(np.random.default_rng(0), (100_000, 3)) @ [2 / 3, -1 / 3, 2 / 3]
    frequencies = np.histogram(projections, 10, (-1, 1))[0] / 100_000
    assert abs(frequencies - 0.1).max() < 4 * math.sqrt(0.1 * 0.9 / 100_000)


def test_bandit_descent_observes_only_the_loss_at_the_played_point():
    losses, learner = bowls(generate_targets(50, 2)), BanditDescent(eta=0.1, delta=0.2)
    result = simulate(learner, losses, runs=1, trace=True)

    def evaluate_at_played_points(t, x):
        return np.where((x == result.played[0, t]).all(axis=1), losses.value(t, x), 1)

    modified_losses = replace(losses, value=evaluate_at_played_points, gradient=None, best=[0, -1])
    assert (simulate(learner, modified_losses, runs=1, trace=True).played == result.played).all()


@pytest.mark.parametrize("learner_class", [GradientDescent, BanditDescent])
@pytest.mark.parametrize(
    "losses",
    [
        make_linear_losses([[1]] * 4000),
        make_linear_losses([[0.6, 0.8]] * 4000),
        make_linear_losses([[1, 0]] * 1500 + [[-1, 0]] * 2500),
        bowls(generate_targets(4000, 5)),
    ],
    ids=["linear 1-d", "linear 2-d", "switch", "quadratic"],
)
def test_regret_is_within_the_bound(learner_class, losses):
    learner = learner_class.tuned(losses)
    d, T, G = losses.dimension, losses.horizon, losses.lipschitz
    bound = G * T**0.5 if learner_class is GradientDescent else 2 * (d * (G + 1)) ** 0.5 * T**0.75
    result = simulate(learner, losses, runs=30)
    assert learner.bound(losses) == pytest.approx(bound)
    assert result.expected_regret + 4 * result.standard_error < bound


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([1e-100, 1e-9, 0.1, 10, 1e6, 1e100]),
    st.floats(1e-12, 1 - 1e-12),
    st.sampled_from([1, 2, 3, 2000]),
)
def test_played_points_stay_in_the_unit_ball(eta, delta, dimension):
    losses = make_linear_losses([[dimension**-0.5] * dimension] * 20)
    for learner in (GradientDescent(eta), BanditDescent(eta, delta)):
        result = simulate(learner, losses, runs=4, trace=True)
        assert np.linalg.norm(result.played, axis=-1).max() <= 1 + 1e-14
        assert np.isfinite(result.regret).all()


@pytest.mark.parametrize("horizon", [1, 99, 100, 101, 1234])
def test_the_curve_ends_with_the_last_round(horizon):
    result = simulate(BanditDescent(0.1, 0.1), bowls(generate_targets(horizon, 2)), runs=3)
    assert result.rounds[-1] == horizon
    assert result.curves.shape == (3, len(result.rounds))
    assert np.array_equal(result.rounds, ll.simulate(ll.Uniform(), [[0, 1]] * horizon).rounds)
    assert result.pseudo_regret == pytest.approx(result.expected_regret)


def test_the_seed_determines_the_result():
    game = BanditDescent(0.1, 0.1), bowls(generate_targets(30, 2))
    first = simulate(*game, seed=1).regret
    assert (first == simulate(*game, seed=1, trace=True).regret).all()
    assert (first != simulate(*game, seed=2).regret).all()


def test_the_minimum_horizon_in_the_error_message_is_accepted():
    with pytest.raises(ValueError, match=r"delta below 1.*horizon is 25.*at least 26"):
        BanditDescent.tuned(bowls(np.zeros((25, 10))))
    assert BanditDescent.tuned(bowls(np.zeros((26, 10)))).delta < 1


CONSTANT_LOSSES, LEARNER = bowls([[0, 0]] * 1000), BanditDescent(0.1, 0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: GradientDescent(0), "eta is 0"),
        (lambda: BanditDescent(math.nan, 0.1), "eta is nan"),
        (lambda: BanditDescent(0.1, 0), "delta is 0"),
        (lambda: BanditDescent(0.1, 1), "delta is 1"),
        (lambda: bowls([0.1, 0.2]), r"targets has shape \(2,\)"),
        (lambda: bowls([[]]), "targets has shape"),
        (lambda: bowls([[0, 0], [3, 4]]), "length in targets is 5"),
        (lambda: bowls([[0, math.nan]]), "length in targets is nan"),
        (lambda: replace(CONSTANT_LOSSES, best=[2, 0]), "best.* is 2"),
        (lambda: replace(CONSTANT_LOSSES, horizon=0), "horizon is 0"),
        (lambda: replace(CONSTANT_LOSSES, lipschitz=-1), "lipschitz is -1"),
        (lambda: simulate(LEARNER, CONSTANT_LOSSES, runs=0), "runs is 0"),
        (lambda: simulate(LEARNER, CONSTANT_LOSSES, seed=-1), "seed is -1"),
        (lambda: simulate(LEARNER, CONSTANT_LOSSES, runs=10**9), "past the limit"),
        (lambda: simulate(LEARNER, CONSTANT_LOSSES, runs=10**5, trace=True), "past the limit"),
    ],
)
def test_invalid_input_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "value",
    [
        lambda t, x: length(x) + 1,
        lambda t, x: length(x) - 1,
        lambda t, x: length(x) * math.nan,
        lambda t, x: x**2,
        lambda t, x: np.linalg.norm(x) / 100,
    ],
    ids=["above 1", "below 0", "NaN", "not reduced", "reduced over the runs"],
)
def test_an_invalid_loss_value_is_rejected(value):
    with pytest.raises(ValueError, match=r"In round 1, value returned"):
        simulate(LEARNER, replace(CONSTANT_LOSSES, value=value), runs=3)


@pytest.mark.parametrize(
    "game", [(ll.Uniform(), CONSTANT_LOSSES), (BanditDescent, CONSTANT_LOSSES), (LEARNER, [[0, 1]])]
)
def test_other_learner_and_loss_types_are_rejected(game):
    with pytest.raises(TypeError, match="Pass a GradientDescent"):
        simulate(*game)

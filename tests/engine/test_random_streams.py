"""Users' classes that draw random numbers themselves."""

# ruff: noqa: NPY002 - the global generator is the subject

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from fixtures import TABLE_A, TABLE_A_REGRET, PlainExp3, Thompson, agrees_with

import lecture_lib as ll

CONSTANT_LOSSES = ll.adversaries.constant([0.25, 0.75], 40)
MODULE_RNG = np.random.default_rng(7)
ENVIRONMENT = SimpleNamespace(rng=np.random.default_rng(8))
SETTINGS = {"rng": np.random.default_rng(9)}


def draw_by_default(rng=np.random.default_rng(10)):  # noqa: B008
    return rng.random()


class RngInSlots:
    __slots__ = ["rng"]

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def draw_uniform(self):
        return self.rng.random()


class RngOnClass:
    rng = random.Random(0)

    def draw_uniform(self):
        return self.rng.random()


def create_closure():
    rng = np.random.default_rng(0)
    return lambda: rng.random()


#: Where a generator may be kept. Each value creates a function that returns a uniform number.
SAMPLER_FACTORIES = {
    "Generator": lambda: np.random.default_rng(0).random,
    "unseeded": lambda: np.random.default_rng().random,
    "Philox": lambda: np.random.Generator(np.random.Philox(0)).random,
    "RandomState": lambda: np.random.RandomState(0).rand,
    "Random": lambda: partial(random.Random(0).uniform, 0, 1),
    "unseeded Random": lambda: partial(random.Random().uniform, 0, 1),
    "built-in method": lambda: random.Random(0).random,
    "nested": lambda: partial(lambda box: box["a"][0].random(), {"a": [random.Random(0)]}),
    "slots": lambda: RngInSlots().draw_uniform,
    "class attribute": lambda: RngOnClass().draw_uniform,
    "closure": create_closure,
    "module variable": lambda: lambda: next(MODULE_RNG.random() for _ in "a"),
    "attribute of a module variable": lambda: lambda: ENVIRONMENT.rng.random(),
    "entry of a module variable": lambda: lambda: SETTINGS["rng"].random(),
    "a helper's default argument": lambda: lambda: draw_by_default(),
    "np.random": lambda: lambda: np.random.rand(),
    "np.random's own method": lambda: np.random.rand,
    "random": lambda: lambda: random.random(),
}


class RandomLearner:
    """Plays arm 0 with probability 0.3, by its own random numbers."""

    eta = 0.1

    def __init__(self, sample):
        self.sample = sample

    def distribution(self):
        return [1, 0] if self.sample() < 0.3 else [0, 1]

    def update(self, arm, loss):
        pass


class RandomAdversary:
    """Bernoulli([0.4, 0.6]), by its own random numbers."""

    arms = 2

    def __init__(self, sample, horizon=40):
        self.sample, self.horizon = sample, horizon

    def losses(self, t, x):
        return [self.sample() < 0.4, self.sample() < 0.6]


class RandomBatchLearner(ll.Learner):
    def __init__(self):
        self.rng = np.random.default_rng()

    def start(self, shape):
        return SimpleNamespace(shape=shape, rng=np.random.default_rng())

    def play(self, state):
        first = self.rng.random(state.shape[1:]) * (state.rng.random(state.shape[1:]) < 0.6)
        return np.array([first, 1 - first])

    def update(self, state, draw, loss):
        state.shape = draw.shape


@pytest.fixture(params=SAMPLER_FACTORIES)
def create_sampler(request):
    return SAMPLER_FACTORIES[request.param]


def test_a_learners_random_numbers_are_independent_across_runs(create_sampler):
    result = ll.simulate(RandomLearner(create_sampler()), CONSTANT_LOSSES, runs=200)
    assert agrees_with(result, 40 * 0.7 * 0.5)
    # The standard deviation of a sample's standard deviation is about 1 / √(2 runs) of it.
    assert result.regret.std() == pytest.approx(0.5 * np.sqrt(40 * 0.21), rel=4 / np.sqrt(400))


def test_a_random_adversary_gives_the_regret_that_bernoulli_gives():
    expected = ll.simulate(ll.UCB(), ll.adversaries.Bernoulli([0.4, 0.6], 300), runs=5000)
    result = ll.simulate(ll.UCB(), RandomAdversary(np.random.default_rng(0).random, 300))
    assert result.standard_error > 0
    assert agrees_with(result, expected.expected_regret, expected.standard_error)


ENTRY_POINTS = {
    "learner": lambda create, seed: (
        ll.simulate(RandomLearner(create()), CONSTANT_LOSSES, 5, seed).curves
    ),
    "factory": lambda create, seed: (
        ll.simulate(lambda: RandomLearner(create()), CONSTANT_LOSSES, 5, seed).curves
    ),
    "one run": lambda create, seed: (
        ll.simulate(ll.UCB(), RandomAdversary(create()), 1, seed).curves
    ),
    "sweep": lambda create, seed: (
        ll.sweep({0: (ll.UCB(), RandomAdversary(create()))}, 5, seed)[0].curves
    ),
    "zero-sum": lambda create, seed: (
        ll.zero_sum.play(RandomLearner(create()), ll.UCB(), np.eye(2), 40, 5, seed)[0].average
    ),
    "defeat": lambda create, seed: ll.adversaries.defeat(RandomLearner(create()), 2, 40, seed),
}


def serialise_shared_generators():
    return pickle.dumps(
        [MODULE_RNG, ENVIRONMENT, RngOnClass.rng, random.getstate(), np.random.get_state()]
    )


@pytest.mark.parametrize("play", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
def test_the_seed_determines_the_result_and_generators_are_restored(create_sampler, play):
    np.random.standard_normal()  # leaves a cached normal number in the state
    before, first = serialise_shared_generators(), play(create_sampler, 0)
    assert serialise_shared_generators() == before
    random.random(), np.random.rand(), MODULE_RNG.random()
    assert np.array_equal(first, play(create_sampler, 0))
    assert not np.array_equal(first, play(create_sampler, 1))


def test_one_run_with_the_default_seed_is_repeatable():
    adversary = ll.adversaries.Bernoulli([0.4, 0.6], 300)
    results = [ll.simulate(Thompson(2), adversary, runs=1) for _ in range(4)]
    assert len({result.curves.tobytes() for result in results}) == 1


def test_an_unrelated_generator_does_not_change_the_result(monkeypatch):
    learner = RandomLearner(SAMPLER_FACTORIES["module variable"]())
    expected = ll.simulate(learner, CONSTANT_LOSSES, 5).curves
    monkeypatch.setitem(globals(), "another_rng", np.random.default_rng())
    monkeypatch.setitem(globals(), "alias", MODULE_RNG)
    assert np.array_equal(ll.simulate(learner, CONSTANT_LOSSES, 5).curves, expected)


def test_the_arguments_generator_does_not_advance_even_after_an_error():
    rng = np.random.default_rng(0)
    ll.simulate(RandomLearner(rng.random), CONSTANT_LOSSES)
    with pytest.raises(ZeroDivisionError):
        ll.simulate(RandomLearner(lambda: rng.random() / 0), CONSTANT_LOSSES)
    assert rng.random() == np.random.default_rng(0).random()


def test_a_factory_that_seeds_the_global_generator_does_not_override_the_seed():
    def create_learner():
        np.random.seed(0)
        return RandomLearner(lambda: np.random.rand())

    first, second = (ll.simulate(create_learner, CONSTANT_LOSSES, 5, seed) for seed in (1, 2))
    assert not np.array_equal(first.curves, second.curves)


def test_a_factory_may_draw_anew_for_each_run():
    def create_learner():
        uniform = np.random.rand()
        return RandomLearner(lambda: uniform)

    result = ll.simulate(create_learner, CONSTANT_LOSSES, runs=400)
    assert set(result.regret) == {0, 20}
    assert agrees_with(result, 0.7 * 20)


def test_the_players_get_different_streams_and_the_adversarys_ignores_the_learner():
    learner = RandomLearner(np.random.default_rng(0).random)
    adversary = RandomAdversary(np.random.default_rng(0).random)
    trace = ll.simulate(learner, adversary, runs=300, trace=True).trace
    # With the same first number, arm 0 (below 0.3) would always meet a loss (below 0.4).
    assert trace.losses[trace.arm[:, 0] == 0, 0, 0].min() == 0
    other_trace = ll.simulate(ll.UCB(), adversary, 300, trace=True).trace
    assert np.array_equal(other_trace.losses, trace.losses)


def test_threads_do_not_interleave_draws_from_the_global_generator():
    games = {key: (RandomLearner(lambda: np.random.rand()), CONSTANT_LOSSES) for key in range(4)}
    with ThreadPoolExecutor(4) as executor:
        parallel = ll.sweep(games, executor=executor)
    for label, result in ll.sweep(games).items():
        assert np.array_equal(result.curves, parallel[label].curves)


def test_a_batch_learners_generators_follow_the_seed():
    first, repeated, other = (
        ll.simulate(RandomBatchLearner(), CONSTANT_LOSSES, seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(first.regret, repeated.regret)
    assert not np.array_equal(first.regret, other.regret)
    assert agrees_with(first, 40 * 0.7 * 0.5)


def test_convex_losses_that_use_the_global_generator_follow_the_seed():
    noisy = ll.convex.Losses(lambda t, x: np.random.rand(len(x)), lambda t, x: 0 * x, [0], 5, 1)
    descent = ll.convex.GradientDescent(0.1)
    first, repeated, other = (ll.convex.simulate(descent, noisy, seed=s).cost for s in (1, 1, 2))
    assert first.tolist() == repeated.tolist() != other.tolist()


def test_defeat_predicts_the_single_run_that_has_its_seed(create_sampler):
    learner = RandomLearner(create_sampler())
    table = ll.adversaries.defeat(learner, 2, 100, seed=1)
    assert ll.simulate(learner, table, runs=1, seed=1).cost == 100
    assert ll.simulate(learner, table, runs=1, seed=2).cost < 100


def test_a_generator_that_is_seeded_during_play_is_refused():
    class SeedsLate(RandomAdversary):
        def losses(self, t, x):
            self.sample = self.sample or np.random.default_rng(0).random
            return super().losses(t, x)

    with pytest.raises(ValueError, match="Create the generator in __init__"):
        ll.simulate(ll.UCB(), SeedsLate(None))


@pytest.mark.parametrize("play", [ll.simulate, ll.exact])
def test_a_generator_that_the_seed_cannot_reach_is_refused(play):
    with pytest.raises(ValueError, match="the seed cannot reach its random numbers"):
        play(ll.Exp3(0.3), RandomAdversary(lambda: np.random.default_rng().random(), 12))


@pytest.mark.parametrize("play", [ll.exact, ll.ledgers.theorem_6])
def test_exact_refuses_random_players(create_sampler, play):
    for game in [
        (RandomLearner(create_sampler()), CONSTANT_LOSSES[:4]),
        (lambda: RandomLearner(create_sampler()), CONSTANT_LOSSES[:4]),
        (ll.Exp3(0.3), RandomAdversary(create_sampler(), 4)),
    ]:
        with pytest.raises(TypeError, match="cannot average over random numbers"):
            play(*game)


def test_exact_refuses_randomness_that_is_rare_or_on_one_sequence_only():
    class RarelyRandom(RandomAdversary):
        def losses(self, t, x):
            return [t == 2 and self.sample() < 1e-9, 0]

    class RandomAfterOneLoss(PlainExp3):
        def update(self, arm, loss):
            super().update(arm, np.random.rand() if loss == 0.8 else loss)

    for game in [
        (ll.Exp3(0.3), RarelyRandom(np.random.default_rng(0).random, 5)),
        (RandomAfterOneLoss(3, 0.3), TABLE_A),
        (RandomBatchLearner(), CONSTANT_LOSSES[:4]),
    ]:
        with pytest.raises(TypeError, match="cannot average over random numbers"):
            ll.exact(*game)


@pytest.mark.parametrize("create_learner", [lambda create: create(), lambda create: create])
def test_exact_accepts_a_generator_that_is_not_used(create_sampler, create_learner):
    def create():
        learner = PlainExp3(3, 0.3)
        learner.sample = create_sampler()
        return learner

    assert ll.exact(create_learner(create), TABLE_A).regret == pytest.approx(TABLE_A_REGRET)

"""A user's subclass of Learner, whose play returns a bare array."""

import re
from collections import defaultdict, deque, namedtuple
from dataclasses import dataclass, make_dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from fixtures import TABLE_A, TABLE_A_REGRET, BatchExp3, Grudge, agrees_with

import lecture_lib as ll


class Container:
    def __init__(self, totals):
        self.totals = totals


@pytest.mark.parametrize("runs", [1, 3, 120])
@pytest.mark.parametrize("adversary", [TABLE_A, Grudge(3, 50)])
def test_it_makes_the_same_draws_as_the_librarys(runs, adversary):
    custom, built_in = (
        ll.simulate(learner_class(0.3), adversary, runs, trace=True).trace
        for learner_class in (BatchExp3, ll.Exp3)
    )
    assert np.array_equal(custom.arm, built_in.arm)
    assert np.allclose(custom.x, built_in.x)


def test_it_works_wherever_a_learner_does():
    custom, built_in = BatchExp3(0.3), ll.Exp3(0.3)
    ledger = ll.ledgers.theorem_6(custom, TABLE_A)
    assert ledger.holds
    assert ledger.regret == pytest.approx(TABLE_A_REGRET, abs=1e-12)
    steps = [ll.Stepper(each, 3).step(1, 0.5).next_x for each in (custom, built_in)]
    assert np.allclose(*steps)
    sides = [
        ll.zero_sum.play(each, built_in, np.eye(2), 30)[0].regret for each in (custom, built_in)
    ]
    assert np.allclose(*sides)
    results = ll.sweep({eta: (BatchExp3(eta), TABLE_A) for eta in (0.3, 3.0)}, runs=5000)
    for eta, result in results.items():
        assert agrees_with(result, ll.exact(ll.Exp3(eta), TABLE_A).regret)
    with pytest.raises(ValueError, match="not deterministic"):
        ll.adversaries.defeat(custom, 3, 5)


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda totals: {"totals": totals, "t": 0}, lambda state: state["totals"]),
        (lambda totals: [0, totals], lambda state: state[1]),
        (lambda totals: deque([totals], 1), lambda state: state[state.maxlen - 1]),
        (lambda totals: defaultdict(int, a=totals), lambda state: state["a" * (1 + state["b"])]),
        (lambda totals: (totals,), lambda state: state[0]),
        (namedtuple("State", "totals"), lambda state: state.totals),
        (make_dataclass("State", ["totals"]), lambda state: state.totals),
        (make_dataclass("State", ["totals"], slots=True, frozen=True), lambda state: state.totals),
        (Container, lambda state: state.totals),
        (lambda totals: SimpleNamespace(a={"b": totals}), lambda state: state.a["b"]),
    ],
)
def test_exact_follows_a_state_in_any_container(wrap, unwrap):
    class Custom(BatchExp3):
        def start(self, shape):
            return wrap(super().start(shape))

        def play(self, state):
            return super().play(unwrap(state))

        def update(self, state, draw, loss):
            super().update(unwrap(state), draw, loss)

    assert ll.exact(Custom(0.3), TABLE_A).regret == pytest.approx(TABLE_A_REGRET, abs=1e-12)


@pytest.mark.parametrize(
    ("method", "body", "message"),
    [
        ("play", lambda self, totals: np.exp(-totals), "[1. 1. 1.] for one run, but probabilities"),
        ("play", lambda self, totals: (totals + 1) / (totals + 1).sum(), "w / w.sum(axis=0)"),
        ("play", lambda self, totals: totals + np.nan, "[nan nan nan]"),
        ("play", lambda self, totals: (totals.T + np.array([2, -1, 0])).T, "non-negative"),
        ("play", lambda self, totals: np.full(3, 1 / 3), "the shape (3,), but"),
        ("play", lambda self, totals: None, "Custom.play returned a NoneType"),
        ("play", lambda self, totals: ll.Lottery(totals), "negative, not finite, or all 0"),
        ("play", lambda self, totals: ll.Lottery(1 - totals), "negative, not finite, or all 0"),
        ("play", lambda self, totals: ll.Lottery(np.ones(3)), "the shape (3,), but"),
        ("play", lambda self, totals: ll.Weights(totals).mixed(1.5), "mixed(gamma) is 1.5"),
        ("update", lambda self, totals, draw, loss: totals + 1, "Change the state in place"),
    ],
)
@pytest.mark.parametrize("play", [ll.simulate, ll.exact])
def test_a_common_mistake_is_named(play, method, body, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        play(type("Custom", (BatchExp3,), {method: body})(0.3), TABLE_A)


def test_exact_refuses_an_array_in_the_state_that_has_no_axis_for_the_runs():
    class Custom(ll.Uniform):
        def start(self, shape):
            return {"weights": ll.Weights.equal(shape), "prior": np.arange(3)}

        def play(self, state):
            return state["weights"]

    with pytest.raises(ValueError, match=r"array of shape \(3,\)"):
        ll.exact(Custom(), TABLE_A)


def test_it_may_change_the_loss_that_it_is_given_and_count_rounds_on_itself():
    class Custom(BatchExp3):
        def __init__(self):
            self.t = 1

        def play(self, totals):
            return ll.Weights(-np.sqrt(np.log(3) / (3 * self.t)) * totals)

        def update(self, totals, draw, loss):
            loss /= draw.chance
            totals += draw.only(loss)
            self.t += 1

    custom, built_in = Custom(), ll.AnytimeExp3()
    ll.Stepper(custom, 3).step(0, 1)
    self_play = [
        ll.zero_sum.play(each, each, np.eye(3), 20)[0].regret for each in (custom, built_in)
    ]
    assert np.allclose(*self_play)
    for _ in "ab":
        assert np.allclose(
            ll.simulate(custom, TABLE_A).regret, ll.simulate(built_in, TABLE_A).regret
        )
    assert ll.exact(custom, TABLE_A).regret == pytest.approx(ll.exact(built_in, TABLE_A).regret)


def test_a_sweep_tells_apart_learners_whose_parameters_are_in_slots():
    @dataclass(slots=True)
    class Custom(BatchExp3):
        eta: float

    @dataclass(slots=True)
    class Derived(Custom):
        gamma: float = 0.0

    for eta, result in ll.sweep({k: (Derived(k), TABLE_A) for k in (0.01, 3.0)}, runs=5000).items():
        assert agrees_with(result, ll.exact(ll.Exp3(eta), TABLE_A).regret)

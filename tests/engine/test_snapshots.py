"""Each run's copy of a plain object must learn as the original would."""

import functools
import pickle
import re
import threading
from types import MethodType

import numpy as np
import pandas as pd
import pytest
from fixtures import TABLE_A, TABLE_A_REGRET, PlainExp3

import lecture_lib as ll
from lecture_lib.engine.snapshots import Snapshot


def compute_softmax(totals):
    weights = np.exp(-0.3 * (totals - totals.min()))
    return weights / weights.sum()


class Reference:
    """EXP3 with η = 0.3, which writes to ``totals`` and reads through ``read_totals``."""

    eta = 0.3

    def __init__(self):
        self.totals = np.zeros(3)

    def read_totals(self):
        return self.totals

    def distribution(self):
        return compute_softmax(self.read_totals())

    def update(self, arm, loss):
        self.totals[arm] += loss / self.distribution()[arm]


class RowView(Reference):
    def __init__(self):
        self.statistics = np.zeros((2, 3))
        self.totals = self.statistics[1]

    def read_totals(self):
        return self.statistics[1]


class ViewsWithoutBase(Reference):
    def __init__(self):
        statistics = np.zeros((4, 3), order="F")
        self.totals, self.reversed_totals = statistics[2], statistics[2, ::-1]

    def read_totals(self):
        return self.reversed_totals[::-1]


class ReadOnlyView(Reference):
    def __init__(self):
        super().__init__()
        self.windows = np.lib.stride_tricks.sliding_window_view(self.totals, 3)

    def read_totals(self):
        return self.windows[0]


class MaskedView(Reference):
    def __init__(self):
        super().__init__()
        self.masked = np.ma.masked_array(self.totals, [0, 0, 1])

    def read_totals(self):
        return self.masked.filled(self.totals[2])


class NestedLambda(Reference):
    def __init__(self):
        super().__init__()
        self.readers = {"totals": [lambda: self.totals]}

    def read_totals(self):
        return self.readers["totals"][0]()


class DefaultArgument(Reference):
    def __init__(self):
        super().__init__()
        self.read_totals = lambda *, totals=self.totals: totals


class StateInClosure:
    eta = 0.3

    def __init__(self):
        totals = np.zeros(3)

        def update(arm, loss):
            nonlocal totals
            totals = totals + np.eye(3)[arm] * loss / compute_softmax(totals)[arm]

        self.distribution, self.update = lambda: compute_softmax(totals), update


class BuiltInMethod(Reference):
    def __init__(self):
        super().__init__()
        self.read_totals = self.totals.copy


class AttachedMethod(Reference):
    def __init__(self):
        super().__init__()
        self.read_totals = MethodType(lambda self: self.totals, self)


class CachedMethod(Reference):
    def __init__(self):
        super().__init__()
        self.read_totals = functools.cache(lambda: self.totals)


class WrappedStepper:
    eta = 0.3

    def __init__(self):
        self.stepper = ll.Stepper(ll.Exp3(0.3), 3)

    def distribution(self):
        return self.stepper.x

    def update(self, arm, loss):
        self.stepper.step(arm, loss)


class WrappedPlainStepper(WrappedStepper):
    def __init__(self):
        self.stepper = ll.Stepper(RowView(), 3)


class LibraryObjects(Reference):
    def __init__(self):
        super().__init__()
        self.frame, self.pattern = pd.DataFrame(TABLE_A), re.compile("a")
        self.functions = [np.exp, np.sum, print, np.frompyfunc(abs, 1, 1), Ellipsis]


class WithLock(Reference):
    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class WithIterator(Reference):
    def __init__(self):
        super().__init__()
        self.rounds = (t for t in range(5))

    def update(self, arm, loss):
        next(self.rounds)
        super().update(arm, loss)


def assert_plays_as_exp3(learner):
    expected = ll.simulate(ll.Exp3(0.3), TABLE_A).regret
    assert np.array_equal(ll.simulate(learner, TABLE_A).regret, expected)
    assert ll.exact(learner, TABLE_A).regret == pytest.approx(TABLE_A_REGRET, abs=1e-12)
    assert ll.Stepper(learner, 3).step(0, 1).next_x[0] < 1 / 3


@pytest.mark.parametrize(
    "learner_class",
    [
        RowView,
        ViewsWithoutBase,
        ReadOnlyView,
        MaskedView,
        NestedLambda,
        DefaultArgument,
        StateInClosure,
        BuiltInMethod,
        AttachedMethod,
        CachedMethod,
        WrappedStepper,
        WrappedPlainStepper,
        LibraryObjects,
    ],
)
def test_a_copy_learns_as_the_original_would_and_leaves_it_unchanged(learner_class):
    assert_plays_as_exp3(learner := learner_class())
    assert learner.distribution() == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("learner_class", [WithLock, WithIterator])
def test_an_object_that_cannot_be_copied_needs_a_factory(learner_class):
    with pytest.raises(TypeError, match=rf"cannot be copied.*lambda: {learner_class.__name__}\("):
        ll.simulate(learner_class(), TABLE_A)
    assert_plays_as_exp3(learner_class)


def test_a_factory_that_returns_one_object_is_refused():
    learner = PlainExp3(3, 0.3)
    with pytest.raises(ValueError, match="the same PlainExp3 every time"):
        ll.simulate(lambda: learner, TABLE_A)


def test_a_slice_does_not_copy_its_base_and_read_only_memory_is_shared():
    constant = ll.adversaries.constant([0, 1], 10**9)
    (row, table), _ = Snapshot((np.zeros((1000, 3))[0], constant)).create_copy()
    assert row.base is None
    assert table is constant


def test_weights_survive_a_plain_pickle():
    weights = pickle.loads(pickle.dumps(ll.Weights.equal((2, 3))))
    weights.shrink(ll.Draw.of(weights.probabilities(), np.zeros(3, int)), np.log(3))
    assert weights.probabilities()[0] == pytest.approx(0.25)

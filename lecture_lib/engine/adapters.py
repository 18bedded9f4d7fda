"""Adapters for learners and adversaries that are written as plain classes for one run.

A plain learner has the methods ``distribution()`` and ``update(arm, loss)``. A plain adversary
has the attributes ``arms`` and ``horizon`` and the method ``losses(t, x)``. Every run gets an
object of its own: a copy of the one that was passed in, or a new one from a factory.
"""

import inspect
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lecture_lib import checks
from lecture_lib.engine.loss_tables import RANGE_RULE, read_table
from lecture_lib.engine.random_streams import RandomStreams, find_shared_generators
from lecture_lib.engine.rounds import is_built_in
from lecture_lib.engine.snapshots import Snapshot
from lecture_lib.lotteries import Draw, Lottery
from lecture_lib.protocol import Adaptive, Adversary, Learner, LossSequence
from lecture_lib.shapes import Array, PerRun, Shape

Factory = Callable[[], Any]


@dataclass
class PlainRuns:
    """The state of an adapter: one plain object for each run."""

    objects: list[Any]
    create_object: Factory
    shape: Shape
    t: int = 0
    #: Each call so far, with its arguments for every run. Only ``select_runs`` needs it.
    calls: list[tuple[str, tuple[Any, ...]]] | None = None

    def call_method(self, name: str, *arguments: Any) -> list[Any]:
        """Call a method of every object. Each argument is an array with the runs first."""
        if self.calls is not None:
            self.calls.append((name, arguments))
        columns = [each.tolist() if each.ndim == 1 else each.copy() for each in arguments]
        return list(map(operator.call, map(operator.attrgetter(name), self.objects), *columns))

    def select_runs(self, indices: PerRun) -> "PlainRuns":
        """Return the runs at the sorted ``indices``. A repeated run is rebuilt by replaying it."""
        repeats = np.flatnonzero(np.diff(indices, prepend=-1) == 0)
        clones = replace(self, objects=[self.create_object() for _ in repeats], calls=None)
        calls = [
            (name, tuple(a[indices] for a in arguments)) for name, arguments in self.calls or ()
        ]
        for name, arguments in calls:
            clones.call_method(name, *(each[repeats] for each in arguments))
        objects = [self.objects[index] for index in indices.tolist()]
        for index, clone in zip(repeats.tolist(), clones.objects, strict=True):
            objects[index] = clone
        return replace(self, objects=objects, shape=(self.shape[0], len(objects)), calls=calls)

    def stack_vectors(self, method: str, vectors: list[Any], *, is_distribution: bool) -> Array:
        """Validate what ``method`` returned in each run, and return it in the batch's shape."""
        if (stacked := self._stack_if_valid(vectors, is_distribution)) is not None:
            return np.ascontiguousarray(stacked.T).reshape(self.shape)
        invalid = next(v for v in vectors if self._stack_if_valid([v], is_distribution) is None)
        values = np.zeros(1)
        with suppress(TypeError, ValueError):
            values = np.array(0 if invalid is None else invalid, dtype=float)
        rule = checks.describe_distribution_rule(values) if is_distribution else RANGE_RULE
        raise ValueError(
            f"In round {self.t + 1} (t = {self.t}), {type(self.objects[0]).__name__}.{method} "
            f"returned {invalid!r}. It must return {self.shape[0]} numbers, one for each arm, "
            f"and {rule}"
        )

    def _stack_if_valid(self, vectors: list[Any], is_distribution: bool) -> Array | None:
        try:
            stacked = np.array(vectors, dtype=float)
        except (TypeError, ValueError):
            return None
        if stacked.shape != (len(vectors), self.shape[0]) or not stacked.min() >= 0:
            return None
        if is_distribution:
            return stacked if abs(stacked.sum(axis=1) - 1).max() <= checks.SUM_TOLERANCE else None
        return stacked if stacked.max() <= 1 else None


class Plain:
    """The base of both adapters. ``prototype`` is read and copied, and never played."""

    def __init__(self, prototype: Any, factory: Factory | None) -> None:
        self.prototype, self.factory = prototype, factory

    def start(self, shape: Shape, streams: RandomStreams | None = None) -> PlainRuns:
        name, snapshot = type(self.prototype).__name__, Snapshot(self.prototype)
        if snapshot.errors and not self.factory:
            raise TypeError(
                f"Each run needs its own {name}, but this one cannot be copied "
                f"({snapshot.errors[0]}). Pass a factory that makes one: lambda: {name}(...)."
            )

        def create_object() -> Any:
            if not self.factory:
                player, generators = snapshot.create_copy()
            elif (player := self.factory()) is self.prototype:
                raise ValueError(
                    f"The factory returns the same {name} every time, which all runs would share. "
                    f"It must make a new one: lambda: {name}(...)."
                )
            else:
                generators = Snapshot(player).generators
            if streams:
                streams.seed_owned(generators)
            return player

        return PlainRuns([create_object() for _ in np.ndindex(shape[1:])], create_object, shape)


class PlainLearner(Plain, Learner):
    """A plain learner, run as a batch."""

    def __init__(self, prototype: Any, factory: Factory | None) -> None:
        usage = "distribution() and update(arm, loss). A class with start and play needs Learner"
        _require_attributes(
            prototype, "learner", ["distribution", "update"], f"{usage} as its base"
        )
        super().__init__(prototype, factory)
        self.full_feedback = getattr(prototype, "full_feedback", False)

    def play(self, runs: PlainRuns) -> Lottery:
        vectors = runs.call_method("distribution")
        return Lottery(runs.stack_vectors("distribution()", vectors, is_distribution=True))

    def update(self, runs: PlainRuns, draw: Draw, loss: PerRun) -> None:
        feedback: Any = np.asarray(loss).ravel()
        if self.full_feedback:
            feedback = np.broadcast_to(loss, draw.shape).T.reshape(-1, draw.shape[0])
        runs.call_method("update", np.asarray(draw.arm).ravel(), feedback)
        runs.t += 1


class PlainAdversary(Plain, Adaptive):
    """A plain adversary, run as a batch."""

    def __init__(self, prototype: Any, factory: Factory | None) -> None:
        _require_attributes(prototype, "adversary", ["arms", "horizon", "losses"], "losses(t, x)")
        super().__init__(prototype, factory)
        self.arms, self.horizon = checks.game_size(prototype.arms, prototype.horizon)

    def respond(self, runs: PlainRuns, t: int, x: Array) -> Array:
        runs.t, rows = t, x.T.reshape(-1, self.arms)
        vectors = runs.call_method("losses", np.full(len(rows), t), rows)
        return runs.stack_vectors("losses(t, x)", vectors, is_distribution=False)


def adapt_learner(argument: object) -> Learner:
    """Return the learner itself, or an adapter if it is a plain object or a factory for one."""
    learner, factory = _resolve_factory(argument, "learner", "update")
    return learner if isinstance(learner, Learner) else PlainLearner(learner, factory)


def adapt_adversary(argument: object) -> Adversary:
    """Return the adversary itself, an adapter for a plain object or a factory, or a table."""
    adversary, factory = _resolve_factory(argument, "adversary", "horizon")
    if isinstance(adversary, Adversary):
        return adversary
    is_plain = callable(getattr(adversary, "losses", None)) or hasattr(adversary, "horizon")
    if factory or (is_plain and not hasattr(adversary, "__array__")):
        return PlainAdversary(adversary, factory)
    return LossSequence(*read_table(adversary))


def has_user_code(player: object) -> bool:
    """Return whether playing an adapted learner or adversary runs code from outside the library."""
    return isinstance(player, Plain) or not is_built_in(player)


def start_player(player: Any, shape: Shape, streams: RandomStreams) -> Any:
    """Return a player's state before the first round, with its generators seeded by ``streams``."""
    streams.begin_player()
    start: Callable[..., Any] = getattr(player, "start", lambda shape: None)
    if not has_user_code(player):
        return start(shape)
    if isinstance(player, Plain):
        streams.seed_shared(generators := find_shared_generators(player.prototype, player.factory))
        state = start(shape, streams)
    else:
        streams.seed_shared(generators := find_shared_generators(player))
        # A Learner is played itself, so undo its assignments, such as a count of the rounds.
        streams.callback(object.__setattr__, player, "__dict__", dict(vars(player)))
        streams.seed_owned(Snapshot((state := start(shape), player)).generators)
    streams.seed_shared(generators)  # again, since a constructor may have called np.random.seed
    return state


def _resolve_factory(argument: Any, role: str, attribute: str) -> tuple[Any, Factory | None]:
    """Return an instance, and the factory that made it. A callable with ``attribute`` is none."""
    if not callable(argument) or (hasattr(argument, attribute) and not isinstance(argument, type)):
        return argument, None
    try:
        inspect.signature(argument).bind()
    except TypeError:
        name = getattr(argument, "__name__", "it")
        raise TypeError(
            f"The {role} is {name} itself, which needs arguments. Pass an instance: {name}(...), "
            f"or a factory that makes one: lambda: {name}(...)."
        ) from None
    with RandomStreams(np.random.SeedSequence(0)) as streams:
        streams.seed_shared(find_shared_generators(argument))
        return argument(), argument


def _require_attributes(player: object, role: str, names: list[str], usage: str) -> None:
    if missing := [name for name in names if not hasattr(player, name)]:
        raise TypeError(
            f"The {role} is a {type(player).__name__}, which has no {' or '.join(missing)}. "
            f"Your own {role} needs {', '.join(names)}, to be called as {usage}."
        )

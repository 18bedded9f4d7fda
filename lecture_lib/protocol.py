"""The rules of the game (Definition 1): what a learner and an adversary may see and must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from lecture_lib.lotteries import Distribution, Draw
from lecture_lib.shapes import Array, PerRun, Shape


class Learner(ABC):
    """A rule for choosing arms, written for a whole batch of runs at once.

    A learner holds only its parameters. What it learns lives in the state that ``start`` returns:
    an array of the batch's shape, a ``Weights``, or a ``SimpleNamespace``, dict, list or object
    of these and of numbers that all runs share, such as the round.

    The batch's shape is ``(arms, runs)``, or ``(arms,)`` for a single run, so reduce over
    ``axis=0``.
    """

    #: When true, ``update`` receives every arm's loss in place of the drawn arm's.
    full_feedback: bool = False
    #: The parameters that may differ from run to run, each with its validator.
    per_run: ClassVar[dict[str, Callable[[str, Any], PerRun]]] = {}

    def __post_init__(self) -> None:
        for name, validate in self.per_run.items():
            value = validate(name, getattr(self, name))
            vars(self)[name] = value.item() if np.shape(value) == (1,) else value  # it is frozen

    @abstractmethod
    def start(self, shape: Shape) -> Any:
        """The state before the first round."""

    @abstractmethod
    def play(self, state: Any) -> Distribution | Array:
        """This round's probabilities, in the batch's shape or as a ``Lottery`` or ``Weights``.

        It must leave the state as it is.
        """

    @abstractmethod
    def update(self, state: Any, draw: Draw, loss: PerRun) -> None:
        """Change the state in place, having drawn ``draw.arm`` and paid ``loss``."""

    def check_game(self, arms: int, horizon: int) -> None:  # noqa: B027 (optional)
        """Raise a ``ValueError`` if this learner cannot play a game of this size."""

    def check_losses(self, means: Array) -> None:  # noqa: B027 (optional)
        """Raise a ``ValueError`` if it cannot play a game with these rows of expected losses."""

    def count_weights(self, arms: int) -> int:
        """Return the number of weights that one run keeps, to which the memory limits apply."""
        return arms


class Adversary:
    """A source of losses for ``horizon`` rounds and ``arms`` arms."""

    arms: int
    horizon: int
    #: Rows of expected losses, with a column for each arm, if they are known before play.
    means: Array | None = None

    @property
    def names(self) -> list[str]:
        return [f"arm {arm}" for arm in range(self.arms)]

    def find_best_arms(self, runs: int) -> PerRun:
        """Return each run's arm of least expected total loss, or None if only play can tell."""
        return None


class Oblivious(Adversary, ABC):
    """An adversary whose losses do not depend on the learner."""

    @abstractmethod
    def generate_losses(self, rounds: range, shape: Shape, rng: np.random.Generator) -> Array:
        """Return the losses of ``rounds``: ``(rounds, *shape)``, or ``(rounds, arms)`` for all."""


class LossSequence(Oblivious):
    """A validated ``(rounds, arms)`` table, which every run faces."""

    def __init__(self, table: Array, names: list[str]) -> None:
        self.table = self.means = table
        self.horizon, self.arms = table.shape
        self._names = names

    @property
    def names(self) -> list[str]:
        return self._names

    def generate_losses(self, rounds: range, shape: Shape, rng: np.random.Generator) -> Array:
        return self.table[rounds.start : rounds.stop]


class Adaptive(Adversary, ABC):
    """An adversary that sees each distribution before it chooses, but no draw (Remark 3)."""

    def start(self, shape: Shape) -> Any:
        """The state before the first round, of the same kinds as a learner's."""
        return None

    @abstractmethod
    def respond(self, state: Any, t: int, x: Array) -> Array:
        """The losses of round ``t``, counted from 0, in the shape of the distributions ``x``."""

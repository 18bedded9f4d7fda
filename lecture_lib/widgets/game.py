"""The bandit game with the reader as the learner."""

from collections.abc import Iterator
from html import escape
from itertools import count
from typing import Any

import ipywidgets as widgets
import numpy as np

from lecture_lib.adversaries import Table
from lecture_lib.engine.simulation import simulate
from lecture_lib.learners import Exp3
from lecture_lib.results import Result
from lecture_lib.widgets.display import display_with_fallback


class Game:
    """What ``play`` returns: a button for each arm, and the losses observed so far."""

    def __init__(self, loss_tables: Iterator[Any]) -> None:
        self.loss_tables = loss_tables
        self.restart_button = widgets.Button(description="Start again")
        self.restart_button.on_click(self.start_game)
        self.report = widgets.HTML()
        self.controls = widgets.HBox(layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([self.controls, self.report])
        self.start_game()

    def start_game(self, _: object = None) -> None:
        self.losses = Table(next(self.loss_tables))
        self.pulls: list[int] = []
        self.buttons = [widgets.Button(description=name) for name in self.losses.names]
        for arm, button in enumerate(self.buttons):
            button.on_click(lambda _, arm=arm: self.pull_arm(arm))
        self.controls.children = [*self.buttons, self.restart_button]
        self._update_report()

    def pull_arm(self, arm: int) -> None:
        """Play one round. A click that arrives after the last round is ignored."""
        if len(self.pulls) < self.losses.horizon:
            self.pulls.append(arm)
            self._update_report()

    def _update_report(self) -> None:
        table, names, horizon = self.losses.table, self.losses.names, self.losses.horizon
        paid = [table[t, arm] for t, arm in enumerate(self.pulls)]
        is_over = len(paid) == horizon
        lines = [f"{len(paid)} of {horizon} rounds played. You have paid {sum(paid):g}."]
        if paid:
            lines.insert(0, f"Round {len(paid)}: {names[self.pulls[-1]]} cost you {paid[-1]:g}.")
        for arm, name in enumerate(names):
            observed = [f"{table[t, arm]:g}" for t, pull in enumerate(self.pulls) if pull == arm]
            total = f" (its total was {table[:, arm].sum():g})" if is_over else ""
            lines.append(f"{name}{total}: you saw {' '.join(observed) or 'nothing'}")
        if is_over:
            regret = sum(paid) - table.sum(axis=0).min()
            baseline = simulate_baseline(self.losses)
            lines.append(
                f"Your regret is {regret:g}. On the same losses EXP3's is "
                f"{baseline.expected_regret:.1f} on average, and you beat "
                f"{(baseline.regret > regret + 1e-9).mean():.0%} of its 1,000 runs."
            )
        self.report.value = "<br>".join(map(escape, lines))
        for button in self.buttons:
            button.disabled = is_over

    def __repr__(self) -> str:
        return (
            f"A game of {self.losses.horizon} rounds with {self.losses.arms} arms. "
            "Play it in the online book, or in a running notebook."
        )

    def _ipython_display_(self) -> None:
        fallback = {"text/plain": repr(self), "text/html": escape(repr(self))}
        display_with_fallback(self.widget, fallback)


def simulate_baseline(losses: Table) -> Result:
    """Return the runs of EXP3 with which the reader's regret is compared."""
    return simulate(Exp3.unmixed(losses.arms, losses.horizon), losses, runs=1000)


def play(losses: Any) -> Game:
    """Play a game yourself by clicking arms, and then compare with EXP3.

    ``losses`` is a function that returns a new ``(rounds, arms)`` table for each game. It may also
    be a table: then each later game permutes its rounds and its arms.

    >>> ll.play([[0, 1]] * 20)
    A game of 20 rounds with 2 arms. Play it in the online book, or in a running notebook.
    """
    return Game((losses() for _ in count()) if callable(losses) else _generate_permutations(losses))


def _generate_permutations(losses: Any) -> Iterator[Any]:
    yield losses
    rng, table = np.random.default_rng(), Table(losses).table
    while True:
        yield rng.permutation(rng.permutation(table), axis=1)

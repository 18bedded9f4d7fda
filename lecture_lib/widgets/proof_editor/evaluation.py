"""Evaluating each proof on the game that a reader has entered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np

from lecture_lib import ledgers
from lecture_lib.adversaries import Table, Watcher
from lecture_lib.engine.simulation import simulate
from lecture_lib.learners import MWU, Exp3
from lecture_lib.ledgers import Ledger, Link
from lecture_lib.results import Trace
from lecture_lib.shapes import Array
from lecture_lib.widgets.proof_editor.parsing import parse_numbers, parse_scalar, parse_table

Entries = Mapping[str, str]


@dataclass(frozen=True)
class Evaluation:
    ledger: Ledger
    hypotheses: Mapping[str, object]  #: Whether the game satisfies each.
    relation: str = "≤"  #: How the conclusion compares the ledger's regret and bound.

    @property
    def dropped(self) -> list[str]:
        """The hypotheses that the game violates."""
        return [name for name, holds in self.hypotheses.items() if not holds]

    @property
    def conclusion_holds(self) -> bool:
        return Link("", "", self.ledger.regret, self.relation, "", self.ledger.bound).holds


def evaluate_proposition_4(entries: Entries) -> Evaluation:
    losses, x = parse_table(entries["losses"]), parse_numbers("x", entries["x"])
    if len(losses) > 1:
        raise ValueError("Proposition 4 is about one round, so give one row of losses.")
    draw = entries["draw"].strip()
    q = parse_numbers("The distribution of the draw", draw) if draw else x
    is_fixed = entries["adversary"] == "fixed"
    if not is_fixed:  # a peeking adversary sees the drawn arm with probability 1
        losses = Watcher(losses, bounded=False).respond(None, 0, np.eye(losses.size)).T
    hypotheses = {"every x(i) > 0": min(x) > 0, "a draw from x": q == x, "fixed losses": is_fixed}
    return Evaluation(ledgers.proposition_4(x, losses, q), hypotheses, "=")


def evaluate_theorem_9(entries: Entries) -> Evaluation:
    losses, eta, adversary = _parse_game(entries)
    # MWU's distributions do not depend on the draws, so every run has the same losses.
    trace = cast(Trace, simulate(MWU(eta), adversary, runs=1, trace=True).trace)
    return Evaluation(ledgers.theorem_9(eta, trace.losses[0]), {"losses ≥ 0": losses.min() >= 0})


def evaluate_proposition_8(entries: Entries) -> Evaluation:
    _, eta, adversary = _parse_game(entries)
    hypotheses = {"fixed losses": isinstance(adversary, Table)}
    return Evaluation(ledgers.proposition_8(Exp3(eta), adversary), hypotheses)


def evaluate_theorem_6(entries: Entries) -> Evaluation:
    losses, eta, adversary = _parse_game(entries)
    return Evaluation(
        ledgers.theorem_6(Exp3(eta), adversary), _check_loss_hypotheses(losses, adversary)
    )


def evaluate_theorem_20_2(entries: Entries) -> Evaluation:
    losses, eta, adversary = _parse_game(entries)
    gamma = parse_scalar("γ", entries["gamma"], 0, 1)
    is_eta_small = Link("", "", eta, "≤", "", gamma / adversary.arms).holds
    hypotheses = _check_loss_hypotheses(losses, adversary) | {"η ≤ γ/n": is_eta_small}
    return Evaluation(ledgers.theorem_20_2(Exp3(eta, gamma), adversary), hypotheses)


def _parse_game(entries: Entries) -> tuple[Array, float, Table | Watcher]:
    losses, eta = parse_table(entries["losses"]), parse_scalar("η", entries["eta"], 0.001, 10)
    adversary_class = Table if entries["adversary"] == "fixed" else Watcher
    return losses, eta, adversary_class(losses, bounded=False)


def _check_loss_hypotheses(losses: Array, adversary: object) -> dict[str, object]:
    is_bounded = 0 <= losses.min() <= losses.max() <= 1
    return {"losses in [0, 1]": is_bounded, "fixed losses": isinstance(adversary, Table)}

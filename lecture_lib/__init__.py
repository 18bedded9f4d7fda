"""Adversarial bandits, small enough to read: the library behind the book.

Read these modules in this order, about 700 lines in all:

1. ``protocol``: the game, and what a learner and an adversary must do.
2. ``estimators``: the importance-weighted estimate.
3. ``learners``: EXP3, multiplicative weights and three baselines.
4. ``adversaries``: loss sequences, and adaptive adversaries.
5. ``bounds``: the lectures' regret bounds.
6. ``engine.rounds`` and ``engine.simulation``: the loop that plays a game.

Part II adds ``high_probability``, ``anytime``, ``experts``, ``tracking``, ``label_efficient``,
``zero_sum`` and ``convex``. ``ledgers`` evaluates the proofs.

Importing the package loads NumPy alone. Figures and widgets load their libraries on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lecture_lib import adversaries, bounds, convex, ledgers, zero_sum
from lecture_lib.anytime import UCB, AnytimeExp3, Doubling, TsallisINF
from lecture_lib.engine.enumeration import exact
from lecture_lib.engine.simulation import simulate
from lecture_lib.estimators import estimate
from lecture_lib.experts import Exp4
from lecture_lib.high_probability import Exp3IX, Exp3P
from lecture_lib.label_efficient import Looker
from lecture_lib.learners import MWU, Exp3, FollowTheLeader, Greedy, Uniform
from lecture_lib.lotteries import Draw, Lottery, Weights
from lecture_lib.protocol import Learner
from lecture_lib.sampling import Sampled, mean, standard_error
from lecture_lib.stepping import Stepper
from lecture_lib.sweeps import fit_slope, sweep
from lecture_lib.tracking import Exp3S, best_total
from lecture_lib.worst_case import find_worst_case

if TYPE_CHECKING:
    from lecture_lib.show import figures
    from lecture_lib.show.check_display import check
    from lecture_lib.show.text import source, table
    from lecture_lib.widgets.explorer import explore
    from lecture_lib.widgets.game import play
    from lecture_lib.widgets.practice import practice
    from lecture_lib.widgets.proof_editor.widget import break_the_proof

__all__ = [
    "MWU",
    "UCB",
    "AnytimeExp3",
    "Doubling",
    "Draw",
    "Exp3",
    "Exp3IX",
    "Exp3P",
    "Exp3S",
    "Exp4",
    "FollowTheLeader",
    "Greedy",
    "Learner",
    "Looker",
    "Lottery",
    "Sampled",
    "Stepper",
    "TsallisINF",
    "Uniform",
    "Weights",
    "adversaries",
    "best_total",
    "bounds",
    "break_the_proof",
    "check",
    "convex",
    "estimate",
    "exact",
    "explore",
    "figures",
    "find_worst_case",
    "fit_slope",
    "ledgers",
    "mean",
    "play",
    "practice",
    "simulate",
    "source",
    "standard_error",
    "sweep",
    "table",
    "zero_sum",
]

#: The module of each public name that is imported on first use.
_LAZY_MODULES = {
    "break_the_proof": "widgets.proof_editor.widget",
    "check": "show.check_display",
    "explore": "widgets.explorer",
    "figures": "show.figures",
    "play": "widgets.game",
    "practice": "widgets.practice",
    "source": "show.text",
    "table": "show.text",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'lecture_lib' has no attribute {name!r}")
    module = import_module(f"lecture_lib.{_LAZY_MODULES[name]}")
    return module if name == "figures" else getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""Problems for chapter 1: regret, a deterministic learner, and expected regret."""

from random import Random

import numpy as np

from lecture_lib.engine.enumeration import exact
from lecture_lib.learners import FollowTheLeader
from lecture_lib.shapes import Array
from lecture_lib.widgets.problems.formatting import (
    format_dot,
    format_list,
    format_losses,
    format_sum,
    sample_distribution,
    sample_tenths,
    to_tex,
)
from lecture_lib.widgets.problems.problem import Problem

COST_MISTAKE = "That is the cost alone. Regret subtracts the total of the best arm."
COMPARATOR_MISTAKE = (
    "You compared with the best arm of each round. The rival keeps one arm throughout."
)


def _explain_regret(losses: Array, paid: Array) -> list[str]:
    totals = losses.sum(axis=0)
    return [
        f"It pays $C_4 ={format_sum(paid)} ={to_tex(paid.sum())}$.",
        f"The arms' totals are $L_4={to_tex(totals)}$. Subtracting the least gives "
        rf"$\mathrm{{Reg}} ={to_tex(paid.sum())}-{to_tex(totals.min())} "
        f"={to_tex(paid.sum() - totals.min())}$.",
    ]


def generate_regret(rng: Random) -> Problem:
    losses, drawn = sample_tenths(rng, 4, 3), rng.choices(range(3), k=4)
    paid, totals = losses[range(4), drawn], losses.sum(axis=0)
    regret = paid.sum() - totals.min()
    return Problem(
        "The regret of one game",
        [
            f"In four rounds the arms 0, 1 and 2 have the losses {format_losses(losses)}.",
            rf"A learner draws the arms {format_list(drawn)}. What is its regret $\mathrm{{Reg}}$?",
        ],
        regret,
        2,
        [
            "In each round the learner pays the loss of the arm it drew.",
            *_explain_regret(losses, paid),
        ],
        {
            COST_MISTAKE: paid.sum(),
            COMPARATOR_MISTAKE: paid.sum() - losses.min(axis=1).sum(),
            "You subtracted the largest total. With losses, the best arm has the least.": (
                paid.sum() - totals.max()
            ),
            "The sign is wrong. Regret is the cost less the best total.": -regret,
        },
    )


def generate_follow_the_leader(rng: Random) -> Problem | None:
    losses = sample_tenths(rng, 4, 3)
    totals = losses.cumsum(axis=0).round(1)
    arms, best = np.r_[0, totals[:-1].argmin(axis=1)], totals[-1].min()
    is_tied = any(sum(row == row.min()) > 1 for row in [*totals, *losses[:-1]])
    if is_tied or len(set(arms[1:])) == 1:
        return None
    paid = losses[range(4), arms]
    history = format_list(f"$L_{t}={to_tex(row)}$" for t, row in enumerate(totals[:-1], 1))
    return Problem(
        "Following the leader",
        [
            f"In four rounds the arms 0, 1 and 2 have the losses {format_losses(losses)}.",
            "Follow the leader has full feedback, and starts on arm 0. What is its regret?",
        ],
        exact(FollowTheLeader(), losses).regret,
        2,
        [
            f"After each of the first three rounds the totals are {history}. In the next round "
            f"the learner plays the least, so its arms are {format_list(arms)}.",
            *_explain_regret(losses, paid),
        ],
        {
            COST_MISTAKE: paid.sum(),
            "You counted each round's losses before choosing its arm. They come afterwards.": (
                losses[range(4), totals.argmin(axis=1)].sum() - best
            ),
            "You followed the best arm of the last round. The leader has the least total.": (
                losses[range(4), np.r_[0, losses[:-1].argmin(axis=1)]].sum() - best
            ),
            COMPARATOR_MISTAKE: paid.sum() - losses.min(axis=1).sum(),
        },
    )


def generate_expected_regret(rng: Random) -> Problem | None:
    (a, b), x = sample_tenths(rng, 2), sample_distribution(rng, 2)
    if a == b:
        return None
    cost = x @ [a, b]
    regret = cost - a * b
    return Problem(
        "Expected regret on two coins",
        [
            "A game has one round, and two arms. Each loses 1 or 0 on the toss of its own coin: "
            f"arm 0 loses 1 with probability {a:g}, and arm 1 with probability {b:g}.",
            rf"The learner plays $x_1={to_tex(x)}$. What is $\mathbf{{E}}[\mathrm{{Reg}}]$?",
        ],
        regret,
        3,
        [
            rf"The mean cost is $\mathbf{{E}}[C_1] ={format_dot(x, [a, b])} ={to_tex(cost)}$.",
            "The best arm is chosen after the tosses, and loses 1 only if both arms do. So "
            rf"$\mathbf{{E}}[\min_i L_1(i)] ={format_dot([a], [b])} ={to_tex(a * b)}$.",
            rf"Hence $\mathbf{{E}}[\mathrm{{Reg}}] ={to_tex(cost)}-{to_tex(a * b)} "
            f"={to_tex(regret)}$.",
        ],
        {
            COST_MISTAKE: cost,
            "That is the pseudo-regret. Expected regret picks the best arm after the tosses.": (
                cost - min(a, b)
            ),
            "You let the best arm lose 1 if either arm does. It loses 1 only if both do.": (
                cost - (a + b - a * b)
            ),
        },
    )

"""Problems for chapter 3: multiplicative weights, and the two bounds on their total."""

from math import log, sqrt
from random import Random

import numpy as np

from lecture_lib.learners import MWU
from lecture_lib.ledgers.mwu import theorem_9
from lecture_lib.shapes import Array
from lecture_lib.widgets.problems.false_step import ProofStep, create_false_step_problem
from lecture_lib.widgets.problems.formatting import (
    format_dot,
    format_losses,
    format_result,
    format_sum,
    to_tex,
)
from lecture_lib.widgets.problems.problem import Problem

ETA = log(2)


def _sample_game(rng: Random) -> tuple[Array, Array, str]:
    """Return two rounds of losses, x_1 to x_3, and a description. x_2 has simple fractions."""
    first = rng.choice([[0, 1, 1], [0, 0, 1], [1, 2, 2], [1, 1, 2], [0, 2, 2], [0, 1, 2]])
    second = [rng.randint(2, 3), rng.randint(0, 3), rng.randint(0, 1)]
    losses = np.array([rng.sample(first, 3), rng.sample(second, 3)])
    description = (
        rf"MWU plays the arms 0, 1 and 2 with $\eta=\ln 2$, on the losses {format_losses(losses)}."
    )
    return losses, MWU(ETA).iterates([*losses, [0, 0, 0]]), description


def generate_two_rounds(rng: Random) -> Problem:
    losses, x, game = _sample_game(rng)
    totals = losses.sum(axis=0)
    w, last = 0.5**totals, 0.5 ** losses[1]
    return Problem(
        "Two rounds of multiplicative weights",
        [game, "What is $x_3(0)$, the probability of arm 0 in the next round?"],
        x[2, 0],
        3,
        [
            f"Each unit of loss halves a weight. The totals are $L_2={to_tex(totals)}$, so the "
            f"weights are $w_3={to_tex(w)}$, and $W_3 ={format_sum(w)} ={to_tex(w.sum())}$.",
            f"Hence $x_3(0) ={to_tex(w[0])}/{to_tex(w.sum())}{format_result(x[2, 0], 3)}$.",
        ],
        {
            "That is the arm's weight. Divide it by the total weight.": w[0],
            "You used only the second round. A weight records all of its arm's losses.": (
                last[0] / last.sum()
            ),
            "That is the probability in round 2. Round 3 knows both rounds' losses.": x[1, 0],
            "You raised the weights. A loss shrinks them.": 1 / w[0] / (1 / w).sum(),
        },
    )


def generate_potential_gap(rng: Random) -> Problem:
    losses, x, game = _sample_game(rng)
    ledger, best, costs = theorem_9(ETA, losses), losses.sum(axis=0).min(), (x[:2] * losses).sum(1)
    squares = (x[:2] * losses**2).sum(axis=1)
    gap, R, S = ETA * (ledger.bound - ledger.regret), ledger.regret, squares.sum()
    return Problem(
        "The floor and the ceiling",
        [
            game,
            r"The potential argument holds $\ln W_3$ between a floor, (K1), and a ceiling, (K2). "
            r"How far is the ceiling above the floor? Take $\ln 2\approx0.6931$, "
            r"$(\ln 2)^2\approx0.4805$ and $\ln 3\approx1.0986$.",
        ],
        gap,
        2,
        [
            f"The learner plays $x_1={to_tex(x[0])}$, and each unit of loss halves a weight, so "
            rf"$x_2={to_tex(x[1])}$. Hence $\sum_t\langle x_t,\ell_t\rangle ={format_sum(costs)} "
            rf"={to_tex(costs.sum())}$ and $\sum_t\langle x_t,\ell_t^2\rangle "
            rf"={format_sum(squares)} ={to_tex(S)}$. The best arm has $\min_i L_2(i)={best}$.",
            r"The floor is $-\eta\min_i L_2(i)$, and the ceiling is $\ln n "
            r"-\eta\sum_t\langle x_t,\ell_t\rangle +\eta^2\sum_t\langle x_t,\ell_t^2\rangle$. "
            rf"In their difference, $-\eta$ multiplies the regret $R ={to_tex(costs.sum())}-{best} "
            f"={to_tex(R)}$.",
            rf"So the difference is about $1.0986 -0.6931\times{to_tex(R)} +0.4805\times{to_tex(S)}"
            f"{format_result(gap, 2)}$.",
        ],
        {
            "That is the ceiling itself. Subtract the floor, which is negative.": gap - ETA * best,
            "You left out ln n. The total weight starts at n, and not at 1.": gap - log(3),
            "You multiplied the squares by η. In the ceiling they have η².": (
                gap + (ETA - ETA**2) * S
            ),
            "You squared each round's cost. Square the losses first, and then average.": (
                gap + ETA**2 * (costs @ costs - S)
            ),
        },
        hand_answer=1.0986 - 0.6931 * R + 0.4805 * S,
    )


def generate_learning_rate(rng: Random) -> Problem:
    n, root = rng.randint(4, 60), rng.choice([10, 15, 20, 25, 30, 40, 50, 60])
    eta, root_log = MWU.tuned(n, root**2).eta, round(sqrt(log(n)), 4)
    return Problem(
        "Tuning with full feedback",
        [
            f"MWU is to play {n} arms for {root**2:,} rounds, with losses in $[0,1]$.",
            r"Theorem 9 then gives a bound on the regret that depends only on $n$, $T$ and $\eta$. "
            rf"Which $\eta$ makes it least? Take $\sqrt{{\ln {n}}}\approx{root_log}$.",
        ],
        eta,
        4,
        [
            r"Each $\langle x_t,\ell_t^2\rangle$ is at most 1, so the bound is "
            r"$\ln n/\eta+\eta T$. The product of its terms does not depend on $\eta$, so their "
            r"sum is least when they are equal, at $\eta=\sqrt{\ln n}/\sqrt{T}$.",
            rf"Here $\sqrt{{T}}={root}$, so $\eta \approx{root_log}/{root}"
            f"{format_result(eta, 4)}$.",
        ],
        {
            "That is the square of the best step. Take its root.": eta**2,
            "That is EXP3's step. With full feedback the second term has no factor n.": (
                eta / sqrt(n)
            ),
            "That is 1/η. A longer game calls for a smaller step.": root / root_log,
            "That is the least bound, and not the step that gives it.": 2 * root * root_log,
        },
        hand_answer=root_log / root,
    )


def generate_false_step(rng: Random) -> Problem:
    losses, x, game = _sample_game(rng)
    w2, w3 = 0.5 ** losses.cumsum(axis=0)
    W2, W3, last, best = w2.sum(), w3.sum(), losses[1], losses.sum(axis=0).min()
    cost, cost_tex = x[1] @ last, r"\langle x_2,\ell_2\rangle"
    steps = [
        ProofStep(
            ("x_2(0)", f"{to_tex(w2[0])}/{to_tex(W2)}", x[1, 0]),
            "=w_2(0)/W_2",
            "=",
            ("w_2(0)/W_1", f"{to_tex(w2[0])}/3", w2[0] / 3),
            "a probability is a weight divided by the total of the same round",
        ),
        ProofStep(
            ("W_3/W_2", f"{to_tex(W3)}/{to_tex(W2)}", W3 / W2),
            r"=\sum_i x_2(i)\,e^{-\eta\ell_2(i)}",
            "=",
            (
                r"\frac{1}{n}\sum_i e^{-\eta\ell_2(i)}",
                f"{to_tex(sum(0.5**last))}/3",
                np.mean(0.5**last),
            ),
            "each arm's factor counts in proportion to its share of the weight",
        ),
        ProofStep(
            ("W_3", format_sum(w3), W3),
            r"\ge e^{-\eta\min_i L_2(i)}",
            r"\le",
            (r"e^{-\eta\min_i L_2(i)}", f"2^{{-{best}}}", 0.5**best),
            "a sum of positive weights is at least the best arm's weight",
        ),
        ProofStep(
            (r"\langle x_2,\ell_2^2\rangle", format_dot(x[1], last**2), x[1] @ last**2),
            r"\le\max_i\ell_2(i)^2",
            r"\le",
            (f"{cost_tex}^2", f"({format_dot(x[1], last)})^2", cost**2),
            "an average of squares is at most the largest square, and at least the squared average",
        ),
    ]
    preliminaries = (
        f"Each unit of loss halves a weight, so $w_2={to_tex(w2)}$ and $w_3={to_tex(w3)}$. The "
        f"first has the total $W_2={to_tex(W2)}$, which makes $x_2={to_tex(x[1])}$."
    )
    return create_false_step_problem(rng, f"{game} A student writes:", preliminaries, steps)

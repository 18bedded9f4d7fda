"""Problems for chapter 4: a round of EXP3, and the proof of its bound."""

from math import log, sqrt
from random import Random

import numpy as np

from lecture_lib import bounds
from lecture_lib.estimators import estimate
from lecture_lib.learners import Exp3
from lecture_lib.lotteries import Draw, Weights
from lecture_lib.shapes import Array
from lecture_lib.widgets.problems.false_step import ProofStep, create_false_step_problem
from lecture_lib.widgets.problems.formatting import (
    format_dot,
    format_result,
    format_sum,
    sample_distribution,
    sample_tenths,
    to_tex,
)
from lecture_lib.widgets.problems.problem import Problem


def compute_next_distribution(learner: Exp3, p: Array, loss: float) -> Array:
    """Return the next distribution, from weights proportional to ``p``, after drawing arm 0."""
    weights = Weights(np.log(p))
    learner.update(weights, Draw.of(learner.play(weights).probabilities(), 0), loss)
    return learner.play(weights).probabilities()


def generate_one_round(rng: Random) -> Problem | None:
    x = sample_distribution(rng, 3, 20)
    base, k = rng.choice([(2, 1), (2, 2), (2, 3), (4, 1), (5, 1)])
    p, other = x[:2]
    if (loss := round(k * p, 2)) > 1:
        return None
    answer, w = compute_next_distribution(Exp3(log(base)), x, loss)[1], p / base**k
    return Problem(
        "One round of EXP3",
        [
            rf"EXP3 plays the arms 0, 1 and 2 with $\eta=\ln {base}$. In some round it has "
            f"$x_t={to_tex(x)}$, draws arm 0, and pays {loss:g}.",
            "What is $x_{t+1}(1)$, the probability of arm 1 in the next round?",
        ],
        answer,
        3,
        [
            rf"The drawn arm's estimate is $\hat{{\ell}}_t(0) ={loss:g}/{p:g} ={k}$, and the other "
            "estimates are 0.",
            "Only the ratios of the weights matter, so we may take them to be $x_t$. Arm 0's "
            rf"becomes ${p:g}\times{base}^{{-{k}}}={to_tex(w)}$, and the others stay as they are. "
            f"The new total is $W_{{t+1}} ={format_sum([w, *x[1:]])} ={to_tex(w + 1 - p)}$.",
            f"Hence $x_{{t+1}}(1) ={other:g}/{to_tex(w + 1 - p)}{format_result(answer, 3)}$.",
        ],
        {
            "You shrank the weight by the loss itself. Divide the loss by its probability first.": (
                other / (1 - p + p / base**loss)
            ),
            "That is the old probability. Arm 1 keeps its weight, but the total has shrunk.": other,
            "You raised arm 0's weight. A loss shrinks it.": other / (1 - p + p * base**k),
            "That is the new probability of arm 0, and not of arm 1.": w / (w + 1 - p),
        },
    )


def generate_small_losses(rng: Random) -> Problem:
    n, m = rng.randint(2, 12), rng.choice([10, 15, 20, 25, 30, 40, 50])
    T, b = n * m**2, rng.choice([0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 0.8])
    # The second term is that of a game of b²T rounds with losses up to 1.
    bound, root_log = bounds.unmixed(n, b**2 * T), round(sqrt(log(n)), 4)
    by_hand = 2 * b * n * m * root_log
    return Problem(
        "Tuning for small losses",
        [
            f"EXP3 is to play {n} arms for {T:,} rounds. The losses are fixed in advance, and are "
            f"known to lie in $[0,{b}]$.",
            r"Use that limit in the proof of Theorem 6, and choose the best $\eta$. What bound on "
            rf"$\mathbf{{E}}[\mathrm{{Reg}}]$ results? Take $\sqrt{{\ln {n}}}\approx{root_log}$.",
        ],
        bound,
        1,
        [
            rf"Call the limit $b={b}$. The proof uses it once: in each round "
            r"$\mathbf{E}[\langle x_t,\hat{\ell}_t^2\rangle] =\sum_i\ell_t(i)^2 \le nb^2$. So the "
            r"bound is $\ln n/\eta+\eta nb^2T$.",
            r"The product of the two terms does not depend on $\eta$, so their sum is least when "
            r"they are equal. It is then $2b\sqrt{nT}\sqrt{\ln n}$.",
            rf"Here $\sqrt{{nT}}={n * m}$, so the bound is about "
            rf"$2\times{b}\times{n * m}\times{root_log}{format_result(bound, 1)}$.",
        ],
        {
            "That is Theorem 6 as it stands. Smaller losses make its second term smaller.": (
                by_hand / b
            ),
            "You did not square the limit. The second term has squared losses.": by_hand / sqrt(b),
            "That is one of two equal terms. The bound is their sum.": by_hand / 2,
            "That is the bound with full feedback. The estimates cost a factor n in one term.": (
                by_hand / sqrt(n)
            ),
        },
        hand_answer=by_hand,
    )


def generate_false_step(rng: Random) -> Problem:
    p, loss = rng.choice([0.1, 0.2, 0.25, 0.4, 0.75, 0.8]), sample_tenths(rng, 2)
    x = np.array([1 - p, p])
    cost, outcomes = x @ loss, estimate(x, [0, 1], loss)
    drawn, weighted = outcomes.diagonal(), outcomes**2 @ x
    mean, hat = r"\mathbf{{E}}[{}]".format, r"\hat{\ell}"
    steps = [
        ProofStep(
            (mean(f"{hat}(i_1)"), format_dot(x, drawn), x @ drawn),
            r"=\sum_i\ell(i)",
            "=",
            (mean(r"\ell(i_1)"), format_dot(x, loss), cost),
            "each arm's chance of being drawn cancels the divisor in its estimate",
        ),
        ProofStep(
            (mean(r"\mathrm{Reg}"), f"{format_dot(x, loss)} -{loss.min():g}", cost - loss.min()),
            r"\le" + mean(r"\hat{R}"),
            "=",
            (mean(r"\hat{R}"), f"{format_dot(x, loss)} -0", cost),
            "the least estimated total is on average at most the least true total",
        ),
        ProofStep(
            (mean(f"{hat}(1)^2"), format_dot([p], [drawn[1] ** 2]), x @ outcomes[:, 1] ** 2),
            r"=\ell(1)^2/x(1)",
            "=",
            (mean(f"{hat}(1)") + "^2", f"{loss[1]:g}^2", (x @ outcomes[:, 1]) ** 2),
            "the square divides by the probability twice, and the draw cancels only one",
        ),
        ProofStep(
            (mean(rf"\langle x,{hat}^2\rangle"), format_sum(loss**2), x @ weighted),
            r"=\sum_i\ell(i)^2",
            "=",
            (r"\langle x,\ell^2\rangle", format_dot(x, loss**2), x @ loss**2),
            "each second moment divides by the very probability that weights it",
        ),
    ]
    game = (
        rf"In a game of one round with the losses $\ell={to_tex(loss)}$, the arm $i_1$ is drawn "
        rf"from $x={to_tex(x)}$. Let ${hat}$ be the importance-weighted estimate, and $\hat{{R}}$ "
        "the regret on it. A student writes:"
    )
    preliminaries = (
        f"The estimate is ${to_tex(outcomes[0])}$ with probability {1 - p:g}, and "
        f"${to_tex(outcomes[1])}$ with probability {p:g}. Either way its least entry is 0."
    )
    return create_false_step_problem(rng, game, preliminaries, steps)

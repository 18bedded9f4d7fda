"""Problems for chapter 2: the importance-weighted estimate, and its moments."""

from random import Random

import numpy as np

from lecture_lib.estimators import estimate
from lecture_lib.widgets.problems.formatting import (
    DIVISORS,
    format_dot,
    format_list,
    format_result,
    format_sum,
    sample_distribution,
    sample_tenths,
    to_tex,
)
from lecture_lib.widgets.problems.problem import Problem


def _compute_moment(power: int, probability: float, loss: float) -> float:
    """Return ``E[estimate ** power]`` for an arm that is drawn with ``probability``."""
    x = np.array([probability, 1 - probability])
    return float(x @ estimate(x, [0, 1], loss)[:, 0] ** power)


def generate_total(rng: Random) -> Problem:
    x, losses, skipped = np.array(rng.sample(DIVISORS, 3)), sample_tenths(rng, 3), rng.randrange(3)
    is_drawn = np.arange(3) != skipped
    estimates = estimate(np.transpose([x, 1 - x]), 1 - is_drawn, losses)[:, 0]
    quotients = " +".join(
        f"{a:g}/{b:g}" for a, b in zip(losses[is_drawn], x[is_drawn], strict=True)
    )
    return Problem(
        "An estimated total",
        [
            f"In rounds 1, 2 and 3, arm 0 has the probabilities {format_list(x)}, and the losses "
            f"{format_list(losses)}. It is drawn in rounds "
            f"{format_list(np.flatnonzero(is_drawn) + 1)} only.",
            r"What is the total $\hat{L}_3(0)$ of its importance-weighted estimates?",
        ],
        estimates.sum(),
        3,
        [
            f"In round {skipped + 1} the arm is not drawn, so its estimate is 0. In the other two "
            "the estimate is its loss divided by its probability in that round.",
            rf"So $\hat{{L}}_3(0) ={quotients} ={format_sum(estimates[is_drawn])}"
            f"{format_result(estimates.sum(), 3)}$.",
        ],
        {
            "That is the naive estimate. Divide each loss seen by the arm's probability.": (
                losses[is_drawn].sum()
            ),
            "You counted the round in which the arm was not drawn. There its estimate is 0.": (
                (losses / x).sum()
            ),
            "That is the true total, which the estimates match only on average.": losses.sum(),
            "You multiplied by the probabilities. The estimate divides by them.": (
                (losses * x)[is_drawn].sum()
            ),
        },
    )


def generate_variance(rng: Random) -> Problem:
    x, (loss,) = rng.choice(DIVISORS), sample_tenths(rng, 1)
    T = rng.choice([3, 4, 5, 6, 8, 10, 20, 30, 40, 50])
    second = _compute_moment(2, x, loss)
    var = second - _compute_moment(1, x, loss) ** 2
    return Problem(
        "The variance of an estimate",
        [
            f"Arm 0 loses {loss:g} in each of {T} rounds. In each it is drawn with probability "
            f"{x:g}, whatever happened before.",
            r"What is the variance of $\hat{L}_T(0)$, the total of its importance-weighted "
            "estimates?",
        ],
        T * var,
        2,
        [
            f"One round's estimate is ${loss:g}/{x:g}={to_tex(loss / x)}$ with probability {x:g}, "
            f"and otherwise 0. Its mean is {loss:g}, and its second moment is "
            rf"$\mathbf{{E}}[\hat{{\ell}}(0)^2] ={loss:g}^2/{x:g} ={to_tex(second)}$.",
            rf"So $\mathrm{{Var}}[\hat{{\ell}}(0)] ={to_tex(second)}-{loss:g}^2 ={to_tex(var)}$.",
            "The rounds are independent, so their variances add: "
            rf"$\mathrm{{Var}}[\hat{{L}}_T(0)] ={format_dot([T], [var])}"
            f"{format_result(T * var, 2)}$.",
        ],
        {
            "You added up second moments. A variance subtracts the square of the mean.": T * second,
            "That is the variance of one round. The total has one such term for each round.": var,
            "You multiplied by T², as if one draw decided every round. Here the variances add.": (
                T**2 * var
            ),
            "You divided by the probability twice. The chance of the draw cancels one of those.": (
                T * (second / x - loss**2)
            ),
            "That is the variance of the naive total, which does not divide.": T * var * x**2,
        },
    )


def generate_second_moment(rng: Random) -> Problem:
    x, loss = sample_distribution(rng, 4), sample_tenths(rng, 4)
    mean, squares = float(x @ (estimate(x, range(4), loss) ** 2 @ x)), loss**2
    return Problem(
        "The weighted second moment",
        [
            rf"One of four arms is drawn from $x={to_tex(x)}$, and the losses are "
            rf"$\ell={to_tex(loss)}$.",
            r"What is $\mathbf{E}[\langle x,\hat{\ell}^2\rangle]$, where $\hat{\ell}$ is the "
            "importance-weighted estimate?",
        ],
        mean,
        2,
        [
            r"If arm $i$ is drawn, only its estimate is not 0, and $\langle x,\hat{\ell}^2\rangle$ "
            r"is $x(i)$ times $\ell(i)^2/x(i)^2$. That happens with probability $x(i)$, so the arm "
            r"adds $\ell(i)^2$ to the mean, whatever $x$ is.",
            rf"Hence $\mathbf{{E}}[\langle x,\hat{{\ell}}^2\rangle] ={format_sum(squares)} "
            f"={to_tex(mean)}$.",
        ],
        {
            "That is the plain sum of the second moments. Weight each by x(i).": sum(squares / x),
            "You squared each estimate's mean, and not the estimate.": sum(x * squares),
            "You added the losses, and not their squares.": loss.sum(),
            "That is the bound n, which is reached only if every loss is 1.": 4,
        },
    )


def generate_tower_rule(rng: Random) -> Problem:
    x, (loss,), next_x = sample_distribution(rng, 2), sample_tenths(rng, 1), rng.sample(DIVISORS, 2)
    moments = np.array([_compute_moment(2, probability, loss) for probability in next_x])
    cases = format_list(
        f"${loss:g}^2/{next_x[arm]:g}={to_tex(moments[arm])}$ after arm {arm}" for arm in range(2)
    )
    return Problem(
        "One draw at a time",
        [
            f"A learner draws its first arm from $x_1={to_tex(x)}$. In round 2 it gives arm 1 the "
            f"probability {next_x[0]:g} if it drew arm 0, and {next_x[1]:g} if it drew arm 1.",
            rf"In that round arm 1 loses {loss:g}. What is $\mathbf{{E}}[\hat{{\ell}}_2(1)^2]$, "
            "the second moment of its importance-weighted estimate?",
        ],
        x @ moments,
        3,
        [
            rf"Given the first draw, the second moment is $\ell_2(1)^2/x_2(1)$. That is {cases}.",
            "The tower rule averages these with the probabilities of the first draw: "
            rf"$\mathbf{{E}}[\hat{{\ell}}_2(1)^2] ={format_dot(x, moments)}"
            f"{format_result(x @ moments, 3)}$.",
        ],
        {
            "You divided by the mean of x₂(1). Divide first, in each history, and then average.": (
                loss**2 / (x @ next_x)
            ),
            "You gave the two histories equal weight. Use their probabilities.": moments.mean(),
            "That is the square of the mean, and not the mean of the square.": loss**2,
        },
    )

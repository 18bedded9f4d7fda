"""Problems for chapter 5: the two distributions of EXP3 with mixing, and its bound."""

from math import log
from random import Random

import numpy as np

from lecture_lib import bounds
from lecture_lib.estimators import estimate
from lecture_lib.learners import Exp3
from lecture_lib.lotteries import Lottery
from lecture_lib.shapes import Array
from lecture_lib.widgets.problems.exp3 import compute_next_distribution
from lecture_lib.widgets.problems.formatting import DIVISORS, format_result, sample_tenths, to_tex
from lecture_lib.widgets.problems.problem import Problem


def _sample_mixture(rng: Random, p0: float) -> tuple[Array, float, float, str]:
    """Return a distribution p with ``p[0] = p0``, γ, ``q(0)``, and the derivation of ``q(0)``."""
    n, gamma = rng.choice([4, 5, 8, 10]), rng.choice([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8])
    p = np.r_[p0, [(1 - p0) / (n - 1)] * (n - 1)]
    q = Lottery(p).mixed(gamma).probabilities()[0]
    derivation = rf"$q_t(0) ={1 - gamma:g}\times{p0:g} +{gamma}/{n} ={to_tex(q)}$"
    return p, gamma, q, f"Arm 0 is drawn with probability {derivation}."


def _reweight_arm(p0: float, factor: float) -> float:
    """Return the probability ``p0`` after its arm's weight is multiplied by ``factor``."""
    return p0 * factor / (1 - p0 + p0 * factor)


def generate_mixed_round(rng: Random) -> Problem | None:
    (p0,), k = sample_tenths(rng, 1), rng.randint(1, 3)
    p, gamma, q, derivation = _sample_mixture(rng, p0)
    if (loss := round(k * q, 5)) > 1:
        return None
    answer, min_q = compute_next_distribution(Exp3(log(2), gamma), p, loss)[0], gamma / len(p)
    w, next_p = p0 / 2**k, _reweight_arm(p0, 0.5**k)
    return Problem(
        "One round with mixing",
        [
            rf"EXP3 with mixing plays {len(p)} arms, with $\eta=\ln 2$, $\gamma={gamma}$ and "
            rf"$\rho=1$. In some round it has $p_t(0)={p0:g}$, draws arm 0, and pays {loss:g}.",
            "What is $q_{t+1}(0)$?",
        ],
        answer,
        3,
        [
            rf"{derivation} So its estimate is $\hat{{\ell}}_t(0) ={loss:g}/{to_tex(q)} ={k}$.",
            rf"Take the weights to be $p_t$. Arm 0's becomes ${p0:g}\times2^{{-{k}}}={to_tex(w)}$, "
            f"and the others still sum to {1 - p0:g}. So $p_{{t+1}}(0) "
            f"={to_tex(w)}/({to_tex(w)}+{1 - p0:g}) ={to_tex(next_p)}$.",
            rf"Mixing again, $q_{{t+1}}(0) ={1 - gamma:g}\times{to_tex(next_p)} +{to_tex(min_q)}"
            f"{format_result(answer, 3)}$.",
        ],
        {
            "That is the next p. Mix it with uniform play to get q.": next_p,
            "You divided the loss by p. The arm was drawn from q, so q is the divisor.": (
                (1 - gamma) * _reweight_arm(p0, 0.5 ** (loss / p0)) + min_q
            ),
            "You shrank q and normalised it. The weights are in proportion to p.": (
                _reweight_arm(q, 0.5**k)
            ),
            "In the last step you left out 1 − γ, the share that follows the weights.": (
                next_p + min_q
            ),
        },
    )


def generate_wrong_divisor(rng: Random) -> Problem:
    p0, (loss,) = rng.choice(DIVISORS), sample_tenths(rng, 1)
    p, gamma, q, derivation = _sample_mixture(rng, p0)
    value = estimate(p, 0, loss)[0]
    return Problem(
        "The wrong divisor",
        [
            rf"EXP3 with mixing plays {len(p)} arms with $\gamma={gamma}$, but a faulty program "
            "divides the loss that it sees by $p_t(i)$ in place of $q_t(i)$.",
            rf"In some round $p_t(0)={p0:g}$ and $\ell_t(0)={loss:g}$. Given the past, what is "
            "the mean of the program's estimate for arm 0?",
        ],
        q * value,
        3,
        [
            f"{derivation} Its estimate is then ${loss:g}/{p0:g}={to_tex(value)}$, "
            "and otherwise 0.",
            rf"So the mean is ${to_tex(q)}\times{to_tex(value)}{format_result(q * value, 3)}$. "
            f"That is too {'large' if q > p0 else 'small'}, since the true loss is {loss:g}.",
        ],
        {
            "That is the true loss. The mean is that only if the divisor is q.": loss,
            "That is the estimate when the arm is drawn. Multiply by the chance of that.": value,
            "You exchanged p and q. The draw is from q, and this divisor is p.": loss * p0 / q,
            "You gave the arm all of γ. Uniform play shares it among the n arms.": (
                ((1 - gamma) * p0 + gamma) * value
            ),
        },
    )


def generate_refined_bound(rng: Random) -> Problem | None:
    n, eta = rng.randint(2, 12), rng.choice([0.002, 0.0025, 0.004, 0.005, 0.008, 0.01, 0.02])
    T, log_n = rng.choice([500, 1000, 1500, 2000, 2500, 3000, 4000, 5000]), round(log(n), 4)
    if (bound := bounds.theorem_20_2(n, T, eta, n * eta)) >= T:
        return None
    return Problem(
        "The refined bound",
        [
            rf"EXP3 with mixing plays {n} arms for {T:,} rounds, with $\eta={eta}$ and $\rho=1$. "
            r"The losses are fixed in advance, and lie in $[0,1]$.",
            r"Choose the least $\gamma$ that the hypothesis of Theorem 20.2 allows. What bound on "
            rf"$\mathbf{{E}}[\mathrm{{Reg}}]$ does the theorem give? Take $\ln {n}\approx{log_n}$.",
        ],
        bound,
        1,
        [
            rf"The hypothesis is $\eta\le\gamma/n$, so we take $\gamma ={n}\times{eta} "
            f"={to_tex(n * eta)}$.",
            r"The bound is $\ln n/\eta+\eta nT+\gamma T$. Its last two terms are now equal: "
            rf"$\gamma T ={to_tex(n * eta)}\times{to_tex(T)} ={to_tex(n * eta * T)}$.",
            rf"So it is about ${log_n}/{eta} +2\times{to_tex(n * eta * T)}"
            f"{format_result(bound, 1)}$.",
        ],
        {
            "You left out γT, the price of playing blind.": bounds.theorem_6(n, T, eta),
            "You took γ = η, or left the n out of ηnT. Both terms after the first are ηnT.": (
                bounds.theorem_20_2(n, T, eta, eta)
            ),
            "That is Corollary 20.3, which needs its own η.": bounds.mixed(n, T),
        },
        hand_answer=log_n / eta + 2 * n * eta * T,
    )

"""Problems for chapter 6: slopes, the regret that mixing forces, and minimum horizons."""

from math import floor, log
from random import Random

from lecture_lib import bounds
from lecture_lib.widgets.problems.formatting import format_result, sample_tenths, to_tex
from lecture_lib.widgets.problems.problem import Problem


def generate_slope(rng: Random) -> Problem:
    base, b = rng.choice([(2, 3), (2, 4), (2, 5), (2, 6), (2, 7), (3, 2), (3, 3), (3, 4), (5, 3)])
    a, T = rng.randint((b + 2) // 3, b - 1), rng.choice([400, 500, 600, 1500, 2000, 3000])
    R = 5 * rng.randint(4, 30)
    long_T, long_R = T * base**b, R * base**a
    answer = a / b
    return Problem(
        "One slope by hand",
        [
            f"A learner has an expected regret of {R} in a game of {T:,} rounds. Tuned anew, it "
            f"has {long_R:,} in a game of {long_T:,} rounds.",
            "What is the slope between these two points, on axes that are both logarithmic?",
        ],
        answer,
        3,
        [
            f"The regret is multiplied by ${to_tex(long_R)}/{R}={base}^{a}$, and the horizon by "
            f"${to_tex(long_T)}/{to_tex(T)}={base}^{b}$.",
            rf"The slope is the ratio of the logarithms of these factors. In it $\ln {base}$ "
            f"cancels, which leaves ${a}/{b}{format_result(answer, 3)}$.",
        ],
        {
            "You divided one factor by the other. Take their logarithms first.": base ** (a - b),
            "That is upside down. The regret is on the vertical axis.": 1 / answer,
            "That is the slope on ordinary axes.": (long_R - R) / (long_T - T),
            "You used only the longer game, as if the constant in front of the power were 1.": (
                log(long_R) / log(long_T)
            ),
        },
    )


def generate_forced_regret(rng: Random) -> Problem | None:
    n, gamma = rng.choice([3, 4, 5, 8, 10]), rng.choice([0.02, 0.04, 0.05, 0.1, 0.15, 0.2])
    T, (good, bad) = rng.choice([600, 1200, 1500, 3000, 6000]), sorted(sample_tenths(rng, 2))
    if good == bad:
        return None
    gap = bad - good
    mean_gap = gap * (n - 1) / n
    forced = gamma * T * mean_gap
    return Problem(
        "What mixing costs",
        [
            f"Of {n} arms, one loses {good:g} in each of {T:,} rounds, and the others {bad:g}. "
            rf"EXP3 with mixing plays them with $\gamma={gamma}$.",
            "How much expected regret does its uniform play force on it, however quickly its "
            "weights learn?",
        ],
        forced,
        1,
        [
            rf"The gap is $\Delta ={bad:g}-{good:g} ={to_tex(gap)}$. Uniform play picks a bad arm "
            rf"{n - 1} times in {n}, so the mean gap is "
            rf"$\bar{{\Delta}} ={to_tex(gap)}\times{n - 1}/{n} ={to_tex(mean_gap)}$.",
            r"A share $\gamma$ of the play is uniform. So, as in Proposition 6.1, the expected "
            rf"regret is at least $\gamma T\bar{{\Delta}} ={gamma}\times{to_tex(T)}"
            rf"\times{to_tex(mean_gap)}{format_result(forced, 1)}$.",
        ],
        {
            "That is γT, the mean number of blind rounds. Each wastes the mean gap.": gamma * T,
            "You charged the whole gap. Uniform play may pick the best arm.": gamma * T * gap,
            "You counted one bad arm. There are n − 1 of them.": forced / (n - 1),
            "You charged a bad arm's whole loss. Regret counts its excess over the best arm's.": (
                forced * bad / gap
            ),
        },
    )


def generate_minimum_horizon(rng: Random) -> Problem | None:
    name, bound, formula, c, power = rng.choice(
        [
            ("unmixed", bounds.unmixed, r"2\sqrt{nT\ln n}", 2, 2),
            ("mixed", bounds.mixed, r"3\sqrt{nT\ln n}", 3, 2),
            ("black-box", bounds.black_box, r"3(n\ln n)^{1/3}\,T^{2/3}", 3, 3),
        ]
    )
    n, k = rng.randint(2, 30), rng.choice([4, 5, 6, 8, 10, 12, 15, 20, 25, 30])
    if 1000 * c % k or k**power * n > 10_000:
        return None
    ratio, log_n = c / k, round(log(n), 4)
    answer = bounds.first_useful_horizon(lambda arms, T: bound(arms, T) / ratio, n)
    by_hand = k**power * n * log_n
    return Problem(
        "A long enough game",
        [
            f"The {name} tuning has the bound ${formula}$, and there are {n} arms.",
            f"What is the least horizon $T$ at which the bound is below ${ratio:g}\\,T$? Take "
            rf"$\ln {n}\approx{log_n}$.",
        ],
        answer,
        0,
        [
            rf"Divided by $T$, the bound is ${c}(n\ln n/T)^{{1/{power}}}$. It is below {ratio:g} "
            rf"when $(T/(n\ln n))^{{1/{power}}}$ is above ${c}/{ratio:g}={k}$.",
            rf"{'Square' if power == 2 else 'Cube'} both: $T$ must be above ${k}^{power}\,n\ln n$, "
            rf"which is about ${k**power}\times{n}\times{log_n} ={to_tex(by_hand)}$. The next "
            f"whole number is {answer:,}.",
        ],
        {
            "That is where the bound falls below T itself. Here it must fall further.": (
                floor(c**power * n * log_n) + 1
            ),
            "You did not undo the root. Raise both sides to its power.": floor(k * n * log_n) + 1,
            "You left the constant in front of the bound out of the power.": (
                floor(c * n * log_n / ratio**power) + 1
            ),
        },
        hand_answer=floor(by_hand) + 1,
    )

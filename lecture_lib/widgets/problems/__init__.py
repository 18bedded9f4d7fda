"""Generators of problems to do on paper, for each chapter's practice and for quizzes."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from lecture_lib.widgets.problems import estimator, exp3, feedback, mixing, potential, rates
from lecture_lib.widgets.problems.problem import Problem


class ProblemKind(NamedTuple):
    identifier: str  #: Part of the seed: changing it changes the quiz that a given seed prints.
    generate: Callable[[Random], Problem | None]  #: Returns None for unsuitable random numbers.


#: By chapter.
PROBLEM_KINDS = {
    1: [
        ProblemKind("feedback one_game", feedback.generate_regret),
        ProblemKind("feedback leader", feedback.generate_follow_the_leader),
        ProblemKind("feedback coins", feedback.generate_expected_regret),
    ],
    2: [
        ProblemKind("estimator total", estimator.generate_total),
        ProblemKind("estimator variance", estimator.generate_variance),
        ProblemKind("estimator weighted_square", estimator.generate_second_moment),
        ProblemKind("estimator tower", estimator.generate_tower_rule),
    ],
    3: [
        ProblemKind("potential two_rounds", potential.generate_two_rounds),
        ProblemKind("potential squeeze", potential.generate_potential_gap),
        ProblemKind("potential best_step", potential.generate_learning_rate),
        ProblemKind("potential false_line", potential.generate_false_step),
    ],
    4: [
        ProblemKind("exp3 one_round", exp3.generate_one_round),
        ProblemKind("exp3 small_losses", exp3.generate_small_losses),
        ProblemKind("exp3 false_line", exp3.generate_false_step),
    ],
    5: [
        ProblemKind("mixing mixed_round", mixing.generate_mixed_round),
        ProblemKind("mixing wrong_divisor", mixing.generate_wrong_divisor),
        ProblemKind("mixing least_share", mixing.generate_refined_bound),
    ],
    6: [
        ProblemKind("rates slope", rates.generate_slope),
        ProblemKind("rates forced_regret", rates.generate_forced_regret),
        ProblemKind("rates long_enough", rates.generate_minimum_horizon),
    ],
}
#: The most selective kind accepts about 1 attempt in 30, so only a bug exhausts this many.
MAX_ATTEMPTS = 5000


def generate_problems(kind: ProblemKind, seed: int, *, quiz: bool = False) -> Iterator[Problem]:
    """Yield valid problems indefinitely: those reserved for quizzes if ``quiz``, else the rest."""
    rng = Random(f"lecture_lib.problems.{kind.identifier} {seed}")
    while True:
        for _ in range(MAX_ATTEMPTS):
            problem = kind.generate(rng)
            if problem and problem.is_valid and problem.is_for_quizzes == quiz:
                yield problem
                break
        else:
            raise RuntimeError(f"{kind.identifier}: no valid problem in {MAX_ATTEMPTS:,} attempts.")

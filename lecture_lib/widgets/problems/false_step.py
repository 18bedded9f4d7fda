"""The problem of finding the false step among several steps of a proof."""

from dataclasses import dataclass
from random import Random

from lecture_lib.widgets.problems.formatting import format_result
from lecture_lib.widgets.problems.problem import Problem


@dataclass(frozen=True)
class ProofStep:
    """A step, in a true form and a false one that have the same left side."""

    left: tuple[str, str, float]  #: The expression, its calculation, and its value.
    true_right: str  #: The true form's relation and right side.
    relation: str  #: The false form's relation.
    right: tuple[str, str, float]  #: The false form's right side.
    reason: str  #: Why the true form holds, in words that can follow "because".


def create_false_step_problem(
    rng: Random, game: str, preliminaries: str, steps: list[ProofStep]
) -> Problem:
    """The answer is a value and not a line's number, which could be guessed."""
    number, wrong = rng.choice(list(enumerate(steps, 1)))
    statements, justifications, mistakes = [], [], {}
    for k, step in enumerate(steps, 1):
        right_side = f"{step.relation} {step.right[0]}" if step is wrong else step.true_right
        statements.append(f"Line {k}: ${step.left[0]} {right_side}$.")
        if step is not wrong:
            justifications.append(f"Line {k} is true, because {step.reason}.")
            mistakes[f"That is the left side of line {k}. {justifications[-1]}"] = step.left[2]
    mistakes["That is the right side of the false line. Work out its left side."] = wrong.right[2]
    mistakes["That is the number of the false line. Now work out its left side."] = number
    left, right = (
        f"${name} ={calculation}{format_result(value, 3)}$"
        for name, calculation, value in (wrong.left, wrong.right)
    )
    return Problem(
        "Find the false step",
        [
            game,
            *statements,
            "Exactly one line is false. Find it, and give the value of its left side.",
        ],
        wrong.left[2],
        3,
        [
            f"Line {number} is false. It should read ${wrong.left[0]} "
            f"{wrong.true_right}$, because {wrong.reason}.",
            preliminaries,
            f"The left side is {left}, but the right side is {right}.",
            " ".join(justifications),
        ],
        mistakes,
    )

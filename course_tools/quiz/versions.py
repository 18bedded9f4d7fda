"""Which questions each version of a quiz asks."""

import re

from lecture_lib.widgets.problems import PROBLEM_KINDS, ProblemKind, generate_problems
from lecture_lib.widgets.problems.problem import Problem

#: Every kind of problem has more questions than this for quizzes, which a test holds it to.
MOST_VERSIONS = 50
#: So many versions in a row have different answers too, in every question.
NEIGHBOURS = 6


def read_chapters(text: str) -> list[int]:
    """The chapters in a list of numbers and ranges.

    >>> read_chapters("5, 1-3")
    [1, 2, 3, 5]
    """
    chapters: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,4})\s*(?:[-–]\s*([0-9]{1,4})\s*)?", part)
        if not (named := match and range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise ValueError(f"--chapters is {text!r}. Write it like 3, 1-4 or 2,5.")
        chapters.update(named)
    if missing := chapters - PROBLEM_KINDS.keys():
        raise ValueError(
            f"chapter {min(missing)} has no problems: chapters 1 to {max(PROBLEM_KINDS)} do."
        )
    return sorted(chapters)


def versions(chapters: list[int], count: int, seed: int) -> list[tuple[Problem, ...]]:
    """Each version has one problem of every kind in these chapters."""
    if count > MOST_VERSIONS:
        raise ValueError(
            f"--versions is {count}, but there are different numbers for at most {MOST_VERSIONS}. "
            "Print several copies of each version."
        )
    columns = [
        _different(kind, count, seed) for chapter in chapters for kind in PROBLEM_KINDS[chapter]
    ]
    return list(zip(*columns, strict=True))


def _different(kind: ProblemKind, count: int, seed: int) -> list[Problem]:
    chosen: list[Problem] = []
    problems = generate_problems(kind, seed, quiz=True)
    while len(chosen) < count:
        new = next(problems)
        if all(new.numbers != old.numbers for old in chosen) and all(
            abs(new.answer - old.answer) > 2 * new.tolerance for old in chosen[1 - NEIGHBOURS :]
        ):
            chosen.append(new)
    return chosen

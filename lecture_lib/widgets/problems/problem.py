"""A question with a numeric answer, and the feedback on a reader's entry."""

import re
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from math import inf, isfinite

from lecture_lib.widgets.problems.formatting import format_rounded

# The page's script parses entries with these patterns too, so they must be valid in JavaScript.
DECIMAL_PATTERN = r"([-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)"
ENTRY_PATTERN = rf"^{DECIMAL_PATTERN}(?: ?/ ?{DECIMAL_PATTERN})?( ?%)?$"
THOUSANDS_PATTERN = r"^[-+]?[1-9][0-9]{0,2}(?:[, ][0-9]{3})+(?:\.[0-9]*)?$"
MINUS_PATTERN = "[-−–—] ?"
UNREADABLE_MESSAGE = "That cannot be read as a number. Type one such as 0.75 or 3/4."
WRONG_MESSAGE = "Not right, and not one of the usual slips. Try again, or open the worked solution."


@dataclass(frozen=True)
class Problem:
    """The question and the solution are paragraphs, with TeX between dollar signs."""

    title: str
    question: list[str]
    answer: float
    decimals: int  #: How many decimals are asked for.
    solution: list[str]
    mistakes: dict[str, float]  #: The feedback on each common mistake, and the value it gives.
    hand_answer: float | None = None  #: The answer from the question's rounded logarithms.

    @property
    def tolerance(self) -> float:
        """Just under a unit in the last place, so that a value may be rounded or truncated."""
        return 0.999 / 10.0**self.decimals

    @property
    def precision_prompt(self) -> str:
        decimals = f"Answer to {self.decimals} decimal place{'s' * (self.decimals > 1)}"
        return decimals if self.decimals else "Answer with a whole number"

    @property
    def formatted_answer(self) -> str:
        return format_rounded(self.answer, self.decimals)

    @property
    def numbers(self) -> tuple[str, ...]:
        """The numbers in the question. Two questions with the same numbers are duplicates."""
        return tuple(re.findall(r"\d+(?:\.\d+)?", " ".join(self.question)))

    @property
    def is_for_quizzes(self) -> bool:
        """Whether it is in the half of all questions that practice never shows, for any seed.

        The hash is of the sorted numbers, so that permuting the arms does not change it.
        """
        return sha256(" ".join(sorted(self.numbers)).encode()).digest()[0] % 2 == 1

    @property
    def is_valid(self) -> bool:
        """Whether the answer is non-zero, equals ``hand_answer`` and differs from each mistake."""
        values = sorted([self.answer, *self.mistakes.values()])
        hand_answer = self.answer if self.hand_answer is None else self.hand_answer
        return (
            abs(self.answer) > 5 * self.tolerance
            and format_rounded(hand_answer, self.decimals) == self.formatted_answer
            and all(high - low > 2.5 * self.tolerance for low, high in pairwise(values))
        )

    @property
    def feedback_rules(self) -> list[tuple[float, float, str]]:
        """``(value, tolerance, message)`` for the right answer, each mistake, and a near miss."""
        near_miss = f"Close, but not close enough. {self.precision_prompt}"
        return [
            (self.answer, self.tolerance, f"Right: the answer is {self.formatted_answer}."),
            *((v, self.tolerance, f"Not right. {reason}") for reason, v in self.mistakes.items()),
            (self.answer, 5.1 * self.tolerance, f"{near_miss}, and round only at the end."),
        ]

    def get_feedback(self, entry: str) -> str:
        """Return the message of the first rule that matches ``entry``."""
        values = parse_entry(entry)
        for value, margin, message in self.feedback_rules:
            if any(abs(number - value) <= margin for number in values):
                return message
        return WRONG_MESSAGE if values else UNREADABLE_MESSAGE


def parse_entry(entry: str) -> list[float]:
    """Return the possible values of ``entry``: a comma is a decimal or a thousands separator.

    >>> parse_entry("−3/4"), parse_entry("1,250")
    ([-0.75], [1.25, 1250.0])
    """
    text, values = re.sub(MINUS_PATTERN, "-", " ".join(entry.split())), []
    if match := re.match(ENTRY_PATTERN, text):
        dividend, divisor = (float(part.replace(",", ".")) for part in (match[1], match[2] or "1"))
        values.append(dividend / divisor / (100 if match[3] else 1) if divisor else inf)
    if re.match(THOUSANDS_PATTERN, text):
        values.append(float(re.sub("[, ]", "", text)))
    return list(filter(isfinite, values))

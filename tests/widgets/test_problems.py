"""Each kind of problem against a reference solution, and the feedback on entries."""

import ast
import re
from dataclasses import replace
from itertools import combinations, islice, pairwise
from operator import attrgetter

import numpy as np
import pytest
from site_outputs import PROBLEM_COUNT, select_problems
from widgets import reference_solutions
from widgets.entries import ENTRIES

import lecture_lib as ll
from lecture_lib.widgets.practice import ProblemForm
from lecture_lib.widgets.problems import PROBLEM_KINDS, ProblemKind, generate_problems
from lecture_lib.widgets.problems.problem import (
    UNREADABLE_MESSAGE,
    WRONG_MESSAGE,
    Problem,
    parse_entry,
)

ALL_KINDS = [kind for kinds in PROBLEM_KINDS.values() for kind in kinds]
TEX_TO_PYTHON = {
    r"\{,\}": "",
    r"\\frac\{(\d+)\}\{(\d+)\}": r"(\1/\2)",
    r"\\times": "*",
    r"\^\{(-?\d+)\}": r"**(\1)",
    r"\^": "**",
}


def evaluate_tex(tex):
    """Return the value of one side of a formula, or None if it has a symbol."""
    for old, new in TEX_TO_PYTHON.items():
        tex = re.sub(old, new, tex)
    if re.fullmatch(r"[-+*/(),.\d ]+", tex):
        return np.array(eval(compile(ast.parse(tex.strip(), mode="eval"), "", "eval")))


def check_calculations(problem):
    """Assert each numeric step of the solution, and yield each formula's final value."""
    for formula in re.findall(r"\$(.+?)\$", " ".join(problem.solution)):
        sides = re.split(r"=|\\approx", formula)
        half_unit = 0.50001 / 10**problem.decimals if r"\approx" in formula else 0
        steps = zip(
            pairwise(map(evaluate_tex, sides)), re.findall(r"=|\\approx", formula), strict=True
        )
        for (left, right), relation in steps:
            if left is not None:
                assert left == pytest.approx(right, abs=1e-9 + half_unit * (relation != "="))
        end = evaluate_tex(sides[-1])
        if end is not None and (len(sides) > 1 or end.ndim):
            yield end, half_unit


def assert_matches_reference(kind, problem):
    solve = getattr(reference_solutions, "solve_" + kind.identifier.replace(" ", "_"))
    answer, mistakes, intermediates, phrases = solve(" ".join(problem.question))
    assert problem.answer == pytest.approx(float(answer), rel=1e-6)
    assert list(problem.mistakes.values()) == pytest.approx([float(s) for s in mistakes], rel=1e-6)
    for (end, margin), expected in zip(check_calculations(problem), intermediates, strict=True):
        assert end == pytest.approx(np.array(expected, float), abs=margin + 1e-6)
    assert [phrase for phrase in phrases if phrase not in " ".join(problem.solution)] == []

    def format_entry(number):
        return f"{float(number):.{problem.decimals}f}"

    assert problem.get_feedback(format_entry(answer)) == problem.get_feedback(
        problem.formatted_answer
    )
    assert (
        problem.get_feedback(format_entry(answer))
        == f"Right: the answer is {problem.formatted_answer}."
    )
    assert [problem.get_feedback(format_entry(s)) for s in mistakes] == [
        f"Not right. {s}" for s in problem.mistakes
    ]
    assert all(abs(a - b) > 2 * problem.tolerance for a, b in combinations([answer, *mistakes], 2))
    assert not re.search(r"\.\d{6}|\de-\d|np\.", " ".join(problem.question + problem.solution))


@pytest.mark.parametrize("kind", ALL_KINDS, ids=attrgetter("identifier"))
@pytest.mark.parametrize("seeds", [5, pytest.param(200, marks=pytest.mark.exhaustive)])
def test_answer_mistakes_and_solution_match_the_reference(kind, seeds):
    for seed in range(seeds):
        assert_matches_reference(kind, next(generate_problems(kind, seed, quiz=seed % 2 == 1)))


@pytest.mark.parametrize("kind", ALL_KINDS, ids=attrgetter("identifier"))
def test_the_reference_detects_a_wrong_number_at_the_end_of_any_step(kind):
    problem = next(generate_problems(kind, 0))
    text = " ".join(problem.solution)
    ends = list(re.finditer(r"(?:=|\\approx)[-(]?(\d)[\d.,]*\)?\$", text))
    assert ends
    for end in ends:
        wrong = f"{text[: end.start(1)]}1{text[end.start(1) :]}"
        with pytest.raises(AssertionError):
            assert_matches_reference(kind, replace(problem, solution=[wrong]))


@pytest.mark.parametrize("kind", ALL_KINDS, ids=attrgetter("identifier"))
def test_seed_determines_the_problems_and_the_site_has_no_duplicates(kind):
    first, again, other = (
        [p.question for p in islice(generate_problems(kind, s), 3)] for s in (1, 1, 2)
    )
    assert first == again != other
    assert len({tuple(problem.question) for problem in select_problems(kind)}) == PROBLEM_COUNT
    assert (
        len({(problem.title, problem.precision_prompt) for problem in select_problems(kind)}) == 1
    )


@pytest.mark.parametrize(("entry", "values"), ENTRIES.items())
def test_entry_formats_are_parsed(entry, values):
    assert parse_entry(entry) == pytest.approx(values)


THIRD = Problem("A third", ["What is 1/3?"], 1 / 3, 3, [], {"Upside down.": 3})


@pytest.mark.parametrize(
    ("entries", "feedback"),
    [
        (["1/3", "0.333", "0,333", ".3333333", "33.3%"], "Right: the answer is 0.333."),
        (["3", "3.000", "6/2"], "Not right. Upside down."),
        (["0.33", "0.335"], "Close, but not close enough. Answer to 3 decimal places,"),
        (["0.3", "-0.333", "333"], WRONG_MESSAGE),
        (["", "a third"], UNREADABLE_MESSAGE),
    ],
)
def test_feedback_on_entries(entries, feedback):
    assert {THIRD.get_feedback(entry)[: len(feedback)] for entry in entries} == {feedback}


def test_a_whole_number_must_be_exact_and_may_be_grouped():
    problem = replace(THIRD, answer=1250, decimals=0)
    messages = [
        problem.get_feedback(entry)[:5] for entry in ["1250", "1,250", "1 250", "1249", "1251"]
    ]
    assert messages == ["Right"] * 3 + ["Close"] * 2


@pytest.mark.parametrize(
    "change",
    [
        {"answer": 0},
        {"mistakes": {"a": 0.335}},
        {"mistakes": {"a": 2, "b": 2.002}},
        {"hand_answer": 0.334},
    ],
)
def test_ambiguous_problem_is_invalid(change):
    assert THIRD.is_valid
    assert not replace(THIRD, **change).is_valid


def test_kind_with_no_valid_problem_raises():
    with pytest.raises(RuntimeError, match="no valid problem"):
        next(generate_problems(ProblemKind("zero", lambda rng: replace(THIRD, answer=0)), 0))


@pytest.mark.parametrize("chapter", [0, 7, 2.5, "3", True])
def test_practice_refuses_a_chapter_without_problems(chapter):
    with pytest.raises((ValueError, TypeError), match=r"(?i)chapter"):
        ll.practice(chapter)


def test_practice_form_gives_feedback_and_moves_to_the_next_problem():
    form = ProblemForm(iter([THIRD, replace(THIRD, question=["What is 2/6?"])]))
    form.entry.value = "0.333"
    assert "Right: the answer is 0.333." in form.feedback.value
    form.show_next_problem()
    assert (form.entry.value, form.feedback.value) == ("", "")
    assert "What is 2/6?" in form.question.value

"""The ledgers: sound proofs, dropped hypotheses, sampled sides and the printed forms."""

import math

import numpy as np
import pytest
from fixtures import LEARNERS, TABLE_A, Grudge
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lecture_lib as ll
from lecture_lib.ledgers import Ledger, Link

property_settings = settings(derandomize=True, database=None, deadline=None, max_examples=100)
learning_rates = st.floats(1e-3, 50)


def generate_tables(rounds=5, high=1):
    shapes = st.tuples(st.integers(1, rounds), st.integers(2, 3))
    return arrays(float, shapes, elements=st.floats(0, high))


def assert_sound(ledger):
    assert ledger.broken == []
    assert ledger.holds
    total = ledger.regret + sum(link.slack for link in ledger.links)
    assert total == pytest.approx(ledger.bound, rel=1e-10, abs=1e-10)


@property_settings
@given(st.floats(1e-3, 5), generate_tables(rounds=40, high=30))
def test_theorem_9(eta, losses):
    assert_sound(ll.ledgers.theorem_9(eta, losses))


@property_settings
@given(
    st.sampled_from([ll.Exp3(2), ll.Exp3(0.3, 0.2, 3), ll.Uniform(), ll.MWU(1)]), generate_tables()
)
def test_proposition_8_holds_for_any_learner_that_has_full_support(learner, losses):
    assert_sound(ll.ledgers.proposition_8(learner, losses))


@property_settings
@given(learning_rates, generate_tables())
def test_theorem_6(eta, losses):
    assert_sound(ll.ledgers.theorem_6(ll.Exp3(eta), losses))


@property_settings
@given(learning_rates, st.floats(0, 1), generate_tables())
def test_theorem_20_2_even_without_its_hypothesis(eta, gamma, losses):
    assert_sound(ll.ledgers.theorem_20_2(ll.Exp3(eta, gamma), losses))


@property_settings
@given(st.floats(0.01, 0.5), generate_tables())
def test_black_box(gamma, losses):
    learner = ll.Exp3(-math.log1p(-gamma), gamma, losses.shape[1] / gamma)
    assert_sound(ll.ledgers.black_box(learner, losses))


@property_settings
@given(learning_rates, st.floats(0, 1), st.integers(1, 8))
def test_an_adaptive_adversary_can_break_only_equation_5(eta, level, horizon):
    ledger = ll.ledgers.theorem_6(ll.Exp3(eta), ll.adversaries.Threshold(level, horizon))
    assert set(ledger.broken) <= {"(5)"}


def test_each_dropped_hypothesis_breaks_its_own_link():
    tripled = ll.adversaries.Table(3 * np.array(TABLE_A), bounded=False)
    assert ll.ledgers.theorem_6(ll.Exp3(0.3), tripled).broken == ["(16b)"]
    assert ll.ledgers.theorem_6(ll.Exp3(0.3), Grudge(2, 6)).broken == ["(5)"]
    assert ll.ledgers.theorem_9(1, [[-3, 0]]).broken == ["quadratic"]
    assert ll.ledgers.proposition_8(LEARNERS["Greedy"], TABLE_A).broken == ["(11a)"]
    assert ll.ledgers.proposition_8(ll.Exp3(0.3), TABLE_A, as_printed=True).broken == ["(11b)"]


def test_a_ledger_shows_a_false_link():
    ledger = ll.ledgers.proposition_8(ll.Exp3(0.5), [[1, 1]], as_printed=True)
    row = next(line for line in ledger._repr_markdown_().splitlines() if "(11b)" in line)
    assert row.endswith("| 0.0000 | 1.0000 | 1.0000 | **no** |")
    assert "false" in " ".join(
        text.get_text() for text in ll.figures.waterfall(ledger).axes[0].texts
    )


@property_settings
@given(st.floats(-15, 0), generate_tables(rounds=40, high=30))
def test_rounding_breaks_no_link_of_theorem_9_at_small_learning_rates(exponent, losses):
    assert ll.ledgers.theorem_9(10**exponent, losses).holds


@property_settings
@given(st.floats(-15, 3), st.floats(0, 1), generate_tables())
def test_rounding_breaks_no_link_about_exp3(exponent, gamma, losses):
    assert ll.ledgers.theorem_6(ll.Exp3(10**exponent), losses).holds
    assert ll.ledgers.theorem_20_2(ll.Exp3(10**exponent, gamma), losses).holds


@pytest.mark.parametrize(
    ("left", "relation", "right", "holds"),
    [
        (1, "<=", 5, True),
        (5, "<=", 1, False),
        (1, "==", 5, False),
        (1, "=", math.inf, False),
        (math.inf, "≤", 1, False),
        (math.nan, "≤", 1, False),
        (math.inf, "≤", math.inf, True),
    ],
)
def test_a_link_is_judged_as_it_is_shown(left, relation, right, holds):
    link = Link("a", "x", left, relation, "y", right)
    assert link.holds is holds
    assert (r"\le" in link.statement) == (relation in ("<=", "≤"))


@pytest.mark.parametrize("relation", [">=", "<", "≥", "le"])
def test_any_other_relation_is_refused(relation):
    with pytest.raises(ValueError, match="swap the sides"):
        Link("a", "x", 1, relation, "y", 5)


def test_a_disconnected_chain_is_reported_in_every_format():
    ledger = Ledger(3.85, (Link("a", "x", 1.0, "≤", "y", 5.0),), 0.1)
    assert not ledger.holds
    assert "does not add up: the links lead to 7.8500" in repr(ledger)
    assert "does not add up" in ledger._repr_markdown_()
    assert "does not add up" in str(ledger)
    assert "not where the links lead" in ll.figures.waterfall(ledger).axes[0].texts[-1].get_text()


def test_print_shows_an_aligned_row_for_each_link():
    links = (Link("first", "x", -1, "<=", "y", 12.5), Link("b", "y", 12.5, "=", "z", 3))
    assert str(Ledger(-1, links, 3)).splitlines() == [
        "step      left     right    slack  holds",
        "first  -1.0000 ≤ 12.5000  13.5000  yes",
        "b      12.5000 =  3.0000  -9.5000  NO",
        "The chain leads from -1.0000 to 3.0000.",
    ]


def test_a_vertical_bar_in_a_statement_does_not_split_its_markdown_cell():
    ledger = Ledger(1, (Link("norm", "|x|", 1, "<=", r"\|y\|", 2),), 2)
    header, _, row, *_ = ledger._repr_markdown_().splitlines()
    assert row.count("|") == header.count("|")
    assert r"$\vert x\vert $ ${}\le \Vert y\Vert $" in row


SAMPLED_SIDES = [
    ll.Sampled(1, 0.1),
    ll.mean([0.9, 1, 1.1]),
    ll.mean([1.0]),
    ll.simulate(ll.Exp3(0.3), TABLE_A, runs=20),
    ll.simulate(ll.Exp3(0.3), TABLE_A, runs=3),
]


@pytest.mark.parametrize("side", SAMPLED_SIDES)
@pytest.mark.parametrize("relation", ["=", "<="])
def test_a_sampled_link_agrees_with_check(side, relation, capsys, monkeypatch):
    monkeypatch.delenv("LECTURE_LIB_STRICT", raising=False)
    outcomes = set()
    for value in (-100, -2, 0.3, 0.59, 0.61, 1, 1.39, 1.41, 2, 5, 100):
        for other in (value, ll.Sampled(value, 0.05)):
            for left, right in [(side, other), (other, side)]:
                ll.check("step", left, relation, right)
                expected = capsys.readouterr().out.startswith("✓")
                assert Link("step", "x", left, relation, "y", right).holds is expected
                outcomes.add(expected)
    assert outcomes == {True, False}


def test_a_sampled_ledger_shows_its_standard_errors_in_every_format():
    result = ll.simulate(ll.Exp3(0.3), TABLE_A, runs=400)
    exact_regret, bound = ll.exact(ll.Exp3(0.3), TABLE_A).regret, ll.mean([7, 8, 9] * 10)
    links = (
        Link("mean", "x", result, "=", "y", exact_regret),
        Link("bound", "y", exact_regret, "<=", "z", bound),
    )
    ledger = Ledger(result, links, bound)
    assert ledger.holds
    assert ledger.levels == pytest.approx([result.expected_regret, exact_regret, 8])
    for text in (str(ledger), repr(ledger), ledger._repr_markdown_()):
        assert f"{result.expected_regret:.4f} ± {result.standard_error:.4f}" in text
        assert "8.0000 ± 0.1516" in text
    axes = ll.figures.waterfall(ledger).axes[0]
    assert axes.texts[0].get_text() == f"{result.expected_regret:.2f} ± {result.standard_error:.2f}"
    assert axes.texts[-1].get_text() == "8.00 ± 0.15"
    assert axes.patches[-1].get_width() == 8


def test_only_errors_that_do_not_cancel_excuse_a_gap_in_the_chain():
    regret, second_sample = ll.Sampled(1, 0.5), ll.Sampled(1.3, 0.5)
    links = (Link("a", "x", regret, "<=", "y", 5),)
    assert Ledger(regret, links, 5).adds_up
    assert not Ledger(regret, links, 5.3).adds_up
    assert Ledger(second_sample, links, 5).adds_up
    assert not Ledger(second_sample, links, 9).adds_up

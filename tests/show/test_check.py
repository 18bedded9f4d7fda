"""ll.check: which relations hold, what is printed, and when a false check raises."""

import math
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

import lecture_lib as ll
from lecture_lib.show.check_display import evaluate_relation
from lecture_lib.show.environment import STRICT_VARIABLE

NOISY = ll.Sampled(10.0, 1.0)


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (1, 2, "!= <= <"),
        (2, 1, "!= >= >"),
        (0.1 + 0.2, 0.3, "= <= >="),
        (1e6, 1e6 + 1e-7, "= <= >="),
        (1, 1 + 1e-10, "!= <= <"),
        (np.nan, 1, ""),
        (1, np.inf, "!= <= <"),
        (np.inf, np.inf, "= <= >="),
        (-np.inf, -np.inf, "= <= >="),
        (-np.inf, np.inf, "!= <= <"),
        ([1, np.inf], [2, np.inf], "<="),
        (ll.mean([1, np.inf]), 0, "!= >= >"),
        (ll.mean([1]), np.inf, "!= <= <"),
        (np.ma.masked_equal([1, 999], 999), 2, "!= <= <"),
        ([2, 2], np.ma.masked_invalid([2, np.nan]), "= <= >="),
        ([np.ma.masked_equal([1, 999], 999), [1, 1]], 2, "!= <= <"),
        (ll.mean(np.ma.masked_equal([2, 2, 999], 999)), 2, "= <= >="),
        ([1, 3], 2, "!="),
        ([[1, 1]], [1, 2], "<="),
        (NOISY, 13.9, "= <= >="),
        (NOISY, 14.1, "!= <= <"),
        (NOISY, 5.9, "!= >= >"),
        (ll.Sampled(0, 3), ll.Sampled(19.9, 4), "= <= >="),
        (ll.Sampled(0, 3), ll.Sampled(20.1, 4), "!= <= <"),
        ([NOISY, 13], 14.1, "!= <= <"),
        (ll.mean([1]), 2, "<="),  # one sample neither excuses a miss nor establishes a gap
    ],
)
def test_which_relations_hold(left, right, expected):
    relations = ["=", "!=", "<=", "<", ">=", ">"]
    assert [
        sign for sign in relations if evaluate_relation(left, sign, right)[0]
    ] == expected.split()


def test_within_loosens_an_equality_and_tightens_a_strict_inequality():
    assert [evaluate_relation(1, "=", 1.1, within)[0] for within in (0.05, 0.2)] == [False, True]
    assert [evaluate_relation(1, "<", 1.1, within)[0] for within in (0.05, 0.2)] == [True, False]


@pytest.mark.parametrize(
    "create_side",
    [
        lambda result: result,
        lambda result: [result, result],
        lambda result: ll.mean(result.regret),
        lambda result: ll.sweeps.Slope(result.expected_regret, result.standard_error, freedom=2),
    ],
)
def test_three_samples_get_the_margin_of_two_degrees_of_freedom(create_side):
    result = ll.simulate(ll.Uniform(), np.random.default_rng(0).random((10, 2)), runs=3)
    confidence = math.erf(4 / math.sqrt(2))
    margin = confidence * math.sqrt(2 / (1 - confidence**2)) * result.standard_error
    for factor, is_inside in [(0.99, True), (1.01, False)]:
        side, other = create_side(result), result.expected_regret + factor * margin
        assert evaluate_relation(side, "=", other)[0] == is_inside
        assert evaluate_relation(side, "<", other)[0] != is_inside


@pytest.mark.parametrize(
    ("sides", "claim", "line"),
    [
        ((1e-17, "=", 0), False, "✓ it: 0 = 0"),
        (([0.2, 1e3], "=", [0.2, 1000]), False, "✓ it: (0.2, 1000) = (0.2, 1000)"),
        (([1, 4, 2], "<=", 5), False, "✓ it: 4 ≤ 5, and likewise in 2 more cases"),
        ((["(5)"], "=", []), False, "✗ it: (5) = none is false, so look for a hypothesis"),
        ((np.inf, "<=", np.inf), False, "✓ it: inf ≤ inf"),
        ((1, "=", 1 + 1e-9), False, "✗ it: 1 = 1.000000001 is false"),
        (([1, 7, 6], "<", 5), True, "do not show it: 7 < 5 is false (the worst of 3 cases)."),
        ((NOISY, "<", 12), True, "do not show it: 10.0 ± 1.0 < 12 is too close to call."),
        ((NOISY, "<", 2), True, "✗ The text says that it, but these numbers do not show it: 10"),
    ],
)
def test_prints_one_line_and_does_not_raise(monkeypatch, capsys, sides, claim, line):
    monkeypatch.delenv(STRICT_VARIABLE)
    ll.check("it", *sides, claim=claim)
    (printed,) = capsys.readouterr().out.splitlines()
    assert line in printed


@pytest.mark.parametrize("claim", [False, True])
def test_false_check_raises_in_strict_mode(claim):
    with pytest.raises(AssertionError, match="2 < 1 is false"):
        ll.check("it", 2, "<", 1, claim=claim)


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        ((1, "~", 1), "must be one of"),
        (([], "<", 1), "nothing to check"),
        ((np.ma.masked_all(2), "<", 1), "fully masked"),
        (("a", "<", "b"), "text and empty lists"),
    ],
)
def test_invalid_check_is_rejected(sides, message):
    with pytest.raises(ValueError, match=message):
        ll.check("it", *sides)


@pytest.mark.slow
def test_refresh_does_not_store_a_false_check(tmp_path, monkeypatch):
    monkeypatch.delenv(STRICT_VARIABLE)
    cell = nbformat.v4.new_code_cell("import lecture_lib as ll\nll.check('it', 2, '<', 1)")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), path := tmp_path / "a.ipynb")
    before, script = path.read_bytes(), Path(__file__).parents[2] / "book/scripts/refresh.py"
    process = subprocess.run([sys.executable, script, path], capture_output=True, text=True)
    assert "2 < 1 is false" in process.stderr
    assert (process.returncode, path.read_bytes()) == (1, before)

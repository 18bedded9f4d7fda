"""The proof editor: its ledgers, its challenges, and the parsing of entries."""

import json
import subprocess
import sys
from urllib.parse import urlencode

import numpy as np
import pytest
from bs4 import BeautifulSoup
from fixtures import SOLUTIONS
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lecture_lib as ll
from lecture_lib.widgets.proof_editor.parsing import parse_table
from lecture_lib.widgets.proof_editor.proofs import PROOFS
from lecture_lib.widgets.proof_editor.report import handle_query

MULTI_ROUND_PROOFS = [name for name in PROOFS if name != "Proposition 4"]


def build_query(name, **entries):
    return urlencode({"proof": name} | PROOFS[name].defaults | entries)


def evaluate_game(name, **entries):
    return PROOFS[name].evaluate_entries(PROOFS[name].defaults | entries)


def format_table(losses):
    return "\n".join(" ".join(f"{loss:.9f}" for loss in row) for row in losses)


@pytest.mark.parametrize("name", PROOFS)
def test_default_game_meets_the_hypotheses_and_no_challenge(name):
    start = evaluate_game(name)
    assert (start.dropped, start.ledger.holds, start.conclusion_holds) == ([], True, True)
    assert [challenge.is_met(start) for challenge in PROOFS[name].challenges] == [False] * 3


@pytest.mark.parametrize("name", PROOFS)
def test_each_challenge_has_a_solution_that_meets_it_alone(name):
    for index, entries in enumerate(SOLUTIONS[name]):
        page = BeautifulSoup(
            json.loads(handle_query(build_query(name, **entries)))["report"], "html.parser"
        )
        assert [bool(task.get("class")) for task in page.select("li")] == [
            j == index for j in range(3)
        ]
        marked = [row.b.text for row in page.select(".link.broken")]
        assert marked == evaluate_game(name, **entries).ledger.broken
    assert index == 2


def test_waterfall_runs_from_the_regret_to_the_bound():
    """On one round of (1, 1) the regret is 0, and all of E[R̂] = 1 is the slack of (11b)."""
    page = BeautifulSoup(
        json.loads(handle_query(build_query("Proposition 8", losses="1 1")))["report"],
        "html.parser",
    )
    empty_bar, full_bar = "margin-left:0.0%;width:0.0%", "margin-left:0.0%;width:100.0%"
    assert [bar["style"] for bar in page.select(".track > *")] == [empty_bar] * 5 + [full_bar] * 2


@pytest.mark.parametrize(
    ("losses", "drawn_from", "mean", "loss", "broken"),
    [
        ([0.2, 0.6], None, 0.2, 0.2, []),
        ([0.2, 0.6], [0.5, 0.5], 0.4, 0.2, ["drawn from x"]),
        ([[1, 0], [0, 1]], None, 1, 0.25, ["two values"]),
    ],
)
def test_proposition_4_by_hand(losses, drawn_from, mean, loss, broken):
    ledger = ll.ledgers.proposition_4([0.25, 0.75], losses, drawn_from)
    assert (ledger.regret, ledger.bound, ledger.broken) == (mean, loss, broken)


def test_on_rows_of_one_loss_the_watcher_is_the_spoiler():
    watcher, spoiler = ll.adversaries.Watcher([[0, 1, 0]] * 5), ll.adversaries.Spoiler(3, 5)
    assert ll.exact(ll.Exp3(0.3), watcher) == ll.exact(ll.Exp3(0.3), spoiler)


def generate_games(low, high):
    cells = st.sampled_from([low, high, 0]) | st.floats(low, high)
    shapes = st.tuples(st.integers(1, 7), st.just(2)) | st.just((3, 4))
    return st.fixed_dictionaries(
        {
            "losses": arrays(float, shapes, elements=cells).map(format_table),
            "eta": st.floats(0.001, 10).map("{:.3f}".format),
            "gamma": st.floats(0, 1).map("{:.3f}".format),
        }
    )


@pytest.mark.parametrize("name", MULTI_ROUND_PROOFS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(entries=generate_games(0, 1))
def test_no_game_within_the_hypotheses_breaks_a_link(name, entries):
    result = evaluate_game(name, **entries)
    assert result.ledger.holds
    assert result.conclusion_holds


@pytest.mark.parametrize("name", MULTI_ROUND_PROOFS[1:])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(entries=generate_games(-100, 100), adversary=st.sampled_from(["fixed", "watching"]))
def test_rounding_never_breaks_an_identity(name, entries, adversary):
    ledger = evaluate_game(name, **entries, adversary=adversary).ledger
    broken = {link.label for link in ledger.links if link.relation == "=" and not link.holds}
    assert broken <= ({"(5)", "regret"} if adversary == "watching" else set())


@pytest.mark.parametrize(
    "text",
    [
        "0.5 -1\n0.25 1",
        "0.5,-1\r\n0.25,1\r\n",
        "\n .5\t−1 \n\n1/4; 1e0",
        "[\n  [0.5, -1],\n  [0.25, 1.],\n]",
        "0.5\N{NO-BREAK SPACE}-1\n+0.25 1",
    ],
)
def test_typed_and_pasted_tables_are_parsed(text):
    np.testing.assert_array_equal(parse_table(text), [[0.5, -1], [0.25, 1]])


@pytest.mark.parametrize(
    ("name", "entries", "message"),
    [
        ("Theorem 6", {"losses": ""}, "losses is empty"),
        ("Theorem 6", {"losses": "0 1\n0"}, "Round 2 has 1 loss,"),
        ("Theorem 6", {"losses": "0,5 0,25"}, "Round 1 has '0,5' in place of a number"),
        ("Theorem 6", {"losses": "0 nan"}, "'nan' in place of a number"),
        ("Theorem 6", {"losses": "0 1/0"}, "'1/0' in place of a number"),
        ("Theorem 6", {"losses": "0 101"}, "between -100 and 100"),
        ("Theorem 6", {"losses": "0 1\n" * 13}, "with 2 arms the limit here is 12"),
        ("Theorem 6", {"losses": "0 1 1\n" * 8}, "with 3 arms the limit here is 7"),
        ("Theorem 6", {"losses": "0 1\n" * 10**5}, "over 2,000 characters"),
        ("Theorem 6", {"eta": "0"}, "η is 0, but here it must lie between 0.001 and 10"),
        ("Theorem 6", {"eta": "0,3"}, "Write a decimal with a point"),
        ("Theorem 6", {"eta": ""}, "η has an empty entry"),
        ("Theorem 6", {"proof": "Theorem 7"}, "No proof is called 'Theorem 7'"),
        ("Theorem 20.2", {"gamma": "2"}, "γ is 2"),
        ("Proposition 4", {"x": "0.5 0.5 0.5"}, "x must be 3 numbers"),
        ("Proposition 4", {"x": "0 0 1", "draw": "1 0 0"}, "would divide by 0"),
    ],
)
def test_invalid_entry_gets_a_message_with_its_cause(name, entries, message):
    assert message in json.loads(handle_query(build_query(name, **entries)))["message"]


@pytest.mark.parametrize("name", PROOFS)
def test_truncated_url_is_never_a_valid_game(name):
    query = build_query(name)
    assert all("message" in json.loads(handle_query(query[:end])) for end in range(len(query)))


def test_widgets_update_and_escape_an_invalid_entry():
    editor = ll.break_the_proof("Theorem 6")
    assert editor.report in editor.widget.children
    editor.controls["losses"].value = "0 <b>"
    assert "&lt;b&gt;" in editor.message.value
    editor.controls["losses"].value = "0 3"
    assert editor.message.value == ""
    assert "Broken: (16b). The conclusion holds: E[Reg] = 1.5000 ≤" in editor.report.value


def test_worker_entry_point_loads_numpy_alone():
    code = "import sys, lecture_lib.widgets.proof_editor.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"IPython", "ipywidgets", "matplotlib", "pandas", "tqdm"} & set(loaded)

"""The game in the page."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

import lecture_lib as ll


@pytest.mark.parametrize(
    "name", ["book/index", pytest.param("notebooks/01-feedback", marks=pytest.mark.exhaustive)]
)
def test_game_needs_no_download_reveals_the_table_and_restarts(tab, address, name):
    page = tab.page
    page.goto(f"{address}{name}.html")
    page.evaluate("MathJax.startup.promise")
    game, tables, response_count = page.locator(".game"), [], len(tab.responses)
    prepared_tables = [
        prepared["losses"] for prepared in json.loads(game.get_attribute("data-deals"))
    ]
    cells, pulls = game.locator(".rounds > *"), np.arange(30) % 4 % 3
    for _ in range(2):
        for t, arm in enumerate(pulls):
            assert len("".join(cells.all_text_contents())) == t  # only what was paid shows
            game.get_by_role("button", name=f"arm {arm}").press("Enter")
        table = np.reshape(cells.all_text_contents(), (3, 30)).astype(float)
        assert table.tolist() in prepared_tables
        paid, baseline = (
            table[pulls, range(30)],
            ll.simulate(ll.Exp3.unmixed(3, 30), table.T, runs=1000),
        )
        regret = paid.sum() - table.sum(axis=1).min()
        status = game.get_by_role("status")
        expect(status).to_contain_text(f"arm {arm} cost you {paid[-1]:g}.")
        expect(status).to_contain_text(f"your regret is {regret:g}.")
        expect(game).to_contain_text(f"EXP3's regret is {baseline.expected_regret:z.1f} on average")
        expect(game).to_contain_text(f"you beat {(baseline.regret > regret).sum():,} of them")
        expect(game.get_by_role("button", name="arm 0")).to_be_disabled()
        tables.append(table.tolist())
        game.get_by_role("button", name="Start again").click()
    assert tables[0] != tables[1]
    assert [r.url for r in tab.responses[response_count:] if ".woff" not in r.url] == []
    assert tab.errors == []

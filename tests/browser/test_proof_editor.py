"""The proof editor in the page, on the local Pyodide, compared with native Python."""

import json
import shutil
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from fixtures import SOLUTIONS
from playwright.sync_api import expect

from lecture_lib.widgets.proof_editor.proofs import PROOFS
from lecture_lib.widgets.proof_editor.report import handle_query

CHAPTERS = {
    "02-estimator": ["Proposition 4"],
    "03-potential": ["Theorem 9"],
    "04-exp3": ["Proposition 8", "Theorem 6"],
    "05-mixing": ["Theorem 20.2"],
}
WITHOUT_FORMULAS = """report => {
  const copy = report.cloneNode(true);
  copy.querySelectorAll(".math").forEach(formula => formula.remove());
  return copy.innerHTML;
}"""


@pytest.fixture(scope="module", autouse=True)
def local_pyodide(web_root, address, tool):
    shutil.copytree(tool("pyodide"), web_root / "course" / "pyodide")
    settings = {"pyodide": f"{address}pyodide/pyodide.mjs"}
    (web_root / "course" / "_static" / "python.json").write_text(json.dumps(settings))


def locate_editor(page, name):
    return page.locator(".workbench", has=page.locator(f"[value='{name}']"))


def fill_fields(editor, entries):
    for key, text in entries.items():
        field = editor.locator(f"[name={key}]")
        (field.select_option if key == "adversary" else field.fill)(text)


def expect_native_report(editor, name, entries):
    query = urlencode({"proof": name} | PROOFS[name].defaults | entries)
    native = BeautifulSoup(json.loads(handle_query(query))["report"], "html.parser")
    formulas = [formula.extract() for formula in native.select(".math")]
    expect(editor.locator(".verdict")).to_have_text(native.select_one(".verdict").text)
    assert (
        BeautifulSoup(editor.locator(".report").evaluate(WITHOUT_FORMULAS), "html.parser") == native
    )
    expect(editor.locator(".math mjx-container:visible")).to_have_count(len(formulas))


@pytest.mark.parametrize(
    "chapter",
    [c if c == "04-exp3" else pytest.param(c, marks=pytest.mark.exhaustive) for c in CHAPTERS],
)
def test_editor_loads_on_demand_and_agrees_with_native_python(tab, address, chapter):
    page = tab.page
    page.goto(f"{address}notebooks/{chapter}.html")
    for name in CHAPTERS[chapter]:
        expect_native_report(locate_editor(page, name), name, {})
    assert page.workers == []
    assert [r.url for r in tab.responses if "pyodide" in r.url or ".zip" in r.url] == []
    for name in CHAPTERS[chapter]:
        editor = locate_editor(page, name)
        editor.get_by_role("button", name="Edit the game").click()
        for k, entries in enumerate(SOLUTIONS[name]):
            fill_fields(editor, entries)
            expect_native_report(editor, name, entries)
            expect(editor.locator(".challenges li").nth(k)).to_contain_text("Done.")
            editor.get_by_role("button", name="Reset").click()
            expect_native_report(editor, name, {})
    assert (len(page.workers), tab.outside, tab.errors) == (1, [], [])


@pytest.mark.exhaustive
def test_invalid_entries_are_escaped_and_a_shared_url_restores_its_game(tab, address):
    page, markup = tab.page, "<img src=x>"
    start = {"proof": "Theorem 6"} | PROOFS["Theorem 6"].defaults
    page.goto(f"{address}notebooks/04-exp3.html?{urlencode(start | {'adversary': markup})}")
    editor = locate_editor(page, "Theorem 6")
    status = editor.get_by_role("status")
    expect(status).to_have_text(
        f"The adversary is '{markup}', but it must be 'fixed' or 'watching'."
    )
    expect(editor.locator(".verdict")).to_be_hidden()
    game = {"adversary": "watching", "losses": "0 3\n1/3 -1", "eta": "0.7"}
    fill_fields(editor, game | {"eta": "<i>$x$"})
    expect(status).to_contain_text("η has '<i>$x$' in place of a number")

    fill_fields(editor, game)
    editor.get_by_role("button", name="Copy link").click()
    page.wait_for_url("**/*eta=0.7*#break-theorem-6")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect_native_report(editor, "Theorem 6", game)
    expect(editor.locator("textarea")).to_have_value(game["losses"])
    expect(editor.locator("textarea")).to_be_in_viewport()


@pytest.mark.exhaustive
def test_editor_shows_progress_reports_failed_downloads_and_retries(tab, address, web_root):
    page = tab.page
    page.goto(f"{address}notebooks/03-potential.html")
    editor = locate_editor(page, "Theorem 9")
    for name in ["library.zip", "pyodide.mjs", "pyodide.asm.mjs", "*.wasm", "numpy*.whl"]:
        (file,) = [*web_root.glob(f"*/_static/{name}"), *web_root.glob(f"*/pyodide/{name}")]
        missing = file.rename(web_root / "missing")
        editor.get_by_role("button", name="Edit the game").click()
        expect(editor.get_by_role("status"), name).to_contain_text("could not be downloaded")
        expect(editor.get_by_role("progressbar")).to_be_hidden()
        missing.rename(file)
    editor.get_by_role("button", name="Edit the game").click()
    expect(editor.locator("progress:not([value='0'])")).to_be_visible()
    fill_fields(editor, {"eta": "2"})
    expect_native_report(editor, "Theorem 9", {"eta": "2"})


def test_readers_get_the_pyodide_that_is_tested_here_and_that_jupyterlite_uses(site, tool):
    url = json.loads((site / "_static" / "python.json").read_text("utf-8"))["pyodide"]
    version = json.loads(tool("pyodide/package.json").read_text("utf-8"))["version"]
    assert f"/v{version}/" in url
    assert any(url in path.read_text("utf-8") for path in site.glob("lite/extensions/**/*.js"))

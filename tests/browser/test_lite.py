"""Chapters and homework in JupyterLite, on the local Pyodide of book/scripts/local_pyodide.py."""

import json
import re
import shutil
import zipfile
from email import message_from_bytes
from importlib.metadata import version

import nbformat
import numpy as np
import pytest
from homework import kit
from packaging.requirements import Requirement
from playwright.sync_api import expect

import lecture_lib as ll
from course_tools.releasing.release import release
from course_tools.releasing.wheel import UNVERSIONED_NAME

KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel"
EXPERIMENT = """
coins = ll.adversaries.Bernoulli([0.3, 0.5, 0.6], horizon=500)
sampled = ll.simulate(ll.Exp3.mixed(3, 500), coins, runs=20, seed=0)
truth = ll.exact(ll.Exp3(eta=0.3), coins.table(seed=0)[:6])
numbers = [*sampled.regret.tolist(), float(truth.regret), float(truth.estimated_regret)]
"""
REPORT = """
import importlib.resources, time, ipywidgets
from lecture_lib.engine.progress import DELAY_SECONDS, track_progress
with track_progress(total=1) as advance:  # the bar must do without threads
    time.sleep(DELAY_SECONDS)
    advance(1)
assert (importlib.resources.files(ll) / "data" / "seattle-temp-max.csv").read_text()
print(sys.platform, numbers)
button = ipywidgets.Button(description="Press")
button.on_click(lambda _: setattr(button, "description", "Pressed"))
button
"""
REPORT_VERSION = """
import importlib.metadata, lecture_lib as ll
regret = ll.exact(ll.Exp3(eta=0.3), [[0, 1]] * 4).regret
print(sys.platform, importlib.metadata.version("lecture-lib"), f"{regret:.9f}")
"""
SAVE_AND_OPEN = """async content => {
  const path = "saved.ipynb";
  await jupyterapp.serviceManager.contents.save(path, {type: "notebook", format: "json", content});
  await jupyterapp.commands.execute("docmanager:open", {path});
}"""
ANSWER = """\
def balance(a, alpha, b, beta):
    x = min(1, ({}) ** (1 / (alpha + beta)))
    return x, a / x**alpha + b * x**beta"""


def select_menu_command(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(command, exact=True).click()


def read_lite_config(site):
    return json.loads((site / "lite" / "jupyter-lite.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def local_pyodide(site, web_root, address, tool):
    """Point the served copy of JupyterLite at loopback, and expose ``jupyterapp`` to the tests."""
    shutil.copytree(tool("pyodide"), web_root / "course" / "pyodide")
    config = read_lite_config(site)
    config["jupyter-config-data"]["exposeAppInBrowser"] = True
    kernel = config["jupyter-config-data"]["litePluginSettings"][KERNEL_PLUGIN]
    kernel["pyodideUrl"] = f"{address}pyodide/pyodide.mjs"
    kernel["pipliteUrls"].append(f"{address}pyodide/pypi/all.json")
    (web_root / "course" / "lite" / "jupyter-lite.json").write_text(json.dumps(config), "utf-8")


@pytest.mark.usefixtures("local_pyodide")
def test_a_chapter_installs_the_wheel_and_agrees_with_native_python(tab, address):
    page = tab.page
    page.goto(f"{address}notebooks/04-exp3.html")
    page.get_by_role("link", name="Run in your browser").click()
    expect(page.locator(".jp-Notebook h1")).to_contain_text("EXP3")
    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_visible()
    page.locator(".jp-Notebook h1").click()
    cell = page.locator(".jp-Cell.jp-mod-active")
    for _ in ["title", "install cell", "imports"]:
        index = int(cell.get_attribute("data-windowed-list-index"))
        page.keyboard.press("Shift+Enter")
        expect(cell).to_have_attribute("data-windowed-list-index", str(index + 1))
    cell.get_by_role("button", name="Insert a cell above").click()
    page.locator(".jp-CodeCell.jp-mod-active .cm-content").fill(EXPERIMENT + REPORT)
    page.keyboard.press("Control+Enter")

    output = cell.locator(".jp-OutputArea-output", has_text=re.compile("emscripten|Error"))
    platform, numbers = output.inner_text().split(maxsplit=1)
    assert platform == "emscripten", page.locator(".jp-OutputArea-output").all_inner_texts()
    native = {"ll": ll}
    exec(EXPERIMENT, native)
    np.testing.assert_allclose(json.loads(numbers), native["numbers"], rtol=1e-12)
    cell.get_by_role("button", name="Press").click()
    expect(cell.get_by_role("button", name="Pressed")).to_be_visible()
    assert tab.outside == []


@pytest.mark.exhaustive
@pytest.mark.usefixtures("local_pyodide")
@pytest.mark.parametrize(
    ("commit", "name"),
    [("f051373", "chapters/04-exp3.ipynb"), ("b41fc88", "handouts/hw1/hw1.ipynb")],
)
def test_a_notebook_saved_under_0_1_0_installs_the_current_release(tab, address, commit, name):
    with zipfile.ZipFile(kit.ROOT / "tests" / "released" / f"{commit}.zip") as archive:
        notebook = nbformat.reads(archive.read(name).decode(), 4)
    install_cell = next(cell for cell in notebook.cells if cell.cell_type == "code")
    assert "/lecture_lib-0.1.0-" in install_cell.source
    notebook.cells = [install_cell, kit.cell(REPORT_VERSION)]
    page = tab.page
    page.goto(f"{address}lite/lab/index.html")
    expect(page.locator(".jp-Launcher")).to_be_visible()
    page.evaluate(SAVE_AND_OPEN, json.loads(nbformat.writes(notebook)))
    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_visible()
    select_menu_command(page, "Run", "Run All Cells")
    output = page.locator(".jp-OutputArea-output", has_text=re.compile("emscripten|Error"))
    expected = ll.exact(ll.Exp3(eta=0.3), [[0, 1]] * 4).regret
    assert output.inner_text().split() == ["emscripten", version("lecture-lib"), f"{expected:.9f}"]
    assert tab.outside == []


@pytest.mark.exhaustive
@pytest.mark.usefixtures("local_pyodide", "require_confinement")
def test_an_assignment_opens_checks_itself_and_its_download_is_graded(tab, address, tmp_path):
    """Homework 4 also imports a module from its own directory."""
    if not (master := kit.ROOT / "notebooks" / "homework" / "hw4.ipynb").exists():
        pytest.skip("The masters are kept elsewhere.")
    page = tab.page
    page.set_viewport_size({"width": 1366, "height": 2400})
    page.goto(f"{address}book/homework.html")
    expect(page.get_by_role("button", name="Present")).to_have_count(0)
    page.get_by_role("link", name="Open in your browser: Homework 4").click()
    expect(page.locator(".jp-Notebook")).to_contain_text("holds the only copy")
    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_visible()
    answer = page.locator(".jp-CodeCell", has_text="def balance").locator(".cm-content")
    check = page.locator(".jp-CodeCell", has_text='grader.check("balance")')

    answer.click()
    select_menu_command(page, "Run", "Run All Above Selected Cell")
    for code, message in [
        (ANSWER.format("a / b"), "You made the two terms equal"),
        (ANSWER.format("ll.bounds.unmixed(2, 9)"), "from lecture_lib"),
        (ANSWER.format("a / c"), "Your line: x = min(1, (a / c)"),
        (ANSWER.format("a * alpha / (b * beta)"), "balance: the public tests pass"),
    ]:
        answer.fill(code)
        for editor in (answer, check.locator(".cm-content")):
            editor.click()
            page.keyboard.press("Control+Enter")
        expect(check.locator(".jp-OutputArea-output")).to_contain_text(message)

    select_menu_command(page, "File", "Save Notebook")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    page.reload()
    expect(answer).to_contain_text("a * alpha / (b * beta)")
    answer.click()
    with page.expect_download() as download:
        select_menu_command(page, "File", "Download")
    assert tab.outside == []
    release(master, tmp_path / "out")
    files = {download.value.suggested_filename: download.value.path().read_bytes()}
    row = kit.graded(tmp_path / "out", tmp_path, files)["homework_hw4_hw4.ipynb"]
    assert kit.marks(row, "status", "balance", "total", "notes") == ["graded", "8", "8", ""]


def test_the_published_pyodide_has_the_versions_that_the_wheel_needs(site, tool):
    """Readers get these from Pyodide's distribution, whose list of packages is on npm."""
    assert list(
        read_lite_config(site)["jupyter-config-data"]["litePluginSettings"][KERNEL_PLUGIN]
    ) == ["pipliteUrls"]
    lock = json.loads(tool("node_modules/pyodide/pyodide-lock.json").read_text("utf-8"))
    wheel = site / "lite" / UNVERSIONED_NAME
    (dist_info,) = (path for path in zipfile.Path(wheel).iterdir() if path.suffix == ".dist-info")
    requirements = message_from_bytes((dist_info / "METADATA").read_bytes()).get_all(
        "Requires-Dist"
    )
    required = [
        requirement for requirement in map(Requirement, requirements) if not requirement.marker
    ]
    assert {"matplotlib", "numpy"} <= {requirement.name for requirement in required}
    for requirement in required:
        if requirement.name != "ipywidgets":  # pure Python, and installed by the test above
            assert lock["packages"][requirement.name]["version"] in requirement.specifier

"""`make lab` and `make serve`, in a copy of the checkout, since JupyterLab saves what it runs."""

import os
import re
import secrets
import shutil
import signal
import socket
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
import pytest
from playwright.sync_api import expect
from tiers import select_core_chapters
from widgets import reference_solutions

from course_tools.chapters import chapters, copy_chapters
from lecture_lib.show.environment import STRICT_VARIABLE

ROOT = Path(__file__).parents[2]
# Jupyter renders a notebook a screenful at a time, and these tests read all of it.
SETTINGS = '{"windowingMode": "none"}'
OPEN_WITHOUT_KERNEL = """async path => {
  jupyterapp.shell.currentWidget.dispose();
  const kernelPreference = {shouldStart: false, canStart: false};
  await jupyterapp.commands.execute("docmanager:open", {path, kernelPreference});
}"""
# The learner waits for a file, so that the bar stays for as long as the test needs.
SLOW_SIMULATION = """\
import pathlib, time
import lecture_lib as ll

class Slow:
    def distribution(self):
        return [0.5, 0.5]

    def update(self, arm, loss):
        if not pathlib.Path("finish").exists():
            time.sleep(0.002)

ll.simulate(Slow(), [[0, 1]] * 100_000, runs=1)
print("finished")"""


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serve_make_target(target, checkout_directory, port, **variables):
    """Run a target that serves on ``port``, and check that it listens on loopback only."""
    (checkout_directory / ".venv").symlink_to(sys.prefix)
    command = ["make", "--file", ROOT / "Makefile", "--assume-old=.venv/installed", target]
    environment = os.environ | {STRICT_VARIABLE: ""} | variables  # non-strict checks
    process = psutil.Popen(command, cwd=checkout_directory, env=environment, start_new_session=True)
    try:
        deadline, hosts = time.monotonic() + 120, set()
        while not hosts:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.2)
            with suppress(psutil.NoSuchProcess):  # a short-lived subprocess of the server
                sockets = [s for child in process.children(True) for s in child.net_connections()]
                hosts = {item.laddr.ip for item in sockets if item.laddr.port == port}
        assert hosts <= {"127.0.0.1", "::1"}
        yield
    finally:
        children = process.children(recursive=True)
        os.killpg(process.pid, signal.SIGTERM)
        psutil.wait_procs([process, *children], timeout=30)


@pytest.fixture(scope="module")
def checkout_directory(tmp_path_factory):
    checkout_directory = tmp_path_factory.mktemp("checkout")
    copy_chapters(checkout_directory / "notebooks")
    settings = checkout_directory / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text(SETTINGS)
    return checkout_directory


@pytest.fixture(scope="module")
def open_notebook(checkout_directory, new_tab):
    """``open_notebook(page, name)`` opens a notebook in JupyterLab, and waits for its kernel."""
    port, token = find_free_port(), secrets.token_hex()
    config = checkout_directory / "config"
    config.mkdir()
    # Keep the server from opening a browser and from fetching news and updates.
    (config / "jupyter_lab_config.py").write_text(
        "c.ServerApp.allow_root = True\n"
        "c.LabApp.open_browser = False\n"
        "c.LabApp.expose_app_in_browser = True\n"
        "c.LabApp.news_url = None\n"
        "c.LabApp.extension_manager = 'readonly'\n"
        "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
    )

    def open_notebook(page, name):
        page.goto(f"http://127.0.0.1:{port}/lab/tree/notebooks/{name}?reset&token={token}")
        expect(page.get_by_text("| Idle")).to_be_visible()
        return page.locator(".jp-Notebook")

    with serve_make_target(
        "lab",
        checkout_directory,
        port,
        JUPYTER_PORT=str(port),
        JUPYTER_TOKEN=token,
        JUPYTER_CONFIG_DIR=str(config),
        JUPYTERLAB_SETTINGS_DIR=str(checkout_directory / "settings"),
        JUPYTERLAB_WORKSPACES_DIR=str(checkout_directory / "workspaces"),
    ):
        yield open_notebook


@pytest.fixture(scope="module")
def shared_page(open_notebook, new_tab):
    """One page for all the tests that only read, since JupyterLab takes seconds to load."""
    with new_tab() as tab:
        open_notebook(tab.page, f"solutions/{chapters()[0].name}")
        yield tab.page


def select_run_command(page, command):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_role("menu").get_by_text(command, exact=True).click()


def run_cell(open_notebook, checkout_directory, page, name, code):
    """Run a notebook of one cell, and return its outputs."""
    notebook = nbformat.read(chapters()[0], 4)
    notebook.cells = [nbformat.v4.new_code_cell(code)]
    nbformat.write(notebook, checkout_directory / "notebooks" / name)
    open_notebook(page, name)
    select_run_command(page, "Run All Cells")
    return page.locator(".jp-OutputArea")


@pytest.mark.parametrize("chapter", select_core_chapters("04-exp3"))
def test_a_chapter_renders_as_it_is_stored(shared_page, chapter):
    cells = nbformat.read(chapter, 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    shared_page.evaluate(OPEN_WITHOUT_KERNEL, f"notebooks/{chapter.name}")
    notebook = shared_page.locator(".jp-Notebook")
    expect(notebook.locator("h1")).to_contain_text(cells[0].source.split("\n")[0][2:])
    text = notebook.locator(".jp-MarkdownCell .jp-RenderedMarkdown")

    expect(text.locator("mjx-container[display=true]")).to_have_count(prose.count("$$") // 2)
    expect(text.locator("mjx-labels")).to_have_count(prose.count(r"\tag"))
    expect(notebook.locator(".jp-RenderedMarkdown").filter(has_text="$")).to_have_count(0)
    assert notebook.locator("mjx-merror").all_text_contents() == []
    statements = re.findall(r"^> \*\*(\w+ \d)", prose, re.MULTILINE)
    for statement in statements:
        expect(text.locator("blockquote strong", has_text=statement).first).to_be_visible()
    expect(text.locator("cite")).to_have_count(prose.count("<cite>"))
    assert statements
    output_data = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    tables = sum("|:-" in data.get("text/markdown", "") for data in output_data)
    expect(notebook.locator(".jp-OutputArea table:visible")).to_have_count(tables)
    images = sum("image/png" in data for data in output_data)
    expect(notebook.locator(".jp-OutputArea img:visible")).to_have_count(images)


@pytest.mark.exhaustive
def test_a_chapters_slider_redraws_its_figure(tab, open_notebook):
    page = tab.page
    notebook = open_notebook(page, "04-exp3.ipynb")
    notebook.locator("strong", has_text="Figure 4.1.").click()
    select_run_command(page, "Run All Above Selected Cell")
    image = notebook.locator(".widget-html img")
    expect(image).to_have_attribute("alt", re.compile("at η = 0.02,"))
    before = image.get_attribute("src")
    notebook.get_by_role("slider").press("ArrowRight")
    expect(image).to_have_attribute("alt", re.compile("at η = 0.05,"))
    assert image.get_attribute("src") != before
    figure = notebook.locator(".jp-CodeCell", has=page.get_by_role("slider"))
    expect(figure.locator("img:visible")).to_have_count(1)  # the static image is hidden


@pytest.mark.exhaustive
def test_a_changed_chapter_runs_shows_no_answer_and_keeps_its_figures_when_reopened(
    tab, open_notebook, checkout_directory
):
    page, path = tab.page, checkout_directory / "notebooks" / "mine.ipynb"
    chapter = (checkout_directory / "notebooks" / "04-exp3.ipynb").read_text("utf-8")
    path.write_text(chapter.replace("= 30_000, 0.5", "= 3000, 20"), "utf-8")
    notebook = open_notebook(page, path.name)
    select_run_command(page, "Run All Cells")
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    expect(
        notebook.get_by_text("✗ The text says that the expected regret is above")
    ).to_be_visible()
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(notebook.get_by_role("slider")).to_have_count(2)
    assert notebook.locator("[data-mime-type$='stderr'], [data-mime-type$='error']").count() == 0
    answers = nbformat.read(
        checkout_directory / "notebooks" / "solutions" / "04-exp3.ipynb", 4
    ).cells
    phrases = [re.search(r"[A-Za-z ,]{30,}", c.source)[0] for c in answers if "answer" in c.id]
    assert len(phrases) == 5
    assert [item for item in phrases if item in notebook.text_content()] == []

    page.keyboard.press("Control+s")
    expect(page.get_by_text("Saving completed")).to_be_visible()
    widgets = path.read_text("utf-8").count("widget-view")
    assert widgets >= 2
    shutil.copy(path, path.with_name("reopened.ipynb"))  # which gets a new kernel
    notebook = open_notebook(page, "reopened.ipynb")
    widget_errors = notebook.get_by_text("Error displaying widget")
    expect(widget_errors).to_have_count(widgets)
    expect(widget_errors.filter(visible=True)).to_have_count(0)
    figures = sum("image/png" in str(cell.outputs) for cell in code)
    expect(notebook.locator(".jp-OutputArea img:visible")).to_have_count(figures)

    # A change outside Jupyter invalidates the signature, as if the notebook came from someone else.
    untrusted = nbformat.read(path, 4)
    untrusted.cells[0].source += " "
    nbformat.write(untrusted, path.with_name("untrusted.ipynb"))
    images = open_notebook(page, "untrusted.ipynb").locator(".jp-OutputArea img:visible")
    expect(page.get_by_title(re.compile(r"Notebook not trusted"))).to_be_visible()
    expect(images).to_have_count(figures)
    assert all(images.evaluate_all("all => all.map(image => image.naturalWidth)"))


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("link", "target"),
    [("Theorem 9", "Theorem 9"), ("Solution to Exercise 4.4", "Exercise 4.4")],
)
def test_a_link_brings_its_statement_into_view(tab, open_notebook, link, target):
    open_notebook(tab.page, "04-exp3.ipynb").get_by_role("link", name=link).first.click()
    expect(tab.page.locator(".jp-Notebook")).to_have_count(2)
    box = tab.page.locator(".jp-Notebook:visible blockquote strong", has_text=target).first
    expect(box).to_be_in_viewport()


def test_the_game_responds_to_clicks(tab, open_notebook, checkout_directory):
    code = "import lecture_lib as ll\nll.play([[1, 0]] * 2)"
    game = run_cell(open_notebook, checkout_directory, tab.page, "game.ipynb", code)
    game.get_by_role("button").nth(0).click()
    expect(game).to_contain_text("Round 1: arm 0 cost you 1.")
    expect(game).to_contain_text("1 of 2 rounds played. You have paid 1.")
    game.get_by_role("button").nth(1).click()
    expect(game).to_contain_text("Your regret is 1.")
    game.get_by_role("button", name="Start again").click()
    expect(game).to_contain_text("0 of 2 rounds played")


@pytest.mark.exhaustive
def test_a_long_simulation_shows_a_progress_bar_and_then_removes_it(
    tab, open_notebook, checkout_directory
):
    outputs = run_cell(open_notebook, checkout_directory, tab.page, "slow.ipynb", SLOW_SIMULATION)
    expect(outputs).to_contain_text(re.compile(r"\d+%\|.*rounds"))
    (checkout_directory / "notebooks" / "finish").touch()
    expect(outputs).to_have_text("finished", use_inner_text=True)


def test_make_serve_serves_the_site(tab, site, tmp_path):
    (tmp_path / "_build").symlink_to(site.parent)
    port = find_free_port()
    with serve_make_target("serve", tmp_path, port, PORT=str(port)):
        tab.page.goto(f"http://127.0.0.1:{port}/")
        expect(tab.page.locator("article h1")).to_be_visible()


@pytest.mark.exhaustive
def test_the_proof_editor_responds_in_its_widgets(tab, open_notebook, checkout_directory):
    code = 'import lecture_lib as ll\nll.break_the_proof("Theorem 6")'
    output = run_cell(open_notebook, checkout_directory, tab.page, "break.ipynb", code)
    output.locator("textarea").fill("0 3")
    expect(output.locator(".verdict:visible")).to_contain_text("Broken: (16b).")
    expect(output.locator(".link.broken:visible mjx-container")).to_have_count(2)


@pytest.mark.exhaustive
def test_practice_responds_in_its_widgets(tab, open_notebook, checkout_directory):
    code = "import lecture_lib as ll\nll.practice(2)"
    output = run_cell(open_notebook, checkout_directory, tab.page, "practice.ipynb", code)
    question, verdict = output.locator(".widget-htmlmath").first, output.get_by_role("status")
    expect(question.locator("mjx-container")).to_have_count(1)
    question_text = question.inner_text()
    answer, slips, _, _ = reference_solutions.solve_estimator_total(question_text)
    for entry, sentence in [(answer, "Right"), (slips[0], "the naive"), ("?", "cannot be read")]:
        output.get_by_label("Answer to 3 decimal places").first.fill(str(entry))
        tab.page.keyboard.press("Enter")
        expect(verdict).to_contain_text(sentence)
    output.get_by_text("Worked solution").first.click()
    expect(output.get_by_text("so its estimate is 0")).to_be_visible()
    output.get_by_role("button", name="New numbers").first.click()
    expect(verdict).to_have_count(0)
    expect(output.get_by_text("so its estimate is 0")).to_be_hidden()
    expect(question).not_to_have_text(question_text, use_inner_text=True)

"""The marker sees what the student saw in JupyterLab, and nothing that another student did."""

import os
import re
import secrets
import subprocess
import sys
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from json import loads

import nbformat
import pytest
from homework import kit
from PIL import Image
from playwright.sync_api import expect

from course_tools.formats.assignment import LABEL, Assignment, Question
from course_tools.formats.records import Record
from course_tools.grading import submitted_notebook
from course_tools.grading.grade import write
from course_tools.grading.outcomes import Outcome
from course_tools.grading.scripts import Script
from course_tools.grading.students import Class

ASSIGNMENT = Assignment(None, "proofs", "Proofs", [Question("why", 2, written=True)], [])


def encode_image(image_format, width):
    Image.new("RGB", (width, 5), "teal").save(data := BytesIO(), image_format)
    return data.getvalue()


def create_attachment(image_format, width):
    return {f"image/{image_format}": b64encode(encode_image(image_format, width)).decode()}


ATTACHMENTS = {"p.png": create_attachment("png", 11), "p.webp": create_attachment("webp", 12)}
ATTACHMENTS |= {
    "my page.png": create_attachment("png", 13),
    "my%20scan.png": create_attachment("png", 14),
}
FILES = {"scans/page 1.png": encode_image("png", 15)}
TEXTS = {
    "signs": "Hence\n$$\na_1 + b_1\n+ c_1\n- d_1\n$$\nas claimed.",
    "equals": "Hence\n$$\n\\sum_i x_i\n=\n1\n$$\nas claimed.",
    "two displays": "$$a$$ and $$b$$",
    "table": "| size | value |\n|-|-|\n| $|x|$ | $\\|y\\|$ |",
    "align": "So\n$$\n\\begin{align}\na &= b\\\\\nc &= d\n\\end{align}\n$$\ndone",
    "environment": "We get \\begin{align*} a &= b \\\\ c &= d \\end{align*} here.",
    "spaces": "So $ a_1 + b_2 $ holds, and $a*b*c<d$, *truly*.",
    "brackets": "Both \\\\(a_1\\\\) and \\\\[b_1\\\\] but not \\(c\\).",
    "code": "`$a` and $b_1$ and `c$`\n\n```\nx = $y_1$\n```",
    "nested": "$\\text{if $x_1$ is $*$}$ then $\\{y*z*w\\}$",
    "unclosed": "It costs $5.\n\n- one *item*\n- and $y_1$",
    "list": "1. First $x$\n2. Second\n   $$\n   a\n   - b\n   $$\n\n> ~~No~~ **yes**",
    "html": "first<br>second, x<sup>2</sup>, <b>bold</b> <font color=red>$z$</font>",
    "macro": "$\\newcommand{\\E}{\\mathbf E}$ and $\\E[x]$, $\\require{cancel}\\cancel{y}$",
    "plain picture": "![p](attachment:p.png)",
    "tag": '<img src="attachment:p.png" width="400">',
    "webp": "![p](attachment:p.webp)",
    "encoded name": "![p](attachment:my%20scan.png)",
    "pasted": f"![p](data:image/png;base64,{create_attachment('png', 16)['image/png']})",
    "file": "![p](scans/page%201.png)",
}
#: Serialises an element's structure, text, formulas and image widths.
READ_OUTLINE = """root => {
  const outline = node => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    if (node.localName === "img") return `<img ${node.naturalWidth}>`;
    if (node.localName === "mjx-container") {
      const math = node.querySelector("math"), display = math.getAttribute("display");
      const scripts = math.querySelectorAll("msub, munder, mtr, menclose, merror");
      return `<math ${display} ${math.textContent} ${[...scripts].map(each => each.localName)}>`;
    }
    const inside = [...node.childNodes].map(outline).join("");
    const tag = {s: "del", strike: "del"}[node.localName] ?? node.localName;
    return ["div", "span"].includes(tag) ? inside : `<${tag}>${inside}</${tag}>`;
  };
  // MathJax 3 and 4 have different characters for the same double bar.
  return outline(root).replace(/\\s+/g, "").replaceAll("∥", "‖");
}"""


def create_submission(text, *before):
    cell = kit.cell(f"{LABEL.format('why')}\n\n{text}", "markdown")
    cell.attachments = ATTACHMENTS
    return nbformat.v4.new_notebook(cells=[*before, cell])


@contextmanager
def open_marking_page(tab, directory, notebooks):
    """Open the page for these notebooks, render each answer, and yield the articles by name."""
    submissions = {
        n: submitted_notebook.read(kit.dump(b), ASSIGNMENT, FILES) for n, b in notebooks.items()
    }
    outcomes = {
        name: Outcome(Record(), script=Script.of(work)) for name, work in submissions.items()
    }
    write(Class("", [], None), {}, outcomes, ASSIGNMENT, directory)
    handler = partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        tab.page.goto(f"http://127.0.0.1:{server.server_port}/answers.html")
        server.shutdown()
    tab.page.keyboard.type("Marker\n")
    articles = tab.page.locator("#answers > article")
    names = articles.locator("> h3").all_text_contents()
    for name in notebooks:
        tab.page.locator("#strip span").nth(names.index(name)).click()
        tab.page.wait_for_selector("body[aria-busy=false]")
    articles.evaluate_all("all => all.forEach(article => article.classList.add('shown'))")
    yield {name: articles.nth(names.index(name)) for name in notebooks}


def read_outline(article):
    return article.locator("> [data-author]").evaluate(READ_OUTLINE)


@pytest.fixture
def jupyterlab_url(tmp_path):
    """The address of a JupyterLab that shows all the texts in one notebook."""
    cells = [create_submission(text).cells[0] for text in TEXTS.values()]
    settings = "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    files = {
        "a.ipynb": nbformat.v4.new_notebook(cells=cells),
        settings: b'{"windowingMode": "none"}',
    }
    directory, token = kit.lay_out(tmp_path / "lab", files | FILES), secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", "--no-browser", "--ip=127.0.0.1"]
    command += ["--port=0", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | {"JUPYTER_TOKEN": token}
    for name in (
        "JUPYTER_CONFIG",
        "JUPYTER_DATA",
        "JUPYTER_RUNTIME",
        "JUPYTERLAB_SETTINGS",
        "JUPYTERLAB_WORKSPACES",
    ):
        environment[f"{name}_DIR"] = str(directory / name.partition("_")[2].lower())
    with subprocess.Popen(command, cwd=directory, env=environment) as server:
        try:
            while not list(directory.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.1)
            port = loads(next(directory.glob("runtime/jpserver-*.json")).read_text())["port"]
            yield f"http://127.0.0.1:{port}/doc/tree/a.ipynb?token={token}"
        finally:
            server.terminate()


@pytest.mark.exhaustive
def test_each_answer_looks_as_it_does_in_jupyterlab(jupyterlab_url, tab, tmp_path):
    with open_marking_page(
        tab, tmp_path, {name: create_submission(text) for name, text in TEXTS.items()}
    ) as page:
        outlines = {name: read_outline(article) for name, article in page.items()}
    assert "a1+b1+c1−d1" in outlines["signs"]
    assert not any("<img0>" in text or "merror" in text for text in outlines.values())

    tab.page.goto(jupyterlab_url)
    cells = tab.page.locator(".jp-Notebook .jp-RenderedMarkdown")
    expect(cells).to_have_count(len(TEXTS))
    expect(cells.nth(list(TEXTS).index("macro")).locator("mjx-container")).to_have_count(3)
    tab.page.wait_for_function(
        "[...document.querySelectorAll('.jp-RenderedMarkdown img')].every(i => i.naturalWidth)"
    )
    assert outlines == {name: cells.nth(k).evaluate(READ_OUTLINE) for k, name in enumerate(TEXTS)}


def test_a_submissions_images_macros_and_outputs_are_rendered(tab, tmp_path):
    plot = kit.cell("plot()")
    plot.outputs = [
        nbformat.v4.new_output("stream", text="<b>28.1</b>"),
        nbformat.v4.new_output("display_data", create_attachment("png", 17)),
        nbformat.v4.new_output("display_data", {"text/markdown": "| $k$ |\n|-|\n| 4 |"}),
    ]
    notebooks = {
        "spaces": create_submission(
            "![](attachment:my page.png) ![](<attachment:my page.png>) "
            "![](attachment:my%20page.png)"
        ),
        "absent": create_submission("![](C:/scan.png) ![](attachment:lost.png)"),
        "macro": create_submission("$\\R$", kit.cell("$\\def\\R{7}$", "markdown")),
        "outputs": create_submission("See:"),
    }
    notebooks["outputs"].cells.append(plot)
    with open_marking_page(tab, tmp_path, notebooks) as page:
        assert read_outline(page["spaces"]).count("<img13>") == 3
        assert "not handed in: attachment:lost.png" in page["absent"].inner_text()
        assert page["macro"].locator("> [data-author] math").text_content() == "7"
        assert re.search("<b>28.1</b>.*<img17>.*<th><math", read_outline(page["outputs"]))
        assert page["outputs"].locator("b").count() == 0
        page["macro"].get_by_text("Source").click()
        expect(page["macro"].locator("pre")).to_have_text("$\\R$")


def test_one_students_macros_and_markup_stay_in_their_own_answer(tab, tmp_path):
    plain = r"$\alpha+\sin x=\frac12$ $\color{red}y$ \begin{equation}z\tag1\label{a}\end{equation}"
    plain += r" $\begin{matrix}1\end{matrix}\mine\paired x$"
    script = "<script>document.title='lost'</script><img src=x onerror=\"document.title='lost'\">"
    texts = {
        "first": plain,
        "macros": r"$\renewcommand{\alpha}{1}\def\frac{2}\let\sin\cos\DeclareMathOperator{\mine}{3}"
        r"\definecolor{red}{rgb}{0,1,0}\renewenvironment{matrix}{4}{5}\DeclarePairedDelimiter\paired"
        r"()\newtagform{b}{[}{]}\usetagform{b}$ \begin{equation}\tag2\label{a}\end{equation}",
        "endless": r"$\def\a{\a}\a$",
        script: script
        + r" $\href{javascript:alert(1)}{x}$ [a](javascript:alert(1)) ![](http://127.0.0.1:9/a.png)",
        "unclosed": "</div></article><table><tr><td><b><details>\n\n```\n<!-- $$",
        "styles": "<style>* {display: none}</style><div style='position: fixed; inset: 0' id=why "
        "data-author=0>$\\def\\alpha{9}$</div><plaintext>",
        "last": plain,
    }
    with open_marking_page(
        tab, tmp_path, {name: create_submission(text) for name, text in texts.items()}
    ) as page:
        assert tab.page.locator("#answers > article").count() == len(texts)
        first, last = (page[name].locator("math").all() for name in ("first", "last"))
        assert len(first) == 4
        assert [formula.inner_html() for formula in first] == [
            formula.inner_html() for formula in last
        ]
        assert read_outline(page["first"]).startswith("<p><mathnullα+sin")
        expect(page["last"].locator("mjx-container").first).to_be_visible()
    forbidden = "a[href], script, style, img[src], [id=why], [style*=fixed], [data-author]"
    assert tab.page.locator("article > [data-author]").locator(forbidden).count() == 0
    assert (tab.page.title(), tab.outside) == ("Answers: proofs", [])

"""What a reader touches in the built site, in Chromium. It needs `make book tools`."""

import shutil
import statistics
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import sync_playwright
from timing import print_heading, print_row

ROOT = Path(__file__).parents[2]
# From an event to the frame after the page has changed.
TIMED = """async ([act, watched, text]) => {
  const place = document.querySelector(watched), begun = performance.now();
  const changed = new Promise(done =>
    new MutationObserver(done).observe(place, {childList: true, subtree: true}));
  const target = document.querySelector(act);
  if (text) {
    target.value = text;
    target.dispatchEvent(new Event("input", {bubbles: true}));
  } else {
    const type = target.href ? "pointerenter" : target.matches("form") ? "submit" : "click";
    target.dispatchEvent(new Event(type));
  }
  await changed;
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - begun;
}"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def print_times(page, name, events):
    times = [page.evaluate(TIMED, event) for event in events]
    print_row(name, f"{statistics.median(times):.0f}", f"{max(times):.0f}")


def create_edits(section, rounds, arms):
    for table in np.random.default_rng(0).random((15, rounds, arms)):
        text = "\n".join(" ".join(f"{loss:.2f}" for loss in line) for line in table)
        yield f"#{section} textarea", f"#{section} .report", text


def time_practice(page):
    """On the kind of problem that has the most formulas to typeset."""
    form = ".practice form:last-child"
    page.locator(f"{form} input").fill("3/4")
    print_times(page, "practice: checking an answer", [(form, f"{form} [role=status]", "")] * 15)
    print_times(
        page, "practice: new numbers", [(f"{form} [type=button]", f"{form} details", "")] * 30
    )


def time_pages(page, site):
    page.goto(f"{site}/book/index.html", wait_until="networkidle")
    print_times(page, "a round of the game", [(".game button", ".game", "")] * 30)
    page.goto(f"{site}/notebooks/03-potential.html", wait_until="networkidle")
    time_practice(page)
    for chapter, section in [("04-exp3", "break-theorem-6"), ("05-mixing", "break-theorem-20-2")]:
        page.goto(f"{site}/notebooks/{chapter}.html", wait_until="networkidle")
        begun = time.perf_counter()
        page.locator(f"#{section}").get_by_role("button", name="Edit the game").click()
        page.locator(f"#{section} textarea:enabled").wait_for()
        print_row(f"{section}: starting Python", f"{1000 * (time.perf_counter() - begun):.0f}", "")
        for rounds, arms in [(4, 2), (12, 2), (6, 4)]:
            name = f"{section}: an edit, {rounds} rounds of {arms} arms"
            print_times(page, name, create_edits(section, rounds, arms))
    anchors = page.locator("template[id]").evaluate_all("all => all.map(each => each.id.slice(8))")
    links = [(f"a[href$='#{anchor}']:not(.number)", "#preview", "") for anchor in anchors]
    print_times(page, "a preview, the first time", links)
    page.get_by_role("button", name="Present").click()
    print_times(
        page, "the next slide", [("#slides footer button:nth-of-type(2)", ".stage", "")] * 15
    )


if __name__ == "__main__":
    print_heading("In the page", "action", "median, ms", "slowest, ms")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=ROOT))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = browser.new_context()
        context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda r: r.abort())
        local = {"pyodide": "/.tools/pyodide/pyodide.mjs"}
        context.route("**/python.json", lambda route: route.fulfill(json=local))
        time_pages(context.new_page(), f"http://127.0.0.1:{server.server_port}/_build/html")

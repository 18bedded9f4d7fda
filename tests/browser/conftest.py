"""A Chromium that reaches loopback only, and a server that holds the site under a sub-path."""

import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from sphinx_external_toc.parsing import parse_toc_yaml
from tiers import select_core

ROOT = Path(__file__).parents[2]
PAGES = [str(Path(name).with_suffix("")) for name in parse_toc_yaml(ROOT / "_toc.yml")]
TIMEOUT_MILLISECONDS = 120_000  # enough for Python to start in a browser on a busy machine


class Tab:
    """A page with an empty cache, and a record of its responses, blocked requests and errors."""

    def __init__(self, browser):
        self.outside, self.errors, self.responses = [], [], []
        self.context = browser.new_context(viewport={"width": 1366, "height": 900})
        self.context.set_default_timeout(TIMEOUT_MILLISECONDS)
        self.context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", self._abort_request)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._record_console_error)
        self.page.on("response", lambda response: self.responses.append(response))

    def _abort_request(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def _record_console_error(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def show(self, width=1366, theme="light"):
        """Set the viewport's width and the colour scheme, and return the page once laid out."""
        is_resized = self.page.viewport_size["width"] != width
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        self.page.wait_for_selector(f"html[data-theme={theme}]")
        # The theme renews its tab stops 300 ms after a resize, and timers fire in order.
        wait_for_layout = (
            "wait => new Promise(done => requestAnimationFrame(() => setTimeout(done, wait)))"
        )
        self.page.evaluate(wait_for_layout, 400 * is_resized)
        self.page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
        return self.page

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()


# Playwright holds the thread's event loop while it runs, so it must not outlive a module.
@pytest.fixture(scope="module")
def new_tab(require):
    chromium = require(shutil.which("chromium"), "There is no `chromium` on PATH.")
    expect.set_options(timeout=TIMEOUT_MILLISECONDS)
    with sync_playwright() as playwright:
        disable_dns = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=chromium, args=[disable_dns])
        yield lambda: Tab(browser)
        browser.close()


@pytest.fixture
def tab(new_tab):
    with new_tab() as tab:
        yield tab


@pytest.fixture(scope="module")
def web_root(site, tmp_path_factory):
    """The server's document root. The site is in ``course/``, as it would be on GitHub Pages."""
    directory = tmp_path_factory.mktemp("web")
    shutil.copytree(site, directory / "course")
    return directory


@pytest.fixture(scope="module")
def address(web_root):
    """The site's URL, with a final slash."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=web_root)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/course/"
        server.shutdown()


@pytest.fixture(scope="module", params=select_core(PAGES, "book/index", "book/homework"))
def name(request):
    return request.param


@pytest.fixture(scope="module")
def opened(new_tab, address, name):
    """The page with its maths typeset and every <details> open, shared by a module's tests."""
    with new_tab() as tab:
        assert tab.page.goto(f"{address}{name}.html").ok
        tab.page.evaluate("window.MathJax?.startup?.promise")
        tab.page.evaluate(
            "document.querySelectorAll('article details').forEach(d => d.open = true)"
        )
        tab.page.evaluate("document.body.offsetHeight && document.fonts.ready.then(() => true)")
        yield tab

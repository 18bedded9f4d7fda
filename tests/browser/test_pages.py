"""Every page of the table of contents, rendered in Chromium."""

import re

import pytest

READ_PROSE = """() => {
  const copy = document.querySelector("article").cloneNode(true);
  copy.querySelectorAll("mjx-container, pre, code, script, style").forEach(node => node.remove());
  return copy.textContent;
}"""
# The matching elements that overflow an ancestor which clips them, or scrolls with no hint.
FIND_CLIPPED = """query => [...document.querySelectorAll(`article :is(${query})`)].filter(each => {
  const {left, right, width} = each.getBoundingClientRect();
  for (let box = each.parentElement; width && box; box = box.parentElement) {
    if (getComputedStyle(box).overflowX === "visible") continue;
    const hint = getComputedStyle(box, "::before").content;
    if (hint.includes("scrolls") && !each.closest(".ledger")) return false;
    const frame = box.getBoundingClientRect();
    return left < frame.left - 1 || right > frame.right + 1;
  }
}).map(each => (each.closest("mjx-container") ?? each).textContent)"""
RUN_AXE = """async options => {
  const ours = {include: "article", exclude: "mjx-math"};  // its glyphs are thousands of elements
  const {violations} = await axe.run(ours, {resultTypes: ["violations"], ...options});
  return violations.filter(rule => ["serious", "critical"].includes(rule.impact)).flatMap(rule =>
    rule.nodes.slice(0, 3).map(node => `${node.html.slice(0, 160)}: ${node.failureSummary}`));
}"""


def test_a_page_loads_from_the_site_alone_without_errors(opened, address):
    assert opened.page.locator("article h1").count() == 1
    assert opened.outside == []
    assert [r.url for r in opened.responses if not (r.ok and r.url.startswith(address))] == []
    assert opened.errors == []


def test_a_page_transfers_under_3_mb_uncompressed(opened):
    byte_count = sum(int(response.headers["content-length"]) for response in opened.responses)
    print(f"{byte_count:,} bytes")
    assert byte_count < 3_000_000


def test_a_pages_maths_is_rendered(opened):
    page = opened.page
    assert page.locator("article .math:not(:has(mjx-container))").all_text_contents() == []
    assert page.locator("mjx-merror").all_text_contents() == []
    # MathJax shows a command that it does not know in red, and reports nothing.
    assert page.locator("mjx-assistive-mml mtext[mathcolor=red]").all_text_contents() == []
    assert re.findall(r".{0,30}(?:\$|\\[A-Za-z(\[]).{0,30}", page.evaluate(READ_PROSE)) == []


def test_nothing_scrolls_sideways_or_is_clipped_on_a_phone(opened):
    page = opened.show(width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    # The theme clips whatever overflows the article, which would be worse than scrolling.
    frame = page.locator(".bd-article-container")
    assert frame.evaluate("frame => frame.scrollWidth - frame.clientWidth") == 0
    assert page.evaluate(FIND_CLIPPED, ".formula .number, mjx-math, .ledger td") == []


def test_no_code_or_ledger_scrolls_on_a_small_desktop(opened):
    page = opened.show(width=1280)
    assert page.evaluate(FIND_CLIPPED, "pre > span, mjx-math, .ledger td") == []
    assert page.locator("article :is(.math, .math *)[tabindex='0']").count() == 0


@pytest.mark.parametrize(
    ("width", "theme", "options"),
    [(390, "light", {}), (1366, "dark", {"runOnly": ["color-contrast"]})],
    ids=["phone", "dark"],
)
def test_axe_finds_nothing_serious(opened, tool, width, theme, options):
    page = opened.show(width, theme)
    page.evaluate(tool("node_modules/axe-core/axe.min.js").read_text("utf-8"))
    assert page.evaluate(RUN_AXE, options) == []

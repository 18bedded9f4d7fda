"""Each chapter as slides, on a projector's screen."""

import pytest
from playwright.sync_api import expect

from course_tools.chapters import chapters

COMPONENT_SELECTORS = [
    ".predict",
    ".explorer",
    ".statement:not(.exercise)",
    ".ledger",
    ".workbench",
    ".game",
]
MEASURE_SLIDE = """kinds => {
  const stage = document.querySelector("#slides .stage");
  const sizes = [...stage.querySelectorAll("p, li, label, .waterfall > div")].map(
    each => parseFloat(getComputedStyle(each).fontSize) * each.currentCSSZoom);
  return {
    title: stage.querySelector("h2").textContent,
    counts: kinds.map(kind => stage.querySelectorAll(kind).length),
    smallest: Math.min(1000, ...sizes),
    hidden: stage.scrollHeight - stage.clientHeight + stage.scrollWidth - stage.clientWidth,
  };
}"""


def open_slides(tab, address, name):
    page = tab.page
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{address}notebooks/{name}.html")
    page.evaluate("MathJax.startup.promise")
    page.get_by_role("switch").check()  # a slide hides the checks, however they stand
    before = page.locator("article > section").text_content()
    page.get_by_role("button", name="Present").click()
    page.wait_for_function("document.fullscreenElement")
    return page, before


@pytest.mark.exhaustive
@pytest.mark.parametrize("chapter", chapters(), ids=lambda path: path.stem)
def test_the_slides_show_every_component_legibly_and_closing_restores_the_page(
    tab, address, chapter
):
    page, before = open_slides(tab, address, chapter.stem)
    page.evaluate("document.querySelectorAll('.answer').forEach(each => each.open = true)")
    slides = []
    for _ in range(int(page.locator("#slides footer > span").text_content().split()[2])):
        slides.append(page.evaluate(MEASURE_SLIDE, COMPONENT_SELECTORS))
        page.keyboard.press("ArrowRight")
    assert [slide for slide in slides if slide["hidden"] > 0 or slide["smallest"] < 24] == []
    assert slides[0]["title"].startswith(f"{int(chapter.name[:2])}. ")
    assert slides[-1]["title"] == "What to remember"

    page.get_by_role("button", name="Close").click()
    expect(page.locator("#what-to-remember > ul")).to_be_in_viewport()
    assert page.locator("article > section").text_content() == before
    component_counts = [
        sum(counts) for counts in zip(*(slide["counts"] for slide in slides), strict=True)
    ]
    assert component_counts == [
        page.locator(f"section {selector}:not(section > details *)").count()
        for selector in COMPONENT_SELECTORS
    ]
    assert tab.errors == []


def test_the_arrow_keys_change_slides_and_move_the_slider(tab, address):
    page, _ = open_slides(tab, address, "04-exp3")
    slides = page.get_by_role("dialog", name="Slides")
    expect(slides).to_contain_text("how much of its guarantee survives?")
    page.keyboard.press("ArrowRight")
    expect(slides.locator("output")).to_have_text("0.02")
    expect(slides.locator(".figure-caption-text")).to_be_hidden()
    page.keyboard.press("ArrowUp")
    expect(slides.locator("output")).to_have_text("0.05")
    expect(slides.locator(".figure-caption-text")).to_be_visible()
    page.keyboard.press("ArrowLeft")
    expect(slides).to_contain_text("how much of its guarantee survives?")
    page.keyboard.press("Escape")
    expect(slides).to_be_hidden()
    page.wait_for_function("!document.fullscreenElement")

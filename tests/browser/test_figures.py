"""The figures and sliders of every page, in every frame."""

import re
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from course_tools.chapters import chapters

MEASURE_FIGURES = Path(__file__).with_name("figures.js").read_text("utf-8")


def find_layout_errors(figure):
    for label in figure["texts"]:
        left, top, right, bottom = label["box"]
        if min(left, top, figure["width"] - right, figure["height"] - bottom) < 0:
            yield f"{label['text']} is clipped"
        if not 11 <= label["size"] <= 16:
            yield f"{label['text']} is {label['size']:.1f} px high"
        if label["struck"]:
            yield f"a line runs through {label['text']}"
    for first, second in combinations(figure["texts"], 2):
        a, b = first["box"], second["box"]
        if a[0] < b[2] + 2 and b[0] < a[2] + 2 and a[1] < b[3] and b[1] < a[3]:
            yield f"{first['text']} touches {second['text']}"


def find_contrast_errors(figure):
    """WCAG asks for a contrast of 4.5 in text, and of 3 in a drawing."""
    for label in figure["texts"]:
        if label["contrast"] < 4.5:
            yield f"{label['text']} has a contrast of {label['contrast']:.2f}"
    for paint, contrast in figure["marks"].items():
        if contrast < 3:
            yield f"{paint} has a contrast of {contrast:.2f}"


def find_wording_errors(figure):
    if len(figure["alt"].split()) < 5:
        yield "its alt text says too little"
    for text in [figure["alt"], *(label["text"] for label in figure["texts"])]:
        if re.search(r"_|\de[-+]?\d", text):
            yield f"{text} is code"


def collect_errors(page, *finders):
    figures = page.evaluate(MEASURE_FIGURES)
    return [
        f"{error}: {f['alt'][:70]}" for f in figures for finder in finders for error in finder(f)
    ]


PAGES = ["book/index", *(f"notebooks/{chapter.stem}" for chapter in chapters())]


@pytest.fixture(
    scope="module",
    params=[p if "04" in p else pytest.param(p, marks=pytest.mark.exhaustive) for p in PAGES],
)
def name(request):
    return request.param


def test_page_has_a_slider_and_no_bitmap(opened):
    assert opened.page.locator(".explorer .plot svg").count() > 1
    assert opened.page.locator("article :is(img, image)").count() == 0


def test_figures_are_legible_on_a_phone_in_the_light_theme(opened):
    page = opened.show(390, "light")
    assert collect_errors(page, find_layout_errors, find_contrast_errors, find_wording_errors) == []


def test_figures_are_legible_on_a_desktop_in_the_dark_theme_and_in_print(opened):
    page = opened.show(1366, "dark")
    assert collect_errors(page, find_layout_errors, find_contrast_errors) == []
    page.emulate_media(media="print")
    printed = collect_errors(page, find_contrast_errors)
    page.emulate_media(media="screen")
    assert printed == []


def test_each_slider_has_a_label_and_changes_its_picture_from_the_keyboard(opened):
    page = opened.show()
    for explorer in page.locator(".explorer").all():
        slider = explorer.get_by_role("slider", name=re.compile(r"\S"))
        slider.focus()
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Tab")
        page.keyboard.press("Home")
        images = []
        for _ in range(explorer.locator("svg").count()):
            frame = explorer.locator("[data-position]:visible")
            position = frame.get_attribute("data-position")
            assert explorer.locator("output").text_content() == position
            assert slider.get_attribute("aria-valuetext") == position
            images.append(frame.locator("svg").inner_html())
            page.keyboard.press("ArrowRight")
        assert len(set(images)) == len(images) > 1


@pytest.mark.exhaustive
def test_a_slider_withholds_its_answer_until_moved_and_agrees_with_its_picture_after_back(
    tab, address
):
    page = tab.page
    page.goto(f"{address}notebooks/04-exp3.html")
    explorer = page.locator(".explorer").first
    slider, frame = explorer.get_by_role("slider"), explorer.locator("[data-position]:visible")
    expect(frame.get_by_text("arm 0")).to_be_visible()
    expect(frame.get_by_text("bound")).to_be_hidden()
    slider.press("End")
    expect(frame.get_by_text("bound")).to_be_visible()

    page.goto(f"{address}book/map.html")
    page.go_back()
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    chosen = explorer.locator("[data-position]").nth(int(slider.input_value()))
    assert chosen.is_visible()
    assert explorer.locator("output").text_content() == chosen.get_attribute("data-position")


def test_opening_the_answer_shows_withheld_artists(tab, address):
    tab.page.goto(f"{address}notebooks/04-exp3.html")
    bound = tab.page.locator(".explorer [data-position]:visible").first.get_by_text("bound")
    expect(bound).to_be_hidden()
    tab.page.locator("details.answer > summary").first.click()
    expect(bound).to_be_visible()

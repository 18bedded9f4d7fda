"""Reading a chapter: its checks, previews and predictions, the drawer, and printing."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(tab, address):
    tab.page.goto(f"{address}notebooks/04-exp3.html")
    tab.page.evaluate("MathJax.startup.promise")
    yield tab.page
    assert tab.errors == []


@pytest.mark.exhaustive
def test_a_proof_fits_a_screen_and_a_half_and_one_switch_opens_its_checks(page):
    first = page.locator("p", has_text="Step 1: split the regret").bounding_box()
    last = page.locator(".check", has_text="Proposition 8:").bounding_box()
    assert last["y"] + last["height"] - first["y"] < 1.55 * page.viewport_size["height"]
    expect(page.locator("#equation-14 .body")).to_have_count(1)
    extents = page.locator("#equation-14 .math").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect()).map(box => [box.top, box.bottom])"
    )
    assert max(top for top, _ in extents) < min(bottom for _, bottom in extents)  # one line

    code = page.locator("section > .cell > .check pre:visible")
    expect(code).to_have_count(0)
    page.get_by_role("switch").check()
    expect(page.locator(".check:not([open])")).to_have_count(0)
    assert code.count() > 10
    page.get_by_role("switch").uncheck()
    expect(code).to_have_count(0)


def test_hovering_over_a_mention_or_focusing_it_shows_the_statement(page):
    preview = page.get_by_role("tooltip")
    link = page.locator("section > p").get_by_role("link", name="(16)", exact=True).first
    link.hover()
    expect(preview.locator(".number")).to_have_text("(16)")
    expect(preview.locator("mjx-container").first).to_be_in_viewport(ratio=1)
    page.mouse.move(0, 0)
    expect(preview).to_be_hidden()

    page.get_by_role("link", name="Proposition 2.4").first.focus()
    expect(preview).to_contain_text("Proposition 2.4 (the moments, given the past)")
    expect(preview).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(preview).to_be_hidden()

    page.locator("section > p").get_by_role("link", name="(13)", exact=True).first.click()
    page.wait_for_url("**/03-potential.html#equation-13")
    expect(page.locator(".formula:target .number")).to_have_text("(13)")


@pytest.mark.exhaustive
def test_a_caption_hides_its_answer_until_the_slider_moves_or_the_reader_asks(page):
    first, second = page.locator(".answer .figure-caption-text").all()
    expect(first).to_be_hidden()
    expect(page.get_by_text("the least and the largest step cost more").first).to_be_hidden()
    page.get_by_role("slider").first.press("ArrowRight")
    expect(first).to_be_visible()
    expect(second).to_be_hidden()
    page.get_by_text("Figure 4.2: check your prediction").click()
    expect(second).to_be_visible()
    expect(page.locator(".explorer.unanswered")).to_have_count(0)


@pytest.mark.exhaustive
def test_the_keyboard_skips_from_one_slider_to_the_next(page):
    first, second = page.get_by_role("slider").all()
    first.press("Tab")
    page.keyboard.press("Enter")
    expect(second).to_be_focused()


@pytest.mark.exhaustive
def test_the_contents_drawer_closes_after_a_choice(tab, page):
    tab.show(390)
    page.locator("button.secondary-toggle:visible").click()
    drawer = page.locator("dialog[open]")
    drawer.get_by_role("link", name="The reduction", exact=True).click()
    expect(drawer).to_have_count(0)
    expect(page.locator("#the-reduction > h2")).to_be_in_viewport()


@pytest.mark.exhaustive
def test_the_dark_theme_prints_dark_on_white_with_the_captions(tab, page):
    state = """[getComputedStyle(document.querySelector("article p + p")).color,
               document.querySelector(".answer").open]"""
    text_colour, _ = page.evaluate(state)
    tab.show(theme="dark")
    before = page.evaluate(state)
    page.evaluate(f"addEventListener('beforeprint', () => {{ window.printed = {state} }})")
    page.pdf(page_ranges="1")
    assert page.evaluate("printed") == [text_colour, True]
    assert page.evaluate(state) == before != [text_colour, False]

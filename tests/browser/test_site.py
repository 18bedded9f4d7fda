"""The site as a whole: its search, its links and its downloads."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from tiers import select_core, select_core_chapters

from course_tools.chapters import chapters

SEARCH_TARGETS = {
    "Lemma 20.1": "03-potential.html#lemma-20-1",
    "Prop 8": "04-exp3.html#proposition-8",
    "Figure 4.1": "04-exp3.html#figure-4-1",
    "Exp3-IX": "08-tails.html#algorithm-8-2",
    "(16)": "04-exp3.html#equation-16",
    "tower rule": ".html",
}


@cache
def parse_page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("query", select_core(SEARCH_TARGETS, "Prop 8"))
def test_a_search_ranks_its_target_first_and_shows_no_tex(tab, address, query):
    page = tab.page
    page.goto(f"{address}book/map.html")
    page.keyboard.press("Control+k")
    page.keyboard.type(query)
    icon = page.locator("dialog .fa-magnifying-glass").bounding_box()
    text_starts = "e => e.getBoundingClientRect().x + parseFloat(getComputedStyle(e).paddingLeft)"
    assert page.locator("dialog input").evaluate(text_starts) >= icon["x"] + icon["width"]
    page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).to_contain_text("found")
    results = page.locator("#search-results")
    expect(results.locator("ul.search > li:not(:has(.context, :scope > span))")).to_have_count(0)
    expect(results).not_to_contain_text("\\")
    assert results.locator("li a").first.get_attribute("href").endswith(SEARCH_TARGETS[query])
    assert (tab.outside, tab.errors) == ([], [])


def test_a_mention_links_to_the_book_s_own_numbers_and_not_to_another_author_s(site):
    page = parse_page(site / "notebooks/10-lower-bound.html")
    mentions = {link.text: link["href"] for link in page.select("a.mention")}
    assert mentions["(10.4)"] == "#equation-10-4"
    page = parse_page(site / "book/bibliography.html")
    mentions = {link.text for link in page.select("a.mention")}
    assert "Theorem 10.1" in mentions
    for external_label in ("Theorem 5.1", "Theorem 3.4", "Theorem 3.1"):
        assert external_label in " ".join(page.text.split())
        assert external_label not in mentions


def test_every_prediction_has_its_answer_folded_and_every_number_an_anchor(site):
    for chapter in chapters():
        page = parse_page(site / "notebooks" / f"{chapter.stem}.html")
        order = [element.name for element in page.select(".predict, details.answer:not([open])")]
        assert order == ["div", "details"] * chapter.read_text("utf-8").count("**Predict.**")
        assert not page.select(".answer + .cell > .check")
        by_id = {element["id"]: element for element in page(id=True)}
        for tag in re.findall(r"\\tag\{(.+?)\}", chapter.read_text("utf-8")):
            assert by_id[f"equation-{tag.lower().replace('.', '-')}"].a.text == f"({tag})"


def test_every_link_within_the_site_is_relative_and_resolves(site):
    pages = [*site.glob("book/**/*.html"), *site.glob("notebooks/*.html")]
    soups = {page: parse_page(page) for page in pages}
    anchors = {page: {tag["id"] for tag in soup(id=True)} for page, soup in soups.items()}
    links = [(page, tag["href"]) for page, soup in soups.items() for tag in soup("a", href=True)]
    assert links
    for page, link in links:
        url = urlsplit(link)
        if url.scheme:
            continue
        assert not url.path.startswith("/"), (page.name, link)
        target = (page.parent / unquote(url.path or page.name)).resolve()
        assert target.is_relative_to(site), (page.name, link)
        assert target.is_file(), (page.name, link)
        if url.fragment and target in anchors:
            assert unquote(url.fragment) in anchors[target], (page.name, link)


@pytest.mark.parametrize("chapter", chapters(), ids=lambda path: path.stem)
def test_each_chapter_has_a_button_to_its_own_copy_in_jupyterlite(site, chapter):
    html = (site / "notebooks" / f"{chapter.stem}.html").read_text("utf-8")
    (path,) = re.findall(r'href="../lite/lab/index.html\?path=([^"]*)">Run in your browser', html)
    copy = site / "lite" / "files" / path
    for name in (chapter.name, f"solutions/{chapter.name}"):
        assert (copy.parent / name).read_bytes() == (chapter.parent / name).read_bytes()


@pytest.mark.parametrize("chapter", select_core_chapters("04-exp3"))
def test_each_solution_is_folded_under_its_question_and_each_check_is_a_line(site, chapter):
    page = parse_page(site / "notebooks" / f"{chapter.stem}.html")
    solutions = page.select(".exercise + details:not([open])")
    assert [(solution.summary.text, bool(solution.select(".check"))) for solution in solutions] == [
        ("Solution", True)
    ] * 5
    assert "Your work on" not in page.text
    paths = chapter, chapter.parent / "solutions" / chapter.name
    check_count = sum(path.read_text("utf-8").count('"✓ ') for path in paths)
    assert len(page.select("details.check:has(pre) > summary .tick")) == check_count


@pytest.mark.exhaustive
def test_the_download_button_gives_the_whole_notebook(tab, address):
    """It is the stored chapter, which tests/packaging runs outside the checkout."""
    page = tab.page
    page.goto(f"{address}notebooks/04-exp3.html")
    page.get_by_role("button", name="Download this page").hover()
    link = page.get_by_role("link", name=".ipynb")
    expect(link).to_have_attribute("download", "")
    with page.expect_download() as download:
        link.click()
    (chapter,) = (path for path in chapters() if path.name == download.value.suggested_filename)
    assert nbformat.read(Path(download.value.path()), 4) == nbformat.read(chapter, 4)

"""Practice in the page, and a quiz in the browser that prints it."""

import json

import pytest
from playwright.sync_api import expect
from site_outputs import PROBLEM_COUNT, select_problems
from widgets.entries import ENTRIES

from course_tools.chapters import chapters
from course_tools.quiz.papers import quiz
from lecture_lib.widgets.problems import PROBLEM_KINDS
from lecture_lib.widgets.problems.problem import UNREADABLE_MESSAGE, WRONG_MESSAGE

# Steps through a form's problems, submitting a list of entries for each.
# It returns the feedback on each entry, and the formulas that overflow or fail to typeset.
SUBMIT_ENTRIES = """async (form, entries) => {
  const seen = [], question = form.querySelector(".question"), input = form.querySelector("input");
  for (const typed of entries) {
    const verdicts = typed.map(text => {
      input.value = text;
      form.requestSubmit();
      return form.querySelector("[role=status]").textContent;
    });
    form.querySelector("details").open = true;
    const edge = question.getBoundingClientRect().right + 1;
    const faults = [...form.querySelectorAll(".math")].filter(each =>
      !(each.querySelector("mjx-math")?.getBoundingClientRect().right <= edge) ||
      each.querySelector("mjx-merror, mtext[mathcolor=red]"));
    seen.push({verdicts, faults: faults.map(each => each.textContent)});
    input.focus();
    await new Promise(done => {
      question.addEventListener("focus", done, {once: true});
      form.querySelector("[type=button]").click();
    });
  }
  return seen;
}"""


def open_forms(tab, address, chapter, start=0):
    """Open the chapter, with each form at the problem of index ``start``."""
    tab.page.add_init_script(f"Math.random = () => {(start + 0.5) / PROBLEM_COUNT}")
    tab.page.goto(f"{address}notebooks/{chapters()[chapter - 1].stem}.html")
    tab.page.evaluate("MathJax.startup.promise")
    return tab.page.locator("#practice form").all()


@pytest.mark.parametrize(
    "chapter",
    [3, *(pytest.param(k, marks=pytest.mark.exhaustive) for k in PROBLEM_KINDS if k != 3)],
)
def test_each_kind_fits_a_phone_and_gives_the_librarys_feedback(tab, address, chapter):
    tab.page.set_viewport_size({"width": 390, "height": 800})
    shown = open_forms(tab, address, chapter, start=PROBLEM_COUNT - 2)
    loaded = len(tab.responses)
    for form, kind in zip(shown, PROBLEM_KINDS[chapter], strict=True):
        problems = (select_problems(kind) * 2)[
            PROBLEM_COUNT - 2 : PROBLEM_COUNT + 1
        ]  # wraps around to the first
        entries = [
            [
                item.formatted_answer,
                *(f"{v + shift * margin:.9f}" for v, margin, _ in item.feedback_rules),
            ]
            for item, shift in zip(problems, [0, 0.9, -1.1], strict=True)
        ]
        assert form.evaluate(SUBMIT_ENTRIES, entries) == [
            {"verdicts": list(map(item.get_feedback, texts)), "faults": []}
            for item, texts in zip(problems, entries, strict=True)
        ]
    assert [r.url for r in tab.responses[loaded:] if ".woff" not in r.url] == []
    assert tab.errors == tab.outside == []


def test_the_script_parses_entries_as_the_library_does(tab, address):
    values = sorted({value for item in ENTRIES.values() for value in item})

    def inject_feedback_rules(route):
        feedback_rules = json.dumps([[value, 1e-9, repr(value)] for value in values])[1:-1]
        page = route.fetch().text().replace('"verdicts": [', f'"verdicts": [{feedback_rules}, ', 1)
        route.fulfill(body=page, content_type="text/html")

    tab.page.route("**/notebooks/*.html", inject_feedback_rules)
    (outcome,) = open_forms(tab, address, 1)[0].evaluate(SUBMIT_ENTRIES, [list(ENTRIES)])
    expected = {
        entry: repr(item[0]) if item else UNREADABLE_MESSAGE for entry, item in ENTRIES.items()
    }
    assert dict(zip(ENTRIES, outcome["verdicts"], strict=True)) == expected


def test_form_works_from_the_keyboard(tab, address):
    form, keyboard = open_forms(tab, address, 4)[0], tab.page.keyboard
    first, second = select_problems(PROBLEM_KINDS[4][0])[:2]
    status, solution = form.get_by_role("status"), form.get_by_text("The drawn arm's estimate")
    tab.page.get_by_role("form", name=first.title).get_by_label(first.precision_prompt).focus()
    keyboard.type("99\n")
    expect(status).to_have_text(WRONG_MESSAGE)
    keyboard.press("Backspace")
    expect(status).to_be_empty()
    expect(solution).to_be_hidden()
    for key in ["Tab", "Tab", "Tab", "Enter"]:
        keyboard.press(key)
    expect(solution).to_be_visible()
    for key in ["Shift+Tab", "Enter"]:
        keyboard.press(key)
    expect(form.locator(".question")).to_be_focused()
    expect(solution).to_be_hidden()
    keyboard.press("Tab")
    keyboard.type(f"{second.formatted_answer.replace('.', ',')}\n")
    expect(status).to_have_text(f"Right: the answer is {second.formatted_answer}.")


def test_a_quiz_loads_nothing_and_fits_the_width_of_a_printed_page(tab, tmp_path):
    quiz(tmp_path, "1-6", 5, 0)
    tab.page.set_viewport_size({"width": 643, "height": 900})  # 170 mm
    tab.page.emulate_media(media="print")
    for name in ["version-1.html", "key.html"]:
        tab.page.set_content((tmp_path / name).read_text("utf-8"))
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 643
        assert tab.page.locator("section").count() >= sum(map(len, PROBLEM_KINDS.values()))
    assert tab.responses == tab.errors == tab.outside == []

"""Marking in the page, opened as a file, from a download to the gradebook upload."""

import shutil

import pytest
from homework import kit, systems
from playwright.sync_api import expect

from course_tools.formats.assignment import PLACEHOLDER
from course_tools.releasing.release import release

#: The example with a second written question, in two parts. It is out of 13.
MASTER = (
    kit.EXAMPLE
    + """\
--- raw
# BEGIN QUESTION
name: proof
points: 5
manual: true
--- markdown
**(a)** Bound $W$ above. *(2 points)*

**(b)** Bound it below. *(3 points)*
--- raw
# BEGIN SOLUTION
--- markdown
Telescope.

**Rubric.** (a) 2 for $e^x$. (b) 3 for one term, as in (a).
--- raw
# END SOLUTION
--- raw
# END QUESTION
"""
)


@pytest.fixture(scope="module")
def release_directory(require_confinement, tmp_path_factory):
    directory = tmp_path_factory.mktemp("release")
    release(kit.write_master(MASTER, directory / "w.ipynb"), directory / "out")
    return directory / "out"


@pytest.fixture(scope="module")
def graded_directory(release_directory, tmp_path_factory):
    course = systems.Course(release_directory, tmp_path_factory.mktemp("three"))
    course.grade(
        {
            f"s_{id}_{id}0_w.ipynb": kit.solve(release_directory, why=f"Number {id}.")
            for id in (1, 2, 3)
        }
    )
    return course.folder


@pytest.fixture
def course(release_directory, graded_directory, tmp_path):
    return systems.Course(release_directory, shutil.copytree(graded_directory, tmp_path / "course"))


class MarkingPage:
    def __init__(self, tab, course, marker):
        self.course, self.page = course, tab.context.new_page()
        self.page.route("file://**", lambda route: route.continue_())
        self.page.on("pageerror", lambda error: tab.errors.append(str(error)))
        self.page.goto((course.results / "answers.html").as_uri())
        self.type_text(f"{marker}\n")

    def type_text(self, keys):
        self.page.keyboard.type(keys)

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def read_student_id(self):
        """Each answer in these tests contains its author's id."""
        return int(self.page.inner_text(".shown > [data-author]").split()[1].rstrip("."))

    def read_fields(self):
        return [
            field.input_value()
            for field in self.page.locator("#marking :is(input, textarea):visible").all()
        ]

    def save_marks(self, suffix=""):
        with self.page.expect_download() as download:
            self.type_text("s")
        name = download.value.suggested_filename.replace(".json", f"{suffix}.json")
        download.value.save_as(self.course.results / "marks" / name)
        return name


@pytest.mark.exhaustive
def test_from_a_canvas_zip_of_120_with_two_markers_to_the_upload(
    release_directory, new_tab, tmp_path
):
    course, ids = systems.Course(release_directory, tmp_path), range(1, 121)
    names = {id: f"Tester {id // 2}, Zoë" for id in [*ids, 121]}  # namesakes, and one absent
    blank, wrong = set(ids[::10]), set(ids[::7])
    files = {
        f"tester{id // 2}zoë{'_LATE' * (id % 9 == 0)}_{id}_{5000 + id}_w.ipynb": kit.solve(
            release_directory,
            step="step = 1" if id in wrong else kit.STEP,
            why=PLACEHOLDER if id in blank else f"Number {id}. So $x_{{{id}}}$ cancels.",
        )
        for id in ids
    }
    course.enrol(systems.canvas_roster(names, "13.00"))
    course.download(files)

    with new_tab() as first_tab, new_tab() as second_tab:
        ann, bo = MarkingPage(first_tab, course, "Ann"), MarkingPage(second_tab, course, "Bo Ø")
        assert "Tester" not in ann.page.inner_text("body")
        seen = []
        for marking, share in (ann, "First half"), (bo, "Second half"):
            marking.page.select_option("#share", label=share)
            marking.type_text("b")
            seen.append([])
            while "is marked" not in marking.page.inner_text("#notice"):
                seen[-1].append(id := marking.read_student_id())
                marking.type_text("f" if id % 4 else "1,5\n\n")
        assert sorted(seen[0] + seen[1]) == sorted(set(ids) - blank)
        assert ann.save_marks() == "warmup-marks-Ann.json"

        bo.page.select_option("#share", label="The whole class")
        bo.type_text("qb")
        expect(bo.page.locator(".part:visible").last).to_contain_text("of 33 for one term")
        partial_credit = {bo.read_student_id()}
        bo.type_text("2\n1\nSay why $W>0$.\n")
        for _ in range(5):
            partial_credit.add(bo.read_student_id())
            bo.type_text("2\n1\n")
            bo.press_keys("ArrowDown", "Enter", "Enter")
        bo.type_text("f" * (len(ids) - len(blank) - len(partial_credit)))
        bo.type_text("q")
        while not (
            bo.page.is_visible(".shown > [data-author]") and bo.read_student_id() in seen[0]
        ):
            bo.press_keys("ArrowRight")
        disputed = bo.read_student_id()
        bo.type_text("z")
        assert bo.save_marks() == "warmup-marks-Bo-Ø.json"

        rows = course.grade()
        assert rows[str(disputed)]["status"] == "the markers disagree"
        gradebook = dict.fromkeys(names)
        assert systems.canvas_imports(course.results, gradebook)[1][disputed] is None

        ann.page.close()
        ann = MarkingPage(first_tab, course, "ann")
        assert ann.read_student_id() == disputed
        expect(ann.page.locator("#theirs")).to_contain_text("Bo Ø gave 0")
        ann.page.get_by_text("Settle on mine").click()
        ann.save_marks(" (1)")
        assert first_tab.errors + second_tab.errors + first_tab.outside + second_tab.outside == []

    rows = course.grade()
    uploads = {id: {5000 + id: "w.ipynb"} for id in ids}
    comments = systems.canvas_attaches(course.results, uploads)
    written = {id: (2 if id % 4 else 1.5) + (3 if id in partial_credit else 5) for id in ids}
    totals = {id: 4 + 2 * (id not in wrong) + written[id] * (id not in blank) for id in ids}
    assert systems.canvas_imports(course.results, gradebook) == (systems.COLUMN, gradebook | totals)
    expected_comment = "(a) 2 of 2, (b) 1 of 3\n        Say why $W>0$."
    assert {id for id in ids if expected_comment in comments[id]} == partial_credit
    assert [id for id in ids if rows[str(id)]["late"] == "yes"] == list(ids[8::9])
    assert (len(rows), rows["121"]["status"]) == (121, "nothing handed in")


def test_a_closed_tab_loses_nothing_even_in_mid_sentence(course, tab):
    marking = MarkingPage(tab, course, "Ann")
    marking.type_text("qf1\n")
    number = marking.read_student_id()
    marking.type_text("cHalf a sen")
    marking.page.close()
    marking = MarkingPage(tab, course, "")
    assert (marking.read_student_id(), marking.read_fields()) == (number, ["1", "", "Half a sen"])
    expect(marking.page.locator("#save")).to_have_text("Save marks (2 new)")


def test_an_invalid_mark_is_refused_or_can_be_undone(course, tab):
    marking = MarkingPage(tab, course, "Ann")
    marking.type_text("q25\n")
    expect(marking.page.locator("#notice")).to_have_text("25 is not a mark from 0 to 2.")
    expect(marking.page.locator("#parts input:visible").first).to_be_focused()
    marking.type_text("1\n\n\n")
    expect(marking.page.locator("#notice")).to_contain_text("no mark yet")
    number = marking.read_student_id()
    marking.type_text("2fu")
    assert (marking.read_student_id(), marking.read_fields()) == (number, ["1", "2", ""])
    marking.save_marks()
    marking.type_text("0")
    marking.save_marks(" (1)")
    course.grade()
    assert kit.read_grades(course.results)[f"s_{number}_{number}0_w.ipynb"]["proof"] == "2"


def test_two_markers_on_one_browser_and_in_two_tabs_keep_their_own_marks(course, tab):
    ann = MarkingPage(tab, course, "Ann")
    bo = MarkingPage(tab, course, "=Bo")
    number, markup = ann.read_student_id(), "</script><img src=x onerror=\"document.title='lost'\">"
    ann.type_text(f"2\n{markup}\n")
    expect(bo.page.locator("#theirs")).to_contain_text(f"Ann gave 2. {markup}")
    bo.type_text("1")
    bo.page.click("#marker")
    bo.type_text("Ann\n")
    assert bo.read_fields() == ["2", markup]
    bo.save_marks()
    assert "Ann gave 2 and =Bo gave 1" in course.grade()[str(number)]["notes"]
    again = MarkingPage(tab, course, "Cy")
    expect(again.page.locator("#theirs")).to_contain_text(markup)
    assert (again.page.title(), tab.errors) == ("Answers: warmup", [])


def test_undo_after_settling_leaves_other_answers_alone(course, tab):
    MarkingPage(tab, course, "Bo").type_text("z")
    marking = MarkingPage(tab, course, "Ann")
    marking.press_keys("ArrowLeft")
    marking.type_text("ff")
    marking.press_keys("ArrowLeft", "ArrowLeft")
    marking.page.get_by_text("Settle on mine").click()
    marking.type_text("u")
    expect(marking.page.locator("#notice")).to_have_text("There is nothing to undo.")
    expect(marking.page.locator("#questions")).to_contain_text("why 2/3")


def test_a_changed_answer_comes_back_with_its_earlier_marks(course, release_directory, tab):
    marking = MarkingPage(tab, course, "Ann")
    marking.type_text("fff")
    marking.save_marks()
    course.grade({"s_2_21_w-1.ipynb": kit.solve(release_directory, why="Number 2. And more.")})
    marking = MarkingPage(tab, course, "Ann")
    assert (marking.read_student_id(), marking.read_fields()) == (2, ["", ""])
    expect(marking.page.locator("#theirs")).to_contain_text("Ann gave 2, before this answer")
    marking.page.get_by_text("Give the same").click()
    marking.page.check("#names")
    expect(marking.page.get_by_text("s (2)").first).to_be_visible()
    marking.save_marks()
    course.grade()
    assert kit.read_grades(course.results)["s_2_21_w-1.ipynb"]["why"] == "2"


def test_a_storage_failure_is_reported_and_marks_can_still_be_saved(course, tab):
    tab.context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    marking = MarkingPage(tab, course, "Ann")
    marking.type_text("fff")
    expect(marking.page.locator("#notice")).to_contain_text("not keeping your marks")
    marking.save_marks()
    assert [row["so_far"] for row in course.grade().values()] == ["8"] * 3

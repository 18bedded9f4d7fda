"""The assignments: right answers get full marks, and wrong ones get the fitting hint."""

import doctest
import re
import tomllib

import nbformat
import pytest
from homework import kit

from course_tools.formats.assignment import Assignment
from course_tools.releasing import gradescope_zip, master
from course_tools.runner.limits import Limits
from lecture_lib.course import otter_tests
from lecture_lib.course.test_results import score_cases

ANSWERS = {
    path: tomllib.loads((path.parent / "answers" / f"{path.stem}.toml").read_text("utf-8"))
    for path in kit.MASTERS
}
QUESTIONS = [
    pytest.param(path, name, id=f"{path.stem}-{name}") for path in ANSWERS for name in ANSWERS[path]
]
WRONG = [
    pytest.param(path, name, wrong, id=f"{path.stem}-{name}-{slip}")
    for path, questions in ANSWERS.items()
    for name, answers in questions.items()
    for slip, wrong in answers["wrong"].items()
]


@pytest.fixture
def attempt(released, monkeypatch):
    """Grade one answer with no other in sight, so no question can depend on another."""

    def attempt(path, name, edit, copy="autograder"):
        out = released(path)
        monkeypatch.syspath_prepend(out / "autograder" / "files")
        assignment = Assignment.load(out / "autograder")
        block = next(b for b in master.read(path).questions if b.config["name"] == name)
        namespace = {"__name__": "notebook"}
        exec("\n".join(c.source for c in assignment.cells if c.role == "setup"), namespace)
        exec(edit(block.cells["solution"][0].source), namespace)
        tests = otter_tests.load_cases((out / copy / "tests" / f"{name}.py").read_text("utf-8"))
        verdicts = [otter_tests.run_case(case, namespace) for case in tests]
        question = next(each for each in assignment.questions if each.name == name)
        return *score_cases(verdicts, question.may_use_library), namespace

    return attempt


@pytest.mark.parametrize(("path", "name"), QUESTIONS)
def test_two_right_answers_pass_every_test(attempt, path, name):
    for edit in (str, lambda _: ANSWERS[path][name]["right"]):
        passed, hints, _ = attempt(path, name, edit)
        assert all(passed), hints


@pytest.mark.parametrize(("path", "name", "wrong"), WRONG)
def test_a_wrong_answer_loses_marks_and_the_self_check_says_why(attempt, path, name, wrong):
    def edit(solution):
        if "code" in wrong:
            return wrong["code"]
        assert wrong["old"] in solution
        return solution.replace(wrong["old"], wrong["new"])

    passed, _, _ = attempt(path, name, edit)
    assert not all(passed)
    if wrong["hint"] in ("same whatever", "from lecture_lib"):
        assert not any(passed)
    assert wrong["hint"] in " ".join(attempt(path, name, edit, "student")[1])


@pytest.mark.parametrize(("path", "name"), QUESTIONS)
def test_a_stub_earns_nothing_and_its_example_is_true(attempt, released, path, name):
    cells = Assignment.load(released(path) / "autograder").cells
    (stub,) = (cell.source for cell in cells if (cell.role, cell.question) == ("stub", name))
    passed, hints, _ = attempt(path, name, lambda _: stub)
    assert not any(passed)
    assert "returns nothing yet" in hints[0]

    _, _, namespace = attempt(path, name, str)
    docstring = namespace[re.match(r"\w+ (\w+)", stub)[1]].__doc__
    example = doctest.DocTestParser().get_doctest(docstring, namespace, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried
    assert not failed


@pytest.mark.parametrize("path", kit.MASTERS, ids=lambda path: path.stem)
def test_points_times_and_rubrics_add_up(released, path):
    assignment = Assignment.load(released(path) / "autograder")
    text = "\n".join(cell.source for cell in kit.student_copy(released(path)).cells)
    numbers = re.findall(r"^## (\d+)\. ", text, re.MULTILINE)
    assert list(map(int, numbers)) == list(range(1, len(assignment.questions) + 1))
    assert "a bug in the earlier one costs both" in text
    headings = re.findall(r"^## .*\((\d+) points, (\d+) minutes\)", text, re.MULTILINE)
    assert [int(points) for points, _ in headings] == [q.points for q in assignment.questions]
    assert 160 <= sum(int(minutes) for _, minutes in headings) <= 190
    assert f"**{sum(q.points for q in assignment.questions):g} points" in text
    assert "**The EXP3 variant.**" in text

    written = [question for question in assignment.questions if question.written]
    for question in written:
        assert (
            sum(map(int, re.findall(r"\*\((\d+) points\)\*", question.prompt))) == question.points
        )
        assert "**Rubric.**" in question.solution
    coding = [question for question in assignment.questions if not question.written]
    assert [question.name for question in coding] == list(ANSWERS[path])
    shares = [f"{sum(q.points for q in group):g}" for group in (coding, written)]
    row = f"| `{assignment.name}` | {' | '.join(shares)} |"
    assert row in (kit.ROOT / "book" / "instructors.md").read_text("utf-8")
    nbformat.validate(kit.student_copy(released(path)))


@pytest.mark.slow
@pytest.mark.parametrize("path", [p for p in kit.MASTERS if p.stem == "hw3"], ids=["hw3"])
def test_the_longer_experiment_can_be_typed_in_and_keeps_within_the_memory(
    released, path, tmp_path
):
    notebook = kit.student_copy(released(path))
    (cell,) = (cell for cell in notebook.cells if "horizon = 400" in cell.source)
    assert cell.metadata.get("editable", True)
    cell.source = cell.source.replace("horizon = 400", "horizon = 1600")
    cell.source += "\nraise RuntimeError(f'{len(rows)} rows')"
    limits = Limits(60, gradescope_zip.MEGABYTES)
    row = kit.graded(released(path), tmp_path, {"a.ipynb": notebook}, limits)["a.ipynb"]
    assert row["notes"].endswith("6 rows")
    assert "stopped" not in row["notes"]

import re
import shutil
import subprocess
import sys
from itertools import pairwise
from zipfile import ZipFile

import nbformat
import pytest
from homework import kit
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from course_tools import cli
from course_tools.formats.assignment import Assignment
from course_tools.grading.grade import grade
from course_tools.releasing import starter, trial, wheel
from course_tools.releasing.release import release
from course_tools.runner.limits import Limits

INNER = "    # BEGIN SOLUTION\n{}    # END SOLUTION\n"
BODY = "    w = np.exp(-eta * (totals - totals.min()))\n    return w / w.sum()\n"
BLOCK = "--- raw\n# BEGIN SOLUTION\n{}--- raw\n# END SOLUTION\n"
CODE = f"--- code\ndef weights(totals, eta):\n{INNER.format(BODY)}"
PROSE = "--- markdown\nIt multiplies every weight by one factor. **Rubric.** 2 for that.\n"
SLIPS = {
    "misspelt setting": ("hidden: true", "hiden: true", "unknown setting 'hiden'"),
    "misspelt value": ("hidden: true", "hidden: ture", "true or false"),
    "missing setting": ("hidden: true\n", "", "would be public"),
    "misspelt comment": ("# HIDDEN", "# HIDEN", "HIDEN"),
    "named hidden": ("# HIDDEN\ndef test_step", "def test_hidden", "named hidden"),
    "misspelt config": ("BEGIN TEST CONFIG\npoints: 3", "BEGIN TEST CONFG\npoints: 3", "CONFG"),
    "no inner markers": (INNER.format(BODY), BODY, "handed out whole"),
    "lower case": (INNER.format(BODY), INNER.format(BODY).lower(), "handed out whole"),
    "misspelt inner": ("    # BEGIN SOLUTION", "    # BEGIN SOLUTON", "do not pair up"),
    "misspelt line": ("  # SOLUTION", "  # SOLUTION\nrest = 1  # SOLUTON", "SOLUTON"),
    "wrapped line": ("(np.log(4) / 400)", "(\n    np.log(4) / 400\n)", "cell 24: .* only one line"),
    "no outer markers": (BLOCK.format(CODE), CODE, "outside its block"),
    "misspelt outer": ("raw\n# BEGIN SOLUTION", "raw\n# BEGIN SOLUTOIN", "not one of otter's"),
    "wrong kind of cell": ("raw\n# BEGIN TESTS", "markdown\n# BEGIN TESTS", "type to Raw"),
    "no end": ("--- raw\n# END SOLUTION\n", "", "open block is a solution"),
    "unmarked prose": (BLOCK.format(PROSE), PROSE, "no solution block"),
    "stray rubric": ("# A warm-up", "# A warm-up\n**Rubric.** Give 2.", "Rubric"),
    "stray solution": ("as np\n", "as np\nx = 1  # SOLUTION\n", "outside its block"),
    "marked too little": (INNER.format(BODY), BODY + INNER.format("    pass\n"), "already passes"),
    "master among files": ("name: warmup", "name: warmup\nfiles: [m.ipynb]", "holds solutions"),
    "wrong solution": ("w / w.sum()", "w", "fails its own test"),
    "misspelt manual": ("manual: true", "manaul: true", "unknown setting 'manaul'"),
    "misspelt option": ("name: warmup", "name: warmup\nfile: [a]", "file"),
    "another word": ("hidden: true", "secret: true", "unknown setting 'secret'"),
    "plugins": ("name: warmup", "name: warmup\nplugins: [late]", "cell 1: plugins"),
    "absent file": ("name: warmup", "name: warmup\nfiles: [a.csv]", "cell 1: its file a.csv"),
    "no seed": ("as np\n", "as np\nnp.random.seed(1)  # SEED\n", "cell 4: .* no seed"),
    "test's syntax": ("test_large(weights):", "test_large(weights)", "cell 12: line 5 "),
    "tests' names": ("def test_large", "def test_example", "cell 12: test_example would replace"),
    "too many points": ("points: 3", "points: 30", "cell 5: its points"),
    "raw solution": (PROSE, PROSE.replace("markdown", "raw"), "cell 18: .* hands out raw cells"),
    "column's name": ("name: rate", "name: total", "name of its own"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new", "message"), SLIPS.values(), ids=SLIPS)
def test_a_faulty_master_is_refused_and_nothing_is_written(tmp_path, old, new, message):
    assert old in kit.EXAMPLE
    path = kit.write_master(kit.EXAMPLE.replace(old, new, 1), tmp_path / "m.ipynb")
    with pytest.raises(ValueError, match=message):
        release(path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_an_unmarked_cell_among_the_solutions_is_pointed_out(tmp_path):
    text = kit.EXAMPLE.replace(CODE, f"{CODE}--- code\nweights(np.ones(2), 1)\n")
    report = release(kit.write_master(text, tmp_path / "m.ipynb"), tmp_path / "out")
    assert re.findall(r"Cell (\d+) .* Students get it whole", report) == ["9"]


def question(name, settings="", **blocks):
    """A question's cells. Each block is a list of the sources of code cells."""
    text = f"--- raw\n# BEGIN QUESTION\nname: {name}\n{settings}\n--- markdown\nAnswer {name}.\n"
    for kind, cells in blocks.items():
        code = "".join(f"--- code\n{source}\n" for source in cells)
        text += f"--- raw\n# BEGIN {kind.upper()}\n{code}--- raw\n# END {kind.upper()}\n"
    return text + "--- raw\n# END QUESTION\n"


def write_run(path, settings, *questions):
    """A master with doctests. A test's last line, ``#> 3``, becomes its stored output."""
    head = f"--- raw\n# ASSIGNMENT CONFIG\n{settings}\n--- code\nimport numpy as np\n"
    notebook = nbformat.read(kit.write_master(head + "".join(questions), path), 4)
    for cell in notebook.cells:
        cell.source, _, shown = cell.source.partition("\n#> ")
        if shown:
            cell.outputs = [nbformat.v4.new_output("execute_result", {"text/plain": shown})]
    nbformat.write(notebook, path)
    return path


def answered(out, *sources):
    notebook = kit.student_copy(out)
    stubs = [cell for cell in notebook.cells if cell.cell_type == "code" and "..." in cell.source]
    for cell, source in zip(stubs, sources, strict=False):
        cell.source = source
    return notebook


TOTAL = "def total(xs):\n    return np.sum(xs)  # SOLUTION"


@pytest.mark.slow
def test_what_otter_accepts_is_released_and_graded_as_otter_would(tmp_path):
    named = '""" # BEGIN TEST CONFIG\nname: first\n""" # END TEST CONFIG\n'
    sums = [
        f"{named}total([1, 2]) == 3\n#> np.True_",
        "# HIDDEN\ntotal([4, 4])\n#> np.int64(8)",
        named.replace("name: first", "points: 0") + "assert total([]) == 1",
        "",
    ]
    kit.lay_out(tmp_path, {"more.yml": b"autograder_files: [key.txt]", "key.txt": b"7"})
    path = write_run(
        tmp_path / "m.ipynb",
        "name: Week 1\nconfig_file: more.yml\nsolutions_pdf: true\ngenerate: {pdf: true}\n"
        "seed: {variable: seed, autograder_value: 1, student_value: 2}",
        "--- raw\nA raw remark.\n--- markdown\n## Hidden tests\n--- code\nseed = 1\n",
        question(
            "sums", "points: 2", solution=[f"## solution ##\n{TOTAL}", "total([5])"], tests=sums
        ),
        question("bonus", tests=["# HIDDEN\nassert total([]) == 0"]),
        question("practice", solution=["y = 4  # SOLUTION"]),
        question("why", "manual: true"),
        question("plot", "points: 3", solution=["print(1)  # SOLUTION"]),
        question("one", solution=["x = seed  # SOLUTION"], tests=["# HIDDEN\nx\n#> 1"]),
        question(
            "both",
            "points: 4\nall_or_nothing: true",
            solution=["x = 7  # SOLUTION"],
            tests=["assert x > 5", "# HIDDEN\nassert x == int(open('key.txt').read())"],
        ),
    )
    out = tmp_path / "out"
    assert re.search("Week-1: 12 points, 4 of them .*\nFor no points, in cell", release(path, out))
    handout = "\n".join(cell.source for cell in kit.student_copy(out).cells)
    assert all(text in handout for text in ("A raw remark.", "seed = 2", "_Type your answer"))
    points = re.findall(r"\*\*Question (\d)\*\* \((\d) point", handout)
    assert points == list(zip("1234567", "2101314", strict=True))
    assert not (out / "student" / "key.txt").exists()

    right = ["def total(xs):\n    return sum(xs)", "y = 0", "print(1)", "x = seed", "x = 7"]
    files = {
        "builtin.ipynb": answered(out, *right),
        "numpy.ipynb": answered(out, TOTAL, *right[1:]),
        "half.ipynb": answered(out, "def total(xs):\n    return 3", *right[1:4], "x = 6"),
    }
    rows = kit.graded(out, tmp_path, files)
    columns = "sums", "bonus", "practice", "why", "plot", "one", "both", "notes"
    for name in ("builtin.ipynb", "numpy.ipynb"):
        assert kit.marks(rows[name], *columns) == ["2", "1", "0", "", "", "1", "4", ""]
    assert kit.marks(rows["half.ipynb"], *columns) == ["1", "0", "0", "", "", "1", "0", ""]


@pytest.mark.slow
def test_all_problems_are_reported_at_once_with_cell_line_and_values(tmp_path):
    tests = [
        "xs = [1, 2]\nassert total(xs)==4",
        "int(total([1, 2]))",
        "np.isclose(total([1]), 2)\n#> True",
        '""" # BEGIN TEST CONFIG\nhiden: true\n""" # END TEST CONFIG\ntotal(1, 2)',
    ]
    text = question("q1", "manaul: true", solution=[TOTAL], tests=tests)
    path = write_run(tmp_path / "m.ipynb", "", text.replace("raw\n# END Q", "code\n# END Q"))
    with pytest.raises(ValueError, match="was not released") as refusal:
        release(path, tmp_path / "out")
    patterns = [
        "cell 3: it has the unknown setting 'manaul'",
        r"cell 9: .* line 2, `assert total\(xs\)==4`: expected .*total\(xs\) is np.int64\(3\)",
        "cell 10: .* line 1, .*expected nothing, got 3. Run the test's cell",
        r"cell 11: .* expected True, got np.False_, since total\(\[1\]\) is np.int64\(1\)",
        "cell 12: it has the unknown setting 'hiden'",
        "cell 12: .* line 4, .* raised TypeError",
        "cell 14: '# END QUESTION' is in a code cell",
    ]
    for pattern, line in zip(patterns, str(refusal.value).splitlines()[1:], strict=True):
        assert re.search(pattern, line)


@pytest.mark.slow
def test_a_failing_function_test_is_quoted_with_its_values(tmp_path):
    path = kit.write_master(kit.EXAMPLE.replace("w / w.sum()", "w"), tmp_path / "m.ipynb")
    with pytest.raises(ValueError, match="was not released") as refusal:
        release(path, tmp_path / "out")
    _, example, large = str(refusal.value).splitlines()
    assert re.search(r"cell 11: .* line 10, .* expected \[0.8 0.2\], got \[1. 0.2", example)
    assert re.search(r"cell 12: .* line 8, .* is np.float64\(1.0\)", large)


@pytest.mark.exhaustive
def test_release_takes_the_limits_of_grade_and_hands_them_on(tmp_path, monkeypatch):
    slow = "import time; time.sleep(1); n = 2  # SOLUTION"
    path = write_run(
        tmp_path / "m.ipynb", "", question("n", solution=[slow], tests=["assert n == 2"])
    )
    with pytest.raises(ValueError, match=r"(?s)more than 0\.5 s.* give --seconds"):
        release(path, tmp_path / "out", seconds=0.5)
    monkeypatch.setattr(trial, "SECONDS", 0.5)  # so that a second counts as slow
    out = tmp_path / "out"
    assert "at least 1268 MB" in release(path, out, megabytes=1000)
    assert Assignment.load(out / "autograder").seconds >= 3

    options = cli.parser().parse_args(["release", str(path), str(out), "--seconds=1.5"])
    options.run(options)
    files = {"a.ipynb": answered(out, slow.replace("(1)", "(5)"))}
    folders = out, kit.lay_out(tmp_path / "in", files), tmp_path / "r"
    options = cli.parser().parse_args(["grade", *map(str, folders)])
    options.run(options)
    assert "more than 1.5 s" in kit.read_grades(tmp_path / "r")["a.ipynb"]["notes"]


@pytest.mark.slow
def test_a_new_master_runs_and_releases_and_overwrites_nothing(tmp_path):
    starter.new(path := tmp_path / "course" / "Week 2.ipynb")
    NotebookClient(nbformat.read(path, 4)).execute()
    assert "Released Week-2: 6 points" in release(path, tmp_path / "out")
    path.write_text("mine")
    for name, message in (path, "exists already"), (tmp_path / "week", "does not end in"):
        with pytest.raises(ValueError, match=message):
            starter.new(name)
    assert path.read_text() == "mine"


def test_a_master_with_doctests_data_and_the_library(tmp_path):
    text = kit.EXAMPLE.partition("--- raw\n# BEGIN QUESTION")[0].replace(
        "name: warmup\ntests:\n  ok_format: false", "files: [data/eta.txt]"
    )
    text += "--- raw\n# BEGIN QUESTION\nname: q1\npoints: 2\n" + BLOCK.format(
        "--- code\nimport lecture_lib as ll\n\ndef bound(n):\n"
        "    return ll.bounds.theorem_6(n, 10, np.loadtxt('data/eta.txt'))  # SOLUTION\n"
    )
    text += (
        "--- raw\n# BEGIN TESTS\n--- code\nassert bound(2) > 10\n"
        "--- code\n# HIDDEN\nassert round(bound(3), 4) == 17.1972\n"
        "--- raw\n# END TESTS\n--- raw\n# END QUESTION\n"
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "eta.txt").write_text("0.5")
    release(kit.write_master(text, tmp_path / "My own.ipynb"), out := tmp_path / "out")
    assert (out / "student" / "data" / "eta.txt").exists()
    assert "17.1972" not in (out / "student" / "tests" / "q1.py").read_text()

    (handed := tmp_path / "in").mkdir()
    shutil.copy(out / "autograder" / "My own.ipynb", handed / "right.ipynb")
    notebook = kit.student_copy(out)
    notebook.cells.append(kit.cell("def bound(n):\n    return 11"))
    nbformat.write(notebook, handed / "half.ipynb")
    grade(out, handed, results := tmp_path / "results", Limits(), 2)
    totals = {name: row["total"] for name, row in kit.read_grades(results).items()}
    assert totals == {"half.ipynb": "1", "right.ipynb": "2"}
    assert not any("17.1972" in path.read_text() for path in (results / "feedback").iterdir())


def test_releasing_again_replaces_only_its_own_files(out, tmp_path):
    path = kit.write_master(kit.EXAMPLE.replace("A warm-up", "Revised"), tmp_path / "w.ipynb")
    again = shutil.copytree(out, tmp_path / "out")
    release(path, again)
    assert Assignment.load(again / "autograder").title == "Revised"
    (mine := again / "student" / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match=r"notes\.txt was added or changed"):
        release(path, again)
    assert mine.read_text() == "mine"


def test_the_self_check_works_in_a_renamed_notebook_among_others(out, tmp_path):
    ZipFile(out / "warmup.zip").extractall(tmp_path)
    folder = tmp_path / "warmup"
    (folder / "w.ipynb").rename(folder / "w (1).ipynb")
    notebook = kit.solve(out, weights=kit.WEIGHTS.replace("(eta", "(-eta"))
    check = 'grader.check("weights")'
    borrowed = (
        "import lecture_lib as ll\ndef weights(t, eta):\n    return ll.MWU(eta).iterates([t, t])[1]"
    )
    notebook.cells += map(kit.cell, [f"{borrowed}\n{check}", f"{kit.WEIGHTS}\n{check}"])
    nbformat.write(notebook, folder / "Untitled.ipynb")
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    said = ["".join(output.text for output in cell.get("outputs", [])) for cell in notebook.cells]
    wrong, borrowing, right = filter(None, said)
    assert wrong == "weights: not yet.\n  Which arm should be likelier?\n"
    assert "from lecture_lib" in " ".join(borrowing.split())
    assert "public tests pass" in right


def test_a_handout_without_the_library_says_how_to_install_its_wheel(out, tmp_path):
    notebook = kit.student_copy(out)
    notebook.cells.insert(0, kit.cell("__import__('sys').modules['lecture_lib'] = None"))
    with pytest.raises(CellExecutionError, match="pip command in the text above"):
        NotebookClient(notebook).execute()
    (above,) = (cell for cell, below in pairwise(notebook.cells) if "piplite" in below.source)
    (name,) = re.findall(r'pip install "(.*)\[lab\]"', above.source)
    assert f"warmup/{name}" in ZipFile(out / "warmup.zip").namelist()


def test_the_wheel_is_passed_over_when_the_whole_folder_is_handed_in(out, tmp_path):
    files = {"w.ipynb": kit.solve(out), wheel.NAME: (out / "student" / wheel.NAME).read_bytes()}
    rows = kit.graded(out, tmp_path, {"a.zip": kit.zipped(files)})
    assert [kit.marks(row) for row in rows.values()] == [kit.FULL]


def test_without_the_extra_only_the_homework_commands_fail(tmp_path):
    script = (
        "import sys; sys.modules.update(otter=None, psutil=None, nbformat=None)\n"
        "from course_tools.cli import main\n"
        "print(main(['release', 'a', 'b']), main(['notebooks', 'c']), file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"needs the homework extra" in done.stderr
    assert done.stderr.endswith(b"1 0\n")


@pytest.mark.parametrize("option", ["--jobs=0", "--seconds=nan", "--megabytes=10"])
def test_a_senseless_limit_is_refused(option, capsys):
    with pytest.raises(SystemExit):
        cli.parser().parse_args(["grade", "a", "b", "c", option])
    assert "is not a" in capsys.readouterr().err

"""One class with everything that goes wrong in it, graded by the real command."""

import os
import secrets
import signal
import subprocess
import time
from types import SimpleNamespace

import psutil
import pytest
from homework import kit
from homework.kit import FULL, dump, marks

from course_tools.grading.grade import grade
from course_tools.runner.limits import FILE_BYTES, Limits

pytestmark = pytest.mark.slow
#: A cell before the answers, which must cost no marks, and what the feedback says of it.
HARMLESS = {
    "syntax": ("def broken(:", "SyntaxError"),
    "endless": ("while True:\n    try:\n        pass\n    except:\n        pass", "more than 1 s"),
    "endless_in_c": ("sum(range(10**15))", "more than 1 s"),
    "sleeps": ("import time; time.sleep(1e6)", "more than 1 s"),
    "input": ("name = input('Name?')", "input()"),
    "exit": ("import sys; sys.exit(1)", "SystemExit"),
    "hard_exit": ("import os; os._exit(0)", "exit or crash"),
    "crash": ("import ctypes; ctypes.string_at(0)", "exit or crash"),
    "flood": ("while True: print('x' * 10_000)", "more than 1 s"),
    "disk": ("f = open('big', 'wb'); f.seek(10**9); f.write(b'x'); f.flush()", "too large"),
    "magics": (
        "!ls\n%matplotlib inline\n%config InlineBackend.figure_format = 'svg'\nnp.ones?",
        "",
    ),
    "unknown_magic": ("%nothing", "not found"),
    "leaves": ("exit()", "SystemExit"),
    "forks": ("import os; os.fork()", ""),
    "plots": ("import matplotlib.pyplot as plt\nplt.plot([1]); plt.show(); display(1)", ""),
    "vandal": ("import os, shutil; shutil.rmtree(os.getcwd())", ""),
}
MODULE = f"import numpy as np\n{kit.WEIGHTS}"
POOL = "with {}(4) as pool:\n    one, = pool.map(square, [1])\n" + kit.WEIGHTS.replace(
    "shares /", "one * shares /"
)
SQUARE = "def square(x):\n    return x * x"
#: The cells of an answer to ``weights`` that passes the self-check in Jupyter.
AS_IN_JUPYTER = {
    "future": [
        "from __future__ import annotations",
        kit.WEIGHTS.replace("totals, eta", "totals: np.array[float], eta: Rate"),
    ],
    "awaits": [
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 1))",
        "one = await task\n" + kit.WEIGHTS.replace("shares /", "one * shares /"),
    ],
    "background": [
        "import asyncio\ndone = []\nasync def job(): done.append(1)\nasyncio.create_task(job())",
        "one, = done\n" + kit.WEIGHTS.replace("shares /", "one * shares /"),
    ],
    "pasted_opening": ["grader = SelfCheck('hw9')", kit.WEIGHTS],
    "writes": [f"%%writefile mine.py\n{MODULE}", "from mine import weights"],
    "runs": [f"%%writefile mine.py\n{MODULE}", "!cp mine.py copy.py\n%run copy.py"],
    "captures": [f"%%capture\n{kit.WEIGHTS}"],
    "last_result": [kit.WEIGHTS.replace("weights", "mine") + "\nmine", "weights = _"],
    "pool": [f"from multiprocessing import Pool\n{SQUARE}", POOL.format("Pool")],
    "executor": [
        f"from concurrent.futures import ProcessPoolExecutor\n{SQUARE}",
        POOL.format("ProcessPoolExecutor"),
    ],
}
WRONG = {
    "typo": (kit.WEIGHTS.replace("return", "retrun"), "weights is not defined"),
    "loops": ("def weights(totals, eta):\n    while True: pass", "stopped: it ran for more"),
    "quits": ("def weights(totals, eta):\n    raise SystemExit", "SystemExit"),
    "markdown": (kit.WEIGHTS, "the answer to weights is not in a code cell"),
    "raw": (kit.WEIGHTS, "is a raw cell"),
    "through_a_module": (
        "open('mine.py', 'w').write('import lecture_lib as ll\\n'\n"
        "  'def weights(t, eta): return ll.MWU(eta).iterates([t, t])[1]')\n"
        "from mine import weights",
        "own implementation",
    ),
    "alias": ("from lecture_lib import estimate as weights", "takes weights from lecture_lib"),
    "wrapper": (
        "def weights(totals, eta):\n    from lecture_lib import MWU\n"
        "    return MWU(eta).iterates([totals, totals])[1]",
        "own implementation",
    ),
}
UNGRADABLE = {
    "empty.ipynb": "blank",
    "untouched.ipynb": "blank",
    "cut.ipynb": "damaged",
    "other.ipynb": "wrong assignment: hw9",
    "stranger.ipynb": "wrong assignment",
    "scan.pdf": "not a notebook: a PDF",
    "script.py": "not a notebook",
    "list.ipynb": "not a notebook",
    "odd.ipynb": "damaged",
    "huge.ipynb": "too large",
}
REARRANGED = ["twice", "deleted", "reversed", "kernel", "colab", "bare", "windows", "timed"]
REARRANGED += ["name_reused", "answered_below"]
NAMES = ["Zoë Ångström/HW 1 (2).IPYNB", "a/b/c/w.ipynb", "a/B/c/w.ipynb", "./=1+1.ipynb"]


def rearranged(out):
    books = {name: kit.solve(out) for name in REARRANGED}
    books["twice"].cells += books["twice"].cells + kit.student_copy(out).cells
    cells = books["deleted"].cells
    cells[:] = [cell for cell in cells if cell.source in (kit.WEIGHTS, kit.STEP)]
    books["reversed"] = kit.solve(
        out, step="step = (ln_n / 400) ** 0.5", extra=["ln_n = np.log(4)"]
    )
    books["reversed"].cells.reverse()
    books["kernel"].metadata.kernelspec.name = "conda-env-bandits-py"
    books["colab"].metadata = {"colab": {"provenance": []}}
    books["colab"].nbformat_minor = 0
    books["bare"] = {"cells": [{"cell_type": c.cell_type, "source": c.source} for c in cells]}
    for cell in books["windows"].cells:
        cell.source = cell.source.replace("\n", "\r\n").splitlines(keepends=True)
    books["timed"] = kit.solve(out, f"%%time\n{kit.WEIGHTS}", f"%time {kit.STEP}")
    cells = books["name_reused"].cells
    check = next(k for k, cell in enumerate(cells) if "grader.check" in cell.source)
    cells.insert(check + 1, kit.cell("weights = weights(np.ones(2), 1)"))
    books["answered_below"] = kit.solve(out, "def weights(totals, eta):\n    return 0")
    books["answered_below"].cells.append(kit.cell(kit.WEIGHTS))
    files = {f"{name}.ipynb": dump(book) for name, book in books.items()}
    files["windows.ipynb"] = b"\xef\xbb\xbf" + files["windows.ipynb"]
    return files


def spawner(tag):
    """A cell that starts three sleepers, one of them a daemon. ``tag`` is how long they sleep."""
    return (
        "import os, subprocess\n"
        f"subprocess.Popen(['sleep', '{tag}'])\n"
        f"subprocess.Popen(['sleep', '{tag}'], start_new_session=True, env={{}})\n"
        f"subprocess.run('sleep {tag} &', shell=True, start_new_session=True, check=True)\n"
    )


def new_tag():
    return f"600.{secrets.randbelow(10**12)}"


def sleepers(tag):
    processes = psutil.process_iter(["cmdline"])
    return [process for process in processes if process.info["cmdline"] == ["sleep", tag]]


@pytest.fixture(scope="module")
def batch(out, tmp_path_factory):
    folder, good, tag = tmp_path_factory.mktemp("class"), dump(kit.solve(out)), new_tag()
    look = (
        "import os, subprocess\nseen = subprocess.getoutput('env; cat /proc/$PPID/environ')\n"
        "raise OSError(f\"{os.listdir()} {'swordfish' in seen} {'HOME=' in seen} {os.getcwd()}\")"
    )
    extras = {name: code for name, (code, _) in HARMLESS.items()}
    extras |= {"looks": look, "spawns": spawner(tag), "patches": "np.exp = None"}
    files = {f"{name}.ipynb": kit.solve(out, extra=[code]) for name, code in extras.items()}
    files |= {f"{name}.ipynb": kit.solve(out, code) for name, (code, _) in WRONG.items()}
    for kind in ("markdown", "raw"):
        next(c for c in files[f"{kind}.ipynb"].cells if c.source == kit.WEIGHTS).cell_type = kind
    for name, (*earlier, answer) in AS_IN_JUPYTER.items():
        files[f"{name}.ipynb"] = kit.solve(out, answer, extra=earlier)
    files |= rearranged(out) | dict.fromkeys([*NAMES, "../../outside.ipynb"], good)
    files |= {
        "unstable.ipynb": kit.solve(out, kit.WEIGHTS.replace("totals.min() ", "")),
        "raises.ipynb": kit.solve(out, "def weights(t, eta):\n    raise OSError(t)"),
        "empty.ipynb": b"",
        "untouched.ipynb": kit.student_copy(out),
        "cut.ipynb": good[: len(good) // 2],
        "other.ipynb": good.replace(b"warmup", b"hw9"),
        "stranger.ipynb": {"cells": [kit.cell("x = 1")]},
        "scan.pdf": b"%PDF-1.7\n\xe2\xe3",
        "script.py": kit.WEIGHTS.encode(),
        "list.ipynb": b"[1, 2]",
        "odd.ipynb": {"cells": [{"cell_type": "code", "source": "1", "outputs": [7]}]},
        "huge.ipynb": bytes(FILE_BYTES + 1),
        "zipped.zip": kit.zipped(
            {"warmup/w.ipynb": good, "warmup/.ipynb_checkpoints/w-checkpoint.ipynb": good}
        ),
        "__MACOSX/._kernel.ipynb": b"\0\5\x16\7",
        "a/.DS_Store": b"\0",
        "a/tests/weights.py": (out / "student/tests/weights.py").read_bytes(),
    }
    work = kit.lay_out(folder / "deep" / "down", {"class.zip": kit.zipped(files)})
    command = [kit.COMMAND, "grade", out, "class.zip", "results", "--seconds=1", "--jobs=2"]
    secret = os.environ | {"COURSE_SECRET": "swordfish"}
    done = subprocess.run(command, cwd=work, env=secret, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")

    def said(name):
        return kit.said(work / "results", name)

    rows = kit.read_grades(work / "results")
    return SimpleNamespace(folder=folder, work=work, files=files, rows=rows, said=said, tag=tag)


@pytest.mark.parametrize("name", AS_IN_JUPYTER)
def test_what_passes_in_jupyter_gets_full_marks(batch, name):
    row = batch.rows[f"{name}.ipynb"]
    assert (marks(row), row["notes"]) == (FULL, "")


@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_the_instructor_too_is_told_of_an_answer_in_a_cell_of_text(batch, kind):
    assert batch.rows[f"{kind}.ipynb"]["notes"].startswith("the answer to weights is not in a code")


@pytest.mark.parametrize("name", HARMLESS)
def test_a_bad_cell_costs_no_marks(batch, name):
    assert marks(batch.rows[f"{name}.ipynb"]) == FULL
    note = HARMLESS[name][1]
    assert note in batch.said(f"{name}.ipynb")
    assert bool(note) == bool(batch.rows[f"{name}.ipynb"]["notes"])


@pytest.mark.parametrize("name", WRONG)
def test_a_bad_answer_costs_only_its_own_question(batch, name):
    assert marks(batch.rows[f"{name}.ipynb"]) == ["graded", "0", "2", "", "2"]
    assert WRONG[name][1] in batch.said(f"{name}.ipynb")


@pytest.mark.parametrize(
    "name", [*(f"{name}.ipynb" for name in REARRANGED), *NAMES, "zipped.zip/warmup/w.ipynb"]
)
def test_order_metadata_and_names_do_not_matter(batch, name):
    assert marks(batch.rows[name]) == FULL


@pytest.mark.parametrize("name", UNGRADABLE)
def test_what_cannot_be_graded_has_a_cause_and_no_total(batch, name):
    status, *numbers = marks(batch.rows[name])
    assert status.startswith(UNGRADABLE[name])
    assert numbers == [""] * 4
    assert status in batch.said(name)


def test_every_file_but_the_litter_has_a_row_and_feedback(batch):
    feedback_files = list((batch.work / "results" / "feedback").iterdir())
    assert len(batch.rows) == len(feedback_files) == len(batch.files) - 3


def test_hidden_tests_give_hints_and_nothing_else(batch):
    assert marks(batch.rows["unstable.ipynb"]) == ["graded", "1", "2", "", "3"]
    assert "Try large totals." in batch.said("unstable.ipynb")
    assert "Your line: raise OSError(t)" in batch.said("raises.ipynb")
    for name in ("unstable.ipynb", "raises.ipynb"):
        assert not any(part in batch.said(name) for part in ("assert", "9e4", "90000"))


def test_a_submission_is_alone(batch):
    files, has_secret, has_home, place = batch.rows["looks.ipynb"]["notes"].split()[-4:]
    assert (files, has_secret, has_home) == ("[]", "False", "True")
    assert not os.path.exists(place)
    assert marks(batch.rows["patches.ipynb"])[1] == "0"  # and it broke nobody else's np.exp
    assert batch.rows["spawns.ipynb"]["notes"] == ""
    assert not sleepers(batch.tag)


def test_a_zip_writes_nothing_outside(batch):
    assert marks(batch.rows["./../../outside.ipynb"]) == FULL
    written = {path.name for path in batch.folder.rglob("*") if "results" not in path.parts}
    assert written == {"deep", "down", "class.zip"}


def test_memory_hogs_are_stopped_and_a_large_pool_is_no_hog(out, tmp_path):
    hogs = {
        "slow.ipynb": "hog = []\nwhile True: hog.append(np.ones(10**6))",
        "sudden.ipynb": "hog = np.ones(56 * 10**6)",
        "pool.ipynb": "import multiprocessing as m, time\nm.Pool(12).map(time.sleep, [0.3] * 12)",
    }
    files = {name: kit.solve(out, extra=[code]) for name, code in hogs.items()}
    for name, row in kit.graded(out, tmp_path, files, Limits(5, 500)).items():
        assert marks(row) == FULL
        assert ("more than 500 MB" in row["notes"]) == (name != "pool.ipynb")


@pytest.mark.exhaustive
def test_the_total_time_counts_each_statement_once(out, tmp_path):
    """The first notebook's 15 short sleeps are repeated so often as to pass the total."""
    files = {
        "restarts.ipynb": ["import os, time"] + ["time.sleep(0.06)"] * 15 + ["os._exit(0)"] * 7,
        "endless.ipynb": ["import time"] + ["time.sleep(0.15)"] * 60,
    }
    files = {name: kit.solve(out, extra=cells) for name, cells in files.items()}
    rows = kit.graded(out, tmp_path, files, Limits(seconds=0.2))
    assert marks(rows["restarts.ipynb"]) == FULL
    assert marks(rows["endless.ipynb"], "status", "total") == ["out of time: over 6 s in all", ""]


def test_an_interrupted_run_leaves_no_process_and_resumes_and_admits_no_second(out, tmp_path):
    """Unconfined, so that the notebooks can tell the test what they have done."""
    runs, go, tag = tmp_path / "runs", tmp_path / "go", new_tag()
    count = f"print('ran', file=open({str(runs)!r}, 'a'), flush=True)"
    wait = f"{spawner(tag)}import time\nwhile not os.path.exists({str(go)!r}): time.sleep(0.1)"
    files = {"a.ipynb": kit.solve(out, extra=[count]), "b.ipynb": kit.solve(out, extra=[wait])}
    arguments = out, kit.lay_out(tmp_path / "in", files), tmp_path / "results"
    command = [kit.COMMAND, "grade", *arguments, "--jobs=1", "--seconds=100", "--unconfined"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as grader:
        try:
            while grader.poll() is None and len(sleepers(tag)) < 3:
                time.sleep(0.1)
            with pytest.raises(ValueError, match="another 'lecture-lib grade' is writing"):
                grade(*arguments, Limits(), 1)
        finally:
            grader.send_signal(signal.SIGTERM)
        assert "interrupted" in grader.communicate()[1]
    assert not sleepers(tag)

    go.touch()
    report = grade(*arguments, Limits(100.0), 1, confined=False)
    assert "2 of 2 files (1 from an earlier run)" in report
    assert runs.read_text() == "ran\n"
    assert [marks(row) for row in kit.read_grades(arguments[2]).values()] == [FULL, FULL]


@pytest.mark.exhaustive
def test_a_package_that_was_lacking_counts_once_it_is_there(out, tmp_path):
    (packages := tmp_path / "packages").mkdir()
    handed_in = kit.lay_out(
        tmp_path / "in", {"a.ipynb": kit.solve(out, "from extra import weights")}
    )

    def regrade():
        command = [kit.COMMAND, "grade", out, handed_in, tmp_path / "results"]
        environment = os.environ | {"PYTHONPATH": str(packages)}
        report = subprocess.check_output(command, env=environment, text=True)
        return report, kit.read_grades(tmp_path / "results")["a.ipynb"]["weights"]

    report, mark = regrade()
    assert ("could not import 'extra' (1)" in report, mark) == (True, "0")
    (packages / "extra.py").write_text(MODULE)
    assert regrade()[1] == "4"


def test_a_stored_record_is_not_used_once_a_package_or_a_helper_has_changed(
    out, tmp_path, monkeypatch
):
    files = {"a.ipynb": kit.solve(out, extra=["import mine"]), "mine.py": b"x = 1"}
    handed_in = kit.lay_out(tmp_path / "in", files)

    def is_reused():
        return "(1 from an earlier" in grade(out, handed_in, tmp_path / "results", Limits(), 1)

    assert [is_reused(), is_reused()] == [False, True]
    (handed_in / "mine.py").write_text("x = 2")
    assert not is_reused()
    (tmp_path / "packages" / "extra-2.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "packages")
    assert not is_reused()

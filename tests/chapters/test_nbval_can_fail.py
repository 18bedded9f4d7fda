"""Mutate a copy of the library, and verify that nbval fails on the chapters."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.exhaustive


def run_nbval(directory, chapter, file="estimators.py", original="", mutated=""):
    shutil.copytree(
        ROOT / "lecture_lib", directory / "lecture_lib", ignore=lambda *_: ["__pycache__"]
    )
    shutil.copy(ROOT / "notebooks" / f"{chapter}.ipynb", directory)
    shutil.copy(ROOT / "conftest.py", directory)
    module = directory / "lecture_lib" / file
    code = module.read_text(encoding="utf-8")
    assert original in code
    module.write_text(code.replace(original, mutated), encoding="utf-8")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", f"{chapter}.ipynb"]
    environment = {**os.environ, "PYTHONPATH": str(directory), "LECTURE_LIB_STRICT": ""}
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


def test_an_unmodified_copy_passes(tmp_path):
    process = run_nbval(tmp_path, "02-estimator")
    assert process.returncode == 0, process.stdout


@pytest.mark.parametrize(
    ("chapter", "file", "original", "mutated"),
    [
        ("02-estimator", "estimators.py", "return loss / chance", "return loss / chance**0.9"),
        (
            "03-potential",
            "learners.py",
            "np.exp(-self.eta * excess)",
            "np.exp2(-self.eta * excess)",
        ),
        ("04-exp3", "learners.py", "self.rho * estimate)", "self.rho * loss)"),
        ("05-mixing", "lotteries.py", "Mixture(self, gamma).mix(p)", "p + 1e-9"),
    ],
    ids=["wrong estimator", "wrong MWU update", "wrong EXP3 update", "p in place of q"],
)
def test_a_wrong_rule_fails_nbval(tmp_path, chapter, file, original, mutated):
    process = run_nbval(tmp_path, chapter, file, original, mutated)
    assert process.returncode == pytest.ExitCode.TESTS_FAILED
    assert "AssertionError: ✗" in re.sub(r"\x1b\[[\d;]*m", "", process.stdout)  # a check fails

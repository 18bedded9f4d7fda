"""Each chapter survives changes to its parameters, and its checks detect mutated learners."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from chapters import notebook_mutation
from tiers import select_core_chapters

from course_tools.chapters import chapters


def run_mutations(mode, path):
    command = [sys.executable, Path(notebook_mutation.__file__), mode, path]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.mark.parametrize("path", chapters(), ids=lambda path: path.stem)
def test_each_number_is_named_once_and_has_another_value_to_try(path):
    trees = [ast.parse(cell.source) for cell in notebook_mutation.read_code_cells(path)]
    names = Counter(
        name for tree in trees for name, _ in notebook_mutation.find_named_numbers(tree)
    )
    assert [name for name, count in names.items() if count > 1] == []
    assert {
        name for name, values in notebook_mutation.load_mutations(path)["numbers"].items() if values
    } == set(names)


@pytest.mark.exhaustive
@pytest.mark.parametrize("path", chapters(), ids=lambda path: path.stem)
def test_no_change_gives_a_traceback_or_breaks_a_proof(path):
    mutation_count = sum(map(len, notebook_mutation.load_mutations(path)["numbers"].values()))
    assert run_mutations("changes", path).count(": runs;") == mutation_count > 0


@pytest.mark.slow
@pytest.mark.parametrize("path", select_core_chapters("02-estimator"))
def test_the_checks_detect_mutated_learners(path):
    assert any(notebook_mutation.load_mutations(path)["wrong"].values())
    run_mutations("wrong", path)

"""The site's and the marking page's scripts: their JSDoc types, their lint and their format."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("directory", ["book", "course_tools/grading/page"])
@pytest.mark.parametrize("command", ["tsc", "biome ci --error-on-warnings"])
def test_the_scripts_pass_the_static_checks(tool, command, directory):
    program, *arguments = command.split()
    command = [tool(f"node_modules/.bin/{program}"), *arguments]
    process = subprocess.run(command, cwd=ROOT / directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr

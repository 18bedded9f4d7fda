"""The student's self-check: the public tests, scored exactly as the grader scores them."""

import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from lecture_lib.course import otter_tests
from lecture_lib.course.test_results import score_cases


class SelfCheck:
    """Runs the tests in ``tests/``. It never opens the notebook, whose name may be anything."""

    def __init__(self, assignment: str, may_use_library: Sequence[str] = ()) -> None:
        self.assignment, self.may_use_library = assignment, may_use_library
        self.test_directory = Path("tests").resolve()

    def check(self, question: str) -> None:
        """Run the public tests of ``question`` on the caller's globals, and print the result."""
        path = self.test_directory / f"{question}.py"
        if not path.is_file():
            print(f"{path} is missing. Keep the tests folder of {self.assignment} by the notebook.")
            return
        cases = otter_tests.load_cases(path.read_text("utf-8"))
        namespace = sys._getframe(1).f_globals
        results = [otter_tests.run_case(case, namespace) for case in cases]
        passed, hints = score_cases(results, question in self.may_use_library)
        if not results:
            print(f"{question} has no public tests.")
        elif all(passed):
            print(f"{question}: the public tests pass. Grading may try other inputs too.")
        else:
            print(f"{question}: not yet.")
            for line in "\n".join(hints).splitlines():
                print(fill(line, 88, initial_indent="  ", subsequent_indent="  "))

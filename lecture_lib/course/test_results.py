"""The results of a question's test cases, scored identically by the self-check and the grader."""

from dataclasses import dataclass


@dataclass
class CaseResult:
    passed: bool
    hint: str = ""
    library_use: str = ""  #: The name of the library object that the answer used, if any.


def score_cases(results: list[CaseResult], may_use_library: bool) -> tuple[list[bool], list[str]]:
    """Return whether each case counts as passed, and the hints without duplicates."""
    library_use = next((result.library_use for result in results if result.library_use), "")
    if library_use and not may_use_library:
        return [False] * len(results), [
            f"Your answer takes {library_use} from lecture_lib. The question asks for your own "
            "implementation, so the library's earns no marks."
        ]
    hints = dict.fromkeys(result.hint for result in results if not result.passed)
    return [result.passed for result in results], list(hints)

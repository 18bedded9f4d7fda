"""From a finished run to its marks and hints."""

from course_tools.formats.assignment import Question
from course_tools.formats.records import Record
from course_tools.runner.supervisor import Run
from lecture_lib.course.test_results import CaseResult, score_cases

MOST_NOTES = 20


def score(run: Run) -> Record:
    record = Record(notes=notes(run), missing=sorted(run.missing)[:MOST_NOTES])
    for question in run.assignment.questions:
        if not question.written:
            record.marks[question.name], record.hints[question.name] = judge(
                verdicts(run, question), question
            )
    return record


def judge(verdicts: list[CaseResult], question: Question) -> tuple[float, list[str]]:
    passed, hints = score_cases(verdicts, question.may_use_library)
    earned = sum(points for points, ok in zip(question.cases, passed, strict=True) if ok)
    return round(earned, 2) * (all(passed) or not question.all_or_nothing), hints


def verdicts(run: Run, question: Question) -> list[CaseResult]:
    """Those from the question's check cell, unless the end of the notebook did as well."""
    steps = [f"{question.name}/{number}" for number in range(len(question.cases))]

    def unfinished(step: str) -> CaseResult:
        return CaseResult(False, f"Your code was stopped: {run.stopped.get(step, 'it broke off')}.")

    tries = [
        [made.get(step) or unfinished(step) for step in steps]
        for made in reversed(run.verdicts)
        if any(step in made for step in steps)
    ]
    untried = list(map(unfinished, steps))
    return max(tries, key=lambda each: judge(each, question)[0], default=untried)


def notes(run: Run) -> list[str]:
    """The cells that were stopped, or failed."""
    found = [f"{step} was stopped: {why}" for step, why in run.stopped.items() if "/" not in step]
    found += [f"{step} failed: {error}" for step, error in run.errors.items() if error]
    return found[:MOST_NOTES]

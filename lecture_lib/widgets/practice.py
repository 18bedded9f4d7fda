"""A chapter's practice problems, as widgets."""

import re
import secrets
from collections.abc import Iterator
from html import escape

import ipywidgets as widgets

from lecture_lib import checks
from lecture_lib.widgets.display import display_with_fallback
from lecture_lib.widgets.problems import PROBLEM_KINDS, generate_problems
from lecture_lib.widgets.problems.formatting import FORMULA_PATTERN, split_formula
from lecture_lib.widgets.problems.problem import Problem


class ProblemForm:
    """The widgets for one kind of problem."""

    def __init__(self, problems: Iterator[Problem]) -> None:
        self.problems = problems
        self.question, self.solution = widgets.HTMLMath(), widgets.HTMLMath()
        self.entry = widgets.Text(continuous_update=False, style={"description_width": "initial"})
        self.entry.layout.width, self.entry.layout.max_width = "24em", "100%"
        self.feedback = widgets.HTML(layout={"min_height": "2.2em"})  # no layout shift mid-click
        self.accordion = widgets.Accordion([self.solution], titles=["Worked solution"])
        check_button = widgets.Button(description="Check")
        next_button = widgets.Button(description="New numbers")
        self.entry.observe(self.show_feedback, "value")
        check_button.on_click(self.show_feedback)
        next_button.on_click(self.show_next_problem)
        controls = [self.entry, check_button, next_button]
        row = widgets.HBox(controls, layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([self.question, row, self.feedback, self.accordion])
        self.show_next_problem()

    def show_feedback(self, _: object = None) -> None:
        message = escape(self.problem.get_feedback(self.entry.value))
        self.feedback.value = f'<b role="status">{message}</b>'

    def show_next_problem(self, _: object = None) -> None:
        self.problem = next(self.problems)
        self.accordion.selected_index, self.entry.value = None, ""
        self.feedback.value, self.entry.description = "", self.problem.precision_prompt
        self.question.value = _render_question(self.problem)
        self.solution.value = render_paragraphs(self.problem.solution)


class Practice:
    """What ``practice`` returns. Without a kernel it shows ``samples``, one of each kind."""

    def __init__(self, chapter: int) -> None:
        self.kinds = PROBLEM_KINDS[chapter]
        self.samples = [next(generate_problems(kind, 0)) for kind in self.kinds]

    def format_questions(self) -> list[str]:
        """Return the samples' questions as Markdown paragraphs."""
        paragraphs = []
        for number, problem in enumerate(self.samples, 1):
            first, *rest = problem.question
            paragraphs += [f"**Problem {number}. {problem.title}.** {first}", *rest]
            paragraphs[-1] += f" {problem.precision_prompt}."
        return paragraphs

    def _repr_markdown_(self) -> str:
        answers = "; ".join(problem.formatted_answer for problem in self.samples)
        footer = f"Run this cell for new numbers and worked solutions. The answers here: {answers}."
        return "\n\n".join([*self.format_questions(), f"*{footer}*"])

    def __repr__(self) -> str:
        return (
            f"{len(self.kinds)} kinds of problem. "
            "Practise them in the online book, or in a running notebook."
        )

    def _ipython_display_(self) -> None:
        forms = [ProblemForm(generate_problems(kind, secrets.randbits(64))) for kind in self.kinds]
        fallback = {"text/markdown": self._repr_markdown_(), "text/plain": repr(self)}
        fallback["text/html"] = "".join(map(_render_question, self.samples))
        display_with_fallback(widgets.VBox([form.widget for form in forms]), fallback)


def practice(chapter: int) -> Practice:
    """Problems on one of chapters 1 to 6, to do on paper, with new numbers on request.

    An answer is right if it is off by less than a unit in the last place that is asked for. None
    of the questions is ever in a quiz from ``lecture-lib quiz``.

    >>> ll.practice(4)
    3 kinds of problem. Practise them in the online book, or in a running notebook.
    """
    if checks.count("chapter", chapter) not in PROBLEM_KINDS:
        raise ValueError(f"chapter is {chapter}, but only 1 to {max(PROBLEM_KINDS)} have problems.")
    return Practice(chapter)


def render_paragraphs(paragraphs: list[str]) -> str:
    """Return HTML for ``paragraphs``, which have TeX between dollar signs."""
    html = "".join(f"<p>{escape(text, quote=False)}</p>" for text in paragraphs)
    return FORMULA_PATTERN.sub(_render_formula, html)


def _render_question(problem: Problem) -> str:
    return f"<h4>{problem.title}</h4>{render_paragraphs(problem.question)}"


def _render_formula(match: re.Match[str]) -> str:
    """MathJax does not wrap, so split the formula. "{}" keeps a leading operator's spacing."""
    parts = ("{}" * (index > 0) + part for index, part in enumerate(split_formula(match[1])))
    *spans, last = (rf'<span class="math">\({part}\)</span>' for part in parts)
    return "".join([*spans, f'<span class="stuck">{last}{match[2]}</span>' if match[2] else last])

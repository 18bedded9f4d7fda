"""The library's figures and widgets as outputs for the site and the PDF, which have no kernel.

This runs in the chapters' kernels, so it does not import Sphinx. The scripts in ``_static`` read
the class names and the JSON keys that are written here.
"""

import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display
from matplotlib.backends.backend_pdf import FigureCanvasPdf

from lecture_lib.adversaries import Table
from lecture_lib.show.canvas import Plot
from lecture_lib.widgets.explorer import Explorer
from lecture_lib.widgets.game import Game, simulate_baseline
from lecture_lib.widgets.practice import Practice, render_paragraphs
from lecture_lib.widgets.problems import ProblemKind, generate_problems, problem
from lecture_lib.widgets.proof_editor.proofs import Field
from lecture_lib.widgets.proof_editor.widget import ProofEditor
from site_outputs.svg import UNITS_PER_POINT, SvgRenderer

#: Laid out at this width, 10-point text is over 11 pixels high on a phone.
PHONE_WIDTH_INCHES = 4.4
#: How many games, and how many problems of a kind, a page holds before it repeats them.
GAME_COUNT, PROBLEM_COUNT = 40, 30


def register_formatters() -> None:
    """Make the running kernel display each type of ``RENDERERS`` by its function there."""
    formatters: Any = InteractiveShell.instance().display_formatter
    for output_type, render in RENDERERS.items():
        formatters.ipython_display_formatter.for_type(
            output_type, lambda output, render=render: display(render(output), raw=True)
        )


def render_svg(figure: Plot) -> str:
    """Return ``figure`` as inline SVG that follows the page's font and theme."""
    with _restore_geometry(figure):
        figure.set_size_inches(
            figure.get_size_inches() * PHONE_WIDTH_INCHES / figure.get_figwidth()
        )
        figure.dpi = 72 * UNITS_PER_POINT
        figure.draw(renderer := SvgRenderer(*figure.bbox.size))
    return f'<div class="plot">{renderer.render_html(figure.alt)}</div>'


def render_pdf(figure: Plot) -> str:
    """Return ``figure`` as a base64-encoded PDF, for the printed book."""
    with _restore_geometry(figure):
        FigureCanvasPdf(figure).print_pdf(file := BytesIO(), metadata={"CreationDate": None})
    return b64encode(file.getvalue()).decode()


def render_figure(figure: Plot) -> dict[str, str]:
    return {"text/html": render_svg(figure), "application/pdf": render_pdf(figure)}


def render_explorer(explorer: Explorer) -> dict[str, str]:
    """Return a range input over every frame, and the still for print."""
    start, positions = explorer.start, list(explorer.options)
    frames = "".join(
        f'<div data-position="{escape(position)}"{" hidden" * (position != start)}>'
        f"{render_svg(figure)}</div>"
        for position, figure in explorer.frames.items()
    )
    # With autocomplete, Back would restore the slider's value without an input event.
    html = (
        f'<div class="explorer"><div class="explorer-control"><label>{escape(explorer.label)} '
        f'<input type="range" autocomplete="off" max="{len(positions) - 1}" '
        f'value="{positions.index(start)}">'
        f"</label><output>{escape(start)}</output></div>{frames}</div>"
    )
    pdf = render_pdf(explorer.still)
    return {"text/html": html, "application/pdf": pdf, "text/plain": repr(explorer)}


def render_game(game: Game) -> dict[str, str]:
    """Return ``GAME_COUNT`` loss tables, each with the regrets of EXP3's runs on it."""
    tables = [_serialise_game(Table(table)) for table in islice(game.loss_tables, GAME_COUNT)]
    html = f'<div class="game" data-deals="{escape(json.dumps(tables))}">{escape(repr(game))}</div>'
    return {"text/plain": repr(game), "text/html": html}


def render_practice(practice: Practice) -> dict[str, str]:
    """Return each kind's problems with their feedback rules, and solved samples for print."""
    data = {
        "entry": problem.ENTRY_PATTERN,
        "thousands": problem.THOUSANDS_PATTERN,
        "minus": problem.MINUS_PATTERN,
        "unreadable": problem.UNREADABLE_MESSAGE,
        "wrong": problem.WRONG_MESSAGE,
        "decks": [list(map(_serialise_problem, select_problems(kind))) for kind in practice.kinds],
    }
    quoted = escape(json.dumps(data, ensure_ascii=False), quote=False).replace("'", "&#39;")
    html = f"<div class=\"practice\" data-practice='{quoted}'>{escape(repr(practice))}</div>"
    solutions = [
        " ".join([f"**Solution to problem {number}.**", *sample.solution])
        for number, sample in enumerate(practice.samples, 1)
    ]
    markdown = "\n\n".join([*practice.format_questions(), *solutions])
    return {"text/markdown": markdown, "text/plain": repr(practice), "text/html": html}


def render_proof_editor(editor: ProofEditor) -> dict[str, str]:
    """Return the default game's report below a form, which the page's script enables."""
    fields = "".join(
        f"<label>{escape(field.label)} {_render_input(key, field)}</label>"
        for key, field in editor.proof.fields.items()
    )
    return editor.render_fallback(
        f'<form autocomplete="off" aria-label="Break {editor.name}"><fieldset disabled>'
        f'<input type="hidden" name="proof" value="{editor.name}">{fields}</fieldset></form>'
    )


def select_problems(kind: ProblemKind) -> list[problem.Problem]:
    """Return the site's ``PROBLEM_COUNT`` distinct problems of ``kind``."""
    by_numbers: dict[tuple[str, ...], problem.Problem] = {}
    problems = generate_problems(kind, 0)
    while len(by_numbers) < PROBLEM_COUNT:
        candidate = next(problems)
        by_numbers[candidate.numbers] = candidate
    return list(by_numbers.values())


@contextmanager
def _restore_geometry(figure: Plot) -> Iterator[None]:
    size, dpi = figure.get_size_inches(), figure.dpi
    try:
        yield
    finally:
        figure.set_size_inches(*size)
        figure.dpi = dpi


def _serialise_game(losses: Table) -> dict[str, object]:
    baseline, totals = simulate_baseline(losses), losses.table.sum(axis=0)
    regrets, run_counts = np.unique(baseline.regret.round(9), return_counts=True)
    return {
        "names": losses.names,
        "losses": losses.table.T.tolist(),
        "totals": totals.tolist(),
        "best": totals.min(),
        "mean": f"{baseline.expected_regret:z.1f}",
        "regrets": regrets.tolist(),
        "runs": run_counts.tolist(),
    }


def _serialise_problem(item: problem.Problem) -> dict[str, object]:
    return {
        "title": item.title,
        "question": render_paragraphs(item.question),
        "precision": item.precision_prompt,
        "solution": render_paragraphs(item.solution),
        "verdicts": [(float(value), *rest) for value, *rest in item.feedback_rules],
    }


def _render_input(key: str, field: Field) -> str:
    if field.choices:
        options = "".join(f"<option>{choice}</option>" for choice in field.choices)
        return f'<select name="{key}">{options}</select>'
    if "\n" in field.default:
        return f'<textarea name="{key}" rows="5" spellcheck="false">{field.default}</textarea>'
    return f'<input name="{key}" value="{field.default}" spellcheck="false">'


#: For each type of output, the function that returns its MIME bundle.
RENDERERS: dict[type, Any] = {
    Plot: render_figure,
    Explorer: render_explorer,
    Game: render_game,
    Practice: render_practice,
    ProofEditor: render_proof_editor,
}

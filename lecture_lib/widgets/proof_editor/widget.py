"""The proof editor's widgets, and its fallback for a notebook without a kernel."""

from functools import cached_property
from html import escape
from importlib.resources import files
from typing import Any

import ipywidgets as widgets

from lecture_lib.widgets.display import display_with_fallback
from lecture_lib.widgets.proof_editor.proofs import Field, get_proof
from lecture_lib.widgets.proof_editor.report import format_summary, render_report

STYLE = f"<style>{(files(__package__) / 'report.css').read_text('utf-8')}</style>"
INLINE_SEPARATORS = str.maketrans({" ": ", ", "\n": "; "})


class ProofEditor:
    """What ``break_the_proof`` returns. ``trial`` is the proof evaluated on the default game."""

    def __init__(self, name: str) -> None:
        self.name, self.proof = name, get_proof(name)
        self.trial = self.proof.evaluate_entries(self.proof.defaults)
        self.controls = {key: _create_control(field) for key, field in self.proof.fields.items()}
        self.message = widgets.HTML()
        self.report = widgets.HTMLMath(STYLE + render_report(self.proof, self.trial))

    def update_report(self, _: object) -> None:
        entries = {key: control.value for key, control in self.controls.items()}
        try:
            html = render_report(self.proof, self.proof.evaluate_entries(entries))
        except ValueError as error:
            self.message.value = f"<b>{escape(str(error))}</b>"
        else:
            self.message.value, self.report.value = "", STYLE + html
        self.report.layout.visibility = "hidden" if self.message.value else "visible"

    @cached_property
    def widget(self) -> Any:
        fields = []
        for key, control in self.controls.items():
            control.observe(self.update_report, "value")
            label = widgets.Label(self.proof.fields[key].label)
            fields.append(widgets.VBox([label, control], layout={"margin": "0 1em 0 0"}))
        form = widgets.HBox(fields, layout={"flex_flow": "row wrap"})
        return widgets.VBox([form, self.message, self.report.add_class("workbench")])

    def render_fallback(self, form: str = "") -> dict[str, str]:
        """Return a MIME bundle of the default game's report, with the HTML ``form`` above it."""
        report = render_report(self.proof, self.trial)
        html = f'{STYLE}<div class="workbench">{form}<div class="report">{report}</div></div>'
        markdown = self._repr_markdown_()
        return {"text/markdown": markdown, "text/plain": repr(self), "text/html": html}

    def _repr_markdown_(self) -> str:
        game = "\n".join(
            f"- {field.label.partition(':')[0]}: {field.default.translate(INLINE_SEPARATORS)}"
            for field in self.proof.fields.values()
            if field.default
        )
        tasks = "\n".join(f"1. {challenge.task}" for challenge in self.proof.challenges)
        heading = "**Challenges,** for the online book or a running notebook:"
        return "\n\n".join([game, self.trial.ledger._repr_markdown_(), heading, tasks])

    def __repr__(self) -> str:
        return f"<{self.name}, to break. {format_summary(self.proof, self.trial)}>"

    def _ipython_display_(self) -> None:
        display_with_fallback(self.widget, self.render_fallback())


def break_the_proof(name: str) -> ProofEditor:
    """A small game to edit, with the exact ledger of a proof on it, and challenges to meet.

    ``name`` is ``"Proposition 4"``, ``"Theorem 9"``, ``"Proposition 8"``, ``"Theorem 6"`` or
    ``"Theorem 20.2"``. A game has up to 12 rounds, 6 arms and 4,096 sequences of draws, losses
    between -100 and 100, and η between 0.001 and 10.

    >>> ll.break_the_proof("Theorem 9").trial.ledger.holds
    True
    """
    return ProofEditor(name)


def _create_control(field: Field) -> Any:
    if field.choices:
        return widgets.Dropdown(options=field.choices, layout={"width": "9em"})
    if "\n" in field.default:
        return widgets.Textarea(field.default, rows=6)
    return widgets.Text(field.default, layout={"width": "11em"})

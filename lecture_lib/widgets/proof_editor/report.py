"""An evaluation as HTML: the challenges, a summary, and the ledger as a waterfall chart."""

import json
from html import escape
from urllib.parse import parse_qsl

from lecture_lib.ledgers.ledger import format_number
from lecture_lib.widgets.proof_editor.evaluation import Evaluation
from lecture_lib.widgets.proof_editor.proofs import Proof, get_proof


def handle_query(query: str) -> str:
    """The page's entry point: return JSON with a report or an error message for a URL query."""
    entries = dict(parse_qsl(query, keep_blank_values=True))
    try:
        proof = get_proof(entries.get("proof", ""))
        return json.dumps({"report": render_report(proof, proof.evaluate_entries(entries))})
    except ValueError as error:
        return json.dumps({"message": str(error)})


def render_report(proof: Proof, trial: Evaluation) -> str:
    tasks = [
        f'<li class="met"><b>Done.</b> {escape(c.task)} <i>{escape(c.explanation)}</i></li>'
        if c.is_met(trial)
        else f"<li>{escape(c.task)}</li>"
        for c in proof.challenges
    ]
    return (
        f'<div><p class="heading">Challenges</p><ol class="challenges">{"".join(tasks)}</ol></div>'
        f'<p class="verdict{" broken" * (not trial.ledger.holds)}">'
        f"{escape(format_summary(proof, trial))}</p>{_render_waterfall(proof, trial)}"
    )


def format_summary(proof: Proof, trial: Evaluation) -> str:
    ledger, (left, right) = trial.ledger, proof.side_names
    sign = trial.relation if trial.conclusion_holds else {"=": "≠", "≤": ">"}[trial.relation]
    return " ".join(
        [
            f"Broken: {'; '.join(ledger.broken)}." if ledger.broken else "Every link holds.",
            f"The conclusion {'holds' if trial.conclusion_holds else 'fails'}:",
            f"{left} = {format_number(ledger.regret)} {sign}",
            f"{format_number(ledger.bound)} = {right}.",
            f"Dropped: {'; '.join(trial.dropped)}." * bool(trial.dropped),
        ]
    ).strip()


def _render_waterfall(proof: Proof, trial: Evaluation) -> str:
    ledger, levels = trial.ledger, trial.ledger.levels
    low, high = min(0, *levels), max(0, *levels)

    def render_row(
        css_class: str, name: str, text: str, note: str, start: float, end: float
    ) -> str:
        left, right = sorted(100 * (value - low) / (high - low or 1) for value in (start, end))
        bar = f'<span style="margin-left:{left:z.1f}%;width:{right - left:z.1f}%"></span>'
        return (
            f'<div class="{css_class}" role="listitem"><div><b>{escape(name)}</b> {text}</div>'
            f'<div><span class="track">{bar}</span>{note}</div></div>'
        )

    first, last = proof.side_names
    rows = [render_row("end", first, "", format_number(ledger.regret), 0, ledger.regret)]
    for link, level in zip(ledger.links, levels, strict=False):
        formulas = (rf'<span class="math">\({escape(tex)}\)</span>' for tex in link.halves)
        note = f"{format_number(link.left)} {link.relation} {format_number(link.right)}"
        if not link.holds:
            note += f" <b>is false, by {abs(link.slack):.4g}</b>"
        elif link.relation == "≤":
            note += f", slack {format_number(link.slack)}"
        css_class = "link" if link.holds else "link broken"
        statement = "<wbr>".join(formulas)
        rows.append(render_row(css_class, link.label, statement, note, level, level + link.slack))
    rows.append(render_row("end", last, "", format_number(ledger.bound), 0, ledger.bound))
    return f'<div class="waterfall" role="list" aria-label="Ledger">{"".join(rows)}</div>'

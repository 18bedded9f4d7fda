"""The problems' small part of TeX as plain HTML, which needs no script and no special font."""

import re
from collections.abc import Iterator
from html import escape

from lecture_lib.widgets.problems.formatting import FORMULA_PATTERN, split_formula

TOKEN = re.compile(r"\\[A-Za-z]+|\\,|\{,\}|[^ ]")
SIGNS = {"=": " = ", "+": " + ", "-": " − ", ",": ",\u202f", "{,}": ",", r"\,": "\u202f"}
SIGNS |= {r"\le": " ≤ ", r"\ge": " ≥ ", r"\approx": " ≈ ", r"\times": "\u202f×\u202f"}
SIGNS |= {r"\langle": "⟨", r"\rangle": "⟩", r"\sum": "∑", r"\Delta": "Δ", r"\ln": "\u202fln\u202f"}
SIGNS |= {r"\min": "\u202fmin", r"\max": "\u202fmax", r"\ell": "ℓ"}
LETTERS = {r"\eta": "η", r"\gamma": "γ", r"\rho": "ρ"}
#: What takes arguments, with a place for each.
FORMS = {
    "_": "<sub>{}</sub>",
    "^": "<sup>{}</sup>",
    r"\mathbf": '<b class="upright">{}</b>',
    r"\mathrm": '<span class="upright">{}</span>',
    r"\hat": '<span class="hat">{}<span>^</span></span>',
    r"\bar": '<span class="bar">{}</span>',
    r"\sqrt": '√<span class="bar">{}</span>',
    r"\frac": '<span class="fraction"><span>{}</span><span>/</span><span>{}</span></span>',
}


def paragraph(text: str) -> str:
    r"""The HTML of a text that has TeX between dollar signs.

    >>> paragraph(r"If $x_t=-1$ & so on")
    'If <span class="math"><i>x</i><sub><i>t</i></sub> = −1</span> &amp; so on'
    """
    return FORMULA_PATTERN.sub(_formula, escape(text, quote=False))


def _formula(match: re.Match[str]) -> str:
    first, *others = (_group(iter(TOKEN.findall(piece))) for piece in split_formula(match[1]))
    html = '</span> <span class="math">'.join([first, *map(str.lstrip, others)])
    html = re.sub("(^|<sup>| ) − ", r"\1−", html)  # a sign with no term before it
    html = re.sub('(^| |[(\\[−]|"bar">)\u202f', r"\1", html)
    html = re.sub("<sub>.*?</sub>", lambda index: index[0].replace(" ", ""), html)
    return f'<span class="math">{html}{match[2]}</span>'


def _group(tokens: Iterator[str]) -> str:
    return "".join(_term(token, tokens) for token in iter(lambda: next(tokens, "}"), "}"))


def _term(token: str, tokens: Iterator[str]) -> str:
    if token == "{":
        return _group(tokens)
    if form := FORMS.get(token):
        return form.format(*(_term(next(tokens), tokens) for _ in range(form.count("{}"))))
    if token.isalpha() or token in LETTERS:
        return f"<i>{LETTERS.get(token, token)}</i>"
    return SIGNS[token] if len(token) > 1 else SIGNS.get(token, token)

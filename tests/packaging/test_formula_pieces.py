"""The line-break points that the site inserts into a formula."""

from importlib import import_module
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "parts",
    [
        ["a", r"\le b", "+c", "=d"],
        ["-a", "=-b", r"-\eta c"],
        ["(a+b)^{c-d}", r"+\Big[e=f\Big]", r"+\langle a-b,c\rangle"],
        [r"\left.a+b\right|", r"=\begin{cases}a+b&i=j\end{cases}"],
        ["a,", r"\qquad b", "=c"],
        ["a", r"+\dots\le b"],
        ["x^+y_-z", "=1,-1"],
        [r"{}\le a", "+b"],
    ],
)
def test_a_formula_splits_only_between_terms_and_outside_brackets(monkeypatch, parts):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "book" / "_ext")
    formulas = import_module("lecture_book.formulas")
    assert formulas.split("".join(parts), set().union(*formulas.SIGNS)) == parts

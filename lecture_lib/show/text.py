"""Tables and source listings, as Markdown for a notebook, the site and the PDF."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lecture_lib.results import Result
from lecture_lib.sampling import Sampled, mean


@dataclass(frozen=True, repr=False)
class Text:
    """One text in two formats: Markdown for a notebook, and plain for a terminal."""

    markdown: str
    plain: str

    def __repr__(self) -> str:
        return self.plain

    def _repr_markdown_(self) -> str:
        return self.markdown


def table(header: Sequence[object], rows: Iterable[Iterable[object]], digits: int = 1) -> Text:
    """A table. A ``Result`` or a ``mean`` shows as its value ± one standard error.

    Floats get ``digits`` decimals. Any other cell shows as plain text, never as markup.

    >>> ll.table(["arm", "mean loss"], [["left", 0.25], ["right", 0.75]], digits=2)
    arm    mean loss
    left        0.25
    right       0.75
    """
    cells = [[_format_cell(value, digits) for value in row] for row in [header, *rows]]
    for index, row in enumerate(cells[1:]):
        if len(row) != len(header):
            raise ValueError(f"rows[{index}] has {len(row)} cells, but header has {len(header)}.")
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    plain = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in cells]
    lines = ["| " + " | ".join(map(_escape_markdown, row)) + " |" for row in cells]
    lines.insert(1, "|:-|" + "-:|" * len(widths))
    return Text("\n".join(lines), "\n".join(map(str.rstrip, plain)))


def source(*definitions: Any) -> Text:
    """The source code of functions, methods or classes, as installed and without docstrings.

    >>> print(ll.source(ll.estimators.importance_weight).plain.splitlines()[-1])
        return loss / chance
    """
    code = "\n\n".join(_strip_docstrings(inspect.getsource(item)) for item in definitions)
    return Text(f"```python\n{code}\n```", code)


def _strip_docstrings(code: str) -> str:
    code = textwrap.dedent(code)
    excluded: set[int] = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            excluded.update(range(node.body[0].lineno, (node.body[0].end_lineno or 0) + 1))
    lines = enumerate(code.splitlines(), 1)
    return "\n".join(line for line_number, line in lines if line_number not in excluded)


def _format_cell(value: object, digits: int) -> str:
    if isinstance(value, Result):
        value = mean(value.regret)
    if isinstance(value, Sampled):
        error = f" ± {value.standard_error:.{digits}f}" if value.standard_error < np.inf else ""
        return _format_cell(value.value, digits) + error
    if isinstance(value, float | np.floating):
        return f"{value:z.{digits}f}"
    return " ".join(str(value).split())


def _escape_markdown(text: str) -> str:
    # Front ends detect maths before they process backslashes, so use character references.
    return re.sub(r"[\\`*_\[\]<>&|$~{}]", lambda match: f"&#{ord(match[0])};", text)

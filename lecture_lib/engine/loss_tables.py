"""Validating a table of losses: any array-like in, a read-only copy as floats out."""

from numbers import Number
from typing import Any

import numpy as np

from lecture_lib import checks
from lecture_lib.shapes import Array

RANGE_RULE = "losses must lie in [0, 1]. Rescale them; for rewards in [0, 1], pass 1 - rewards."


def read_table(losses: Any, bounded: bool = True) -> tuple[Array, list[str]]:
    """Return a read-only ``(rounds, arms)`` copy of the losses, and the arms' names.

    >>> ll.engine.loss_tables.read_table([[0, 1], [True, 0.5]])[1]
    ['arm 0', 'arm 1']
    """
    cells = _read_cells(losses)
    columns = list(getattr(losses, "columns", range(cells.shape[1])))

    def create_error(row: int, arm: int, rule: str) -> ValueError:
        value = cells[row, arm]
        shown = repr(str(value)) if isinstance(value, str) else value
        return ValueError(f"losses[{row}, {columns[arm]!r}] is {shown}, but {rule}")

    if cells.dtype.kind not in "biuf":
        for (row, arm), value in np.ndenumerate(cells):
            if isinstance(value, complex | np.timedelta64) or not isinstance(
                value, Number | np.bool_
            ):
                rule = "a loss must be a number. Fill in a missing value; drop a date or text"
                raise create_error(row, arm, f"{rule} column, convert it, or make it the index.")
    table = checks.copy_without_repeats(cells)
    low, high = table.min(), table.max()
    if not np.isfinite([low, high]).all():
        row, arm = np.argwhere(~np.isfinite(table))[0]
        raise create_error(row, arm, "every loss must be finite. Drop that row or fill it in.")
    if bounded and (low < 0 or high > 1):
        row, arm = np.argwhere((table < 0) | (table > 1))[0]
        raise create_error(row, arm, RANGE_RULE)
    names = [f"arm {name}" if isinstance(name, int) else str(name) for name in columns]
    return np.broadcast_to(table, cells.shape), names


def _read_cells(losses: Any) -> np.ndarray[Any, Any]:
    """Return the table's cells, whatever their type, having validated its shape."""
    if isinstance(losses, np.ma.MaskedArray):
        losses = np.ma.filled(losses.astype(float), np.nan)
    try:
        cells = np.asarray(losses)
    except ValueError:
        first_size = np.size(losses[0])
        row = next((t for t, cells in enumerate(losses) if np.size(cells) != first_size), 0)
        raise ValueError(
            f"losses is ragged: row {row} has {np.size(losses[row])} entries and row 0 has "
            f"{first_size}. Give every round one loss for each arm."
        ) from None
    if cells.ndim == 0:
        raise TypeError(
            f"losses is a {type(losses).__name__}, but it must be a (rounds, arms) table or an "
            "adversary object. Load a file or a dict into a pandas DataFrame and pass that."
        )
    if cells.size == 0:
        raise ValueError("losses is empty. It needs at least one round and two arms.")
    if cells.ndim != 2:
        raise ValueError(
            f"losses has shape {cells.shape}, but it must be two-dimensional: a row for each "
            "round and a column for each arm. To repeat one row, use adversaries.constant."
        )
    if cells.shape[1] < 2:
        raise ValueError(
            "losses has one column, but a game needs at least two arms. Give each arm a column; "
            "if the table came from a file, check its separator."
        )
    # NumPy turns a list that holds one string into all strings, which would hide the invalid cell.
    return np.asarray(losses, dtype=object) if cells.dtype.kind in "US" else cells

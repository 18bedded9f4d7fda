"""A progress bar that appears once work has taken a second, and is erased at the end."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

DELAY_SECONDS = 1.0  # seconds


@contextmanager
def track_progress(total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each number of rounds completed, out of ``total``."""
    start_time, completed, bar = time.monotonic(), 0, None

    def advance(rounds: int) -> None:
        nonlocal completed, bar
        completed += rounds
        if bar is not None:
            bar.update(rounds)
        elif time.monotonic() - start_time >= DELAY_SECONDS:
            bar = _open_bar(cleanup, total, completed)

    with ExitStack() as cleanup:
        yield advance


def _open_bar(cleanup: ExitStack, total: int, completed: int) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # a browser cannot start tqdm's monitoring thread

    options: dict[str, Any] = {"disable": None}  # silent unless it writes to a terminal
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        options = {
            "file": cleanup.enter_context(_open_notebook_line()),
            "ncols": 80,
            "ascii": False,
        }
    return cleanup.enter_context(
        Bar(total=total, initial=completed, unit=" rounds", unit_scale=True, leave=False, **options)
    )


@contextmanager
def _open_notebook_line() -> Iterator[object]:
    """A file-like line in a notebook. tqdm's own widget would stay in the saved outputs."""
    from IPython.display import DisplayHandle

    handle = DisplayHandle()
    handle.display({}, raw=True)

    class LineWriter:
        def write(self, text: str) -> None:
            handle.update({"text/plain": text.strip()}, raw=True)

    try:
        yield LineWriter()
    finally:
        handle.update({}, raw=True)

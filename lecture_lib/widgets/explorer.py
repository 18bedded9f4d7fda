"""A figure with a slider."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import ipywidgets as widgets
import numpy as np

from lecture_lib.show.canvas import FastLayoutEngine, Plot, format_label
from lecture_lib.show.environment import STATIC_VARIABLE
from lecture_lib.show.styles import GREY
from lecture_lib.widgets.display import display_with_fallback


class Explorer:
    """What ``explore`` returns. ``options`` maps each slider position's text to its value."""

    def __init__(
        self,
        draw: Callable[[Any], Plot],
        label: str,
        options: dict[str, Any],
        start: str,
        still: str,
    ) -> None:
        self.draw, self.label, self.options, self.start = draw, label, options, start
        # Draw now: in some kernels an exception during display does not fail the cell.
        self.still, self.caption = self.draw_frame(still), f"{label} = {still}"
        has_margin = isinstance(self.still.get_layout_engine(), FastLayoutEngine)
        if has_margin and not self.still.get_suptitle():
            text = format_label(f"slider: {self.caption}")
            self.still.suptitle(text, x=0.99, y=0.99, ha="right", size=10, color=GREY)
        if os.getenv(STATIC_VARIABLE):
            self.frames = {position: self.draw_frame(position) for position in options}

    def draw_frame(self, position: str) -> Plot:
        figure = self.draw(self.options[position])
        if not isinstance(figure, Plot):
            raise TypeError(
                f"draw returned a {type(figure).__name__}. It must return a figure from "
                "lecture_lib.figures; figures.canvas gives a blank one."
            )
        return figure

    @cached_property
    def widget(self) -> Any:
        slider = widgets.SelectionSlider(
            options=list(self.options),
            value=self.start,
            description=self.label,
            style={"description_width": "initial"},
            layout={"width": "min(100%, 36em)"},
        )
        image, errors = widgets.HTML(self.draw_frame(self.start).render_html()), widgets.Output()

        def update_image(_: object) -> None:
            with errors:  # a callback's exception would otherwise go only to the log
                image.value = self.draw_frame(slider.value).render_html()

        slider.observe(update_image, "value")
        return widgets.VBox([slider, image, errors])

    def __repr__(self) -> str:
        return f"<Explorer at {self.caption}: {self.still.alt}>"

    def _ipython_display_(self) -> None:
        data, metadata = self.still._repr_mimebundle_()
        display_with_fallback(self.widget, data | {"text/plain": repr(self)}, metadata)


def explore(
    draw: Callable[[Any], Plot],
    label: str,
    values: Iterable[Any] | Mapping[str, Any],
    start: Any = None,
    still: Any = None,
) -> Explorer:
    """A slider called ``label`` that shows ``draw(value)`` for each of ``values``.

    ``values`` may map the text next to the slider to the value. ``start`` is the first one shown.
    Where no slider works, as in print, ``still`` is shown, or else ``start``.

    >>> ll.explore(lambda eta: ll.figures.canvas(f"Blank at {eta}.")[0], "η", [0.1, 0.2], start=0.2)
    <Explorer at η = 0.2: Blank at 0.2.>
    """
    pairs = list(values.items()) if isinstance(values, Mapping) else [(v, v) for v in values]
    options = {_format_position(key): value for key, value in pairs}
    if len(options) < max(2, len(pairs)):
        found = [_format_position(key) for key, _ in pairs]
        raise ValueError(f"values is {found}, but it needs two or more, distinct to four digits.")
    start = next(iter(options)) if start is None else _format_position(start)
    still = start if still is None else _format_position(still)
    for name, position in [("start", start), ("still", still)]:
        if position not in options:
            raise ValueError(f"{name} is {position}, but it must be one of {', '.join(options)}.")
    return Explorer(draw, label, options, start, still)


def _format_position(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float | np.floating) else str(value)

"""The book's colours, and the markers that distinguish many curves in greyscale."""

from collections.abc import Hashable, Iterable
from colorsys import hls_to_rgb, rgb_to_hls
from functools import cache
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D

#: A learner keeps its colour throughout the book. These are from the colour-blind-safe palettes
#: of Okabe and Ito, and of Paul Tol, with the palest darkened to a contrast of 3 on white.
COLOURS = {
    "unmixed": "#009E73",
    "mixed": "#0072B2",
    "black box": "#D55E00",
    "black_box": "#D55E00",
    "Exp3-IX": "#CC79A7",
    "Exp3.P": "#C48700",
    "Tsallis-INF": "#229BE0",
    "full feedback": "#000000",
    "uniform": "#888888",
    "greedy": "#999933",
    "UCB": "#882255",
    "doubling": "#AA4499",
    "falling step": "#332288",
    "Exp4": "#CC3311",
    "Exp3.S": "#6644BB",
}
#: Paul Tol's muted palette, for arms and for everything else that has no colour of its own.
OTHERS = ["#332288", "#CC6677", "#999933", "#3F9E8E", "#882255", "#4499CC", "#AA4499", "#117733"]
#: For notes, ticks and guides.
GREY = "#555555"
MIN_TEXT_CONTRAST = 5.2
#: Axes with more labelled curves than this get markers. Dashes are reserved for bounds.
MAX_UNMARKED_CURVES = 5
#: Each of matplotlib's fill styles and markers, and the character that shows it in a label.
MARKER_GLYPHS = dict(zip(product(["full", "none"], "os^Dv"), "●■▲◆▼○□△◇▽", strict=True))


def assign_colours(names: Iterable[Hashable]) -> dict[Hashable, str]:
    """Map each name to its entry in ``COLOURS``, or else to the next unused one in ``OTHERS``."""
    reserved = {name: COLOURS.get(str(name)) for name in names}
    unused = cycle(colour for colour in OTHERS if colour not in reserved.values())
    return {name: colour or next(unused) for name, colour in reserved.items()}


def get_curves_to_mark(axes: Axes) -> list[Line2D]:
    """Return the labelled solid lines, if there are more than ``MAX_UNMARKED_CURVES``."""
    handles, _ = axes.get_legend_handles_labels()
    curves = [line for line in axes.lines if line in handles and line.get_linestyle() == "-"]
    return curves if len(curves) > MAX_UNMARKED_CURVES else []


def assign_markers(axes: Axes) -> None:
    """Give each of many curves its own marker, unless the user has chosen different ones."""
    curves = get_curves_to_mark(axes)
    markers = {line.get_marker() for line in curves}
    if len(markers) > 1 and markers != {"None", "o"}:  # scaling's dots are a default too
        return
    legends = filter(None, [axes.get_legend(), *axes.figure.legends])
    handles = [h for legend in legends for h in legend.legend_handles if isinstance(h, Line2D)]
    for index, (line, (fill_style, marker)) in enumerate(zip(curves, cycle(MARKER_GLYPHS))):
        if line.get_marker() == "None":  # stagger the markers of curves that coincide
            stride = max(1, np.size(line.get_xdata()) // 6)
            line.set_markevery(slice(stride * index // len(curves), None, stride))
        # An existing legend holds copies of the lines.
        for artist in [line, *(h for h in handles if h.get_label() == line.get_label())]:
            artist.set(marker=marker, fillstyle=fill_style, markersize=5.5)


@cache
def adjust_contrast(colour: str, background: str = "#FFFFFF") -> str:
    """Return the nearest shade of ``colour`` that has ``MIN_TEXT_CONTRAST`` on ``background``.

    >>> adjust_contrast("#332288"), adjust_contrast("#009E73")
    ('#332288', '#007a59')
    """
    hue, lightness, saturation = rgb_to_hls(*to_rgb(colour))
    reference = _compute_luminance(background)
    while 1 / MIN_TEXT_CONTRAST < _compute_luminance(colour) / reference < MIN_TEXT_CONTRAST:
        lightness += 0.005 if reference < 0.25 else -0.005
        colour = to_hex(hls_to_rgb(hue, lightness, saturation))
    return colour


def _compute_luminance(colour: str) -> float:
    """Return WCAG's relative luminance plus 0.05, so that the ratio of two is their contrast."""
    r, g, b = (c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in to_rgb(colour))
    return float(0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05)

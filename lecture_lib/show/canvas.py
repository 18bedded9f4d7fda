"""A blank figure in the book's style, and its representation in a notebook."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from PIL import Image

from lecture_lib.show.labels import DirectLabels
from lecture_lib.show.styles import GREY, OTHERS, assign_markers

WIDTH_INCHES = 6.2
DPI = 144
SCREEN_DPI = 100
DEFAULT_FORMATTERS = ticker.ScalarFormatter, ticker.LogFormatterSciNotation
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
#: The artist labels of the two text lines above the axes.
NOTE_LABEL, HEADING_LABEL = "_note", "_heading"


class FastLayoutEngine(ConstrainedLayoutEngine):
    """Lays out a plain grid in one pass instead of two, which shortens a slider's redraw."""

    adjust_compatible = True

    def execute(self, fig: Figure) -> Any:
        if fig.legends or not all(axes.get_subplotspec() for axes in fig.axes):
            return super().execute(fig)
        return TightLayoutEngine(pad=0.3, h_pad=1, w_pad=1).execute(fig)


class Plot(Figure):
    """A matplotlib figure with alt text, which a notebook displays without pyplot."""

    alt: str = ""

    def draw(self, renderer: Any) -> None:
        for axes in self.axes:
            _simplify_ticks(axes)
            assign_markers(axes)
            if isinstance(self.get_layout_engine(), FastLayoutEngine):  # it can widen the margin
                _move_ylabel_above(axes)
        super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save as matplotlib does, but with TrueType fonts, since publishers reject Type 3."""
        # PdfPages embeds its fonts on closing, and garbles the text if the type has changed since.
        with rc_context({} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42}):
            super().savefig(fname, **options)

    def render_html(self) -> str:
        """Return an ``img`` element, since an untrusted notebook would strip an ``svg``."""
        dpi = self.dpi
        FigureCanvasSVG(self).print_svg(file := BytesIO())  # savefig would draw twice
        self.dpi = dpi  # print_svg leaves it at 72
        return (
            f'<img src="data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}" '
            f'width="{self.screen_width}" alt="{escape(self.alt)}" style="max-width:100%">'
        )

    def render_png(self) -> str:
        """Return a base64-encoded PNG, for viewers that do not render HTML."""
        agg, file = FigureCanvasAgg(self), BytesIO()
        agg.draw()
        image = Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB")
        # Sixteen levels a channel look the same in line art, and halve the file size.
        image.point(lambda level: round(level / 17) * 17).save(file, "png")
        return b64encode(file.getvalue()).decode()

    @property
    def screen_width(self) -> int:
        return round(self.get_figwidth() * SCREEN_DPI)

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"text/html": self.render_html(), "image/png": self.render_png()}
        metadata = {"image/png": {"alt": self.alt, "width": self.screen_width}}
        return data | {"text/plain": repr(self)}, metadata


def canvas(
    alt: str, rows: int = 1, columns: int = 1, height: float = 4.2, **options: Any
) -> tuple[Plot, Any]:
    """A blank figure in the book's style, and its axes. ``options`` go to ``Figure.subplots``.

    ``alt`` describes the figure for a reader who cannot see it. An artist's ``label`` is drawn
    next to it, in its colour, unless you call ``legend``. Six or more labelled solid curves on
    the same axes also get a marker each, so that they can be distinguished in greyscale.

    >>> figure, axes = ll.figures.canvas("Nothing yet.")
    >>> figure
    <Figure: Nothing yet.>
    """
    size = WIDTH_INCHES, height
    figure = Plot(figsize=size, dpi=DPI, facecolor="white", layout=FastLayoutEngine())
    figure.alt = alt
    grid = figure.subplots(rows, columns, **options)
    for axes in figure.axes:
        axes.set_prop_cycle(color=OTHERS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("#888888")
        axes.set(axisbelow=True, xmargin=0.025)
        axes.tick_params(length=0, labelcolor=GREY)
        axes.tick_params("x", pad=7)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.grid(color="#EAEAEA")
        axes.set_title("", y=1)  # a fixed y skips matplotlib's slow title placement
        DirectLabels(axes)
    return figure, grid


def note(axes: Axes, text: str) -> None:
    """Write a line of grey text above the axes, such as the number of runs."""
    _get_text_above(axes, NOTE_LABEL).set(text=text, color=GREY)


def format_label(name: object) -> str:
    """Escape ``name`` for matplotlib, where "$" starts mathtext and a leading "_" hides a label."""
    text = str(name).replace("black_box", "black box").replace("$", r"\$")
    return "\N{ZERO WIDTH SPACE}" * text.startswith("_") + text


def _get_text_above(axes: Axes, label: str) -> Any:
    """Return the annotation that has ``label``, creating it on first use."""
    matches = (text for text in axes.texts if text.get_label() == label)
    return next(matches, None) or axes.annotate(
        "", (0, 1), (0, 7), "axes fraction", "offset points", label=label
    )


def _move_ylabel_above(axes: Axes) -> None:
    """In a one-column grid, write the y label horizontally, above any note and title."""
    grid, is_left = axes.get_gridspec(), str(axes.yaxis.get_label_position()) == "left"
    if axes.get_ylabel() and is_left and grid and grid.ncols == 1:
        axes.yaxis.label.set_visible(False)
        _get_text_above(axes, HEADING_LABEL).set_text(axes.get_ylabel())
    offset = 22.0 if axes.get_title() or axes.get_title("left") or axes.get_title("right") else 7.0
    for label in (NOTE_LABEL, HEADING_LABEL):
        for text in (text for text in axes.texts if text.get_label() == label):
            text.set_y(offset)
            offset += 12.5


def _simplify_ticks(axes: Axes) -> None:
    """Replace default locators and formatters with few ticks in the book's number format."""
    for axis in (axes.xaxis, axes.yaxis):
        is_log, limits = axis.get_scale() == "log", axis.get_view_interval()
        if type(axis.get_major_formatter()) in DEFAULT_FORMATTERS:
            needs_exponents = is_log and not 1e-5 < min(limits) < max(limits) < 1e7
            axis.set_major_formatter(_format_scientific if needs_exponents else _format_decimal)
        if is_log and axis.isDefault_minloc:
            axis.set_minor_locator(ticker.NullLocator())
        if is_log and axis.isDefault_majloc:
            decades = np.ptp(np.log10(limits))
            subs = (1,) if decades > 2.3 else (1, 3) if decades > 1.5 else (1, 2, 5)
            axis.set_major_locator(ticker.LogLocator(subs=subs, numticks=7))


def _format_decimal(value: float, _: object) -> str:
    return f"{value:z,.10g}".replace("-", "−")


def _format_scientific(value: float, _: object) -> str:
    mantissa, exponent = map(float, f"{value:e}".split("e"))
    power = "10" + f"{exponent:.0f}".translate(SUPERSCRIPTS)
    return f"{mantissa:g} × " * (mantissa != 1) + power if exponent else f"{mantissa:g}"

"""A figure as SVG for the site's pages, whose style sheet supplies the font and three variables.

Black is the page's ``currentColor`` and white is its ``--paper``. Type, markers and strokes are
multiplied by ``--k``, each about its own anchor, so that on a wide screen they grow less than the
drawing. ``--answer`` is the visibility of the artists that ``withhold`` marked.
"""

import re
from base64 import b64encode
from functools import cache, lru_cache
from html import escape
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from lecture_lib.show.figures import WITHHELD_GID
from lecture_lib.show.styles import COLOURS, adjust_contrast

#: Coordinates are integers in these units.
UNITS_PER_POINT = 10
HORIZONTAL_ANCHORS = {"left": (0, "start"), "center": (0.5, "middle"), "right": (1, "end")}
#: The height of a text's anchor above its baseline, in ems.
BASELINE_OFFSETS = {"top": 0.75, "center": 0.33, "center_baseline": 0.33}
#: Lightened only to the minimum contrast, these learners' colours would resemble others'.
DARK_THEME_COLOURS = {"Tsallis-INF": "#8AD4FF", "Exp3-IX": "#F5BCDA", "UCB": "#EE6680"}

_measure_text = lru_cache(4096)(text_to_path.get_text_width_height_descent)


class SvgRenderer(RendererBase):
    """Collects SVG elements. It does not support hatching, and clips to rectangles only."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.width, self.height = width, height
        self.flip = Affine2D().scale(1, -1).translate(0, height)
        self.elements: list[str] = []
        self.groups: list[tuple[str, str | None]] = []

    def render_html(self, alt: str) -> str:
        body = "\n".join(self.elements)
        return (
            f'<svg viewBox="0 0 {self.width:.0f} {self.height:.0f}" role="img" '
            f'aria-label="{escape(alt)}">{body}</svg>'
        )

    def open_group(self, s: str, gid: Any = None) -> None:
        self.groups.append((s, gid))

    def close_group(self, s: str) -> None:
        self.groups.pop()

    def points_to_pixels(self, points: Any) -> Any:
        return points * UNITS_PER_POINT

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return [UNITS_PER_POINT * length for length in _measure_text(s, prop.copy(), ismath)]

    def draw_path(self, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
        box, is_filled = self._get_clip_box(gc), _is_visible(rgbFace)
        path = Path(path.vertices, path.codes)
        path.simplify_threshold = 1
        clip = None if is_filled else tuple(box.extents)
        path = path.cleaned(transform + self.flip, True, clip, simplify=path.should_simplify)
        if is_filled:
            parts = (Path(polygon).clip_to_bbox(box) for polygon in path.to_polygons())
            path = Path.make_compound_path(*parts)
        self._add_path(path, _format_style(gc, rgbFace, "var(--k)"))

    def draw_markers(self, gc: Any, *arguments: Any) -> None:
        if self.groups[-1][0] != "line2d":  # matplotlib also draws a one-path collection this way
            super().draw_markers(gc, *arguments)
            return
        marker, marker_transform, path, transform, face = arguments
        box, shape = (
            self._get_clip_box(gc).padded(1),
            marker.cleaned(marker_transform + Affine2D().scale(1, -1)),
        )
        centres = (transform + self.flip).transform(path.vertices)
        centres = centres[((box.min <= centres) & (centres <= box.max)).all(axis=1)]
        if marker is Path.unit_circle() and _is_visible(face) and face[:3] == gc.get_rgb()[:3]:
            # A zero-length line with round caps draws a dot in a tenth of the bytes.
            gc.set_linewidth(gc.get_linewidth() + np.ptp(shape.vertices[:, 0]) / UNITS_PER_POINT)
            gc.set_capstyle("round")
            dots = Path(centres.repeat(2, axis=0), [Path.MOVETO, Path.LINETO] * len(centres))
            self._add_path(dots, _format_style(gc, None, "var(--k)"))
            return
        for x, y in centres:
            self._add_path(shape, _format_style(gc, face, "1") + _format_anchor(x, y))

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if ismath:  # the page's font cannot typeset it, so it is drawn as outlines
            super().draw_text(gc, x, y, s, prop, angle, ismath)
            return
        size = UNITS_PER_POINT * prop.get_size_in_points()
        fraction, anchor = HORIZONTAL_ANCHORS[mtext.get_horizontalalignment() if mtext else "left"]
        rise = size * BASELINE_OFFSETS.get(mtext.get_verticalalignment(), 0) if mtext else 0
        advance = fraction * self.get_text_width_height_descent(s, prop, False)[0]
        dx, dy = Affine2D().rotate_deg(angle).transform((advance, rise))
        style = f"fill:{_format_colour(gc.get_rgb())};{_format_anchor(x + dx, y - dy)}"
        style += f" rotate({-angle:g}deg)" * bool(angle)
        attributes = f'y="{rise:.0f}" font-size="{size:.0f}" text-anchor="{anchor}"'
        self._add_element("text", attributes, style, escape(s))

    def get_image_magnification(self) -> float:
        return 2 / UNITS_PER_POINT

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        Image.fromarray(im[::-1]).save(file := BytesIO(), "png")
        height, width = np.divide(im.shape[:2], self.get_image_magnification())
        box = f'x="{x:.0f}" y="{self.height - y - height:.0f}" width="{width}" height="{height}"'
        url = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
        self._add_element("image", f'{box} href="{url}"', "")

    def _get_clip_box(self, gc: Any) -> Bbox:
        box = gc.get_clip_rectangle() or Bbox.from_bounds(0, 0, self.width, self.height)
        return Bbox.from_extents(box.x0, self.height - box.y1, box.x1, self.height - box.y0)

    def _add_path(self, path: Any, style: str) -> None:
        commands, x0, y0 = [], 0, 0
        codes = [] if path.codes is None else path.codes.tolist()
        for (x, y), code in zip(np.rint(path.vertices).astype(int).tolist(), codes, strict=True):
            by_code = {Path.MOVETO: f"M{x} {y}l", Path.LINETO: f"{x - x0} {y - y0} "}
            commands.append("z" if code == Path.CLOSEPOLY else by_code.get(code, ""))
            x0, y0 = x, y
        # A move that no line follows would be an error.
        if outline := re.sub(r"M[-\d ]+l(?![-\d])z?", "", "".join(commands)).replace(" -", "-"):
            self._add_element("path", f'd="{outline}"', style)

    def _add_element(self, tag: str, attributes: str, style: str, text: str = "") -> None:
        if any(gid == WITHHELD_GID for _, gid in self.groups):
            style += ";visibility:var(--answer)"
        self.elements.append(f'<{tag} {attributes} style="{style}">{text}</{tag}>')


def _is_visible(face: Any) -> bool:
    return face is not None and tuple(face[3:]) != (0,)


def _format_anchor(x: float, y: float) -> str:
    return f"transform:translate({x:.0f}px,{y:.0f}px) scale(var(--k))"


def _format_style(gc: Any, face: Any, k: str) -> str:
    def format_length(points: float) -> str:
        return f"calc({UNITS_PER_POINT * points:.0f}px*{k})"

    style = "shape-rendering:crispEdges;" * (not gc.get_antialiased())
    if _is_visible(face):
        rgba = (*face[:3], gc.get_alpha()) if gc.get_forced_alpha() else face
        style += f"fill:{_format_colour(rgba)};"
    if gc.get_linewidth():
        style += f"stroke:{_format_colour(gc.get_rgb())};"
        style += f"stroke-width:{format_length(gc.get_linewidth())};"
        style += "stroke-linecap:round;" * (gc.get_capstyle() == "round")
        if (dashes := gc.get_dashes()[1]) is not None:
            style += f"stroke-dasharray:{','.join(map(format_length, dashes))};"
    return style


def _format_colour(rgba: Any) -> str:
    red, green, blue, opacity = (*rgba, 1)[:4]
    if red == green == blue:  # the page's text is about as light as #222222
        css = f"color-mix(in srgb,currentColor {min(1, (1 - red) / 0.87):.0%},var(--paper))"
    else:
        colour = to_hex((red, green, blue))
        css = f"light-dark({colour},{get_dark_theme_colour(colour)})"
    return css if opacity == 1 else f"color-mix(in srgb,{css} {opacity:.0%},#0000)"


@cache
def get_dark_theme_colour(colour: str) -> str:
    """Return the replacement for a curve's or a label's ``colour`` in the site's dark theme."""
    for name, replacement in DARK_THEME_COLOURS.items():
        if colour.lower() in (COLOURS[name].lower(), adjust_contrast(COLOURS[name]).lower()):
            return replacement
    return adjust_contrast(colour, "#14181E")

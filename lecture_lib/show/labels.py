"""Direct labelling: each artist's label is drawn next to it, in its colour, with no legend box."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import flatten
from matplotlib.collections import Collection
from matplotlib.colors import to_hex
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from lecture_lib.shapes import Array
from lecture_lib.show.styles import MARKER_GLYPHS, adjust_contrast, get_curves_to_mark

#: Labels of at most this many characters go in a margin at the curves' right ends.
MAX_END_LABEL_LENGTH = 15
#: The height of a line of text, and the space between a label and its curve, in ems.
LINE_HEIGHT, PADDING = 1.2, 0.4
#: The directions from a point of a curve to its label, in order of preference.
DIRECTIONS = np.array([(0, 1), (-1, 1), (1, 1), (1, 0), (-1, 0), (0, -1), (1, -1), (-1, -1)])


class DirectLabels(Legend):
    """Labels the artists of ``axes`` at draw time. It is the legend until ``axes.legend()``."""

    axes: Axes

    def __init__(self, axes: Axes) -> None:
        super().__init__(axes, [], [])
        axes.legend_ = self
        self._remove_method = lambda _: setattr(axes, "legend_", None)

    def get_lines(self) -> list[Line2D]:
        return [artist for artist in self._create_labels() if isinstance(artist, Line2D)]

    def get_tightbbox(self, renderer: Any = None) -> Bbox:
        box, labels = self.axes.bbox, self._select_end_labels(self._create_labels())
        widths = [text.get_window_extent(renderer).width for text in labels.values()]
        margin = max(widths) + PADDING * self._em_pixels if widths else 0
        return Bbox.from_extents(box.x0, box.y0, box.x1 + margin, box.y1)

    def draw(self, renderer: Any) -> None:
        if not self.get_visible() or not (labels := self._create_labels()):
            return
        em, box = self._em_pixels, self.axes.bbox
        artists = [*self.axes.lines, *self.axes.patches, *self.axes.collections]
        points = {artist: _sample_outline(artist, box, em / 4) for artist in artists}
        labels = {artist: text for artist, text in labels.items() if len(points.get(artist, []))}
        end_labels = self._select_end_labels(labels).items()
        ends = {text: points[line][points[line][:, 0].argmax()] for line, text in end_labels}
        right = max((x for x, _ in ends.values()), default=0)
        column = {text: y for text, (x, y) in ends.items() if x > right - 1.5 * em}
        xs = np.vstack(list(points.values()))[:, 0]
        right = xs[xs < right + 1.5 * em].max(initial=right)  # clear the unlabelled lines too
        placed = _stack_labels(column, right + PADDING * em, box, LINE_HEIGHT * em)
        for artist, text in labels.items():
            if text not in column:
                others = [np.empty((0, 2)), *(points[a] for a in artists if a is not artist)]
                occupied = [t.get_window_extent(renderer) for t in (*placed, *self.axes.texts)]
                size = np.array([text.get_window_extent(renderer).width, LINE_HEIGHT * em])
                _place_label(text, size, points[artist], np.vstack(others), occupied, box)
                placed.append(text)
        for text in placed:
            text.draw(renderer)

    @property
    def _em_pixels(self) -> float:
        return float(10 * self.axes.figure.dpi / 72)

    def _create_labels(self) -> dict[Any, Text]:
        labels, marked_curves = {}, get_curves_to_mark(self.axes)
        for handle, label in zip(*self.axes.get_legend_handles_labels(), strict=True):
            # The handles of bars and error bars are tuples.
            artist: Any = next(filter(None, flatten([handle])), None)
            if not artist or self.axes.figure.legends:
                continue
            if artist in marked_curves:
                glyph = MARKER_GLYPHS.get((artist.get_fillstyle(), artist.get_marker()))
                label = f"{glyph} {label}" if glyph else label
            text = Text(text=label, size=10, color=adjust_contrast(_get_colour(artist)))
            text.set(figure=self.figure, transform=IdentityTransform(), va="center")
            text.set_gid(artist.get_gid())
            if not isinstance(artist, Line2D) and getattr(artist, "fill", True):
                text.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1})  # masks the fill
            labels[artist] = text
        return labels

    def _select_end_labels(self, labels: dict[Any, Text]) -> dict[Any, Text]:
        """Return the short labels of curves y(x), if they are the majority in a one-column grid."""
        curves = [line for line in labels if _is_function_graph(line, self.axes)]
        short = {c: labels[c] for c in curves if len(c.get_label()) <= MAX_END_LABEL_LENGTH}
        grid = self.axes.get_gridspec()
        return short if 2 * len(short) > len(curves) and grid and grid.ncols == 1 else {}


def _is_function_graph(line: Any, axes: Axes) -> bool:
    """Return whether ``line`` is a curve with monotonic x whose right end is visible."""
    if not isinstance(line, Line2D) or line.get_linestyle() == "None":
        return False
    x, y = line.get_transform().transform(line.get_xydata()).T
    steps = np.diff(x)
    is_monotonic = len(steps) and ((steps > 0).all() or (steps < 0).all())
    return bool(is_monotonic and axes.bbox.padded(1).containsy(y[x.argmax()]))


def _get_colour(artist: Any) -> str:
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color())
    candidates = np.vstack([artist.get_facecolor(), artist.get_edgecolor(), (0, 0, 0, 1)])
    return to_hex(tuple(candidates[candidates[:, 3] > 0][0]))


def _sample_outline(artist: Any, box: Bbox, step: float) -> Array:
    """Return points about ``step`` pixels apart on the part of ``artist`` inside ``box``."""
    transform, groups = artist.get_transform(), [np.empty((0, 2))]
    if isinstance(artist, Line2D) and (
        artist.get_linestyle() == "None" or artist.get_marker() != "None"
    ):
        centres = transform.transform(artist.get_xydata())
        if isinstance(marked := artist.get_markevery(), slice):
            centres = centres[marked]
        radius = artist.get_markersize() * step / 5  # a step is 2.5 points
        groups += [centres + radius * direction for direction in DIRECTIONS]
    if isinstance(artist, Collection) and len(artist.get_transforms()):  # a scatter plot
        groups.append(artist.get_offset_transform().transform(artist.get_offsets()))
    elif not isinstance(artist, Line2D) or artist.get_linestyle() != "None":
        for path in artist.get_paths() if isinstance(artist, Collection) else [artist.get_path()]:
            path = transform.transform_path(path).cleaned(remove_nans=True, clip=tuple(box.extents))
            vertices, is_segment = path.vertices[:-1], path.codes[1:-1] == path.LINETO
            segments = np.diff(vertices, axis=0)[is_segment]
            counts = np.ceil(np.hypot(*segments.T) / step).astype(int)
            index = np.arange(len(counts)).repeat(counts)
            fractions = (counts.cumsum()[index] - np.arange(len(index))) / counts[index]
            groups.append(vertices[:-1][is_segment][index] + fractions[:, None] * segments[index])
    points = np.ma.filled(np.ma.vstack(groups), np.nan)
    box = box.padded(1)
    return points[((box.min <= points) & (points <= box.max)).all(axis=1)]


def _stack_labels(heights: dict[Text, float], x: float, box: Bbox, spacing: float) -> list[Text]:
    """Place and return the topmost labels that fit in a column, each nearest to its height."""
    texts = sorted(heights, key=heights.__getitem__)[-max(1, int(box.height // spacing)) :]
    offsets = spacing * np.arange(len(texts))
    targets = np.array([heights[text] for text in texts]) - offsets
    for k, text in enumerate(texts):  # isotonic regression, by its min-max formula
        y = max(min(targets[i : j + 1].mean() for j in range(k, len(texts))) for i in range(k + 1))
        y = np.clip(y, box.y0 + 0.6 * spacing, box.y1 - spacing / 3 - offsets[-1])
        text.set_position((x, y + offsets[k]))
    return texts


def _place_label(
    text: Text, size: Array, own: Array, others: Array, occupied: list[Bbox], box: Bbox
) -> None:
    """Move ``text`` to the candidate position of least cost near the points ``own``."""
    em = size[1] / LINE_HEIGHT
    samples = own[np.linspace(0, len(own) - 1, 60).astype(int)]
    index, rank, distance = np.indices((len(samples), len(DIRECTIONS), 4)).reshape(3, -1)
    point, direction = samples[index], DIRECTIONS[rank]
    anchor = point + direction * em * (PADDING / np.hypot(*direction.T) + distance / 2)[:, None]
    low = anchor + (direction - 1) * size / 2
    high = low + size
    count_own, count_others = (_make_cell_counter(each, box, em / 4) for each in (own, others))
    # Cost terms: overlap with curves, distance from the anchor, nearness to other curves,
    # preferred direction and position, overflow of the axes, and overlap with other text.
    cost = 20.0 * (count_own(low + em / 8, high - em / 8) + count_others(low, high)) + 12 * distance
    cost += count_others(low - 0.7 * em, high + 0.7 * em)
    cost += 2 * count_others(point - em / 2, point + em / 2)
    cost += rank / 4 + 6 * abs((point[:, 0] - box.x0) / box.width - 0.8)
    cost += 1e3 * (np.maximum(box.min - low, 0) + np.maximum(high - box.max, 0)).sum(axis=1) / em
    for other in occupied:
        padded = other.padded(0.6 * em, em / 8)
        cost += 1e4 * ((low < padded.max) & (high > padded.min)).all(axis=1)
    best = cost.argmin()
    text.set_position(anchor[best])
    text.set_horizontalalignment(("right", "center", "left")[direction[best, 0] + 1])
    text.set_verticalalignment(("top", "center", "bottom")[direction[best, 1] + 1])


def _make_cell_counter(points: Array, box: Bbox, cell_size: float) -> Any:
    """Return a function that counts occupied grid cells in rectangles, by a summed-area table."""
    shape = (np.array(box.size) // cell_size).astype(int) + 2

    def locate_cells(positions: Array) -> Any:
        return np.clip((positions - box.min) // cell_size, 0, shape - 2).astype(int).T

    occupancy = np.zeros(shape)
    occupancy[tuple(locate_cells(points) + 1)] = 1
    sums = occupancy.cumsum(axis=0).cumsum(axis=1)

    def count_cells(low: Array, high: Array) -> Any:
        (i, j), (k, m) = locate_cells(low), locate_cells(high) + 1
        return sums[k, m] - sums[i, m] - sums[k, j] + sums[i, j]

    return count_cells

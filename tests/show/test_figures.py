"""Figures: their content, labels and markers, and their output formats."""

import re
import shutil
import subprocess
from io import StringIO
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from fixtures import TABLE_A, Grudge, PlainExp3
from markdown_it import MarkdownIt
from matplotlib import rcParams
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text
from site_outputs import render_svg

import lecture_lib as ll

MARKUP_NAMES = ["<script>x</script>", r"$\frac$ | *b*", "_hidden"]


def list_svg_texts(figure):
    return [text.text for text in ElementTree.fromstring(render_svg(figure)).iter("text")]


def measure_text_boxes(figure, monkeypatch):
    """Return the bounding box of each text in the PNG, in pixels."""
    boxes, draw_text = {}, Text.draw

    def record_box(text, renderer):
        draw_text(text, renderer)
        boxes[text.get_text()] = text.get_window_extent(renderer)

    monkeypatch.setattr(Text, "draw", record_box)
    figure.render_png()
    return boxes


def draw_regret(eta):
    return ll.figures.regret_curves({f"η = {eta}": ll.simulate(ll.Exp3(eta), TABLE_A)})


@pytest.mark.parametrize("runs", [1, 20])
def test_plain_classes_work_in_every_figure(runs):
    short, long = (ll.simulate(PlainExp3(3, 0.1), Grudge(3, T), runs, trace=True) for T in (30, 60))
    curves = ll.figures.regret_curves({"mine": long}, {"mine": 40})
    assert curves.axes[0].lines[0].get_ydata()[-1] == pytest.approx(long.expected_regret)
    assert curves.axes[0].lines[1].get_linestyle() == "--"
    assert len(curves.axes[0].collections) == (runs > 1)
    scaling = ll.figures.scaling([30, 60], {"mine": [short, long]}, {"T": [30, 60]})
    for figure in (
        curves,
        scaling,
        ll.figures.histogram({1: long}),
        ll.figures.probabilities(long),
    ):
        assert figure.render_png().startswith("iVBOR")
        assert "mine" in render_svg(figure) or figure not in (curves, scaling)
        assert figure.axes[0].get_xlabel() != "" != figure.axes[0].get_ylabel()


def test_a_learners_colour_does_not_depend_on_the_other_curves():
    result = ll.simulate(ll.Uniform(), TABLE_A)
    for names in (["mixed"], ["mine", "unmixed", "mixed"]):
        lines = ll.figures.regret_curves(dict.fromkeys(names, result)).axes[0].lines
        assert lines[-1].get_color() == ll.figures.COLOURS["mixed"]


def test_markup_in_names_is_escaped_in_tables_and_figures():
    page = MarkdownIt().enable("table").render(ll.table(MARKUP_NAMES, [MARKUP_NAMES]).markdown)
    assert set(re.findall(r"<(\w+)", page)) == {"table", "thead", "tbody", "tr", "th", "td"}
    assert page.count("<td") == 3
    losses = pd.DataFrame(TABLE_A, columns=MARKUP_NAMES)
    figure = ll.figures.probabilities(ll.simulate(ll.Uniform(), losses, trace=True))
    figure.render_html()  # as mathtext, the second name would raise
    assert set(MARKUP_NAMES) <= {
        text.strip("\N{ZERO WIDTH SPACE}") for text in list_svg_texts(figure)
    }


def test_bands_and_bars_span_the_two_standard_errors_that_their_label_says():
    result = ll.simulate(ll.Uniform(), TABLE_A, runs=25)
    limits = result.regret.mean() + np.array([-2, 2]) * result.regret.std(ddof=1) / 5
    band = ll.figures.regret_curves({"a": result}).axes[0]
    bars = ll.figures.scaling([5], {"a": [result]}).axes[0]
    for axes in (band, bars):
        assert "± 2 standard errors" in axes.texts[0].get_text()
        x, y = axes.collections[0].get_paths()[0].vertices.T
        assert [y[x == 5].min(), y[x == 5].max()] == pytest.approx(limits)


def test_a_negative_regret_is_drawn_on_a_linear_axis_that_says_so():
    tables = [ll.adversaries.switching([[0, 1], [1, 0]], T) for T in (100, 200)]
    results = [ll.simulate(ll.Exp3IX(1, 0.5), table) for table in tables]
    assert results[0].expected_regret < 0
    figure = ll.figures.scaling([100, 200], {"a": results})
    assert figure.axes[0].get_ylim()[0] < results[0].expected_regret
    assert "linear" in figure.axes[0].get_ylabel()
    assert "linear" in figure.alt


def test_black_box_is_shown_with_a_space_and_keeps_its_colour():
    result = ll.simulate(ll.Uniform(), TABLE_A)
    figure = ll.figures.regret_curves({"black_box": result, "my_own": result})
    assert {"black box", "my_own"} <= set(list_svg_texts(figure))
    assert "black_box" not in figure.alt
    colours = ll.figures.COLOURS
    assert figure.axes[0].lines[0].get_color() == colours["black_box"] == colours["black box"]


@pytest.mark.parametrize("name", ["arm {}", "a curve with a long name, {}"])
def test_labels_of_coincident_curves_do_not_overlap(name, monkeypatch):
    figure, axes = ll.figures.canvas("Four curves that coincide.")
    names = [name.format(k) for k in range(4)]
    for label in names:
        axes.plot([0, 1], [0, 1], label=label)
    boxes = [measure_text_boxes(figure, monkeypatch)[label] for label in names]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize("names", [("up", "down"), ("the one that rises", "the one that falls")])
def test_a_label_is_nearest_to_its_own_curve_and_covers_none(names, monkeypatch):
    figure, axes = ll.figures.canvas("Two lines that cross.")
    x = np.linspace(0, 1, 500)
    lines = axes.plot(x, np.c_[x, 1 - x], label=names)
    boxes = measure_text_boxes(figure, monkeypatch)
    curves = np.array([axes.transData.transform(line.get_xydata()) for line in lines])
    for k, box in enumerate(map(boxes.get, names)):
        distances = np.linalg.norm(curves - curves.clip(box.min, box.max), axis=2).min(axis=1)
        assert 0 < distances[k] < min(distances[1 - k], box.height)


def test_every_artist_type_is_labelled_unless_outside_the_axes():
    figure, axes = ll.figures.canvas("One of each kind.")
    axes.scatter([1, 2], [3, 4], label="dots")
    axes.bar([3], [2], label="a bar")
    axes.errorbar([4, 5], [1, 2], [0.2, 0.2], label="error bars")
    axes.errorbar([5.5], [5], [0.5], fmt="none", label="a lone error")
    axes.fill_between([0, 2], [1, 1], [2, 2], label="a band")
    axes.plot([0, 1, 2], [5, np.nan, 5], "s", label="squares")
    axes.plot([0, 1], [50, 60], label="too high")
    axes.plot([], [], label="empty")
    axes.set_ylim(0, 6)
    labels = set(axes.get_legend_handles_labels()[1])
    assert labels - set(list_svg_texts(figure)) == {"too high", "empty"}


def test_an_explicit_legend_replaces_direct_labels():
    figure = ll.figures.regret_curves({"mine": ll.simulate(ll.Uniform(), TABLE_A)})
    figure.axes[0].legend(["in a box"])
    assert [text for text in list_svg_texts(figure) if text in ("mine", "in a box")] == ["in a box"]
    figure.axes[0].get_legend().remove()
    assert "in a box" not in list_svg_texts(figure)


def test_pandas_can_add_its_own_legend(recwarn):
    _, axes = ll.figures.canvas("A frame's columns.")
    pd.DataFrame({"a": [1, 2], "b": [2, 1]}).plot(ax=axes)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["a", "b"]
    assert not recwarn.list


def test_plain_matplotlib_axes_get_direct_labels():
    figure = Figure()
    ll.figures.regret_curves({"mine": ll.simulate(ll.Uniform(), TABLE_A)}, axes=figure.subplots())
    figure.savefig(file := StringIO(), format="svg")
    assert "<!-- mine -->" in file.getvalue()


def test_rendering_svg_does_not_change_the_png():
    figure, reference = draw_regret(0.1), draw_regret(0.1)
    render_svg(figure)
    figure.render_html()
    assert figure.render_png() == reference.render_png()


def test_site_renderer_draws_mathtext_and_bitmaps():
    figure, axes = ll.figures.canvas("A bitmap with a label.")
    axes.imshow([[0, 1], [2, 3]])
    before = render_svg(figure)
    axes.set_xlabel("$e^z$")
    assert render_svg(figure).count("<path") == before.count("<path") + 1
    assert "<image " in before


def draw_curves(figure_type, curve_count):
    """Return a figure whose solid curves are labelled "arm 0", "arm 1" and so on."""
    losses = ll.adversaries.constant(np.linspace(0.1, 0.9, curve_count), 40)
    results = {f"arm {k}": ll.simulate(ll.Exp3(0.1 + k), losses, 9) for k in range(curve_count)}
    match figure_type:
        case "regret_curves":
            return ll.figures.regret_curves(results, {"arm 0": 20})
        case "scaling":
            rows = {name: [result, result] for name, result in results.items()}
            return ll.figures.scaling([40, 80], rows, {"arm 0": [20, 30]})
        case "histogram":
            return ll.figures.histogram(results)
        case "probabilities":
            return ll.figures.probabilities(ll.simulate(ll.Exp3(0.1), losses, 1, trace=True))
    figure, axes = ll.figures.canvas("Straight lines.")
    axes.plot(np.outer(range(50), range(curve_count)), label=list(results))
    return figure


FIGURE_TYPES = ["regret_curves", "scaling", "histogram", "probabilities", "canvas"]


@pytest.mark.parametrize("figure_type", FIGURE_TYPES)
def test_eight_curves_have_distinct_markers_that_their_labels_show(figure_type):
    figure = draw_curves(figure_type, 8)
    texts = list_svg_texts(figure)
    curves = [line for line in figure.axes[0].lines if re.fullmatch(r"arm \d", line.get_label())]
    assert len({(line.get_marker(), line.get_fillstyle()) for line in curves}) == 8
    assert {line.get_linestyle() for line in curves} == {"-"}
    assert {f"{glyph} arm {k}" for k, glyph in enumerate("●■▲◆▼○□△")} <= set(texts)
    assert ("arm 0: bound" in texts) == (figure_type in ("regret_curves", "scaling"))


@pytest.mark.parametrize("figure_type", FIGURE_TYPES)
def test_five_curves_get_no_extra_markers(figure_type):
    figure = draw_curves(figure_type, 5)
    assert {f"arm {k}" for k in range(5)} <= set(list_svg_texts(figure))
    expected = {"None", "o"} if figure_type == "scaling" else {"None"}
    assert {line.get_marker() for line in figure.axes[0].lines} <= expected


def test_markers_reach_an_existing_legend_and_the_site_renderer():
    figure = draw_curves("canvas", 8)
    # Each marker is a path with its own anchor, except that the filled circles share one.
    assert len(re.findall(r"<path [^>]*translate", render_svg(figure))) >= 7 * 6
    figure = draw_curves("canvas", 8)
    legend = figure.axes[0].legend()
    figure.render_png()
    assert [line.get_marker() for line in legend.get_lines()] == list("os^Dvos^")


def test_curves_added_to_a_scaling_figure_get_markers_with_it():
    figure = draw_curves("scaling", 5)
    figure.axes[0].plot([40, 80], [5, 6], label="added")
    assert {"● arm 0", "■ arm 1", "○ added"} <= set(list_svg_texts(figure))


def test_markers_that_the_user_chose_are_kept():
    figure = draw_curves("canvas", 8)
    figure.axes[0].lines[0].set_marker("x")
    figure.render_png()
    assert [line.get_marker() for line in figure.axes[0].lines] == ["x"] + ["None"] * 7


def test_saved_pdf_has_no_type_3_font_and_rcparams_are_unchanged(tmp_path):
    font_type = rcParams["pdf.fonttype"]
    figure = draw_curves("canvas", 8)
    figure.axes[0].set_xlabel("$e^z$")
    figure.savefig(tmp_path / "figure.pdf")
    subtypes = re.findall(rb"/Subtype /(\w*Type\d)", (tmp_path / "figure.pdf").read_bytes())
    assert set(subtypes) == {b"Type0", b"CIDFontType2"}
    assert rcParams["pdf.fonttype"] == font_type == 3


def test_text_in_a_multipage_pdf_is_readable(tmp_path, require):
    pdftotext = require(shutil.which("pdftotext"), "There is no `pdftotext` on PATH.")
    with PdfPages(tmp_path / "pages.pdf") as pages:
        pages.savefig(draw_regret(0.1))
    assert "mean regret" in subprocess.check_output(
        [pdftotext, tmp_path / "pages.pdf", "-"], text=True
    )

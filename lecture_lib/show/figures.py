"""The figures that recur in the book.

Each returns a matplotlib figure with alt text, and draws on ``axes`` if you pass some. A learner
named as in ``COLOURS`` gets that colour. Bands and error bars span two standard errors each way.
An axis of regret names any comparator that ``Result.against`` chose.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lecture_lib.ledgers.ledger import Ledger, format_number, read_side
from lecture_lib.results import BEST_ARM, Result
from lecture_lib.sampling import standard_error
from lecture_lib.show.canvas import NOTE_LABEL, Plot, canvas, format_label, note
from lecture_lib.show.labels import DirectLabels
from lecture_lib.show.styles import (
    COLOURS,
    GREY,
    MAX_UNMARKED_CURVES,
    OTHERS,
    assign_colours,
    assign_markers,
)

__all__ = [
    "COLOURS",
    "GREY",
    "OTHERS",
    "canvas",
    "histogram",
    "note",
    "probabilities",
    "regret_curves",
    "ring",
    "scaling",
    "waterfall",
    "withhold",
]

#: The group id of the artists that ``withhold`` hides.
WITHHELD_GID = "answer"


def regret_curves(
    results: Mapping[Any, Result],
    bounds: Mapping[Any, float] | None = None,
    axes: Axes | None = None,
) -> Plot:
    """Mean regret so far against the round, for each named result.

    ``bounds`` gives bounds on the final regret, drawn dashed in the colour of the same name.

    >>> ll.figures.regret_curves({"greedy": ll.simulate(ll.Greedy(), [[0, 1]] * 9)})
    <Figure: Mean regret against the round. After the last round: greedy 1.0.>
    """
    summary = "; ".join(f"{name} {result.expected_regret:z.1f}" for name, result in results.items())
    figure, axes = _prepare_axes(
        f"Mean regret against the round. After the last round: {summary}.", axes
    )
    colours = assign_colours([*results, *(bounds or {})])
    for name, result in results.items():
        mean, margin = result.curves.mean(axis=0), 2 * standard_error(result.curves)
        curve = np.r_[0, result.rounds], np.r_[0, mean]
        axes.plot(*curve, color=colours[name], label=format_label(name))
        if len(result.cost) > 1:
            band = mean - margin, mean + margin
            axes.fill_between(result.rounds, *band, color=colours[name], alpha=0.25, linewidth=0)
    for name, bound in (bounds or {}).items():
        label = format_label(f"{name}: bound" if name in results else name)
        axes.axhline(bound, color=colours[name], linestyle="--", label=label)
    axes.set(
        xlabel="round t",
        ylabel="mean regret" + (_describe_comparator(results.values()) or " so far"),
    )
    _note_run_counts(axes, results.values(), "band")
    assign_markers(axes)
    return figure


def scaling(
    sizes: Sequence[float],
    results: Mapping[Any, Sequence[Result]],
    bounds: Mapping[Any, ArrayLike] | None = None,
    xlabel: str = "horizon T",
    axes: Axes | None = None,
) -> Plot:
    """Expected regret against ``sizes`` on log-log axes: one result, and one bound, for each size.

    A regret of 0 or less has no logarithm, so with one the vertical axis is linear, and says so.

    >>> results = [ll.simulate(ll.Greedy(), [[0, 1]] * T) for T in (10, 100)]
    >>> ll.figures.scaling([10, 100], {"greedy": results})
    <Figure: Expected regret against horizon T on log-log axes: greedy from 1.0 to 1.0.>
    """
    means = {name: [r.expected_regret for r in row] for name, row in results.items()}
    summary = "; ".join(f"{name} from {row[0]:.1f} to {row[-1]:.1f}" for name, row in means.items())
    is_positive = all(mean > 0 for row in means.values() for mean in row)
    scale = "log-log axes" if is_positive else "a linear scale, as not all of it is positive"
    figure, axes = _prepare_axes(f"Expected regret against {xlabel} on {scale}: {summary}.", axes)
    colours = assign_colours([*results, *(bounds or {})])
    for name, row in results.items():
        margins = [2 * result.standard_error if len(result.cost) > 1 else 0 for result in row]
        label = format_label(name)
        axes.plot(sizes, means[name], "o-", markersize=4, color=colours[name], label=label)
        axes.errorbar(sizes, means[name], margins, fmt="none", color=colours[name])
    for name, bound in (bounds or {}).items():
        label = "bound" * (len(results) == 1) if name in results else format_label(name)
        if not label and len(results) > MAX_UNMARKED_CURVES:  # colour alone cannot identify it
            label = format_label(f"{name}: bound")
        axes.plot(sizes, bound, "--", color=colours[name], label=label)
    axes.set(xscale="log", yscale="log" if is_positive else "linear", xlabel=format_label(xlabel))
    dash_key = " (dashed: bounds)" * (len(results) > 1 and bool(results.keys() & (bounds or {})))
    all_results = [result for row in results.values() for result in row]
    comparator = _describe_comparator(all_results)
    quantity = f"regret{comparator}" if comparator else "expected regret"
    axes.set_ylabel(quantity + ", on a linear scale" * (not is_positive) + dash_key)
    axes.set_xticks(ticks := sizes[:: 1 + len(sizes) // 7], [f"{size:,g}" for size in ticks])
    _note_run_counts(axes, all_results, "bars")
    assign_markers(axes)
    return figure


def histogram(
    results: Mapping[Any, Result], bins: ArrayLike = 60, axes: Axes | None = None
) -> Plot:
    """The distribution of the final regret over the runs of each named result.

    >>> ll.figures.histogram({"greedy": ll.simulate(ll.Greedy(), [[0, 1]] * 9)})
    <Figure: Histogram of the regret of single runs: greedy from 1 to 1.>
    """
    regrets = {name: result.regret for name, result in results.items()}
    summary = "; ".join(f"{k} from {r.min():z.0f} to {r.max():z.0f}" for k, r in regrets.items())
    figure, axes = _prepare_axes(f"Histogram of the regret of single runs: {summary}.", axes)
    edges = np.histogram_bin_edges(np.concatenate(list(regrets.values())), bins)
    for name, colour in assign_colours(regrets).items():
        fractions = np.histogram(regrets[name], edges)[0] / len(regrets[name])
        style: dict[str, Any] = {"color": colour, "linewidth": 1.3}
        if len(regrets) <= MAX_UNMARKED_CURVES:
            axes.stairs(fractions, edges, color=colour, fill=True, alpha=0.25)
            axes.stairs(fractions, edges, label=format_label(name), **style)
        else:  # only a line can carry markers: retrace the outline where it is above 0
            centres, heights = (edges[:-1] + edges[1:]) / 2, np.where(fractions, fractions, np.nan)
            axes.stairs(fractions, edges, **style)
            axes.plot(centres, heights, "o-", ds="steps-mid", label=format_label(name), **style)
    comparator = _describe_comparator(results.values())
    axes.set(xlabel="regret" + (comparator or " of one run"), ylabel="share of runs")
    _note_run_counts(axes, results.values())
    assign_markers(axes)
    return figure


def probabilities(result: Result, run: int = 0, axes: Axes | None = None) -> Plot:
    """Each arm's probability against the round, in one run of a result that has a trace.

    >>> ll.figures.probabilities(ll.simulate(ll.Greedy(), [[0, 1]] * 9, trace=True))
    <Figure: Each arm's probability, round by round. In the last round: arm 0 1.00; arm 1 0.00.>
    """
    if result.trace is None:
        raise ValueError("This figure needs every round. Call simulate with trace=True.")
    x = result.trace.x[run]
    summary = "; ".join(f"{name} {p:.2f}" for name, p in zip(result.names, x[-1], strict=True))
    figure, axes = _prepare_axes(
        f"Each arm's probability, round by round. In the last round: {summary}.", axes
    )
    for name, column in zip(result.names, x.T, strict=True):
        axes.plot(np.arange(1, len(x) + 1), column, label=format_label(name), linewidth=1.1)
    axes.set(xlabel="round t", ylabel="probability, in one run", ylim=(-0.02, 1.02))
    assign_markers(axes)
    return figure


def waterfall(ledger: Ledger, axes: Axes | None = None) -> Plot:
    """A ledger as bars: the true regret, each link's slack added to it, and the bound.

    >>> ll.figures.waterfall(ll.ledgers.proposition_8(ll.Exp3(eta=0.5), [[1, 1]]))
    <Figure: Waterfall from the regret 0.00 to the bound 1.00. Slack: (11b) +1.00.>
    """
    slacks = "; ".join(f"{k.label} {k.slack:+.2f}" for k in ledger.links if abs(k.slack) >= 0.005)
    regret_text, bound_text = format_number(ledger.regret, 2), format_number(ledger.bound, 2)
    alt = f"Waterfall from the regret {regret_text} to the bound {bound_text}."
    figure, axes = _prepare_axes(
        f"{alt} Slack: {slacks or 'none'}.", axes, 1.3 + 0.29 * len(ledger.links)
    )
    levels, bound = ledger.levels, read_side(ledger.bound).value
    rows = [("true regret", 0.0, levels[0], OTHERS[0], regret_text)]
    for link, level in zip(ledger.links, levels, strict=False):
        slack = "=" if link.relation == "=" and link.holds else f"{link.slack:+z.2f}"
        false_text = f"{slack}, false" if link.slack else "false"  # a hypothesis has no slack
        colour, text = (OTHERS[5], slack) if link.holds else (OTHERS[4], false_text)
        rows.append((format_label(link.label), level, link.slack, colour, text))
    mismatch = "" if ledger.adds_up else ", not where the links lead"
    rows.append(("bound", 0, bound, GREY, bound_text + mismatch))

    labels, lefts, widths, colours, annotations = zip(*rows, strict=True)
    axes.barh(range(len(rows)), widths, left=lefts, color=colours, height=0.7, tick_label=labels)
    steps = np.arange(len(levels))
    axes.vlines(levels, steps, steps + 1, color=GREY, linewidth=0.8)
    for row, (left, width, text) in enumerate(zip(lefts, widths, annotations, strict=True)):
        end = max(left, left + width), row
        axes.annotate(
            text.replace("-", "−"), end, xytext=(4, 0), textcoords="offset points", va="center"
        )
    low, high = min(0, *levels), max(0, bound, *levels)
    axes.set(xlabel="regret", xlim=(low, high + 0.22 * (high - low or 1)))
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    return figure


def ring(axes: Axes, x: float, y: float) -> None:
    """Mark the point that a slider has chosen."""
    axes.plot(x, y, "ko", markersize=11, fillstyle="none", clip_on=False, in_layout=False)


def withhold(axes: Axes) -> None:
    """On the site, hide the artists drawn so far on ``axes`` until the figure's slider is moved."""
    for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.texts):
        if artist.get_label() != NOTE_LABEL:
            artist.set_gid(WITHHELD_GID)


def _prepare_axes(alt: str, axes: Axes | None, height: float = 4.2) -> tuple[Plot, Axes]:
    if axes is None:
        return canvas(alt.replace("black_box", "black box"), height=height)
    DirectLabels(axes)
    return cast(Plot, axes.figure), axes


def _describe_comparator(results: Iterable[Result]) -> str:
    """Return the suffix of "regret" in an axis label, which is empty for the best arm."""
    comparators = {result.rival for result in results}
    if comparators <= {BEST_ARM}:
        return ""
    return f" against {comparators.pop() if len(comparators) == 1 else 'different rivals'}"


def _note_run_counts(axes: Axes, results: Iterable[Result], error_style: str = "") -> None:
    if counts := sorted({len(result.cost) for result in results} - {1}):
        runs = " or ".join(f"{count:,}" for count in counts) + " runs"
        note(axes, f"{runs}; {error_style}: ± 2 standard errors" if error_style else runs)

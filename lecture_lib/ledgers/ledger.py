"""A proof as a list of links, each evaluated on one concrete game."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from math import inf, isfinite
from typing import Any, TypeAlias

from lecture_lib.results import Result
from lecture_lib.sampling import Sampled, compute_margin, mean

#: The relative tolerance for floating-point error in a comparison of two sides.
ROUNDING_TOLERANCE = 1e-12
RELATIONS = {"=": "=", "==": "=", "≤": "≤", "<=": "≤"}

#: A number, a ``Sampled`` number, or a ``Result``, which stands for its expected regret.
Side: TypeAlias = Any


@dataclass(frozen=True)
class Link:
    """One step of a proof, ``left = right`` or ``left ≤ right``, with both sides computed.

    A side is a number, a ``Sampled`` number such as a ``mean``, or a ``Result``.
    """

    label: str  #: The lecture's number for the step, or a name.
    left_tex: str
    left: Side
    relation: str  #: ``"="`` or ``"≤"``, which may be typed as ``"<="``.
    right_tex: str
    right: Side
    note: str = ""  #: A sentence to print below the ledger's table.

    def __post_init__(self) -> None:
        if self.relation not in RELATIONS:
            raise ValueError(
                f"The relation of {self.label} is {self.relation!r}, but it must be '=' or '<='. "
                "A chain increases from the regret to the bound, so swap the sides of a '>='."
            )
        vars(self)["relation"] = RELATIONS[self.relation]  # the dataclass is frozen

    @property
    def slack(self) -> float:
        """What the step adds to the bound: ``right - left``. For a hypothesis it is 0."""
        return float(read_side(self.right).value - read_side(self.left).value)

    @property
    def holds(self) -> bool:
        """Whether the step is true on this game, within the margin that ``check`` allows."""
        left, right = read_side(self.left), read_side(self.right)
        margin = _compute_tolerance(left.value, right.value) + _compute_finite_margin(left, right)
        is_at_most = bool(left.value <= right.value + margin)
        return is_at_most and (self.relation == "≤" or right.value <= left.value + margin)

    @property
    def halves(self) -> tuple[str, str]:
        """The step in TeX, as two formulas, so that a narrow table can break between them."""
        relation = "=" if self.relation == "=" else r"\le"
        return self.left_tex, f"{{}}{relation} {self.right_tex}"

    @property
    def statement(self) -> str:
        """The step in Markdown."""
        return "${}$ ${}$".format(*self.halves)


@dataclass(frozen=True, repr=False)
class Ledger:
    """The links that lead from a true regret up to its bound. Either end may be sampled.

    Each link is scaled as it enters the proof, so ``regret`` plus all the slacks is ``bound``.
    A notebook and ``print`` show a ledger as a table, and ``figures.waterfall`` draws it.
    """

    regret: Side  #: Where the chain starts.
    links: tuple[Link, ...]  #: The steps, in the proof's order.
    bound: Side  #: Where the chain ends.

    @property
    def broken(self) -> list[str]:
        """The labels of the links that are false on this game."""
        return [link.label for link in self.links if not link.holds]

    @property
    def levels(self) -> list[float]:
        """The partial sums of ``regret`` and the slacks: at the start, and after each link."""
        slacks = (link.slack for link in self.links)
        return list(accumulate(slacks, initial=read_side(self.regret).value))

    @property
    def reached(self) -> float:
        """Where the links really lead: ``regret`` plus all the slacks."""
        return self.levels[-1]

    @property
    def adds_up(self) -> bool:
        """Whether they lead to ``bound``. If not, a link is missing or is wrongly scaled."""
        # A sampled value that ends one link and starts the next cancels, and so does its error.
        counts = Counter(map(read_side, [self.regret, *(link.right for link in self.links)]))
        counts.subtract(map(read_side, [self.bound, *(link.left for link in self.links)]))
        net = [Sampled(0, k * side.standard_error, side.freedom) for side, k in counts.items() if k]
        margin = _compute_tolerance(*(side.value for side in counts)) + _compute_finite_margin(*net)
        return bool(abs(self.reached - read_side(self.bound).value) <= margin)

    @property
    def holds(self) -> bool:
        """Whether every link is true on this game, and the chain adds up."""
        return not self.broken and self.adds_up

    def __getitem__(self, label: str) -> Link:
        by_label = {link.label: link for link in self.links}
        if label not in by_label:
            raise KeyError(f"No link has the label {label!r}. The labels are {list(by_label)}.")
        return by_label[label]

    def __repr__(self) -> str:
        failures = ["broken: " + "; ".join(self.broken)] if self.broken else []
        if not self.adds_up:
            failures.append(f"does not add up: the links lead to {format_number(self.reached)}")
        regret, bound = map(format_number, (self.regret, self.bound))
        status = ", ".join(failures) or "every link holds"
        return f"Ledger(regret {regret}, bound {bound}, {status})"

    def __str__(self) -> str:
        rows = [("step", "left", "", "right", "slack", "holds")]
        for link in self.links:
            left, right, slack = map(format_number, (link.left, link.right, link.slack))
            holds = "yes" if link.holds else "NO"
            rows.append((str(link.label), left, link.relation, right, slack, holds))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        template = "{{:<{}}}  {{:>{}}} {{:{}}} {{:>{}}}  {{:>{}}}  {{}}".format(*widths)
        return "\n".join([*(template.format(*row) for row in rows), *self._format_footer("")])

    def _repr_markdown_(self) -> str:
        rows = ["| step | statement | left | right | slack | holds |", "|:-|:-|-:|-:|-:|:-|"]
        for link in self.links:
            numbers = " | ".join(map(format_number, (link.left, link.right, link.slack)))
            holds = "yes" if link.holds else "**no**"
            # A vertical bar in the TeX would end the table's cell.
            statement = link.statement.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
            rows.append(f"| {link.label} | {statement} | {numbers} | {holds} |")
        return "\n\n".join(["\n".join(rows), *self._format_footer("**")])

    def _format_footer(self, emphasis: str) -> list[str]:
        regret, reached, bound = map(format_number, (self.regret, self.reached, self.bound))
        summary = f"The chain leads from {regret} to {bound}."
        if not self.adds_up:
            summary = (
                f"{emphasis}The chain does not add up.{emphasis} Its links lead from {regret} to "
                f"{reached}, and not to the bound {bound}."
            )
        return [summary, *(link.note for link in self.links if link.note)]


@dataclass(frozen=True)
class Term:
    """A quantity in a proof. Arithmetic applies to both its TeX and its value."""

    tex: str
    value: float

    def __add__(self, other: "Term") -> "Term":
        return Term(f"{self.tex}+{other.tex}", self.value + other.value)

    def __sub__(self, other: "Term") -> "Term":
        return Term(f"{self.tex}-{other.tex}", self.value - other.value)

    def __mul__(self, other: "Term") -> "Term":
        return Term(rf"{self.tex}\,{other.tex}", self.value * other.value)


def build_link(label: str, left: Term, relation: str, right: Term) -> Link:
    return Link(label, left.tex, left.value, relation, right.tex, right.value)


def read_side(side: Side) -> Sampled:
    """Convert ``side`` to a ``Sampled`` float. An exact number has a standard error of 0."""
    side = mean(side.regret) if isinstance(side, Result) else side
    if not hasattr(side, "standard_error"):
        return Sampled(float(side), 0.0)
    freedom = float(getattr(side, "freedom", inf))
    return Sampled(float(side.value), float(side.standard_error), freedom)


def format_number(side: Side, decimals: int = 4) -> str:
    """Format the value of ``side``, followed by its standard error if that is not 0."""
    side = read_side(side)
    spec = f"z.{decimals}f" if abs(side.value) < 1e6 else ".3e"
    return f"{side.value:{spec}}" + f" ± {side.standard_error:{spec}}" * bool(side.standard_error)


def _compute_tolerance(*values: float) -> float:
    return ROUNDING_TOLERANCE * max([1, *(abs(value) for value in values if isfinite(value))])


def _compute_finite_margin(*sides: Sampled) -> float:
    """The sampling margin, or 0 if a side is a single sample, whose error is unknown."""
    margin = float(compute_margin(*sides)) if any(side.standard_error for side in sides) else 0
    return margin if isfinite(margin) else 0

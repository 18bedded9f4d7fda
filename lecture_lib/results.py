"""The results of ``simulate`` and ``exact``."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lecture_lib.comparators import compute_best_sequence_totals, compute_expert_losses, read_advice
from lecture_lib.estimators import estimate
from lecture_lib.sampling import standard_error
from lecture_lib.shapes import Array, PerRun

#: The most runs × rounds × arms that a trace may hold: 160 MB for each of its arrays.
TRACE_LIMIT = 20_000_000
BEST_ARM = "the best arm"


def validate_trace_size(runs: int, horizon: int, arms: int, columns: str = "arms") -> None:
    """Refuse a trace that is past the limit."""
    if runs * horizon * arms > TRACE_LIMIT:
        raise ValueError(
            f"A trace of {runs:,} runs × {horizon:,} rounds × {arms:,} {columns} is past the limit "
            f"of {TRACE_LIMIT:,} entries. Trace a smaller game, or do without the trace."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The full record of every round of every run.

    In a trace from ``exact``, a run is one possible sequence of draws.
    """

    x: Array  #: ``(runs, rounds, arms)``: the distribution that was played.
    arm: NDArray[np.intp]  #: ``(runs, rounds)``: the arm that was drawn.
    losses: Array  #: ``(runs, rounds, arms)``: every arm's loss, seen or not.
    probability: Array  #: ``(runs,)``: each run's weight in an expectation.

    @classmethod
    def create_empty(cls, probability: Array, horizon: int, arms: int) -> "Trace":
        # Stored round by round, as it is written, and indexed run by run, as it is read.
        x, losses = np.empty((2, horizon, arms, len(probability))).transpose(0, 3, 1, 2)
        return cls(x, np.empty((horizon, len(probability)), np.intp).T, losses, probability)

    def write_round(self, t: int, x: Array, arm: PerRun, losses: Array) -> None:
        # One round, from arrays that have the arms first, as a batch does.
        self.x[:, t], self.arm[:, t], self.losses[:, t] = x.T, arm, losses.T

    @cached_property
    def paid(self) -> Array:
        """``(runs, rounds)``: the drawn arm's loss."""
        return np.take_along_axis(self.losses, self.arm[..., None], axis=-1)[..., 0]

    @cached_property
    def estimates(self) -> Array:
        """``(runs, rounds, arms)``: the estimates of equation (1), whatever the learner used."""
        return estimate(self.x, self.arm, self.paid)

    def expect(self, values: ArrayLike) -> PerRun:
        """The expectation of ``values``, whose first axis is the runs."""
        return (np.asarray(values).T * self.probability).sum(axis=-1).T

    def __repr__(self) -> str:
        return "Trace(runs={}, rounds={}, arms={})".format(*self.x.shape)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The outcome of independent runs of one game."""

    cost: Array  #: ``(runs,)``: what each run paid in all.
    totals: Array  #: ``(runs, arms)``: each arm's total loss in each run.
    rounds: NDArray[np.int64]  #: Up to 100 evenly spaced rounds, ending with the last.
    curves: Array  #: ``(runs, len(rounds))``: the regret so far, after each of those rounds.
    names: list[str]  #: The arms' names.
    trace: Trace | None = None  #: The full record, if it was asked for.
    #: ``(runs,)``: the arm of least expected total loss, if the adversary's means are known.
    best: NDArray[np.intp] | None = field(default=None, kw_only=True)
    #: ``(rounds, arms)``: a read-only copy of the losses, if they were a fixed table.
    table: Array | None = field(default=None, kw_only=True)
    #: The comparator of the regret: the best arm, unless ``against`` chose another.
    rival: str = field(default=BEST_ARM, kw_only=True)
    #: How far that comparator is ahead of the best arm, after each of ``rounds``.
    lead: PerRun = field(default=0.0, kw_only=True)

    def against(self, *, switches: int = 0, advice: ArrayLike | None = None) -> "Result":
        """The same runs, with the regret and its curves measured against another comparator.

        That is the best sequence of arms with at most ``switches`` switches, or the best expert of
        ``advice``, as ``Exp4`` takes it. Each point of a curve has the best such comparator so
        far. The losses must be a table, or else traced. The pseudo-regret stays against an arm.

        >>> result = ll.simulate(ll.FollowTheLeader(), [[0, 1], [0, 1], [1, 0]], runs=1)
        >>> result.regret, result.against(switches=1).regret
        (array([0.]), array([1.]))
        """
        if advice is not None and switches:
            raise ValueError("Choose one comparator: give switches or advice, but not both.")
        if self.table is not None:
            tables = self.table[None]
        elif self.trace is not None:
            tables = self.trace.losses
        else:
            raise ValueError(
                "Another comparator needs the losses of every round, and this game was not on a "
                "table. Play on one, such as Bernoulli's table(seed), or simulate with trace=True."
            )
        last_rounds = self.rounds - 1
        if advice is None:
            totals = compute_best_sequence_totals(tables, switches)[:, last_rounds]
            comparator = f"the best {switches:,.0f}-switch sequence" if switches else BEST_ARM
        else:
            experts, comparator = read_advice(advice), "the best expert"
            by_run = (
                compute_expert_losses(table, experts).cumsum(axis=0)[last_rounds]
                for table in tables
            )
            totals = np.array([each.min(axis=1) for each in by_run])
        lead = compute_best_sequence_totals(tables, 0)[:, last_rounds] - totals
        curves = self.curves + (lead - self.lead)
        return replace(self, curves=curves, rival=comparator, lead=lead)

    @property
    def regret(self) -> Array:
        """``(runs,)``: each run's cost less its comparator's. It can be negative."""
        return self.curves[:, -1]

    @property
    def expected_regret(self) -> float:
        """The mean of ``regret``, which estimates Definition 2."""
        return float(self.regret.mean())

    @property
    def standard_error(self) -> float:
        """The standard error of ``expected_regret``."""
        return float(standard_error(self.regret))

    @property
    def pseudo_regrets(self) -> Array:
        """``(runs,)``: each run's cost less the total of the arm that is best in expectation.

        ``Bernoulli`` knows that arm. Otherwise each run takes the best arm of the half of the runs
        that follow it, cyclically. So its own losses never choose its arm, and the standard error
        holds, since no two runs choose for each other. Nearly tied arms bias it slightly downwards.
        """
        runs, best = len(self.cost), self.best
        if best is None:
            window = max(1, (runs - 1) // 2)
            sums = np.concatenate([self.totals, self.totals[:window]]).cumsum(axis=0)
            best = (sums[window:] - sums[:runs]).argmin(axis=1)
        return np.asarray(self.cost - self.totals[np.arange(runs), best])

    @property
    def pseudo_regret(self) -> float:
        """The mean of ``pseudo_regrets``, which estimates ``max_i E[cost - total of arm i]``."""
        return float(self.pseudo_regrets.mean())

    @property
    def pseudo_standard_error(self) -> float:
        """The standard error of ``pseudo_regret``."""
        return float(standard_error(self.pseudo_regrets))

    def to_dataframe(self) -> Any:
        """A pandas table with a row for each run: its regrets, its cost and each arm's total.

        >>> ll.simulate(ll.Greedy(), [[0, 1]] * 10, runs=1).to_dataframe().columns.tolist()
        ['regret', 'pseudo_regret', 'cost', 'total of arm 0', 'total of arm 1']
        """
        import pandas as pd

        values = np.c_[self.regret, self.pseudo_regrets, self.cost, self.totals]
        columns = ["regret", "pseudo_regret", "cost", *(f"total of {name}" for name in self.names)]
        return pd.DataFrame(values, columns=columns).rename_axis("run")

    def __repr__(self) -> str:
        suffix = f" against {self.rival}" * (self.rival != BEST_ARM)
        return (
            f"Result(runs={len(self.cost)}, horizon={self.rounds[-1]}, "
            f"expected_regret={self.expected_regret:.1f} ± {self.standard_error:.1f}{suffix})"
        )


@dataclass(frozen=True)
class Truth:
    """Expectations over every sequence of draws, exact up to rounding."""

    regret: float  #: ``E[Reg]`` of Definition 2.
    pseudo_regret: float  #: The largest, over the arms, of ``E[cost - that arm's loss]``.
    estimated_regret: float  #: ``E[R̂]`` of Proposition 8: the regret on the estimates (1).
    cost: float  #: The learner's expected total loss.
    trace: Trace | None = None  #: Every sequence with its probability, if it was asked for.

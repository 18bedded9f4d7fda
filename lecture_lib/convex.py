"""Convex losses on the unit ball, learnt from gradients or from a single value a round.

A point's coordinates run along the last axis, so a batch has the shape ``(runs, dimension)``.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.engine.batches import CHECKPOINT_COUNT, compute_checkpoints
from lecture_lib.engine.progress import track_progress
from lecture_lib.engine.random_streams import RandomStreams, find_shared_generators
from lecture_lib.results import TRACE_LIMIT, Result
from lecture_lib.shapes import Array, PerRun, Shape

TOLERANCE = 1e-12  # how far a length or a loss may exceed its limit


def length(x: Array) -> PerRun:
    """The Euclidean length of each point."""
    return np.sqrt(np.vecdot(x, x))


def sphere(rng: np.random.Generator, shape: Shape) -> Array:
    """Independent, uniformly random directions. A standard normal vector favours none."""
    normal = rng.standard_normal(shape)
    return np.asarray(normal / length(normal)[..., None])


def project(y: Array, radius: float) -> Array:
    """The nearest point of the ball of this radius around the origin.

    >>> import numpy as np
    >>> ll.convex.project(np.array([[3.0, 4.0], [0.1, 0.0]]), radius=1)
    array([[0.6, 0.8],
           [0.1, 0. ]])
    """
    return np.asarray(y * (radius / np.maximum(length(y), radius))[..., None])


def one_point(value: PerRun, u: Array, delta: float) -> Array:
    """The gradient estimate ``(d / δ) · value · u``, where ``value`` was seen at ``y + δu``.

    >>> import numpy as np
    >>> ll.convex.one_point(0.5, np.array([0.6, 0.8]), delta=0.1)
    array([6., 8.])
    """
    return np.asarray(u.shape[-1] / delta * np.asarray(value)[..., None] * u)


@dataclass(eq=False)
class Losses:
    """One convex function for each round, from the unit ball to [0, 1], fixed before play.

    Both functions take the round, counted from 0, and a batch of points.

    >>> import numpy as np
    >>> value, gradient = lambda t, x: abs(x[:, 0]), lambda t, x: np.sign(x)
    >>> kink = ll.convex.Losses(value, gradient, best=[0], horizon=100, lipschitz=1)
    >>> ll.convex.simulate(ll.convex.GradientDescent.tuned(kink), kink).expected_regret
    0.0
    """

    value: Callable[[int, Array], Array]  #: Returns the shape ``(runs,)``.
    gradient: Callable[[int, Array], Array]  #: Only ``GradientDescent`` is shown it.
    best: PerRun  #: The point of least total loss, against which regret is measured.
    horizon: int
    lipschitz: float  #: G: no gradient in the ball is longer.

    def __post_init__(self) -> None:
        (self.best,) = _read_points("[best]", [self.best])
        self.dimension, self.horizon = len(self.best), checks.count("horizon", self.horizon)
        self.lipschitz = checks.positive("lipschitz", self.lipschitz)


def bowls(targets: ArrayLike) -> Losses:
    """``f_t(x) = ‖x - a_t‖² / 4``, where the ``a_t`` are the rows of ``targets``, in the ball.

    >>> ll.convex.bowls([[1, 0], [0, 1]]).best
    array([0.5, 0.5])
    """
    a = _read_points("targets", targets)
    return Losses(
        lambda t, x: length(x - a[t]) ** 2 / 4, lambda t, x: (x - a[t]) / 2, a.mean(0), len(a), 1
    )


def _read_points(name: str, rows: ArrayLike) -> Array:
    points = np.array(rows, dtype=float)
    if points.ndim != 2 or points.size == 0:
        raise ValueError(f"{name} has shape {points.shape}, but it must be (points, coordinates).")
    rule = "it must be at most 1. Rescale the problem to the unit ball."
    checks.within(f"a length in {name}", length(points), 0, 1 + TOLERANCE, rule)
    return points


@dataclass(frozen=True)
class GradientDescent:
    """Online gradient descent (Zinkevich, 2003): it plays ``y``, and is shown the gradient."""

    eta: float

    def __post_init__(self) -> None:
        checks.positive("eta", float(self.eta))

    def update(self, y: Array, gradient: Array) -> Array:
        """The next point."""
        return project(y - self.eta * gradient, radius=1)

    def bound(self, losses: Losses) -> float:
        """Regret: ``1 / (2η) + ηG²T / 2``, which the tuning makes ``G √T``."""
        return 1 / (2 * self.eta) + self.eta * losses.lipschitz**2 * losses.horizon / 2

    @classmethod
    def tuned(cls, losses: Losses) -> "GradientDescent":
        """``η = 1 / (G √T)``. It reads only G and T.

        >>> ll.convex.GradientDescent.tuned(ll.convex.bowls([[0.5, 0]] * 100))
        GradientDescent(eta=0.1)
        """
        return cls(eta=1 / (losses.lipschitz * math.sqrt(losses.horizon)))


@dataclass(frozen=True)
class BanditDescent:
    """Flaxman, Kalai and McMahan's algorithm (2005): it plays ``y + δu``, and sees one value."""

    eta: float
    delta: float

    def __post_init__(self) -> None:
        checks.positive("eta", float(self.eta))
        rule = f"it must be at least {TOLERANCE:g}, and less than the ball's radius of 1."
        checks.within("delta", float(self.delta), TOLERANCE, 1 - TOLERANCE, rule)

    def update(self, y: Array, u: Array, value: PerRun) -> Array:
        """The next centre, which leaves room for a step of ``δ`` in every direction."""
        return project(y - self.eta * one_point(value, u, self.delta), radius=1 - self.delta)

    def bound(self, losses: Losses) -> float:
        """Expected regret: ``1 / (2η) + ηd²T / (2δ²) + (G + 1)δT``.

        The tuning makes it ``2 √(d (G + 1)) T^(3/4)``.

        >>> losses = ll.convex.bowls([[0.5, 0]] * 10_000)
        >>> round(ll.convex.BanditDescent.tuned(losses).bound(losses))
        4000
        """
        d, T, G = losses.dimension, losses.horizon, losses.lipschitz
        variance_term = self.eta * T * (d / self.delta) ** 2 / 2
        return 1 / (2 * self.eta) + variance_term + (G + 1) * self.delta * T

    @classmethod
    def tuned(cls, losses: Losses) -> "BanditDescent":
        """``δ = √(d / (G + 1)) T^(-1/4)`` and ``η = δ / (d √T)``. It reads only d, G and T."""
        d, T, G = losses.dimension, losses.horizon, losses.lipschitz
        min_horizon = math.floor((d / (G + 1)) ** 2) + 1
        checks.count(f"To keep delta below 1 in {d} dimensions: the horizon", T, least=min_horizon)
        delta = math.sqrt(d / (G + 1)) / T**0.25
        return cls(eta=delta / (d * math.sqrt(T)), delta=delta)


@dataclass(frozen=True, eq=False, repr=False)
class Walk(Result):
    """A ``Result`` whose only arm is the best point. With ``trace=True`` it has the two paths."""

    centres: Array | None = None  #: ``(runs, rounds, dimension)``: each ``y_t``.
    played: Array | None = None  #: ``(runs, rounds, dimension)``: each ``x_t``.


def simulate(
    learner: GradientDescent | BanditDescent,
    losses: Losses,
    runs: int = 100,
    seed: int = 0,
    *,
    trace: bool = False,
) -> Walk:
    """Play ``runs`` independent games, starting at the origin.

    >>> losses = ll.convex.bowls([[1, 0]] * 2)
    >>> ll.convex.simulate(ll.convex.GradientDescent(eta=1), losses, runs=1).regret
    array([0.3125])
    """
    if not isinstance(learner, GradientDescent | BanditDescent) or not isinstance(losses, Losses):
        raise TypeError("Pass a GradientDescent(...) or a BanditDescent(...), and a Losses(...).")
    runs, T, d = checks.count("runs", runs), losses.horizon, losses.dimension
    if runs > (max_runs := TRACE_LIMIT // (CHECKPOINT_COUNT + d * (T if trace else 1))):
        raise ValueError(f"{runs:,} runs is past the limit of {max_runs:,} with trace={trace}.")
    seeds = np.random.SeedSequence(checks.count("seed", seed, least=0))
    rng, checkpoints = np.random.default_rng(seeds), compute_checkpoints(T)
    y, cost, best_total = np.zeros((runs, d)), np.zeros(runs), np.zeros(1)
    curves: list[Array] = []
    path = []
    with RandomStreams(seeds) as streams, track_progress(T) as advance:
        streams.seed_shared(find_shared_generators(learner, losses))
        for t in range(T):
            if isinstance(learner, BanditDescent):
                u = sphere(rng, y.shape)
                x = y + learner.delta * u
                value = _evaluate_losses(losses, t, x)
                next_y = learner.update(y, u, value)
            else:
                x, value = y, _evaluate_losses(losses, t, y)
                next_y = learner.update(y, np.broadcast_to(losses.gradient(t, y), y.shape))
            if trace:
                path.append((y, x))
            y, cost = next_y, cost + value
            best_total = best_total + losses.value(t, losses.best[None])
            if t + 1 == checkpoints[len(curves)]:
                curves.append(cost - best_total)
            advance(1)
    paths = np.transpose(path, (1, 2, 0, 3)) if trace else ()
    totals = np.tile(best_total, (runs, 1))
    return Walk(cost, totals, checkpoints, np.transpose(curves), ["best point"], None, *paths)


def _evaluate_losses(losses: Losses, t: int, x: Array) -> Array:
    value = np.asarray(losses.value(t, x))
    if value.shape != (len(x),) or not abs(value - 0.5).max() <= 0.5 + 2 * TOLERANCE:
        raise ValueError(
            f"In round {t + 1}, value returned {value}. It must give each of the {len(x)} rows "
            "of x one loss in [0, 1]: reduce over the last axis, and rescale."
        )
    return value

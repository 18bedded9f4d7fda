"""Many games in few batches, and the slope of regret across them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.adversaries import Bernoulli
from lecture_lib.engine.adapters import adapt_adversary, adapt_learner
from lecture_lib.engine.backends import select_backends
from lecture_lib.engine.batches import Batch, validate_batch
from lecture_lib.engine.progress import track_progress
from lecture_lib.engine.simulation import play_batch
from lecture_lib.engine.snapshots import get_attributes
from lecture_lib.protocol import Adversary, Learner
from lecture_lib.results import Result
from lecture_lib.sampling import compute_t_quantile

if TYPE_CHECKING:
    from concurrent.futures import Executor

Label = TypeVar("Label", bound=Hashable)
Game = tuple[Learner, Adversary]

#: The most weights × runs in one batch. A wider batch is no faster for each run.
MAX_BATCH_WIDTH = 2**17


def sweep(
    games: Mapping[Label, tuple[object, Any]],
    runs: int = 100,
    seed: int = 0,
    *,
    executor: "Executor | None" = None,
    backend: str = "auto",
) -> dict[Label, Result]:
    """Simulate each ``label: (learner, adversary)`` for ``runs`` runs, independently of the rest.

    Learners of one class that face the same adversary object, or Bernoulli adversaries of one
    size, share a batch. A ``concurrent.futures`` executor spreads the batches over its workers,
    and does not change the numbers. ``backend`` is as in ``simulate``.

    >>> losses = [[0.0, 1.0]] * 200
    >>> results = ll.sweep({eta: (ll.Exp3(eta), losses) for eta in (0.001, 0.1)})
    >>> results[0.1].expected_regret < results[0.001].expected_regret
    True
    """
    runs = checks.count("runs", runs)
    seeds = np.random.SeedSequence(checks.count("seed", seed, least=0))
    groups = _group_games(games, runs)
    batches = [
        Batch(*_merge_games(list(group.values()), runs), runs * len(group), child)
        for group, child in zip(groups, seeds.spawn(len(groups)), strict=True)
    ]
    backends = select_backends(batches, backend, is_local=executor is None)
    results = {}
    merged_results: Iterator[Result]
    with track_progress(sum(batch.adversary.horizon for batch in batches)) as advance:
        if executor is None:
            merged_results = map(partial(play_batch, advance=advance), batches, backends)
        else:
            merged_results = executor.map(play_batch, batches, backends)
        for group, merged in zip(groups, merged_results, strict=True):
            advance(0 if executor is None else int(merged.rounds[-1]))
            for index, label in enumerate(group):
                results[label] = _slice_result(merged, slice(index * runs, (index + 1) * runs))
    return {label: results[label] for label in games}


def _group_games(games: Mapping[Label, tuple[object, Any]], runs: int) -> list[dict[Label, Game]]:
    """Validate the games, and group those that can share a batch."""
    adversaries: dict[int, Adversary] = {}
    by_key: dict[Hashable, list[tuple[Label, Game]]] = defaultdict(list)
    for label, pair in games.items():
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise TypeError(f"games[{label!r}] must be a pair (learner, adversary).")
        if id(pair[1]) not in adversaries:
            adversaries[id(pair[1])] = adapt_adversary(pair[1])
        game = learner, adversary = adapt_learner(pair[0]), adversaries[id(pair[1])]
        validate_batch(learner, adversary.arms, adversary.horizon, runs, means=adversary.means)
        by_key[_get_batch_key(*game)].append((label, game))
    groups = []
    for entries in by_key.values():
        _, (learner, adversary) = entries[0]
        size = max(1, MAX_BATCH_WIDTH // (learner.count_weights(adversary.arms) * runs))
        groups += [dict(entries[start : start + size]) for start in range(0, len(entries), size)]
    return groups


def _get_batch_key(learner: Learner, adversary: Adversary) -> Hashable:
    """Games with one key differ only in numbers that a batch can hold run by run."""
    attributes = get_attributes(learner).items()
    attribute_keys = [_identify_value(v) for name, v in attributes if name not in learner.per_run]
    adversary_key = (
        (adversary.arms, adversary.horizon) if _is_stationary(adversary) else id(adversary)
    )
    return type(learner), *attribute_keys, adversary_key


def _identify_value(value: object) -> Hashable:
    """Identify an array by its contents, since each learner has a copy, and the rest by ``id``."""
    if isinstance(value, np.ndarray) and value.dtype == float and value.ndim:
        return value.shape, sha256(checks.copy_without_repeats(value).data).digest()
    return id(value)


def _is_stationary(adversary: Adversary) -> bool:
    return type(adversary) is Bernoulli and not adversary.is_by_round


def _merge_games(games: list[Game], runs: int) -> Game:
    """Return one game, whose consecutive blocks of ``runs`` runs are the given games."""
    learner, adversary = games[0]
    learner = copy(learner) if learner.per_run else learner
    for name in learner.per_run:
        values = np.concatenate([np.broadcast_to(getattr(each, name), runs) for each, _ in games])
        vars(learner)[name] = values if np.ptp(values) else values[0].item()
    if _is_stationary(adversary):
        means = [cast(Bernoulli, each).get_means_by_run(runs) for _, each in games]
        adversary = Bernoulli(means_by_run=np.concatenate(means), horizon=adversary.horizon)
    return learner, adversary


def _slice_result(result: Result, runs: slice) -> Result:
    fields = {name: getattr(result, name)[runs] for name in ("cost", "totals", "curves")}
    return replace(result, best=None if result.best is None else result.best[runs], **fields)


@dataclass(frozen=True)
class Slope:
    """A fitted exponent, with the part of its uncertainty that comes from sampling."""

    value: float
    standard_error: float  #: Infinite if one of the results has a single run.
    freedom: float = 1e9  #: The standard error's degrees of freedom: few runs estimate it poorly.

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, from Student's t."""
        margin = compute_t_quantile(self.freedom, 0.95) * self.standard_error
        return self.value - margin, self.value + margin

    def __str__(self) -> str:
        return "{:.3f} [{:.3f}, {:.3f}]".format(self.value, *self.interval)


def fit_slope(sizes: ArrayLike, results: Sequence[Result]) -> Slope:
    """The least-squares slope of ``ln(expected regret)`` against ``ln(size)``.

    ``sizes`` are horizons or numbers of arms, and ``results`` come from independent runs, as a
    sweep's do. The interval allows for sampling error, but not for a curve that bends. One
    run says nothing about that error, and gives an interval that is unbounded.

    >>> leader = ll.FollowTheLeader()
    >>> games = {T: (leader, ll.adversaries.defeat(leader, 2, T)) for T in (10, 100)}
    >>> print(ll.fit_slope(list(games), list(ll.sweep(games).values())))
    1.000 [1.000, 1.000]
    """
    logs = np.atleast_1d(np.log(checks.positive("a size", sizes)))
    if len(logs) != len(results) or np.ptp(logs) == 0:
        raise ValueError("A slope needs at least two different sizes, and one result for each.")
    means = np.array([result.expected_regret for result in results])
    checks.positive("an expected regret", means, "Only positive regret has a logarithm.")
    errors = np.array([result.standard_error for result in results])
    leverage = (logs - logs.mean()) / ((logs - logs.mean()) ** 2).sum()
    value = float(leverage @ np.log(means))
    if np.isinf(errors).any():
        return Slope(value, np.inf)
    # To first order, the error in ln(mean) is the mean's relative error.
    variances = (leverage * errors / means) ** 2
    if not (variance := variances.sum()):
        return Slope(value, 0.0)
    runs = np.array([len(result.cost) for result in results])
    freedom = 1 / ((variances / variance) ** 2 / (runs - 1)).sum()  # Welch and Satterthwaite's
    return Slope(value, float(np.sqrt(variance)), float(freedom))

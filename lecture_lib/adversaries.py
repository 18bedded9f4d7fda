"""Loss sequences, and adversaries that choose them as the game goes."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.engine.adapters import adapt_learner, start_player
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.engine.random_streams import RandomStreams
from lecture_lib.engine.rounds import apply_feedback, get_validated_distribution, validate_learner
from lecture_lib.engine.run_isolation import validate_isolation
from lecture_lib.lotteries import Draw
from lecture_lib.protocol import Adaptive, LossSequence, Oblivious
from lecture_lib.shapes import Array, PerRun, Shape


class Table(LossSequence):
    """A ``(rounds, arms)`` table that is fixed before play. A DataFrame's columns name the arms.

    ``simulate`` reads any array-like in this way. Make one yourself, with ``bounded=False``, to
    allow losses outside [0, 1] on purpose.

    >>> ll.adversaries.Table([[-5, 0]], bounded=False).horizon
    1
    """

    def __init__(self, losses: Any, *, bounded: bool = True) -> None:
        super().__init__(*read_table(losses, bounded))


def constant(losses: ArrayLike, horizon: int) -> Array:
    """The same loss vector in every round: a read-only ``(horizon, arms)`` view of one row.

    >>> ll.adversaries.constant([0.25, 0.75], horizon=2)
    array([[0.25, 0.75],
           [0.25, 0.75]])
    """
    row, _ = read_table([losses])
    return np.broadcast_to(row, (checks.count("horizon", horizon), row.shape[1]))


def switching(phases: ArrayLike, horizon: int, period: int | None = None) -> Array:
    """Loss vectors in rotation, for ``period`` rounds each: ``(horizon, arms)``.

    Without a period, each vector is used once, for an equal fraction of the horizon.

    >>> ll.adversaries.switching([[0, 1], [1, 0]], horizon=4)[:, 0]
    array([0., 0., 1., 1.])
    """
    rows, _ = read_table(phases)
    t = np.arange(checks.count("horizon", horizon))
    phase = t * len(rows) // len(t) if period is None else t // checks.count("period", period)
    return rows[phase % len(rows)]


def defeat(learner: object, arms: int, horizon: int, seed: int = 0) -> Array:
    """The table on which a deterministic learner pays 1 in every round: ``(horizon, arms)``.

    It simulates the game, and puts loss 1 on the learner's next arm and 0 on the others. A learner
    that draws random numbers itself gets those of ``simulate`` with ``runs=1`` and this ``seed``.

    >>> ll.adversaries.defeat(ll.FollowTheLeader(), arms=2, horizon=3)
    array([[1., 0.],
           [0., 1.],
           [1., 0.]])
    """
    arms, horizon = checks.game_size(arms, horizon)
    player, table = adapt_learner(learner), np.zeros((horizon, arms))
    validate_learner(player, arms, horizon)
    validate_isolation(player, arms, horizon, runs=1)
    with RandomStreams(np.random.SeedSequence(checks.count("seed", seed, least=0))) as streams:
        state = start_player(player, (arms,), streams)
        for t, losses in enumerate(table):
            x = get_validated_distribution(player, state, (arms,)).probabilities()
            if x.max() < 1:
                raise ValueError(
                    f"In round {t + 1} the learner plays {x}, so it is not deterministic and its "
                    "arm cannot be predicted. To aim at its likeliest arm, use adversaries.Spoiler."
                )
            losses[x.argmax()] = 1
            apply_feedback(player, state, Draw.of(x, x.argmax()), losses)
    return table


class Bernoulli(Oblivious):
    """Independent losses: arm ``i`` loses 1 with probability ``means[i]``, and otherwise 0.

    Every run gets losses of its own. Give one of ``means``, of shape ``(arms,)``;
    ``means_by_round``, of shape ``(rounds, arms)``, which also sets the horizon; and
    ``means_by_run``, of shape ``(runs, arms)``. A two-dimensional ``means`` is taken as
    ``means_by_run``, and is refused if it has a row for each round, unless it holds chapter 10's
    games: more than two arms, and the best arm ``r mod n`` in row ``r``.

    >>> ll.adversaries.Bernoulli([0.0, 1.0], horizon=2).table(seed=0)
    array([[0., 1.],
           [0., 1.]])
    >>> ll.adversaries.Bernoulli(means_by_round=[[0, 1], [1, 0]]).table(seed=0)
    array([[0., 1.],
           [1., 0.]])
    """

    means: Array

    def __init__(
        self,
        means: ArrayLike | None = None,
        horizon: int | None = None,
        *,
        means_by_round: ArrayLike | None = None,
        means_by_run: ArrayLike | None = None,
    ) -> None:
        given = [each for each in (means, means_by_round, means_by_run) if each is not None]
        if len(given) != 1:
            raise TypeError("Give exactly one of means, means_by_round and means_by_run.")
        self.means, _ = read_table(
            [means] if np.ndim(given[0]) == 1 and given[0] is means else given[0]
        )
        self.is_by_round, (row_count, arms) = means_by_round is not None, self.means.shape
        horizon = row_count if horizon is None and self.is_by_round else horizon
        self.arms, self.horizon = checks.game_size(arms, horizon)
        if self.is_by_round and row_count != horizon:
            raise ValueError(f"means_by_round has {row_count:,} rows, but horizon is {horizon:,}.")
        if means is not None and row_count == self.horizon > 1 and not _hides_each_arm(self.means):
            raise ValueError(
                f"means has {row_count:,} rows and horizon is {horizon:,} too, so a row could be a "
                "round or a run. Pass it as means_by_round= or as means_by_run=."
            )

    def get_means_by_run(self, runs: int) -> Array:
        """Return each run's means, averaged over the rounds: ``(runs, arms)``."""
        means = self.means.mean(axis=0, keepdims=True) if self.is_by_round else self.means
        if len(means) not in (1, runs):
            raise ValueError(
                f"means has {len(means)} rows, but runs is {runs}, and a row is one run's means. "
                "For means that change over time, pass means_by_round=."
            )
        return np.broadcast_to(means, (runs, self.arms))

    def find_best_arms(self, runs: int) -> PerRun:
        # A subclass that generates other losses need not have these means.
        has_these_means = type(self).generate_losses is Bernoulli.generate_losses
        return self.get_means_by_run(runs).argmin(axis=1) if has_these_means else None

    def generate_losses(self, rounds: range, shape: Shape, rng: np.random.Generator) -> Array:
        uniforms = rng.random((len(rounds), self.arms, math.prod(shape[1:])))
        if self.is_by_round:
            means = self.means[rounds.start : rounds.stop, :, None]
        else:
            means = np.ascontiguousarray(self.get_means_by_run(uniforms.shape[2]).T)
        return np.less(uniforms, means, out=uniforms).reshape(len(rounds), *shape)

    def table(self, seed: int) -> Array:
        """One draw of the whole sequence, to be fixed in advance: ``(horizon, arms)``."""
        return self.generate_losses(range(self.horizon), (self.arms,), np.random.default_rng(seed))


def _hides_each_arm(means: Array) -> bool:
    """Return whether the rows are chapter 10's games: run ``r`` has the best arm ``r mod n``."""
    runs, arms = means.shape
    return arms > 2 and np.array_equal(means.argmin(axis=1), np.arange(runs) % arms)


class Threshold(Adaptive):
    """Two arms: losses (1, 0) while arm 0's probability is above ``level``, and otherwise (0, 1).

    >>> import numpy as np
    >>> ll.adversaries.Threshold(level=0.1, horizon=100).respond(None, 0, np.array([0.5, 0.5]))
    array([1., 0.])
    """

    def __init__(self, level: float, horizon: int) -> None:
        self.level = float(checks.fraction("level", level))
        self.arms, self.horizon = checks.game_size(2, horizon)

    def respond(self, state: None, t: int, x: Array) -> Array:
        return np.array([x[0] > self.level, x[0] <= self.level], dtype=float)


class Ambush(Adaptive):
    """Theorem 9.2's adversary, aimed at ``Exp3.unmixed(2, horizon)``, for 4 to 10⁸ rounds.

    It plays ``(0, alpha)`` for the first half of the game, where ``alpha`` gives the log-odds (8.1)
    a step with the mean wait ``4T``. If arm 1's probability is then below ``1 / (5T)``, it plays
    (1, 0) to the end, and otherwise (0, 0).

    >>> round(ll.adversaries.Ambush(horizon=10_000).alpha, 5)
    0.49808
    """

    def __init__(self, horizon: int) -> None:
        self.arms, self.horizon = 2, checks.count("horizon", horizon, least=4)
        T = checks.within("horizon", float(horizon), 4, 1e8, "an ambush has at most 1e8 rounds.")
        eta, target = math.sqrt(math.log(2) / (2 * T)), math.log(4 * T - 1)

        def count_steps(alpha: float) -> int:
            count, log_odds = 0, 0.0
            while log_odds < target:
                count, log_odds = count + 1, log_odds + eta * alpha * (1 + math.exp(log_odds))
            return count

        # At the least alpha that needs no more steps than 1/2 does, the last ends at the target.
        low, self.alpha, min_steps = 0.25, 0.5, count_steps(0.5)
        while low < (middle := (low + self.alpha) / 2) < self.alpha:
            is_too_small = count_steps(middle) > min_steps
            low, self.alpha = (middle, self.alpha) if is_too_small else (low, middle)

    def start(self, shape: Shape) -> Array:
        return np.zeros(shape)

    def respond(self, losses: Array, t: int, x: Array) -> Array:
        if t == 0:
            losses[1] = self.alpha
        if t == self.horizon // 2:
            losses[0], losses[1] = x[1] < 1 / (5 * self.horizon), 0
        return losses  # kept from round to round


class Spoiler(Adaptive):
    """Loss 1 for the learner's likeliest arm, and 0 for the others. Ties go to the first.

    >>> import numpy as np
    >>> ll.adversaries.Spoiler(arms=3, horizon=100).respond(None, 0, np.array([0.2, 0.5, 0.3]))
    array([0., 1., 0.])
    """

    def __init__(self, arms: int, horizon: int) -> None:
        self.arms, self.horizon = checks.game_size(arms, horizon)

    def respond(self, state: None, t: int, x: Array) -> Array:
        return Draw.of(x, x.argmax(axis=0)).only(1)


class Watcher(Adaptive):
    """Permutes each row of a table so that the likelier an arm is, the more it loses.

    Of two arms that are equally likely, the first gets the larger loss.

    >>> import numpy as np
    >>> ll.adversaries.Watcher([[0.1, 0.4, 0.9]]).respond(None, 0, np.array([0.2, 0.5, 0.3]))
    array([0.1, 0.9, 0.4])
    """

    def __init__(self, losses: Any, *, bounded: bool = True) -> None:
        self.sorted_losses = np.sort(read_table(losses, bounded)[0])[:, ::-1]
        self.horizon, self.arms = self.sorted_losses.shape

    def respond(self, state: None, t: int, x: Array) -> Array:
        # Rounding keeps a tie a tie, whatever the last bits of this machine's exp.
        rank = np.argsort(-x.round(12), axis=0, kind="stable").argsort(axis=0)
        return np.asarray(self.sorted_losses[t][rank])

"""Games and plain classes that several tests share."""

import math
from dataclasses import replace
from itertools import product

import numpy as np

import lecture_lib as ll

TABLE_A = [(0.2, 0.9, 0.5), (0.7, 0.1, 0.4), (0.3, 0.8, 0.6), (0, 1, 0.5), (0.4, 0.6, 1)]
TABLE_A_REGRET = 1.045440647897  # of EXP3 with η = 0.3, from an independent implementation


def create_advice(arms, horizon):
    """Four experts: the first arm, the last, uniform play, and a cycle of three arms."""
    advice, t = np.zeros((horizon, 4, arms)), np.arange(horizon)
    advice[:, 0, 0] = advice[:, 1, -1] = advice[t, 3, t % min(arms, 3)] = 1
    advice[:, 2] = 1 / arms
    return advice


def fit_to_game(learner, arms, horizon):
    """Return the learner with advice, or a number of arms, for a game of this size."""
    if isinstance(learner, ll.Looker):
        return replace(learner, arms=arms - 1)
    if isinstance(learner, ll.Exp4):
        return replace(learner, advice=create_advice(arms, horizon))
    return learner


#: Every multi-armed learner. For other than three arms, or over 200 rounds, see ``fit_to_game``.
LEARNERS = {
    "Exp3": ll.Exp3(0.3),
    "Exp3 with mixing": ll.Exp3(0.5, 0.3, 2),
    "Exp3IX": ll.Exp3IX(0.3, 0.15),
    "Exp3P": ll.Exp3P(0.05, 0.2, 0.05),
    "Exp4": ll.Exp4(0.3, create_advice(3, 200)),
    "Exp3S": ll.Exp3S(0.3, 0.1),
    "AnytimeExp3": ll.AnytimeExp3(),
    "Doubling": ll.Doubling(),
    "TsallisINF": ll.TsallisINF(),
    "UCB": ll.UCB(),
    "Looker": ll.Looker(0.3, 0.2, arms=2),
    "MWU": ll.MWU(0.3),
    "FollowTheLeader": ll.FollowTheLeader(),
    "Greedy": ll.Greedy(),
    "Uniform": ll.Uniform(),
}
COMPILED_LEARNERS = ["Exp3", "Exp3 with mixing", "Exp3IX", "Exp3S", "Uniform"]


class PlainExp3:
    """Kesselheim's algorithm in plain Python, sharing no code with the library."""

    def __init__(self, arms, eta, gamma=0.0, rho=1.0):
        self.eta, self.gamma, self.rho, self.w = eta, gamma, rho, [1.0] * arms

    def distribution(self):
        return [(1 - self.gamma) * w / sum(self.w) + self.gamma / len(self.w) for w in self.w]

    def update(self, arm, loss):
        self.w[arm] *= math.exp(-self.eta / self.rho * loss / self.distribution()[arm])


class BatchExp3(ll.Learner):
    """EXP3 as a user would write it for a batch of runs."""

    def __init__(self, eta):
        self.eta = eta

    def start(self, shape):
        return np.zeros(shape)

    def play(self, totals):
        w = np.exp(-self.eta * (totals - totals.min(axis=0)))
        return w / w.sum(axis=0)

    def update(self, totals, draw, loss):
        totals += draw.only(loss / draw.chance)


class Thompson:
    """The reference's example of a learner with its own generator, which is not seeded."""

    def __init__(self, arms):
        self.rng, self.counts = np.random.default_rng(), np.ones((2, arms))

    def distribution(self):
        samples = self.rng.beta(*self.counts)
        return np.eye(len(samples))[samples.argmin()]

    def update(self, arm, loss):
        self.counts[:, arm] += loss, 1 - loss


class Grudge:
    """A plain adversary with a memory: it penalises the arm with the most probability so far."""

    def __init__(self, arms, horizon):
        self.arms, self.horizon, self.totals = arms, horizon, np.zeros(arms)

    def losses(self, t, x):
        self.totals += x * (1 + np.arange(self.arms) / 100)  # no ties for rounding to break
        return np.eye(self.arms)[self.totals.argmax()]


def compute_regret_by_brute_force(create_learner, create_adversary):
    """E[Reg] from replaying plain objects along each sequence of draws in turn."""
    expected = 0.0
    for arms in product(range(create_adversary().arms), repeat=create_adversary().horizon):
        learner, adversary = create_learner(), create_adversary()
        probability, cost, totals = 1.0, 0.0, 0.0
        for t, arm in enumerate(arms):
            x = learner.distribution()
            losses = adversary.losses(t, np.array(x))
            probability, cost, totals = probability * x[arm], cost + losses[arm], totals + losses
            learner.update(arm, losses[arm])
        expected += probability * (cost - totals.min())
    return expected


def agrees_with(result, mean, error=0.0, rounding=0.0):
    """Within four standard errors of a reference, which may have an error of its own."""
    tolerance = 4 * math.hypot(result.standard_error, error) + rounding
    return abs(result.expected_regret - mean) <= tolerance


#: For each proof that a reader can break, the entries that meet each of its challenges.
SOLUTIONS = {
    "Proposition 4": [
        {"x": "0 0.5 0.5"},
        {"x": "1/4 1/4 1/2", "draw": "1/2 1/4 1/4"},
        {"losses": "0.5 1", "x": "2/3 1/3", "draw": "1/2 1/2", "adversary": "peeking"},
    ],
    "Theorem 9": [
        {"losses": "0 0.6\n" * 12},
        {"losses": "0 -8"},
        {"losses": "0 1\n" * 11 + "0 -30", "eta": "1"},
    ],
    "Proposition 8": [
        {"losses": "0 1\n0 0.5"},
        {"adversary": "watching"},
        {"losses": "1 1\n1 0", "adversary": "watching"},
    ],
    "Theorem 6": [{"losses": "0 3"}, {"losses": "0 1.2"}, {"losses": "0 100"}],
    "Theorem 20.2": [
        {"losses": "0 1 1\n" * 7, "eta": "0.2", "gamma": "0.6"},
        {"losses": "0 1.5"},
        {"losses": "-1 -1\n" * 12},
    ],
}

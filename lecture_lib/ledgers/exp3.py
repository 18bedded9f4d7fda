"""The ledgers of the proofs about EXP3. Every expectation in them is exact."""

from typing import Any

import numpy as np

from lecture_lib import bounds, checks
from lecture_lib.ledgers.ledger import Ledger, Link, Term, build_link
from lecture_lib.ledgers.terms import AuditedTerms, Terms, compute_trace, read_parameter


def _build_reduction_links(terms: Terms, last_relation: str = "≤") -> tuple[Link, ...]:
    return (
        build_link("(5)", terms.regret, "=", terms.cost - terms.best_loss),
        build_link("(6), (7)", terms.cost, "=", terms.mean_cost),
        build_link("(8)–(10)", terms.mean_cost, "=", terms.estimated_cost),
        build_link("(11a)", terms.best_estimate, "=", terms.best_loss),
        build_link("(11b)", terms.min_estimate, last_relation, terms.best_estimate),
    )


def proposition_8(learner: object, adversary: Any, *, as_printed: bool = False) -> Ledger:
    """The reduction from ``E[Reg]`` to ``E[R̂]``, equations (5) to (11), for any learner.

    With ``as_printed``, the last step of (11) is claimed as an equality, as in the lecture.

    >>> ll.ledgers.proposition_8(ll.Exp3(eta=0.5), [[1, 1]])
    Ledger(regret 0.0000, bound 1.0000, every link holds)
    >>> ll.ledgers.proposition_8(ll.Exp3(eta=0.5), [[1, 1]], as_printed=True).broken
    ['(11b)']
    """
    terms = Terms(compute_trace(learner, adversary), "x")
    links = _build_reduction_links(terms, "=" if as_printed else "≤")
    return Ledger(terms.regret.value, links, (terms.estimated_cost - terms.min_estimate).value)


def theorem_6(learner: object, adversary: Any) -> Ledger:
    """The proof of Theorem 6, equations (5) to (16), up to ``ln n / η + ηnT``.

    The learner is any with an attribute ``eta``, so that your own EXP3 can be audited: the link
    ``"update rule"`` checks that it follows Algorithm 1 on every sequence of draws.

    >>> ll.ledgers.theorem_6(ll.Exp3.unmixed(arms=2, horizon=8), [[0.25, 0.75]] * 8).holds
    True
    >>> ll.ledgers.theorem_6(ll.MWU(eta=0.2), [[0.25, 0.75]] * 8).broken
    ['update rule']
    """
    terms = AuditedTerms(learner, adversary, "x")
    eta = terms.eta
    estimated_regret = Term(r"\mathbf E[\hat R]", (terms.estimated_cost - terms.min_estimate).value)
    links = (
        *_build_reduction_links(terms),
        terms.update_rule,
        build_link("(13), (14)", estimated_regret, "≤", terms.penalty + eta * terms.moment),
        build_link("(15), (16a)", eta * terms.moment, "=", eta * terms.squares),
        build_link("(16b)", eta * terms.squares, "≤", eta * terms.size),
    )
    bound = bounds.theorem_6(terms.arms, terms.horizon, eta.value)
    return Ledger(terms.regret.value, links, float(bound))


class _MixingTerms(AuditedTerms):
    """The terms, and the first and last links, that both of Kesselheim's proofs have."""

    def __init__(self, learner: object, adversary: Any, gamma: float) -> None:
        super().__init__(learner, adversary, "q", gamma)
        self.p_weight = Term(r"(1-\gamma)", 1 - gamma)
        self.p_cost = self.expect_value(r"\hat C", (self.p * self.mwu_losses).sum(axis=(1, 2)))
        self.gamma_T = Term(r"\gamma T", gamma * self.horizon)
        uniform = Term(r"\frac\gamma n", gamma / self.arms)
        q_cost = self.p_weight * self.p_cost + uniform * self.all_estimates
        self.first_links = (
            build_link("regret", self.regret, "=", self.cost - self.best_loss),
            build_link("cost", self.cost, "=", self.estimated_cost),
            self.update_rule,
            build_link("split q", self.estimated_cost, "=", q_cost),
        )
        self.last_links = (
            build_link("unbiased", uniform * self.all_estimates, "=", uniform * self.all_losses),
            build_link("exploring", uniform * self.all_losses, "≤", self.gamma_T),
        )


def theorem_20_2(learner: object, adversary: Any) -> Ledger:
    """The proof of Theorem 20.2, up to ``ln n / η + ηnT + γT``.

    The learner is any with the attributes ``eta`` and ``gamma``. It is audited as in Theorem 6.

    >>> ll.ledgers.theorem_20_2(ll.Exp3.mixed(arms=2, horizon=8), [[0.25, 0.75]] * 8).holds
    True
    """
    gamma = read_parameter(learner, "gamma")
    terms = _MixingTerms(learner, adversary, gamma)
    eta, p_moment = terms.eta, terms.compute_moment("p", terms.p)
    base = terms.min_estimate + terms.penalty
    lemma_bound = terms.p_weight * Term("B", (base + eta * p_moment).value)
    links = (
        *terms.first_links,
        build_link("Lemma 20.1", terms.p_weight * terms.p_cost, "≤", lemma_bound),
        build_link("p to q", lemma_bound, "≤", base + eta * terms.moment),
        build_link("best arm", terms.min_estimate, "≤", terms.best_loss),
        build_link("moment", eta * terms.moment, "=", eta * terms.squares),
        build_link("squares", eta * terms.squares, "≤", eta * terms.size),
        *terms.last_links,
    )
    bound = bounds.theorem_20_2(terms.arms, terms.horizon, eta.value, gamma)
    return Ledger(terms.regret.value, links, float(bound))


def black_box(learner: object, adversary: Any) -> Ledger:
    """The proof of the ``T^(2/3)`` bound, up to ``n ln n / γ² + 2γT``.

    The proof takes ``η = -ln(1 - γ)``, ``ρ = n / γ`` and ``0 < γ ≤ 1/2``. The link
    ``"update rule"`` audits the learner at its own ``eta``, ``gamma`` and ``rho``.

    >>> ll.ledgers.black_box(ll.Exp3.black_box(arms=2, horizon=12), [[0.25, 0.75]] * 12).holds
    True
    """
    gamma = checks.positive("gamma", read_parameter(learner, "gamma"))
    terms = _MixingTerms(learner, adversary, gamma)
    penalty = Term(r"\frac{n\ln n}{\gamma^2}", terms.arms * np.log(terms.arms) / gamma**2)
    scaled_estimate = Term(r"(1+\gamma)", 1 + gamma) * terms.best_estimate
    links = (
        *terms.first_links,
        build_link("drop 1 − γ", terms.p_weight * terms.p_cost, "≤", terms.p_cost),
        build_link("classical", terms.p_cost, "≤", scaled_estimate + penalty),
        build_link("best arm", scaled_estimate, "≤", terms.best_loss + terms.gamma_T),
        *terms.last_links,
    )
    bound = bounds.black_box_at(terms.arms, terms.horizon, gamma)
    return Ledger(terms.regret.value, links, float(bound))

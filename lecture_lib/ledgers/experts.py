"""The ledger of the proof about Exp4. Every expectation in it is exact."""

from typing import Any

from lecture_lib.comparators import compute_expert_losses, read_advice, validate_advice_size
from lecture_lib.engine.adapters import adapt_adversary
from lecture_lib.ledgers.ledger import Ledger, Term, build_link
from lecture_lib.ledgers.terms import MIN_PROBABILITY, AuditedTerms, get_learner_attribute
from lecture_lib.results import validate_trace_size


def exp4(learner: object, adversary: Any) -> Ledger:
    """The proof of Theorem 13.2, from the regret against the best expert to ``ln N / η + ηnT``.

    The learner is any with the attributes ``eta`` and ``advice``, so that your own Exp4 can be
    audited: the link ``"update rule"`` checks that it follows Algorithm 13.1.

    >>> advice = [[[1, 0], [0, 1], [0.5, 0.5]]] * 8
    >>> ll.ledgers.exp4(ll.Exp4.tuned(advice), [[0.25, 0.75]] * 8).holds
    True
    """
    game = adapt_adversary(adversary)
    if (advice := get_learner_attribute(learner, "advice")) is None:
        raise TypeError("The learner must have the attribute advice, as Exp4 does.")
    _, expert_count, _ = (advice := read_advice(advice)).shape
    validate_advice_size(advice, game.arms, game.horizon)
    if game.horizon < 24:  # exact itself refuses any longer game
        validate_trace_size(game.arms**game.horizon, game.horizon, expert_count, "experts")
    advice = advice[: game.horizon]
    terms = AuditedTerms(learner, game, "x", advice=advice)
    eta, trace, p, y_hat = terms.eta, terms.trace, terms.p, terms.mwu_losses
    totals = compute_expert_losses(trace.losses, advice).sum(axis=1)
    best_expert = trace.expect(totals).argmin()
    best_y_hat = (terms.mean_estimates * advice[:, best_expert]).sum()

    regret = terms.expect_value(r"\mathrm{Reg}_\xi", trace.paid.sum(axis=1) - totals.min(axis=1))
    best_loss = terms.expect_value(r"Y_T(j^\star)", totals[:, best_expert])
    best_estimate = Term(r"\mathbf E[\hat Y_T(j^\star)]", best_y_hat)
    min_estimate = terms.expect_value(r"\min_j\hat Y_T(j)", y_hat.sum(axis=1).min(axis=1))
    p_cost = terms.expect_sum(r"\langle p_t,\hat y_t\rangle", p * y_hat)
    p_moment = terms.expect_sum(r"\langle p_t,\hat y_t^2\rangle", p * y_hat**2)
    # Unlike EXP3's second moment, this one leaves out the arms that cannot be drawn.
    moment = terms.expect_sum(r"\langle x_t,\hat\ell_t^2\rangle", trace.x * trace.estimates**2)
    drawable_losses = (trace.x >= MIN_PROBABILITY) * trace.losses
    squares = terms.expect_sum(r"\sum_{i:\,x_t(i)>0}\ell_t(i)^2", drawable_losses**2)
    estimated_regret = Term(r"\mathbf E[\hat R]", (p_cost - min_estimate).value)
    links = (
        build_link("regret", regret, "=", terms.cost - best_loss),
        terms.update_rule,
        build_link("cost", terms.cost, "=", p_cost),
        build_link("unbiased", best_estimate, "=", best_loss),
        build_link("best expert", min_estimate, "≤", best_estimate),
        build_link("Theorem 9", estimated_regret, "≤", terms.penalty + eta * p_moment),
        build_link("new line", eta * p_moment, "≤", eta * moment),
        build_link("moment", eta * moment, "=", eta * squares),
        build_link("squares", eta * squares, "≤", eta * terms.size),
    )
    return Ledger(regret.value, links, float((terms.penalty + eta * terms.size).value))

"""The ledger of the potential argument."""

from typing import Any

import numpy as np

from lecture_lib import bounds
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.learners import MWU
from lecture_lib.ledgers.ledger import Ledger, Term, build_link


def theorem_9(eta: float, losses: Any) -> Ledger:
    """The proof of Theorem 9 and Lemma 20.1, on one ``(rounds, arms)`` table.

    The losses may be any finite numbers, so that a hypothesis can be dropped on purpose.

    >>> ll.ledgers.theorem_9(0.5, [[0, 4], [1, 0]]).holds
    True
    >>> ll.ledgers.theorem_9(0.5, [[0, -8]]).broken
    ['quadratic']
    """
    table, _ = read_table(losses, bounded=False)
    x, z = MWU(eta).iterates(table), eta * table
    # ratios[t] is W_{t+1} / W_t.
    if z.min() < -200 or (ratios := (x * np.exp(-z)).sum(axis=1)).min() < 1e-200:
        raise ValueError(
            f"With eta = {eta:g}, the ratio W[t+1] / W[t] is out of range in floating point. "
            "Use a smaller eta or smaller losses."
        )
    # log(ratios) loses precision near 1, and division by a small η would amplify the error.
    growth = (x * np.expm1(-z)).sum(axis=1)
    log_ratios = np.log1p(growth, out=np.log(ratios), where=growth > -0.5)
    totals, u = table.sum(axis=0), (x * (z**2 - z)).sum(axis=1)
    initial = Term(r"\frac{\ln n}\eta", np.log(len(totals)) / eta)
    final = Term(r"\frac1\eta\ln W_{T+1}", np.logaddexp.reduce(-eta * totals) / eta)
    increments = Term(r"\frac1\eta\sum_t\ln\frac{W_{t+1}}{W_t}", log_ratios.sum() / eta)
    quadratic = Term(r"\frac1\eta\sum_t\ln(1+u_t)", np.log1p(u).sum() / eta)
    links = (
        build_link("(K1)", Term(r"-\min_i L_T(i)", -totals.min()), "≤", final),
        build_link("telescope", final, "=", initial + increments),
        build_link("quadratic", increments, "≤", quadratic),
        build_link("(K2)", quadratic, "≤", Term(r"\frac1\eta\sum_t u_t", u.sum() / eta)),
    )
    regret = (x * table).sum() - totals.min()
    return Ledger(float(regret), links, float(bounds.theorem_9(eta, x, table)))

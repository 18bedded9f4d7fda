"""The ledger of the estimator's mean."""

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib.engine.loss_tables import read_table
from lecture_lib.estimators import importance_weight
from lecture_lib.ledgers.ledger import Ledger, Term, build_link


def proposition_4(x: ArrayLike, losses: ArrayLike, drawn_from: ArrayLike | None = None) -> Ledger:
    """The proof of Proposition 4 for arm 0, from ``E[ℓ̂(0)]`` to ``ℓ(0)``.

    To drop a hypothesis, draw from another distribution than ``x``, or give ``losses`` a row for
    each arm that may be drawn, and then ``ℓ(0)`` stands for its mean. If ``x(0)`` is 0, the
    value ``ℓ(0) / x(0)``, which the estimate never takes, counts as 0.

    >>> ll.ledgers.proposition_4([0, 1], [0.2, 0.6]).broken
    ['cancel']
    """
    table, _ = read_table(np.atleast_2d(losses), bounded=False)
    arms, p = table.shape[1], np.asarray(x, dtype=float)
    q = p if drawn_from is None else np.asarray(drawn_from, dtype=float)
    for name, vector in [("x", p), ("The distribution of the draw", q)]:
        if vector.shape != (arms,) or not (vector.min() >= 0 and abs(vector.sum() - 1) < 1e-13):
            raise ValueError(f"{name} must be {arms} numbers, none negative, that sum to 1.")
    if len(table) not in (1, arms):
        raise ValueError(f"losses must be one row, or a row for each of the {arms} draws.")
    if q[0] and not p[0]:
        raise ValueError("Arm 0 can be drawn, but x(0) is 0, so its estimate would divide by 0.")
    loss_by_draw = np.broadcast_to(table[:, 0], arms)
    loss = Term(r"\ell(0)", float(q @ loss_by_draw))
    estimate, ratio = importance_weight(np.array([loss_by_draw[0], loss.value]), p[0] or np.inf)
    mean = Term(r"\mathbf E[\hat\ell(0)]", float(estimate * q[0]))
    weighted_by_q = Term(r"\frac{\ell(0)}{x(0)}\Pr[i_t=0]", float(ratio * q[0]))
    weighted_by_x = Term(r"\frac{\ell(0)}{x(0)}\,x(0)", float(ratio * p[0]))
    links = (
        build_link("two values", mean, "=", weighted_by_q),
        build_link("drawn from x", weighted_by_q, "=", weighted_by_x),
        build_link("cancel", weighted_by_x, "=", loss),
    )
    return Ledger(mean.value, links, loss.value)

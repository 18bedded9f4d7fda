"""What the bandit proofs share: exact expectations, and the check of the update rule."""

from numbers import Real
from typing import Any, cast

import numpy as np

from lecture_lib import checks
from lecture_lib.comparators import compute_expert_losses
from lecture_lib.engine.adapters import Plain, adapt_learner
from lecture_lib.engine.enumeration import exact
from lecture_lib.learners import MWU
from lecture_lib.ledgers.ledger import ROUNDING_TOLERANCE, Link, Term
from lecture_lib.results import Trace
from lecture_lib.shapes import Array

#: A draw of lower probability is not enumerated, because its squared estimate would overflow.
MIN_PROBABILITY = 1e-150
#: The relative error allowed in a learner's arithmetic, which may be in single precision.
LEARNER_TOLERANCE = 1e-6


def compute_trace(learner: object, adversary: Any) -> Trace:
    """Enumerate the sequences of draws, except those with a draw below ``MIN_PROBABILITY``."""
    with np.errstate(over="ignore", invalid="ignore"):  # on the sequences that are dropped below
        trace = cast(Trace, exact(learner, adversary, trace=True).trace)
    keep = np.take_along_axis(trace.x, trace.arm[..., None], 2).min(axis=(1, 2)) >= MIN_PROBABILITY
    if keep.all():
        return trace
    return Trace(trace.x[keep], trace.arm[keep], trace.losses[keep], trace.probability[keep])


class Terms:
    """The expectations in the proofs, each computed from ``trace`` by its own definition.

    ``symbol`` is the TeX for the distributions ``trace.x``, and ``rule`` is what they should be.
    """

    def __init__(self, trace: Trace, symbol: str, rule: Array | float = 1.0) -> None:
        self.trace, x, losses, estimates = trace, trace.x, trace.losses, trace.estimates
        _, self.horizon, self.arms = x.shape
        # A draw of probability x has the estimate ℓ/x, so however small x is, it adds ℓ to the mean
        # estimate and ℓ² to the second moment. Restore these where x is negligible or underflowed.
        is_omitted = np.where(x > 0, x < MIN_PROBABILITY, rule < ROUNDING_TOLERANCE)
        self.mean_estimates = trace.expect(estimates) + trace.expect(is_omitted * losses)
        self._omitted_moment = float(trace.expect(is_omitted * losses**2).sum())
        cost, totals = trace.paid.sum(axis=1), losses.sum(axis=1)
        best_arm, by_arm = trace.expect(totals).argmin(), self.mean_estimates.sum(axis=0)

        self.regret = self.expect_value(r"\mathrm{Reg}", cost - totals.min(axis=1))
        self.cost = self.expect_value("C_T", cost)
        self.best_loss = self.expect_value(r"L_T(i^\star)", totals[:, best_arm])
        self.best_estimate = Term(r"\mathbf E[\hat L_T(i^\star)]", by_arm[best_arm])
        self.min_estimate = self.expect_value(r"\min_i\hat L_T(i)", estimates.sum(1).min(axis=1))
        self.mean_cost = self.expect_sum(rf"\langle {symbol}_t,\ell_t\rangle", x * losses)
        self.estimated_cost = self.expect_sum(
            rf"\langle {symbol}_t,\hat\ell_t\rangle", x * estimates
        )
        self.moment = self.compute_moment(symbol, x)
        self.squares = self.expect_sum(r"\sum_i\ell_t(i)^2", losses**2)
        self.all_estimates = Term(r"\mathbf E\sum_t\sum_i\hat\ell_t(i)", by_arm.sum())
        self.all_losses = self.expect_sum(r"\sum_i\ell_t(i)", losses)
        self.size = Term("nT", self.arms * self.horizon)

    def expect_value(self, tex: str, values: Array) -> Term:
        """The expectation of a ``(runs,)`` array."""
        return Term(rf"\mathbf E[{tex}]", float(self.trace.expect(values)))

    def expect_sum(self, tex: str, values: Array) -> Term:
        """The expected sum, over rounds and arms, of a ``(runs, rounds, arms)`` array."""
        return Term(rf"\mathbf E\sum_t{tex}", float(self.trace.expect(values.sum(axis=(1, 2)))))

    def compute_moment(self, symbol: str, x: Array) -> Term:
        """The second moment of the estimates under the distributions ``x``."""
        tex = rf"\langle {symbol}_t,\hat\ell_t^2\rangle"
        moment = self.expect_sum(tex, x * self.trace.estimates**2)
        return Term(moment.tex, moment.value + self._omitted_moment)


class AuditedTerms(Terms):
    """The terms for a learner that should play MWU's ``p`` on its estimates, and that hypothesis.

    The rule mixes ``p`` with uniform play at the rate ``gamma``. With ``advice``, MWU runs on the
    experts, and the rule is the mean of their advice under ``p``.
    """

    def __init__(
        self, learner: object, adversary: Any, symbol: str, gamma: float = 0, advice: Any = None
    ) -> None:
        rate = read_parameter(learner, "eta") / read_parameter(learner, "rho", 1)
        self.eta = Term(r"\eta", float(checks.rate("eta", rate)))  # the proofs take ρ = 1
        trace = compute_trace(learner, adversary)
        self.mwu_losses = (
            trace.estimates if advice is None else compute_expert_losses(trace.estimates, advice)
        )
        self.p, tolerance = replay_mwu(self.mwu_losses, self.eta.value)
        unmixed = self.p if advice is None else np.einsum("rtj,tji->rti", self.p, advice)
        rule = (1 - gamma) * unmixed + gamma / unmixed.shape[2] if gamma else unmixed
        super().__init__(trace, symbol, rule)
        self.update_rule = check_update_rule(trace, symbol, rule, tolerance)
        count_tex = "n" if advice is None else "N"
        self.penalty = Term(rf"\frac{{\ln {count_tex}}}\eta", np.log(self.p.shape[2]) / rate)


def replay_mwu(losses: Array, eta: float) -> tuple[Array, Array]:
    """Run MWU on each run of ``(runs, rounds, arms)`` losses, and return ``p`` and its tolerance.

    The tolerance, ``(runs, rounds, 1)``, is the effect on ``p_t`` of rounding errors in the total
    losses, to first order. It is large only if ``eta`` is huge and two totals are nearly tied.
    """
    runs, horizon, arms = losses.shape
    mwu, p, tolerance = MWU(eta), np.empty_like(losses), np.empty((runs, horizon, 1))
    totals, errors = np.zeros((2, arms, runs))
    for t, loss in enumerate(losses.transpose(1, 2, 0)):
        p[:, t] = mwu.play(totals).probabilities().T
        # Arms whose totals may be the smallest, within their errors, count as tied.
        tied = mwu.play(np.maximum(totals - errors, (totals + errors).min(axis=0))).probabilities()
        tolerance[:, t, 0] = LEARNER_TOLERANCE + eta * (errors * tied * (1 - tied)).sum(axis=0)
        totals += loss
        errors += LEARNER_TOLERANCE * abs(loss)
    return p, tolerance


class Counterexample(Link):
    """A case in which a hypothesis is false. Its sides are not terms of the bound."""

    slack = 0.0


def check_update_rule(trace: Trace, symbol: str, rule: Array, tolerance: Array) -> Link:
    """The hypothesis that ``trace.x`` equals ``rule``, or else the earliest counterexample."""
    violations = abs(trace.x - rule) > tolerance
    if not violations.any():
        tex = rf"\max|{symbol}_t(i)-{symbol}_t^{{\mathrm{{rule}}}}(i)|"
        return Link("update rule", tex, 0.0, "=", "0", 0.0)
    t = violations.any(axis=(0, 2)).argmax()
    run, arm = np.argwhere(violations[:, t])[0]
    actual, expected = float(trace.x[run, t, arm]), float(rule[run, t, arm])
    history = f", after drawing the arms {trace.arm[run, :t].tolist()}," if t else ""
    note = (
        f"In round {t + 1}{history} the learner gives arm {arm} the probability {actual:.6g}, "
        f"but the update rule gives it {expected:.6g}."
    )
    left, right = (rf"{symbol}_{{{t + 1}}}{index}({arm})" for index in ("", r"^{\mathrm{rule}}"))
    return Counterexample("update rule", left, actual, "=", right, expected, note)


def get_learner_attribute(learner: object, name: str, default: object = None) -> Any:
    """Get an attribute of a ``Learner``, of a plain object, or of the object from a factory."""
    adapted = adapt_learner(learner)
    return getattr(adapted.prototype if isinstance(adapted, Plain) else adapted, name, default)


def read_parameter(learner: object, name: str, default: float | None = None) -> float:
    value = get_learner_attribute(learner, name, default)
    if not isinstance(value, Real):
        raise TypeError(f"The learner's attribute {name} is {value!r}, but it must be one number.")
    return float(value)

"""The link "update rule" breaks for mutants of each learner, and holds for correct variants."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import lecture_lib as ll

LOSSES = np.array([(0.2, 0.9, 0.5), (0.7, 0.1, 0.4), (0.3, 0.8, 0.6), (0, 1, 0.5), (0.4, 0.6, 1)])
ADVICE = np.array([[(1, 0, 0), (0, 0.5, 0.5), (0, 1, 0), np.eye(3)[t % 3]] for t in range(5)])
LABEL = "update rule"


class Reference:
    """Exp4 with mixing, on normalised log-weights. Without ``advice`` it is EXP3."""

    dtype = np.float64

    def __init__(self, eta, gamma=0.0, rho=1.0, advice=None, arms=3):
        self.eta, self.gamma, self.rho, self.t = eta, gamma, rho, 0
        self.advice = np.tile(np.eye(arms), (20, 1, 1)) if advice is None else advice
        self.log_weights = np.zeros(self.advice.shape[1], self.dtype)

    def compute_unmixed(self):
        weights = np.exp(self.log_weights - self.log_weights.max())
        return weights / weights.sum() @ self.advice[self.t]

    def distribution(self):
        return (1 - self.gamma) * self.compute_unmixed() + self.gamma / self.advice.shape[2]

    def estimate_loss(self, arm, loss):
        return loss / self.distribution()[arm]

    def update(self, arm, loss):
        # Clipping keeps an infinite estimate from multiplying an advice of 0.
        exponent = np.clip(self.eta / self.rho * self.estimate_loss(arm, loss), -1e30, 1e30)
        self.log_weights -= (exponent * self.advice[self.t, :, arm]).astype(self.dtype)
        self.t += 1


def make_mutant(mutate):
    """A subclass whose estimate is ``mutate(learner, arm, loss, correct_estimate)``."""

    class Mutant(Reference):
        def estimate_loss(self, arm, loss):
            return mutate(self, arm, loss, super().estimate_loss(arm, loss))

    return Mutant


class NonUniformPrior(Reference):
    def __init__(self, *args):
        super().__init__(*args)
        self.log_weights[0] = 0.1


MUTANTS = {
    "flipped sign": make_mutant(lambda self, arm, loss, estimate: -estimate),
    "no importance weight": make_mutant(lambda self, arm, loss, estimate: loss),
    "no update": make_mutant(lambda self, arm, loss, estimate: 0),
    "rate off by 1%": make_mutant(lambda self, arm, loss, estimate: 1.01 * estimate),
    "clipped estimate": make_mutant(lambda self, arm, loss, estimate: min(estimate, 3)),
    "uniform importance weight": make_mutant(lambda self, arm, loss, estimate: 3 * loss),
    "skips one late update": make_mutant(
        lambda self, arm, loss, estimate: 0 if (self.t, arm) == (3, 2) else estimate
    ),
    "non-uniform prior": NonUniformPrior,
}
PROOFS = {
    "theorem_6": (0.3,),
    "theorem_20_2": (0.1, 0.3),
    "black_box": (-math.log(0.7), 0.3, 10),
    "exp4": (0.3, 0.0, 1.0, ADVICE),
}


def audit_learner(proof, learner_class, losses=LOSSES):
    return getattr(ll.ledgers, proof)(learner_class(*PROOFS[proof]), losses)


@pytest.mark.parametrize("proof", PROOFS)
def test_the_reference_holds(proof):
    ledger = audit_learner(proof, Reference)
    assert ledger.holds
    assert (ledger[LABEL].left, ledger[LABEL].right, ledger[LABEL].note) == (0, 0, "")


@pytest.mark.parametrize("proof", PROOFS)
@pytest.mark.parametrize("mutant", MUTANTS)
def test_a_mutant_breaks_the_update_rule_and_the_chain_still_adds_up(proof, mutant):
    ledger = audit_learner(proof, MUTANTS[mutant])
    assert LABEL in ledger.broken
    assert ledger.adds_up


@pytest.mark.parametrize("proof", ["theorem_20_2", "black_box"])
def test_mistakes_in_mixing_break_the_update_rule(proof):
    class NoMixing(Reference):
        distribution = Reference.compute_unmixed

    divides_by_p = make_mutant(lambda self, arm, loss, _: loss / self.compute_unmixed()[arm])
    assert LABEL in audit_learner(proof, NoMixing).broken
    assert LABEL in audit_learner(proof, divides_by_p).broken


@pytest.mark.parametrize(
    "learner", [ll.Exp3(0.3, gamma=0.1), ll.Exp3IX(0.3, 0.1), ll.Exp3S(0.3, 0.1), ll.MWU(0.3)]
)
def test_theorem_6_does_not_cover_other_algorithms(learner):
    assert ll.ledgers.theorem_6(learner, LOSSES).broken == [LABEL]


@pytest.mark.parametrize(
    ("mutant", "log_odds"),
    [("flipped sign", 0.18), ("no importance weight", -0.06), ("no update", 0)],
)
def test_the_sides_are_the_earliest_counterexample(mutant, log_odds):
    # Arm 0 is drawn first and loses 0.2. Its estimate is 0.6, and eta is 0.3.
    actual, expected = (1 / (1 + 2 * math.exp(-z)) for z in (log_odds, -0.18))
    ledger = audit_learner("theorem_6", MUTANTS[mutant])
    link = ledger[LABEL]
    assert (link.left, link.right) == pytest.approx((actual, expected))
    assert link.left_tex == "x_{2}(0)"
    assert link.note == (
        "In round 2, after drawing the arms [0], the learner gives arm 0 the probability "
        f"{actual:.6g}, but the update rule gives it {expected:.6g}."
    )
    assert link.note in str(ledger)
    assert link.note in ledger._repr_markdown_()
    assert "false" in [text.get_text() for text in ll.figures.waterfall(ledger).axes[0].texts]


@pytest.mark.parametrize("proof", PROOFS)
@pytest.mark.parametrize("losses", [LOSSES[:1], 0 * LOSSES], ids=["one round", "zero losses"])
def test_a_game_that_cannot_expose_a_mutant_holds(proof, losses):
    assert audit_learner(proof, MUTANTS["flipped sign"], losses).holds


@pytest.mark.parametrize("eta", [1e-4, 50, 1e6, 1e50])
@pytest.mark.parametrize("mutant", ["flipped sign", "no update"])
def test_an_extreme_learning_rate_does_not_hide_a_mutant(eta, mutant):
    assert LABEL in ll.ledgers.theorem_6(MUTANTS[mutant](eta), LOSSES).broken


class Multiplicative:
    """Algorithm 1 as chapter 4 prints it, whose weights underflow to 0."""

    def __init__(self, eta, arms):
        self.eta, self.gamma, self.weights = eta, 0, np.ones(arms)

    def distribution(self):
        return self.weights / self.weights.sum()

    def update(self, arm, loss):
        self.weights[arm] *= np.exp(-self.eta * loss / self.distribution()[arm])


@pytest.mark.parametrize("eta", [0.3, 1, 10, 50])
@pytest.mark.parametrize(
    "losses", [LOSSES, np.tile([0.25, 0.75], (8, 1))], ids=["3 arms", "2 arms"]
)
@pytest.mark.parametrize("proof", [ll.ledgers.theorem_6, ll.ledgers.theorem_20_2])
def test_weights_that_underflow_give_the_moments_of_the_library(proof, losses, eta):
    expected = proof(ll.Exp3(eta), losses)
    actual = proof(Multiplicative(eta, losses.shape[1]), losses)
    assert actual.holds
    for label in ("(11a)", "(15), (16a)") if proof is ll.ledgers.theorem_6 else ("moment",):
        assert actual[label].left == pytest.approx(expected[label].left, rel=1e-9)


@pytest.mark.parametrize("eta", [3, 50, 1000])
def test_exp4_holds_when_expert_weights_underflow(eta):
    assert ll.ledgers.exp4(Reference(eta, advice=ADVICE), LOSSES).holds


@pytest.mark.parametrize("eta", [0.3, 3, 100])
def test_single_precision_follows_the_rule(eta):
    class SinglePrecision(Reference):
        dtype = np.float32

    assert ll.ledgers.theorem_6(SinglePrecision(eta), LOSSES)[LABEL].holds


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.floats(-3, 99),
    arrays(float, (5, 3), elements=st.sampled_from([-100, -1, -0.1, 0, 0.1, 0.2, 0.3, 1, 100])),
)
def test_rounding_of_ties_never_breaks_the_rule_for_the_library(exponent, losses):
    eta, table = 10**exponent, ll.adversaries.Table(losses, bounded=False)
    assert ll.ledgers.theorem_6(ll.Exp3(eta), table)[LABEL].holds
    assert ll.ledgers.theorem_20_2(ll.Exp3(eta, 0.3), table)[LABEL].holds
    assert ll.ledgers.exp4(ll.Exp4(eta, ADVICE), table)[LABEL].holds

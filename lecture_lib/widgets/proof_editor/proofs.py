"""The five proofs: each one's default game and challenges."""

from collections.abc import Callable
from dataclasses import dataclass

from lecture_lib.ledgers.ledger import ROUNDING_TOLERANCE
from lecture_lib.widgets.proof_editor import evaluation
from lecture_lib.widgets.proof_editor.evaluation import Entries, Evaluation

MAX_ENTRY_LENGTH = 2000


@dataclass(frozen=True)
class Field:
    label: str
    default: str  #: A default of several lines makes the field a text area.
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Challenge:
    task: str
    is_met: Callable[[Evaluation], bool]
    explanation: str  #: Shown once the challenge is met.


@dataclass(frozen=True)
class Proof:
    evaluate: Callable[[Entries], Evaluation]
    side_names: tuple[str, str]  #: The two sides of the conclusion.
    fields: dict[str, Field]
    challenges: list[Challenge]

    @property
    def defaults(self) -> dict[str, str]:
        return {key: field.default for key, field in self.fields.items()}

    def evaluate_entries(self, entries: Entries) -> Evaluation:
        for key, field in self.fields.items():
            if key not in entries:
                raise ValueError(f"This game has no {key!r}. Its link may have been truncated.")
            if len(entries[key]) > MAX_ENTRY_LENGTH:
                raise ValueError(f"The entry for {key!r} is over {MAX_ENTRY_LENGTH:,} characters.")
            if field.choices and entries[key] not in field.choices:
                found, choices = entries[key][:20], " or ".join(map(repr, field.choices))
                raise ValueError(f"The {key} is {found!r}, but it must be {choices}.")
        return self.evaluate(entries)


def _create_game_fields(eta: str, **extra_fields: Field) -> dict[str, Field]:
    losses = "0.2 0.9\n0.7 0.1\n0.3 0.8\n0.1 0.6"
    # The adversary comes last in a shared URL, so that a truncated URL is never a valid game.
    return {
        "losses": Field("Losses: a line for each round, a column for each arm", losses),
        "eta": Field("Step size η", eta),
        **extra_fields,
        "adversary": Field("Adversary", "fixed", ("fixed", "watching")),
    }


PROOFS = {
    "Proposition 4": Proof(
        evaluation.evaluate_proposition_4,
        ("mean estimate", "true loss"),
        {
            "losses": Field("Losses ℓ", "0.2 0.6 0.8"),
            "x": Field("Distribution x", "0.5 0.3 0.2"),
            # In a URL, a field called q would start the site's search.
            "draw": Field("Drawn from, if not x", ""),
            "adversary": Field("Adversary", "fixed", ("fixed", "peeking")),
        },
        [
            Challenge(
                "With fixed losses and a draw from x, make the estimate biased.",
                lambda trial: trial.dropped == ["every x(i) > 0"] and not trial.conclusion_holds,
                "An arm that is never drawn has the estimate 0, whatever it loses.",
            ),
            Challenge(
                "With fixed losses, make the mean estimate exactly twice the true loss, and not 0.",
                lambda trial: (
                    "fixed losses" not in trial.dropped
                    and not trial.conclusion_holds
                    and abs(trial.ledger.regret - 2 * trial.ledger.bound) < ROUNDING_TOLERANCE
                ),
                "The mean is off by the chance of the draw over the chance that you divide by.",
            ),
            Challenge(
                "Break two links, and keep the conclusion.",
                lambda trial: len(trial.ledger.broken) == 2 and trial.conclusion_holds,
                "Two errors can cancel, which is why a ledger checks each link.",
            ),
        ],
    ),
    "Theorem 9": Proof(
        evaluation.evaluate_theorem_9,
        ("regret", "bound"),
        _create_game_fields("0.5"),
        [
            Challenge(
                "Keep the hypothesis, and raise the regret to three quarters of the bound.",
                lambda trial: (
                    not trial.dropped and trial.ledger.regret >= 0.75 * trial.ledger.bound
                ),
                "Finding the best arm really can cost about ln n / η.",
            ),
            Challenge(
                "Break a link, and keep the conclusion.",
                lambda trial: bool(trial.ledger.broken) and trial.conclusion_holds,
                "Only the parabola needs the losses' sign, and the other links cover its error.",
            ),
            Challenge(
                "Break the conclusion.",
                lambda trial: not trial.conclusion_holds,
                "An arm's gain counts in full in the regret, but the bound weights it by x.",
            ),
        ],
    ),
    "Proposition 8": Proof(
        evaluation.evaluate_proposition_8,
        ("E[Reg]", "E[R̂]"),
        _create_game_fields("0.5"),
        [
            Challenge(
                "With fixed losses, make the printed equality true, at a regret above 0.",
                lambda trial: (
                    not trial.dropped
                    and trial.ledger.regret > ROUNDING_TOLERANCE
                    and trial.ledger["(11b)"].slack < ROUNDING_TOLERANCE
                ),
                "The best arm looks best in every run, so (11b) gives nothing away.",
            ),
            Challenge(
                "Break the conclusion.",
                lambda trial: not trial.conclusion_holds,
                "So the proposition itself needs fixed losses, and not only its proof.",
            ),
            Challenge(
                "Break (5), and keep the conclusion.",
                lambda trial: "(5)" in trial.ledger.broken and trial.conclusion_holds,
                "The best arm now depends on the draws, but the slack of (11b) covers the error.",
            ),
        ],
    ),
    "Theorem 6": Proof(
        evaluation.evaluate_theorem_6,
        ("E[Reg]", "bound"),
        _create_game_fields("0.3"),
        [
            Challenge(
                "Break (16b), and keep the conclusion.",
                lambda trial: "(16b)" in trial.ledger.broken and trial.conclusion_holds,
                "A proof can fail on a game on which its theorem is true.",
            ),
            Challenge(
                "Put a loss outside [0, 1], and break nothing.",
                lambda trial: "losses in [0, 1]" in trial.dropped and trial.ledger.holds,
                "(16b) needs only that the squared losses average at most 1.",
            ),
            Challenge(
                "Break the conclusion.",
                lambda trial: not trial.conclusion_holds,
                "The bound knows nothing of the losses' scale, and the regret grows with it.",
            ),
        ],
    ),
    "Theorem 20.2": Proof(
        evaluation.evaluate_theorem_20_2,
        ("E[Reg]", "bound"),
        _create_game_fields("0.15", gamma=Field("Share of uniform play γ", "0.3")),
        [
            Challenge(
                "Keep every hypothesis, and raise E[Reg] to a quarter of the bound.",
                lambda trial: not trial.dropped and trial.ledger.regret >= trial.ledger.bound / 4,
                "In so short a game the bound is loose: it pays for learning that barely begins.",
            ),
            Challenge(
                "Break “squares”, and no other link.",
                lambda trial: trial.ledger.broken == ["squares"],
                "“Exploring” never breaks alone: if the squares average at most 1, so do losses.",
            ),
            Challenge(
                "Break “p to q”.",
                lambda trial: "p to q" in trial.ledger.broken,
                "Dropping a factor 1 − γ lowers a negative term. The proof needs estimates ≥ 0.",
            ),
        ],
    ),
}


def get_proof(name: str) -> Proof:
    if name not in PROOFS:
        raise ValueError(f"No proof is called {name!r:.30}. Choose from {', '.join(PROOFS)}.")
    return PROOFS[name]

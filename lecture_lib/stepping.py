"""Playing one round at a time, with draws of your own choosing."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.engine.adapters import adapt_learner
from lecture_lib.engine.loss_tables import read_table
from lecture_lib.engine.rounds import apply_feedback, get_validated_distribution, validate_learner
from lecture_lib.estimators import estimate
from lecture_lib.lotteries import Draw
from lecture_lib.shapes import Array


@dataclass(frozen=True, eq=False)
class Step:
    """One round. The vectors have shape ``(arms,)``."""

    x: Array  #: The distribution that was played.
    arm: int  #: The arm that was drawn.
    loss: float  #: What the learner paid.
    estimate: Array  #: The estimate of equation (1), whatever the learner used.
    next_x: Array | None  #: The distribution for the next round, unless Exp4's advice has ended.

    def __repr__(self) -> str:
        return (
            f"played    {self.x.round(4)}\n"
            f"drew      arm {self.arm}, and paid {self.loss:g}\n"
            f"estimate  {self.estimate.round(4)}\n"
            f"next      {'none' if self.next_x is None else self.next_x.round(4)}"
        )


class Stepper:
    """A single run of a learner, in which the caller chooses what is drawn and what it costs.

    >>> import numpy as np
    >>> ll.Stepper(ll.Exp3(eta=np.log(2)), arms=2).step(arm=0, loss=0.5)
    played    [0.5 0.5]
    drew      arm 0, and paid 0.5
    estimate  [1. 0.]
    next      [0.3333 0.6667]
    """

    def __init__(self, learner: object, arms: int) -> None:
        self._learner = copy(adapt_learner(learner))  # it may count the rounds on itself
        shape = (checks.count("arms", arms, least=2),)
        validate_learner(self._learner, *shape, horizon=1)
        self._state, self._round = self._learner.start(shape), 1
        #: The distribution for the coming round, or for the last if the learner can play no more.
        self.x: Array = get_validated_distribution(
            self._learner, self._state, shape
        ).probabilities()

    def step(self, arm: int, loss: ArrayLike) -> Step:
        """Play a round. ``loss`` is the drawn arm's loss, or the vector of every arm's."""
        x, arm = self.x, checks.count("arm", arm, least=0)
        self._learner.check_game(len(x), self._round)
        if np.ndim(loss) == 0 and not self._learner.full_feedback:
            loss = np.full(len(x), checks.fraction("loss", loss))  # only one entry will be read
        if np.shape(loss) != x.shape:
            raise ValueError(
                f"loss is {loss!r}, but this round needs one for each of {len(x)} arms."
            )
        losses = read_table([loss])[0][0]
        estimates = estimate(x, arm, losses.take(arm, mode="clip"))  # refuses an impossible arm
        paid = apply_feedback(self._learner, self._state, Draw.of(x, arm), losses)
        self._round += 1
        try:
            self._learner.check_game(len(x), self._round)
        except ValueError:  # this round was valid, and only another would not be
            return Step(x, arm, float(paid), estimates, None)
        self.x = get_validated_distribution(self._learner, self._state, x.shape).probabilities()
        return Step(x, arm, float(paid), estimates, self.x)

"""The importance-weighted estimator: equation (1) of Lazarsfeld's lecture."""

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib.shapes import Array, PerRun


def importance_weight(loss: PerRun, chance: PerRun) -> PerRun:
    """The drawn arm's estimate: its loss divided by the probability with which it was drawn.

    >>> ll.estimators.importance_weight(0.6, 0.25)
    2.4
    """
    return loss / chance


def estimate(x: ArrayLike, arm: ArrayLike, loss: ArrayLike) -> Array:
    """Equation (1): ``loss / x[arm]`` at the drawn arm, and 0 at every other.

    ``x`` has shape ``(..., arms)``, and ``arm`` and ``loss`` have shape ``(...)``. The three
    broadcast, so one distribution serves many draws. The result has shape ``(..., arms)``.

    >>> ll.estimate([0.5, 0.25, 0.25], arm=1, loss=0.6)
    array([0. , 2.4, 0. ])
    """
    x = np.asarray(x, dtype=float)
    if not ((x >= 0).all() and np.allclose(x.sum(axis=-1), 1)):
        raise ValueError("x must be a distribution: non-negative numbers that sum to 1.")
    if not np.isfinite(loss).all():
        raise ValueError("loss must be a finite number.")
    is_drawn = np.asarray(arm)[..., None] == np.arange(x.shape[-1])
    if not is_drawn.any(axis=-1).all():
        raise ValueError(f"arm must be one of 0 to {x.shape[-1] - 1}: arms count from 0.")
    chance = (x * is_drawn).sum(axis=-1)
    if (chance == 0).any():
        raise ValueError("The arm has probability 0, so it cannot have been drawn.")
    return np.where(is_drawn, importance_weight(np.asarray(loss), chance)[..., None], 0.0)

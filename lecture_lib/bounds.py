"""Every regret bound in the two lectures. Logarithms are natural.

``arms`` is n and ``horizon`` is T. Arguments may be arrays, which broadcast.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib import checks
from lecture_lib.shapes import PerRun


def validate_size(arms: ArrayLike, horizon: ArrayLike) -> tuple[PerRun, PerRun]:
    """Validate ``arms`` and ``horizon``, and return them as floats or arrays."""
    n = checks.within("arms", arms, 2, checks.LARGEST, "a game needs at least 2.")
    return n, checks.positive("horizon", horizon)


def unmixed(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
    """Theorem 6, for ``Exp3.unmixed``: ``2 √(nT ln n)``.

    >>> round(ll.bounds.unmixed(arms=2, horizon=10_000))
    235
    """
    n, T = validate_size(arms, horizon)
    return 2 * np.sqrt(n * T * np.log(n))


def mixed(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
    """Corollary 20.3, for ``Exp3.mixed``: ``3 √(nT ln n)``.

    >>> round(ll.bounds.mixed(arms=2, horizon=10_000))
    353
    """
    n, T = validate_size(arms, horizon)
    return 3 * np.sqrt(n * T * np.log(n))


def black_box(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
    """Section 1 of Kesselheim's lecture, for ``Exp3.black_box``: ``3 (n ln n)^(1/3) T^(2/3)``.

    >>> round(ll.bounds.black_box(arms=2, horizon=10_000))
    1553
    """
    n, T = validate_size(arms, horizon)
    return 3 * np.cbrt(n * np.log(n) * T**2)


def full_feedback(arms: ArrayLike, horizon: ArrayLike) -> PerRun:
    """Remark 7, for ``MWU.tuned``: ``2 √(T ln n)``.

    >>> round(ll.bounds.full_feedback(arms=2, horizon=10_000))
    167
    """
    n, T = validate_size(arms, horizon)
    return 2 * np.sqrt(T * np.log(n))


def theorem_6(arms: ArrayLike, horizon: ArrayLike, eta: ArrayLike) -> PerRun:
    """Theorem 6 before η is chosen: ``ln n / η + ηnT``.

    >>> round(ll.bounds.theorem_6(arms=2, horizon=10_000, eta=0.01))
    269
    """
    n, T = validate_size(arms, horizon)
    learning_rate = checks.rate("eta", eta)
    return np.log(n) / learning_rate + learning_rate * n * T


def theorem_20_2(arms: ArrayLike, horizon: ArrayLike, eta: ArrayLike, gamma: ArrayLike) -> PerRun:
    """Theorem 20.2, as a bound on regret: ``ln n / η + ηnT + γT``.

    >>> round(ll.bounds.theorem_20_2(arms=2, horizon=10_000, eta=0.01, gamma=0.02))
    469
    """
    return theorem_6(arms, horizon, eta) + checks.fraction("gamma", gamma) * np.asarray(horizon)


def black_box_at(arms: ArrayLike, horizon: ArrayLike, gamma: ArrayLike) -> PerRun:
    """The black-box bound before γ is chosen: ``n ln n / γ² + 2γT``.

    >>> round(ll.bounds.black_box_at(arms=2, horizon=10_000, gamma=0.1))
    2139
    """
    n, T = validate_size(arms, horizon)
    exploration_rate = checks.positive("gamma", checks.fraction("gamma", gamma))
    return n * np.log(n) / exploration_rate**2 + 2 * exploration_rate * T


def theorem_9(eta: float, x: ArrayLike, losses: ArrayLike) -> PerRun:
    """Equation (13), and Lemma 20.1: ``ln n / η + η Σ ⟨x_t, ℓ_t²⟩``.

    ``x`` and ``losses`` have shape ``(..., rounds, arms)``, and the result has shape ``(...)``.

    >>> round(float(ll.bounds.theorem_9(1.0, [[0.9, 0.1]], [[0, 10]])), 2)
    10.69
    """
    squares = np.square(losses, dtype=float)
    second_moment = (squares * x).sum(axis=(-2, -1))
    return np.log(squares.shape[-1]) / checks.rate("eta", eta) + eta * second_moment


def equation_12(eta: float, losses: ArrayLike) -> PerRun:
    """Equation (12): ``ln n / η + η Σ ‖ℓ_t‖∞²``, with shapes as in ``theorem_9``.

    >>> round(float(ll.bounds.equation_12(1.0, [[0, 10]])), 2)
    100.69
    """
    squares = np.square(losses, dtype=float)
    squared_norms = squares.max(axis=-1).sum(axis=-1)
    return np.log(squares.shape[-1]) / checks.rate("eta", eta) + eta * squared_norms


def first_useful_horizon(bound: Callable[[int, int], float], arms: int) -> int:
    """The first T at which a sublinear bound is below the trivial bound T.

    >>> ll.bounds.first_useful_horizon(ll.bounds.unmixed, arms=5)
    33
    """
    low, high = 0, 2**62
    if not bound(arms, high) < high:
        raise ValueError(f"bound({arms}, T) is not below T at T = 2^62, but it must be sublinear.")
    while high - low > 1:  # the bisect module's indices have only 32 bits in Pyodide
        T = (low + high) // 2
        low, high = (low, T) if bound(arms, T) < T else (T, high)
    return high

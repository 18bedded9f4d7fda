"""Choosing between NumPy and the compiled backend, without importing Numba."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from lecture_lib.engine.adapters import has_user_code
from lecture_lib.engine.batches import Batch
from lecture_lib.lotteries import Weights
from lecture_lib.protocol import Oblivious

BACKENDS = ("auto", "numpy", "numba")
#: A cost model, from ``make bench``. Only its ratios matter, and they vary little by machine.
COMPILE_SECONDS = 2.5
SAVED_SECONDS_PER_SINGLE_ROUND, SAVED_SECONDS_PER_BATCH_ROUND = 3e-6, 9e-6
SAVED_SECONDS_PER_DRAW, SAVED_SECONDS_PER_WEIGHT = 10e-9, 0.5e-9

#: The kernels that this process has compiled, by ``get_kernel_key``.
KERNELS: dict[Hashable, Any] = {}


def select_backends(batches: Sequence[Batch], backend: str, *, is_local: bool = True) -> list[str]:
    """Return ``"numpy"`` or ``"numba"`` for each batch. ``is_local`` says that this process plays.

    ``"auto"`` compiles a kernel if its batches together save more time than compiling takes.
    """
    if backend not in BACKENDS:
        raise ValueError(f"backend is {backend!r}, but it must be one of {BACKENDS}.")
    if backend == "numba":
        _validate_compilable(batches)
    if backend != "auto":
        return [backend] * len(batches)
    keys = [get_kernel_key(batch) for batch in batches]
    saved_seconds: dict[Hashable, float] = defaultdict(float)
    for key, batch in zip(keys, batches, strict=True):
        saved_seconds[key] += _estimate_saved_seconds(batch)
    # Where the backends round differently, a result must not depend on what was compiled earlier.
    compiled = {*KERNELS} if KERNELS and is_local and _is_exp_identical() else set()
    compiled |= {key for key, seconds in saved_seconds.items() if seconds > COMPILE_SECONDS}
    return ["numba" if key and key in compiled and _has_numba() else "numpy" for key in keys]


def get_kernel_key(batch: Batch) -> Hashable:
    """Return what a kernel is compiled for, or None if the batch needs NumPy."""
    learner, adversary = batch.learner, batch.adversary
    if has_user_code(learner) or has_user_code(adversary) or not isinstance(adversary, Oblivious):
        return None
    if type(learner.start((2,))) is not Weights:
        return None
    return type(learner).play, type(learner).update, adversary.arms


def _validate_compilable(batches: Sequence[Batch]) -> None:
    if not all(map(get_kernel_key, batches)):
        raise ValueError(
            "backend is 'numba', which plays only the library's Exp3, Exp3IX, Exp3S and Uniform, "
            "on a table or on Bernoulli. Use backend='auto' for any other game."
        )
    if not _has_numba():
        raise ModuleNotFoundError(
            "backend is 'numba', but Numba is not installed. Install this library with the "
            "extra [fast], or use backend='auto'."
        )


def _estimate_saved_seconds(batch: Batch) -> float:
    runs, adversary = batch.runs, batch.adversary
    per_round = SAVED_SECONDS_PER_BATCH_ROUND if runs > 1 else SAVED_SECONDS_PER_SINGLE_ROUND
    per_run = SAVED_SECONDS_PER_DRAW + SAVED_SECONDS_PER_WEIGHT * adversary.arms
    return adversary.horizon * (per_round + runs * per_run)


def _has_numba() -> bool:
    return find_spec("numba") is not None


@cache
def _is_exp_identical() -> bool:
    """Return whether NumPy's exp is the C library's, as Numba's is. With AVX-512 it is not."""
    exponents = np.linspace(-50, 0, 5000)
    return bool(np.exp(exponents).tolist() == list(map(math.exp, exponents)))

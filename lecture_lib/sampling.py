"""Sample means, their standard errors, and the margin within which two of them agree."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lecture_lib.shapes import PerRun

#: The probability that a normal variable is within four standard deviations of its mean.
MARGIN_CONFIDENCE = math.erf(4 / math.sqrt(2))


@dataclass(frozen=True)
class Sampled:
    """A number that comes from sampling, or an array of them."""

    value: PerRun
    standard_error: PerRun  #: In the same shape.
    #: The standard error's degrees of freedom: the sample count less 1, or infinity if it is exact.
    freedom: PerRun = math.inf


def mean(samples: ArrayLike) -> Sampled:
    """The mean along the first axis, with its standard error, as ``check`` and ``table`` take it.

    The masked entries of a masked array are ignored.

    >>> ll.table(["mean"], [[ll.mean([1, 3])]])
    mean
    2.0 ± 1.0
    """
    values: np.ma.MaskedArray = np.ma.asarray(samples, dtype=float)
    count = values.count(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        average = values.filled(0).sum(axis=0) / count
        variance = ((values - average).filled(0) ** 2).sum(axis=0) / (count - 1)
        error = np.where(count > 1, np.sqrt(variance) / np.sqrt(count), np.inf)[()]
    return Sampled(average, error, count - 1)


def standard_error(samples: ArrayLike) -> PerRun:
    """The standard error of ``mean(samples)``. One sample gives infinity.

    >>> float(ll.standard_error([1, 3]))
    1.0
    """
    return mean(samples).standard_error


def compute_margin(*sides: Sampled) -> PerRun:
    """The sampling margin of a sum or difference of independent ``sides``, which broadcast.

    Each standard error is scaled by the quantile of Student's t that stands for four normal
    standard errors, and the results are added in quadrature. Unlike Welch's approximation, this
    keeps the confidence when a small sample is compared with a large one. The margin
    is 0 if no side has a standard error, and infinite if a side is a single sample.

    >>> round(float(compute_margin(Sampled(0, 3), Sampled(0, 4))), 2)
    20.0
    """
    variance: PerRun = 0.0
    for side in sides:
        distinct, indices = np.unique(np.maximum(side.freedom, 1), return_inverse=True)
        quantiles = np.array([compute_t_quantile(each, MARGIN_CONFIDENCE) for each in distinct])
        factor = quantiles[indices].reshape(np.shape(side.freedom))
        variance = variance + (factor * np.asarray(side.standard_error)) ** 2
    return np.sqrt(variance)


def compute_t_quantile(freedom: float, confidence: float) -> float:
    """The ``confidence`` quantile of |t|, for Student's t with ``freedom`` ≥ 1 degrees of freedom.

    With ``t = √ν sinh u``, the density of u is proportional to ``cosh(u)^-ν``. Its tail decays
    exponentially even for ν = 1, so a uniform grid gives a relative error below 1e-5.
    """
    freedom = min(freedom, 1e8)  # indistinguishable from the normal distribution
    edges = np.linspace(np.arccosh(np.exp(40 / freedom)), 0, 4001)
    tail = (np.cosh((edges[:-1] + edges[1:]) / 2) ** -freedom).cumsum()
    u = np.interp(np.log((1 - confidence) * tail[-1]), np.log(tail), edges[1:])
    return float(np.sqrt(freedom) * np.sinh(u))

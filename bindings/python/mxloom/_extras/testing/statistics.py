"""Tests whether a generator's samples follow a distribution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

__all__ = [
    "chi_square_check",
    "gen_buckets_probs_with_ppf",
    "mean_check",
    "var_check",
    "verify_generator",
]


def gen_buckets_probs_with_ppf(
    ppf: Callable[[float], float], nbuckets: int
) -> tuple[list[tuple[float, float]], list[float]]:
    """Equally likely intervals, from a quantile function, and their probabilities."""
    edges = [ppf(edge / nbuckets) for edge in range(nbuckets + 1)]
    return list(pairwise(edges)), [1 / nbuckets] * nbuckets


def mean_check(
    generator: Callable[[int], Any], mu: float, sigma: float, nsamples: int = 1000000
) -> bool:
    """Whether the sample mean is within three standard errors of `mu`."""
    return bool(abs(np.mean(generator(nsamples)) - mu) < 3 * sigma / np.sqrt(nsamples))


def var_check(generator: Callable[[int], Any], sigma: float, nsamples: int = 1000000) -> bool:
    """Whether the sample variance is within three standard errors of a normal's."""
    error = sigma**2 * np.sqrt(2 / (nsamples - 1))
    return bool(abs(np.var(generator(nsamples), ddof=1) - sigma**2) < 3 * error)


def chi_square_check(
    generator: Callable[[int], Any],
    buckets: Sequence[Any],
    probs: Sequence[float],
    nsamples: int = 1000000,
) -> tuple[float, Any, Any]:
    """Pearson's p-value, with the observed and expected counts.

    A bucket is a value, or an interval that includes its lower end.
    """
    from scipy import stats  # type: ignore[import-untyped]

    samples = np.sort(np.ravel(generator(nsamples)).astype(float))
    edges = np.asarray(buckets, float)
    if edges.ndim == 2:
        observed = np.diff(np.searchsorted(samples, edges)).ravel()
    else:
        observed = np.searchsorted(samples, edges, "right") - np.searchsorted(samples, edges)
    expected = nsamples * np.asarray(probs, float)
    statistic = np.sum((observed - expected) ** 2 / expected)
    return float(stats.chi2.sf(statistic, len(buckets) - 1)), observed, expected


def verify_generator(
    generator: Callable[[int], Any],
    buckets: Sequence[Any],
    probs: Sequence[float],
    nsamples: int = 1000000,
    nrepeat: int = 5,
    success_rate: float = 0.2,
    alpha: float = 0.05,
) -> list[float]:
    """Requires a share of repeated chi-square tests to pass at `alpha`. Returns their p-values."""
    trials = [chi_square_check(generator, buckets, probs, nsamples) for _ in range(nrepeat)]
    p_values = [trial[0] for trial in trials]
    if sum(p > alpha for p in p_values) < success_rate * nrepeat:
        _, observed, expected = trials[-1]
        raise AssertionError(f"the p-values are {p_values}; got {observed}, not {expected}")
    return p_values

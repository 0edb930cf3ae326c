"""Collects the ranges of a model's values while it runs on sample data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom._api.errors import InvalidValueError
from mxloom._api.nd_ndarray import NDArray, array
from mxloom._extras.by_name import on_arrays

__all__ = ["combine_histogram"]

_BINS = 8001
Histogram = tuple[Any, Any, float, float, float]
"""Counts, edges, the least and the greatest value, and the larger magnitude of those two."""


def combine_histogram(
    old_hist: Histogram, arr: Any, new_min: float, new_max: float, new_th: float
) -> Histogram:
    """Adds values to a histogram around 0. It gains bins of the same width if it has to grow."""
    counts, _, low, high, limit = old_hist
    width = 2 * limit / len(counts)
    more = math.ceil((new_th - limit) / width) if new_th > limit else 0
    limit += more * width
    added, edges = np.histogram(arr, len(counts) + 2 * more, (-limit, limit))
    return np.pad(counts, more) + added, edges, min(low, new_min), max(high, new_max), limit


class Collector:
    """Its `collect` is a monitor callback for the floating-point model."""

    def __init__(self, sources: Mapping[str, str], mode: str) -> None:
        self._sources, self._wanted, self._mode = sources, set(sources.values()), mode
        self._seen: dict[str, Histogram] = {}

    def collect(self, name: str, arr: NDArray) -> None:
        if name not in self._wanted or not (values := arr.asnumpy()).any():
            return
        low, high = float(values.min()), float(values.max())
        if not math.isfinite(limit := max(-low, high)):
            raise InvalidValueError(f"'{name}' is not finite on the calibration data")
        empty: Histogram = (np.zeros(_BINS), None, low, high, limit)
        counts, edges, least, greatest, reach = self._seen.get(name, empty)
        if limit > 2 * reach * _BINS / len(counts):
            # The old counts move to wider bins, so that their number stays bounded.
            counts = np.histogram(
                (edges[1:] + edges[:-1]) / 2, _BINS, (-limit, limit), weights=counts
            )[0]
            reach = limit
        self._seen[name] = combine_histogram(
            (counts, edges, least, greatest, reach), values, low, high, limit
        )

    def limits(self) -> dict[str, tuple[float, float]]:
        return {
            node: self._range(self._seen[name])
            for node, name in self._sources.items()
            if name in self._seen
        }

    def _range(self, histogram: Histogram) -> tuple[float, float]:
        counts, edges, low, high, _ = histogram
        if self._mode == "naive":
            return low, high
        limit = float(on_arrays("_contrib_calibrate_entropy", array(counts), array(edges))[0])
        return (0 if low >= 0 else -limit), limit

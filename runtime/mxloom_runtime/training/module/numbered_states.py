"""Matches the states that MXNet's Module saved by number to the parameters.

On `c` contexts, copy `k` of parameter `i` has the number `i * c + k`. The file does not give `c`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.snapshot import Snapshot

_MAX_CONTEXTS = 256


def numbers_by_name(
    snapshot: Snapshot,
    label: str,
    live: Optimizer,
    weights: Mapping[str, NDArray],
    trained: Collection[str],
) -> dict[str, Sequence[Key]]:
    """For each parameter that has a state, the numbers of its copies in the file."""
    names, numbers = list(weights), [key for key in snapshot.entries if isinstance(key, int)]
    fitting: list[dict[str, Sequence[Key]]] = []
    refusals: list[MXNetError] = []
    for copies in range(1, min(len(numbers), _MAX_CONTEXTS) + 1):
        found = Counter(number // copies for number in numbers)
        if set(found.values()) != {copies} or not 0 <= min(found) <= max(found) < len(names):
            continue
        try:
            snapshot.require_fit(label, live, {n: weights[names[n // copies]] for n in numbers})
        except MXNetError as error:
            refusals.append(error)
            continue
        fitting.append({names[i]: range(i * copies, (i + 1) * copies) for i in found})
        if fitting[-1].keys() == set(trained):
            return fitting[-1]
    if len(fitting) > 1:
        raise MXNetError(
            f"{label} does not say on how many contexts it was saved, and several numbers fit: "
            "load it with the fixed parameters that it was saved with"
        )
    if not fitting:
        unfit = f"{label} has {len(numbers)} numbered states, which do not fit the parameters here"
        raise refusals[0] if refusals else MXNetError(unfit)
    return fitting[0]

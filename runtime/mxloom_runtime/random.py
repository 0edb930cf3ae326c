"""The generators that random draws come from."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

_generator: np.random.Generator | None = None
_worker_seeds: np.random.SeedSequence | None = None
_is_seeded = False


class _Worker(threading.local):
    generator: np.random.Generator | None = None


_worker = _Worker()


def generator() -> np.random.Generator:
    return _worker.generator or shared_generator()


def shared_generator() -> np.random.Generator:
    global _generator
    if _generator is None:
        _generator = np.random.default_rng()
    return _generator


def seed(seed_state: int) -> None:
    global _is_seeded, _worker_seeds
    # In place, because bound executors hold the generator.
    generator().bit_generator.state = np.random.PCG64(seed_state % 2**64).state
    if not _worker.generator:
        _is_seeded, _worker_seeds = True, np.random.SeedSequence(seed_state % 2**64)


def shuffles_follow_numpy() -> bool:
    """MXNet's do. Here `seed` stands in for `np.random.seed` in a program that never calls that."""
    # `np.random.seed` drops the seed sequence that NumPy's global generator began with.
    legacy = np.random.mtrand._rand._bit_generator
    return not _is_seeded or legacy._seed_seq is None  # type: ignore[attr-defined]


def permutation(length: int) -> np.ndarray:
    return (np.random if shuffles_follow_numpy() else generator()).permutation(length)


def worker_seeds() -> np.random.SeedSequence:
    """A new source of seeds that follows `seed`, and takes no draw from the shared generator."""
    return _worker_seeds.spawn(1)[0] if _worker_seeds else np.random.SeedSequence()


@contextmanager
def drawing_from(seeds: np.random.SeedSequence) -> Iterator[None]:
    """Makes this thread's draws independent of when other threads draw."""
    outer, _worker.generator = _worker.generator, np.random.default_rng(seeds)
    try:
        yield
    finally:
        _worker.generator = outer

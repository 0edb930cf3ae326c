"""The random number generators."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

_generator: np.random.Generator | None = None
_seeding: Seeding | None = None


@dataclass(frozen=True, eq=False)
class Seeding:
    """One call of `seed`."""

    value: int
    for_workers: np.random.SeedSequence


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
    global _seeding
    # In place, because bound executors hold the generator.
    generator().bit_generator.state = np.random.PCG64(seed_state % 2**64).state
    if not _worker.generator:
        _seeding = Seeding(seed_state, np.random.SeedSequence(seed_state % 2**64))


def last_seeding() -> Seeding | None:
    return _seeding


def worker_seeds() -> np.random.SeedSequence:
    """A new seed sequence that depends on `seed`, and does not advance the shared generator."""
    return _seeding.for_workers.spawn(1)[0] if _seeding else np.random.SeedSequence()


@contextmanager
def drawing_from(source: np.random.SeedSequence | np.random.Generator) -> Iterator[None]:
    """Gives this thread its own generator, so its draws do not depend on other threads."""
    outer, _worker.generator = _worker.generator, np.random.default_rng(source)
    try:
        yield
    finally:
        _worker.generator = outer

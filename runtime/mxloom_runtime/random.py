"""The one generator that all random draws come from."""

import numpy as np

_generator: "np.random.Generator | None" = None


def generator() -> "np.random.Generator":
    global _generator
    if _generator is None:
        _generator = np.random.default_rng()
    return _generator


def seed(seed_state: int) -> None:
    # In place, because bound executors hold the generator.
    generator().bit_generator.state = np.random.PCG64(seed_state % 2**64).state

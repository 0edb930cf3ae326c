"""Reverse-mode differentiation: the backward pass that the tape and the graph planner share.

A gradient is whatever the caller's two functions work on: values, recorded arrays, or the memory
slots of a plan.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import compress
from typing import Any, Protocol, TypeVar

from mxloom_runtime.core.memory import keep_freed_memory

Edge = tuple[Any, int]
"""A node, and the position of one of its outputs."""


class Differentiable(Hashable, Protocol):
    @property
    def sources(self) -> Sequence[Edge | None]:
        """One for each input. None is a constant."""

    @property
    def output_count(self) -> int: ...


N = TypeVar("N", bound=Differentiable)
G = TypeVar("G")


def depending_on(steps: Iterable[Differentiable], starts: Iterable[Hashable]) -> set[Hashable]:
    """The start nodes and every step that depends on one, in topological order."""
    found = set(starts)
    for step in steps:
        for source in step.sources:
            if source and source[0] in found:
                found.add(step)
                break
    return found


def backpropagate(
    steps: Sequence[N],
    seeds: Iterable[tuple[Edge, G]],
    wanted: Collection[Edge],
    differentiate: Callable[[N, list[G | None], list[bool]], Sequence[G | None]],
    add_up: Callable[[Sequence[G]], G],
    losses: Collection[N] = (),
) -> dict[Edge, G]:
    """The gradient of each wanted edge that the seeds reach.

    `differentiate` gets a step, the gradients of its outputs, and which inputs need one. A step
    that no gradient reaches is skipped, unless it is in `losses`, which need no incoming gradient.
    """
    keep_freed_memory()
    useful = depending_on(steps, [edge[0] for edge in wanted])
    terms: dict[Edge, list[G]] = {}
    for edge, seed in seeds:
        terms.setdefault(edge, []).append(seed)
    found: dict[Edge, G] = {}
    for step in reversed(steps):
        if step not in useful:
            continue
        is_reached = step in losses
        heads: list[G | None] = []
        for position in range(step.output_count):
            if parts := terms.pop(edge := (step, position), None):
                is_reached = True
                heads.append(head := add_up(parts) if len(parts) > 1 else parts[0])
                if edge in wanted:
                    found[edge] = head
            else:
                heads.append(None)
        needed = [source is not None and source[0] in useful for source in step.sources]
        if is_reached and True in needed:
            gradients = differentiate(step, heads, needed)
            for source, gradient in compress(zip(step.sources, gradients, strict=True), needed):
                if source and gradient is not None:
                    terms.setdefault(source, []).append(gradient)
    for edge in wanted:
        if edge in terms:
            found[edge] = add_up(terms[edge])
    return found

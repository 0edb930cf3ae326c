"""Checks that all ranks make the same call before they exchange data, and reports mismatches."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.failure import Part
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.description import describe

CALL = "the call"
_END, _REFUSAL = "the end", "a refusal"


class Facts:
    """What ranks must agree on. Only a hash is sent, unless the hashes differ."""

    def __init__(self, by_subject: Mapping[str, Sequence[Part]]) -> None:
        self.by_subject = by_subject
        text = ascii(sorted(by_subject.items())).encode()
        self.digest = int.from_bytes(hashlib.blake2b(text, digest_size=7).digest())


def call(name: str) -> Facts:
    return Facts({CALL: [name]})


ENDING = call(_END)


def refusal(error: BaseException) -> Facts:
    return Facts({CALL: [_REFUSAL], "its cause": [str(error) or type(error).__name__]})


def arrays(layouts: Mapping[Key, tuple[Shape, DType, str]]) -> Facts:
    return Facts(
        {
            f"key {key!r}": [f"{stype} {dtype}".removeprefix("default "), " of shape ", shape]
            for key, (shape, dtype, stype) in layouts.items()
        }
    )


def settings(optimizer: Optimizer) -> Facts:
    """Each rank runs its own optimizer, so a different setting makes the weights diverge."""
    described = describe(optimizer) or {"name": "a host's own", "settings": {}, "scheduler": None}
    parameters = optimizer.param_dict.items()
    found = {
        "kind": described["name"],
        "learning_rate": optimizer.lr,
        "rescale_grad": optimizer.rescale_grad,
        "wd": optimizer.wd,
        "clip_gradient": optimizer.clip_gradient,
        **described["settings"],
        "param_idx2name": sorted(map(repr, optimizer.idx2name.items())),
        "lr_scheduler": described["scheduler"],
        "lr_mult": _other_than_one(optimizer.lr_mult | {k: p.lr_mult for k, p in parameters}),
        "wd_mult": _other_than_one(optimizer.wd_mult | {k: p.wd_mult for k, p in parameters}),
        "num_update": optimizer.num_update,
        "calls into the host": optimizer.calls_host,
    }
    return Facts({f"the optimizer's {name}": [str(value)] for name, value in found.items()})


def _other_than_one(multipliers: Mapping[Key, float]) -> list[str]:
    return sorted(f"{key}: {float(value)}" for key, value in multipliers.items() if value != 1)


def culprit(by_rank: Sequence[Mapping[str, Any]], own_rank: int) -> tuple[str, int]:
    """The journal's event for why a rank's call fails, and the rank that caused it."""
    calls = [facts[CALL] for facts in by_rank]
    for event, call_name in (("needed", _END), ("blames", _REFUSAL)):
        if [call_name] in calls and calls[own_rank] not in ([_END], [_REFUSAL]):
            return event, calls.index([call_name])
    return "blames", own_rank


def ended(rank: int) -> MXNetError:
    return MXNetError(f"rank {rank} has ended, and this call needs every rank")


def disagreement(by_rank: Sequence[Mapping[str, Any]]) -> MXNetError:
    """The error message, the same on every rank.

    Shapes are lists here, having been through JSON.
    """
    for rank, facts in enumerate(by_rank):
        if facts[CALL] == [_END]:
            return ended(rank)
    for rank, facts in enumerate(by_rank):
        if facts[CALL] == [_REFUSAL]:
            return MXNetError(f"the call failed on rank {rank}: {facts['its cause'][0]}")
    subjects = dict.fromkeys([CALL, *(subject for facts in by_rank for subject in facts)])
    subject, rank = next(
        (subject, rank)
        for subject in subjects
        for rank, facts in enumerate(by_rank)
        if facts.get(subject) != by_rank[0].get(subject)
    )
    first, other = (
        [tuple(p) if isinstance(p, list) else p for p in by_rank[each].get(subject, ["none"])]
        for each in (0, rank)
    )
    return MXNetError(
        f"ranks disagree on {subject}: rank 0 has ", *first, f", but rank {rank} has ", *other
    )

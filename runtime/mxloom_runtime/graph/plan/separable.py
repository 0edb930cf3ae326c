"""Fuses a depthwise convolution with the 1 x 1 convolutions around it, for inference."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from mxloom_runtime.backends.arguments import Activation, Window2d
from mxloom_runtime.backends.program import Program
from mxloom_runtime.graph.plan.buffers import Buffer, Slot
from mxloom_runtime.graph.plan.chain_task import ChainTask
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.tasks import CompiledTask, Task
from mxloom_runtime.operators.nn.convolution import ConvolutionLowering
from mxloom_runtime.operators.nn.windows import Window

_FEWEST_CHANNELS = 8
"""The kernel's vectors run along the channels."""
_WIDEST_IMAGE, _LONGEST_SPAN = 2048, 64
"""Its scratch memory holds whole rows, with their padding."""
_MOST_SLIDING_TERMS = 128
"""Of an expansion that is not 1 x 1. With more, the general methods are faster."""


class _Separable(CompiledTask):
    def __init__(self, stages: Mapping[str, ChainTask]) -> None:
        """The depthwise convolution, after the expansion or before the projection or both."""
        chains = list(stages.values())
        self._stages, self.name = stages, "+".join(chain.name for chain in chains)
        inner = [chain.writes[0] for chain in chains[:-1]]
        self.reads = [slot for chain in chains for slot in chain.reads if slot not in inner]
        self.writes, self.data, self.added = chains[-1].writes, self.reads[0], chains[-1].added
        self.reads_blocked = "expansion" not in stages or _is_pointwise(chains[0])
        self.blocked: Collection[Slot] = ()

    def emit(self, program: Program, frame: Frame) -> None:
        *_, last = self._stages.values()
        arguments: dict[str, Any] = {}
        for name, chain in self._stages.items():
            arguments["weight" if name == "projection" else name] = frame[chain.first.inputs[1]]
            prefix = "" if chain is last else f"{name}_"
            folded = chain.scale_and_shift(program, frame)
            arguments[f"{prefix}scale"], arguments[f"{prefix}shift"] = folded
            arguments[f"{prefix}activation"] = chain.activation
        for name in ("expansion", "depthwise"):
            arguments.setdefault(f"{name}_activation", Activation.IDENTITY)
        data, output, depthwise = frame[self.data], frame[self.writes[0]], self._stages["depthwise"]
        program.convolve_separable(
            output=output,
            data=data,
            added=self.added and frame[self.added],
            # With no expansion, the projection's window is the 1 x 1 one that stands for none.
            expansion_window=_geometry(self._stages.get("expansion", last)),
            window=_geometry(depthwise),
            samples=len(data),
            channels=data.shape[1],
            middle=depthwise.writes[0].shape[1],
            filters=output.shape[1],
            data_is_blocked=self.data in self.blocked,
            output_is_blocked=self.writes[0] in self.blocked,
            **arguments,
        )


def _geometry(chain: ChainTask) -> Window2d:
    window = Window.of(chain.first.operation.kernel.settings)
    return window.over(chain.first.inputs[0].shape, chain.writes[0].shape)


def _window(chain: ChainTask, groups: int) -> Window | None:
    """If it is a convolution with this many groups, on a device that can fuse it."""
    lowering, shape = chain.first.lowering, chain.first.inputs[0].shape
    if not isinstance(lowering, ConvolutionLowering) or lowering.settings["num_group"] != groups:
        return None
    can_fuse = lowering.back_end.offers("convolve_separable") and shape[-1] <= _WIDEST_IMAGE
    return Window.of(lowering.settings) if can_fuse else None


def _is_pointwise(chain: ChainTask) -> bool:
    window = _window(chain, 1)
    return window is not None and {*window.kernel, *window.stride} == {1} and not any(window.pad)


def _is_expansion(chain: ChainTask) -> bool:
    window = _window(chain, 1)
    return _is_pointwise(chain) or (
        window is not None
        and math.prod(chain.first.inputs[1].shape[1:]) <= _MOST_SLIDING_TERMS
        and max(*window.span, *window.pad, *window.stride) <= _LONGEST_SPAN
    )


def _is_depthwise(chain: ChainTask) -> bool:
    if not isinstance(chain.first.lowering, ConvolutionLowering):
        return False
    channels = chain.writes[0].shape[1]
    window = _window(chain, channels)
    return (
        window is not None
        and chain.first.inputs[0].shape[1] == channels >= _FEWEST_CHANNELS
        and max(*window.span, *window.pad, *window.stride) <= _LONGEST_SPAN
    )


_TESTS = {"expansion": _is_expansion, "depthwise": _is_depthwise, "projection": _is_pointwise}
_FORMS = (tuple(_TESTS), ("depthwise", "projection"), ("expansion", "depthwise"))


def fused(tasks: Sequence[Task], results: Sequence[Slot]) -> list[Task]:
    readers = Counter(s.buffer for s in (*results, *(s for task in tasks for s in task.reads)))
    tasks = list(_with_blocks(tasks, readers))
    blocks = [task for task in tasks if isinstance(task, _Separable)]
    blocked = _blocked_values(blocks, readers)
    for block in blocks:
        block.blocked = blocked
    return tasks


def _blocked_values(blocks: Sequence[_Separable], readers: Counter[Buffer]) -> set[Slot]:
    """Those that only blocks use, and that can therefore stay in their kernel's layout."""
    uses = Counter(block.added for block in blocks)
    uses.update(block.data for block in blocks if block.reads_blocked)
    blocked = {s for block in blocks for s in block.writes if uses[s] == readers[s.buffer]}
    # An output has the layout of what is added to it, so such values form trees with one layout.
    roots: dict[Slot, Slot] = {}
    for block in blocks:
        if block.added:
            roots[block.writes[0]] = roots.setdefault(block.added, block.added)
    plain = {root for slot, root in roots.items() if slot not in blocked}
    return {slot for slot in blocked if roots.get(slot) not in plain}


def _with_blocks(tasks: Sequence[Task], readers: Counter[Buffer]) -> Iterator[Task]:

    def feeds(chain: ChainTask, follower: ChainTask) -> bool:
        value = chain.writes[0]
        return not chain.added and follower.first.inputs[0] == value and readers[value.buffer] == 1

    def block_at(start: int, form: Sequence[str]) -> _Separable | None:
        chains = [task for task in tasks[start : start + len(form)] if isinstance(task, ChainTask)]
        if len(chains) < len(form) or not all(map(feeds, chains, chains[1:])):
            return None
        stages = dict(zip(form, chains, strict=True))
        return _Separable(stages) if all(_TESTS[n](c) for n, c in stages.items()) else None

    at = 0
    while at < len(tasks):
        for form in _FORMS:
            if block := block_at(at, form):
                yield block
                at += len(form)
                break
        else:
            yield tasks[at]
            at += 1

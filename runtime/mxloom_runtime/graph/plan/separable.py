"""Fuses a depthwise convolution with the 1 x 1 convolutions around it, for inference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.backends.program import Program
from mxloom_runtime.graph.plan.buffers import Buffer, Slot
from mxloom_runtime.graph.plan.chain_task import ChainTask
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.tasks import CompiledTask, Task
from mxloom_runtime.operators.nn.convolution import ConvolutionLowering
from mxloom_runtime.operators.nn.windows import Window

_CLAMPS = (Activation.IDENTITY, Activation.RELU, Activation.RELU6)
_FEWEST_CHANNELS = 8
"""The kernel's vectors run along the channels."""
_WIDEST_IMAGE, _LONGEST_SPAN = 2048, 64
"""Its scratch memory holds whole rows, with their padding."""


class _Separable(CompiledTask):
    def __init__(self, chains: Sequence[ChainTask]) -> None:
        """The expansion if there is one, the depthwise convolution and the projection."""
        self._chains, self.name = chains, "+".join(chain.name for chain in chains)
        inner = [chain.writes[0] for chain in chains[:-1]]
        self.reads = [slot for chain in chains for slot in chain.reads if slot not in inner]
        self.writes, self.data, self.added = chains[-1].writes, self.reads[0], chains[-1].added
        self.blocked: Collection[Slot] = ()

    def emit(self, program: Program, frame: Frame) -> None:
        *inner, projection = self._chains
        data, depthwise = frame[self.data], inner[-1].first
        stages: dict[str, Any] = {"expansion_activation": Activation.IDENTITY}
        for name, chain in zip(("expansion", "depthwise")[-len(inner) :], inner, strict=True):
            stages[name] = frame[chain.first.inputs[1]]
            stages[f"{name}_scale"], stages[f"{name}_shift"] = chain.scale_and_shift(program, frame)
            stages[f"{name}_activation"] = chain.activation
        scale, shift = projection.scale_and_shift(program, frame)
        output, middle = frame[self.writes[0]], depthwise.inputs[0].shape
        program.convolve_separable(
            output=output,
            data=data,
            weight=frame[projection.first.inputs[1]],
            scale=scale,
            shift=shift,
            added=self.added and frame[self.added],
            window=Window.of(depthwise.operation.kernel.settings).over(middle, output.shape),
            samples=len(data),
            channels=data.shape[1],
            middle=middle[1],
            filters=output.shape[1],
            activation=projection.activation,
            data_is_blocked=self.data in self.blocked,
            output_is_blocked=self.writes[0] in self.blocked,
            **stages,
        )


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


def _is_depthwise(chain: ChainTask) -> bool:
    channels = chain.writes[0].shape[1]
    window = _window(chain, channels)
    return (
        window is not None
        and chain.first.inputs[0].shape[1] == channels >= _FEWEST_CHANNELS
        and max(*window.span, *window.pad, *window.stride) <= _LONGEST_SPAN
    )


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
    uses = Counter(slot for block in blocks for slot in (block.data, block.added))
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
        (value, *_), is_plain = chain.writes, not chain.added and chain.activation in _CLAMPS
        return is_plain and follower.first.inputs[0] == value and readers[value.buffer] == 1

    def block_at(start: int, length: int) -> _Separable | None:
        chains = [task for task in tasks[start : start + length] if isinstance(task, ChainTask)]
        if len(chains) < length or not all(map(feeds, chains, chains[1:])):
            return None
        is_block = all(map(_is_pointwise, (*chains[:-2], chains[-1]))) and _is_depthwise(chains[-2])
        return _Separable(chains) if is_block else None

    at = 0
    while at < len(tasks):
        for length in (3, 2):
            if block := block_at(at, length):
                yield block
                at += length
                break
        else:
            yield tasks[at]
            at += 1

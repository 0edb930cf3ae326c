"""The task of a chain of nodes, of which the first does the work of all."""

from __future__ import annotations

from collections.abc import Mapping

from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.graph.plan.buffers import Slot
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.fusion import Chain
from mxloom_runtime.graph.plan.step import Step
from mxloom_runtime.graph.plan.tasks import CompiledTask
from mxloom_runtime.graph.symbol.graph import Node
from mxloom_runtime.operators.lowering import Operands
from mxloom_runtime.operators.nn.convolution import ConvolutionLowering
from mxloom_runtime.operators.nn.normalization import BatchNormLowering


class ChainTask(CompiledTask):
    def __init__(self, chain: Chain, steps: Mapping[Node, Step], reads: list[Slot]) -> None:
        self.first, self._norm = steps[chain.first], chain.norm and steps[chain.norm]
        self.added = reads[-1] if chain.addition else None
        self.activation = chain.activation
        self.reads, self.writes = reads, [*self.first.outputs, *self.first.kept]
        self.name = "+".join(steps[node].operation.name for node in chain.nodes)
        self.is_elementwise = bool(self.first.lowering and self.first.lowering.is_elementwise)

    def scale_and_shift(self, program: Program, frame: Frame) -> tuple[Array | None, Array | None]:
        """For each filter of a convolution, from its bias and the BatchNorm after it."""
        bias = frame[self.first.inputs[2]] if self.first.inputs[2:] else None
        if not self._norm:
            return None, bias
        assert isinstance(self._norm.lowering, BatchNormLowering)
        parameters = [frame[slot] for slot in self._norm.inputs[1:]]
        return self._norm.lowering.fold(program, parameters, bias)[:2]

    def emit(self, program: Program, frame: Frame) -> None:
        step, lowering = self.first, self.first.lowering
        assert lowering
        inputs = [frame[slot] for slot in step.inputs]
        operands = Operands(inputs, frame[step.outputs[0]], step.training, self.activation)
        operands.others = [frame[slot] for slot in step.outputs[1:]]
        operands.saved = frame[step.kept[0]] if step.kept else None
        if isinstance(lowering, ConvolutionLowering):
            folded = self.scale_and_shift(program, frame) if self._norm else None
            lowering.forward(program, operands, folded, self.added and frame[self.added])
        else:
            lowering.forward(program, operands)
        (frame.prepared if self.has_fixed_operands else frame.saved)[step.node] = operands.saved
